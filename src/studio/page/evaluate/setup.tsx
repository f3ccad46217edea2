import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { CandidateName, PinRow } from "../../protocol.ts";
import { ALGORITHM_NAMES, actionText } from "../../wording.ts";
import { LaunchContext } from "../launch.ts";
import { type Decision, RewardFields } from "../log-summary.tsx";
import { Field, submitted } from "../parts/form.tsx";
import { go, here, href } from "../route.ts";

const MAX_OFFERED = 12;

interface SetupProps {
  readonly decisions: readonly Decision[];
  readonly decision: Decision;
  readonly history: readonly PinRow[];
  readonly picked: readonly string[];
  readonly onRun: () => void;
}

function offered(
  { decision, history, picked }: SetupProps,
  given: readonly CandidateName[],
): [string, CandidateName[]][] {
  const groups = {
    "Given at launch": [...given],
    "Train on this log": Object.entries(ALGORITHM_NAMES).map(([name, label]) => ({ spec: `train:${name}`, label })),
    "Built in": [
      { spec: "uniform", label: "Uniform" },
      ...decision.actions
        .slice(0, MAX_OFFERED)
        .map(({ action }) => ({ spec: `always:${JSON.stringify(action)}`, label: `Always ${actionText(action)}` })),
    ],
    "Pinned before": history
      .filter(({ action, loadable }) => action === "pin" && loadable)
      .slice(-MAX_OFFERED)
      .map(({ revision, policy }) => ({ spec: `pin:${revision}`, label: `Revision ${revision}: ${policy?.id}` })),
  };
  const known = new Set(Object.values(groups).flatMap((group) => group.map(({ spec }) => spec)));
  const linked = picked.filter((spec) => !known.has(spec)).map((spec) => ({ spec, label: spec }));
  return Object.entries({ ...groups, "Named in the link": linked }).filter(([, group]) => group.length > 0);
}

export function Setup(props: SetupProps): VNode {
  const { decisions, decision, history, picked, onRun } = props;
  const toggle = (spec: string): void => {
    const next = picked.includes(spec) ? picked.filter((other) => other !== spec) : [...picked, spec];
    go(here({ candidate: next.length > 0 ? next : "none" }), { replace: true });
  };
  return (
    <form class="stack" onSubmit={submitted(onRun)}>
      <label class="field">
        <span class="caption">Decision</span>
        <select
          value={decision.name}
          onChange={(event) => go(href("/evaluate", { decision: event.currentTarget.value }))}
        >
          {decisions.map(({ name }) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      </label>
      {offered(props, useContext(LaunchContext).policies).map(([title, group]) => (
        <fieldset key={title}>
          <legend class="caption">{title}</legend>
          {group.map(({ spec, label }) => (
            <label key={spec} class="choice" title={label}>
              <input type="checkbox" checked={picked.includes(spec)} onChange={() => toggle(spec)} data-row />
              <span class="clip">{label}</span>
            </label>
          ))}
        </fieldset>
      ))}
      <button type="submit" class="primary" disabled={picked.length === 0} aria-keyshortcuts="e">
        Evaluate
      </button>
      <details open={decision.outcomes.length > 1 || undefined}>
        <summary>Reward and gate</summary>
        <div class="fields">
          <RewardFields decision={decision} />
          <Field name="minLift" label="Least lift" fallback="0" />
          <Field name="minSteps" label="Fewest steps" fallback="1000" />
          <Field name="floor" label="Exploration floor" fallback="0.05" />
          <Field name="pin" label="Pin name" type="text" fallback={decision.name} />
          {history.at(-1)?.serving && <Field name="against" label="Compare with" fallback="pin" choices={["log"]} />}
        </div>
      </details>
    </form>
  );
}

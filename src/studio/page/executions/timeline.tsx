import type { VNode } from "preact";
import type { EventType, ExecutionSummary } from "../../../index.ts";
import { duration } from "../../duration.ts";
import type { ExecutionDetail, TimelineEntry } from "../../protocol.ts";
import { count, percent } from "../format.ts";
import type { Tone } from "../parts/badge.tsx";
import { Card } from "../parts/card.tsx";
import { Icon, type IconName } from "../parts/icon.tsx";
import { Bar } from "../parts/marks.tsx";
import { Pager } from "../parts/pager.tsx";
import { here, useParams } from "../route.ts";
import { opening } from "./links.ts";
import { Value } from "./value.tsx";

const VIEWS = { All: undefined, Decisions: "decisions", Outcomes: "outcomes", Errors: "errors" };

const LOOKS: readonly (readonly [types: RegExp, icon: IconName, tone: Tone])[] = [
  [/failed|halted/, "cross", "bad"],
  [/retrying|retried/, "refresh", "warn"],
  [/cancelled/, "cross", "plain"],
  [/^decision/, "fork", "info"],
  [/^outcome/, "star", "warn"],
  [/^execution.completed/, "check", "good"],
  [/completed|answered/, "check", "plain"],
  [/^(sleep|wait)/, "clock", "plain"],
  [/started/, "play", "plain"],
  [/^pin/, "pin", "plain"],
];

function lookOf(type: EventType): { icon: IconName; tone: Tone } {
  const [, icon = "dot", tone = "plain"] = LOOKS.find(([types]) => types.test(type)) ?? [];
  return { icon, tone };
}

export function Timeline({ detail }: { detail: ExecutionDetail }): VNode {
  const { entries, execution, from, next } = detail;
  const shown = useParams().get("show") ?? undefined;
  const views = (
    <nav class="segments" aria-label="Events to show">
      {Object.entries(VIEWS).map(([label, show]) => (
        <a key={label} href={here({ show, from: undefined })} aria-current={show === shown ? "true" : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
  return (
    <Card title="Timeline" aside={views}>
      {shown && from === 0 && entries.length === 0 && <p class="blank">This execution has no {shown}.</p>}
      <ol class="timeline">
        {entries.map((entry) => (
          <Entry key={entry.seq} entry={entry} execution={execution} />
        ))}
      </ol>
      {(from > 0 || next !== undefined) && <Pages detail={detail} filtered={shown !== undefined} />}
    </Card>
  );
}

/** The log is read forwards, so a filtered view knows where its next page begins but not its last. */
function Pages({ detail, filtered }: { detail: ExecutionDetail; filtered: boolean }): VNode {
  const { total, pageSize, from, next } = detail;
  const earlier = filtered ? 0 : Math.max(0, Math.min(from, total) - pageSize);
  return (
    <Pager
      back={[filtered ? "First" : "Earlier", from > 0 ? here({ from: earlier }) : undefined]}
      on={["Later", next === undefined ? undefined : here({ from: next })]}
    >
      {filtered ? "Among events" : "Events"} {count(Math.min(from + 1, total))} to {count(next ?? total)} of{" "}
      {count(total)}
      {!filtered && next !== undefined && (
        <>
          {" · "}
          <a href={here({ from: total - pageSize })}>Go to the end</a>
        </>
      )}
    </Pager>
  );
}

function Entry({ entry, execution: { id, startedAt } }: { entry: TimelineEntry; execution: ExecutionSummary }): VNode {
  const { seq, at, type, description, values, related, decision } = entry;
  const { icon, tone } = lookOf(type);
  return (
    <li>
      <span class="offset" title={new Date(at).toISOString()}>
        +{duration(at - startedAt)}
      </span>
      <span class={`node ${tone}`}>
        <Icon name={icon} />
      </span>
      <div>
        <p class="line">
          <span class="grow">
            {description} {related && <a href={opening(related)}>Open it</a>}
          </span>
          <code class="type">{type}</code>
        </p>
        {decision && <Odds decision={decision} />}
        {values.map((value) => (
          <Value key={value.name} id={id} seq={seq} {...value} />
        ))}
      </div>
    </li>
  );
}

function Odds({ decision }: { decision: NonNullable<TimelineEntry["decision"]> }): VNode {
  const { alternatives, unlisted, weighable, unit } = decision;
  const remarks = [
    unlisted > 0 && `${count(unlisted)} less likely actions are not listed`,
    !weighable && "No propensity, so evaluation skips it",
    unit !== undefined && `unit ${unit}`,
  ];
  return (
    <>
      <ul class={weighable ? "odds" : "offered"} aria-label="Alternatives">
        {alternatives.map(({ action, chosen, probability }, i) => (
          <li key={i} aria-current={chosen ? "true" : undefined}>
            <span class="clip" title={action}>
              {action}
            </span>
            {weighable && (
              <>
                <Bar share={probability ?? 0} color={chosen ? "var(--accent)" : "var(--faint)"} />
                <span>{percent(probability)}</span>
                <span>{chosen && "chosen"}</span>
              </>
            )}
          </li>
        ))}
      </ul>
      <p class="muted small">{remarks.filter(Boolean).join(" · ")}</p>
    </>
  );
}

import type { VNode } from "preact";
import type { Evaluation, JudgedCandidate, PinRow } from "../../protocol.ts";
import { request } from "../client.ts";
import { count, figure, percent, signed } from "../format.ts";
import { Badge } from "../parts/badge.tsx";
import { Facts } from "../parts/card.tsx";
import { Swatch } from "../parts/marks.tsx";
import { Sentences } from "../parts/notice.tsx";
import { announce } from "../parts/toast.tsx";
import { href } from "../route.ts";
import { Promote } from "./promote.tsx";

interface VerdictProps {
  readonly evaluation: Evaluation;
  readonly candidate: JudgedCandidate;
  readonly color: string;
  /** The end of this pin's history now. */
  readonly latest?: PinRow;
}

async function savePolicy({ id }: Evaluation, { spec, report }: JudgedCandidate): Promise<void> {
  const file = await (await request(href("/policy", { evaluation: id, candidate: spec }))).blob();
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(file),
    download: `${report.policy.id}.json`,
  });
  link.click();
  URL.revokeObjectURL(link.href);
}

export function VerdictCard({ evaluation, candidate, color, latest }: VerdictProps): VNode {
  const { label, report, verdict, note, portable } = candidate;
  const { id, version } = report.policy;
  const serving = latest?.policy?.id === id && latest.policy.version === version;
  const remarks = [...(note ? [note] : []), ...report.warnings.filter((each) => !verdict.reasons.includes(each))];
  const passed = `Its lift is at least ${signed(report.liftInterval?.lower)} a decision, and every check of the log passed.`;
  const code = verdict.ok && !portable ? ["It is code, and only data can be pinned, so deploy it to serve it."] : [];
  return (
    <section class="card verdict" aria-label={label}>
      <header>
        <h2>
          <Swatch color={color}>{label}</Swatch>
        </h2>
        <Badge tone={verdict.ok ? "good" : "warn"}>{verdict.ok ? "Passes the gate" : "Do not promote"}</Badge>
        {serving && <Badge tone="info">Serving now</Badge>}
        <span class="grow" />
        {note && (
          <button
            type="button"
            onClick={() => savePolicy(evaluation, candidate).catch(({ message }: Error) => announce(message))}
          >
            Save policy file
          </button>
        )}
        {verdict.ok && portable && !serving && !evaluation.notPromotable && (
          <Promote evaluation={evaluation} candidate={candidate} />
        )}
      </header>
      <div class="body">
        <Sentences of={verdict.ok ? [passed, ...code] : verdict.reasons} />
        <details>
          <summary>Evidence{remarks.length > 0 && ` and notes (${remarks.length})`}</summary>
          <Facts
            of={{
              Units: count(report.units),
              "Effective sample": count(report.effectiveSampleSize),
              Agreement: percent(report.agreement),
              SNIPS: figure(report.estimates.snips),
              IPS: figure(report.estimates.ips),
              "Doubly robust": figure(report.estimates.doublyRobust),
              Version: <code>{version}</code>,
            }}
          />
          <Sentences of={remarks} />
        </details>
      </div>
    </section>
  );
}

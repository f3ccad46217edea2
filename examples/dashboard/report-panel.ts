import { html } from "hono/html";
import { defaultReward, type VariantRow, type VariantsReport, type VoteSummary } from "loom-runtime/ui";
import type { Markup } from "./page.ts";

const reward = defaultReward();

function figure(value: number | undefined, digits: number = 2): string {
  return value?.toFixed(digits) ?? "–";
}

function term(label: string, weight: number, value: number | undefined): Markup {
  return html`<div class="term">
    <span>${label} <small>× ${weight}</small></span>
    <meter value="${value ?? 0}" aria-label="${label}"></meter>
    <span>${figure(value)}</span>
  </div>`;
}

function visit(summary: VoteSummary): Markup {
  const { engagement, rating, outcome } = reward.weights;
  return html`<section>
    <h2>This visit</h2>
    <p class="reward"><output id="reward">${figure(reward(summary), 3)}</output> <small>reward so far</small></p>
    ${term("Engagement", engagement, summary.engagement)} ${term("Rating", rating, summary.rating)}
    ${term("Approved", outcome, summary.outcomeRate)}
  </section>`;
}

function row({ variant, settled, report: { estimatedValue, liftInterval: lift } }: VariantRow): Markup {
  return html`<tr>
    <th scope="row">${variant}</th>
    <td>${settled.toLocaleString("en")}</td>
    <td>${figure(estimatedValue, 3)}</td>
    <td>${lift ? `${figure(lift.lower)} to ${figure(lift.upper)}` : "–"}</td>
  </tr>`;
}

function verdict({ rows, winner, reasons }: VariantsReport): Markup {
  if (winner) return html`<p class="winner"><b>${winner}</b> wins: it passed the gate.</p>`;
  const why = rows[0]?.settled ? rows[0].verdict.reasons : reasons;
  return html`<p class="undecided"><b>No winner yet.</b> ${why[0]}</p>`;
}

export function reportPanel(summary: VoteSummary | undefined, report: VariantsReport): Markup {
  return html`${summary && visit(summary)}
    <section>
      <h2>Finished visits</h2>
      <table>
        <thead>
          <tr><th>Layout</th><th>Visits</th><th>Reward</th><th>Lift</th></tr>
        </thead>
        <tbody>${report.rows.map(row)}</tbody>
      </table>
      ${verdict(report)}
    </section>`;
}

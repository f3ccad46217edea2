import { html } from "hono/html";
import type { Surface } from "loom-runtime/ui";

export type Markup = ReturnType<typeof html>;

function star(rating: number): Markup {
  return html`<label>
    <input type="radio" name="rating" value="${rating}" aria-label="${rating} out of 5" autocomplete="off" />
    <span aria-hidden="true">★</span>
  </label>`;
}

export function page(variant: string, surface: Surface): Markup {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>Checkout service · a Loom example</title>
        <link rel="icon" href="data:," />
        <link rel="stylesheet" href="/style.css" />
        <script type="module" src="/client.js"></script>
      </head>
      <body>
        <header>
          <strong>Loom</strong>
          <span>You were given the <b id="variant">${variant}</b> layout. Click a card, rate the page, approve the release.</span>
        </header>
        <main>
          <div id="surface" data-surface="${JSON.stringify(surface)}"></div>
          <div class="verdict">
            <div id="rating" role="radiogroup" aria-labelledby="question">
              <span id="question">How useful is this page?</span>
              <span class="stars">${[1, 2, 3, 4, 5].map(star)}</span>
            </div>
            <button id="approve" class="primary" type="button">Approve release</button>
          </div>
        </main>
        <aside aria-label="What Loom learns">
          <div id="report"></div>
          <form id="finish" method="post">
            <button class="primary" formaction="/finish">Finish, and come back as someone new</button>
            <button formaction="/finish?simulate">Add 500 simulated visitors</button>
          </form>
        </aside>
      </body>
    </html>`;
}

import fc from "fast-check";
import { expect, test } from "vitest";
import { visibleLine, visibleLines } from "./visible-text.ts";

test("spelling out hidden characters leaves JSON meaning the same", () => {
  const hidden = ["\u202e", "\u2066", "\u200b", "\ufeff", "\u{e0041}", "\u{e0100}", "\u00ad", "\u0085", "\u2028"];
  const unit = fc.constantFrom("a", "\\", '"', "\n", ...hidden);
  const property = fc.property(fc.string({ unit }), (text) => {
    const shown = visibleLines(JSON.stringify({ text }, undefined, 2));
    expect(JSON.parse(shown)).toEqual({ text });
    expect(shown).toMatch(/^[ -~\n]+$/);
  });
  fc.assert(property, { seed: 1 });
});

test("emoji and scripts that need joiners stay as they are", () => {
  const text = "👨‍👩‍👧 ❤️ می‌خواهم é 日本語";
  expect(visibleLine(`${text}\n`)).toBe(`${text}\\u000a`);
});

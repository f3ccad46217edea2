/** Numbers as people and spreadsheets write them. */

import { InvalidInputError, show } from "../../learning/index.ts";
import type { Row } from "./rows.ts";

export interface Notation {
  readonly decimal: "point" | "comma";
  /** The user said so, which settles whether 1,234 is a thousand or about one. */
  readonly stated: boolean;
}

const PLAIN = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
const GROUPED = /^[-+]?[1-9]\d{0,2}(?:[, '’]\d{3})+(?:\.\d*)?$/;
const EITHER_WAY = /^[-+]?[1-9]\d{0,2}[.,]\d{3}$/;
const FRACTION = /^[-+]?\d[\d., ]*?([.,])\d+(?:e[-+]?\d+| ?%)?$/i;

/**
 * Up to 15 digits and a decimal mark, which is nearly every number in a log, and several times faster than
 * `Number`. Both sides of the division are exact, so it rounds as `Number` does. Otherwise NaN.
 */
export function shortDecimal(text: string, { decimal }: Notation): number {
  if (text.length > 15) return Number.NaN;
  const mark = (decimal === "point" ? "." : ",").charCodeAt(0);
  let digits = 0;
  let divisor = 0;
  for (let i = 0; i < text.length; i++) {
    const digit = text.charCodeAt(i) - 48;
    if (digit >= 0 && digit <= 9) {
      // A leading zero may belong to a postcode.
      if (i === 1 && digits === 0 && divisor === 0) return Number.NaN;
      digits = digits * 10 + digit;
      divisor *= 10;
    } else if (text.charCodeAt(i) === mark && divisor === 0 && i > 0) divisor = 1;
    else return Number.NaN;
  }
  return divisor > 0 ? digits / divisor : text === "" ? Number.NaN : digits;
}

/** The number that `text` spells, or undefined if it spells none. */
export function numberIn(text: string, { decimal, stated }: Notation): number | undefined {
  if (decimal === "point" && PLAIN.test(text)) return Number(text);
  if (!/\p{Nd}/u.test(text)) return undefined;
  const tidy = text.normalize("NFKC").trim().replace("−", "-");
  const percent = tidy.endsWith("%");
  const digits = percent ? tidy.slice(0, -1).trimEnd() : tidy;
  const pointed = decimal === "point" ? digits : digits.replace(/[.,]/g, (mark: string) => (mark === "." ? "," : "."));
  if (!stated && EITHER_WAY.test(pointed) && pointed.includes(",")) {
    throw new InvalidInputError(
      `${show(text)} may have a decimal mark or a thousands mark. Say which with --decimal point or --decimal comma.`,
    );
  }
  const readings = [GROUPED.test(pointed) ? pointed.replace(/[, '’]/g, "") : pointed, digits];
  const plain = readings.find((reading: string) => PLAIN.test(reading));
  return plain === undefined ? undefined : Number(plain) / (percent ? 100 : 1);
}

/** The decimal mark that these columns show beyond doubt, if they show one and not the other. */
export function decimalMarkIn(rows: readonly Row[], columns: readonly number[]): Notation["decimal"] | undefined {
  const marks = new Set<string | undefined>();
  for (const row of rows) {
    for (const column of columns) {
      const text = String(row[column]).normalize("NFKC").trim();
      if (text.length < 40 && !EITHER_WAY.test(text)) marks.add(FRACTION.exec(text)?.[1]);
    }
  }
  if (marks.has(".") === marks.has(",")) return undefined;
  return marks.has(",") ? "comma" : "point";
}

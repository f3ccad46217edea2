import { gzipSync } from "node:zlib";
import fc from "fast-check";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { numberCell } from "./cells.ts";
import { readSteps, saved } from "./read-log.fixture.ts";

const CLEAN = "action,reward,propensity,size\nsmall,1,0.75,1234.5\ncafé,0.5,0.25,7\nsmall,,0.75,\n";
const actions = ["café", "small"];
const STEPS = [
  { actions, action: "small", reward: 1, propensity: 0.75, context: { size: 1234.5 } },
  { actions, action: "café", reward: 0.5, propensity: 0.25, context: { size: 7 } },
  { actions, action: "small", reward: undefined, propensity: 0.75, context: {} },
];
const GERMAN = CLEAN.replaceAll(",", ";").replaceAll(".", ",");

const csv = (content, options?) => readSteps(saved("log.csv", content), options);

describe("a file as people save it reads as the clean one", () => {
  test.each(
    Object.entries({
      clean: CLEAN,
      "byte-order mark": `\ufeff${CLEAN}`,
      CRLF: CLEAN.replaceAll("\n", "\r\n"),
      CR: CLEAN.replaceAll("\n", "\r"),
      "mixed line ends": CLEAN.replace("\n", "\r\n"),
      "no last line end": CLEAN.trimEnd(),
      tabs: CLEAN.replaceAll(",", "\t"),
      "semicolons and decimal commas": GERMAN,
      "thousands points": GERMAN.replace("1234,5", "1.234,5"),
      "thousands spaces": GERMAN.replace("1234,5", "1\u00a0234,5"),
      "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
      "quoted decimal commas": CLEAN.replace(/(\d+)\.(\d+)/g, '"$1,$2"'),
      percentages: CLEAN.replaceAll("0.75", "75%"),
      "header case": CLEAN.replace("action,reward,propensity", "Action, REWARD ,Propensity"),
      "empty rows": `\n${CLEAN.replace("\ncafé", "\n\n  \n,,,\ncafé")},,,\n\n`,
      "title rows": `Routing log, week 3\nAction,export\n\n${CLEAN}`,
      "sep line": `sep=;\n${GERMAN}`,
      "trailing delimiter": CLEAN.replaceAll("\n", ",\n"),
      "spaces around cells": CLEAN.replaceAll(",", " , "),
      "decomposed accents": CLEAN.normalize("NFD"),
      "unnamed index column": CLEAN.replace(/^(?=.)/gm, "4,").slice(1),
      "R's missing value": CLEAN.replace("small,,", "small,NA,"),
      booleans: CLEAN.replace("small,1,", "small,TRUE,"),
    }),
  )("%s", async (_, content) => {
    expect(await csv(content)).toEqual(STEPS);
  });

  test("gzip", async () => {
    expect(await readSteps(saved("LOG.CSV.GZ", gzipSync(CLEAN)))).toEqual(STEPS);
    await expect(readSteps(saved("log.csv.gz", gzipSync(CLEAN).subarray(0, 40)))).rejects.toThrow(/end of file/);
  });

  test.each([
    ["windows-1252", Buffer.from(CLEAN, "latin1")],
    ["utf-16le", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
  ])("%s, once it is named", async (encoding, bytes) => {
    await expect(csv(bytes)).rejects.toThrow(`--encoding ${encoding}`);
    expect(await csv(bytes, { encoding })).toEqual(STEPS);
  });
});

test.each([
  ["small,1,0,1", /row 5: propensity must be above 0 and at most 1, but is 0/],
  ["small,1,1.5,1", /row 5: propensity .* 1\.5/],
  ["small,NaN,0.5,1", /row 5: in column "reward", "NaN" is not a finite number/],
  ["small,1e999,0.5,1", /row 5: in column "reward"/],
  ["small,0x1,0.5,1", /row 5: in column "reward"/],
  ["small,#DIV/0!,0.5,1", /row 5: in column "reward"/],
  ["small,1", /row 5: it has 2 cells.*truncated/],
  ["small,1\nsmall,1,0.5,1", /row 5: it has 2 cells/],
  ["small,0,5,0,5,", /row 5: it has 6 cells.*decimal comma/],
  ['small,1,0.5,"1', /row 5: a quote is never closed/],
  ['small,1,0.5,"a"b"\n', /row 5: text follows a closing quote/],
  [",2,,", /row 5: the column "action" is empty/],
  ["Total,1.5,,", /row 5: "Total" looks like a row of totals/],
  ["Small,1,0.5,1", /row 5: the action "Small" is spelled "small" in row 2/],
  ['small,1,0.5,"1,234"', /row 5: in column "size".*--decimal/],
])("the row %j is refused by its number", async (row, message) => {
  await expect(csv(CLEAN + row)).rejects.toThrow(message);
});

test("a stated decimal mark settles a number that reads two ways", async () => {
  const content = 'action,reward\na,"1,234"\n';
  expect((await csv(content, { decimal: "point" }))[0].reward).toBe(1234);
  expect((await csv(content, { decimal: "comma" }))[0].reward).toBe(1.234);
});

test("a context keeps as text what a number would change", async () => {
  const [{ context }] = await csv(
    'action,reward,zip,id,tags,vip,country,n\na,1,01234,12345678901234567,"1,2",true,NA,-2e3\n',
  );
  expect(context).toEqual({ zip: "01234", id: "12345678901234567", tags: "1,2", vip: true, country: "NA", n: -2000 });
});

test("a policy finds a field however the header spells it", async () => {
  const content = "action,reward,TOPIC,User Age\na,1,billing,31\n";
  const [{ context }] = await csv(content);
  expect([context.TOPIC, context.topic, context.user_age, context.userAge]).toEqual(["billing", "billing", 31, 31]);
  expect(Object.keys(context)).toEqual(["TOPIC", "User Age"]);
  expect((await csv(content, { context: ["userage"] }))[0].context).toEqual({ userage: 31 });
});

test("a decimal reads exactly as Number reads it", () => {
  fc.assert(
    fc.property(fc.stringMatching(/^(0|[1-9]\d{0,8})(\.\d{0,9})?$/), (text) => {
      expect(numberCell(text, { decimal: "point", stated: false })).toBe(Number(text));
    }),
    { seed: 2, numRuns: 5000 },
  );
});

test("a file past a limit is refused", async () => {
  await expect(csv(`action,reward${",x".repeat(10_000)}\n`)).rejects.toThrow(/over 10000 columns/);
  const ids = Array.from({ length: 10_001 }, (_, id) => `${id},1\n`).join("");
  await expect(csv(`action,reward\n${ids}`)).rejects.toThrow(/row 10002: there are over 10000 actions/);
});

test("a header that names no expected column is still the one that is listed", async () => {
  await expect(csv("Week 3\n,arm,click\n0,a,1\n")).rejects.toThrow('Its columns are "arm", "click".');
});

test("a file with nothing to read says so", async () => {
  await expect(csv("")).rejects.toThrow(/is empty/);
  await expect(csv("action,reward\n")).rejects.toThrow(/no rows/);
  await expect(readSteps("absent.csv")).rejects.toThrow(/absent\.csv cannot be opened/);
  await expect(readSteps(saved("log.xlsx", "PK"))).rejects.toThrow(/Save a workbook as CSV/);
});

test("any text survives quoting, wherever a chunk ends", async () => {
  const note = fc
    .string({ unit: fc.constantFrom("x", '"', ",", ";", "\n", "é", "😀", " ") })
    .map((text) => `<${text}>`);
  await fc.assert(
    fc.asyncProperty(fc.array(note, { minLength: 1 }), fc.constantFrom(",", ";", "\t"), async (notes, delimiter) => {
      const rows = Array.from({ length: 8000 }, (_, i) => ["a", i, notes[i % notes.length]]);
      const text = Papa.unparse([["action", "reward", "note"], ...rows], { delimiter, newline: "\r\n" });
      const steps = await csv(text);
      expect(steps.map((step) => `${step.reward}${step.context.note}`).join()).toBe(
        rows.map((row) => `${row[1]}${row[2]}`).join(),
      );
      await expect(csv(`${text}\r\na`)).rejects.toThrow("row 8002:");
    }),
    { seed: 7, numRuns: 12 },
  );
});

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[-+]\d\d(?::?\d\d)?)?)?$/i;

/** Milliseconds since the epoch. A time with no zone is UTC, so that it reads the same on every machine. */
export function isoTime(text: string): number | undefined {
  const [, date, clock = "00:00", zone = "Z"] = ISO_TIME.exec(text) ?? [];
  if (date === undefined) return undefined;
  // Date.parse takes 31 February for a day in March.
  if (date.slice(8) > "28" && !new Date(date).toJSON()?.startsWith(date)) return undefined;
  const at = Date.parse(`${date}T${clock}${/^[zu]/i.test(zone) ? "Z" : zone.padEnd(5, "0")}`);
  return Number.isNaN(at) ? undefined : at;
}

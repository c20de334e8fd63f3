/** @file Numbers, durations and dates, to and from text. */

/** @type {Record<string, number>} */
const NANOSECONDS = { w: 6048e11, d: 864e11, h: 36e11, m: 6e10, s: 1e9, ms: 1e6, us: 1e3, ns: 1 };

/**
 * A number with at most this many significant digits.
 * @param {number} number
 */
export const rounded = (number, digits = 6) => Number(number.toPrecision(digits));

/** @param {number} number */
export const spellNumber = (number, digits = 6) =>
  String(rounded(number, digits)).replace("Infinity", "∞");

/**
 * In the largest unit that it reaches, short of weeks.
 * @param {number} seconds
 */
export function spellDuration(seconds, digits = 6) {
  const units = Object.entries(NANOSECONDS).slice(1);
  const [name, size] = units.find(([, size]) => size <= Math.abs(seconds) * 1e9) ?? ["s", 1e9];
  return spellNumber((seconds * 1e9) / size, digits) + (Number.isFinite(seconds) ? name : "");
}

/**
 * In UTC, without the zeros at its end.
 * @param {number} milliseconds
 */
export const spellDate = (milliseconds) =>
  new Date(milliseconds).toJSON()?.replace(/(T00:00:00\.000|:00\.000|\.000)?Z$/, "") ?? "";

// Each parser gives NaN for text that it does not take.

/** @param {string} text */
export const parseNumber = (text) =>
  /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i.test(text) ? Number(text) : NaN;

/**
 * A number as people write it, perhaps with marks between thousands and a currency or percent sign.
 * @type {(text: string, hasDecimalCommas: boolean) => number}
 */
export function parseAmount(text, hasDecimalCommas) {
  const digits = text.replace(/\s*[\p{Sc}%]\s*/u, "").trim();
  const own = hasDecimalCommas ? digits.replace(/[.,]/g, (it) => (it === "." ? "," : ".")) : digits;
  const isGrouped = /^[+-]?[1-9]\d{0,2}([,'\s]\d{3})+(\.\d*)?$/.test(own);
  return parseNumber(isGrouped ? own.replace(/[,'\s]/g, "") : own);
}

/**
 * In whole nanoseconds.
 * @param {string} text
 */
export function parseDuration(text) {
  const [, number = "", unit = ""] = /^(.*?)([mun]?s|[mhdw])\s*$/.exec(text) ?? [];
  return Math.round(parseNumber(number) * NANOSECONDS[unit]);
}

/**
 * In milliseconds. A time with no zone is in UTC.
 * @param {string} text
 */
export function parseDate(text) {
  const pattern = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d[\d:.]*))? ?(Z|[+-]\d\d:\d\d)?$/;
  const [, day, time = "00:00", zone = "Z"] = pattern.exec(text.trim()) ?? [];
  return day ? Date.parse(`${day}T${time}${zone}`) : NaN;
}

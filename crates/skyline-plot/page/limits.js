/** @file A limit on an objective: which rows meet it, and the filters that say the same to the program. */
import { allRows } from "./data.js";
import { atLeast } from "./dominance.js";
import { objectiveFields, spell } from "./fields.js";
import { derived, state } from "./state.js";
import { parseAmount, parseDate, parseDuration, parseNumber, rounded, spellDate } from "./units.js";

/** @typedef {import("./data.js").Objective} Objective */

/**
 * @typedef {object} Limit
 * @property {(value: number) => boolean} admits It takes one of the objective's values.
 * @property {string[]} conditions Filters, without the column's name.
 * @property {number} edge Where the limit lies among the field's values. NaN for categories.
 */

/**
 * A number as a filter takes it. In a table with decimal commas, 1.234 could be read as a thousand; and many
 * digits with no exponent are an exact integer, which the float need not be.
 * @param {number} number
 */
const inFilter = (number) =>
  (Math.abs(number) < 1e15 ? String(number) : number.toExponential()).replace(
    /\.\d{3}(?=e|$)/,
    "$&0",
  );

/** @param {number} nanoseconds */
const durationInFilter = (nanoseconds) =>
  nanoseconds % 1e9 === 0
    ? `${nanoseconds / 1e9}s`
    : nanoseconds % 1e6 === 0
      ? `${nanoseconds / 1e6}ms`
      : `${nanoseconds}ns`;

/**
 * One of an objective's values, as a filter takes it.
 * @type {(objective: Objective, value: number) => string}
 */
function valueInFilter({ kind, unit, origin, stepsPerMillisecond }, value) {
  if (kind === "number") return inFilter(value) + (unit === "%" ? unit : "");
  if (kind === "duration") return durationInFilter(Math.round(value * 1e9));
  const whole = BigInt(origin) + BigInt(Math.trunc(value));
  return kind === "date" ? spellDate(Number(whole / BigInt(stepsPerMillisecond))) : String(whole);
}

/**
 * Text as one of an objective's values, or NaN.
 * @type {(objective: Objective, text: string) => number}
 */
function parseValue({ kind, origin, target, stepsPerMillisecond }, text) {
  if (kind === "number") return parseNumber(text);
  if (kind === "duration") return parseDuration(text) / 1e9;
  if (kind === "integer")
    return /^-?\d+$/.test(text) ? Number(BigInt(text) - BigInt(target ? 0 : origin)) : NaN;
  // Limits on dates go by whole milliseconds.
  if (target) return Math.floor(parseDuration(text) / 1e6) * stepsPerMillisecond;
  const date = parseDate(text);
  return Number.isNaN(date)
    ? NaN
    : Number(BigInt(date) * BigInt(stepsPerMillisecond) - BigInt(origin));
}

/**
 * A limit in the page's own notation. It may have been typed as the table shows its values.
 * @type {(field: import("./fields.js").Field, typed: string) => string}
 */
export function normalised(field, typed) {
  const [objective, text] = [/** @type {Objective} */ (field.objective), typed.trim()];
  if (field.kind === "category") return typed;
  const amount = objective.kind === "number" ? parseAmount(text, !!field.hasDecimalCommas) : NaN;
  if (!Number.isNaN(amount)) return String(amount);
  if (!text || !Number.isNaN(parseValue(objective, text))) return text;
  const row = allRows.find((it) => field.text(it).trim() === text);
  return row === undefined ? text : spell({ ...field, unit: "" }, field.at(row), 15);
}

/**
 * Puts text in whichever quotes it does not hold.
 * @param {string} text
 */
export const inQuotes = (text) => (text.includes('"') ? `'${text}'` : `"${text}"`);

/** @type {(field: import("./fields.js").Field, text: string) => Limit | null} */
function parseLimit(field, text) {
  const objective = /** @type {Objective} */ (field.objective);
  const { kind, aim, target, categories, values } = objective;
  if (kind === "category") {
    const ranks = atLeast(objective, categories.indexOf(text));
    // The data may spell a category in another case than the query does.
    const spelt = new Set([text]);
    values.forEach((rank, row) => ranks.has(rank) && spelt.add(field.text(row).trim()));
    const conditions = [` in ${[...spelt].map(inQuotes).join(",")}`];
    return ranks.has(-1) ? null : { admits: (rank) => ranks.has(rank), conditions, edge: NaN };
  }
  const bound = parseValue(objective, text.trim());
  if (!Number.isFinite(bound)) return null;
  const edge = kind !== "date" ? bound : target ? parseDuration(text) / 1e9 : parseDate(text);
  if (target) {
    // The distances were rounded, so 0.4 may lie just over 0.1 from 0.3.
    const rounding = 2 * Number.EPSILON * (Math.abs(target[0]) + Math.abs(bound));
    const [low, high] = [-bound, bound].map((it) =>
      valueInFilter(objective, rounded(target[0] + it, 15)),
    );
    return { admits: (it) => it <= bound + rounding, conditions: [`>=${low}`, `<=${high}`], edge };
  }
  const value =
    kind === "date"
      ? spellDate(edge)
      : kind === "integer"
        ? text.trim()
        : valueInFilter(objective, bound);
  return aim === "max"
    ? { admits: (it) => it >= bound, conditions: [`>=${value}`], edge }
    : { admits: (it) => it <= bound, conditions: [`<=${value}`], edge };
}

/** Each objective's limit, or null if it has none that can be read. */
export const limits = derived(["limits"], () =>
  objectiveFields.map((field, at) =>
    state.limits[at] ? parseLimit(field, normalised(field, state.limits[at])) : null,
  ),
);

/** A test of whether a row meets every limit. */
export const meeting = derived(["limits"], () => {
  const set = limits().flatMap((limit, at) =>
    limit ? { ...limit, ...objectiveFields[at].objective } : [],
  );
  return /** @param {number} row */ (row) =>
    set.every(({ admits, values }) => admits(values?.[row] ?? NaN));
});

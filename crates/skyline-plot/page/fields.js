/** @file The columns as things to put on an axis, to colour by and to sort by. */
import { allRows, data, textOf } from "./data.js";
import { parseAmount, parseDate, spellDate, spellDuration, spellNumber } from "./units.js";

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {"number" | "duration" | "date" | "category"} kind
 * @property {(row: number) => number} at A number, seconds, milliseconds or a category's position. NaN if blank.
 * @property {(row: number) => string} text
 * @property {string[]} categories
 * @property {string} unit
 * @property {boolean} [hasDecimalCommas]
 * @property {import("./data.js").Objective} [objective]
 */

/** @type {(objective: import("./data.js").Objective) => Field} */
function ofObjective(objective) {
  const { name, kind, values, origin, target, stepsPerMillisecond, categories, unit } = objective;
  /** @type {Field} */
  const field = {
    name: target ? `${name}, off ${target[1]} by` : name,
    kind: kind === "integer" ? "number" : kind,
    at: (row) => values[row],
    text: (row) => (target ? spell(field, field.at(row)) : textOf(objective.column, row)),
    categories,
    unit,
    objective,
  };
  if (kind === "date" && target) {
    return Object.assign(field, {
      kind: "duration",
      at: /** @param {number} row */ (row) => values[row] / stepsPerMillisecond / 1000,
    });
  } else if (kind === "date") {
    const start = Number(origin);
    field.at = (row) => (start + values[row]) / stepsPerMillisecond;
  } else if (kind === "number") {
    // Only the texts that differ from their values are given, and only those can tell.
    const texts = Object.entries(data.columns[objective.column].texts);
    /** @type {(entry: (typeof texts)[number], withCommas: boolean) => boolean} */
    const agrees = ([row, text], withCommas) =>
      Math.abs(parseAmount(text ?? "", withCommas) - (target?.[0] ?? 0)) === Math.abs(values[+row]);
    const telling = texts.slice(0, 1000).find((it) => agrees(it, true) !== agrees(it, false));
    field.hasDecimalCommas = telling && agrees(telling, true);
  }
  return field;
}

/**
 * A column that is not compared holds numbers or dates if all its texts do.
 * @type {(column: number) => Field}
 */
function ofTexts(column) {
  /** @param {number} row */
  const text = (row) => textOf(column, row);
  const common = { name: data.columns[column].name, text, categories: [], unit: "" };
  /** @param {number} row */
  const isBlank = (row) => /^\s*(na|n\/a|nan|nat|null|<na>)?\s*$/i.test(text(row));
  for (const [kind, hasDecimalCommas] of /** @type {const} */ ([
    ["number", false],
    ["number", true],
    ["date", false],
  ])) {
    /** @param {string} own */
    const parse = (own) => (kind === "date" ? parseDate(own) : parseAmount(own, hasDecimalCommas));
    if (allRows.every((row) => !Number.isNaN(parse(text(row))) || isBlank(row))) {
      const values = Float64Array.from(allRows, (row) => parse(text(row)));
      return { ...common, kind, hasDecimalCommas, at: (row) => values[row] };
    }
  }
  // Sorting many names takes long, and most such columns only ever name rows.
  /** @type {{names: string[], positions: Map<string, number>} | undefined} */
  let order;
  const sorted = () => {
    if (order) return order;
    const names = [...new Set(allRows.map(text))].sort(
      new Intl.Collator("en", { numeric: true }).compare,
    );
    return (order = { names, positions: new Map(names.map((name, at) => [name, at])) });
  };
  return {
    ...common,
    kind: "category",
    at: (row) => sorted().positions.get(text(row)) ?? NaN,
    get categories() {
      return sorted().names;
    },
  };
}

/** @type {(codes: import("./data.js").Codes) => Field} */
function ofCodes({ name, values, codes }) {
  const categories = [...new Set(values)].sort();
  const positions = new Map(categories.map((value, at) => [value, at]));
  const places = values.map((value) => positions.get(value) ?? NaN);
  const text = /** @param {number} row */ (row) => values[codes[row]];
  return { name, kind: "category", at: (row) => places[codes[row]], text, categories, unit: "" };
}

/** @type {(name: string, at: (row: number) => number) => Field} */
const ofNumbers = (name, at) => ({
  name,
  kind: "number",
  at,
  text: (row) => String(at(row) || ""),
  categories: [],
  unit: "",
});

export const objectiveFields = data.objectives.map(ofObjective);
export const columnFields = data.columns.map(
  (_, column) =>
    objectiveFields.find(({ objective }) => objective?.column === column && !objective.target) ??
    ofTexts(column),
);
export const statusField = data.statuses && ofCodes(data.statuses);
export const groupField = data.groups && ofCodes(data.groups);
export const rankField = data.ranks && ofNumbers("rank", (row) => data.ranks?.[row] || NaN);

/** Every field, with the objectives first. The last gives a lone objective something to stand against. */
export const fields = [
  ...objectiveFields,
  ...[statusField, groupField, rankField].flatMap((field) => field ?? []),
  ...columnFields.filter((field) => !field.objective && field.name !== groupField?.name),
  ofNumbers("input order", (row) => row + 1),
];

/**
 * A value of a field as text.
 * @type {(field: Field, value: number, digits?: number) => string}
 */
export function spell(field, value, digits = 6) {
  const { kind, objective } = field;
  if (kind === "category")
    return field.categories[value] === "" ? "(blank)" : (field.categories[value] ?? "");
  if (kind === "duration") return spellDuration(value, digits);
  if (kind === "date") return spellDate(Math.round(value));
  if (objective?.kind === "integer" && !objective.target && Number.isFinite(value)) {
    return String(BigInt(objective.origin) + BigInt(Math.round(value)));
  }
  return withUnit(field, spellNumber(value, digits));
}

/** @type {(field: Field, digits: string) => string} */
export const withUnit = ({ unit }, digits) => (unit === "%" ? digits + unit : unit + digits);

/**
 * A row's name, if the rows have names.
 * @param {number} row
 */
export const labelOf = (row) => (data.label === null ? "" : textOf(data.label, row).trim());

/**
 * What tells a row from the others, in a few words.
 * @param {number} row
 */
export function described(row) {
  // Columns with no header have numbers for names.
  const values = objectiveFields
    .map(({ name, text }) => `${name.replace(/^\d+$/, "column $& =")} ${text(row) || "(blank)"}`)
    .join(", ");
  const names = [groupField?.text(row), labelOf(row)].filter(Boolean).join(", ");
  return names ? `${names}: ${values}` : values;
}

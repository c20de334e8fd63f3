/** @file The rows that the program has put in the page. A row is known by its position among them. */

/**
 * @typedef {object} Objective A compared column.
 * @property {string} name
 * @property {number} column Its position among the shown columns.
 * @property {"min" | "max" | "near" | "none"} aim It is `none` in a reverse skyline.
 * @property {"number" | "duration" | "date" | "integer" | "category"} kind
 * @property {string} unit A currency or percent sign, or nothing.
 * @property {string} origin What the values of dates and long integers are measured from.
 * @property {number} stepsPerMillisecond The scale of dates.
 * @property {[number, string] | null} target A near column's target and its label. The values are distances.
 * @property {boolean} isLogarithmic
 * @property {number | null} weight The query's own, or null if the column cannot be weighed.
 * @property {string[]} categories By rank.
 * @property {[number, number][]} preferences A better rank and a worse one.
 * @property {Float64Array} values
 */

/** @typedef {{name: string, values: string[], codes: number[]}} Codes A column with few values. */

/**
 * @typedef {object} Data
 * @property {string} title
 * @property {string} query
 * @property {string[]} summary
 * @property {boolean} isLive
 * @property {{language: "Shell" | "Python", arguments: string[], filters: string[], relation: string[]}} command
 * @property {boolean} needsSecondCall Whether limits must be applied to the command's output, and not its input.
 * @property {Objective[]} objectives
 * @property {{name: string, texts: Record<number, string | null | undefined>}[]} columns A text that is left out
 *   is the objective's value.
 * @property {number | null} label The column that names the rows.
 * @property {string} roles A hexadecimal digit of flags for each row.
 * @property {number[] | null} ids
 * @property {number[] | null} ranks It is 0 for a row that has none.
 * @property {Float64Array | null} violations
 * @property {Codes | null} groups
 * @property {Codes | null} statuses Such as `old, lost`.
 */

/** @param {string} text Floats in Base64. */
function unpacked(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Float64Array(bytes.buffer);
}

function load() {
  const given = JSON.parse(document.getElementById("data")?.textContent ?? "");
  for (const objective of given.objectives) objective.values = unpacked(objective.values);
  given.violations = given.violations === null ? null : unpacked(given.violations);
  return /** @type {Data} */ (given);
}

export const data = load();
const roles = Uint8Array.from(data.roles, (digit) => parseInt(digit, 16));

/** @type {(flag: number) => (row: number) => boolean} */
const hasFlag = (flag) => (row) => (roles[row] & flag) > 0;
export const isOnSkyline = hasFlag(1);
/** Whether a row is on the skyline or in the answer. The others are grey. */
export const isColoured = hasFlag(2);
export const isChosen = hasFlag(4);
export const isSought = hasFlag(8);

export const allRows = Array.from(roles.keys());
export const colouredRows = allRows.filter(isColoured);
export const greyRows = allRows.filter((row) => !isColoured(row));
export const skylineRows = allRows.filter(isOnSkyline);

/** @param {number} row */
export const groupOf = (row) => data.groups?.codes[row] ?? 0;

/** @param {number} row */
export const statusOf = (row) => data.statuses?.values[data.statuses.codes[row]] ?? "";

/** @param {number} row */
export const isOld = (row) => statusOf(row).startsWith("old");

/**
 * A row's value, turned so that less is better.
 * @type {(objective: Objective, row: number) => number}
 */
export const keyOf = (objective, row) =>
  objective.aim === "max" ? -objective.values[row] : objective.values[row];

/** Whether rows beat each other column by column, as they do not in a reverse skyline. */
export const hasAims = data.objectives[0].aim !== "none";

/** @type {(column: number, row: number) => string} */
export const textOf = (column, row) =>
  data.columns[column].texts[row] ??
  String(data.objectives.find((it) => it.column === column)?.values[row]);

/**
 * The least and the greatest finite value of some rows, or infinities the wrong way round if they have none.
 * @type {(rows: number[], valueOf: (row: number) => number) => [number, number]}
 */
export function extent(rows, valueOf) {
  let [low, high] = [Infinity, -Infinity];
  for (const row of rows) {
    const value = valueOf(row);
    if (value < low && value > -Infinity) low = value;
    if (value > high && value < Infinity) high = value;
  }
  return [low, high];
}

/** @type {<K>(rows: number[], classOf: (row: number) => K) => Map<K, number[]>} */
export function grouped(rows, classOf) {
  const classes = new Map();
  for (const row of rows) {
    const own = classOf(row);
    if (!classes.get(own)?.push(row)) classes.set(own, [row]);
  }
  return classes;
}

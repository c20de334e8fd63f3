/** @file Saves rows as CSV. */
import { data } from "./data.js";
import { element } from "./dom.js";
import { columnFields, rankField, spell, statusField, withUnit } from "./fields.js";
import { parseDate, parseNumber } from "./units.js";

/**
 * A row's text, unless it took other rows to tell how to read it, as with 1,500 and 01/02/2024.
 * @type {(field: import("./fields.js").Field, row: number) => string}
 */
function unambiguous(field, row) {
  const [text, value] = [field.text(row), field.at(row)];
  const isCompared = data.objectives.some(({ column }) => columnFields[column] === field);
  if (!isCompared || !Number.isFinite(value)) return text;
  if (field.kind === "date") return Number.isNaN(parseDate(text)) ? spell(field, value) : text;
  const isMarked =
    field.kind === "number" &&
    field.objective?.kind !== "integer" &&
    (field.hasDecimalCommas || text.includes(","));
  return isMarked ? withUnit(field, String(value)) : text;
}

/**
 * A spreadsheet would run some text as a formula, so that gets an apostrophe, as in the program's own CSV. Text
 * that could pass for a comment is quoted.
 * @param {string} text
 */
function asField(text) {
  const isFormula = /^\s*(=|[+@-].*[(|!])/s.test(text) && Number.isNaN(parseNumber(text));
  const safe = isFormula || /^'+\s*[=+@-]/.test(text) ? `'${text}` : text;
  return /[",\r\n]|^\s*(#|%|\/\/)|^$/.test(safe) && (safe || columnFields.length === 1)
    ? `"${safe.replaceAll('"', '""')}"`
    : safe;
}

/** @param {number[]} rows */
export function download(rows) {
  const names = [
    statusField ? ["_side", "_status"] : [],
    rankField ? ["_rank"] : [],
    columnFields.map((field) => field.name),
  ];
  const records = rows.map((row) => [
    statusField?.text(row).split(", ") ?? [],
    rankField?.text(row) ?? [],
    columnFields.map((field) => unambiguous(field, row)),
  ]);
  const lines = [names, ...records].map((record) => `${record.flat().map(asField).join(",")}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  element("a", { href, download: "skyline.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

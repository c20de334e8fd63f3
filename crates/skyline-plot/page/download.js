/** @file Saves rows as CSV. */
import { element } from "./dom.js";
import { columnFields, rankField, statusField } from "./fields.js";
import { parseNumber } from "./units.js";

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
    columnFields.map((field) => field.text(row)),
  ]);
  const lines = [names, ...records].map((record) => `${record.flat().map(asField).join(",")}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  element("a", { href, download: "skyline.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

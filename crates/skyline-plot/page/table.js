/** @file The table, which sorts, searches and shows a page of rows at a time. */
import { bestRows } from "./choice.js";
import { allRows, colouredRows, greyRows, isChosen, isColoured } from "./data.js";
import { byId, controlById, counted, element } from "./dom.js";
import { download } from "./download.js";
import { columnFields, rankField, statusField } from "./fields.js";
import { meeting } from "./limits.js";
import { derived, select, show, state, toggled, update } from "./state.js";

const PAGE_ROWS = 25;

const tableFields = [statusField ?? [], rankField ?? [], columnFields].flat();

const sortedRows = derived(["sort", "withBeaten"], () => {
  const { sort, withBeaten } = state;
  const rows = withBeaten ? allRows : colouredRows;
  if (!sort) return rows;
  // Blanks come last in either direction.
  const keys = Float64Array.from(allRows, tableFields[sort.column].at).map((it) =>
    Number.isNaN(it) ? Infinity : sort.sign * it,
  );
  return [...rows].sort((a, b) => keys[a] - keys[b] || 0);
});

/** Each row's texts in lower case. They are joined at the first search, since many rows take a while. */
const searchTexts = derived([], () =>
  allRows.map((row) =>
    tableFields
      .map((field) => field.text(row))
      .join("\n")
      .toLowerCase(),
  ),
);

/** The rows that hold every word of the search. */
const foundRows = derived(["sort", "withBeaten", "search"], () => {
  const words = state.search.toLowerCase().split(/\s+/).filter(Boolean);
  const texts = words.length ? searchTexts() : [];
  return sortedRows().filter((row) => words.every((word) => texts[row].includes(word)));
});

/** @type {number[]} The rows that a chart selected. They stay first while boxes are ticked, so that no row jumps. */
let pinned = [];

function listedRows() {
  if (state.pinsSelection) pinned = [...state.selected];
  const first = new Set(pinned);
  const unlisted = state.withBeaten || state.search ? [] : pinned.filter((row) => !isColoured(row));
  return [
    ...unlisted,
    ...foundRows().filter((row) => first.has(row)),
    ...foundRows().filter((row) => !first.has(row)),
  ];
}

/** @type {(selected: Set<number>) => void} */
const selectInTable = (selected) => update({ selected, brushes: {}, pinsSelection: false });

/** @param {import("./fields.js").Field} field */
const alignment = (field) => (field.kind === "number" || field.kind === "duration" ? "number" : "");

/** @param {number} row */
function tableRow(row) {
  const checked = state.selected.has(row);
  const box = element("input", {
    type: "checkbox",
    id: `row-${row}`,
    checked,
    ariaLabel: `Select ${columnFields[0].text(row)}`,
  });
  const marks = [
    bestRows().has(row) && "★ best",
    isChosen(row) && "◇ chosen",
    !isColoured(row) && "beaten",
  ];
  const cells = tableFields.map((field) =>
    element("td", { className: alignment(field), title: field.text(row) }, field.text(row)),
  );
  const line = element(
    "tr",
    { onclick: () => selectInTable(toggled(row)) },
    element("td", {}, box, " ", marks.filter(Boolean).join(" ")),
    ...cells,
  );
  line.dataset.row = String(row);
  line.classList.toggle("selected", checked);
  line.classList.toggle("faded", !meeting()(row));
  return line;
}

function headings() {
  const isAll = foundRows().length > 0 && foundRows().every((row) => state.selected.has(row));
  const onclick = () => selectInTable(new Set(isAll ? [] : foundRows()));
  const all = element("input", {
    type: "checkbox",
    id: "all-rows",
    checked: isAll,
    ariaLabel: "Select all the rows found",
    onclick,
  });
  const cells = tableFields.map((field, column) => {
    const sign = state.sort?.column === column ? state.sort.sign : 0;
    const sort = () => {
      pinned = [];
      update({ sort: { column, sign: -sign || 1 }, pinsSelection: false, page: 0 });
    };
    const ariaSort = ["descending", null, "ascending"][sign + 1];
    return element(
      "th",
      { className: alignment(field), ariaSort },
      element("button", { id: `sort-${column}`, onclick: sort }, field.name),
    );
  });
  return element("tr", {}, element("th", {}, all), ...cells);
}

function drawTable() {
  const [rows, focused] = [listedRows(), document.activeElement?.id];
  const start =
    PAGE_ROWS * Math.min(state.page, Math.max(Math.ceil(rows.length / PAGE_ROWS) - 1, 0));
  const end = Math.min(start + PAGE_ROWS, rows.length);
  document.querySelector("#rows thead")?.replaceChildren(headings());
  document.querySelector("#rows tbody")?.replaceChildren(...rows.slice(start, end).map(tableRow));
  // The keyboard's place must outlive the elements.
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  for (const [id, step, isLast] of /** @type {const} */ ([
    ["previous", -1, start === 0],
    ["next", 1, end === rows.length],
  ])) {
    const onclick = () => update({ page: start / PAGE_ROWS + step });
    Object.assign(byId(id), { disabled: isLast, hidden: rows.length <= PAGE_ROWS, onclick });
  }
  byId("table-note").textContent =
    (rows.length > PAGE_ROWS ? `${start + 1} to ${end} of ` : "") + counted(rows.length, "row");
  const { size } = state.selected;
  byId("download").textContent =
    `Download ${size ? counted(size, "selected row") : counted(rows.length, "row")} as CSV`;
  byId("download").onclick = () =>
    download(size ? [...state.selected].sort((a, b) => a - b) : rows);
  controlById("clear").disabled = size === 0;
}

export function showTable() {
  const [search, withBeaten] = [controlById("search"), controlById("with-beaten")];
  [search.value, withBeaten.checked] = [state.search, state.withBeaten];
  search.oninput = () => update({ search: search.value, page: 0 });
  withBeaten.onchange = () => update({ withBeaten: withBeaten.checked, page: 0 });
  byId("with-beaten-label").hidden = greyRows.length === 0;
  byId("clear").onclick = () => select([]);
  show(["sort", "withBeaten", "search", "page", "selected", "limits", "weights"], drawTable);
}

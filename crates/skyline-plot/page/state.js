/** @file All that the reader has set. Every view is drawn from this alone. */
import { allRows, data, isSought } from "./data.js";
import { fields, groupField, objectiveFields, rankField, statusField } from "./fields.js";

const ownColour = statusField ?? groupField ?? rankField ?? objectiveFields[2];

export const state = {
  /** Fields go by position. */
  across: 0,
  up: objectiveFields.length > 1 ? 1 : fields.indexOf(groupField ?? fields[fields.length - 1]),
  /** It is -1 for none. */
  colour: fields.indexOf(ownColour),
  /** Whether the theme is dark. Its colours come from the style sheet. */
  theme: false,
  drag: matchMedia("(pointer: coarse)").matches ? "scroll" : "zoom",
  /** @type {import("./ticks.js").Span[] | null} The scatter's axes, unless they fit the skyline. */
  view: null,
  /** Each objective's limit, as it was typed. */
  limits: data.objectives.map(() => ""),
  weights: data.objectives.map((objective) => objective.weight ?? 0),
  /** @type {Set<number>} */
  selected: new Set(allRows.filter(isSought)),
  /** @type {Record<number, [number, number]>} The stretches of parallel axes that made the selection. */
  brushes: {},
  /** Whether the table has the selected rows first, as it does when a chart has selected them. */
  pinsSelection: true,
  search: "",
  withBeaten: false,
  /** @type {{column: number, sign: number} | null} */
  sort: rankField ? { column: 0, sign: 1 } : null,
  page: 0,
};

/** @typedef {typeof state} State */

/** @typedef {{parts: string[], draw: () => void, isChart: boolean}} View */

/** @type {View[]} */
const views = [];
/** @type {Set<View>} */
const stale = new Set();
let isDrawing = false;

/**
 * Draws a view now, and again whenever a part of the state that it shows has changed.
 * @type {(parts: (keyof State)[], draw: () => void, isChart?: boolean) => void}
 */
export function show(parts, draw, isChart = false) {
  views.push({ parts, draw, isChart });
  draw();
}

/**
 * Changes the state. However many changes come meanwhile, a view is drawn only once.
 * @param {Partial<State>} changes
 */
export function update(changes) {
  Object.assign(state, changes);
  views
    .filter(({ parts }) => parts.some((part) => part in changes))
    .forEach((view) => stale.add(view));
  if (!isDrawing) requestAnimationFrame(redraw);
  isDrawing = true;
  document.body.ariaBusy = "true";
}

/** Text comes in the first frame, and each chart in one of its own, so that the slow ones hold up no answer. */
function redraw() {
  const texts = [...stale].filter((view) => !view.isChart);
  const due = texts.length ? texts : [...stale].slice(0, 1);
  due.forEach((view) => stale.delete(view));
  isDrawing = stale.size > 0;
  if (isDrawing) requestAnimationFrame(redraw);
  due.forEach((view) => view.draw());
  document.body.ariaBusy = `${isDrawing}`;
}

/**
 * Selects some rows, in place of any others.
 * @param {Iterable<number>} rows
 */
export const select = (rows, brushes = {}) =>
  update({ selected: new Set(rows), brushes, pinsSelection: true, page: 0 });

/**
 * The selection with one row more, or one fewer.
 * @param {number} row
 */
export function toggled(row) {
  const selected = new Set(state.selected);
  if (!selected.delete(row)) selected.add(row);
  return selected;
}

/**
 * A function that computes again only when one of some parts of the state has been replaced.
 * @template T
 * @param {(keyof State)[]} parts
 * @param {() => T} compute
 * @returns {() => T}
 */
export function derived(parts, compute) {
  /** @type {{from: unknown[], value: T} | undefined} */
  let last;
  return () => {
    const from = parts.map((part) => state[part]);
    if (!last || last.from.some((it, at) => it !== from[at])) last = { from, value: compute() };
    return last.value;
  };
}

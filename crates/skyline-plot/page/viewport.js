/** @file The part of the plane that the scatter shows. */
import { allRows, extent } from "./data.js";
import { fields } from "./fields.js";
import { derived, state, update } from "./state.js";
import { edgeNames, edgesOf, padded, placing, skylineSpan } from "./ticks.js";

/** @typedef {import("./ticks.js").Span} Span */

/** The fields across and up. */
export const axisFields = () => [fields[state.across], fields[state.up]];

export const axisEdges = derived(["across", "up"], () => axisFields().map(edgeNames));

/** The span of each axis. */
export const spans = derived(
  ["across", "up", "view"],
  () => state.view ?? axisFields().map((field) => padded(field, skylineSpan(field))),
);

/** Where each row lies on each axis. An infinity, and what has no logarithm, lies at the edge wherever that is. */
export const positions = derived(["across", "up", "view"], () =>
  axisFields().map((field, axis) => {
    const [place, [low, high]] = [placing(field), edgesOf(spans()[axis])];
    return Float64Array.from(allRows, (row) => {
      const own = place(row);
      return own === Infinity ? high : own === -Infinity ? low : own;
    });
  }),
);

/** @type {(rows: number[], box?: Span[]) => number[]} */
export function within(rows, [[left, right], [bottom, top]] = spans()) {
  const [x, y] = positions();
  return rows.filter(
    (row) => left <= x[row] && x[row] <= right && bottom <= y[row] && y[row] <= top,
  );
}

/**
 * Those of some rows that are in view. If they are more than `most`, only one stays in each cell of a grid, which
 * is as fine as that allows. So zooming in shows more, and no lone row is ever left out.
 * @type {(rows: number[], most: number) => number[]}
 */
export function thinned(rows, most) {
  const [[x, y], [[left, right], [bottom, top]]] = [positions(), spans()];
  let kept = within(rows);
  for (let cells = 400; kept.length > most; cells = Math.floor(0.75 * cells)) {
    const taken = new Uint8Array((cells + 1) ** 2);
    kept = kept.filter((row) => {
      const column = Math.floor(((x[row] - left) / (right - left)) * cells);
      const cell = column * (cells + 1) + Math.floor(((y[row] - bottom) / (top - bottom)) * cells);
      return !taken[cell] && (taken[cell] = 1);
    });
  }
  return kept;
}

export const fitSkyline = () => update({ view: null });

export const fitAll = () =>
  update({ view: axisFields().map((field) => padded(field, extent(allRows, placing(field)))) });

/** @type {Record<string, [number, number, number]>} For each key, how far it moves each axis, and its zoom. */
const MOVES = {
  ArrowLeft: [-1, 0, 1],
  ArrowRight: [1, 0, 1],
  ArrowDown: [0, -1, 1],
  ArrowUp: [0, 1, 1],
  "+": [0, 0, 0.7],
  "=": [0, 0, 0.7],
  "-": [0, 0, 1 / 0.7],
};

/** @param {KeyboardEvent} event */
export function moveByKey(event) {
  const move = MOVES[event.key];
  if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  update({
    view: spans().map(([low, high], axis) => {
      const [middle, half] = [
        (low + high) / 2 + (move[axis] * (high - low)) / 5,
        (move[2] * (high - low)) / 2,
      ];
      return [middle - half, middle + half];
    }),
  });
}

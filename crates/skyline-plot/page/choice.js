/** @file The best row under the limits and weights, by the rule of `skyline front --weights`. */
import { data, extent, groupOf, grouped, hasAims, isOld, keyOf, skylineRows } from "./data.js";
import { meeting } from "./limits.js";
import { derived, state } from "./state.js";

/** Sums that differ by no more than this share tie. */
const TIE = 1e-12;

const MOST_STARS = 12;
/** How many groups' best rows are spelled out. */
export const LISTED_GROUPS = 3;

/** The rows to choose from. In a comparison, they are the new ones. */
export const candidates = hasAims ? skylineRows.filter((row) => !isOld(row)) : [];

/** The candidates that meet the limits. */
export const admitted = derived(["limits"], () => candidates.filter(meeting()));

/** @param {number[]} rows */
function bestByWeights(rows) {
  const greatest = Math.max(...state.weights);
  const [sums, failures] = [new Float64Array(rows.length), new Uint8Array(rows.length)];
  data.objectives.forEach((objective, column) => {
    // Halves have a range that cannot overflow.
    const [low, high] = extent(rows, (row) => keyOf(objective, row) / 2).map((it) =>
      Number.isFinite(it) ? it : 0,
    );
    const weight = state.weights[column] / greatest || 0;
    rows.forEach((row, at) => {
      const key = keyOf(objective, row);
      sums[at] += weight * Math.min(Math.max((key / 2 - low) / (high - low) || 0, -1), 2);
      if (key === Infinity) failures[at]++;
    });
  });
  const fewest = failures.reduce((a, b) => Math.min(a, b));
  const scores = sums.map((sum, at) => (failures[at] === fewest ? sum : Infinity));
  const least = scores.reduce((a, b) => Math.min(a, b));
  return rows[scores.findIndex((score) => score <= least + TIE * Math.abs(least))];
}

const admittedGroups = derived(["limits"], () => [...grouped(admitted(), groupOf).values()]);

/** The best row of each group, in order. */
export const bestRows = derived(
  ["limits", "weights"],
  () =>
    new Set(
      admittedGroups()
        .map(bestByWeights)
        .sort((a, b) => a - b),
    ),
);

/** The best rows that the charts mark. Of many groups, those with a selected row come first, and the rest would only hide the skylines. */
export const starredRows = derived(["limits", "weights", "selected"], () => {
  const groups = new Set([...state.selected].map(groupOf));
  const best = [...bestRows()].sort((a, b) => +groups.has(groupOf(b)) - +groups.has(groupOf(a)));
  return best.length <= MOST_STARS ? best : best.slice(0, LISTED_GROUPS);
});

/** @file Who beats whom. */
import { data, groupOf, hasAims, keyOf, skylineRows } from "./data.js";
import { derived, state } from "./state.js";

/**
 * The ranks of the categories that are at least as good as one. A missing category is infinite.
 * @type {(objective: import("./data.js").Objective, rank: number) => Set<number>}
 */
export function atLeast({ categories, preferences }, rank) {
  const ranks = new Set(rank === Infinity ? [rank, ...categories.keys()] : [rank]);
  // A better category has the lower rank, so one pass from the worst finds them all.
  for (const [better, worse] of [...preferences].sort((a, b) => b[1] - a[1])) {
    if (ranks.has(worse)) ranks.add(better);
  }
  return ranks;
}

/**
 * A test of whether a row beats this one.
 * @type {(row: number) => (other: number) => boolean}
 */
function beating(row) {
  const { objectives, violations } = data;
  const categories = objectives.map((it) =>
    it.kind === "category" ? atLeast(it, it.values[row]) : null,
  );
  return (other) => {
    if (groupOf(other) !== groupOf(row)) return false;
    if (violations && violations[other] !== violations[row])
      return violations[other] < violations[row];
    return (
      objectives.every(
        (it, at) => categories[at]?.has(it.values[other]) ?? keyOf(it, other) <= keyOf(it, row),
      ) && objectives.some((it) => it.values[other] !== it.values[row])
    );
  };
}

/** The skyline rows that beat the selected row, if just one is selected. */
export const rivals = derived(["selected"], () =>
  state.selected.size === 1 && hasAims ? skylineRows.filter(beating([...state.selected][0])) : [],
);

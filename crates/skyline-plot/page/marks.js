/** @file The traces of the scatter. */
import { betterEnd, escaped, ofRows } from "./charts.js";
import { starredRows } from "./choice.js";
import { looks } from "./colours.js";
import {
  allRows,
  colouredRows,
  data,
  greyRows,
  groupOf,
  grouped,
  isChosen,
  isOld,
  isSought,
  skylineRows,
  statusOf,
} from "./data.js";
import { shortened, themed } from "./dom.js";
import { rivals } from "./dominance.js";
import { groupField, fields, labelOf } from "./fields.js";
import { meeting } from "./limits.js";
import { derived, state } from "./state.js";
import { axisFields, positions, spans, thinned, within } from "./viewport.js";

/** @typedef {import("./charts.js").Trace} Trace */

/** The most marks in colour. Plotly draws them as SVG, which needs no graphics card but slows with many more. */
const MOST_MARKS = 1500;
const MOST_RINGS = 300;
const MOST_STAIRCASES = 12;
const MOST_LABELS = 60;

/** @type {(rows: number[], marker: Trace["marker"]) => Trace} */
function marks(rows, marker) {
  const [x, y] = positions().map((axis) => rows.map((row) => axis[row]));
  return { x, y, mode: "markers", marker, hoverinfo: "skip" };
}

/** The rows that are drawn: the grey ones, and those of each look. */
export const drawnRows = derived(["across", "up", "view", "colour", "theme"], () => ({
  grey: thinned(greyRows, colouredRows.length > MOST_MARKS / 2 ? MOST_MARKS / 3 : MOST_MARKS),
  coloured: looks().map(({ rows }, _, all) => {
    const share = rows.length / all.reduce((sum, look) => sum + look.rows.length, 0);
    return thinned(rows, Math.max(MOST_MARKS / 20, share * MOST_MARKS));
  }),
}));

/** Each skyline, in order from the better end of the axis across. */
const skylines = derived(["across"], () => {
  const [field] = axisFields();
  const all = [...grouped(skylineRows, (row) => 2 * groupOf(row) + +isOld(row)).values()];
  return all.map((rows) =>
    rows.sort((a, b) => betterEnd(field) * (field.at(b) - field.at(a)) || 0),
  );
});

/**
 * The edge of all that each skyline beats, if the axes are the only two objectives. Of many groups, only those
 * with a selected row have one.
 * @returns {Trace[]}
 */
function staircases() {
  const ends = axisFields().map(betterEnd);
  if (data.objectives.length !== 2 || ends.includes(0) || state.across === state.up) return [];
  const isMany = skylines().length > MOST_STAIRCASES;
  const shown = skylines().filter((rows) => !isMany || rows.some((row) => state.selected.has(row)));
  return shown.slice(0, MOST_STAIRCASES).map((rows) => {
    // Beyond the view, only the nearest steps matter.
    const [x, y] = positions().map((axis, number) => {
      const [low, high] = spans()[number];
      return rows.map((row) => Math.min(Math.max(axis[row], 2 * low - high), 2 * high - low));
    });
    const [worstX, worstY] = spans().map(([low, high], axis) =>
      ends[axis] > 0 ? 2 * low - high : 2 * high - low,
    );
    const look =
      fields[state.colour] === groupField && looks().find((it) => it.rows.includes(rows[0]));
    const line = {
      color: look ? look.colour : themed("soft"),
      width: 1.2,
      shape: /** @type {const} */ ("hv"),
      dash: isOld(rows[0]) ? /** @type {const} */ ("dot") : undefined,
    };
    return {
      ...coarse([x[0], ...x, worstX], [worstY, ...y, y[y.length - 1]]),
      mode: "lines",
      line,
      opacity: 0.7,
      hoverinfo: "skip",
    };
  });
}

/**
 * A path without the steps that are far smaller than a pixel.
 * @type {(x: number[], y: number[]) => {x: number[], y: number[]}}
 */
function coarse(x, y) {
  const [width, height] = spans().map(([low, high]) => (high - low) / 1000);
  let last = 0;
  const kept = [...x.keys()].filter((at) => {
    const isFar =
      at === 0 || Math.abs(x[at] - x[last]) > width || Math.abs(y[at] - y[last]) > height;
    if (isFar) last = at;
    return isFar;
  });
  return { x: kept.map((at) => x[at]), y: kept.map((at) => y[at]) };
}

/**
 * The names of the skyline's rows on their better side, where there is room.
 * @returns {Trace[]}
 */
function labels() {
  // In a comparison, the rows that are lost or gained get the room first.
  const isNews = /** @param {number} row */ (row) => +/lost|gained/.test(statusOf(row));
  const seen = data.label === null ? [] : within(skylineRows).sort((a, b) => isNews(b) - isNews(a));
  const first = within([...starredRows(), ...state.selected]).slice(0, MOST_LABELS / 4);
  const [x, y] = positions();
  const [width, height] = spans().map(([low, high]) => high - low);
  /** @type {number[]} */
  const rows = [];
  for (const row of [...first, ...(seen.length <= MOST_LABELS ? seen : [])].filter(labelOf)) {
    /** @param {number} other */
    const isClose = (other) =>
      Math.abs(y[row] - y[other]) < height / 28 &&
      Math.abs(x[row] - x[other]) <
        (width / 80) * Math.min(Math.max(labelOf(row).length, labelOf(other).length), 20);
    if (!rows.some(isClose)) rows.push(row);
  }
  const [across, up] = axisFields().map(betterEnd);
  const textposition = /** @type {const} */ (
    `${up < 0 ? "bottom" : "top"} ${across < 0 ? "left" : "right"}`
  );
  const text = rows.map((row) => escaped(shortened(labelOf(row), 20)));
  return [
    {
      ...marks(rows, { size: 10, opacity: 0 }),
      mode: "text+markers",
      text,
      textposition,
      cliponaxis: false,
    },
  ];
}

const [chosenRows, soughtRows] = [isChosen, isSought].map((test) => allRows.filter(test));

/** @returns {Trace[]} */
export function scatterTraces() {
  const { grey, coloured } = drawnRows();
  const size = coloured.flat().length > 300 ? 5 : 9;
  const [ink, meets] = [themed("ink"), meeting()];
  /** @type {(name: string, rows: number[], marker: Trace["marker"]) => Trace} */
  const overlay = (name, rows, marker) => {
    const drawn = thinned(rows, MOST_RINGS);
    return { name, ...marks(drawn, marker), ...ofRows(drawn) };
  };
  return [
    {
      name: "beaten",
      ...marks(grey, { color: themed("grey"), size: grey.length > 100 ? 4 : 7 }),
      ...ofRows(grey),
    },
    ...staircases(),
    ...looks()
      .flatMap(({ colour, symbol }, at) => {
        const isOpen = symbol.endsWith("open");
        const marker = {
          color: colour,
          symbol,
          size: isOpen || symbol === "x" ? 1.6 * size : size,
          line: { width: isOpen ? 1.5 : 0 },
        };
        return [...grouped(coloured[at], meets)].map(([isMet, rows]) => ({
          name: "rows",
          ...marks(rows, marker),
          ...ofRows(rows),
          opacity: isMet ? 1 : 0.25,
        }));
      })
      .reverse(),
    overlay("chosen", chosenRows, { symbol: "diamond-open", color: ink, size: 2 * size }),
    overlay("sought", soughtRows, { symbol: "x", color: ink, size: 10 }),
    overlay("best", starredRows(), {
      symbol: "star",
      color: themed("best"),
      size: 17,
      line: { color: ink, width: 1 },
    }),
    overlay("rivals", rivals(), { symbol: "square-open", color: ink, size: size + 8 }),
    overlay("selected", [...state.selected], {
      symbol: "circle-open",
      color: ink,
      size: size + 9,
      line: { width: 2 },
    }),
    ...labels(),
  ];
}

/**
 * @file Parallel coordinates: a row is a line across an axis for each objective. They are drawn as a scatter of
 * lines, since plotly's own kind needs WebGL, and its lines cannot be clicked.
 */
import { betterEnd, escaped, evenly, ofRows, plot, selectOnClick } from "./charts.js";
import { starredRows } from "./choice.js";
import { looks } from "./colours.js";
import { colouredRows, greyRows, grouped } from "./data.js";
import { byId, counted, shortened, themed } from "./dom.js";
import { rivals } from "./dominance.js";
import { objectiveFields } from "./fields.js";
import { meeting } from "./limits.js";
import { select, show, state } from "./state.js";
import { edgeNames, padded, placing, skylineSpan, ticks, withEdges } from "./ticks.js";

/** @typedef {import("./charts.js").Trace} Trace */

const MOST_LINES = 300;
/** In pixels. With less room for its axes, the chart scrolls. */
const LEAST_SPACING = 96;

/** Every axis has its better end at the top, so lines cross only where rows trade one thing for another. */
const makeAxes = () =>
  objectiveFields.map((field) => {
    const [low, high] = padded(field, skylineSpan(field));
    /** @param {number} place */
    const heightAt = (place) => {
      const share = Math.min(Math.max((place / 2 - low / 2) / (high / 2 - low / 2), 0), 1);
      return betterEnd(field) < 0 || field.kind === "category" ? 1 - share : share;
    };
    const place = placing(field);
    const heightOf = /** @param {number} row */ (row) => heightAt(place(row));
    return {
      field,
      heightAt,
      heightOf,
      ticks: withEdges(ticks(field, [low, high], 6), [low, high], edgeNames(field)),
    };
  });

/** @typedef {ReturnType<typeof makeAxes>} Axes */

/** @type {(axes: Axes, name: string, rows: number[], line: Trace["line"], opacity: number) => Trace} */
function lines(axes, name, rows, line, opacity) {
  // A null ends each row's line.
  const x = rows.flatMap(() => [...axes.keys(), null]);
  const y = rows.flatMap((row) => [...axes.map((axis) => axis.heightOf(row)), null]);
  const texts = /** @type {string[]} */ (ofRows(rows).hovertext);
  const hovertext = texts.flatMap((text) => Array(axes.length + 1).fill(text));
  const customdata = rows.flatMap((row) => Array(axes.length + 1).fill(row));
  return { name, x, y, mode: "lines", line, opacity, hoverinfo: "text", hovertext, customdata };
}

/** @type {(axes: Axes) => Trace[]} */
function parallelTraces(axes) {
  const [meets, ink] = [meeting(), themed("ink")];
  const strength = (state.selected.size ? 0.35 : 1) * (colouredRows.length > 60 ? 0.55 : 0.95);
  const width = colouredRows.length > 60 ? 1 : 2;
  const own = looks().flatMap(({ colour, rows }) => {
    const drawn = evenly(rows, Math.ceil((MOST_LINES * rows.length) / colouredRows.length));
    return [...grouped(drawn, meets)].map(([isMet, part]) =>
      lines(axes, "rows", part, { color: colour, width }, isMet ? strength : 0.12),
    );
  });
  const best = starredRows();
  const labels = axes.flatMap((axis, x) =>
    axis.ticks.map(([place, text]) => ({
      x,
      y: axis.heightAt(place),
      text: ` ${escaped(shortened(text, 16))}`,
    })),
  );
  return [
    lines(
      axes,
      "beaten",
      evenly(greyRows, MOST_LINES / 3),
      { color: themed("grey"), width: 1 },
      0.4,
    ),
    ...own,
    lines(axes, "rivals", evenly(rivals(), 30), { color: ink, width: 1, dash: "dot" }, 1),
    lines(
      axes,
      "selected",
      evenly([...state.selected], MOST_LINES),
      { color: ink, width: state.selected.size > 10 ? 1 : 2.5 },
      state.selected.size > 10 ? 0.6 : 1,
    ),
    lines(axes, "edge", best.length > 5 ? [] : best, { color: ink, width: 6 }, 1),
    lines(axes, "best", best, { color: themed("best"), width: best.length > 5 ? 1.5 : 4 }, 1),
    {
      x: labels.map((it) => it.x),
      y: labels.map((it) => it.y),
      text: labels.map((it) => it.text),
      mode: "text",
      textposition: "middle right",
      textfont: /** @type {Trace["textfont"]} */ ({
        shadow: Array(4)
          .fill(`0 0 3px ${themed("paper")}`)
          .join(","),
      }),
      hoverinfo: "skip",
      cliponaxis: false,
    },
  ];
}

/** @type {(axes: Axes) => Partial<import("plotly.js").Layout>} */
function parallelLayout(axes) {
  const letters = byId("parallel").clientWidth / axes.length / 7.5;
  const titles = axes.map(
    ({ field }) =>
      `<b>${escaped(shortened(field.name, letters))}</b><br>${betterEnd(field) ? "↑ better" : " "}`,
  );
  /** @type {Partial<import("plotly.js").Shape>[]} */
  const shapes = Object.entries(state.brushes).map(([x, [y0, y1]]) => ({
    type: "line",
    x0: +x,
    x1: +x,
    y0,
    y1,
    line: { color: themed("accent"), width: 10 },
    opacity: 0.6,
  }));
  return {
    xaxis: {
      type: "linear",
      range: [-0.3, axes.length - 0.5],
      tickvals: [...axes.keys()],
      ticktext: titles,
      tickangle: 0,
      side: "top",
      gridcolor: themed("soft"),
      zeroline: false,
      fixedrange: true,
    },
    yaxis: { range: [-0.02, 1.02], visible: false, fixedrange: true },
    shapes,
    dragmode: "select",
    margin: { l: 24, r: 8, t: 44, b: 8 },
  };
}

/**
 * Adds a brush to the axis nearest a place, and selects the rows that pass through every brush.
 * @type {(axes: Axes, across: number, heights: number[]) => void}
 */
function brush(axes, across, [bottom, top]) {
  const nearest = Math.min(Math.max(Math.round(across), 0), axes.length - 1);
  const brushes = { ...state.brushes, [nearest]: [bottom, top] };
  const stretches = Object.entries(brushes).map(([x, [low, high]]) => ({
    heightOf: axes[+x].heightOf,
    low,
    high,
  }));
  select(
    colouredRows.filter((row) =>
      stretches.every(({ heightOf, low, high }) => low <= heightOf(row) && heightOf(row) <= high),
    ),
    brushes,
  );
}

export function showParallel() {
  if (objectiveFields.length <= 2) return;
  const [axes, chart] = [makeAxes(), /** @type {import("./charts.js").Chart} */ (byId("parallel"))];
  byId("coordinates").hidden = false;
  chart.style.minWidth = `${LEAST_SPACING * axes.length}px`;
  const sample =
    colouredRows.length > MOST_LINES
      ? ` About ${MOST_LINES} of ${counted(colouredRows.length, "row")} are drawn, but a drag selects among all.`
      : "";
  byId("parallel-note").textContent =
    `Each line is a row. Drag along an axis to select rows, and along another to narrow them down.${sample}`;
  show(
    ["colour", "theme", "limits", "weights", "selected"],
    () => plot(chart, parallelTraces(axes), parallelLayout(axes)),
    true,
  );
  selectOnClick(chart);
  // Plotly widens a straight drag to the whole chart, so only the press tells which axis is meant.
  let pressed = 0;
  chart.onpointerdown = ({ clientX, target }) => {
    const { left, width } = /** @type {Element} */ (target).getBoundingClientRect();
    const [low, high] = /** @type {number[]} */ (chart.layout.xaxis.range);
    pressed = low + ((clientX - left) / width) * (high - low);
  };
  chart.on("plotly_selected", (event) => event?.range && brush(axes, pressed, event.range.y));
}

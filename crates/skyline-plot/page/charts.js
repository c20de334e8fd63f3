/** @file What the scatter and the parallel coordinates share. */
import { data, isColoured } from "./data.js";
import { shortened, themed } from "./dom.js";
import { columnFields, rankField, statusField } from "./fields.js";
import { select, toggled } from "./state.js";

/** @typedef {Partial<import("plotly.js").PlotData>} Trace */
/** @typedef {import("plotly.js").PlotlyHTMLElement} Chart */

/**
 * Plotly takes markup in all its labels.
 * @param {string} text
 */
export const escaped = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const tooltipFields = [statusField ?? [], rankField ?? [], columnFields].flat().slice(0, 24);

/**
 * The parts of a trace that make its points stand for rows.
 * @type {(rows: number[]) => Trace}
 */
export const ofRows = (rows) => ({
  customdata: rows,
  hoverinfo: "text",
  hovertext: rows.map((row) =>
    tooltipFields
      .map((field) => escaped(shortened(`${field.name}: ${field.text(row)}`, 60)))
      .join("<br>"),
  ),
});

/** @type {(chart: HTMLElement, traces: Trace[], layout: Partial<import("plotly.js").Layout>) => void} */
export function plot(chart, traces, layout) {
  const [paper, ink] = [themed("paper"), themed("ink")];
  const common = {
    paper_bgcolor: paper,
    plot_bgcolor: paper,
    font: { color: ink, family: getComputedStyle(chart).fontFamily, size: 12 },
    hoverlabel: {
      bgcolor: themed("panel"),
      bordercolor: themed("grey"),
      font: { color: ink },
      align: /** @type {const} */ ("left"),
    },
    hovermode: /** @type {const} */ ("closest"),
    showlegend: false,
    width: chart.clientWidth,
    height: chart.clientHeight,
  };
  const config = {
    displayModeBar: false,
    doubleClick: /** @type {const} */ (false),
    showTips: false,
    typesetMath: false,
    showAxisRangeEntryBoxes: false,
  };
  // After a dragged selection, plotly warns of "unrecognized GUI edits" that it has made itself.
  const { layout: earlier } = /** @type {Chart} */ (chart);
  const isAfterDrag = "selections" in (earlier ?? {});
  Plotly.setPlotConfig({ logging: isAfterDrag ? 0 : 1 });
  Plotly.react(chart, traces, { ...common, ...layout }, config);
}

/**
 * A click on a grey row asks about that row alone. Any other row joins the selection, or leaves it.
 * @param {HTMLElement} chart
 */
export function selectOnClick(chart) {
  /** @type {Chart} */ (chart).on("plotly_click", ({ points: [{ customdata }] }) => {
    const row = Number(customdata);
    if (row < data.roles.length) select(isColoured(row) ? toggled(row) : [row]);
  });
}

/**
 * At most `most` of some rows, evenly spaced.
 * @type {(rows: number[], most: number) => number[]}
 */
export const evenly = (rows, most) =>
  rows.length <= most
    ? rows
    : Array.from({ length: most }, (_, at) => rows[Math.floor((at * rows.length) / most)]);

/**
 * Which end of a field is better: -1 for the low one, 1 for the high one, and 0 for neither.
 * @param {import("./fields.js").Field} field
 */
export function betterEnd({ objective }) {
  if (!objective || objective.aim === "none" || objective.weight === null) return 0;
  return objective.aim === "max" ? 1 : -1;
}

/** @file The scatter of any two fields. */
import { betterEnd, escaped, plot, selectOnClick } from "./charts.js";
import { allRows, colouredRows, data } from "./data.js";
import { byId, counted, shortened, themed } from "./dom.js";
import { objectiveFields } from "./fields.js";
import { limits } from "./limits.js";
import { drawnRows, scatterTraces } from "./marks.js";
import { select, show, state, update } from "./state.js";
import { placeOf, ticks, withEdges } from "./ticks.js";
import { axisEdges, axisFields, fitAll, fitSkyline, moveByKey, spans, within } from "./viewport.js";

/** @typedef {import("./ticks.js").Span} Span */

/** @type {(axis: number, pixels: number) => Partial<import("plotly.js").LayoutAxis>} */
function axisLayout(axis, pixels) {
  const [field, span] = [axisFields()[axis], spans()[axis]];
  const name =
    escaped(shortened(field.name, pixels / 12)) + (field.objective?.isLogarithmic ? " (log)" : "");
  // The title of the axis up is turned, and its arrow with it.
  const text = [`← better   <b>${name}</b>`, `<b>${name}</b>`, `<b>${name}</b>   better →`][
    betterEnd(field) + 1
  ];
  const letters = Math.max(0, ...ticks(field, span, 8).map(([, label]) => label.length));
  const most = Math.max(2, pixels / (axis === 0 ? Math.max(80, 30 + 10 * letters) : 50));
  const own = withEdges(ticks(field, span, most), span, axisEdges()[axis]);
  return {
    title: { text, standoff: 8 },
    type: "linear",
    range: [...span],
    tickvals: own.map(([place]) => place),
    ticktext: own.map(([, label]) => escaped(label)),
    tickangle: 0,
    gridcolor: themed("rule"),
    zeroline: false,
  };
}

/**
 * A shade over what lies beyond each axis's limit.
 * @returns {Partial<import("plotly.js").Shape>[]}
 */
function shades() {
  return axisFields().flatMap((field, axis) => {
    const edge = placeOf(field, limits()[objectiveFields.indexOf(field)]?.edge ?? NaN);
    if (Number.isNaN(edge)) return [];
    const ends = spans().map((span) => [...span]);
    const [low, high] = ends[axis];
    ends[axis][betterEnd(field) > 0 ? 1 : 0] = Math.min(Math.max(edge, low), high);
    const [[x0, x1], [y0, y1]] = ends;
    return {
      type: "rect",
      x0,
      x1,
      y0,
      y1,
      layer: "below",
      fillcolor: themed("grey"),
      opacity: 0.2,
      line: { width: 0 },
    };
  });
}

function scatterNote() {
  const { grey, coloured } = drawnRows();
  const seen = within(allRows).length;

  const notes = [
    data.statuses && objectiveFields.length === 2 && "The old skyline's staircase is dotted.",
    seen < allRows.length && `Outside this view: ${counted(allRows.length - seen, "row")}.`,
    grey.length + coloured.flat().length < seen &&
      "Rows that lie close together share a mark, so zoom in to see more.",
  ];
  return notes.filter(Boolean).join(" ");
}

export function showScatter() {
  const chart = /** @type {import("./charts.js").Chart} */ (byId("scatter"));
  const draw = () => {
    const [xaxis, yaxis] = [axisLayout(0, chart.clientWidth), axisLayout(1, chart.clientHeight)];
    // Plotly could measure the labels, but would draw everything twice for that.
    const widest = Math.max(2, ...[...(yaxis.ticktext ?? [])].map((text) => String(text).length));
    const margin = { l: 34 + 7.5 * Math.min(widest, 24), r: 28, t: 16, b: 46 };
    const dragmode =
      state.drag !== "scroll" && /** @type {"zoom" | "select" | "pan"} */ (state.drag);
    plot(chart, scatterTraces(), { xaxis, yaxis, shapes: shades(), dragmode, margin });
  };
  show(
    ["across", "up", "view", "colour", "theme", "drag", "limits", "weights", "selected"],
    draw,
    true,
  );
  show(
    ["across", "up", "view", "colour"],
    () => (byId("scatter-note").textContent = scatterNote()),
  );
  selectOnClick(chart);
  chart.on("plotly_relayout", (changes) => {
    if (!Object.keys(changes).some((key) => key.includes("axis.range"))) return;
    update({
      view: [chart.layout.xaxis, chart.layout.yaxis].map(
        (axis) => /** @type {Span} */ (axis.range),
      ),
    });
  });
  chart.on("plotly_selected", (event) => {
    if (event?.range)
      select(within(colouredRows, /** @type {Span[]} */ ([event.range.x, event.range.y])));
  });
  chart.ondblclick = fitSkyline;
  chart.onkeydown = moveByKey;
  byId("fit-skyline").onclick = fitSkyline;
  byId("fit-all").onclick = fitAll;
}

/** @file Each row's colour and symbol, and the legend that explains them. */
import {
  colouredRows,
  extent,
  greyRows,
  grouped,
  allRows,
  isChosen,
  isSought,
  hasAims,
} from "./data.js";
import { byId, counted, element, themed } from "./dom.js";
import { fields, rankField, spell, statusField } from "./fields.js";
import { derived, select, state } from "./state.js";

/**
 * @typedef {object} Look
 * @property {string} name
 * @property {string} colour
 * @property {string} symbol One of plotly's.
 * @property {number[]} rows
 */

/** @typedef {import("./fields.js").Field} Field */

/** @type {Record<string, string>} */
const GLYPHS = {
  circle: "●",
  square: "■",
  diamond: "◆",
  "triangle-up": "▲",
  "triangle-down": "▼",
  cross: "✚",
  hexagon: "⬢",
  "circle-open": "○",
  "triangle-down-open": "▽",
  x: "✖",
  star: "★",
  "diamond-open": "◇",
};

/** @type {Record<string, [number, string]>} The hue and the symbol of each status. */
const STATUSES = {
  "old, matched": [0, "circle-open"],
  "old, beaten": [0, "triangle-down-open"],
  "old, lost": [1, "x"],
  "new, matched": [0, "circle"],
  "new, beaten": [3, "triangle-down"],
  "new, gained": [2, "triangle-up"],
};

/** @type {(field: Field) => Look[]} */
function byCategory(field) {
  const [hues, symbols] = [themed("hues").split(" "), Object.keys(GLYPHS)];
  const classes = [...grouped(colouredRows, field.at)].sort((a, b) => b[1].length - a[1].length);
  const rest = classes.splice(hues.length).flatMap(([, rows]) => rows);
  const looks = classes
    .sort((a, b) => a[0] - b[0])
    .map(([value, rows], at) => {
      const [hue, symbol] =
        field === statusField ? STATUSES[field.text(rows[0])] : [at, symbols[at]];
      return { name: spell(field, value) || "(blank)", colour: hues[hue], symbol, rows };
    });
  const others = {
    name: `${counted(new Set(rest.map(field.at)).size, "other")}`,
    colour: themed("rest"),
    symbol: "circle",
    rows: rest,
  };
  return rest.length ? [...looks, others] : looks;
}

/**
 * Few values get a step of the ramp each, and many are cut into stretches with about as many rows.
 * @type {(field: Field) => Look[]}
 */
function byRamp(field) {
  const ramp = themed("ramp").split(" ");
  const values = Float64Array.from(colouredRows, field.at)
    .filter((it) => !Number.isNaN(it))
    .sort();
  const distinct = values.filter((value, at) => value !== values[at - 1]);
  /** @param {number} share */
  const startAt = (share) =>
    // The first ranks matter most, and have the fewest rows.
    field === rankField
      ? share && Math.round(2 * (values[values.length - 1] / 2) ** (share - 1 / ramp.length))
      : values[Math.floor(share * values.length)];
  const starts =
    distinct.length <= ramp.length
      ? [...distinct]
      : [...new Set(ramp.map((_, at) => startAt(at / ramp.length)))];
  const classes = grouped(colouredRows, (row) =>
    starts.findLastIndex((start) => start <= field.at(row)),
  );
  /** @type {(rows: number[]) => string} */
  const nameOf = (rows) => {
    const [low, high] = extent(rows, field.at);
    const digits = high - low > Math.abs(low) / 100 ? 3 : 8;
    return low < high
      ? `${spell(field, low, digits)} to ${spell(field, high, digits)}`
      : field.text(rows[0]);
  };
  return [...classes]
    .sort((a, b) => a[0] - b[0])
    .map(([step, rows]) => {
      const colour = ramp[Math.round((step * (ramp.length - 1)) / Math.max(starts.length - 1, 2))];
      return step < 0
        ? { name: "(blank)", colour: themed("rest"), symbol: "cross", rows }
        : { name: nameOf(rows), colour, symbol: "circle", rows };
    });
}

/** A theme has its own colours, so a new one makes the looks anew. */
export const looks = derived(["colour", "theme"], () => {
  const field = fields[state.colour];
  if (field) return field.kind === "category" ? byCategory(field) : byRamp(field);
  const name = colouredRows.length ? "skyline" : "";
  return name ? [{ name, colour: themed("accent"), symbol: "circle", rows: colouredRows }] : [];
});

export function drawLegend() {
  /** @type {(look: Look) => HTMLElement} */
  const entry = ({ name, colour, symbol, rows }) => {
    const glyph = element("span", { ariaHidden: "true" }, `${GLYPHS[symbol]} `);
    glyph.style.color = colour;
    const button = element(
      "button",
      { title: "Select these rows", onclick: () => select(rows) },
      glyph,
      name,
    );
    return element("li", {}, rows.length ? button : element("span", {}, glyph, name));
  };
  const others = [
    { name: "beaten", colour: themed("grey"), symbol: "circle", rows: greyRows },
    {
      name: "chosen by the query",
      colour: themed("ink"),
      symbol: "diamond-open",
      rows: allRows.filter(isChosen),
    },
    {
      name: "the row in question",
      colour: themed("ink"),
      symbol: "x",
      rows: allRows.filter(isSought),
    },
  ].filter((look) => look.rows.length);
  const best = {
    name: "best by your limits and weights",
    colour: themed("best"),
    symbol: "star",
    rows: [],
  };
  const heading = fields[state.colour] ? [element("li", {}, `${fields[state.colour].name}:`)] : [];
  byId("legend").replaceChildren(
    ...heading,
    ...[...looks(), ...others, ...(hasAims && colouredRows.length ? [best] : [])].map(entry),
  );
}

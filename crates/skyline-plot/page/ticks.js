/** @file Where a field's values lie on an axis, and the axis's ticks. Plotly sees only linear axes. */
import { extent, greyRows, isChosen, isOnSkyline, isSought, allRows } from "./data.js";
import { shortened } from "./dom.js";
import { spell } from "./fields.js";

/** @typedef {import("./fields.js").Field} Field */
/** @typedef {[number, number]} Span The ends of an axis, as places. */

const MINUTE = 6e4;
const DAY = 1440 * MINUTE;
/** Round lengths of time, in milliseconds. */
const LENGTHS = [1, 2, 5, 15, 30]
  .map((it) => it * 1000)
  .concat([1, 2, 5, 15, 30, 60, 180, 360, 720, 1440, 2880, 7200].map((it) => it * MINUTE));

/** @type {(field: Field, value: number) => number} */
export const placeOf = (field, value) =>
  field.objective?.isLogarithmic ? Math.log10(Math.max(value, 0)) : value;

/** @type {(field: Field) => (row: number) => number} */
export const placing = (field) => (row) => placeOf(field, field.at(row));

/** @type {(field: Field, span: Span) => Span} */
export function padded(field, [low, high]) {
  if (low > high) return [0, 1];
  const lone = field.kind === "date" ? DAY : Math.abs(low) / 10 || 1;
  const margin =
    field.kind === "category" ? Math.max(0.5, (high - low) / 16) : high / 16 - low / 16 || lone;
  return [low - margin, high + margin];
}

const focusRows = allRows.filter((row) => isOnSkyline(row) || isChosen(row) || isSought(row));

/**
 * The span of the skyline, with up to a quarter more on either side if other rows lie there.
 * @type {(field: Field) => Span}
 */
export function skylineSpan(field) {
  const place = placing(field);
  const [least, most] = extent(allRows, place);
  let [low, high] = extent(focusRows, place);
  if (low > high || field.kind === "category") return [least, most];
  if (low === high) {
    // One value has no range, so the grey rows lend it one. Among many, the middle is safe from outliers.
    const others = Float64Array.from(greyRows, place).filter(Number.isFinite).sort();
    const middle = others[others.length >> 1] ?? low;
    [low, high] =
      middle === low || others.length < 100
        ? [least, most]
        : [Math.min(low, middle), Math.max(high, middle)];
  }
  const context = high / 4 - low / 4;
  return [Math.max(low - context, least), Math.min(high + context, most)];
}

/**
 * The least of 1, 2 and 5 times a power of ten that reaches a size.
 * @param {number} size
 */
export function roundStep(size) {
  const decade = 10 ** Math.floor(Math.log10(size));
  return decade * ([1, 2, 5].find((factor) => factor * decade >= size) ?? 10);
}

/** @type {(span: Span, step: number) => number[]} */
function multiples([low, high], step) {
  const first = Math.ceil(low / step);
  const length = Math.min(Math.floor(high / step) - first + 1, 100);
  return Array.from({ length }, (_, at) => (first + at) * step);
}

/** @type {(span: Span, rough: number) => number[]} */
function months(span, rough) {
  const [low, high] = span.map(
    (it) => 12 * new Date(it).getUTCFullYear() + new Date(it).getUTCMonth(),
  );
  const step =
    [1, 2, 3, 6].find((it) => it * 31 * DAY >= rough) ??
    12 * roundStep(Math.max(1, rough / 366 / DAY));
  return multiples([low + 1, high], step).map((month) =>
    Date.UTC(Math.floor(month / 12), month % 12),
  );
}

/** @type {(field: Field, span: Span, most: number) => number[]} */
function roundValues(field, [low, high], most) {
  const rough = high / most - low / most;
  if (field.objective?.isLogarithmic) {
    if (high - low < 1)
      return multiples([10 ** low, 10 ** high], roundStep((10 ** high - 10 ** low) / most));
    const powers = multiples([low - 1, high], Math.ceil(rough)).map((power) => 10 ** power);
    return rough <= 0.4 ? powers.flatMap((it) => [it, 2 * it, 5 * it]) : powers;
  } else if (field.kind === "category" || field.objective?.kind === "integer") {
    return multiples(
      [low, high],
      roundStep(Math.max(1, rough / (field.kind === "category" ? 2 : 1))),
    );
  } else if (field.kind === "number") {
    return multiples([low, high], roundStep(rough));
  }
  const scale = field.kind === "date" ? 1 : 1000;
  const length =
    rough * scale < 500 ? roundStep(rough * scale) : LENGTHS.find((it) => it >= rough * scale);
  if (!length && field.kind === "date") return months([low, high], rough);
  return multiples([low, high], (length ?? DAY * roundStep((rough * scale) / DAY)) / scale);
}

/**
 * About `most` ticks at round values, each with its place and its text.
 * @type {(field: Field, span: Span, most: number) => [number, string][]}
 */
export function ticks(field, span, most) {
  /** @type {[number, string][]} */
  const all = roundValues(field, span, most).map((value) => [
    placeOf(field, value),
    shortened(spell(field, value, 14), 24),
  ]);
  return all.filter(([place, text]) => text && span[0] <= place && place <= span[1]);
}

/**
 * For the low and the high end of an axis, the name of the values that lie there for want of a place, if any do.
 * @type {(field: Field) => string[]}
 */
export function edgeNames(field) {
  const place = placing(field);
  return [-Infinity, Infinity].map((end, at) => {
    const row = allRows.find((it) => place(it) === end);
    if (row === undefined) return "";
    if (!field.text(row).trim()) return "(blank)";
    return [field.objective?.isLogarithmic ? "≤ 0" : "-∞", "∞"][at];
  });
}

/**
 * Where the values lie that have no place, at the low and the high end of a span.
 * @type {(span: Span) => Span}
 */
export const edgesOf = ([low, high]) => [
  low + (high / 60 - low / 60),
  high - (high / 60 - low / 60),
];

/**
 * Ticks with the edges' names among them, in place of any that lie close.
 * @type {(own: [number, string][], span: Span, names: string[]) => [number, string][]}
 */
export const withEdges = (own, span, names) =>
  edgesOf(span).reduce(
    (all, edge, at) =>
      names[at]
        ? [
            ...all.filter(([place]) => Math.abs(place - edge) > (span[1] - span[0]) / 16),
            [edge, names[at]],
          ]
        : all,
    own,
  );

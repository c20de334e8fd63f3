/** @file What the selection shows: who beats one row, or what two rows trade. */
import { data, hasAims, isOnSkyline, keyOf, statusOf } from "./data.js";
import { byId, counted, element } from "./dom.js";
import { atLeast, rivals } from "./dominance.js";
import { described, labelOf, objectiveFields, withUnit } from "./fields.js";
import { select, state } from "./state.js";
import { spellDuration, spellNumber } from "./units.js";

const LISTED_RIVALS = 8;

/** @param {string} text */
const paragraph = (text, className = "") => element("p", { className }, text);

/**
 * Whether a row is better than another in an objective (1), worse (-1) or neither (0), and by how much.
 * @type {(field: import("./fields.js").Field, row: number, other: number) => [number, string]}
 */
function difference(field, row, other) {
  const objective = /** @type {import("./data.js").Objective} */ (field.objective);
  const [own, others] = [row, other].map((it) => objective.values[it]);
  if (own === others) return [0, "the same"];
  const sign = Math.sign(keyOf(objective, other) - keyOf(objective, row));
  if (field.kind === "category" || !Number.isFinite(own - others)) {
    const isOrdered =
      field.kind !== "category" ||
      atLeast(objective, Math.max(own, others)).has(Math.min(own, others));
    return [
      isOrdered ? sign : 0,
      `${field.text(row) || "(blank)"}, not ${field.text(other) || "(blank)"}`,
    ];
  }
  const gap = Math.abs(own - others);
  const seconds = objective.kind === "date" ? gap / objective.stepsPerMillisecond / 1000 : gap;
  const size =
    field.kind === "number" ? withUnit(field, spellNumber(gap, 4)) : spellDuration(seconds, 3);
  const share =
    objective.kind === "date" || objective.kind === "integer"
      ? NaN
      : (100 * gap) / Math.abs(others);
  const direction = field.kind === "date" ? ["earlier", "later"] : ["less", "more"];
  return [
    sign,
    `${size} ${direction[+(own > others)]}${share < 1e4 ? ` (${spellNumber(share, share < 100 ? 2 : 3)}%)` : ""}`,
  ];
}

/**
 * How a row differs from another, in the objectives in which it is better, worse, or neither.
 * @type {(row: number, other: number, sign: number) => string[]}
 */
const differences = (row, other, sign) =>
  objectiveFields.flatMap((field) => {
    const [own, text] = difference(field, row, other);
    return own === sign ? `${field.name}: ${text}` : [];
  });

/** @type {(rows: [string, string[]][]) => HTMLElement} */
function listing(rows) {
  const lines = rows
    .filter(([, items]) => items.length)
    .map(([name, items]) =>
      element(
        "tr",
        {},
        element("th", { scope: "row" }, name),
        element("td", {}, ...items.map((item) => element("div", {}, item))),
      ),
    );
  return element("table", {}, ...lines);
}

/** @type {(row: number, other: number) => string[]} */
const lessViolation = (row, other) =>
  data.violations && data.violations[row] < data.violations[other]
    ? [`violation: ${spellNumber(data.violations[other] - data.violations[row], 4)} less`]
    : [];

/** @param {number} row */
function ofOneRow(row) {
  const [heading, count] = [paragraph(described(row)), rivals().length];
  if (count === 0) {
    const status = statusOf(row).endsWith("beaten")
      ? "A row of the other skyline covers it within the tolerance."
      : "No row beats it.";
    return [
      heading,
      paragraph(isOnSkyline(row) ? status : "It is not on the skyline."),
      paragraph("Select a second row to set the two side by side.", "note"),
    ];
  }
  /** @type {[string, string[]][]} */
  const rows = rivals()
    .slice(0, LISTED_RIVALS)
    .map((rival) => [
      labelOf(rival) || objectiveFields.map((field) => field.text(rival)).join(", "),
      [...lessViolation(rival, row), ...differences(rival, row, 1), ...differences(rival, row, -1)],
    ]);
  const more =
    count > LISTED_RIVALS
      ? [paragraph(`And ${counted(count - LISTED_RIVALS, "more row")}.`, "note")]
      : [];
  return [
    heading,
    paragraph(`It is beaten by ${counted(count, "skyline row")}, marked □:`),
    listing(rows),
    ...more,
  ];
}

/** @type {(first: number, second: number) => HTMLElement[]} */
function ofTwoRows(first, second) {
  const trade = listing([
    ["Gains", [...lessViolation(second, first), ...differences(second, first, 1)]],
    [
      "Gives up",
      [
        ...lessViolation(first, second).map((it) => it.replace(/less$/, "more")),
        ...differences(second, first, -1),
      ],
    ],
    ["Neither", differences(second, first, 0)],
  ]);
  return [
    paragraph(`From ${described(first)}`),
    paragraph(`to ${described(second)}`),
    ...(hasAims ? [trade] : []),
  ];
}

export function drawDetails() {
  const [first, second] = state.selected;
  const { size } = state.selected;
  const hint = paragraph(
    "Click a beaten row to see what beats it, or two rows to see what one gains and gives up.",
    "note",
  );
  const many = size ? [paragraph(`${counted(size, "row")} selected.`)] : [hint];
  Object.assign(byId("dismiss"), { hidden: size === 0, onclick: () => select([]) });
  document.body.classList.toggle("explains", size === 1 || size === 2);
  byId("details").replaceChildren(
    ...(size === 1 ? ofOneRow(first) : size === 2 ? ofTwoRows(first, second) : many),
  );
}

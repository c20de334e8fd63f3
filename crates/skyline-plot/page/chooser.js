/** @file The limits and weights, and the row that they choose. */
import { LISTED_GROUPS, admitted, bestRows, candidates, starredRows } from "./choice.js";
import { command } from "./command.js";
import { data, extent } from "./data.js";
import { byId, counted, element } from "./dom.js";
import { described, objectiveFields, spell } from "./fields.js";
import { limits, normalised } from "./limits.js";
import { show, state, update } from "./state.js";
import { placeOf, placing, roundStep } from "./ticks.js";
import { rounded } from "./units.js";

/** @typedef {import("./fields.js").Field} Field */

/** The steps of a limit's slider. The last is no limit. */
const SLIDER_STEPS = 100;

const EXAMPLES = { number: "1234.5", duration: "50ms", date: "2024-03-01", category: "" };

/** @type {<T>(list: T[], at: number, value: T) => T[]} */
const replaced = (list, at, value) => list.map((own, position) => (position === at ? value : own));

/**
 * A round limit at a share of the way from the candidates' best value to their worst. It errs to the worse side,
 * so that the best row always meets it.
 * @type {(field: Field, ends: number[], share: number) => string}
 */
function limitAt(field, [best, worst], share) {
  const [place, isLogarithmic] = [best + share * (worst - best), field.objective?.isLogarithmic];
  const value = isLogarithmic ? 10 ** place : place;
  const rough = (isLogarithmic ? value : Math.abs(worst - best)) / (2 * SLIDER_STEPS);
  const step =
    field.kind === "date"
      ? ([864e5, 36e5, 6e4, 1000].find((it) => it <= 2 * rough) ?? 1)
      : roundStep(rough);
  const round = field.objective?.aim === "max" ? Math.floor : Math.ceil;
  const limit = rough > 0 ? round(rounded(value / step, 14)) * step : value;
  const text = spell({ ...field, unit: "" }, limit, 14);
  return field.hasDecimalCommas ? text.replace(".", ",") : text;
}

/** @type {(field: Field, at: number) => HTMLElement[]} */
function limitControls(field, at) {
  /** @param {string} text */
  const set = (text) => update({ limits: replaced(state.limits, at, text) });
  const ariaLabel = `Limit on ${field.name}`;
  if (field.kind === "category") {
    const options = field.categories.map((name) => element("option", { value: name }, name));
    const choice = element(
      "select",
      { ariaLabel, onchange: () => set(choice.value) },
      element("option", { value: "" }, "any"),
      ...options,
    );
    choice.value = state.limits[at];
    return [element("span", {}, "At least"), choice];
  }
  const isMost = field.objective?.aim === "max";
  const ends = extent(candidates, placing(field));
  const [best, worst] = isMost ? ends.reverse() : ends;
  const typed = element("input", {
    type: "text",
    ariaLabel,
    placeholder: "no limit",
    value: state.limits[at],
    oninput: () => set(typed.value),
  });
  const slider = element("input", {
    type: "range",
    max: `${SLIDER_STEPS}`,
    value: `${SLIDER_STEPS}`,
    ariaLabel: `Slider of the limit on ${field.name}`,
    disabled: !Number.isFinite(best),
  });
  // Values grow to the right, whichever end is better.
  slider.dir = isMost ? "rtl" : "ltr";
  slider.oninput = () =>
    set(
      (typed.value =
        +slider.value < SLIDER_STEPS
          ? limitAt(field, [best, worst], +slider.value / (SLIDER_STEPS - 1))
          : ""),
    );
  const fault = element("span", { className: "note", role: "alert" });
  show(["limits"], () => {
    const [limit, isTyped] = [limits()[at], Boolean(typed.value.trim())];
    typed.ariaInvalid = `${isTyped && !limit}`;
    const read = normalised(field, typed.value) + (field.kind === "date" ? ", in UTC" : "");
    const reading = limit && read !== typed.value.trim() ? `Read as ${read}.` : "";
    fault.textContent =
      isTyped && !limit ? `Not applied. Write it like ${EXAMPLES[field.kind]}.` : reading;
    slider.ariaValueText = limit ? typed.value : "no limit";
    const share = limit ? (placeOf(field, limit.edge) - best) / (worst - best) : Infinity;
    if (document.activeElement !== slider)
      slider.value = `${Math.min(share * (SLIDER_STEPS - 1), SLIDER_STEPS)}`;
  });
  const words = field.kind === "date" ? ["Until", "From"] : ["At most", "At least"];
  return [element("span", {}, words[+isMost]), slider, typed, fault];
}

/** @type {(field: Field, at: number) => HTMLElement[]} */
function weightControls(field, at) {
  if (field.objective?.weight === null) return [];
  const shown = element("span", { ariaHidden: "true" }, `${state.weights[at]}`);
  const max = `${Math.max(5, ...state.weights)}`;
  const slider = element("input", {
    type: "range",
    max,
    step: "0.1",
    ariaLabel: `Weight of ${field.name}`,
  });
  slider.value = `${state.weights[at]}`;
  slider.oninput = () =>
    update({ weights: replaced(state.weights, at, +(shown.textContent = slider.value)) });
  return [element("span", {}, "Weight"), slider, shown];
}

function drawBest() {
  const best = [...bestRows()];
  const among = `${admitted().length} of the ${counted(candidates.length, data.statuses ? "new row" : "row")}`;
  const lines = starredRows()
    .slice(0, LISTED_GROUPS)
    .map((row) => element("p", {}, element("b", {}, `★ ${described(row)}`)));
  const notes = [
    best.length > LISTED_GROUPS &&
      `The table marks the best rows of ${counted(best.length - LISTED_GROUPS, "more group")}. Select a row to see its group's here.`,
    best.length === 0
      ? "No row meets these limits."
      : limits().some(Boolean) && `Within the limits: ${among}.`,
  ];
  byId("best").replaceChildren(
    ...lines,
    element("p", { className: "note" }, notes.filter(Boolean).join(" ")),
  );
  // A line would otherwise break after the dashes of a flag.
  byId("command").replaceChildren(
    ...command()
      .split(/( )/)
      .map((it) => (it === " " ? it : element("span", {}, it))),
  );
}

export function showChooser() {
  byId("chooser").hidden = candidates.length === 0;
  if (candidates.length === 0) return;
  const panels = objectiveFields.map((field, at) =>
    element(
      "fieldset",
      {},
      element("legend", {}, field.name),
      ...limitControls(field, at),
      ...weightControls(field, at),
    ),
  );
  byId("objectives").replaceChildren(...panels);
  show(["limits", "weights", "selected"], drawBest);
}

/** @file A live page reloads itself, and keeps what its reader has set. */
import { allRows, data } from "./data.js";
import { byId, controlById } from "./dom.js";
import { fields } from "./fields.js";
import { state } from "./state.js";

/** In milliseconds. The time starts again whenever the reader does something. */
const RELOAD_AFTER = 5000;

/** The file may since have been written for another query. */
const signature = JSON.stringify([data.query, fields.map((field) => field.name)]);

/** The history's entry outlives a reload, even of a file. Rows go there by their ids, since their positions change. */
function save() {
  const selected = [...state.selected].map((row) => data.ids?.[row]);
  history.replaceState(
    {
      signature,
      state: { ...state, selected },
      scroll: scrollY,
      focus: document.activeElement?.ariaLabel,
    },
    "",
  );
}

/** Call it before any view is shown. */
export function restore() {
  if (!data.isLive || history.state?.signature !== signature) return;
  const ids = new Set(history.state.state.selected);
  Object.assign(state, history.state.state, {
    selected: new Set(allRows.filter((row) => ids.has(data.ids?.[row]))),
  });
}

/** Call it once the views are shown. */
export function reloadWhileIdle() {
  if (!data.isLive) return;
  byId("live").hidden = false;
  byId("written").textContent = `Written ${new Date(document.lastModified).toLocaleString()}.`;
  scrollTo(0, history.state?.scroll ?? 0);
  const focused = [...document.querySelectorAll("input")].find(
    (it) => it.ariaLabel && it.ariaLabel === history.state?.focus,
  );
  focused?.focus({ preventScroll: true });
  let timer = 0;
  const postpone = () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (!controlById("reloads").checked) return;
      save();
      location.reload();
    }, RELOAD_AFTER);
  };
  for (const kind of ["pointerdown", "pointermove", "keydown", "input", "wheel"]) {
    addEventListener(kind, postpone, { capture: true, passive: true });
  }
  postpone();
}

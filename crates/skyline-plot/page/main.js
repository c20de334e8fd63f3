/** @file Starts the page. */
import { showChooser } from "./chooser.js";
import { drawLegend } from "./colours.js";
import { data } from "./data.js";
import { drawDetails } from "./details.js";
import { byId, controlById, element } from "./dom.js";
import { fields } from "./fields.js";
import { showParallel } from "./parallel.js";
import { reloadWhileIdle, restore } from "./reload.js";
import { showScatter } from "./scatter.js";
import { select, show, state, update } from "./state.js";
import { showTable } from "./table.js";

function showMenus() {
  for (const part of /** @type {const} */ (["across", "up", "colour"])) {
    const menu = controlById(part);
    if (part === "colour") menu.append(element("option", { value: "-1" }, "none"));
    menu.append(...fields.map(({ name }, at) => element("option", { value: `${at}` }, name)));
    menu.value = `${state[part]}`;
    menu.onchange = () =>
      update({ [part]: +menu.value, ...(part === "colour" ? {} : { view: null }) });
  }
  const drag = Object.assign(controlById("drag"), { value: state.drag });
  drag.onchange = () => update({ drag: drag.value });
}

function start() {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  state.theme = dark.matches;
  dark.onchange = () => update({ theme: dark.matches });
  // The charts take their sizes from the page whenever they are drawn.
  addEventListener("resize", () => update({ theme: state.theme }));
  addEventListener("keydown", (event) => event.key === "Escape" && select([]));
  showMenus();
  showChooser();
  showTable();
  show(["selected"], drawDetails);
  show(["colour", "theme"], drawLegend);
  showScatter();
  showParallel();
}

byId("query").textContent = data.query;
byId("summary").textContent = data.summary.join(data.statuses ? "\n" : " ");
restore();
byId("empty").hidden = data.roles.length > 0;
byId("views").hidden = data.roles.length === 0;
if (data.roles.length > 0) start();
reloadWhileIdle();
document.body.ariaBusy = "false";

// Keys and clicks for the pages where examples are marked. Each also works as a plain form.

import { Grid } from "./tallies-grid.js";
import { Workbench } from "./tallies-workbench.js";

const byId = (id) => document.getElementById(id);

/** Number keys press the form's `inputs`, or else what has that `data-key`, and `others` says what other keys do. */
function listenForKeys(form, inputs, others = {}) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || form.inert) return;
    const { key, target } = event;
    if (target.matches("#typed")) return;
    if (target.matches("textarea, #name")) {
      const done = key === "Enter" && !event.shiftKey && target.matches("textarea");
      if (done || key === "Escape") target.blur();
      if (!done) return;
    } else if (key === "Enter" && target.matches("a, button, summary")) return;
    // By position, so that the keys work where digits need Shift.
    const digit = event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1];
    const input = digit && (inputs ? form.querySelectorAll(inputs)[(Number(digit) + 9) % 10] : form.querySelector(`[data-key="${digit}"]`));
    const action = input ? () => input.click() : others[key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    // A key held down would mark examples that nobody has seen.
    if (!event.repeat) action();
  });
}

if (byId("workbench")) {
  const form = byId("workbench"), bench = new Workbench(form);
  listenForKeys(form, "[name=ticks]", {
    enter: () => form.requestSubmit(),
    arrowleft: () => bench.back(),
    c: () => byId("name").focus(),
    n: () => byId("note").focus(),
  });
}
if (byId("settling")) listenForKeys(byId("settling"), "[name=ticks]", { enter: () => byId("settling").requestSubmit() });
if (byId("labelling")) {
  const press = (id) => () => byId(id)?.click();
  listenForKeys(byId("labelling"), null, { enter: press("keep"), s: press("unsure"), arrowleft: press("back") });
}
if (byId("grid")) {
  new Grid(byId("grid"));
  listenForKeys(byId("grid"), "[name=brush]");
}
// Until the next example is on show, a key would replace the answer that is on its way.
for (const panel of document.querySelectorAll("#labelling, #settling")) {
  panel.addEventListener("submit", () => (panel.inert = true));
  addEventListener("pageshow", () => (panel.inert = false));
}

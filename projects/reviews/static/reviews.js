// Conveniences for an evening of reviewing. The pages also work without them.

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, textarea, select");
  if (typing && event.key === "Escape") event.target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
});

// One stray key leaves the page, so ask first if something typed has not been sent.
const unsent = new Set();
function edited(form) {
  unsent.add(form);
  const scores = [...form.querySelectorAll("[data-score]")];
  const total = scores.reduce((sum, score) => sum + Number(score.value), 0);
  if (scores.length) form.querySelector("output").value = Number(total.toFixed(2));
}
document.addEventListener("input", ({ target: { form } }) => {
  if (form?.matches("[data-unsaved], .threads form")) edited(form);
});
// A refused form comes back with what was typed, and that is still unsent.
document.querySelectorAll("[data-unsaved]:has([role=alert])").forEach(edited);
document.addEventListener("submit", (event) => unsent.delete(event.target), true);
addEventListener("beforeunload", (event) => {
  if ([...unsent].some((form) => form.isConnected)) event.preventDefault();
});

// The saved comments come to whichever box is being written in.
document.addEventListener("focusin", ({ target: box }) => {
  const saved = document.getElementById("saved-comments");
  if (!box.matches("textarea") || !saved || saved.length < 2) return;
  if (box.nextElementSibling?.matches("select")) box.nextElementSibling.remove();
  const menu = saved.cloneNode(true);
  menu.removeAttribute("id");
  menu.hidden = false;
  menu.addEventListener("change", () => {
    box.value = [box.value.trim(), menu.value].filter(Boolean).join("\n\n");
    box.focus();
  });
  box.after(menu);
});

const answerTo = ({ xhr }) => new DOMParser().parseFromString(xhr.responseText, "text/html");

// Someone who was signed out gets the sign-in page, which would replace the comments with nothing.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.target.matches(".threads") || answerTo(detail).getElementById(detail.target.id)) return;
  Object.assign(detail, { shouldSwap: false, isError: true });
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const form = detail.requestConfig.elt;
  if (!form.matches(".threads form")) return;
  if (detail.successful) {
    form.reset();
    form.closest("details").open = false;
    return;
  }
  unsent.add(form);
  const advice = "The comment was not posted. Try again, or copy it and reload the page.";
  alert(answerTo(detail).querySelector("[role=alert]")?.textContent ?? advice);
});

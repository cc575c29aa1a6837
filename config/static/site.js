// Small conveniences. Every page also works without them.

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  // Browsers offer the clipboard only to secure pages; elsewhere the text is left selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(source.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});

document.addEventListener("click", (event) => {
  if (event.target.matches("[data-back]")) history.back();
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  const question = button?.dataset.confirm;
  if (button?.matches(".sending") || (question && !confirm(question))) event.preventDefault();
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  // A second press would start a second run. Not for good: the answer may be a download, or be stopped.
  button?.classList.add("sending");
  setTimeout(() => button?.classList.remove("sending"), 10_000);
  showUploads(form);
});

// A large file takes minutes, in which the page would seem to do nothing.
function showUploads(form) {
  for (const input of form.querySelectorAll("[type=file]")) {
    input.parentElement.querySelector(".uploading")?.remove();
    if (!input.files.length) continue;
    const textContent = `Uploading ${input.files[0].name}. Keep this page open.`;
    input.after(Object.assign(document.createElement("div"), { className: "uploading", role: "status", textContent }));
  }
}

// Going back shows the page as it was left.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  for (const note of document.querySelectorAll(".uploading")) note.remove();
  for (const button of document.querySelectorAll(".sending")) button.classList.remove("sending");
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit-on-change]")) event.target.form.requestSubmit();
});

// A refused form comes back at the top of its page, where the reason may be out of sight.
const fault = document.querySelector("form :is(.alert-danger:not([data-job]), .is-invalid)");
fault?.scrollIntoView({ block: "center", behavior: "instant" });
fault?.focus();

// Safari's keyboard cannot reach what scrolls sideways unless it is a tab stop.
function markWide() {
  for (const wide of document.querySelectorAll(".table-responsive, .manual :is(pre, table)")) wide.tabIndex = 0;
}
markWide();
document.addEventListener("htmx:afterSettle", markWide);

// A job that ends reloads its page, which would empty a form that is being filled in.
// For someone who was signed out, the sign-in page would take the place of the job's progress.
let hasTyped = false;
document.addEventListener("input", () => (hasTyped = true));
document.addEventListener("htmx:beforeOnLoad", (event) => {
  const { xhr } = event.detail, job = event.target.closest("[data-job]");
  const signedOut = xhr.responseURL.includes("/accounts/login/");
  if (!job || !(signedOut || (hasTyped && xhr.getResponseHeader("HX-Refresh")))) return;
  event.preventDefault();
  const className = "btn btn-sm btn-primary align-self-start mt-2", onclick = () => location.reload();
  const reload = Object.assign(document.createElement("button"), { className, textContent: "Reload the page", onclick });
  job.replaceChildren(signedOut ? "You are signed out. The work goes on." : "This has ended. Save what you have typed, or reload to see the result.", reload);
});

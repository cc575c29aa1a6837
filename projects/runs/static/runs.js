// The goal's form shows only what applies. Without this script it shows everything.

const metric = document.querySelector(".goal-form [name=metric]");

function showOptions() {
  for (const part of document.querySelectorAll("[data-metrics]")) {
    part.hidden = !part.dataset.metrics.split(" ").includes(metric.value);
  }
}

function isInUse(row) {
  return row.querySelector(".is-invalid") || row.querySelector("[name$=figure]").value !== "";
}

metric?.addEventListener("change", showOptions);
if (metric) showOptions();

for (const list of document.querySelectorAll("[data-rows]")) {
  const rows = [...list.querySelectorAll(".form-row")];
  const add = list.querySelector("[data-add-row]");
  rows.forEach((row, at) => (row.hidden = at > 0 && !isInUse(row)));
  add.addEventListener("click", () => {
    const next = rows.find((row) => row.hidden);
    if (!next) return;
    next.hidden = false;
    next.querySelector("input, select").focus();
    add.hidden = !rows.some((row) => row.hidden);
  });
}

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

// Each family of models has a page of its own, so its link carries the tick along.
const features = document.querySelector("[type=checkbox][name=features]");

function carryFeatures() {
  for (const link of document.querySelectorAll("nav[aria-label=Model] a")) {
    const address = new URL(link.href);
    address.searchParams.set("features", features.checked ? "pretrained" : "");
    link.href = address;
  }
}

features?.addEventListener("change", carryFeatures);
if (features?.checked) carryFeatures();

// Swagger UI draws its controls as they are needed, and leaves these without a fitting name.
const NAMES = {
  ".close-modal": "Close",
  ".modal-btn.authorize": "Authorize",
  ".body-param__text": "Body of the request",
  ".model-box-control:has(> .model-toggle:only-child)": "Fields",
};
const reference = document.getElementById("swagger-ui");

new MutationObserver(() => {
  for (const [selector, name] of Object.entries(NAMES)) {
    for (const control of reference.querySelectorAll(selector)) control.ariaLabel = name;
  }
  for (const field of reference.querySelectorAll("tr:has(> * > .parameter__name) :is(input, select, textarea)")) {
    field.ariaLabel = field.closest("tr").querySelector(".parameter__name").textContent;
  }
  for (const scrolling of reference.querySelectorAll("pre.microlight")) scrolling.tabIndex = 0;
}).observe(reference, { childList: true, subtree: true });

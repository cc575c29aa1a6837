// Proposes the browser's own time zone for a new course.
for (const select of document.querySelectorAll("[data-own-time-zone]")) {
  select.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}

document.addEventListener("click", (event) => {
  const name = event.target.dataset.tickAll;
  if (!name) return;
  for (const box of document.getElementsByName(name)) box.checked = true;
});

// Proposes the browser's own time zone for a new course.
for (const select of document.querySelectorAll("[data-own-time-zone]")) {
  select.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}

// Loaded before the page is drawn, so that it never flashes in the wrong colours.
const dark = matchMedia("(prefers-color-scheme: dark)");
const paint = (isDark) => (document.documentElement.dataset.bsTheme = isDark ? "dark" : "light");
paint(dark.matches);
dark.addEventListener("change", () => paint(dark.matches));
addEventListener("beforeprint", () => paint(false));
addEventListener("afterprint", () => paint(dark.matches));
document.documentElement.classList.add("js");

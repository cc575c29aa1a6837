// The try-it page: sends the form as one row to the deployment's real address.

(() => {
  const form = document.getElementById("try");
  const raw = document.getElementById("raw");
  const inputs = [...form.querySelectorAll("[data-column]")];
  const CLASSES_SHOWN = 8;
  let latest = 0;

  const make = (tag, className, ...children) => {
    const element = Object.assign(document.createElement(tag), { className });
    element.append(...children);
    return element;
  };

  const asBase64 = (file) =>
    new Promise((resolve, reject) => {
      const reader = new FileReader();
      reader.onload = () => resolve(reader.result);
      reader.onerror = reject;
      reader.readAsDataURL(file);
    });

  async function cellOf(input) {
    if (input.value === "") return null;
    if (input.type === "number") return input.valueAsNumber;
    if (input.type !== "file") return input.value;
    const picture = await asBase64(input.files[0]);
    Object.assign(input.nextElementSibling, { src: picture, hidden: false });
    return picture;
  }

  async function ask() {
    const cells = await Promise.all(inputs.map(async (it) => [it.dataset.column, await cellOf(it)]));
    const pass = await fetch(form.action, { method: "POST", body: new FormData(form) });
    if (!pass.ok || pass.redirected) return { detail: "Reload the page and sign in again." };
    const reply = await fetch(form.dataset.address, {
      method: "POST",
      headers: { Authorization: `Bearer ${(await pass.json()).ticket}`, "Content-Type": "application/json" },
      body: JSON.stringify({ rows: [Object.fromEntries(cells)] }),
    });
    return reply.json();
  }

  function chance([name, share]) {
    const bar = make("div", "progress-bar");
    bar.style.width = `${100 * share}%`;
    const words = make("div", "d-flex justify-content-between gap-2", make("span", "text-break", name), `${(100 * share).toFixed(1)}%`);
    return make("div", "mb-2", words, make("div", "progress", bar));
  }

  function spelt(prediction) {
    if (typeof prediction === "number") return prediction.toLocaleString("en", { maximumSignificantDigits: 6 });
    if (typeof prediction === "string") return prediction;
    return Object.entries(prediction).map((pair) => pair.join(": ")).join(", ");
  }

  function shown(answer) {
    if (answer.detail) return [make("div", "alert alert-danger mb-0", answer.detail)];
    const shares = answer.classes.map((name, at) => [name, answer.probabilities[0][at]]);
    return [
      make("p", "fs-5 text-break", `Version ${answer.version} predicts `, make("strong", "", spelt(answer.predictions[0]))),
      ...shares.sort((a, b) => b[1] - a[1]).slice(0, CLASSES_SHOWN).map(chance),
      ...answer.warnings.map((warning) => make("div", "alert alert-warning mt-3 mb-0", warning)),
    ];
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const own = ++latest;
    const unreachable = { detail: `The browser cannot reach ${form.dataset.address}. Try again, or tell whoever runs the site.` };
    const answer = await ask().catch(() => unreachable);
    if (own !== latest) return;
    document.getElementById("said").replaceChildren(...shown(answer));
    raw.hidden = answer === unreachable;
    raw.querySelector("pre").textContent = JSON.stringify(answer, null, 2);
    for (const input of inputs) {
      input.classList.toggle("is-invalid", answer.field === `rows[0].${input.dataset.column}`);
    }
    document.getElementById("answer").scrollIntoView({ block: "nearest" });
  });
})();

// The grid, where a click on a picture ticks the chosen category and saves it.

import { Outbox, alertOf } from "./tallies-outbox.js";

const byId = (id) => document.getElementById(id);
const boxesOf = (tile) => [...tile.querySelectorAll("[type=checkbox]")];
const ticksOf = (tile) => boxesOf(tile).filter((box) => box.checked).map((box) => Number(box.value));

export class Grid {
  constructor(form) {
    this.form = form;
    this.cards = [...form.querySelectorAll(".tile")].map((tile) => ({
      tile,
      number: tile.dataset.number,
      judged: "judged" in tile.dataset,
      version: form.elements[`${tile.dataset.number}-version`].value,
      edition: form.elements.edition.value,
    }));
    this.outbox = new Outbox(form.dataset.tally, (card, answer) => this.heard(card, answer), () => this.report());

    form.addEventListener("click", ({ target }) => {
      if (target.matches(".tile img")) this.brushedBox(target.closest(".tile")).click();
    });
    form.addEventListener("change", ({ target }) => {
      if (target.type === "checkbox") this.save(target.closest(".tile"));
      this.outline();
    });
    // The form holds each mark's version, which is out of date until the answers are in.
    form.addEventListener("submit", (event) => {
      this.leaving = true;
      if (this.outbox.size) event.preventDefault();
    });
    addEventListener("pageshow", () => (this.leaving = false));
    addEventListener("beforeunload", (event) => {
      if (this.outbox.size || (this.refused.length && !this.leaving)) event.preventDefault();
    });
    this.outline();
  }

  get refused() {
    return this.cards.filter(({ tile }) => tile.querySelector(".problem").textContent);
  }

  brushedBox(tile) {
    const brush = this.form.querySelector("[name=brush]:checked").value;
    return boxesOf(tile).find((box) => box.value === brush);
  }

  outline() {
    for (const { tile } of this.cards) tile.classList.toggle("brushed", this.brushedBox(tile).checked);
  }

  /** The pictures that were passed over are saved too. Ticked ones alone would make every share 100%. */
  save(tile) {
    const at = this.cards.findIndex((card) => card.tile === tile);
    this.cards[at].touched = true;
    for (const card of [this.cards[at], ...this.cards.slice(0, at).filter(({ judged }) => !judged)]) {
      this.outbox.add(Object.assign(card, { ticks: ticksOf(card.tile), judged: true, problem: "" }));
    }
  }

  heard(card, { version, problem = "", saved }) {
    const { tile, number } = card, { elements } = this.form;
    card.version = elements[`${number}-version`].value = version ?? saved?.version ?? card.version;
    if (saved && !card.touched) {
      // It was only passed over here, so the newer mark from elsewhere stands.
      for (const box of boxesOf(tile)) box.checked = saved.ticks.includes(Number(box.value));
      problem = "";
      this.outline();
    }
    elements[`${number}-was`].value = problem ? "" : `[${ticksOf(tile).join(", ")}]`;
    tile.querySelector(".problem").textContent = card.problem = problem;
    if (problem) this.leaving = false;
  }

  report() {
    const { size, warning } = this.outbox, numbers = this.refused.map(({ number }) => `#${number}`);
    const refusal = numbers.length && `Not saved: ${numbers.join(", ")}. Save the page to keep what is ticked here.`;
    byId("saving").textContent = warning || refusal ? "Not saved" : size ? "Saving…" : "Saved";
    byId("problems").replaceChildren(...[warning, refusal].filter(Boolean).map((text) => alertOf(text)));
    if (this.leaving && !size) this.form.submit();
  }
}

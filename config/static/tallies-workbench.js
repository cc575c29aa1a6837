// The workbench without page loads: examples are fetched ahead, and marks save behind.

import { Outbox, alertOf, send } from "./tallies-outbox.js";

// When fewer than LOW examples are ready, the next BATCH are fetched.
const LOW = 4;
const BATCH = 16;
const byId = (id) => document.getElementById(id);

export class Workbench {
  constructor(form) {
    const { numbers, toDo, card } = JSON.parse(byId("state").textContent);
    Object.assign(this, { form, numbers, toDo: new Set(toDo), base: form.dataset.tally });
    this.edition = Number(form.elements.edition.value);
    this.newest = Number(form.dataset.newest);
    this.meaning = null;
    this.card = { ...card, html: byId("example").innerHTML };
    this.cards = new Map([[card.number, this.card]]);
    this.outbox = new Outbox(
      this.base,
      (card, answer) => this.heard(card, answer),
      () => this.report(),
    );

    byId("ticks").addEventListener("change", () => this.save());
    byId("note").addEventListener("input", () => {
      clearTimeout(this.typing);
      this.typing = setTimeout(() => this.save(), 600);
    });
    byId("note").addEventListener("change", () => this.save());
    byId("back").addEventListener("click", (event) => {
      event.preventDefault();
      this.back();
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      // Otherwise the next Enter would press the same button again.
      document.activeElement.blur();
      if (byId("name").value.trim()) this.addCategory();
      else if (event.submitter?.name !== "stay") this.next();
    });
    addEventListener("beforeunload", (event) => {
      if (this.typing) this.save();
      if (this.unsaved) event.preventDefault();
    });
    this.fetchAhead();
  }

  get refused() {
    return [...this.cards.values()].filter((card) => card.problem);
  }

  get unsaved() {
    return this.outbox.size + this.refused.length;
  }

  get boxes() {
    return [...byId("ticks").querySelectorAll("input")];
  }

  /** The examples still to do, going round from the one on show. */
  get coming() {
    const here = this.card.number, rest = [...this.toDo];
    return [...rest.filter((number) => number > here), ...rest.filter((number) => number < here)];
  }

  save() {
    this.typing = void clearTimeout(this.typing);
    const card = this.card;
    const ticks = this.boxes.filter((box) => box.checked).map((box) => Number(box.value));
    const mark = { ticks, note: byId("note").value, edition: this.edition };
    this.toDo.delete(card.number);
    if (Object.keys(mark).every((key) => String(mark[key]) === String(card[key]))) return;
    // A clash with another tab waits for a choice. Any other refusal is worth another try.
    Object.assign(card, mark, card.saved ? {} : { problem: "" });
    this.outbox.add(card);
  }

  heard(card, { version, problem, saved, categories }) {
    if (categories) this.setCategories(categories);
    Object.assign(card, problem ? { problem, saved } : { version });
    this.report();
  }

  next() {
    this.save();
    if (this.coming.length) return this.show(this.coming[0]);
    this.finished = true;
    this.report();
  }

  async back() {
    const number = this.numbers.findLast((other) => other < this.card.number);
    if (!number) return;
    if (this.typing) this.save();
    await this.show(number);
    // Now that this example is marked, the others' marks on it can be had.
    const { cards } = await send(`${this.base}cards/?n=${number}`).catch(() => ({ cards: [] }));
    if (cards.length && this.card.number === number) byId("others").innerHTML = cards[0].others;
  }

  async show(number) {
    if (!this.cards.has(number)) {
      // Keys pressed meanwhile would land on the example that is being left.
      this.form.inert = true;
      await this.fetch([number]);
      this.form.inert = false;
      if (!this.cards.has(number)) return;
    }
    this.card = this.cards.get(number);
    this.finished = false;
    byId("number").textContent = number;
    byId("example").innerHTML = this.card.html;
    byId("others").innerHTML = this.card.others;
    byId("note").value = this.card.note;
    byId("back").classList.toggle("invisible", number <= this.numbers[0]);
    this.showTicks(this.card.ticks);
    history.replaceState(null, "", `${this.base}examples/${number}/${location.search}`);
    if (byId("number").getBoundingClientRect().top < 0) byId("number").scrollIntoView({ behavior: "instant" });
    this.report();
    this.fetchAhead();
  }

  showTicks(ticks) {
    const ids = ticks.map((id) => this.meaning?.[id] ?? id);
    for (const box of this.boxes) box.checked = ids.includes(Number(box.value));
  }

  async fetchAhead() {
    const lacking = (count) => this.coming.slice(0, count).filter((n) => !this.cards.has(n));
    if (this.fetching || !lacking(LOW).length) return;
    this.fetching = true;
    await this.fetch(lacking(LOW + BATCH));
    this.fetching = false;
  }

  async fetch(numbers) {
    try {
      const { cards } = await send(`${this.base}cards/?n=${numbers.join("&n=")}`);
      for (const card of cards) if (card.html && !this.cards.has(card.number)) this.cards.set(card.number, card);
      this.notice = this.cards.has(numbers[0]) ? "" : "The next examples are still being prepared.";
    } catch (error) {
      this.notice = `The next examples could not be loaded. ${error.message}`;
    }
    this.report();
  }

  async addCategory() {
    this.form.inert = true;
    const answer = await send(`${this.base}categories/`, { name: byId("name").value }).catch((error) => ({
      problem: error.message,
    }));
    this.form.inert = false;
    this.notice = answer.problem ? `The category was not added. ${answer.problem}` : "";
    if (answer.categories) {
      byId("name").value = "";
      this.setCategories(answer.categories);
      this.boxes.find((box) => Number(box.value) === answer.id).checked = true;
      this.save();
    }
    this.report();
  }

  setCategories({ html, edition, newest, meaning }) {
    if (edition <= this.edition) return;
    const ticked = this.boxes.filter((box) => box.checked).map((box) => Number(box.value));
    const earlier = this.numbers.some((number) => number !== this.card.number && !this.toDo.has(number));
    if (newest > this.newest && earlier) byId("second-pass").hidden = false;
    Object.assign(this, { edition, newest, meaning });
    byId("ticks").innerHTML = html;
    this.showTicks(ticked);
  }

  /** Ends a refusal: by sending this tab's mark again, or by taking the one that is saved. */
  resolve(card, keepOwn) {
    const ticks = card.ticks.filter((id) => !this.meaning || id in this.meaning);
    Object.assign(card, keepOwn ? { ticks, version: card.saved?.version ?? card.version } : card.saved);
    Object.assign(card, { problem: "", saved: null });
    if (keepOwn) this.outbox.add(card);
    else if (card === this.card) {
      byId("note").value = card.note;
      this.showTicks(card.ticks);
    }
    this.report();
  }

  report() {
    const { size, failure } = this.outbox;
    byId("left").textContent = this.toDo.size;
    byId("progress").value = this.numbers.length - this.toDo.size;
    const calm = size ? "Saving…" : this.card.edition === null && !this.wasSaving ? "" : "Saved";
    byId("saving").textContent = failure || this.refused.length ? "Not saved" : calm;
    this.wasSaving ||= size > 0;

    const alerts = [this.outbox.warning, this.notice].filter(Boolean).map((text) => alertOf(text));
    for (const card of this.refused) {
      const choices = card.saved ? { "Use this tab's": true, "Keep the saved one": false } : { "Save again": true };
      const buttons = Object.entries(choices).map(([label, own]) => buttonOf(label, () => this.resolve(card, own)));
      alerts.push(alertOf(`Example ${card.number} is not saved. ${card.problem}`, ...buttons));
    }
    // Left alone when nothing has changed, so that a button keeps its focus.
    if (alerts.map((alert) => alert.textContent).join("") !== byId("problems").textContent) {
      byId("problems").replaceChildren(...alerts);
    }
    if (this.finished && !this.unsaved) location.assign(this.base);
  }
}

function buttonOf(textContent, onclick) {
  const className = "btn btn-sm btn-outline-secondary ms-2";
  return Object.assign(document.createElement("button"), { className, textContent, onclick });
}

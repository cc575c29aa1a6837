// Sends marks to the server, one at a time and in order, until each is saved or refused.

const LONGEST_WAIT = 10_000;
const PATIENCE = 15_000;

/** Resolves to the JSON answer. Rejects, with the reason in words, if it is worth trying again. */
export async function send(url, fields) {
  // Read each time, because signing in again in another tab changes it.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  const options = fields && { method: "POST", body: new URLSearchParams(fields), keepalive: true };
  const signal = AbortSignal.timeout(PATIENCE);
  const reply = await fetch(url, { ...options, headers: { "X-CSRFToken": token }, signal }).catch(() => {
    throw new Error("The site cannot be reached.");
  });
  if (reply.redirected) throw new Error("You are signed out. Sign in again in another tab.");
  if (reply.headers.get("Content-Type") === "application/json") return reply.json();
  if (reply.status === 503) throw new Error("The site's database is not answering.");
  if (reply.status === 507) throw new Error("The server's disk is full.");
  const barred = reply.status === 403 || reply.status === 404;
  throw new Error(barred ? "You may no longer mark this tally." : "The site had a fault.");
}

export class Outbox {
  /** Why the oldest waiting mark has not gone, while it is being retried. */
  failure = "";
  #waiting = [];
  #sending = null;

  /** `tally` is its address. `heard(card, answer)` and `changed()` report back. */
  constructor(tally, heard, changed) {
    Object.assign(this, { tally, heard, changed });
  }

  /** How many examples have a mark on its way. */
  get size() {
    return new Set([this.#sending, ...this.#waiting].filter(Boolean)).size;
  }

  /** What to tell the reviewer while a mark is being retried. */
  get warning() {
    const marks = `${this.size} mark${this.size === 1 ? " is" : "s are"}`;
    return this.failure && `${marks} not saved yet. ${this.failure} Trying again; keep this tab open.`;
  }

  add(card) {
    if (!this.#waiting.includes(card)) this.#waiting.push(card);
    if (!this.#sending) this.#drain();
    this.changed();
  }

  async #drain() {
    while ((this.#sending = this.#waiting.shift())) {
      const card = this.#sending;
      if (card.problem) continue;
      const { note, version, edition } = card;
      const ticks = card.ticks.map((id) => ["ticks", id]);
      // A retry sends the very same mark, so that one whose answer was lost is not taken as stale.
      const fields = [...ticks, ...Object.entries({ version, edition, ...(note !== undefined && { note }) })];
      this.heard(card, await this.#insist(`${this.tally}examples/${card.number}/mark/`, fields));
    }
    this.changed();
  }

  async #insist(url, fields) {
    for (let wait = 500; ; wait = Math.min(2 * wait, LONGEST_WAIT)) {
      try {
        const answer = await send(url, fields);
        this.failure = "";
        return answer;
      } catch (error) {
        this.failure = error.message;
        this.changed();
        await new Promise((resume) => setTimeout(resume, wait));
      }
    }
  }
}

export function alertOf(text, ...buttons) {
  const alert = Object.assign(document.createElement("div"), { className: "alert alert-warning py-2" });
  alert.append(text, ...buttons);
  return alert;
}

// The team's own words. They are saved while being typed, and never over a change made elsewhere.
import { button, h } from "./dom.js";
import { get, post, refresh, store } from "./store.js";
import { t } from "./words.js";

const SAVE_AFTER_MS = 400;
const RETRY_AFTER_MS = 2000;
const drafts = new Map();

/** One file's text area. It outlives each redrawing, so that typing and undoing go on undisturbed. */
class Draft {
  version = null;
  savedText = "";
  status = "reading";
  isBusy = false;
  typedAt = 0;

  constructor(name) {
    this.name = name;
    this.area = h("textarea.editor", { readOnly: true, "data-key": "editor", oninput: () => this.typed() });
  }

  get isDirty() {
    return this.area.value !== this.savedText;
  }

  typed(delay = SAVE_AFTER_MS) {
    this.typedAt = Date.now();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), delay);
  }

  async load(isForced = false) {
    this.isBusy = true;
    const file = await get("text", { name: this.name }).catch(() => null);
    this.isBusy = false;
    if (!file || (this.isDirty && !isForced)) return;
    Object.assign(this, { version: file.version, savedText: file.text, status: "saved" });
    if (this.area.value !== file.text) this.area.value = file.text;
    this.area.readOnly = false;
    await refresh();
    store.onchange();
  }

  async save() {
    if (this.isBusy) return this.typed();
    if (!this.isDirty || this.status === "conflict") return;
    const text = this.area.value;
    const before = this.status;
    this.isBusy = true;
    try {
      const { version } = await post("save_text", {}, JSON.stringify({ name: this.name, text, version: this.version }));
      Object.assign(this, { version, savedText: text, status: "saved" });
      await refresh();
    } catch (error) {
      this.status = error.status === 409 ? "conflict" : "unsaved";
      if (this.status === "unsaved") this.typed(RETRY_AFTER_MS);
    }
    this.isBusy = false;
    if (this.status !== before) store.onchange();
  }

  async keepMine() {
    Object.assign(this, { version: (await get("text", { name: this.name })).version, status: "unsaved" });
    await this.save();
  }
}

export function editor(name) {
  if (!drafts.has(name)) drafts.set(name, new Draft(name));
  const draft = drafts.get(name);
  if (!draft.isBusy && !draft.isDirty && draft.version !== store.state.texts[name] && name in store.state.texts) draft.load();
  draft.area.placeholder = t("editor_hint");
  draft.area.ariaLabel = t("your_words");
  const choices = [button(t("keep_mine"), () => draft.keepMine()), button(t("take_theirs"), () => draft.load(true))];
  const isWrong = ["conflict", "unsaved"].includes(draft.status);
  return [draft.area, h(isWrong ? "div.problem" : "div.about", { role: "status" }, t(draft.status), draft.status === "conflict" && h("div.row", choices))];
}

/** How many milliseconds ago a key was last pressed in any of them. */
export function sinceTyping() {
  return Date.now() - Math.max(0, ...[...drafts.values()].map((draft) => draft.typedAt));
}

addEventListener("beforeunload", (event) => {
  const unsaved = [...drafts.values()].filter((draft) => draft.isDirty);
  unsaved.forEach((draft) => draft.save());
  if (unsaved.length) event.preventDefault();
});

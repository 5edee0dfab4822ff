// The frame: the four steps, the running job, messages, and redrawing without losing the user's place.
import { answersScreen } from "./answers.js";
import { dataScreen } from "./data.js";
import { button, fill, h } from "./dom.js";
import { paperScreen, renderIfBehind } from "./paper.js";
import { questionsScreen } from "./questions.js";
import { act, get, refresh, store } from "./store.js";
import { language, switchLanguage, t } from "./words.js";

const SCREENS = { data: dataScreen, questions: questionsScreen, answers: answersScreen, paper: paperScreen };
const POLL_MS = 800;
const [bar, notices, screen] = ["bar", "notices", "screen"].map((id) => document.getElementById(id));
let lastJob = {};
let isHeld = false;
let isDrawingDue = false;

const current = () => (location.hash.slice(1) in SCREENS ? location.hash.slice(1) : "data");
const run = () => act("job", { name: "run" });

function header() {
  const { job } = store.state;
  const links = Object.keys(SCREENS).map((name, index) =>
    h("a", { href: `#${name}`, "data-key": name, "aria-current": String(name === current()) }, h("b", String(index + 1)), t(name)),
  );
  const progress = [h("span", t(`doing_${job.name}`)), h("progress", job.share ? { value: job.share } : {}), button(t("cancel"), () => act("cancel"))];
  return [
    h("span.brand", "reportgen"),
    h("nav", links),
    h("div.row.job", job.status === "running" ? progress : button(t("run"), run, "primary")),
    button(t("other_language"), switchLanguage, "link"),
  ];
}

function messages() {
  const { job, error, is_outdated: isOutdated } = store.state;
  const dismiss = () => {
    store.error = null;
    draw();
  };
  const isAtQuestion = job.name === "run" && job.question !== null && current() === "questions";
  const isAfterRun = ["answers", "paper"].includes(current());
  return [
    store.isOffline && h("p.bad", t("offline")),
    error && h("p.bad", error),
    store.error && h("p.bad", store.error, " ", button(t("dismiss"), dismiss, "link")),
    job.status === "failed" && !isAtQuestion && h("p.bad", t("failed"), job.messages.join("\n")),
    job.status === "cancelled" && h("p", t("cancelled")),
    job.status === "done" && current() === "paper" && job.messages.map((text) => h("p", text)),
    isOutdated && isAfterRun && !(job.status === "running" && job.name === "run") && h("p", t("outdated"), " ", button(t("run_again"), run, "link")),
  ];
}

/** Draws everything anew, and gives the focus, unfinished typing and scrolling back. */
function draw() {
  if (!store.state || !store.forms) return;
  const active = document.activeElement;
  // Drawing under a pressed button, an open list or an input method would swallow what the user does.
  isDrawingDue = isHeld;
  if (isHeld) return;
  const { value, selectionStart, selectionEnd, scrollTop } = active;
  const isTyping = active.dataset.typed !== undefined;
  const kept = (name, property) => [...document.querySelectorAll(`[data-${name}]`)].map((element) => [element.dataset[name] || element.dataset.key, element[property]]);
  const [scrolls, drafts, pageTop] = [kept("scroll", "scrollTop"), kept("draft", "value"), screen.scrollTop];
  const find = (name, key) => document.querySelector(`[data-${name}="${CSS.escape(key)}"]`) ?? {};
  const content = store.state.error ? h("section.empty", h("h1", t("broken_study"))) : SCREENS[current()]();
  // Removing a control that has the focus must not count as a change.
  active.onchange = active.isConnected && screen.contains(active) ? null : active.onchange;
  fill(bar, header());
  fill(notices, messages());
  fill(screen, content);
  screen.scrollTop = pageTop;
  for (const [key, top] of scrolls) find("scroll", key).scrollTop = top;
  for (const [key, text] of drafts) find("key", key).value = text;
  const again = active.dataset.key && find("key", active.dataset.key);
  if (!again?.focus) return;
  again.focus({ preventScroll: true });
  if (isTyping && again !== active) {
    Object.assign(again, { value }).dataset.typed = "";
    // The browser reports no change for text that was put there by us.
    again.onblur = () => again.isConnected && again.dataset.typed !== undefined && again.dispatchEvent(new Event("change", { bubbles: true }));
  }
  if (typeof selectionStart === "number") again.setSelectionRange(selectionStart, selectionEnd);
  again.scrollTop = scrollTop;
}

/** A finished run leads to its answers, and a failed one to the question at fault. */
function follow() {
  const { job } = store.state ?? { job: {} };
  const hasEnded = lastJob.status === "running" && job.name === "run" && job.status !== "running";
  if (hasEnded && job.status === "done" && current() === "questions") location.hash = "answers";
  if (hasEnded && job.status === "failed" && job.question !== null) location.hash = "questions";
  lastJob = job;
  draw();
  if (hasEnded) setTimeout(() => screen.querySelector(".card .problem")?.scrollIntoView({ block: "center" }), 50);
}

/** The click that ends a press comes first. */
function release(event) {
  if (event.isComposing) return;
  setTimeout(() => {
    isHeld = false;
    if (isDrawingDue) draw();
  });
}

/** The field may now belong to another question, so what is half typed in it is handed back. */
function dropTyping() {
  const field = screen.querySelector("[data-typed]:not(.editor, [data-draft])");
  if (!field) return;
  store.error = t("changed_outside", field.value);
  delete field.dataset.typed;
  delete field.dataset.key;
  field.onchange = null;
}

async function poll() {
  await refresh();
  if (store.state && current() === "paper") renderIfBehind();
  setTimeout(poll, POLL_MS);
}

for (const name of ["pointerdown", "compositionstart"]) addEventListener(name, () => (isHeld = true), true);
for (const name of ["pointerup", "pointercancel", "compositionend", "keyup"]) addEventListener(name, release, true);
// A list that has been opened swallows the end of its click.
addEventListener("change", (event) => event.target.tagName === "SELECT" && release(event), true);
addEventListener("blur", release);
addEventListener("input", (event) => event.target.matches("input:not([type]), textarea") && (event.target.dataset.typed = ""));
addEventListener("change", (event) => delete event.target.dataset.typed);
// A file that is dropped beside its place would replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("hashchange", () => {
  draw();
  screen.scrollTop = 0;
});
document.documentElement.lang = language;
// Leaving a field saves it, which needs a moment.
addEventListener("beforeunload", (event) => {
  const field = screen.querySelector("[data-typed]:not(.editor)");
  if (field) event.preventDefault();
  field?.blur();
});
Object.assign(store, { onchange: follow, onchangeOutside: dropTyping });
store.forms = await get("forms");
poll();

// The screen with the paper's pages, beside the team's words, the settings and the downloads.
import { noResults } from "./answers.js";
import { button, dropZone, fold, h, select, table } from "./dom.js";
import { editor, sinceTyping } from "./editor.js";
import { fields } from "./fields.js";
import { act, address, inTurn, post, refresh, request, store, view } from "./store.js";
import { t } from "./words.js";

const RENDER_AFTER_MS = 1500;
const MAIN_SETTINGS = ["lang", "style", "title", "team"];
const shown = { language: null, file: null, checked: null, renderedFor: null };
const pictures = new Map();

function languages() {
  return [store.state.study.lang ?? "zh"].flat().flatMap((text) => text.split(",")).map((text) => text.trim());
}

/** Asks for a new paper when the words or the settings have changed, and typing has paused. */
export function renderIfBehind() {
  const { results, job, is_paper_behind: isBehind, texts, version, error } = store.state;
  const wanted = JSON.stringify([texts, version, results]);
  // After a failure, only a further change tries again.
  if (!results || error || !isBehind || job.status === "running" || shown.renderedFor === wanted) return;
  if (sinceTyping() < RENDER_AFTER_MS) return;
  shown.renderedFor = wanted;
  act("job", { name: "render" });
}

export function paperScreen() {
  if (!store.state.results) return noResults();
  if (!languages().includes(shown.language)) shown.language = languages()[0];
  const paper = shown.language;
  const version = store.state.papers[paper];
  const facts = (version && view("paper", { paper }, version).data) || { n_pages: 0 };
  const specs = store.forms.paper;
  const rare = Object.keys(specs).filter((key) => ![...MAIN_SETTINGS, "formats", "templates"].includes(key));
  return h(
    "div.paper",
    h("div.pages", { tabIndex: 0, "data-scroll": "pages", "aria-label": t("pages") }, facts.n_pages ? pages(paper, facts.n_pages, version) : h("p.about", t("no_pages"))),
    h(
      "section.desk",
      { "data-scroll": "desk" },
      downloads(paper),
      words(paper, facts),
      staleNumbers(facts.stale ?? []),
      fold("shares", t("stock_share"), () => [h("p.about", t("stock_hint")), table([t("section"), t("characters"), t("stock"), t("yours")], (facts.shares ?? []).map((row) => row.map(String)))]),
      fold("paper", t("paper_settings"), () => [fields(MAIN_SETTINGS, specs, [], {}), fold("rare paper", t("more"), () => fields(rare, specs, [], {}))]),
      fold("check", t("check_pdf"), () => checker(paper)),
    ),
  );
}

/** Each picture is kept, so that a page stays in view until its new version has loaded. */
function pages(paper, count, version) {
  return Array.from({ length: count }, (_, index) => {
    const key = `${paper} ${index}`;
    if (!pictures.has(key)) pictures.set(key, h("img", { loading: "lazy" }));
    const picture = pictures.get(key);
    const source = address("page", { paper, number: index + 1, version });
    if (picture.getAttribute("src") !== source) Object.assign(picture, { src: source, alt: t("page", index + 1) });
    return picture;
  });
}

function downloads(paper) {
  const { job, is_paper_behind: isBehind, answer_files: sheets } = store.state;
  const save = (name) =>
    (!store.state.is_outdated || confirm(t("sure_outdated"))) &&
    inTurn(async () => {
      const href = URL.createObjectURL(await (await request("download", { name, paper })).blob());
      h("a", { href, download: name }).click();
    });
  const answers = sheets.includes("answers.xlsx") ? ["answers.xlsx"] : sheets;
  const files = [["Word", "paper.docx"], ["PDF", "paper.pdf"], ["LaTeX", "latex.zip"], ...answers.map((name) => [answers.length > 1 ? name : t("answer_sheet"), name]), [t("archive"), "supporting.zip"], [t("checklist"), "checklist.md"]];
  const disabled = job.status === "running" || isBehind;
  const pick = (language) => {
    shown.language = language;
    store.onchange();
  };
  const options = languages().map((language) => [language, t.choice(language)]);
  return h(
    "div.row",
    options.length > 1 && select(options, paper, pick, { "aria-label": t("paper_language"), "data-key": "language" }),
    h("span.about", t("download")),
    files.map(([text, name], index) => button(text, () => save(name), index ? "plain" : "primary", { disabled })),
  );
}

function words(paper, facts) {
  const names = Object.keys(store.state.texts).filter((name) => name.startsWith(`${paper}/`));
  const order = Object.keys(facts.titles ?? {});
  const keyOf = (name) => name.split("/").at(-1).replace(/\.md$/, "");
  const placed = names.filter((name) => order.includes(keyOf(name))).sort((a, b) => order.indexOf(keyOf(a)) - order.indexOf(keyOf(b)));
  const stray = names.filter((name) => facts.titles && !placed.includes(name) && store.state.texts[name] !== store.state.no_text);
  const files = [...placed, ...stray];
  if (!files.includes(shown.file)) shown.file = files[0];
  const titleOf = (name) => (keyOf(name) === "ai_statement" ? t("ai_statement") : facts.titles[keyOf(name)]);
  const options = files.map((name) => [name, stray.includes(name) ? t("stray", keyOf(name)) : t(name.includes("/rewritten/") ? "rewritten" : "added_to", titleOf(name))]);
  const pick = (name) => {
    shown.file = name;
    store.onchange();
  };
  const rewrite = async (section) => {
    await inTurn(() => post("rewrite", { paper, section }));
    await refresh();
    pick(`${paper}/rewritten/${section}.md`);
  };
  const stock = () => {
    const { data, error } = view("sections", { paper }, JSON.stringify([names, store.state.results]));
    const buttons = Object.entries(data ?? {}).map(([section, title]) => button(title, () => rewrite(section)));
    return [h("p.about", error ?? t(data ? "rewrite_hint" : "reading")), h("div.row", buttons)];
  };
  return files.length > 0 && [
    h("label.row", h("h2", t("your_words")), select(options, shown.file, pick, { "data-key": "file" })),
    editor(shown.file),
    fold("rewrite", t("rewrite"), stock),
  ];
}

function staleNumbers(numbers) {
  const line = (number) => h("li", t("stale_at", number.file, number.line), h("strong", number.new === null ? t("stale_gone", number.old) : `${number.old} → ${number.new}${number.is_doubtful ? " (?)" : ""}`), " ", h("span.about", number.statement));
  return numbers.length > 0 && h("div.problem", h("p", t("stale")), h("ul", numbers.map(line)));
}

function checker(paper) {
  const given = store.state.study.style;
  const style = (given?.constructor === Object ? given[paper] : given) ?? (paper === "zh" ? "cumcm" : "mcm");
  const check = ([file]) =>
    inTurn(async () => {
      shown.checked = null;
      shown.checked = await post("check", { style }, file);
      store.onchange();
    });
  const found = shown.checked;
  return [
    dropZone(t("drop_pdf", style), check, { accept: ".pdf" }),
    found && h("p.answer", t(found.breaches.length ? "breaches" : "no_breach", found.n_pages)),
    found && [h("ul.warnings", found.breaches.map((text) => h("li", text))), h("ul.notes", found.reminders.map((text) => h("li", text)))],
  ];
}

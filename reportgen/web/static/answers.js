// The screen that gives each question's answer first, then its warnings, figures and table.
import { fold, h, table } from "./dom.js";
import { address, store, view } from "./store.js";
import { t } from "./words.js";

export function noResults() {
  return h("section.empty", h("h1", t("no_results")), h("p", t("no_results_hint")), h("a", { href: "#questions" }, t("go_questions")));
}

export function answersScreen() {
  const version = store.state.results;
  if (!version) return noResults();
  const { data, error } = view("answers", {}, version);
  if (!data) return h("section.empty", h("p", error ?? t("reading")));
  return h("div.column", data.map((answer, index) => answerCard(answer, index, version)));
}

function answerCard(answer, index, version) {
  const figures = answer.figures.map(([name, caption]) =>
    h("figure", h("img", { src: address("figure", { question: index, name, version }), alt: caption }), h("figcaption", caption)),
  );
  const lines = (texts) => h("ul.notes", texts.map((text) => h("li", text)));
  return h(
    "section.card",
    h("h2", t("question", answer.number), " ", answer.title),
    h("p.answer", answer.answer),
    answer.warnings.length > 0 && h("ul.warnings", answer.warnings.map((warning) => h("li", warning))),
    lines(answer.details),
    h("div.figures", figures),
    answer.table && [h("h3", answer.table.caption), table(answer.table.header, answer.table.rows)],
    answer.sheets.map((sheet) => [h("h3", t("sheet", sheet.name, sheet.rows.length, sheet.n_rows)), table(sheet.header, sheet.rows)]),
    answer.notes.length > 0 && fold(`notes ${index}`, t("how_read"), () => lines(answer.notes)),
  );
}

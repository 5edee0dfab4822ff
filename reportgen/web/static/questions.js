// The screen on which questions are added and set up. Each form comes from its kind's settings.
import { button, fold, h, table } from "./dom.js";
import { control, fields, problem } from "./fields.js";
import { act, edit, store, tableNames, tableView, valueAt } from "./store.js";
import { settingName, t } from "./words.js";

const READING_KEYS = ["tables", "data", "encoding", "decimal", "date_order", "totals", "missing", "blank"];

/** Where each question's settings stand. A study without [[questions]] may have one at its top. */
function questionPaths() {
  const { study } = store.state;
  if (study.questions) return study.questions.map((_, index) => ["questions", index]);
  const isOwn = (key) => !READING_KEYS.includes(key) && !(key in store.forms.paper);
  return Object.keys(study).some(isOwn) ? [[]] : [];
}

export function questionsScreen() {
  if (!tableNames().length && !questionPaths().length) {
    return h("section.empty", h("h1", t("no_data")), h("a", { href: "#data" }, t("go_data")));
  }
  const paths = questionPaths();
  const adders = Object.entries(store.forms.kinds).map(([kind, { asks }]) => button(asks, () => addQuestion(kind), "choice"));
  const run = button(t("run_all"), () => act("job", { name: "run" }), "primary", { disabled: store.state.job.status === "running" });
  return h("div.column", paths.map(questionCard), h("section", h("h2", t("add_question")), h("div.choices", adders)), paths.length > 0 && h("div.row.end", run));
}

function addQuestion(kind) {
  edit(() => {
    const paths = questionPaths();
    const last = paths.length ? valueAt(paths.at(-1)).table : undefined;
    const table = "table" in store.forms.kinds[kind].fields && (last ?? tableNames()[0]);
    // A question at the top of the study becomes the first of the list.
    const first = paths[0]?.length === 0 ? [[["questions", 0], { kind: valueAt(["kind"]) ?? "predict" }]] : [];
    return [...first, [["questions", paths.length], table ? { kind, table } : { kind }]];
  });
}

/** The columns of a question's table, with those that it derives itself. Null if they are not known. */
function columnsOf(question) {
  const name = question.table ?? (question.data ? null : (valueAt(["table"]) ?? ""));
  if (!tableNames().includes(name) || question.summarize || question.melt || question.pivot || question.join) return null;
  const columns = tableView(name).data?.columns.map((column) => column.name);
  return columns ? [...columns, ...Object.keys(question.derive ?? {})] : null;
}

function questionCard(path, index) {
  const question = valueAt(path);
  const shared = path.length ? store.state.study : {};
  const kind = store.forms.kinds[question.kind ?? shared.kind ?? "predict"];
  const remove = path.length > 0 && button(t("remove"), () => confirm(t("sure_question")) && edit([[path, null]]), "link");
  const heading = h("div.row", h("h2", t("question", question.number ?? index + 1), " ", kind?.asks ?? question.kind), remove);
  if (!kind) return h("section.card", heading);
  const earlier = (valueAt(["questions"]) ?? []).slice(0, index).map((other) => other.name).filter(Boolean);
  const { title, ...inherited } = shared;
  const context = { columns: columnsOf(question), answers: earlier, inherited };
  const main = ["title", "table", ...kind.main].filter((key) => key in kind.fields && (path.length || key !== "title"));
  const rest = Object.keys(kind.fields).filter((key) => !main.includes(key) && key !== "kind" && (path.length || key !== "title"));
  const steps = rest.filter((key) => key in store.forms.table);
  const options = rest.filter((key) => !steps.includes(key));
  const folded = (word, keys) => {
    const set = keys.filter((key) => key in question).map(settingName);
    const title = t(word) + (set.length ? `: ${set.join(", ")}` : "");
    return keys.length > 0 && fold(`${word} ${index}`, title, () => fields(keys, kind.fields, path, context));
  };
  return h(
    "section.card",
    heading,
    failure(kind, path, index, context),
    fields(main, kind.fields, path, context),
    kind.main.filter((key) => key.startsWith("columns.")).map((key) => ofEachFeature(key.split(".")[1], kind, path, context)),
    folded("more", options),
    folded("own_steps", steps),
  );
}

/** A failed run's message stands at the question that it is about. */
function failure(kind, path, index, context) {
  const { name, status, messages, question } = store.state.job;
  return name === "run" && status === "failed" && question === index && problem(messages[0], kind.fields, path, context);
}

/** One rule of each ticked column, such as which of its values are best. */
function ofEachFeature(key, kind, path, context) {
  const spec = kind.fields.columns.item.fields[key];
  const names = [valueAt([...path, "features"]) ?? []].flat().filter((name) => context.columns?.includes(name) ?? true);
  const rows = names.map((name) => [name, control(spec, [...path, "columns", name, key], { label: name })]);
  return names.length > 0 && [h("p.about", spec.about), table([t("column"), settingName(key)], rows)];
}

// Controls for settings, made from the server's descriptions. Each saves its value when it changes.
import { button, fold, h, select } from "./dom.js";
import { edit, store, tableNames, tableView, valueAt, view } from "./store.js";
import { language, settingName, t } from "./words.js";

const FILTER_FROM = 16;
const filters = new Map();

const keyOf = (path) => JSON.stringify(path);
const asList = (value) => (value === undefined ? [] : [value].flat());
const isEmpty = (value) => value === "" || value?.length === 0;
const saver = (path) => (value) => edit([[path, isEmpty(value) ? null : value]]);

/** `context` has the `columns` on offer, and the `inherited` values that an empty control stands for. */
export function field(key, spec, path, context) {
  const title = h("span.name", settingName(key));
  const shown = control(spec, path, context, context.inherited?.[key] ?? spec.default);
  // A description tells how to type a setting, which a list of columns has no need of.
  const isPicked = key === "table" || key === "title" || (["target", "features", "time"].includes(key) && context.columns);
  const about = !isPicked && h("span.about", spec.about.replace(/^[a-z]+(: |：)/, ""));
  if (shown.matches("input, select, textarea")) return h("label.field", title, shown, about);
  return h("fieldset.field.wide", h("legend", title), about, shown);
}

export function fields(keys, specs, path, context) {
  return h("div.fields", keys.map((key) => field(key, specs[key], [...path, key], context)));
}

export function control(spec, path, context, fallback) {
  const value = valueAt(path);
  const settings = { "data-key": keyOf(path), "aria-label": context.label };
  const offered = offers(spec, path, context);
  if (offered && !Array.isArray(value)) {
    const values = [...new Set([...offered, ...asList(value)])];
    const unset = fallback === null || fallback === undefined ? "—" : t.choice(fallback);
    const options = [["", unset], ...values.map((own) => [own, context.names?.[own] ?? t.choice(own)])];
    return select(options, value ?? "", saver(path), { ...settings, className: value === undefined ? "unset" : "" });
  }
  if (spec.type === "columns" && context.columns) return ticks(path, context.columns);
  if (spec.type === "group") return group(spec, path, context);
  if (spec.type === "groups") return groups(spec, path, context);
  if (spec.type === "mapping") return mapping(spec, path, context);
  if (spec.item?.type === "number") return control({ type: "value", choices: [] }, path, context);
  if (spec.type === "list" || spec.type === "columns") {
    const read = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
    const save = (event) => saver(path)(read(event.target.value).map((line) => typed(line, spec.item)));
    const lines = asList(value);
    const placeholder = t("one_per_line");
    return h("textarea", { value: lines.join("\n"), rows: lines.length + 1, placeholder, onchange: save, ...settings });
  }
  // A text may be given for each language. The page edits its own.
  const isTranslated = spec.type === "text" && value?.constructor === Object;
  const own = isTranslated ? value[language] : value;
  const save = saver(isTranslated ? [...path, language] : path);
  return h("input", {
    list: spec.choices?.length ? suggestions(spec.choices) : undefined,
    value: typeof own === "object" ? JSON.stringify(own) : (own ?? ""),
    placeholder: path.at(-1) === "blank" ? t("blank_hint") : spec.choices?.length ? spec.choices.join(" / ") : typeof fallback === "object" ? "" : (fallback ?? ""),
    onchange: (event) => {
      const given = typed(event.target.value.trim(), spec);
      if (spec.type !== "number" || given === "" || typeof given === "number") return save(given);
      store.error = t("no_number", given);
      setTimeout(store.onchange);
    },
    ...settings,
  });
}

/** The id of a list of values that a text field offers. */
function suggestions(choices) {
  const id = choices.join("-");
  if (!document.getElementById(id)) document.body.append(h("datalist", { id }, choices.map((value) => h("option", { value }))));
  return id;
}

/** Numbers, true and false, and lists such as [0, 100] are read as such where the setting is no text. */
function typed(text, spec) {
  if (!spec || ["text", "column"].includes(spec.type)) return text;
  try {
    return JSON.parse(text.replaceAll("，", ","));
  } catch {
    return text;
  }
}

function offers(spec, path, context) {
  const tables = tableNames().filter((name) => name && name !== context.table);
  const files = Object.keys(store.state.files);
  if (spec.type === "choice") return spec.choices;
  if (spec.type === "value" && spec.choices.includes(true)) return spec.choices;
  if (spec.type === "column") return context.columns && [...context.columns, ...(["group", "time"].includes(path.at(-1)) ? ["none"] : [])];
  if (spec.type === "table") return [...tables, ...(context.answers ?? [])];
  if (spec.type === "file") return files;
  if (spec.type === "source") return [...tables, ...files];
  if (spec.type !== "sheet") return null;
  const file = valueAt([...path.slice(0, -1), "data"]) ?? valueAt(["data"]);
  return Object.keys((files.includes(file) && view("sheets", { file }, store.state.files[file]).data) || {}).filter(Boolean);
}

/** A box to tick for each column. A pattern that was typed by hand stays as an entry of its own. */
function ticks(path, columns) {
  const key = keyOf(path);
  const chosen = asList(valueAt(path));
  const names = [...new Set([...columns, ...chosen])];
  const set = (changed, isTicked) =>
    edit(() => {
      const others = asList(valueAt(path)).filter((name) => !changed.includes(name));
      const next = isTicked ? [...others, ...changed] : others;
      return [[path, next.length ? next : null]];
    });
  const boxes = names.map((name) => {
    const onchange = (event) => set([name], event.target.checked);
    return h("label.tick", h("input", { type: "checkbox", checked: chosen.includes(name), onchange, "data-key": key + name }), name);
  });
  const matching = () => names.filter((name) => name.toLowerCase().includes((filters.get(key) ?? "").toLowerCase()));
  const applyFilter = (visible = new Set(matching())) => boxes.forEach((box, index) => (box.hidden = !visible.has(names[index])));
  const oninput = (event) => filters.set(key, event.target.value) && applyFilter();
  applyFilter();
  const search = { type: "search", placeholder: t("find_column"), "aria-label": t("find_column"), "data-key": `${key}?` };
  const tools = h(
    "div.row",
    names.length > FILTER_FROM && h("input", { ...search, value: filters.get(key) ?? "", oninput }),
    button(t("tick_all"), () => set(matching(), true), "link", { "data-key": `${key}+` }),
    button(t("tick_none"), () => set(names, false), "link", { "data-key": `${key}-` }),
    h("span.about", t(!chosen.length && path.at(-1) === "features" ? "none_ticked" : "n_ticked", chosen.length)),
  );
  return h("div", tools, h("div.ticks", { "data-scroll": key }, boxes));
}

function group(spec, path, context) {
  return fields(Object.keys(spec.fields), spec.fields, path, { ...context, inherited: null, label: undefined });
}

/** The joins. Their `to` and `columns` are those of the other table. */
function groups(spec, path, context) {
  const specs = spec.item.fields;
  const entries = asList(valueAt(path)).map((entry, index) => {
    const own = [...path, index];
    const theirs = entry.table && tableView(entry.table).data?.columns.map((column) => column.name);
    const rare = Object.keys(specs).filter((key) => !["table", "on", "to", "pattern"].includes(key));
    const plain = { ...context, inherited: null };
    const other = { ...plain, columns: theirs || null };
    return h(
      "div.entry",
      fields(["table", "pattern", "on"], specs, own, plain),
      fields(["to"], specs, own, other),
      fold(keyOf(own), t("more"), () => fields(rare, specs, own, other)),
      button(t("remove"), () => edit([[own, null]]), "link"),
    );
  });
  const first = tableNames().find((name) => name && name !== context.table);
  const add = () => edit([[[...path, entries.length], first ? { table: first } : {}]]);
  return h("div", entries, button(t("add"), add, "plain", { "data-key": keyOf(path) }));
}

/** Names of the user's own, each with a value. */
function mapping(spec, path, context) {
  const isGroup = spec.item.type === "group";
  const rows = Object.keys(valueAt(path) ?? {}).map((name) => {
    const build = () => control(spec.item, [...path, name], { ...context, label: name });
    const remove = button(t("remove"), () => edit([[[...path, name], null]]), "link");
    return isGroup ? fold(keyOf([...path, name]), name, () => [build(), remove]) : h("div.pair", h("code", name), build(), remove);
  });
  const [name, value] = ["new_name", "new_value"].map((word) =>
    h("input", { placeholder: t(word), "aria-label": t(word), "data-key": keyOf([...path, word]), "data-draft": "" }),
  );
  const add = () => {
    const entry = [[...path, name.value.trim()], isGroup ? { name: name.value.trim() } : typed(value.value.trim(), spec.item)];
    if (!name.value.trim() || entry[1] === "") return;
    name.value = value.value = "";
    edit([entry]);
  };
  value.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && add());
  return h("div", rows, h("div.pair", name, !isGroup && value, button(t("add"), add, "plain", { "data-key": keyOf(path) })));
}

/** A message, and below it a control for each setting that it asks for. */
export function problem(message, specs, path, context) {
  // A step that has only been begun lacks a setting, which is no fault yet.
  if (/(setting |缺少设置)“(join\.\d+|summarize)\.\w+”( is needed|。)/.test(message)) return h("p.answer", t("unfinished"));
  const isNamed = (key) => new RegExp(`--${key.replaceAll("_", "-")}(?![\\w-])|\`${key}\`|(?<![\\w.])${key} = |(setting |设置)“${key}”`).test(message);
  const asked = Object.keys(specs).filter((key) => key !== "kind" && isNamed(key));
  const rules = specs.columns?.item.fields ?? {};
  const columns = (context.columns ?? []).filter((name) => message.includes(`“${name}”`)).slice(0, 4);
  const ofColumns = Object.keys(rules).filter(isNamed);
  return h(
    "div.problem",
    { role: "alert" },
    h("p", message),
    fields(asked.filter((key) => !(columns.length && ofColumns.includes(key))), specs, path, context),
    ofColumns.length > 0 && columns.map((name) => [h("strong", name), fields(ofColumns, rules, [...path, "columns", name], context)]),
  );
}

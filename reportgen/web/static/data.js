// The screen for the attachments: each table as it was read, with its corrections, joins and summary.
import { button, dropZone, fold, h, table } from "./dom.js";
import { control, fields, problem } from "./fields.js";
import { edit, get, inTurn, post, refresh, store, tableNames, tableView, valueAt } from "./store.js";
import { language, t } from "./words.js";

const COLUMNS_AT_ONCE = 40;
const READING = ["data", "sheet", "header", "blank", "missing"];
const STEPS = ["join", "derive", "filter", "summarize"];
const shown = { name: null, column: null, filter: "", count: COLUMNS_AT_ONCE, isBusy: false };

export function dataScreen() {
  const names = tableNames();
  const zone = dropZone(t(shown.isBusy ? "reading" : "drop_attachments"), addFiles, { multiple: true });
  if (!names.length) return h("section.empty", h("h1", t("start")), h("p", t("start_hint", store.state.folder)), zone, unusedFiles(), examples());
  if (!names.includes(shown.name)) shown.name = names[0];
  const tabs = names.map((name) =>
    button(name || t("main_table"), () => show(name), "item", { "aria-current": String(name === shown.name) }),
  );
  return h("div.split", h("aside", h("h2", t("tables")), tabs, zone, unusedFiles()), tablePanel(shown.name));
}

function show(name) {
  Object.assign(shown, { name, filter: "", count: COLUMNS_AT_ONCE });
  store.onchange();
}

function examples() {
  const open = (name) => inTurn(() => post("example", { name })).then(refresh);
  const buttons = store.state.examples.map((name) => button(t(`example_${name}`), () => open(name)));
  return h("div", h("p", t("or_example")), h("div.row", buttons));
}

/** Files in the folder that no table reads yet. */
function unusedFiles() {
  const text = JSON.stringify(store.state.study);
  const files = Object.keys(store.state.files).filter((name) => !text.includes(name) && !/\.(md|pdf|docx?|png|jpe?g|py)$/i.test(name));
  return files.map((name) => button(t("read_file", name), () => addFiles([name]), "link"));
}

function freeName(wanted, taken) {
  const base = wanted.replace(/[<>:"/\\|?*]/g, "-").trim() || "table";
  let name = base;
  for (let number = 2; taken.includes(name); number++) name = `${base}-${number}`;
  return name;
}

/** Each sheet that holds a table becomes one of the study's tables. */
async function addFiles(files) {
  Object.assign(shown, { isBusy: true });
  store.error = null;
  store.onchange();
  const skipped = [];
  for (const file of files) {
    try {
      const { name } = file instanceof File ? await post("upload", { name: file.name }, file) : { name: file };
      const sheets = Object.entries(await get("sheets", { file: name }));
      const readable = sheets.filter(([, obstacle]) => !obstacle);
      skipped.push(...sheets.map(([, obstacle]) => obstacle).filter(Boolean));
      // With nothing readable, the table is still added, so that its settings can be corrected.
      await edit(() => newTables(name, (readable.length ? readable : sheets.slice(0, 1)).map(([sheet]) => sheet)));
    } catch (error) {
      skipped.push(error.message);
    }
  }
  shown.isBusy = false;
  store.error = skipped.join("\n") || store.error;
  await refresh();
  store.onchange();
}

function newTables(data, sheets) {
  const tables = valueAt(["tables"]) ?? {};
  const taken = Object.keys(tables);
  const isThere = (sheet) => Object.values(tables).some((own) => own.data === data && (own.sheet ?? "") === sheet);
  // A new study is written in the page's language.
  const lang = Object.keys(store.state.study).length ? [] : [[["lang"], language]];
  const added = sheets.filter((sheet) => !isThere(sheet)).map((sheet) => {
    taken.push(freeName(sheets.length > 1 ? sheet : data.replace(/\..*/, ""), taken));
    return [["tables", taken.at(-1)], sheet ? { data, sheet } : { data }];
  });
  return [...lang, ...added];
}

/** The columns that steps can name. While a step is unfinished or has summarized them, the last ones seen. */
const inputColumns = new Map();

function tablePanel(name) {
  const path = name ? ["tables", name] : [];
  const { data, error, isLoading } = tableView(name);
  const own = valueAt(path);
  const columnsOf = (seen) => seen?.columns.map((column) => column.name);
  if (data && !own.summarize && !own.pivot && !isLoading) inputColumns.set(name, columnsOf(data));
  const context = { table: name, columns: inputColumns.get(name) ?? (own.table && columnsOf(tableView(own.table).data)) };
  const specs = store.forms.table;
  const rare = Object.keys(specs).filter((key) => ![...READING, ...STEPS, "columns"].includes(key));
  const derive = () => {
    const made = freeName(`${name}-2`, tableNames());
    edit([[["tables", made], { table: name }]]).then(() => show(made));
  };
  const remove = () => confirm(t(JSON.stringify(store.state.study).includes(`"table":${JSON.stringify(name)}`) ? "sure_used_table" : "sure_table", name)) && edit([[path, null]]);
  return h(
    "section",
    { "aria-busy": String(Boolean(isLoading)) },
    h("div.row", h("h1", name || t("main_table")), name && [button(t("new_from"), derive, "link"), button(t("remove"), remove, "link")]),
    data ? h("p.about", t("size", data.n_rows, data.columns.length), data.header_rows.length > 0 && t("header_in", data.header_rows.join(", "))) : !error && h("p.about", t("reading")),
    [error, ...(data?.questions ?? [])].filter(Boolean).map((message) => problem(message, specs, path, context)),
    data?.notes.length > 0 && h("ul.notes", data.notes.map((note) => h("li", note))),
    h(
      "div.folds",
      fold(`reading ${name}`, t("how_read"), () => [fields(READING, specs, path, context), fold(`rare ${name}`, t("more"), () => fields(rare, specs, path, context))]),
      STEPS.map((key) => fold(`${key} ${name}`, t(`step_${key}`) + (own[key] ? " ✓" : ""), () => stepForm(key, path, context))),
    ),
    data && [columnList(data, path), h("h2", t("first_rows")), preview(data)],
  );
}

function stepForm(key, path, context) {
  const remove = valueAt([...path, key]) && button(t("remove_step"), () => edit([[[...path, key], null]]), "link");
  return [h("p.about", t(`hint_${key}`)), fields([key], store.forms.table, path, context), remove];
}

function matching(data) {
  return data.columns.filter((column) => column.name.toLowerCase().includes(shown.filter.toLowerCase()));
}

function columnList(data, path) {
  const { types, reasons } = store.forms.terms;
  const rules = store.forms.table.columns.item.fields;
  const columns = matching(data);
  const rows = columns.slice(0, shown.count).flatMap((column) => {
    const own = [...path, "columns", column.name];
    const rule = (key, names, fallback) => control(rules[key], [...own, key], { label: `${column.name}: ${t(key)}`, names }, fallback);
    const others = [...new Set(["name", "unit", ...Object.keys(rules)])].filter((key) => !["type", "use"].includes(key));
    const context = { columns: data.columns.map((other) => other.name) };
    const isOpen = shown.column === column.name;
    const toggle = () => {
      shown.column = isOpen ? null : column.name;
      store.onchange();
    };
    const row = [
      h(column.is_used ? "strong" : "span.about", column.name),
      rule("type", types, types[column.type]),
      rule("use", { true: t("use_yes"), false: t("use_no") }, reasons[column.reason]),
      String(column.n_missing),
      h("div.row.tight", bars(column.bars), h("span.about.span", { title: column.span }, column.span)),
      button(t("more"), toggle, "link", { "aria-expanded": String(isOpen), "data-key": JSON.stringify(own) }),
    ];
    return isOpen ? [row, [fields(others, rules, own, context)]] : [row];
  });
  const oninput = (event) => {
    if (event.isComposing) return;
    shown.filter = event.target.value;
    store.onchange();
  };
  const search = { type: "search", value: shown.filter, oninput, placeholder: t("find_column"), "aria-label": t("find_column"), "data-key": "find" };
  const more = () => {
    shown.count += 2 * COLUMNS_AT_ONCE;
    store.onchange();
  };
  const box = h("input", search);
  box.addEventListener("compositionend", oninput);
  return [
    h("div.row", h("h2", t("columns")), data.columns.length > 12 && box),
    table([t("column"), t("type"), t("use"), t("gaps"), t("values"), ""], rows),
    columns.length > shown.count && button(t("show_more", shown.count, columns.length), more),
  ];
}

function bars(counts) {
  const most = Math.max(...counts, 1);
  const each = counts.map((count) => {
    const bar = h("i");
    bar.style.height = `${count ? Math.max((100 * count) / most, 6) : 0}%`;
    return bar;
  });
  return h("span.bars", { role: "img", "aria-label": counts.join(" ") }, each);
}

function preview(data) {
  const columns = matching(data).slice(0, shown.count);
  const places = columns.map((column) => data.columns.indexOf(column));
  return h("div.preview", table(columns.map((column) => column.name), data.rows.map((row) => places.map((place) => row[place]))));
}

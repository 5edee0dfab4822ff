// What the page knows of the server's files, and every way in which it changes them.
import { language, t } from "./words.js";

export const store = { state: null, forms: null, error: null, isOffline: false, onchange() {}, onchangeOutside() {} };

export function address(route, query = {}) {
  return `api/${route}?${new URLSearchParams({ ...query, lang: language })}`;
}

/** The server's response. A failure is thrown, with the server's message and status. */
export async function request(route, query, settings) {
  const response = await fetch(address(route, query), settings).catch(() => null);
  if (!response || response.status === 403) throw Object.assign(new Error(t("offline")), { status: 0 });
  if (response.ok) return response;
  throw Object.assign(new Error((await response.json()).error), { status: response.status });
}

export async function get(route, query) {
  return (await request(route, query)).json();
}

export async function post(route, query, body) {
  return (await request(route, query, { method: "POST", body })).json();
}

function take(state) {
  const isNew = store.isOffline || JSON.stringify(state) !== JSON.stringify(store.state);
  Object.assign(store, { state, isOffline: false });
  if (isNew) store.onchange();
}

let queue = Promise.resolve();

/** Changes and refreshes take turns, so that each edit starts from the version before it. */
export function inTurn(action) {
  queue = queue.then(action).catch((error) => {
    Object.assign(store, error.status === 0 ? { isOffline: true } : { error: error.message });
    store.onchange();
  });
  return queue;
}

export function refresh() {
  return inTurn(async () => {
    const state = await get("state");
    if (store.state && state.version !== store.state.version) store.onchangeOutside();
    take(state);
  });
}

/** Each change is [path, value]. A function gives the changes when their turn has come. */
export function edit(changes) {
  return inTurn(async () => {
    const list = changes instanceof Function ? changes() : changes;
    store.error = null;
    take(await post("edit", {}, JSON.stringify({ changes: list, version: store.state.version })));
  });
}

export function act(route, query) {
  return inTurn(async () => {
    store.error = null;
    take(await post(route, query));
  });
}

/** The study's value at a path. */
export function valueAt(path) {
  return path.reduce((holder, key) => (holder && Object.hasOwn(holder, key) ? holder[key] : undefined), store.state.study);
}

const views = new Map();

/** {data} or {error} of a view. It is fetched anew when `version` changes; till then the last one stands. */
export function view(route, query, version) {
  const key = address(route, query);
  const entry = views.get(key) ?? {};
  views.set(key, entry);
  if (entry.version !== version) {
    Object.assign(entry, { version, isLoading: true });
    const settle = (outcome) => {
      if (entry.version !== version) return;
      Object.assign(entry, { data: null, error: null, isLoading: false }, outcome);
      store.onchange();
    };
    get(route, query).then((data) => settle({ data }), (error) => settle({ error: error.message }));
  }
  return entry;
}

/** How a named table is read; "" is the table at the top of the study. Questions do not change that. */
export function tableView(name) {
  const { questions, ...rest } = store.state.study;
  return view("table", { name }, JSON.stringify([rest, store.state.files]));
}

export function tableNames() {
  const { study } = store.state;
  return [...(study.data && (study.target || study.sheet || !study.tables) ? [""] : []), ...Object.keys(study.tables ?? {})];
}

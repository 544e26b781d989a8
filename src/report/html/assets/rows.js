// Sorts and filters the table of rows, and opens a row's detail. What a table shows is kept in the browser's
// history, so that going back and reloading restore the controls and the rows together.
/* global all, one, drawCharts */

const FIRST_ROWS = 15;
const MORE_ROWS = 200;

/** @typedef {{search: string, only: string, limit: number, column: number, sign: number, open: string[]}} TableState */

/** @param {HTMLElement} row */
function detailOf(row) {
  return /** @type {HTMLTemplateElement} */ (one(row, "template")).content;
}

/**
 * @param {HTMLElement} row
 * @param {boolean} open
 */
function setOpen(row, open) {
  if (open === row.classList.contains("open")) return;
  row.classList.toggle("open", open);
  all(row, ".detail").forEach((detail) => detail.remove());
  one(row, "button").setAttribute("aria-expanded", String(open));
  if (!open) return;
  row.append(detailOf(row).cloneNode(true));
  drawCharts(row);
  for (const listing of all(row, ".listing")) {
    const [hot] = all(listing, ".hot");
    if (hot) listing.scrollTop = hot.offsetTop - 80;
  }
}

class RowTable {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.table = one(root, "table");
    this.headers = all(this.table, "thead th");
    this.search = /** @type {HTMLInputElement} */ (one(root, "input"));
    this.only = /** @type {HTMLSelectElement} */ (one(root, "select"));
    this.rows = all(this.table, "tbody").map((element) => ({
      element,
      names: [one(element, "button"), ...all(detailOf(element), ".facts code")].map((name) => name.textContent)
        .concat(String(element.dataset.members)).join("\n").toLowerCase(),
    }));
    this.order = "0 -1";
    const open = all(this.table, "tbody.fail").slice(0, 1).map((worst) => worst.id);
    /** @type {TableState} */
    this.state = { search: "", only: "", limit: FIRST_ROWS, column: 0, sign: -1, open };
  }

  sort() {
    const { column, sign } = this.state;
    if (this.order === `${column} ${sign}`) return;
    this.order = `${column} ${sign}`;
    this.headers.forEach((other) => other.removeAttribute("aria-sort"));
    this.headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const keyed = this.rows.map((row) => ({
      row, key: Number(one(row.element, "tr").children[column].getAttribute("data-sort") || NaN),
    }));
    keyed.sort((a, b) => column === 1 ? sign * a.row.names.localeCompare(b.row.names)
      : Number(isNaN(a.key)) - Number(isNaN(b.key)) || sign * (a.key - b.key) || 0);
    this.rows = keyed.map(({ row }) => row);
    this.table.append(...this.rows.map((row) => row.element));
  }

  matching() {
    const { search, only } = this.state;
    const words = search.toLowerCase().split(/\s+/);
    return this.rows.filter(({ element, names }) =>
      words.every((word) => names.includes(word)) && (!only || element.classList.contains(only)))
      .map(({ element }) => element);
  }

  /** @param {Partial<TableState>} change */
  show(change) {
    const { search, only, limit, open } = Object.assign(this.state, change);
    if (this.search.value !== search) this.search.value = search;
    this.only.value = only;
    this.sort();
    const found = this.matching();
    const shown = new Set(found.filter((row, place) => place < limit || open.includes(row.id)));
    for (const { element } of this.rows) {
      element.hidden = !shown.has(element);
      setOpen(element, !element.hidden && open.includes(element.id));
    }
    one(this.root, "[role=status]").textContent =
      found.length ? `${shown.size} of ${found.length} shown` : "no row matches";
    one(this.root, ".more").hidden = found.length <= shown.size;
  }

  /** @param {Partial<TableState>} change */
  update(change) {
    this.show(change);
    remember();
  }

  /** @param {string} hash */
  reveal(hash) {
    const row = this.rows.map(({ element }) => element).find((element) => `#${element.id}` === hash);
    if (!row) return;
    const open = [...new Set([...this.state.open, row.id])];
    this.update(this.matching().includes(row) ? { open } : { open, search: "", only: "" });
    row.scrollIntoView();
    one(row, "button").focus({ preventScroll: true });
  }

  listen() {
    this.search.addEventListener("input", () => this.update({ search: this.search.value }));
    this.only.addEventListener("change", () => this.update({ only: this.only.value }));
    one(this.root, ".more").addEventListener("click", () => this.update({ limit: this.state.limit + MORE_ROWS }));
    this.headers.forEach((header, column) => all(header, "button").forEach((button) =>
      button.addEventListener("click", () =>
        this.update({ column, sign: column === this.state.column ? -this.state.sign : column === 1 ? 1 : -1 }))));
    for (const { element } of this.rows)
      one(element, "tr").addEventListener("click", (event) => {
        if (event.target instanceof HTMLAnchorElement) return;
        const others = this.state.open.filter((id) => id !== element.id);
        this.update({ open: element.classList.contains("open") ? others : [...others, element.id] });
      });
  }
}

const rowTables = all(document, ".rows").map((root) => new RowTable(root));

function remember() {
  try {
    history.replaceState(rowTables.map((table) => table.state), "");
  } catch (refused) {
    // A sandboxed viewer keeps no state, and Safari limits how often it may change.
  }
}

function restore() {
  const states = Array.isArray(history.state) ? history.state : [];
  rowTables.forEach((table, i) => table.show(states[i] || {}));
  if (!states.length) rowTables.forEach((table) => table.reveal(location.hash));
  remember();
}

rowTables.forEach((table) => table.listen());
restore();
addEventListener("popstate", restore);
addEventListener("pageshow", () => rowTables.forEach((table) => table.show({})));
for (const link of all(document, "a.name"))
  link.addEventListener("click", () =>
    setTimeout(() => rowTables.forEach((table) => table.reveal(String(link.getAttribute("href"))))));

addEventListener("keydown", (event) => {
  const next = rowTables.find((table) => table.root.getBoundingClientRect().bottom > 0) || rowTables[0];
  if (event.key !== "/" || event.target instanceof HTMLInputElement || !next) return;
  event.preventDefault();
  next.search.focus();
});

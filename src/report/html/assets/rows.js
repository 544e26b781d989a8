// Sorts and filters the table of rows, and opens a row's detail.
/* global all, one, drawCharts */

const FIRST_ROWS = 15;
const MORE_ROWS = 200;

/** @param {HTMLElement} row */
function detailOf(row) {
  return /** @type {HTMLTemplateElement} */ (one(row, "template")).content;
}

/**
 * @param {HTMLElement} row
 * @param {boolean} open
 */
function setOpen(row, open) {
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
    this.verdict = /** @type {HTMLSelectElement} */ (one(root, "select"));
    this.rows = all(this.table, "tbody").map((element) => ({
      element,
      names: [one(element, "button"), ...all(detailOf(element), ".facts code")]
        .map((name) => name.textContent).join("\n").toLowerCase(),
    }));
    this.limit = FIRST_ROWS;
  }

  filter() {
    const words = this.search.value.toLowerCase().split(/\s+/);
    let found = 0;
    for (const { element, names } of this.rows) {
      const matches = words.every((word) => names.includes(word)) &&
        (!this.verdict.value || element.classList.contains(this.verdict.value));
      element.hidden = !matches || ++found > this.limit;
    }
    one(this.root, "[role=status]").textContent =
      found ? `${Math.min(found, this.limit)} of ${found} shown` : "no row matches";
    one(this.root, ".more").hidden = found <= this.limit;
  }

  /** @param {number} column */
  sort(column) {
    const header = this.headers[column];
    const byName = column === 1;
    const before = header.getAttribute("aria-sort");
    const sign = (before ? before === "descending" : byName) ? 1 : -1;
    this.headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const keyed = this.rows.map((row) => ({
      row, key: Number(one(row.element, "tr").children[column].getAttribute("data-sort") || NaN),
    }));
    keyed.sort((a, b) => byName ? sign * a.row.names.localeCompare(b.row.names)
      : Number(isNaN(a.key)) - Number(isNaN(b.key)) || sign * (a.key - b.key) || 0);
    this.rows = keyed.map(({ row }) => row);
    this.table.append(...this.rows.map((row) => row.element));
    this.filter();
  }

  /** @param {string} hash */
  reveal(hash) {
    const row = this.rows.find(({ element }) => `#${element.id}` === hash);
    if (!row) return;
    row.element.hidden = false;
    setOpen(row.element, true);
    row.element.scrollIntoView();
    one(row.element, "button").focus({ preventScroll: true });
  }

  listen() {
    this.search.addEventListener("input", () => this.filter());
    this.verdict.addEventListener("change", () => this.filter());
    one(this.root, ".more").addEventListener("click", () => {
      this.limit += MORE_ROWS;
      this.filter();
    });
    this.headers.forEach((header, column) =>
      all(header, "button").forEach((button) => button.addEventListener("click", () => this.sort(column))));
    for (const { element } of this.rows)
      one(element, "tr").addEventListener("click", () => setOpen(element, !element.querySelector(".detail")));
    for (const link of all(document, "a.name"))
      link.addEventListener("click", () => setTimeout(() => this.reveal(String(link.getAttribute("href")))));
  }
}

const rowTables = all(document, ".rows").map((root) => new RowTable(root));
for (const table of rowTables) {
  table.listen();
  table.filter();
  all(table.table, "tbody.fail").slice(0, 1).forEach((worst) => setOpen(worst, true));
  table.reveal(location.hash);
}

addEventListener("keydown", (event) => {
  const next = rowTables.find((table) => table.root.getBoundingClientRect().bottom > 0) || rowTables[0];
  if (event.key !== "/" || event.target instanceof HTMLInputElement || !next) return;
  event.preventDefault();
  next.search.focus();
});

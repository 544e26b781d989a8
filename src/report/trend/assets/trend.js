// The charts' cards, and the search and the choices that select them.
/* global one, showValue, drawTrend, readSeries */
"use strict";

/** @typedef {{name: string, unit: string, rows: (TrendRow | null)[]}} TrendMetric */
/** @typedef {{name: string, points: TrendPoint[], metrics: TrendMetric[]}} TrendWorkload */

const CARDS_AT_ONCE = 48;

/**
 * @param {number} value
 * @param {string} unit
 */
function showFigure(value, unit) {
  return isNaN(value) ? "absent" : showValue(value, unit) + (unit === "ns" ? "" : ` ${unit}`);
}

/**
 * @param {HTMLElement} readout
 * @param {TrendRow} row
 * @param {TrendPoint} point
 * @param {number} run
 * @param {string} figure
 */
function readOut(readout, row, point, run, figure) {
  const name = document.createElement(point.link ? "a" : "span");
  if (point.link) name.setAttribute("href", point.link);
  name.setAttribute("rel", "noreferrer");
  name.textContent = point.name;
  const moves = row.moves.filter((move) => move.to === run).map(({ creep, change, standing, detail }) =>
    `. ${creep ? "Creep" : "Step"} ${change}, ${standing}${detail ? `: ${detail}` : ""}`);
  readout.replaceChildren(`${figure} at `, name, point.day ? `, ${point.day}` : "", ...moves);
}

/**
 * The run that a key leads to, or undefined.
 * @param {string} key
 * @param {number} run
 * @param {number} count
 * @param {number[]} marked in order
 */
function runAfterKey(key, run, count, marked) {
  /** @type {Record<string, number | undefined>} */
  const targets = {
    ArrowLeft: Math.max(0, run - 1),
    ArrowRight: Math.min(count - 1, run + 1),
    Home: 0,
    End: count - 1,
    n: marked.find((other) => other > run),
    p: marked.filter((other) => other < run).pop(),
  };
  return targets[key];
}

/**
 * @param {TrendRow} row
 * @param {TrendPoint[]} points
 * @param {string} unit
 */
function makeCard(row, points, unit) {
  const template = /** @type {HTMLTemplateElement} */ (one(document, "#card"));
  const card = one(document.importNode(template.content, true), "article");
  const [plot, readout] = [one(card, ".plot"), one(card, ".readout")];
  const values = readSeries(row.values);
  const level = row.levels[row.levels.length - 1];
  const now = level.to === points.length - 1 ? `${showFigure(level.last, unit)} now` : "not in the newest run";
  one(card, "code").textContent = one(card, "h3").title = row.name;
  one(card, ".now").textContent = row.noise ? `${now}, noise ${(100 * row.noise).toFixed(1)}%` : now;
  plot.setAttribute("aria-label", `${row.name}: ${row.moves.map((move) => move.change).join(", ") || "no change"}`);

  /** @type {ReturnType<typeof drawTrend> | undefined} */
  let chart;
  const marked = row.moves.map((move) => move.to).sort((a, b) => a - b);
  let run = row.moves.filter((move) => move.notable).reduce((last, move) => Math.max(last, move.to), 0) || level.to;
  /** @param {number} chosen */
  const choose = (chosen) => {
    run = chosen;
    if (chart) chart.mark(run);
    readOut(readout, row, points[run], run, showFigure(values[run], unit));
  };
  choose(run);
  new ResizeObserver(() => {
    if (!plot.clientWidth) return;
    chart = drawTrend(plot, row, points, unit);
    chart.mark(run);
  }).observe(plot);
  /** @param {PointerEvent} event */
  const point = (event) => {
    if (!chart) return;
    const x = event.clientX - plot.getBoundingClientRect().left;
    const [from, to] = [chart.runAt(x - 4), chart.runAt(x + 4)];
    choose(marked.find((other) => other >= from && other <= to) || chart.runAt(x));
  };
  plot.addEventListener("pointermove", point);
  plot.addEventListener("pointerdown", point);
  plot.addEventListener("keydown", (event) => {
    const target = runAfterKey(event.key, run, points.length, marked);
    if (typeof target !== "number" || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    choose(target);
  });
  return card;
}

/**
 * Totals first, then the rows that moved, the latest first, then the largest.
 * @param {TrendRow} row
 */
function cardOrder(row) {
  const latest = row.moves.reduce((last, move) => (move.notable ? Math.max(last, move.to) : last), 0);
  return [row.whole, latest, row.levels[row.levels.length - 1].last];
}

/**
 * @param {HTMLSelectElement} select
 * @param {{name: string}[]} choices
 */
function offer(select, choices) {
  select.replaceChildren(...choices.map(({ name }) => new Option(name)));
  select.disabled = choices.length < 2;
}

class TrendCards {
  constructor() {
    /** @type {TrendWorkload[]} */
    this.workloads = JSON.parse(one(document, "#data").textContent || "");
    this.search = /** @type {HTMLInputElement} */ (one(document, "#search"));
    this.onlyMoved = /** @type {HTMLInputElement} */ (one(document, "#only-moved"));
    this.workload = /** @type {HTMLSelectElement} */ (one(document, "#workload"));
    this.metric = /** @type {HTMLSelectElement} */ (one(document, "#metric"));
    this.cards = one(document, "#cards");
    /** @type {{row: TrendRow, index: number, order: number[]}[]} */
    this.chosen = [];
    offer(this.workload, this.workloads);
  }

  /**
   * @param {number} workload
   * @param {number} metric
   */
  turnTo(workload, metric) {
    this.workload.selectedIndex = workload;
    offer(this.metric, this.workloads[workload].metrics);
    this.metric.selectedIndex = metric;
    this.select();
  }

  select() {
    const words = this.search.value.toLowerCase().split(/\s+/);
    const rows = this.workloads[this.workload.selectedIndex].metrics[this.metric.selectedIndex].rows
      .flatMap((row, index) => (row ? [{ row, index, order: cardOrder(row) }] : []));
    this.chosen = rows.filter(({ row, order }) => (order[1] || !this.onlyMoved.checked) &&
      words.every((word) => [row.name, ...row.rawNames].some((name) => name.toLowerCase().includes(word))));
    this.chosen.sort((a, b) => b.order[0] - a.order[0] || b.order[1] - a.order[1] || b.order[2] - a.order[2]);
    one(document, "#count").textContent = `${this.chosen.length} of ${rows.length} rows`;
    this.cards.replaceChildren();
    this.showUpTo(CARDS_AT_ONCE);
  }

  /** @param {number} count */
  showUpTo(count) {
    const [workload, metric] = [this.workload.selectedIndex, this.metric.selectedIndex];
    const { points, metrics } = this.workloads[workload];
    for (const { row, index } of this.chosen.slice(this.cards.children.length, count)) {
      const card = makeCard(row, points, metrics[metric].unit);
      card.id = `chart-${workload}-${metric}-${index}`;
      this.cards.append(card);
    }
    one(document, "#more").hidden = this.cards.children.length >= this.chosen.length;
  }

  showMore() {
    const first = this.cards.children.length;
    this.showUpTo(first + CARDS_AT_ONCE);
    one(this.cards.children[first], ".plot").focus();
  }

  /** @param {string} hash */
  goTo(hash) {
    const [workload, metric, index] = (/^#chart-(\d+)-(\d+)-(\d+)$/.exec(hash) || []).slice(1).map(Number);
    const named = this.workloads[workload] && this.workloads[workload].metrics[metric];
    if (!named || !named.rows[index]) return;
    this.search.value = "";
    this.onlyMoved.checked = false;
    this.turnTo(workload, metric);
    this.showUpTo(this.chosen.findIndex((each) => each.index === index) + 1);
    one(this.cards, hash).scrollIntoView({ block: "center" });
    one(this.cards, `${hash} .plot`).focus({ preventScroll: true });
  }
}

function startTrend() {
  const view = new TrendCards();
  view.workload.addEventListener("change", () => view.turnTo(view.workload.selectedIndex, 0));
  view.metric.addEventListener("change", () => view.select());
  view.search.addEventListener("input", () => view.select());
  view.onlyMoved.addEventListener("change", () => view.select());
  one(document, "#more").addEventListener("click", () => view.showMore());
  // The card that a link names may not have been made yet.
  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest(".move a");
    if (!(link instanceof HTMLAnchorElement)) return;
    event.preventDefault();
    history.pushState(null, "", link.hash);
    view.goTo(link.hash);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === view.search) return;
    event.preventDefault();
    view.search.focus();
  });
  addEventListener("hashchange", () => view.goTo(location.hash));
  view.turnTo(0, 0);
  view.goTo(location.hash);
}

startTrend();

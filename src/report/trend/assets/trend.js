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
  const moves = row.moves.filter((move) => move.to === run)
    .map((move) => `. ${move.creep ? "Creep" : "Step"} ${move.change}, ${move.standing}${move.detail ? `: ${move.detail}` : ""}`);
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
    chart?.mark(run);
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
    choose(marked.find((other) => other >= from && other <= to) ?? chart.runAt(x));
  };
  plot.addEventListener("pointermove", point);
  plot.addEventListener("pointerdown", point);
  plot.addEventListener("keydown", (event) => {
    const target = event.ctrlKey || event.metaKey || event.altKey ? undefined : runAfterKey(event.key, run, points.length, marked);
    if (typeof target !== "number") return;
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

function startTrend() {
  /** @type {TrendWorkload[]} */
  const workloads = JSON.parse(one(document, "#data").textContent || "");
  const [search, onlyMoved] = ["#search", "#only-moved"].map((id) => /** @type {HTMLInputElement} */ (one(document, id)));
  const [workload, metric] = ["#workload", "#metric"].map((id) => /** @type {HTMLSelectElement} */ (one(document, id)));
  const [cards, more] = [one(document, "#cards"), one(document, "#more")];
  /** @type {{row: TrendRow, index: number, order: number[]}[]} */
  let chosen = [];

  /**
   * @param {HTMLSelectElement} select
   * @param {{name: string}[]} choices
   */
  const offer = (select, choices) => {
    select.replaceChildren(...choices.map(({ name }) => new Option(name)));
    select.disabled = choices.length < 2;
  };
  /** @param {number} count */
  const showUpTo = (count) => {
    const { points, metrics } = workloads[workload.selectedIndex];
    for (const { row, index } of chosen.slice(cards.children.length, count)) {
      const card = makeCard(row, points, metrics[metric.selectedIndex].unit);
      card.id = `chart-${workload.selectedIndex}-${metric.selectedIndex}-${index}`;
      cards.append(card);
    }
    more.hidden = cards.children.length >= chosen.length;
  };
  const select = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const rows = workloads[workload.selectedIndex].metrics[metric.selectedIndex].rows
      .flatMap((row, index) => (row ? [{ row, index, order: cardOrder(row) }] : []));
    chosen = rows.filter(({ row, order }) => (order[1] || !onlyMoved.checked) &&
      words.every((word) => [row.name, ...row.rawNames].some((name) => name.toLowerCase().includes(word))));
    chosen.sort((a, b) => b.order[0] - a.order[0] || b.order[1] - a.order[1] || b.order[2] - a.order[2]);
    one(document, "#count").textContent = `${chosen.length} of ${rows.length} rows`;
    cards.replaceChildren();
    showUpTo(CARDS_AT_ONCE);
  };
  /** @param {string} hash */
  const goToChart = (hash) => {
    const [inWorkload, inMetric, index] = (/^#chart-(\d+)-(\d+)-(\d+)$/.exec(hash) || []).slice(1).map(Number);
    if (!workloads[inWorkload]?.metrics[inMetric]?.rows[index]) return;
    workload.selectedIndex = inWorkload;
    offer(metric, workloads[inWorkload].metrics);
    metric.selectedIndex = inMetric;
    search.value = "";
    onlyMoved.checked = false;
    select();
    showUpTo(chosen.findIndex((each) => each.index === index) + 1);
    one(cards, hash).scrollIntoView({ block: "center" });
    one(cards, `${hash} .plot`).focus({ preventScroll: true });
  };

  offer(workload, workloads);
  offer(metric, workloads[0].metrics);
  workload.addEventListener("change", () => {
    offer(metric, workloads[workload.selectedIndex].metrics);
    select();
  });
  for (const control of [search, onlyMoved, metric]) control.addEventListener(control === metric ? "change" : "input", select);
  more.addEventListener("click", () => {
    const first = cards.children.length;
    showUpTo(first + CARDS_AT_ONCE);
    one(cards.children[first], ".plot").focus();
  });
  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest('a[href^="#chart-"]');
    if (!(link instanceof HTMLAnchorElement)) return;
    event.preventDefault();
    history.pushState(null, "", link.hash);
    goToChart(link.hash);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search) return;
    event.preventDefault();
    search.focus();
  });
  addEventListener("hashchange", () => goToChart(location.hash));
  select();
  goToChart(location.hash);
}

startTrend();

// Draws the charts whose numbers charts.c and roofline.c put in data-values.
/* global all, one, showValue, roundTicks, drawRoofline */
/* exported drawCharts */

const SIDES = ["baseline", "candidate"];

/** @typedef {{at: (value: number) => number, ticks: number[], step?: number}} Axis */

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {string} [text]
 */
function draw(parent, tag, attributes, text) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, String(value));
  if (text) shape.textContent = text;
  return parent.appendChild(shape);
}

/**
 * @param {number[]} range of values
 * @param {number[]} pixels where they go
 * @param {number} tickCount
 * @returns {Axis}
 */
function linearAxis([low, high], [from, to], tickCount) {
  const { step, values } = roundTicks(low, high, tickCount);
  return { at: (value) => from + ((value - low) / (high - low)) * (to - from), ticks: values, step };
}

/**
 * @param {number[]} range
 * @param {number[]} pixels
 * @param {number} tickCount
 * @returns {Axis}
 */
function logAxis([low, high], [from, to], tickCount) {
  const decades = Math.log10(high / low);
  const factors = decades * 3 <= tickCount ? [1, 2, 5] : decades * 2 <= tickCount ? [1, 3] : [1];
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power += Math.ceil(decades / tickCount))
    ticks.push(...factors.map((factor) => factor * 10 ** power).filter((tick) => tick >= low && tick <= high));
  return { at: (value) => from + (Math.log10(value / low) / decades) * (to - from), ticks };
}

class Chart {
  /**
   * @param {HTMLElement} holder
   * @param {number} height
   */
  constructor(holder, height) {
    this.unit = holder.dataset.unit || "";
    this.axisName = holder.dataset.axis || "";
    this.left = 64;
    this.right = Math.max(240, holder.clientWidth) - 24;
    this.top = 24;
    this.bottom = height - 22;
    this.across = (this.right - this.left) / 80;
    const caption = one(holder.parentNode || holder, "figcaption").textContent || "";
    holder.replaceChildren();
    this.svg = draw(holder, "svg", { "viewBox": `0 0 ${this.right + 24} ${height}`, "role": "img" });
    this.svg.setAttribute("aria-label", caption);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {string} text
   * @param {string} style
   */
  label(x, y, text, style) {
    return draw(this.svg, "text", { x, y, class: style }, text);
  }

  /**
   * @param {Axis} axis
   * @param {(tick: number) => string} show
   */
  columns(axis, show) {
    for (const tick of axis.ticks) {
      draw(this.svg, "path", { class: "grid", d: `M${axis.at(tick)} ${this.top}V${this.bottom + 4}` });
      this.label(axis.at(tick), this.bottom + 16, show(tick), "middle");
    }
  }

  /**
   * @param {Axis} axis
   * @param {(tick: number) => string} show
   */
  rows(axis, show) {
    for (const tick of axis.ticks) {
      draw(this.svg, "path", { class: "grid", d: `M${this.left} ${axis.at(tick)}H${this.right}` });
      this.label(this.left - 6, axis.at(tick) + 4, show(tick), "end");
    }
  }

  /**
   * The baseline's points are rings, so that the sides differ in more than colour.
   * @param {number} side
   * @param {number} cx
   * @param {number} cy
   * @param {string} [tooltip]
   */
  dot(side, cx, cy, tooltip) {
    const dot = draw(this.svg, "circle", { class: SIDES[side], cx, cy, r: 3.2 });
    if (tooltip) draw(dot, "title", {}, tooltip);
  }

  legend() {
    SIDES.forEach((name, side) => {
      this.dot(side, this.right - 150 + 80 * side, 9);
      this.label(this.right - 142 + 80 * side, 13, name, "");
    });
  }
}

/**
 * @param {HTMLElement} holder
 * @param {number[][]} values
 */
function drawHistogram(holder, [[low, high, logarithmic], ...sides]) {
  const chart = new Chart(holder, 176);
  const x = (logarithmic ? logAxis : linearAxis)([low, high], [chart.left, chart.right], chart.across);
  chart.top = 6;
  chart.columns(x, (tick) => showValue(tick, chart.unit, x.step));
  const strip = (chart.bottom - chart.top) / 2;
  sides.forEach(([median, ...bins], side) => {
    const floor = chart.top + strip * (side + 1);
    const width = (chart.right - chart.left) / bins.length;
    draw(chart.svg, "path", { class: "grid", d: `M${chart.left} ${floor}H${chart.right}` });
    chart.label(chart.left - 6, floor - 4, SIDES[side], "end");
    bins.forEach((percent, bin) => {
      if (!percent) return;
      const height = Math.max(2, (percent / Math.max(...bins)) * (strip - 22));
      const bar = draw(chart.svg, "rect", {
        class: SIDES[side], x: chart.left + bin * width, y: floor - height, width: width - 1, height,
      });
      draw(bar, "title", {}, `${percent.toPrecision(2)}% of the calls`);
    });
    if (!bins.length) return;
    const flips = x.at(median) > chart.right - 110;
    draw(chart.svg, "path", { class: "median", d: `M${x.at(median)} ${floor}v${7 - strip}` });
    chart.label(x.at(median) + (flips ? -5 : 5), floor - strip + 16, `median ${showValue(median, chart.unit)}`,
      flips ? "strong end" : "strong");
  });
}

/**
 * @param {HTMLElement} holder
 * @param {number[][]} lines
 */
function drawLines(holder, lines) {
  const chart = new Chart(holder, 176);
  const last = Math.max(2, ...lines.map((line) => line[1]));
  const x = linearAxis([1, last], [chart.left + 10, chart.right - 10], Math.min(chart.across, last - 1));
  const highest = Math.max(...lines.map((line) => Math.max(...line.slice(2)))) || 1;
  const y = linearAxis([0, highest * 1.08], [chart.bottom, chart.top], 5);
  chart.rows(y, (tick) => showValue(tick, chart.unit, y.step));
  chart.columns(x, (tick) => `${chart.axisName} ${Math.round(tick)}`);
  chart.legend();
  for (const [side, end, ...values] of lines) {
    const positions = values.map((_, i) => 1 + (i * (end - 1)) / Math.max(1, values.length - 1));
    const points = values.map((value, i) => `${x.at(positions[i])},${y.at(value)}`).join(" ");
    draw(chart.svg, "polyline", { class: SIDES[side], points });
    if (values.length > 1 && last * lines.length > 80) continue;
    values.forEach((value, i) => chart.dot(side, x.at(positions[i]), y.at(value),
      `${SIDES[side]}, ${chart.axisName} ${Math.round(positions[i])}: ${showValue(value, chart.unit)}`));
  }
}

/** @type {Record<string, (holder: HTMLElement, values: number[][]) => void>} */
const PAINTERS = { histogram: drawHistogram, lines: drawLines, roofline: drawRoofline };

/** @param {ParentNode} root */
function drawCharts(root) {
  for (const holder of all(root, "[data-chart]"))
    PAINTERS[String(holder.dataset.chart)](holder, JSON.parse(String(holder.dataset.values)));
}

/**
 * A finger cannot hover, so a tap shows the nearest mark's tooltip under its chart.
 * @param {MouseEvent} event
 */
function readNearestMark(event) {
  const holder = event.target instanceof Element && event.target.closest("[data-chart]");
  if (!holder) return;
  const marks = all(holder, "title").map((title) => {
    const box = (title.parentElement || title).getBoundingClientRect();
    const across = Math.max(0, box.left - event.clientX, event.clientX - box.right);
    return { title, distance: Math.hypot(across, Math.max(0, box.top - event.clientY, event.clientY - box.bottom)) };
  }).filter(({ distance }) => distance < 24).sort((a, b) => a.distance - b.distance);
  one(holder.parentNode || holder, ".tapped").textContent = marks.length ? marks[0].title.textContent : "";
}

drawCharts(document);
document.addEventListener("click", readNearestMark);
addEventListener("resize", () => drawCharts(document));
document.addEventListener("toggle", (event) => drawCharts(/** @type {HTMLElement} */ (event.target)), true);

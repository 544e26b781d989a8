// Draws the roofline. Its kernels take their names from the key under it.
/* global all, showValue, draw, logAxis, Chart, SIDES */
/* exported drawRoofline */

/** @typedef {{index: number, side: number, intensity: number, speed: number}} RoofPoint */

/** @param {number} value */
function showPlain(value) {
  return Number(value.toPrecision(3)).toLocaleString("en", { maximumSignificantDigits: 3 });
}

/** Gives each label the nearest place that nothing else has. */
class LabelPlacer {
  /** @param {Chart} chart */
  constructor(chart) {
    this.chart = chart;
    /** @type {number[][]} left, top, right and bottom */
    this.taken = [];
  }

  /** @param {number[]} box */
  isFree([left, top, right, bottom]) {
    const { chart } = this;
    return left >= chart.left && right <= chart.right + 20 && top >= chart.top - 6 && bottom <= chart.bottom &&
      !this.taken.some((other) => left < other[2] && right > other[0] && top < other[3] && bottom > other[1]);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {string} text
   * @param {string} style
   * @returns {boolean} whether there was room
   */
  place(x, y, text, style) {
    const label = /** @type {SVGTextElement} */ (this.chart.label(0, 0, text, style));
    const width = label.getComputedTextLength();
    for (const lines of [0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6, 7, -7])
      for (const left of [x + 9, x - 9 - width]) {
        const middle = y + 14 * lines;
        const box = [left - 1, middle - 7, left + width + 1, middle + 7];
        if (!this.isFree(box)) continue;
        this.taken.push(box);
        label.setAttribute("x", String(left));
        label.setAttribute("y", String(middle + 4));
        if (lines && style.includes("kernel"))
          draw(this.chart.svg, "path", { class: "leader", d: `M${x} ${y}L${x + (left > x ? 8 : -8)} ${middle}` });
        return true;
      }
    label.remove();
    return false;
  }
}

/**
 * @param {Chart} chart
 * @param {Axis} x
 * @param {Axis} y
 */
function drawRoofAxes(chart, x, y) {
  const [across, up] = [(chart.left + chart.right) / 2, (chart.top + chart.bottom) / 2];
  chart.rows(y, showPlain);
  chart.columns(x, showPlain);
  chart.label(across, chart.bottom + 34, "Arithmetic intensity (FLOP a byte)", "strong middle");
  chart.label(12, up, "Speed (GFLOP/s)", "strong middle").setAttribute("transform", `rotate(-90 12 ${up})`);
  chart.legend();
}

/**
 * @param {LabelPlacer} placer
 * @param {(RoofPoint & {x: number, y: number})[]} points of the kernels in the key
 * @param {string[]} names
 */
function drawRoofKernels(placer, points, names) {
  const { chart } = placer;
  const letters = Math.min(36, Math.floor((chart.right - chart.left) / 20));
  points.forEach((point, i) => {
    const next = points[i + 1];
    const name = names[point.index].replace(/^void /, "");
    if (next && next.index === point.index) {
      draw(chart.svg, "path", { class: "median", d: `M${point.x} ${point.y}L${next.x} ${next.y}` });
    } else {
      const number = String(point.index + 1);
      const short = name.length > letters ? `${name.slice(0, letters - 1)}\u2026` : name;
      if (!placer.place(point.x, point.y, `${number} ${short}`, "strong kernel"))
        placer.place(point.x, point.y, number, "strong kernel");
    }
    chart.dot(point.side, point.x, point.y, `${name}, ${SIDES[point.side]}: ${showPlain(point.speed)} GFLOP/s at ` +
      `${showValue(point.intensity, "")} FLOP a byte`);
  });
}

/**
 * @param {HTMLElement} holder
 * @param {number[][]} values
 */
function drawRoofline(holder, [[peakBandwidth, numbered, ...roofs], ...kernels]) {
  const chart = new Chart(holder, 420);
  const placer = new LabelPlacer(chart);
  chart.left = 72;
  chart.bottom -= 18;
  const points = kernels.flatMap((kernel, index) =>
    SIDES.map((_, side) => ({ index, side, intensity: kernel[2 * side], speed: kernel[2 * side + 1] })))
    .filter((point) => point.speed > 0);
  const bandwidth = peakBandwidth || Math.max(...points.map((point) => point.speed / point.intensity));
  const intensities = [...roofs.map((speed) => speed / bandwidth), ...points.map((point) => point.intensity)];
  const [low, high] = [Math.min(...intensities) / 8, Math.max(...intensities) * 8];
  const speeds = [...roofs, low * bandwidth, ...points.map((point) => point.speed)];
  const x = logAxis([low, high], [chart.left, chart.right], chart.across * 1.4);
  const y = logAxis([Math.min(...speeds) / 2, Math.max(...speeds) * 2.5], [chart.bottom, chart.top], 9);
  drawRoofAxes(chart, x, y);

  const placed = points.map((point) => ({ ...point, x: x.at(point.intensity), y: y.at(point.speed) }));
  const named = placed.filter(({ index }) => index < numbered);
  placer.taken = named.map((point) => [point.x - 5, point.y - 5, point.x + 5, point.y + 5]);
  placer.taken.push(...roofs.map((speed) => [x.at(speed / bandwidth), y.at(speed), chart.right, y.at(speed) + 1]));
  const foot = y.at(low * bandwidth);
  const rise = (y.at(10 * low * bandwidth) - foot) / (x.at(10 * low) - chart.left);
  String(holder.dataset.roofs).split(",").forEach((name, i) => {
    const top = y.at(roofs[i]);
    const ridge = x.at(roofs[i] / bandwidth);
    draw(chart.svg, "path", { class: "roof", d: `M${chart.left} ${foot}L${ridge} ${top}H${chart.right}` });
    placer.place(chart.right + 9, top - 9, `${name} ${showPlain(roofs[i])} GFLOP/s`, "limit");
  });
  const slope = `memory ${peakBandwidth ? "peak" : "best"} ${showPlain(bandwidth)} GB/s`;
  chart.label(chart.left + 10, foot - 6, slope, "limit")
    .setAttribute("transform", `rotate(${Math.atan(rise) * 180 / Math.PI} ${chart.left} ${foot})`);
  for (const point of placed.filter(({ index, side }) => index >= numbered && side))
    draw(chart.svg, "circle", { class: "minor", cx: point.x, cy: point.y, r: 2 });
  const key = all(holder.closest(".card") || holder, ".key .name");
  drawRoofKernels(placer, named, key.map((link) => String(link.textContent)));
}

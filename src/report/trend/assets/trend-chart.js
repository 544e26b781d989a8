// One row's chart: its runs, its levels with their noise, and its steps.
/* global showValue, roundTicks */
/* exported drawTrend, readSeries */
"use strict";

/** @typedef {{from: number, to: number, first: number, last: number}} TrendLevel */
/**
 * @typedef {{from: number, to: number, creep: number, notable: number, change: string, standing: string,
 *   tone: string, detail: string | null}} TrendMove
 */
/**
 * @typedef {{name: string, rawNames: string[], whole: number, noise: number, values: string,
 *   steadied: string | null, levels: TrendLevel[], moves: TrendMove[]}} TrendRow
 */
/** @typedef {{name: string, link: string | null, day: string | null}} TrendPoint */
/** @typedef {{x: (run: number) => number, y: (value: number) => number, runAt: (x: number) => number}} TrendScale */

const TREND_MARGIN = { left: 54, right: 6, top: 14, bottom: 18 };

/**
 * NaN where a run lacks the row.
 * @param {string} text
 */
function readSeries(text) {
  return text.split(" ").map(Number);
}

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {string} [text]
 */
function addShape(parent, tag, attributes, text) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, String(value));
  shape.textContent = text || "";
  parent.append(shape);
  return shape;
}

/**
 * It holds every level and band, and all runs but the furthest few, which are drawn at its edge.
 * @param {TrendRow} row
 * @param {number[]} values
 */
function trendRange(row, values) {
  const sorted = values.filter(Number.isFinite).sort((a, b) => a - b);
  const spared = Math.floor(sorted.length / 100);
  let [low, high] = [sorted[spared], sorted[sorted.length - 1 - spared]];
  const band = Math.exp(2 * row.noise);
  for (const { first, last } of row.levels) {
    low = Math.min(low, first / band, last / band);
    high = Math.max(high, first * band, last * band);
  }
  // Noise of a tenth of a percent should look like a flat line.
  const spare = Math.max((high - low) * 0.05, (Math.abs(high) * 0.06 - (high - low)) / 2) || 1;
  return [low < 0 ? low - spare : Math.max(0, low - spare), high + spare];
}

/**
 * @param {Element} svg
 * @param {TrendRow} row
 * @param {TrendScale} scale
 */
function drawLevels(svg, row, scale) {
  const band = Math.exp(2 * row.noise);
  let [bands, lines] = ["", ""];
  for (const { from, to, first, last } of row.levels) {
    const [left, right] = [scale.x(from - 0.5), scale.x(to + 0.5)];
    bands += `M${left},${scale.y(first * band)}L${right},${scale.y(last * band)}` +
      `V${scale.y(last / band)}L${left},${scale.y(first / band)}Z`;
    lines += `M${left},${scale.y(first)}L${right},${scale.y(last)}`;
  }
  addShape(svg, "path", { class: "band", d: bands });
  return lines;
}

/**
 * @param {Element} svg
 * @param {TrendRow} row
 * @param {TrendScale} scale
 * @param {number} width
 * @param {number} bottom
 */
function drawMoves(svg, row, scale, width, bottom) {
  /** @type {number[]} */
  const labelled = [];
  for (const move of [...row.moves].reverse()) {
    const x = scale.x(move.creep ? (move.from + move.to) / 2 : move.to - 0.5);
    if (move.creep) {
      addShape(svg, "path", { class: `creep ${move.tone}`, d: `M${scale.x(move.from)},${bottom}H${scale.x(move.to)}` });
    } else {
      const size = move.notable ? "" : "small";
      addShape(svg, "path", { class: `step ${move.tone} ${size}`, d: `M${x},${TREND_MARGIN.top}V${bottom}` });
    }
    const middle = Math.min(x, width - 22);
    if (!move.notable || labelled.some((other) => Math.abs(other - middle) < 46)) continue;
    labelled.push(middle);
    addShape(svg, "text", { class: `change ${move.tone}`, x: middle, y: 10, "text-anchor": "middle" }, move.change);
  }
}

/**
 * Returns the run at a horizontal place, and a way to mark a run.
 * @param {HTMLElement} plot
 * @param {TrendRow} row
 * @param {TrendPoint[]} points
 * @param {string} unit
 */
function drawTrend(plot, row, points, unit) {
  const [width, height] = [plot.clientWidth, plot.clientHeight];
  const { left, right, top } = TREND_MARGIN;
  const bottom = height - TREND_MARGIN.bottom;
  const measured = readSeries(row.values);
  const values = row.steadied ? readSeries(row.steadied) : measured;
  const [low, high] = trendRange(row, values);
  const pitch = (width - left - right) / points.length;
  /** @param {number} value */
  const share = (value) => Math.max(0, Math.min(1, (value - low) / (high - low)));
  /** @type {TrendScale} */
  const scale = {
    x: (run) => Math.round(10 * (left + (run + 0.5) * pitch)) / 10,
    y: (value) => Math.round(10 * (bottom - (bottom - top) * share(value))) / 10,
    runAt: (x) => Math.max(0, Math.min(points.length - 1, Math.floor((x - left) / pitch))),
  };
  /** @param {number[]} series */
  const dots = (series) =>
    series.map((value, run) => (isNaN(value) ? "" : `M${scale.x(run)},${scale.y(value)}h0`)).join("");

  plot.replaceChildren();
  const svg = addShape(plot, "svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" });
  const ticks = roundTicks(low, high, 4);
  for (const value of ticks.values) {
    addShape(svg, "path", { class: "grid", d: `M${left},${scale.y(value)}H${width - right}` });
    const label = showValue(value, unit, ticks.step);
    addShape(svg, "text", { x: left - 4, y: scale.y(value) + 3, "text-anchor": "end" }, label);
  }
  const [oldest, newest] = [points[0], points[points.length - 1]].map((point) => point.day || point.name.slice(-22));
  addShape(svg, "text", { x: left, y: height - 4 }, oldest);
  addShape(svg, "text", { x: width - right, y: height - 4, "text-anchor": "end" }, newest);
  const lines = drawLevels(svg, row, scale);
  const style = `stroke-width: ${Math.max(1.6, Math.min(4, pitch))}`;
  if (row.steadied) addShape(svg, "path", { class: "measured", style, d: dots(measured) });
  addShape(svg, "path", { class: "dots", style, d: dots(values) });
  addShape(svg, "path", { class: "level", d: lines });
  drawMoves(svg, row, scale, width, bottom);
  const cursor = addShape(svg, "circle", { class: "cursor", r: 0 });
  /** @param {number} run */
  const mark = (run) => {
    cursor.setAttribute("r", isNaN(values[run]) ? "0" : "4");
    cursor.setAttribute("cx", String(scale.x(run)));
    cursor.setAttribute("cy", String(scale.y(values[run]) || 0));
  };
  return { runAt: scale.runAt, mark };
}

// What every page has: the theme, the section links, and helpers for the scripts that follow.
/* exported all, one, showValue, roundTicks */
"use strict";

/**
 * @param {ParentNode} root
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function all(root, selector) {
  return Array.from(root.querySelectorAll(selector));
}

/**
 * @param {ParentNode} root
 * @param {string} selector
 * @returns {HTMLElement}
 */
function one(root, selector) {
  const found = root.querySelector(selector);
  if (!(found instanceof HTMLElement)) throw new Error(`the page lacks ${selector}`);
  return found;
}

/**
 * A time, or an amount of another unit.
 * @param {number} value
 * @param {string} unit
 * @param {number} [step] the difference that must show; without it, three digits do
 */
function showValue(value, unit, step) {
  if (value === 0) return "0";
  if (unit === "ppm") return `${Number((value / 1e4).toPrecision(3))}%`;
  const names = unit === "ns" ? [" ns", " us", " ms", " s"] : ["", " k", " M", " G", " T"];
  const power = Math.max(0, Math.min(names.length - 1, Math.floor(Math.log10(Math.abs(value)) / 3)));
  const scaled = value / 1000 ** power;
  if (!step) return Number(scaled.toPrecision(3)) + names[power];
  const decimals = Math.ceil(-Math.log10(step / 1000 ** power) - 1e-9);
  return scaled.toFixed(Math.max(0, Math.min(12, decimals))) + names[power];
}

/**
 * At most about `count` round values in a range.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 */
function roundTicks(low, high, count) {
  const rough = (high - low) / Math.max(1, count);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) || 10);
  const first = Math.ceil(low / step);
  const length = Math.max(0, Math.floor(high / step + 1e-9) - first + 1) || 0;
  return { step, values: Array.from({ length }, (_, i) => (first + i) * step) };
}

/**
 * The theme that the reader chose, if any. A sandboxed viewer has no storage.
 * @param {string} [choice] a new one to keep
 */
function chosenTheme(choice) {
  try {
    if (choice) localStorage.setItem("kerngate-theme", choice);
    return localStorage.getItem("kerngate-theme");
  } catch (refused) {
    return choice;
  }
}

function startPage() {
  const root = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  /** @param {string} [choice] */
  const setTheme = (choice) => {
    const chosen = chosenTheme(choice);
    root.classList.toggle("dark", chosen ? chosen === "dark" : prefersDark.matches);
    dispatchEvent(new Event("themechange"));
  };
  root.classList.add("js");
  setTheme();
  prefersDark.addEventListener("change", () => setTheme());
  one(document, "#theme").addEventListener("click", () => setTheme(root.classList.contains("dark") ? "light" : "dark"));

  all(document, "[data-section]").forEach((section, index) => {
    const link = document.createElement("a");
    section.id = section.id || `section-${index}`;
    link.href = `#${section.id}`;
    link.textContent = section.dataset.section || "";
    one(document, ".top nav").append(link);
  });
}

startPage();

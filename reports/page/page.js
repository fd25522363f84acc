// @ts-check
// The interactive parts of a page: values under the pointer, series that toggle, and tables that
// sort. The page is complete without them. Users' text only ever passes through textContent.
"use strict";

/**
 * A point of a plot, as marks.h describes it. Places are shares of its canvas.
 * @typedef {object} Value
 * @property {SVGElement} layer
 * @property {SVGSVGElement} canvas
 * @property {number} left
 * @property {number} right
 * @property {number} top
 * @property {string} run
 * @property {string} text
 */

const REACH_PIXELS = 44;
const EDGE_PIXELS = 8;

/**
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
function all(root, selector, type) {
  return /** @type {T[]} */ ([...root.querySelectorAll(selector)].filter((e) => e instanceof type));
}

/**
 * Moves what `parent` holds into a button, which the keyboard can reach.
 * @param {HTMLElement} parent
 * @param {() => void} onPress
 */
function makeButton(parent, onPress) {
  const button = document.createElement("button");
  button.append(...parent.childNodes);
  button.addEventListener("click", onPress);
  return parent.appendChild(button);
}

/** @param {string} id */
function makeOverlay(id) {
  const overlay = Object.assign(document.createElement("div"), { id, className: "off" });
  return document.body.appendChild(overlay);
}

const tip = makeOverlay("tip");
const spot = makeOverlay("spot");
tip.setAttribute("role", "status");

/** @type {Value | undefined} */
let shown;

/** @param {Value | undefined} value */
function show(value) {
  shown = value;
  for (const overlay of [tip, spot]) overlay.classList.toggle("off", !value);
  if (!value) return;
  const name = document.createElement("strong");
  name.textContent = value.layer.dataset.name ?? "";
  const run = document.querySelector(`#run-${value.run} .run-name`)?.getAttribute("title");
  tip.replaceChildren(name, run ? `${value.text}\n${run}` : value.text);

  const box = value.canvas.getBoundingClientRect();
  const x = box.left + (box.width * (value.left + value.right)) / 2;
  const y = box.top + box.height * value.top;
  Object.assign(spot.style, { left: `${x}px`, top: `${y}px` });
  // Above the point, where a finger doesn't cover it, unless there is no room.
  const rightmost = document.documentElement.clientWidth - tip.offsetWidth - EDGE_PIXELS;
  const left = Math.max(EDGE_PIXELS, Math.min(x - tip.offsetWidth / 2, rightmost));
  const above = y - tip.offsetHeight - 2 * EDGE_PIXELS;
  tip.style.transform = `translate(${left}px, ${above > 0 ? above : y + 2 * EDGE_PIXELS}px)`;
}

/**
 * @param {HTMLElement} chart
 * @returns {Value[]}
 */
function readValues(chart) {
  return all(chart, ".canvas", SVGSVGElement).flatMap((canvas) =>
    all(canvas, "[data-values]", SVGElement).flatMap((layer) =>
      (layer.dataset.values ?? "").split("\n").filter(Boolean).map((line) => {
        const words = line.split(" ");
        const [left, right, top] = words.slice(0, 3).map((word) => Number(word) / 1000);
        return { layer, canvas, left, right, top, run: words[3], text: words.slice(4).join(" ") };
      })));
}

/**
 * Of two that are as near, the one drawn later. A cloud's dots yield a little to other marks.
 * @param {Value[]} values
 * @param {PointerEvent} pointer
 */
function nearest(values, pointer) {
  /** @type {Value | undefined} */
  let best;
  let least = REACH_PIXELS;
  /** @type {Map<SVGSVGElement, DOMRect>} */
  const boxes = new Map();
  for (const value of values) {
    const box = boxes.get(value.canvas) ?? value.canvas.getBoundingClientRect();
    boxes.set(value.canvas, box);
    const x = pointer.clientX - box.left;
    const across = Math.max(box.width * value.left - x, x - box.width * value.right, 0);
    const distance = Math.hypot(across, pointer.clientY - box.top - box.height * value.top) +
      (value.layer.classList.contains("cloud") ? 4 : 0);
    if (distance <= least) [best, least] = [value, distance];
  }
  return best;
}

/** @param {HTMLElement} chart */
function showValuesOf(chart) {
  /** @type {Value[] | undefined} Read on first use, as a history has hundreds of charts. */
  let values;
  const visible = () => (values ??= readValues(chart)).filter((v) => !v.layer.closest(".off"));
  /** @param {PointerEvent} event */
  const point = (event) => show(nearest(visible(), event));
  chart.addEventListener("pointermove", point);
  chart.addEventListener("pointerdown", point);
  // Lifting a finger also fires this event, but the value that it touched should stay shown.
  chart.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") show(undefined);
  });
  chart.tabIndex = 0;
  chart.addEventListener("keydown", (event) => {
    if (event.key === "Escape") show(undefined);
    if (event.key !== "ArrowRight" && event.key !== "ArrowLeft") return;
    event.preventDefault();
    const steps = visible().filter((value) => !value.layer.classList.contains("cloud"));
    const at = shown ? steps.indexOf(shown) : -1;
    const next = event.key === "ArrowRight" ? at + 1 : Math.max(at, 0) - 1 + steps.length;
    show(steps[next % steps.length]);
  });
  chart.addEventListener("blur", () => {
    if (shown && chart.contains(shown.layer)) show(undefined);
  });
}

/** @param {HTMLElement} figure */
function toggleSeriesOf(figure) {
  for (const entry of all(figure, ".legend li", HTMLElement)) {
    const series = `[data-series="${entry.dataset.series}"]`;
    const button = makeButton(entry, () => {
      const hide = button.getAttribute("aria-pressed") === "true";
      for (const mark of all(figure, `.chart ${series}`, Element)) mark.classList.toggle("off", hide);
      for (const alike of all(figure, `.legend ${series} button`, Element)) {
        alike.setAttribute("aria-pressed", String(!hide));
      }
    });
    button.setAttribute("aria-pressed", "true");
  }
}

const collator = new Intl.Collator("en", { numeric: true });

/**
 * Boxes with a number come first, whichever the direction.
 * @param {HTMLElement} a
 * @param {HTMLElement} b
 * @param {number} direction 1 or -1.
 */
function compareBoxes(a, b, direction) {
  const [first, second] = [a.dataset.key, b.dataset.key];
  if (first && second) return direction * (Number(first) - Number(second));
  if (first || second) return first ? -1 : 1;
  return direction * collator.compare(a.textContent ?? "", b.textContent ?? "");
}

/** @param {HTMLTableElement} table */
function sortRowsOf(table) {
  const body = table.tBodies[0];
  if (!body || body.rows.length < 2) return;
  const headings = all(table, "thead th", HTMLElement);
  headings.forEach((heading, column) => makeButton(heading, () => {
    const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    const rows = [...body.rows];
    body.append(...rows.sort((a, b) => compareBoxes(a.cells[column], b.cells[column], direction)));
  }));
}

all(document, ".chart", HTMLElement).forEach(showValuesOf);
all(document, "figure", HTMLElement).forEach(toggleSeriesOf);
all(document, "table", HTMLTableElement).forEach(sortRowsOf);

// Runs in the capture phase, so that a touched chart's own handler shows its value afterwards.
document.addEventListener("pointerdown", () => show(undefined), { capture: true });
document.addEventListener("scroll", () => show(shown), { passive: true });

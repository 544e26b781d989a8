// Paints the timeline's canvases, and moves the view.
/* global all, one, showValue, roundTicks, readMarks, firstReaching, firstAfter, listenToGestures */

// These three follow timeline.css.
const STEP_STRIP = 16;
const LANE_PITCH = 28;
const LANE_HEIGHT = 24;

/** @typedef {{lane: number, track: Track, index: number}} Choice */

class Timeline {
  /**
   * @param {HTMLElement} root
   * @param {{names: string[], lanes: Track[][], ranks: Map<number, number>}} marks
   */
  constructor(root, marks) {
    this.root = root;
    this.names = marks.names;
    this.lanes = marks.lanes;
    this.search = /** @type {HTMLInputElement} */ (one(root, "input"));
    this.rows = all(document, `.launches[href="#${(root.closest(".card") || root).id}"]`).map((link) => ({
      link,
      name: String(one(link.closest("tr") || link, "button").textContent),
      ranks: String(link.dataset.names).split(" ").map((id) => Number(marks.ranks.get(Number(id)))),
    }));
    this.labels = all(root, ".lanes li");
    this.styles = all(root, "[data-style]").map((item) => {
      const [colour, top, height] = String(item.dataset.style).split(" ");
      return { colour, top: Number(top) * LANE_HEIGHT, height: Number(height) * LANE_HEIGHT };
    });
    this.panels = all(root, ".lanes").map((list) => ({
      canvas: /** @type {HTMLCanvasElement} */ (list.nextElementSibling),
      first: this.labels.indexOf(one(list, "li")),
      count: list.children.length,
      steps: String(list.nextElementSibling && list.nextElementSibling.getAttribute("data-steps"))
        .split(" ").slice(0, -1).map(Number),
    }));
    this.axis = /** @type {HTMLCanvasElement} */ (one(root, ".axis"));
    this.first = this.from = Number(root.dataset.from);
    this.last = this.to = Number(root.dataset.end);
    this.lit = this.names.map(() => true);
    this.lane = 0;
    /** @type {Choice | null} */
    this.choice = null;
    this.pending = false;
  }

  /** @param {string} name */
  colour(name) {
    return getComputedStyle(this.root).getPropertyValue(name);
  }

  /** @param {number} time */
  x(time) {
    return ((time - this.from) / (this.to - this.from)) * this.width();
  }

  width() {
    return Math.max(1, this.axis.clientWidth);
  }

  /**
   * Clears a canvas, and gives its context in CSS pixels.
   * @param {HTMLCanvasElement} canvas
   * @param {number} height
   */
  clear(canvas, height) {
    canvas.style.height = `${height}px`;
    canvas.width = this.width() * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    return pen;
  }

  /**
   * Marks under two pixels are summed by column, so a million cost a thousand rectangles.
   * @param {CanvasRenderingContext2D} pen
   * @param {Track} track
   * @param {number} laneTop
   */
  paintTrack(pen, track, laneTop) {
    const { colour, height } = this.styles[track.work];
    const top = laneTop + this.styles[track.work].top;
    const width = this.width();
    const scale = width / (this.to - this.from);
    const litCover = new Float32Array(width + 2);
    const dimCover = new Float32Array(width + 2);
    const { starts, lengths, busy, names } = track;
    for (let i = firstReaching(track, this.from), painted = -1; i < starts.length && starts[i] <= this.to; i++) {
      const left = Math.max(0, (starts[i] - this.from) * scale);
      const right = Math.min(width, (starts[i] + lengths[i] - this.from) * scale);
      const density = busy[i] < lengths[i] ? busy[i] / lengths[i] : 1;
      const lit = this.lit[names[i]];
      if (right < left) continue;
      if (right - left < 2) {
        const cover = lit ? litCover : dimCover;
        const column = Math.min(width - 1, Math.floor(left));
        cover[column] += (Math.min(right, column + 1) - left) * density + 1e-6;
        if (right > column + 1) cover[column + 1] += (right - column - 1) * density;
        if (right > column + 2) cover[column + 2] += (right - column - 2) * density;
      } else if (right > painted + 0.5) {
        painted = right;
        pen.fillStyle = colour;
        pen.globalAlpha = (0.3 + 0.7 * density) * (lit ? 1 : 0.15);
        pen.fillRect(left, top, right - left - (right - left > 4 ? 0.75 : 0), height);
        if (right - left > 40) this.paintName(pen, this.names[names[i]], left, right, top + height / 2);
      }
    }
    pen.fillStyle = colour;
    for (let column = 0; column < width; column++) {
      const cover = litCover[column] || dimCover[column];
      if (!cover) continue;
      pen.globalAlpha = (0.5 + 0.5 * Math.min(1, cover)) * (litCover[column] ? 1 : 0.15);
      pen.fillRect(column, top, 1, height);
    }
    pen.globalAlpha = 1;
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {string} name
   * @param {number} left
   * @param {number} right
   * @param {number} middle
   */
  paintName(pen, name, left, right, middle) {
    pen.save();
    pen.beginPath();
    pen.rect(left, middle - 7, right - left - 4, 14);
    pen.clip();
    pen.fillStyle = "#04090f";
    pen.fillText(name.replace(/^void /, "").slice(0, (right - left) / 4), left + 4, middle + 1);
    pen.restore();
  }

  /**
   * @param {Timeline["panels"][0]} panel
   * @param {number[]} ticks
   */
  paintPanel(panel, ticks) {
    const height = STEP_STRIP + panel.count * LANE_PITCH;
    const pen = this.clear(panel.canvas, height);
    /** @param {number} lane */
    const topOf = (lane) => STEP_STRIP + (lane - panel.first) * LANE_PITCH;
    const lanes = Array.from({ length: panel.count }, (_, i) => panel.first + i);
    pen.fillStyle = this.colour("--inset");
    lanes.forEach((lane) => pen.fillRect(0, topOf(lane), this.width(), LANE_HEIGHT));
    pen.fillStyle = this.colour("--line");
    ticks.forEach((tick) => pen.fillRect(Math.round(this.x(tick)), STEP_STRIP, 1, height - STEP_STRIP - 4));
    pen.fillStyle = this.colour("--soft");
    let freeFrom = 0;
    panel.steps.forEach((start, step) => {
      if (this.x(start) < freeFrom || this.x(start) > this.width() - 50 || start < 0) return;
      pen.fillRect(Math.round(this.x(start)), 2, 1, STEP_STRIP - 2);
      pen.fillText(`step ${step + 1}`, this.x(start) + 4, 8);
      freeFrom = this.x(start) + 70;
    });
    lanes.forEach((lane) => this.lanes[lane].forEach((track) => this.paintTrack(pen, track, topOf(lane))));
    if (!this.choice || !lanes.includes(this.choice.lane)) return;
    const { track, index, lane } = this.choice;
    const left = Math.max(-2, this.x(track.starts[index]));
    const right = Math.min(this.width() + 2, this.x(track.starts[index] + track.lengths[index]));
    pen.strokeStyle = this.colour("--ink");
    pen.lineWidth = 1.5;
    if (right >= left) pen.strokeRect(left - 1, topOf(lane) - 1, right - left + 2, LANE_HEIGHT + 2);
  }

  paint() {
    this.pending = false;
    const { step, values } = roundTicks(this.from, this.to, this.width() / 100);
    const pen = this.clear(this.axis, 22);
    pen.fillStyle = this.colour("--soft");
    for (const tick of values) {
      const label = showValue(tick, "ns", step);
      pen.fillRect(Math.round(this.x(tick)), 6, 1, 16);
      if (this.x(tick) + pen.measureText(label).width + 4 < this.width()) pen.fillText(label, this.x(tick) + 4, 12);
    }
    this.panels.forEach((panel) => this.paintPanel(panel, values));
    one(this.root, ".view").textContent = `${showValue(this.to - this.from, "ns")} in view`;
    this.root.dataset.painted = "yes";
  }

  repaint() {
    if (!this.pending) requestAnimationFrame(() => this.paint());
    this.pending = true;
  }

  /**
   * Scales the view around a point, given as a share of the width, and shifts it by a share of the width.
   * @param {number} factor
   * @param {number} around
   * @param {number} shift
   */
  move(factor, around, shift) {
    const before = this.to - this.from;
    const span = Math.min(this.last - this.first, Math.max(20, before * factor));
    const from = this.from + (before - span) * around + span * shift;
    this.from = Math.max(this.first, Math.min(this.last - span, from));
    this.to = this.from + span;
    this.repaint();
  }

  /** @param {Choice | null} choice */
  choose(choice) {
    this.choice = choice;
    this.repaint();
    const readout = one(this.root, ".readout");
    if (!choice) {
      readout.textContent = "Point at a launch, or tap it, to see its name and time.";
      return;
    }
    const { track, index, lane } = choice;
    const { canvas } = this.panels.filter((panel) => panel.first <= lane).reverse()[0];
    this.setLane(lane);
    const count = track.counts ? track.counts[index] : 1;
    const start = showValue(track.starts[index], "ns", Math.max(1, track.lengths[index] / 10));
    readout.textContent = `${canvas.dataset.title}: ${showValue(track.busy[index], "ns")} at ${start} on ` +
      this.labels[lane].textContent +
      `${count > 1 ? `; ${count} launches, the longest:` : ""}\n${this.names[track.names[index]]}`;
  }

  /**
   * Chooses the mark nearest to a point.
   * @param {number} lane
   * @param {number} x
   * @param {number} reach in pixels
   */
  point(lane, x, reach) {
    const pixel = (this.to - this.from) / this.width();
    const time = this.from + x * pixel;
    let nearest = reach * pixel;
    let choice = null;
    for (const track of this.lanes[lane] || []) {
      const end = firstAfter(track.starts, time + nearest);
      for (let index = firstReaching(track, time - nearest); index < end; index++) {
        const distance = Math.max(0, track.starts[index] - time, time - track.starts[index] - track.lengths[index]);
        if (distance > nearest) continue;
        nearest = distance;
        choice = { lane, track, index };
      }
    }
    this.setLane(lane);
    this.choose(choice);
  }

  /**
   * Chooses the lane's next or previous highlighted mark, and brings it into view.
   * @param {number} direction
   */
  advance(direction) {
    const { lane, choice } = this;
    const at = choice && choice.lane === lane ? choice : null;
    const now = at ? at.track.starts[at.index] : direction > 0 ? this.from - 0.5 : this.to + 0.5;
    // Marks that start together follow each other by their kind of work, and then by index.
    const candidates = this.lanes[lane].map((track) => {
      const later = firstAfter(track.starts, at && track.work > at.track.work ? now - 0.25 : now);
      let index = at && track === at.track ? at.index + direction : direction > 0 ? later : later - 1;
      while (index in track.starts && !this.lit[track.names[index]]) index += direction;
      return { lane, track, index, start: track.starts[index] };
    }).filter((found) => found.start !== undefined)
      .sort((a, b) => (a.start - b.start || a.track.work - b.track.work) * direction);
    if (!candidates.length) return;
    const place = (candidates[0].start - this.from) / (this.to - this.from);
    if (place < 0 || place > 0.95) this.move(1, 0, place - 0.5);
    this.choose(candidates[0]);
  }

  /** @param {number} chosen */
  setLane(chosen) {
    this.labels[this.lane].classList.remove("chosen");
    this.lane = Math.max(0, Math.min(this.lanes.length - 1, chosen));
    this.labels[this.lane].classList.add("chosen");
  }

  /** @param {number} direction */
  changeLane(direction) {
    this.setLane(this.lane + direction);
    this.advance(1);
  }

  /** Lights the names that hold every word, or the kernels of the row that goes by just that name. */
  highlight() {
    const words = this.search.value.toLowerCase().split(/\s+|\.{3}|\u2026/);
    /** @param {string} name */
    const matches = (name) => words.every((word) => name.toLowerCase().includes(word));
    const named = this.rows.filter((row) => row.name === this.search.value.trim());
    this.lit = this.names.map((name) => !named.length && matches(name));
    for (const row of named.length ? named : this.rows.filter(({ name }) => matches(name)))
      for (const rank of row.ranks) this.lit[rank] = true;
    const found = this.search.value ? this.findLit().count : 0;
    one(this.root, ".found").textContent = this.search.value && `${found} launch${found === 1 ? "" : "es"} found`;
    this.repaint();
  }

  /** How many launches are lit, and the longest one in the last panel that has any. */
  findLit() {
    let count = 0;
    let found = null;
    for (const panel of this.panels)
      for (let lane = panel.first, longest = -1; lane < panel.first + panel.count; lane++)
        for (const track of this.lanes[lane])
          for (let index = 0; index < track.names.length; index++) {
            if (!this.lit[track.names[index]]) continue;
            count += track.counts ? track.counts[index] : 1;
            if (track.busy[index] <= longest) continue;
            longest = track.busy[index];
            found = { lane, track, index };
          }
    return { count, found };
  }

  /** @param {string} name of a row */
  showLaunches(name) {
    this.search.value = name;
    this.highlight();
    const { found } = this.findLit();
    if (!found) return;
    const length = found.track.lengths[found.index];
    this.move(Infinity, 0, 0);
    if (length * this.width() < 4 * (this.to - this.from)) this.move(40 * length / (this.to - this.from), 0, 0);
    this.move(1, 0, (found.track.starts[found.index] + length / 2 - this.from) / (this.to - this.from) - 0.5);
    this.choose(found);
    setTimeout(() => one(this.root, ".plot").focus({ preventScroll: true }));
  }

  /**
   * @param {string} key
   * @returns {boolean} whether the key means something here
   */
  press(key) {
    const chosen = this.choice ? this.x(this.choice.track.starts[this.choice.index]) / this.width() : -1;
    const around = chosen >= 0 && chosen <= 1 ? chosen : 0.5;
    const action = new Map([
      ["+", () => this.move(0.5, around, 0)],
      ["=", () => this.move(0.5, around, 0)],
      ["-", () => this.move(2, around, 0)],
      ["0", () => this.move(Infinity, 0, 0)],
      ["arrowleft", () => this.move(1, 0, -0.2)],
      ["arrowright", () => this.move(1, 0, 0.2)],
      ["arrowup", () => this.changeLane(-1)],
      ["arrowdown", () => this.changeLane(1)],
      ["n", () => this.advance(1)],
      ["p", () => this.advance(-1)],
    ]).get(key.toLowerCase());
    if (action) action();
    return Boolean(action);
  }

  /** @param {Timeline["panels"][0]} panel */
  listenToPointer({ canvas, first, count }) {
    listenToGestures(canvas, (...how) => this.move(...how), (x, y, reach) => {
      const row = Math.floor((y - STEP_STRIP) / LANE_PITCH);
      if (row >= 0 && row < count) this.point(first + row, x, reach);
    });
  }

  listen() {
    const plot = one(this.root, ".plot");
    this.search.addEventListener("input", () => this.highlight());
    for (const { link, name } of this.rows) link.addEventListener("click", () => this.showLaunches(name));
    for (const button of all(this.root, "[data-key]"))
      button.addEventListener("click", () => this.press(String(button.dataset.key)));
    addEventListener("keydown", (event) => {
      const pointed = plot.matches(":hover") && !(event.target instanceof HTMLInputElement) && event.key.length === 1;
      if ((event.target === plot || pointed) && !event.ctrlKey && !event.metaKey && !event.altKey &&
        this.press(event.key)) event.preventDefault();
    });
    this.panels.forEach((panel) => this.listenToPointer(panel));
    new ResizeObserver(() => this.repaint()).observe(this.axis);
    addEventListener("themechange", () => this.repaint());
    this.choose(null);
  }
}

all(document, ".timeline").forEach(async (root) => {
  const payload = String(one(root, "script").textContent);
  const marks = await readMarks(payload, all(root, ".lanes li").length, all(root, "[data-style]").length);
  new Timeline(root, marks).listen();
});

// Lifetime against access density, with the two cold thresholds as lines to drag.
/* global COLD, NEW, ThresholdDrag, addShape, byId */
/* exported ThresholdPlot */
'use strict';

const PLOT = {left: 50, right: 386, top: 10, bottom: 222};
const CELL = 7;
const MAX_RADIUS = 15;

// A logarithmic axis. It starts one step early, at a place that stands for all lesser values.
class Axis {
  constructor(lowPower, highest, from, to) {
    const highPower = Math.max(lowPower + 4, Math.ceil(Math.log10(highest) + 0.1));
    Object.assign(this, {lowPower, highPower, zero: lowPower - 1, from, to});
    this.step = (to - from) / (highPower - this.zero + 0.8);
  }

  place(value) {
    const power = Math.min(this.highPower, Math.max(this.zero, Math.log10(value)));
    return this.from + (power - this.zero + 0.5) * this.step;
  }

  valueAt(place) {
    const power = Math.min(this.highPower, (place - this.from) / this.step - 0.5 + this.zero);
    return power <= this.zero ? 0 : Number((10 ** power).toPrecision(2));
  }

  ticks() {
    const stride = Math.ceil((this.highPower - this.lowPower) / 7);
    const values = [0];
    for (let power = this.lowPower + stride - 1; power <= this.highPower; power += stride) {
      values.push(Number(`1e${power}`));
    }
    return values;
  }
}

function tickLabel(value) {
  if (value >= 1e15) return value.toExponential(0);
  return value < 1000 ? String(value) : value.toLocaleString('en-US', {notation: 'compact'});
}

function highestOf(values, least) {
  return values.reduce((most, value) => value > most && value < Infinity ? value : most, least);
}

class ThresholdPlot {
  constructor(profile, onMove) {
    Object.assign(this, {side: profile.sides[NEW], svg: byId('plot')});
    const {coldLifetime, coldDensity} = profile.facts.thresholds;
    const {lifetime, density} = this.side;
    this.x = new Axis(-3, highestOf(lifetime, coldLifetime * 1000) / 1000, PLOT.left, PLOT.right);
    this.y = new Axis(-2, highestOf(density, coldDensity), PLOT.bottom, PLOT.top);
    this.xs = lifetime.map(value => this.x.place(value / 1000));
    this.ys = density.map(value => this.y.place(value));
    this.drag = new ThresholdDrag(this.svg, {lifetime: this.x, density: this.y}, onMove);
  }

  // Neighbours of one class become one bubble, at their centre of mass.
  bubbles(amounts) {
    const cells = new Map();
    for (let context = 0; context < this.xs.length; context++) {
      const [x, y, bytes] = [this.xs[context], this.ys[context], amounts[context]];
      if (!bytes || Number.isNaN(x + y)) continue;
      const isCold = this.side.class[context] === COLD;
      const key = (Math.floor(x / CELL) * 1000 + Math.floor(y / CELL)) * 2 + isCold;
      if (!cells.has(key)) cells.set(key, {isCold, bytes: 0, x: 0, y: 0});
      const cell = cells.get(key);
      cell.bytes += bytes;
      cell.x += (x - cell.x) * bytes / cell.bytes;
      cell.y += (y - cell.y) * bytes / cell.bytes;
    }
    return [...cells.values()].sort((a, b) => b.bytes - a.bytes);
  }

  add(tag, attributes, text) {
    addShape(this.svg, tag, attributes, text);
  }

  drawAxes() {
    const {left, right, top, bottom} = PLOT;
    for (const value of this.x.ticks()) {
      const x = this.x.place(value);
      this.add('line', {class: 'grid', x1: x, x2: x, y1: top, y2: bottom});
      this.add('text', {x, y: bottom + 14, 'text-anchor': 'middle'}, tickLabel(value));
    }
    for (const value of this.y.ticks()) {
      const y = this.y.place(value);
      this.add('line', {class: 'grid', x1: left, x2: right, y1: y, y2: y});
      this.add('text', {x: left - 4, y: y + 4, 'text-anchor': 'end'}, tickLabel(value));
    }
    this.add('text', {x: (left + right) / 2, y: bottom + 31, 'text-anchor': 'middle'},
      'Average lifetime (s)');
    this.add('text', {transform: `translate(10 ${(top + bottom) / 2}) rotate(-90)`,
      'text-anchor': 'middle'}, 'Density (accesses / byte / s)');
  }

  draw({lifetime, density, figure}) {
    const {left, right, top, bottom} = PLOT;
    this.drag.thresholds = {lifetime, density};
    const x = this.x.place(lifetime);
    const y = this.y.place(density);
    this.svg.replaceChildren();
    this.drawAxes();
    this.add('rect', {class: 'region', x, y, width: right - x, height: bottom - y});
    const bubbles = this.bubbles(this.side[figure]);
    for (const bubble of bubbles) {
      const r = Math.max(1.2, MAX_RADIUS * Math.sqrt(bubble.bytes / bubbles[0].bytes));
      this.add('circle', {class: bubble.isCold ? 'cold' : '', cx: bubble.x, cy: bubble.y, r});
    }
    this.add('line', {class: 'threshold', x1: x, x2: x, y1: top, y2: bottom});
    this.add('line', {class: 'threshold', x1: left, x2: right, y1: y, y2: y});
    this.add('text', {class: 'region-label', x: right - 2, y: y + 12, 'text-anchor': 'end'},
      'cold');
  }
}

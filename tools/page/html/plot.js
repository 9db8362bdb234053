// Lifetime against access density, and the controls of the two cold thresholds.
/* global COLD, byId */
/* exported ThresholdPlot */
'use strict';

const PLOT = {left: 50, right: 386, top: 10, bottom: 222};
const CELL = 7;
const MAX_RADIUS = 15;
const MAX_COLD_LIFETIME = 4294967; // seconds; LLVM's milliseconds wrap past it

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

// Round values from 0 up to the end of the axis, for a slider.
function sliderStops(axis, lowPower) {
  const stops = [0];
  for (let power = lowPower; power < axis.highPower; power++) {
    for (const digit of [1, 2, 3, 5, 7]) stops.push(Number(`${digit}e${power}`));
  }
  return stops;
}

class ThresholdPlot {
  constructor(profile, thresholds, onMove) {
    Object.assign(this, {profile, thresholds, onMove, svg: byId('plot')});
    const seconds = highestOf(profile.lifetime, thresholds.coldLifetime * 1000) / 1000;
    const density = highestOf(profile.density, thresholds.coldDensity);
    this.x = new Axis(-3, seconds, PLOT.left, PLOT.right);
    this.y = new Axis(-2, density, PLOT.bottom, PLOT.top);
    this.controls = [
      this.addControl('lifetime', 'coldLifetime',
        sliderStops(this.x, 0).filter(stop => stop <= MAX_COLD_LIFETIME)),
      this.addControl('density', 'coldDensity', sliderStops(this.y, -2)),
    ];
    this.findCells();
    this.svg.addEventListener('pointerdown', event => {
      this.svg.setPointerCapture(event.pointerId);
      this.dragTo(event);
    });
    this.svg.addEventListener('pointermove', event => {
      if (this.svg.hasPointerCapture(event.pointerId)) this.dragTo(event);
    });
  }

  addControl(id, key, stops) {
    const [field, slider] = [byId(id), byId(`${id}-slider`)];
    slider.max = stops.length - 1;
    slider.addEventListener('input', () => this.move({[key]: stops[slider.value]}));
    field.addEventListener('input', () => {
      if (field.validity.valid) this.move({[key]: field.valueAsNumber});
    });
    return {key, stops, field, slider};
  }

  move(changes) {
    Object.assign(this.thresholds, changes);
    this.onMove();
  }

  dragTo(event) {
    const point = new DOMPoint(event.clientX, event.clientY)
      .matrixTransform(this.svg.getScreenCTM().inverse());
    this.move({
      coldLifetime: Math.min(MAX_COLD_LIFETIME, Math.round(this.x.valueAt(point.x))),
      coldDensity: this.y.valueAt(point.y),
    });
  }

  findCells() {
    const {lifetime, density, listed} = this.profile;
    this.xs = Float32Array.from({length: listed}, (_, i) => this.x.place(lifetime[i] / 1000));
    this.ys = Float32Array.from({length: listed}, (_, i) => this.y.place(density[i]));
  }

  // Neighbours of one class become one bubble, at their centre of mass.
  bubbles() {
    const cells = new Map();
    for (let context = 0; context < this.profile.listed; context++) {
      const [x, y, bytes] = [this.xs[context], this.ys[context], this.profile.bytes[context]];
      if (!bytes || Number.isNaN(x + y)) continue;
      const isCold = this.profile.class[context] === COLD;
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
    const shape = document.createElementNS(this.svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
    if (text) shape.textContent = text;
    this.svg.append(shape);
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

  draw() {
    const {left, right, top, bottom} = PLOT;
    const x = this.x.place(this.thresholds.coldLifetime);
    const y = this.y.place(this.thresholds.coldDensity);
    this.svg.replaceChildren();
    this.drawAxes();
    this.add('rect', {class: 'region', x, y, width: right - x, height: bottom - y});
    const bubbles = this.bubbles();
    for (const bubble of bubbles) {
      const r = Math.max(1.2, MAX_RADIUS * Math.sqrt(bubble.bytes / bubbles[0].bytes));
      this.add('circle', {class: bubble.isCold ? 'cold' : '', cx: bubble.x, cy: bubble.y, r});
    }
    this.add('line', {class: 'threshold', x1: x, x2: x, y1: top, y2: bottom});
    this.add('line', {class: 'threshold', x1: left, x2: right, y1: y, y2: y});
    this.add('text', {class: 'region-label', x: right - 2, y: y + 12, 'text-anchor': 'end'},
      'cold');
    this.showThresholds();
  }

  showThresholds() {
    for (const {key, stops, field, slider} of this.controls) {
      const value = this.thresholds[key];
      if (field.valueAsNumber !== value) field.value = value;
      slider.value = stops.filter(stop => stop <= value).length - 1;
      slider.setAttribute('aria-valuetext', value);
    }
  }
}

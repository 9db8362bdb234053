// Live bytes over time, for the whole heap of a recorded run. No filter changes it.
/* global NEW, OLD, addShape, byId, figureCaveat, humanBytes, humanDuration, joinPresent */
/* exported Timeline */
'use strict';

const TIMELINE = {left: 62, right: 4, top: 8, bottom: 18};
const TIME_LABEL_PIXELS = 90;

// The least of 1, 2, 5, 10, 20 and so on that is at least `least`.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
  return [1, 2, 5, 10].map(digit => digit * power).find(step => step >= least);
}

class Timeline {
  constructor(profile) {
    const {facts: {sides, isFiltered}, isComparison} = profile;
    Object.assign(this, {isComparison, svg: byId('timeline'), runs: sides.map(it => it.series)});
    if (!this.runs.every(run => run.liveBytes.length)) return;
    this.duration = Math.max(1, ...this.runs.map(run => run.durationMs));
    this.most = Math.max(1, ...this.runs.flatMap(run => run.liveBytes));
    const {liveBytes, stepMs} = this.runs[NEW];
    this.time = this.peakTime = liveBytes.indexOf(Math.max(...liveBytes)) * stepMs;

    const caveat = figureCaveat(profile, 'peak');
    byId('timeline-section').hidden = false;
    byId('timeline-heading').textContent = `Live bytes over time${caveat && ` (${caveat})`}`;
    byId('timeline-key').textContent = joinPresent(' ',
      isComparison && 'The area is the new profile, and the dashed line the old one.',
      isFiltered && 'The filters of the export do not apply here.');
    this.svg.addEventListener('pointermove', event => this.follow(event));
    this.svg.addEventListener('pointerdown', event => this.follow(event));
    this.svg.addEventListener('pointerleave', event => {
      if (event.pointerType !== 'touch') this.point(this.peakTime);
    });
    this.svg.addEventListener('keydown', event => this.onKey(event));
    window.addEventListener('resize', () => this.draw());
    this.draw();
  }

  x(time) {
    return TIMELINE.left + this.width * Math.min(1, time / this.duration);
  }

  y(bytes) {
    return TIMELINE.top + this.height * (1 - bytes / this.most);
  }

  // Each step is drawn at the most bytes that were live during it.
  outline({liveBytes, stepMs, durationMs}) {
    const end = step => this.x(Math.min((step + 1) * stepMs, Math.max(1, durationMs)));
    const steps = liveBytes.map((bytes, step) => `V${this.y(bytes)}H${end(step)}`);
    return `M${this.x(0)} ${this.y(0)}${steps.join('')}V${this.y(0)}`;
  }

  drawAxes() {
    const {svg} = this;
    for (const bytes of [0, Math.round(this.most / 2), this.most]) {
      const y = this.y(bytes);
      addShape(svg, 'line', {class: 'grid', x1: this.x(0), x2: this.x(Infinity), y1: y, y2: y});
      addShape(svg, 'text', {x: this.x(0) - 4, y: y + 4, 'text-anchor': 'end'}, humanBytes(bytes));
    }
    const step = roundStep(this.duration * TIME_LABEL_PIXELS / this.width);
    for (let time = 0; this.x(time) < this.x(Infinity) - TIME_LABEL_PIXELS / 4; time += step) {
      addShape(svg, 'text', {x: this.x(time), y: this.y(0) + 14, 'text-anchor': 'middle'},
        time ? humanDuration(time) : '0');
    }
  }

  draw() {
    const {svg, runs} = this;
    this.width = Math.max(1, svg.clientWidth - TIMELINE.left - TIMELINE.right);
    this.height = svg.clientHeight - TIMELINE.top - TIMELINE.bottom;
    svg.replaceChildren();
    this.drawAxes();
    addShape(svg, 'path', {d: this.outline(runs[NEW])});
    if (runs[OLD]) addShape(svg, 'path', {class: 'old', d: this.outline(runs[OLD])});
    this.cursor = addShape(svg, 'line', {class: 'cursor', y1: this.y(0), y2: TIMELINE.top});
    this.point(this.time);
  }

  follow({clientX}) {
    const x = clientX - this.svg.getBoundingClientRect().left - TIMELINE.left;
    this.point(this.duration * x / this.width);
  }

  onKey(event) {
    const direction = {ArrowLeft: -1, ArrowRight: 1}[event.key];
    if (!direction || event.altKey) return;
    event.preventDefault();
    this.point(this.time + direction * this.runs[NEW].stepMs);
  }

  point(time) {
    this.time = Math.min(this.duration, Math.max(0, time));
    const [now, before] = this.runs.map(({liveBytes, stepMs, durationMs}) => {
      const step = Math.min(liveBytes.length - 1, Math.floor(this.time / stepMs));
      return this.time > durationMs ? 'ended' : humanBytes(liveBytes[step]);
    });
    for (const name of ['x1', 'x2']) this.cursor.setAttribute(name, this.x(this.time));
    byId('timeline-detail').textContent = `${this.time === this.peakTime ? 'Highest, at' : 'At'} ` +
      `${humanDuration(this.time)}: ${now}${this.isComparison ? `; old: ${before}` : ''}`;
  }
}

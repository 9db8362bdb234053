// Moves the cold thresholds with a mouse or a pen. A drag moves their lines as far as the pointer
// goes, and a click puts both lines at the pointer.
/* global MAX_COLD_LIFETIME */
/* exported ThresholdDrag */
'use strict';

// No hand drags straight, so a threshold stays until the pointer has gone this far along its axis.
const SLACK = 6;

class ThresholdDrag {
  // The plot keeps `thresholds` up to date.
  constructor(svg, axes, onMove) {
    Object.assign(this, {svg, axes, onMove, thresholds: null, start: null});
    svg.addEventListener('pointerdown', event => this.press(event));
    svg.addEventListener('pointermove', event => this.start && this.follow(event));
    svg.addEventListener('pointerup', event => this.start && this.release(event));
    svg.addEventListener('lostpointercapture', () => this.start = null);
    // The keyboard's focus stays where it is.
    svg.addEventListener('mousedown', event => event.button === 0 && event.preventDefault());
  }

  // The pointer's place along each threshold's axis.
  placesOf({clientX, clientY}) {
    const toPlot = this.svg.getScreenCTM().inverse();
    const {x, y} = new DOMPoint(clientX, clientY).matrixTransform(toPlot);
    return {lifetime: x, density: y};
  }

  // A finger scrolls the page, and on a Mac the control key opens the menu.
  press(event) {
    if (event.pointerType === 'touch' || event.button !== 0 || event.ctrlKey) return;
    this.svg.setPointerCapture(event.pointerId);
    this.start = {places: this.placesOf(event), thresholds: this.thresholds};
    this.moving = new Set();
  }

  follow(event) {
    const {start, axes, moving} = this;
    const places = this.placesOf(event);
    const way = key => places[key] - start.places[key];
    for (const key of Object.keys(axes)) {
      if (Math.abs(way(key)) > SLACK) moving.add(key);
    }
    if (!moving.size) return;
    this.move(moving, key => axes[key].place(start.thresholds[key]) + way(key));
  }

  release(event) {
    const places = this.placesOf(event);
    if (!this.moving.size) this.move(Object.keys(places), key => places[key]);
  }

  move(keys, placeOf) {
    const moved = {...this.thresholds};
    for (const key of keys) moved[key] = this.axes[key].valueAt(placeOf(key));
    this.onMove({...moved, lifetime: Math.min(MAX_COLD_LIFETIME, Math.round(moved.lifetime))});
  }
}

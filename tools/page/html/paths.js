// The names along each context, as the flame graph shows them. With a pivot, paths start at that
// function wherever it is in a stack, so that all of its calls come together.
/* global sumOf */
/* exported CallPaths, NO_NAME */
'use strict';

const NO_NAME = -1;

class CallPaths {
  constructor(profile, {bottomUp, fold, pivot}) {
    Object.assign(this, {profile, bottomUp, fold, pivot});
    const frameCounts = Uint32Array.from(profile.calls, frames => frames.length);
    const size = sumOf(frameCounts, profile.stackItems);
    this.names = new (profile.texts.length <= 65536 ? Uint16Array : Uint32Array)(size);
    this.starts = new Uint32Array(profile.count + 1);
    // How many of a context's names lie beneath the graph's root; -1 if it lacks the pivot.
    this.heights = new Int32Array(profile.count);
    for (let context = 0; context < profile.count; context++) {
      this.starts[context + 1] = this.spell(context, this.starts[context]);
      const names = this.names.subarray(this.starts[context], this.starts[context + 1]);
      this.heights[context] = pivot === NO_NAME ? names.length : names.lastIndexOf(pivot);
    }
  }

  // Leaf first. Folding keeps the pivot, the frames as near to the program's own code as the site,
  // and the library functions that they call. Bottom-up, a path starts at the site.
  spell(context, start) {
    const {calls, stackItems, stackStarts, sites} = this.profile;
    const {names, fold, pivot} = this;
    const distance = fold ? sites[context].distance : Infinity;
    let end = start;
    let callee = NO_NAME;
    for (let at = stackStarts[context]; at < stackStarts[context + 1]; at++) {
      const frames = calls[stackItems[at]];
      for (let i = 0; i < frames.length; i++) {
        const name = frames[i].name;
        if (frames[i].distance > distance && name !== pivot) {
          callee = name;
          continue;
        }
        if (callee !== NO_NAME && (end > start || !this.bottomUp)) names[end++] = callee;
        if (!fold || end === start || names[end - 1] !== name) names[end++] = name;
        callee = NO_NAME;
      }
    }
    return end;
  }

  includes(context) {
    return this.heights[context] >= 0;
  }

  nameAt(context, index) {
    const at = this.starts[context] + index;
    return index >= 0 && at < this.starts[context + 1] ? this.names[at] : NO_NAME;
  }

  // The name that follows the first `depth` names of a context's path.
  nameAfter(context, depth) {
    return this.nameAt(context, this.bottomUp ? depth : this.heights[context] - 1 - depth);
  }

  // The same on the way from the pivot to its callers.
  callerAfter(context, depth) {
    return this.nameAt(context, this.heights[context] + 1 + depth);
  }

  startingWith(path, contexts) {
    return contexts.filter(
      context => path.every((name, depth) => this.nameAfter(context, depth) === name));
  }

  // The path to a frame of this name, by the weightiest branches; null if none is on these paths.
  pathTo(name, contexts, weights) {
    const {names, starts, heights} = this;
    let left = contexts.filter(context => this.includes(context) &&
      names.subarray(starts[context], starts[context] + heights[context]).includes(name));
    const path = [];
    while (left.length && path[path.length - 1] !== name) {
      const sums = new Map();
      for (const context of left) {
        const next = this.nameAfter(context, path.length);
        sums.set(next, (sums.get(next) || 0) + weights[context]);
      }
      const [best] = [...sums].reduce((most, each) => each[1] > most[1] ? each : most);
      left = left.filter(context => this.nameAfter(context, path.length) === best);
      path.push(best);
    }
    return path.length ? path : null;
  }
}

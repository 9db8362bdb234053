// The call tree behind the flame graph. A node is a range of `order`, a list of contexts, and is
// split into children only when it is wide enough to draw.
/* global sumOf */
/* exported CallPaths, CallTree */
'use strict';

const NO_NAME = -1;

// The names along each context, as the graph shows them.
class CallPaths {
  constructor(profile, {bottomUp, fold}) {
    Object.assign(this, {profile, bottomUp, fold});
    const sizes = Uint32Array.from(profile.calls, frames => frames.length);
    const size = sumOf(sizes, profile.stackItems);
    this.names = new (profile.texts.length <= 65536 ? Uint16Array : Uint32Array)(size);
    this.starts = new Uint32Array(profile.count + 1);
    for (let context = 0; context < profile.count; context++) {
      this.starts[context + 1] = this.spell(context, this.starts[context]);
    }
  }

  // Leaf first. Folding keeps the frames as near to the program's own code as the site, and the
  // library functions that they call. Bottom-up, a path starts at the site.
  spell(context, start) {
    const {calls, stackItems, stackStarts, sites} = this.profile;
    const {names, fold} = this;
    const distance = fold ? sites[context].distance : Infinity;
    let end = start;
    let callee = NO_NAME;
    for (let at = stackStarts[context]; at < stackStarts[context + 1]; at++) {
      const frames = calls[stackItems[at]];
      for (let i = 0; i < frames.length; i++) {
        const name = frames[i].name;
        if (frames[i].distance > distance) {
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

  // The name that follows the first `depth` names of a context.
  nameAfter(context, depth) {
    const start = this.starts[context];
    const end = this.starts[context + 1];
    if (depth >= end - start) return NO_NAME;
    return this.names[this.bottomUp ? start + depth : end - 1 - depth];
  }

  startingWith(path, contexts) {
    return contexts.filter(
      context => path.every((name, depth) => this.nameAfter(context, depth) === name));
  }

  // The path to a frame of this name, by the weightiest branches; null if none is on these paths.
  pathTo(name, contexts, weights) {
    const {names, starts} = this;
    let left = contexts.filter(
      context => names.subarray(starts[context], starts[context + 1]).includes(name));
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

class CallTree {
  constructor(paths, contexts, weights) {
    Object.assign(this, {paths, weights, order: contexts.slice()});
    this.root = this.makeNode(null, NO_NAME, 0, contexts.length);
  }

  makeNode(parent, name, start, end) {
    const weight = sumOf(this.weights, this.order.subarray(start, end));
    return {parent, name, start, end, weight, depth: parent ? parent.depth + 1 : 0, children: null};
  }

  contexts(node) {
    return this.order.subarray(node.start, node.end);
  }

  // The largest first.
  children(node) {
    if (node.children) return node.children;
    const groups = new Map();
    for (let at = node.start; at < node.end; at++) {
      const name = this.paths.nameAfter(this.order[at], node.depth);
      const group = groups.get(name);
      if (group) group.push(this.order[at]);
      else groups.set(name, [this.order[at]]);
    }
    node.children = [];
    let start = node.start;
    for (const [name, group] of groups) {
      this.order.set(group, start);
      const end = start + group.length;
      if (name !== NO_NAME) node.children.push(this.makeNode(node, name, start, end));
      start = end;
    }
    return node.children.sort((a, b) => b.weight - a.weight || a.name - b.name);
  }

  // Where the filters leave nothing, the node is an empty one, so that a zoom outlasts them.
  nodeAt(path) {
    return path.reduce((node, name) => this.children(node).find(child => child.name === name) ||
      this.makeNode(node, name, 0, 0), this.root);
  }

  pathOf(node) {
    const path = [];
    for (; node.parent; node = node.parent) path.push(node.name);
    return path.reverse();
  }
}

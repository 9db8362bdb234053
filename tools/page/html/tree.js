// The call tree behind the flame graph. A node is a range of `order`, a list of contexts, and is
// split into children only when it is wide enough to draw.
/* global NO_NAME, sumOf */
/* exported CallTree */
'use strict';

class CallTree {
  constructor(nameAfter, rootName, contexts, weights) {
    Object.assign(this, {nameAfter, weights, order: contexts.slice()});
    this.root = this.makeNode(null, rootName, 0, contexts.length);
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
      const name = this.nameAfter(this.order[at], node.depth);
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

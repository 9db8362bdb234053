// The call tree behind the flame graph. A node is a range of `order`, a list of contexts, and is
// split into children only when it is wide enough to draw.
/* global COLD */
/* exported CallTree */
'use strict';

const ROOT = -1;

class CallTree {
  constructor(profile, {bottomUp, fold, coldOnly}) {
    Object.assign(this, {profile, bottomUp, fold});
    const all = Uint32Array.from(profile.bytes.keys());
    this.order = coldOnly ? all.filter(context => profile.class[context] === COLD) : all;
    this.spellPaths();
    this.root = this.makeNode(null, ROOT, 0, this.order.length);
  }

  // Lists the names along each context, leaf first.
  spellPaths() {
    const {profile} = this;
    const sizes = Uint32Array.from(profile.calls, call => call.frames.length);
    let size = 0;
    for (let at = 0; at < profile.stackItems.length; at++) size += sizes[profile.stackItems[at]];
    this.paths = new (profile.names.length <= 65536 ? Uint16Array : Uint32Array)(size);
    this.starts = new Uint32Array(profile.count);
    this.ends = new Uint32Array(profile.count);
    let end = 0;
    for (const context of this.order) {
      this.starts[context] = end;
      this.ends[context] = end = this.spellPath(context, end);
    }
  }

  // Folding keeps the frames as near to the program's own code as the site, and the library
  // functions that they call. Bottom-up, a path starts at the site.
  spellPath(context, start) {
    const {calls, stackItems, stackStarts, sites} = this.profile;
    const {paths, fold} = this;
    const distance = fold ? sites[context].distance : Infinity;
    let end = start;
    let callee = ROOT;
    for (let at = stackStarts[context]; at < stackStarts[context + 1]; at++) {
      const frames = calls[stackItems[at]].frames;
      for (let i = 0; i < frames.length; i++) {
        const name = frames[i].name;
        if (frames[i].distance > distance) {
          callee = name;
          continue;
        }
        if (callee !== ROOT && (end > start || !this.bottomUp)) paths[end++] = callee;
        if (!fold || end === start || paths[end - 1] !== name) paths[end++] = name;
        callee = ROOT;
      }
    }
    return end;
  }

  makeNode(parent, name, start, end) {
    let bytes = 0;
    for (let at = start; at < end; at++) bytes += this.profile.bytes[this.order[at]];
    return {parent, name, start, end, bytes, depth: parent ? parent.depth + 1 : 0, children: null};
  }

  contexts(node) {
    return this.order.subarray(node.start, node.end);
  }

  // The name that follows the first `depth` names of a context; ROOT if none does.
  nameAfter(context, depth) {
    const start = this.starts[context];
    const end = this.ends[context];
    if (depth >= end - start) return ROOT;
    return this.paths[this.bottomUp ? start + depth : end - 1 - depth];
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
      if (name !== ROOT) node.children.push(this.makeNode(node, name, start, start + group.length));
      start += group.length;
    }
    return node.children.sort((a, b) => b.bytes - a.bytes || a.name - b.name);
  }

  coldBytes(node) {
    const {bytes, class: classes} = this.profile;
    let sum = 0;
    for (let at = node.start; at < node.end; at++) {
      if (classes[this.order[at]] === COLD) sum += bytes[this.order[at]];
    }
    return sum;
  }

  label(node) {
    return node.parent ? this.profile.names[node.name] : 'all';
  }
}

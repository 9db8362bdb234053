// The flame graph. Each frame is a button, so that keyboards and screen readers reach it.
/* global NEW, OLD, byId, element, humanBytes, humanChange, humanPercent */
/* exported FlameGraph */
'use strict';

const MIN_FRAME_PIXELS = 3;
const MIN_LABEL_PIXELS = 28;
const LETTER_PIXELS = 7;
const MAX_FRAMES = 3000;
const MAX_LEVELS = 250;
const MAX_ANCESTORS = 8;
const FLAME_HINT = 'Click a frame to zoom. Keys: arrows move, Enter zooms, Escape zooms out.';

// From one colour at -1, through grey, to the other at 1.
function colorBetween(low, high, position) {
  return `color-mix(in oklab, var(--${position < 0 ? low : high}) ` +
    `${Math.round(Math.abs(position) * 100)}%, var(--mixed))`;
}

function coldness([bytes], [cold], [allBytes]) {
  return {
    color: colorBetween('warm', 'cold', bytes ? 2 * cold / bytes - 1 : -1),
    text: `${humanBytes(bytes)}, ${humanPercent(bytes, allBytes)} of all; ` +
      `${humanBytes(cold)} (${humanPercent(cold, bytes)}) cold`,
  };
}

// The square root lets a change of a few percent be seen.
function growth(bytes, cold) {
  const change = bytes[NEW] - bytes[OLD];
  const strength = change && Math.sqrt(Math.abs(change) / Math.max(...bytes));
  return {
    color: colorBetween('shrank', 'grew', Math.sign(change) * strength),
    text: `${humanBytes(bytes[OLD])} → ${humanBytes(bytes[NEW])} ` +
      `(${humanChange(change, humanBytes)}); cold ${humanBytes(cold[OLD])} → ` +
      humanBytes(cold[NEW]),
  };
}

// Drops outer scopes until the name fits, since its end says the most.
function fittedName(name, pixels) {
  if (pixels < MIN_LABEL_PIXELS) return '';
  const scope = name.indexOf('::', name.length - pixels / LETTER_PIXELS);
  const cut = scope < 0 ? name.lastIndexOf('::') : scope;
  const fits = name.length * LETTER_PIXELS <= pixels;
  return fits || cut < 0 || /[<(]/.test(name) ? name : name.slice(cut + 2);
}

class FlameGraph {
  constructor(profile, onZoom) {
    Object.assign(this, {profile, onZoom, box: byId('flame'), shown: [], cursor: []});
    const frameOf = event => this.shown.find(frame => frame.button === event.target);
    this.box.addEventListener('click', event => frameOf(event) && this.zoomTo(frameOf(event).node));
    this.box.addEventListener('mouseover', event => this.describe(frameOf(event)));
    this.box.addEventListener('focusin', event => this.describe(frameOf(event)));
    this.box.addEventListener('mouseleave', () => this.describe(null));
    this.box.addEventListener('keydown', event => this.onKey(event));
    byId('unzoom').addEventListener('click', () => this.zoomTo(this.tree.root));
    byId('legend-cold').hidden = profile.isComparison;
    byId('legend-change').hidden = !profile.isComparison;
    window.addEventListener('resize', () => this.draw());
  }

  show(tree, zoom, subset, search) {
    const path = tree.pathOf(zoom);
    const hasMoved = !this.tree || String(path) !== String(this.tree.pathOf(this.zoom));
    Object.assign(this, {tree, zoom, subset, search});
    if (hasMoved) {
      this.cursor = path;
      this.box.scrollTop = 0;
    }
    this.draw();
  }

  zoomTo(node) {
    this.onZoom(this.tree.pathOf(node));
    this.focusZoom();
  }

  focusZoom() {
    this.focus(this.frameOf(this.zoom));
  }

  frameOf(node) {
    return this.shown.find(frame => frame.node === node);
  }

  label(node) {
    return node.parent ? this.profile.texts[node.name] : 'all';
  }

  // Places the zoomed node, its nearest ancestors, and level by level what is wide enough to see.
  layOut(pixels) {
    const line = [];
    for (let node = this.zoom; node && line.length < MAX_ANCESTORS; node = node.parent) {
      line.unshift(node);
    }
    line[0] = this.tree.root;
    const frames = line.map((node, level) => ({node, level, left: 0, width: 1}));
    this.isCut = false;
    for (let next = frames.length - 1; next < frames.length && !this.isCut; next++) {
      const parent = frames[next];
      let left = parent.left;
      for (const node of this.tree.children(parent.node)) {
        const width = node.weight / this.zoom.weight;
        if (!(width * pixels >= MIN_FRAME_PIXELS)) break;
        frames.push({node, level: parent.level + 1, left, width, parent});
        left += width;
      }
      this.isCut = frames.length >= MAX_FRAMES || parent.level >= MAX_LEVELS;
    }
    return frames;
  }

  draw() {
    const pixels = this.box.clientWidth;
    const hadFocus = this.box.contains(document.activeElement);
    const allBytes = this.subset.sums('bytes', this.tree.contexts(this.tree.root));
    this.shown = this.layOut(pixels);
    const canvas = element('div', '', ...this.shown.map(
      frame => frame.button = this.makeButton(frame, pixels, allBytes)));
    canvas.style.height = `calc(var(--row) * ${this.shown[this.shown.length - 1].level + 1})`;
    this.box.replaceChildren(canvas);
    byId('unzoom').disabled = !this.zoom.parent;
    this.describe(null);
    const {button} = this.frameOf(this.tree.nodeAt(this.cursor)) || this.frameOf(this.zoom);
    button.tabIndex = 0;
    if (hadFocus) button.focus({preventScroll: true});
  }

  makeButton({node, level, left, width}, pixels, allBytes) {
    const contexts = this.tree.contexts(node);
    const bytes = this.subset.sums('bytes', contexts);
    const judge = this.profile.isComparison ? growth : coldness;
    const {color, text} = judge(bytes, this.subset.sums('coldBytes', contexts), allBytes);
    const button = element('button', 'frame', fittedName(this.label(node), width * pixels));
    button.classList.toggle('ancestor', node.depth < this.zoom.depth);
    button.classList.toggle('match', Boolean(this.search) && this.search.names.has(node.name));
    button.tabIndex = -1;
    button.title = `${this.label(node)}: ${text}`;
    button.setAttribute('aria-label', button.title);
    button.dataset.bytes = bytes[NEW];
    Object.assign(button.style, {
      left: `${100 * left}%`,
      width: `${100 * width}%`,
      top: `calc(var(--row) * ${level})`,
      background: color,
    });
    return button;
  }

  hint() {
    if (this.zoom.start === this.zoom.end) return 'Nothing here passes the filters and the search.';
    return this.isCut ? `${FLAME_HINT} Zoom in to see deeper frames.` : FLAME_HINT;
  }

  describe(frame) {
    byId('flame-detail').textContent = frame ? frame.button.title : this.hint();
  }

  focus(frame) {
    if (!frame) return;
    for (const {button} of this.shown) button.tabIndex = button === frame.button ? 0 : -1;
    this.cursor = this.tree.pathOf(frame.node);
    frame.button.focus();
  }

  onKey(event) {
    const index = this.shown.findIndex(frame => frame.button === event.target);
    if (index < 0 || event.altKey || event.ctrlKey || event.metaKey) return;
    const here = this.shown[index];
    const beside = other => other && other.level === here.level ? other : null;
    const below = other => other.level === here.level + 1 && (other.parent || here) === here;
    const actions = {
      ArrowLeft: () => this.focus(beside(this.shown[index - 1])),
      ArrowRight: () => this.focus(beside(this.shown[index + 1])),
      ArrowUp: () => this.focus(here.parent || this.shown[index - 1]),
      ArrowDown: () => this.focus(this.shown.find(below)),
      Escape: () => this.zoomTo(this.zoom.parent || this.zoom),
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  }
}

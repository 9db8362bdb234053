// The flame graph. Each frame is a button, so that keyboards and screen readers reach it.
/* global CallTree, byId, element, humanBytes, humanPercent */
/* exported FlameGraph */
'use strict';

const MIN_FRAME_PIXELS = 3;
const MIN_LABEL_PIXELS = 28;
const LETTER_PIXELS = 7;
const MAX_FRAMES = 3000;
const MAX_LEVELS = 250;
const MAX_ANCESTORS = 8;
const FLAME_HINT = 'Click a frame to zoom. Keys: arrows move, Enter zooms, Escape zooms out.';

function shareColor(share) {
  const end = share < 0.5 ? 'warm' : 'cold';
  return `color-mix(in oklab, var(--${end}) ${Math.round(Math.abs(share - 0.5) * 200)}%, ` +
    'var(--mixed))';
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
    Object.assign(this, {profile, onZoom, box: byId('flame'), matches: null, shown: []});
    const nodeOf = event => event.target.node;
    this.box.addEventListener('click', event => nodeOf(event) && this.zoomTo(nodeOf(event)));
    this.box.addEventListener('mouseover', event => this.describe(nodeOf(event)));
    this.box.addEventListener('focusin', event => this.describe(nodeOf(event)));
    this.box.addEventListener('mouseleave', () => this.describe(null));
    this.box.addEventListener('keydown', event => this.onKey(event));
    byId('unzoom').addEventListener('click', () => this.zoomTo(this.tree.root));
    window.addEventListener('resize', () => this.draw());
  }

  rebuild(options) {
    this.tree = new CallTree(this.profile, options);
    this.zoom = this.tree.root;
  }

  zoomTo(node) {
    this.zoom = node;
    this.draw();
    this.box.scrollTop = 0;
    this.focus(this.shown.find(frame => frame.node === node));
    this.onZoom();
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
        const width = node.bytes / this.zoom.bytes;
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
    const canvas = element('div', this.matches ? 'searching' : '');
    this.shown = this.layOut(pixels);
    for (const frame of this.shown) {
      const {node} = frame;
      const label = fittedName(this.tree.label(node), frame.width * pixels);
      const button = frame.button = element('button', 'frame', label);
      button.classList.toggle('ancestor', node.depth < this.zoom.depth);
      button.classList.toggle('match', Boolean(this.matches && this.matches.names[node.name]));
      button.tabIndex = node === this.zoom ? 0 : -1;
      button.node = node;
      button.dataset.bytes = node.bytes;
      button.style.left = `${100 * frame.left}%`;
      button.style.width = `${100 * frame.width}%`;
      button.style.top = `calc(var(--row) * ${frame.level})`;
      canvas.append(button);
    }
    canvas.style.height = `calc(var(--row) * ${this.shown[this.shown.length - 1].level + 1})`;
    this.box.replaceChildren(canvas);
    byId('unzoom').disabled = !this.zoom.parent;
    this.recolor();
    this.describe(null);
  }

  recolor() {
    for (const {node, button} of this.shown) {
      const cold = this.tree.coldBytes(node);
      button.style.background = shareColor(node.bytes ? cold / node.bytes : 0);
      button.title = this.description(node, cold);
      button.setAttribute('aria-label', button.title);
    }
  }

  description(node, cold) {
    return `${this.tree.label(node)}: ${humanBytes(node.bytes)}, ` +
      `${humanPercent(node.bytes, this.tree.root.bytes)} of all; ` +
      `${humanBytes(cold)} (${humanPercent(cold, node.bytes)}) cold`;
  }

  describe(node) {
    const hint = this.isCut ? `${FLAME_HINT} Zoom in to see deeper frames.` : FLAME_HINT;
    byId('flame-detail').textContent =
      node ? this.description(node, this.tree.coldBytes(node)) : hint;
  }

  focus(frame) {
    if (!frame) return;
    for (const {button} of this.shown) button.tabIndex = button === frame.button ? 0 : -1;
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

// The flame graph. Each frame is a button, so that keyboards and screen readers reach it.
/* global NEW, NO_NAME, byId, colorSchemeFor, element, layOutFlame, showDisabled */
/* exported FlameGraph */
'use strict';

const MIN_LABEL_PIXELS = 28;
const LETTER_PIXELS = 7;
const ROUNDING = 1e-9;

// Drops outer scopes, or the module before an offset, since the end of a name says the most.
function fittedName(name, pixels) {
  if (pixels < MIN_LABEL_PIXELS) return '';
  if (name.length * LETTER_PIXELS <= pixels) return name;
  if (name.includes('+0x')) return name.slice(name.lastIndexOf('+0x'));
  const scope = name.indexOf('::', name.length - pixels / LETTER_PIXELS);
  const cut = scope < 0 ? name.lastIndexOf('::') : scope;
  return cut < 0 || /[<(]/.test(name) ? name : name.slice(cut + 2);
}

function overlap(a, b) {
  return a.left < b.left + b.width - ROUNDING && b.left < a.left + a.width - ROUNDING;
}

class FlameGraph {
  // `onZoom` is given a path of names, and `onPivot` a name, or NO_NAME for the whole graph.
  constructor(profile, onZoom, onPivot) {
    Object.assign(this, {profile, onZoom, onPivot, box: byId('flame'), frames: [], cursor: []});
    this.scheme = colorSchemeFor(profile);
    this.ownNames = new Set(profile.frames.filter(it => !it.distance).map(it => it.name));
    this.levels = 0;
    byId('legend').append(...Object.entries(this.scheme.key).map(
      ([shade, meaning]) => element('span', '', element('i', `shade-${shade}`), meaning)));
    this.onFrame('click', frame => this.choose(frame));
    this.onFrame('mouseover', frame => this.describe(frame));
    this.onFrame('focusin', frame => this.describe(frame));
    this.onFrame('keydown', (frame, event) => this.onKey(frame, event));
    byId('unzoom').addEventListener('click', () => onPivot(NO_NAME));
    window.addEventListener('resize', () => this.draw());
  }

  onFrame(type, handle) {
    this.box.addEventListener(type, event => {
      const frame = this.frames.find(each => each.button === event.target);
      if (frame) handle(frame, event);
    });
  }

  // `callers` is the tree of the pivot's callers, or null without a pivot.
  show({tree, zoom, callers, subset, search, whole, rootLabel}) {
    const place = String([tree.root.name, ...tree.pathOf(zoom)]);
    if (place !== this.place) {
      this.cursor = tree.pathOf(zoom);
      this.box.scrollTop = 0;
    }
    Object.assign(this, {tree, zoom, callers, subset, search, whole, rootLabel, place});
    showDisabled('unzoom', !zoom.parent && !callers);
    this.draw();
  }

  choose({tree, node}) {
    if (tree === this.callers) this.onPivot(node.name);
    else this.onZoom(tree.pathOf(node));
    this.focus(this.frameOf(this.zoom));
  }

  zoomOut() {
    if (this.zoom.parent) this.choose({tree: this.tree, node: this.zoom.parent});
    else this.onPivot(NO_NAME);
  }

  frameOf(node) {
    return this.frames.find(frame => frame.node === node);
  }

  draw() {
    const pixels = this.box.clientWidth;
    const hadFocus = this.box.contains(document.activeElement);
    const {frames, isCut} = layOutFlame(this, pixels);
    this.frames = frames;
    const canvas = element('div', '', ...frames.map(
      frame => frame.button = this.makeButton(frame, pixels)));
    const levels = frames[frames.length - 1].level + 1;
    canvas.style.height = `calc(var(--row) * ${levels})`;
    // The box never shrinks, so that the table does not bob up and down with each zoom.
    this.levels = Math.max(this.levels, levels);
    this.box.style.setProperty('--levels', this.levels);
    this.box.replaceChildren(canvas);
    byId('flame-detail').textContent = this.hint(isCut);
    const {button} = this.frameOf(this.tree.nodeAt(this.cursor)) || this.frameOf(this.zoom);
    button.tabIndex = 0;
    if (hadFocus) button.focus({preventScroll: true});
  }

  makeButton({tree, node, level, left, width}, pixels) {
    const sums = Object.fromEntries(['amount', 'cold', 'unclassified'].map(
      key => [key, this.subset.sums(key, tree.contexts(node))]));
    const label = node.name === NO_NAME ? this.rootLabel : this.profile.texts[node.name];
    const shade = this.scheme.shade(sums, node.name === NO_NAME || this.ownNames.has(node.name));
    const button = element('button', `frame shade-${shade}`, fittedName(label, width * pixels));
    button.classList.toggle('caller', tree === this.callers);
    button.classList.toggle('ancestor', tree === this.tree && node.depth < this.zoom.depth);
    button.classList.toggle('match', Boolean(this.search) && this.search.names.has(node.name));
    button.tabIndex = -1;
    button.title = `${label}: ${this.scheme.text(sums, this.whole)}`;
    button.setAttribute('aria-label', button.title);
    button.dataset.bytes = sums.amount[NEW];
    Object.assign(button.style,
      {left: `${100 * left}%`, width: `${100 * width}%`, top: `calc(var(--row) * ${level})`});
    return button;
  }

  hint(isCut) {
    if (this.zoom.start === this.zoom.end) return 'Nothing here passes the filters and the search.';
    const clicks = this.callers ?
      'Callers are above the function, and callees below. Click a caller to jump to it.' :
      'Click a frame to zoom.';
    return `${clicks} Keys: arrows move, Enter zooms, Escape zooms out.` +
      (isCut ? ' Zoom in to see deeper frames.' : '');
  }

  // The text stays when the pointer leaves, so that it can be selected.
  describe(frame) {
    byId('flame-detail').textContent = frame.button.title;
  }

  focus(frame) {
    if (!frame) return;
    for (const {button} of this.frames) button.tabIndex = button === frame.button ? 0 : -1;
    this.cursor = frame.tree === this.tree ? this.tree.pathOf(frame.node) : [];
    frame.button.focus();
  }

  onKey(here, event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const row = step => this.frames.filter(frame => frame.level === here.level + step);
    const beside = step => row(0)[row(0).indexOf(here) + step];
    const actions = {
      ArrowLeft: () => this.focus(beside(-1)),
      ArrowRight: () => this.focus(beside(1)),
      ArrowUp: () => this.focus(row(-1).find(frame => overlap(frame, here))),
      ArrowDown: () => this.focus(row(1).find(frame => overlap(frame, here))),
      Escape: () => this.zoomOut(),
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  }
}

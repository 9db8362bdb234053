// What the state selects from the profile, worked out step by step. A step is repeated only if
// something that it depends on has changed.
/* global CHANGE_KINDS, CallPaths, CallTree, Changes, NO_NAME, Subset, Whole, joinPresent */
/* exported Scope */
'use strict';

const TOTALS_KEYS = ['figure', 'lifetime', 'density'];
const SUBSET_KEYS = [...TOTALS_KEYS, 'coldOnly', 'shortLived', 'kind'];
const SHAPE_KEYS = ['bottomUp', 'fold', 'pivot'];

class Scope {
  constructor(profile, nameOfLabel) {
    Object.assign(this, {profile, nameOfLabel, state: {}, search: null, refusal: ''});
  }

  // Returns which of the steps were repeated.
  update(state, {search, refusal}) {
    const changed = keys => keys.some(key => state[key] !== this.state[key]);
    const isNew = {totals: changed(TOTALS_KEYS), subset: changed(SUBSET_KEYS)};
    isNew.found = isNew.subset || search !== this.search || refusal !== this.refusal;
    isNew.tree = isNew.found || changed(SHAPE_KEYS);
    isNew.zoom = isNew.tree || changed(['zoom']);
    Object.assign(this, {state, search, refusal});
    if (isNew.totals) this.classify();
    if (isNew.subset) this.subset = new Subset(this.profile, this.changes, state);
    if (isNew.found) this.found = this.subset.contexts.filter(it => !search || search.contexts[it]);
    if (isNew.tree) this.plantTree();
    if (isNew.zoom) this.zoomIn();
    return isNew;
  }

  classify() {
    const {profile, state: {figure, lifetime, density}} = this;
    if (profile.hasClasses) {
      profile.classify({...profile.facts.thresholds, coldLifetime: lifetime, coldDensity: density});
    }
    this.whole = new Whole(profile, figure);
    this.changes = profile.isComparison ? new Changes(profile, figure) : null;
  }

  namesOf(labels) {
    return labels.map(label => this.nameOfLabel.get(label));
  }

  pathsFor(state) {
    const pivot = state.pivot ? this.nameOfLabel.get(state.pivot) : NO_NAME;
    const shape = {bottomUp: state.bottomUp && !state.pivot, fold: state.fold, pivot};
    const isCurrent = this.paths && SHAPE_KEYS.every(key => this.paths[key] === shape[key]);
    return isCurrent ? this.paths : new CallPaths(this.profile, shape);
  }

  plantTree() {
    const paths = this.paths = this.pathsFor(this.state);
    this.tree = new CallTree(paths.nameAfter.bind(paths), paths.pivot,
      this.found.filter(context => paths.includes(context)), this.subset.weights);
  }

  zoomIn() {
    const {tree, paths, subset} = this;
    this.zoom = tree.nodeAt(this.namesOf(this.state.zoom));
    this.shown = tree.contexts(this.zoom).slice();
    this.callers = paths.pivot === NO_NAME ? null :
      new CallTree(paths.callerAfter.bind(paths), paths.pivot, this.shown, subset.weights);
  }

  // The zoom of the state `from` in the graph of the state `to`. Where the graph is laid out anew,
  // the zoom follows its function, or else the nearest before it.
  carryZoom(from, to) {
    if (!from.zoom.length || SHAPE_KEYS.every(key => from[key] === to[key])) return from.zoom;
    const path = this.namesOf(from.zoom);
    const contexts = this.pathsFor(from).startingWith(path, this.found);
    const paths = this.paths = this.pathsFor(to);
    const carried = [...new Set(path.reverse())].reduce(
      (zoom, name) => zoom || paths.pathTo(name, contexts, this.subset.weights), null);
    return (carried || []).map(name => this.profile.texts[name]);
  }

  get filterText() {
    const {coldOnly, shortLived, kind} = this.state;
    return joinPresent(', ', coldOnly && 'cold', shortLived && 'short-lived',
      kind && CHANGE_KINDS.get(kind).title);
  }

  get rootLabel() {
    const limits = joinPresent(', ', this.filterText, this.search && 'matching');
    return limits ? `only ${limits}` : 'all';
  }

  get scopeText() {
    const {zoom, pivot} = this.state;
    const through = zoom[zoom.length - 1] || pivot;
    return joinPresent(' ', this.filterText && `(${this.filterText})`,
      through && `through ${through}`, this.search && 'matching the search');
  }
}

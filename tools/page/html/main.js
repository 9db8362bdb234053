// Puts the parts together. All that a reader can change is in one state, which the address keeps;
// the parts ask for changes to it, and are drawn from it.
/* global Address, CallPaths, CallTree, FlameGraph, MatchList, Search, Subset, Table */
/* global ThresholdControls, ThresholdPlot, loadProfile, showNotices, showSummary */
/* global COLD, FIRST_ROWS, GROUPINGS, MAX_COLD_LIFETIME, NEW, OLD, byId, showText */
'use strict';

const CHECKBOXES = {fold: 'fold', coldOnly: 'cold-only', shortLived: 'short-lived'};
const SHAPE_KEYS = ['bottomUp', 'fold'];
const MAX_ROWS_IN_ADDRESS = 5000;

function defaultState({coldLifetime, coldDensity}) {
  return {
    search: '',
    coldOnly: false,
    shortLived: false,
    lifetime: coldLifetime,
    density: coldDensity,
    bottomUp: false,
    fold: true,
    zoom: [], // the names from the root to the frame
    group: 'line',
    sort: '',
    ascending: false,
    rows: FIRST_ROWS,
    open: [],
  };
}

class Report {
  constructor(profile) {
    const {thresholds} = profile.facts;
    const change = changes => this.change(changes);
    Object.assign(this, {profile, state: {}, defaults: defaultState(thresholds)});
    this.nameOfLabel = new Map(profile.texts.map((text, name) => [text, name]));
    profile.classify(thresholds);
    this.storedColdBytes = profile.totals('bytes', COLD)[NEW];
    this.address = new Address(this.defaults, state => this.arrive(state));
    this.flame = new FlameGraph(profile, path => change({zoom: this.labels(path)}));
    this.matches = new MatchList(profile, name => this.jumpTo(name));
    this.plot = new ThresholdPlot(profile, change);
    this.thresholds = new ThresholdControls(thresholds, this.plot, change);
    this.table = new Table(profile, change);
    this.listen();
    showNotices(profile);
    this.arrive(this.address.read());
  }

  listen() {
    for (const [key, id] of Object.entries(CHECKBOXES)) {
      byId(id).addEventListener('change', () => this.reshape({[key]: byId(id).checked}));
    }
    byId('direction').addEventListener('change',
      () => this.reshape({bottomUp: byId('bottom-up').checked}));
    byId('grouping').addEventListener('change', event => this.change({group: event.target.value}));
    byId('search').addEventListener('input', () => this.change({search: byId('search').value}));
    // Coming back from another page, a browser may refill the controls with what they once held.
    window.addEventListener('pageshow', () => this.showControls());
  }

  // Anyone may have written the address.
  arrive(state) {
    const {defaults} = this;
    const unknown = state.zoom.findIndex(label => !this.nameOfLabel.has(label));
    this.show({
      ...state,
      zoom: unknown < 0 ? state.zoom : state.zoom.slice(0, unknown),
      lifetime: state.lifetime > MAX_COLD_LIFETIME ? defaults.lifetime : state.lifetime,
      group: GROUPINGS.has(state.group) ? state.group : defaults.group,
      rows: Math.min(state.rows, MAX_ROWS_IN_ADDRESS),
    });
  }

  change(changes) {
    this.show({...this.state, ...changes});
    if (changes.zoom) this.address.push(this.state);
    else this.address.replace(this.state);
  }

  labels(path) {
    return path.map(name => this.profile.texts[name]);
  }

  pathsFor({bottomUp, fold}) {
    const {paths} = this;
    const isCurrent = paths && paths.bottomUp === bottomUp && paths.fold === fold;
    return isCurrent ? paths : this.paths = new CallPaths(this.profile, {bottomUp, fold});
  }

  // The zoom for a frame of this name among the contexts now shown; null if that view has none.
  zoomFor(name, view) {
    const path = this.pathsFor(view).pathTo(name, this.shown, this.subset.weights);
    return path && this.labels(path);
  }

  // Where the graph is laid out anew, the zoom follows its function, or else the nearest before it.
  reshape(changes) {
    const view = {...this.state, ...changes};
    if (view.zoom.length && Object.keys(changes).some(key => SHAPE_KEYS.includes(key))) {
      const names = [...new Set(view.zoom.map(label => this.nameOfLabel.get(label)).reverse())];
      changes.zoom = names.reduce((zoom, name) => zoom || this.zoomFor(name, view), null) || [];
    }
    this.change(changes);
  }

  // Unfolds the libraries if the function is hidden in one.
  jumpTo(name) {
    const zoom = this.zoomFor(name, this.state);
    const unfolded = {...this.state, fold: false};
    this.change(zoom ? {zoom} : {fold: false, zoom: this.zoomFor(name, unfolded)});
    this.flame.focusZoom();
  }

  // Works out again only what depends on something that changed.
  show(state) {
    const {profile} = this;
    const previous = this.state;
    const changed = (...keys) => keys.some(key => state[key] !== previous[key]);
    const subsetKeys = ['lifetime', 'density', 'coldOnly', 'shortLived'];
    this.state = state;
    if (changed('lifetime', 'density')) this.showThresholds();
    if (changed(...subsetKeys)) this.subset = new Subset(profile, state);
    if (changed('search')) {
      this.search = state.search.trim() ? new Search(profile, state.search.trim()) : null;
    }
    if (changed('coldOnly', 'shortLived', 'search', ...SHAPE_KEYS) ||
        state.coldOnly && changed('lifetime', 'density')) {
      this.plantTree();
    }
    if (changed(...subsetKeys, 'search', ...SHAPE_KEYS, 'zoom')) this.showZoom();
    this.table.show(state, this.subset, this.shown, this.scopeText(this.search));
    this.showControls();
  }

  showThresholds() {
    const {profile, state} = this;
    profile.classify(
      {...profile.facts.thresholds, coldLifetime: state.lifetime, coldDensity: state.density});
    showSummary(profile);
    this.plot.draw(state);
    this.thresholds.show(state, profile.totals('bytes', COLD)[NEW], this.storedColdBytes);
  }

  plantTree() {
    const {search, subset: {contexts, weights}} = this;
    const found = search ? contexts.filter(context => search.contexts[context]) : contexts;
    this.tree = new CallTree(this.pathsFor(this.state), found, weights);
  }

  showZoom() {
    const {tree, subset, search} = this;
    const path = this.state.zoom.map(label => this.nameOfLabel.get(label));
    const zoom = tree.nodeAt(path);
    this.shown = tree.contexts(zoom).slice();
    this.flame.show(tree, zoom, subset, search);
    this.matches.show(search, subset, {
      scope: search && tree.paths.startingWith(path, subset.contexts),
      found: this.shown,
      scopeText: this.scopeText(null) || 'in all',
    });
  }

  scopeText(search) {
    const {coldOnly, shortLived, zoom} = this.state;
    const kinds = [coldOnly && 'cold', shortLived && 'short-lived'].filter(Boolean).join(', ');
    return [
      kinds && `of ${kinds} memory`,
      zoom.length && `through ${zoom[zoom.length - 1]}`,
      search && 'matching the search',
    ].filter(Boolean).join(' ');
  }

  showControls() {
    const {state} = this;
    for (const [key, id] of Object.entries(CHECKBOXES)) byId(id).checked = state[key];
    byId(state.bottomUp ? 'bottom-up' : 'top-down').checked = true;
    byId(`by-${state.group}`).checked = true;
    if (byId('search').value !== state.search) byId('search').value = state.search;
  }
}

function toggleTheme() {
  const {dataset} = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  dataset.theme = (dataset.theme || system) === 'dark' ? 'light' : 'dark';
}

async function start() {
  const facts = JSON.parse(byId('profile').textContent);
  const title = facts.sides[NEW].title +
    (facts.sides[OLD] ? ` against ${facts.sides[OLD].title}` : '');
  byId('title').textContent = title;
  document.title = `${title} – heap profile`;
  byId('short-lived-limit').textContent = facts.shortLivedMs;
  byId('theme').addEventListener('click', toggleTheme);
  document.addEventListener('keydown', event => {
    if (event.key !== '/' || event.target === byId('search')) return;
    event.preventDefault();
    byId('search').focus();
  });
  const profile = await loadProfile(facts);
  document.querySelector('main').hidden = false;
  new Report(profile);
  showText('status', profile.count ? '' : 'There are no contexts to show.');
  performance.mark('ready');
}

start().catch(error => showText('status', `This page could not be shown: ${error}`));

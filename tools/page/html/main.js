// Puts the parts together: the table lists what the flame graph is zoomed to and the search finds,
// and the thresholds decide what is cold in all of them.
/* global ContextTable, FlameGraph, HOT, ThresholdPlot, loadProfile */
/* global byId, humanBytes, humanCount, humanPercent */
'use strict';

function showBytes(id, bytes, whole) {
  const share = whole === undefined ? '' : ` (${humanPercent(bytes, whole)})`;
  byId(id).textContent = humanBytes(bytes) + share;
  byId(id).title = humanCount(bytes, 'byte');
  byId(id).dataset.bytes = bytes;
}

function showNotice(id, text) {
  byId(id).textContent = text;
  byId(id).hidden = !text;
}

function showFacts({total, folded, profileBytes, isFiltered}, listed) {
  showBytes('total-bytes', total.bytes);
  byId('allocations').textContent = humanCount(total.allocations);
  byId('contexts').textContent = humanCount(total.contexts);
  if (isFiltered) {
    showNotice('filtered', 'This page holds only the contexts that passed the filters of the ' +
      `export: ${humanPercent(total.bytes, profileBytes)} of ${humanBytes(profileBytes)}.`);
  }
  if (folded.length) {
    const bytes = folded.reduce((sum, group) => sum + group.bytes, 0);
    showNotice('folded', 'To keep this page small, it folds ' +
      `${humanCount(total.contexts - listed, 'smaller context')} (${humanBytes(bytes)}, ` +
      `${humanPercent(bytes, total.bytes)}) into one frame for each class. They are still in the ` +
      'totals, but not in the plot or the table, and moving a threshold does not change them.');
  }
}

class Report {
  constructor(profile) {
    this.profile = profile;
    this.original = profile.facts.thresholds;
    this.thresholds = {...this.original};
    this.originalCold = profile.classify(this.original).bytes;
    this.flame = new FlameGraph(profile, () => this.listContexts());
    this.plot = new ThresholdPlot(profile, this.thresholds, () => this.onThresholds());
    this.table = new ContextTable(profile);
    for (const id of ['top-down', 'bottom-up', 'fold', 'cold-only']) {
      byId(id).addEventListener('change', () => this.rebuild());
    }
    byId('search').addEventListener('input', () => this.onSearch());
    byId('restore').addEventListener('click', () => this.plot.move(this.original));
    showFacts(profile.facts, profile.listed);
    this.classify();
    this.rebuild();
  }

  classify() {
    const {profile, thresholds, original} = this;
    const cold = profile.classify(thresholds);
    const total = profile.facts.total.bytes;
    showBytes('cold-bytes', cold.bytes, total);
    byId('cold-contexts').textContent = humanCount(cold.contexts);
    byId('hot').hidden = !thresholds.useHotHints;
    showBytes('hot-bytes', profile.bytesWhere(context => profile.class[context] === HOT), total);

    const moved = Object.keys(original).some(key => original[key] !== thresholds[key]);
    const change = cold.bytes - this.originalCold;
    const effect = `: ${humanBytes(Math.abs(change))} ${change < 0 ? 'less' : 'more'} than before`;
    byId('effect').textContent = `${humanBytes(cold.bytes)} is cold${moved ? effect : ''}`;
    byId('moved').hidden = !moved;
    byId('flags').textContent =
      `-memprof-ave-lifetime-cold-threshold=${thresholds.coldLifetime} ` +
      `-memprof-lifetime-access-density-cold-threshold=${thresholds.coldDensity}`;
    this.plot.draw();
  }

  onThresholds() {
    this.classify();
    if (byId('cold-only').checked) {
      this.rebuild();
    } else {
      this.flame.recolor();
      this.table.show(this.table.contexts);
    }
  }

  rebuild() {
    this.flame.rebuild({
      bottomUp: byId('bottom-up').checked,
      fold: byId('fold').checked,
      coldOnly: byId('cold-only').checked,
    });
    this.flame.draw();
    this.listContexts();
  }

  onSearch() {
    const {profile} = this;
    const text = byId('search').value.trim();
    const matches = this.flame.matches = text ? profile.search(text) : null;
    const bytes = matches ? profile.bytesWhere(context => matches.contexts[context]) : 0;
    byId('matches').dataset.bytes = bytes;
    byId('matches').textContent = !matches ? '' : `${humanBytes(bytes)} ` +
      `(${humanPercent(bytes, profile.facts.total.bytes)}) is allocated under a function that ` +
      `matches “${text}”.`;
    this.flame.draw();
    this.listContexts();
  }

  listContexts() {
    const {tree, zoom, matches} = this.flame;
    const contexts = Array.from(tree.contexts(zoom))
      .filter(context => context < this.profile.listed && (!matches || matches.contexts[context]));
    this.table.show(contexts);
    byId('table-scope').textContent = [
      humanCount(contexts.length, byId('cold-only').checked ? 'cold context' : 'context'),
      zoom.parent ? `through ${tree.label(zoom)}` : '',
      matches ? 'matching the search' : '',
    ].join(' ');
  }
}

function toggleTheme() {
  const {dataset} = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  dataset.theme = (dataset.theme || system) === 'dark' ? 'light' : 'dark';
}

async function start() {
  const facts = JSON.parse(byId('profile').textContent);
  byId('title').textContent = facts.title;
  document.title = `${facts.title} – heap profile`;
  byId('theme').addEventListener('click', toggleTheme);
  document.addEventListener('keydown', event => {
    if (event.key !== '/' || event.target === byId('search')) return;
    event.preventDefault();
    byId('search').focus();
  });
  const profile = await loadProfile(facts);
  document.querySelector('main').hidden = false;
  new Report(profile);
  showNotice('status', profile.count ? '' : 'There are no contexts to show.');
  performance.mark('ready');
}

start().catch(error => showNotice('status', `This page could not be shown: ${error}`));

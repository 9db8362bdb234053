// Puts the parts together. All that a reader can change is in one state, which the address keeps;
// the parts ask for changes to it, and are drawn from it.
/* global Address, ChangeFilter, Controls, Finder, FlameGraph, MatchList, NO_NAME, Scope, Search */
/* global Steadier, Table, ThresholdControls, ThresholdPlot, Timeline */
/* global byId, checkedState, defaultState, showNotices, showSummary */
/* exported Report */
'use strict';

const NO_SEARCH = {search: null, refusal: ''};

class Report {
  constructor(profile) {
    const change = changes => this.change(changes);
    const jumpTo = name =>
      this.goTo({pivot: name === NO_NAME ? '' : profile.texts[name], zoom: []});
    const zoomTo = path => this.goTo({zoom: path.map(name => profile.texts[name])});
    Object.assign(this, {profile, state: {}, defaults: defaultState(profile), outcome: NO_SEARCH});
    this.nameOfLabel = new Map(profile.texts.map((text, name) => [text, name]));
    this.scope = new Scope(profile, this.nameOfLabel);
    this.finder = new Finder(profile);
    this.steadier = new Steadier([...document.querySelector('main').children]);
    this.address = new Address(this.defaults,
      {onArrival: state => this.arrive(state), onReturn: state => this.returnTo(state)});
    this.controls = new Controls(profile, change);
    this.changeFilter = new ChangeFilter(profile, change);
    this.matches = new MatchList(profile, jumpTo);
    this.flame = new FlameGraph(profile, zoomTo, jumpTo);
    this.table = new Table(profile, change);
    byId('plot-section').hidden = !profile.hasClasses;
    if (profile.hasClasses) {
      this.plot = new ThresholdPlot(profile, change);
      this.thresholds = new ThresholdControls(profile, this.plot, change);
    }
    this.timeline = new Timeline(profile);
    showNotices(profile);
    this.arrive(this.address.read());
  }

  arrive(state) {
    this.show(checkedState(state, this));
    this.address.replace(this.state);
  }

  // Back and Forward undo and redo a zoom or a jump, and leave all else as it is now.
  returnTo(state) {
    const earlier = checkedState(state, this);
    const now = {...this.state, pivot: earlier.pivot};
    this.show({...now, zoom: this.scope.carryZoom(earlier, now)});
    this.address.replace(this.state);
  }

  goTo(place) {
    this.show({...this.state, ...place});
    this.address.push(this.state);
  }

  change(changes) {
    const next = {...this.state, ...changes};
    this.show({...next, zoom: this.scope.carryZoom(this.state, next)});
    this.address.replace(this.state);
  }

  show(state) {
    const previous = this.state;
    this.state = state;
    if (state.search !== previous.search) this.startSearch(state.search.trim());
    this.draw();
  }

  // The last result stays on the page until the next one comes.
  startSearch(text) {
    this.finder.cancel();
    this.matches.showBusy(Boolean(text));
    if (!text) {
      this.outcome = NO_SEARCH;
      return;
    }
    this.finder.find(text, ({refusal = '', ...found}) => {
      this.outcome = {search: refusal ? null : new Search(this.profile, text, found), refusal};
      this.draw();
      this.matches.showBusy(false);
    });
  }

  draw() {
    const {profile, state, scope} = this;
    const isNew = scope.update(state, this.outcome);
    this.steadier.redraw(() => {
      if (isNew.totals) showSummary(profile, state, scope);
      if (isNew.totals && profile.hasClasses) {
        this.plot.draw(state);
        this.thresholds.show(state);
      }
      if (isNew.subset) this.changeFilter.show(scope.changes, state.kind);
      if (isNew.tree) this.matches.show(scope, state.pivot);
      if (isNew.zoom) this.flame.show(scope);
      this.table.show(state, scope);
      this.controls.show(state);
    });
  }
}

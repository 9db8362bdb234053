// All that a reader can change on the page.
/* global FIRST_ROWS, GROUPINGS, MAX_COLD_LIFETIME */
/* exported defaultState, checkedState */
'use strict';

const MAX_ROWS_IN_ADDRESS = 5000;

function defaultState(profile) {
  const {coldLifetime, coldDensity} = profile.facts.thresholds;
  return {
    figure: profile.facts.firstFigure,
    search: '',
    coldOnly: false,
    shortLived: false,
    kind: '', // of change, in a comparison
    lifetime: coldLifetime,
    density: coldDensity,
    bottomUp: false,
    fold: true,
    pivot: '', // the function that was jumped to, which is then the graph's root
    zoom: [], // the names from the root to the frame
    group: 'line',
    sort: '',
    ascending: false,
    rows: FIRST_ROWS,
    open: [], // the keys of the open rows
    longer: [], // the keys of open rows, once for each time that more was asked for inside
  };
}

// Anyone may have written the address, so what makes no sense for this profile gets its default.
function checkedState(state, {profile, defaults, nameOfLabel, changeFilter}) {
  const unknown = state.zoom.findIndex(label => !nameOfLabel.has(label));
  const isValid = {
    figure: profile.figures.includes(state.figure),
    coldOnly: profile.hasClasses,
    kind: changeFilter.offers(state.kind),
    lifetime: state.lifetime <= MAX_COLD_LIFETIME,
    pivot: nameOfLabel.has(state.pivot),
    group: GROUPINGS.has(state.group),
  };
  return {
    ...state,
    zoom: unknown < 0 ? state.zoom : state.zoom.slice(0, unknown),
    lifetime: Math.ceil(state.lifetime),
    rows: Math.min(Math.floor(state.rows), MAX_ROWS_IN_ADDRESS),
    ...Object.fromEntries(
      Object.keys(isValid).filter(key => !isValid[key]).map(key => [key, defaults[key]])),
  };
}

// The search box, the check boxes and the radio buttons.
/* global FIGURES, byId, element, figureCaveat, figureTitle */
/* exported Controls */
'use strict';

const CHECKBOXES = {fold: 'fold', coldOnly: 'cold-only', shortLived: 'short-lived'};

function figureChoice(profile, figure) {
  const input = Object.assign(element('input', ''),
    {id: `show-${figure}`, type: 'radio', name: 'figure', value: figure, autocomplete: 'off'});
  const label = element('label', '', input, ` ${figureTitle(profile, figure)}`);
  label.title = `Bytes ${FIGURES.get(figure).meaning}`;
  return label;
}

class Controls {
  constructor(profile, onChange) {
    this.profile = profile;
    byId('figure').append(...profile.figures.map(figure => figureChoice(profile, figure)));
    byId('figure').hidden = profile.figures.length < 2;
    byId('cold-only').parentElement.hidden = !profile.hasClasses;
    byId('short-lived-limit').textContent = profile.facts.shortLivedMs;
    for (const [key, id] of Object.entries(CHECKBOXES)) {
      byId(id).addEventListener('change', () => onChange({[key]: byId(id).checked}));
    }
    byId('figure').addEventListener('change', event => onChange({figure: event.target.value}));
    byId('grouping').addEventListener('change', event => onChange({group: event.target.value}));
    byId('direction').addEventListener('change',
      () => onChange({bottomUp: byId('bottom-up').checked}));
    byId('search').addEventListener('input', () => onChange({search: byId('search').value}));
    // Coming back from another page, a browser may refill the controls with what they once held.
    window.addEventListener('pageshow', () => this.show(this.state));
  }

  show(state) {
    this.state = state;
    for (const [key, id] of Object.entries(CHECKBOXES)) byId(id).checked = state[key];
    byId(`show-${state.figure}`).checked = true;
    byId(`by-${state.group}`).checked = true;
    byId(state.bottomUp ? 'bottom-up' : 'top-down').checked = true;
    // Around a pivot, the graph shows both directions.
    byId('direction').disabled = Boolean(state.pivot);
    if (byId('search').value !== state.search) byId('search').value = state.search;
    const caveat = figureCaveat(this.profile, state.figure);
    byId('flame-heading').textContent = `Bytes ${FIGURES.get(state.figure).meaning}` +
      `${caveat && ` (${caveat})`}, by call stack`;
  }
}

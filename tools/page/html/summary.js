// The figures of the whole page, which no filter changes.
/* global COLD, FIGURES, HOT, NEW, OLD, byId, element, figureCaveat, figureTitle, joinPresent */
/* global humanBytes, humanChange, humanCount, humanPercent */
/* exported showSummary */
'use strict';

function card(id, title, text, remark) {
  const value = element('dd', '', text, element('small', '', remark));
  value.id = id;
  return element('div', '', element('dt', '', title), value);
}

// A narrow card breaks the line between the two amounts, and not within one.
function changeRemark(values, unit) {
  return values[NEW] === values[OLD] ? 'unchanged' : element('span', '',
    `${humanChange(values[NEW] - values[OLD], unit)} `,
    element('span', 'unbroken', `from ${unit(values[OLD])}`));
}

// `values` has one for each side.
function totalCard(id, title, values, unit, remark = '') {
  const made =
    card(id, title, unit(values[NEW]), values.length > 1 ? changeRemark(values, unit) : remark);
  made.lastChild.title = humanCount(values[NEW]);
  if (unit === humanBytes) made.lastChild.dataset.bytes = values[NEW];
  return made;
}

function figureCard(profile, figure) {
  const meaning = figure === 'bytes' ? 'over the whole run' : FIGURES.get(figure).meaning;
  return totalCard(figure === 'bytes' ? 'total-bytes' : `${figure}-bytes`,
    figureTitle(profile, figure), profile.totals(figure), humanBytes, meaning);
}

function classCard(profile, {figure}, whole, title, which) {
  const bytes = profile.totals(figure, which);
  const about = joinPresent(', ', FIGURES.get(figure).title, figureCaveat(profile, figure));
  return totalCard(`${title.toLowerCase()}-bytes`, `${title} (${about.toLowerCase()})`, bytes,
    humanBytes, `${whole.share(bytes[NEW])} of ${humanBytes(whole.bytes)}`);
}

// The export worked out the overlap of all contexts, but only for the profile's own thresholds.
function overlapCard(profile, state, changes) {
  const {thresholds, coldOverlap, isFolded} = profile.facts;
  const isStored =
    state.lifetime === thresholds.coldLifetime && state.density === thresholds.coldDensity;
  return card('cold-overlap', 'Cold overlap',
    humanPercent(isStored ? coldOverlap : changes.coldOverlap(), 1),
    joinPresent(', ', 'of cold bytes are in the same contexts',
      !isStored && isFolded && 'without folded contexts'));
}

function showSummary(profile, state, {whole, changes}) {
  const {hasClasses, facts: {thresholds}} = profile;
  const coldContexts =
    hasClasses ? `${humanCount(profile.totals('contexts', COLD)[NEW])} cold` : '';
  byId('summary').replaceChildren(...[
    ...profile.figures.map(figure => figureCard(profile, figure)),
    hasClasses && classCard(profile, state, whole, 'Cold', COLD),
    hasClasses && thresholds.useHotHints && classCard(profile, state, whole, 'Hot', HOT),
    hasClasses && changes && overlapCard(profile, state, changes),
    totalCard('allocations', 'Allocations', profile.totals('allocations'), humanCount),
    totalCard('contexts', 'Contexts', profile.totals('contexts'), humanCount, coldContexts),
  ].filter(Boolean));
}

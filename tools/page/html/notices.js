// Notices of what the page leaves out, or does not know.
/* global NEW, byId, element, showText, humanBytes, humanCount, humanPercent */
/* exported showNotices */
'use strict';

// `spell` is given a side's facts and its allocated bytes.
function forEachSide(profile, spell) {
  const totals = profile.totals('bytes');
  return profile.facts.sides.map((side, index) =>
    spell(side, totals[index]) + (profile.isComparison ? ` in ${side.title}` : '')).join(' and ');
}

function partOfAllocated(bytes, all) {
  return `${humanBytes(bytes)} (${humanPercent(bytes, all)} of the ${humanBytes(all)} allocated)`;
}

function showUnattributed(profile) {
  const box = byId('unattributed');
  const {sides} = profile.facts;
  const amounts = forEachSide(profile, (side, all) =>
    partOfAllocated(side.unattributed.sum.bytes, all));
  box.hidden = !sides.some(side => side.unattributed.sum.bytes);
  box.dataset.bytes = sides[NEW].unattributed.sum.bytes;
  box.querySelector('span').textContent = `Unattributed: ${amounts}. The stacks that allocated ` +
    'these bytes have no debug info. The graph shows them as one frame, and the table leaves ' +
    `them out.${profile.figures.length > 1 ? ' They count only under “Allocated”.' : ''}`;
  box.querySelector('ul').replaceChildren(...sides.flatMap(({title, unattributed}) => {
    const rest = unattributed.count - unattributed.rows.length;
    return [
      ...unattributed.rows.map(({bytes, source}) => `${humanBytes(bytes)}: ${source}`),
      ...rest ? [`and ${humanCount(rest)} more`] : [],
    ].map(text => element('li', '', profile.isComparison ? `${text} (${title})` : text));
  }));
}

function filteredText(profile) {
  const shares = forEachSide(profile, ({profileBytes}, bytes) =>
    `${humanPercent(bytes, profileBytes)} of the ${humanBytes(profileBytes)} allocated`);
  return `This page holds only the contexts that passed the filters of the export: ${shares}.`;
}

function foldedText(profile) {
  const amounts = forEachSide(profile, ({folded}, all) => {
    const sum = key => folded.reduce((total, group) => total + group[key], 0);
    return `${humanCount(sum('contexts'), 'smaller context')} with ` +
      partOfAllocated(sum('bytes'), all);
  });
  return `To keep this page small, it folds ${amounts}. They are in the totals and the graph, ` +
    `but not in the table${profile.isComparison ? ' or the counts of changes' : ''}. Neither the ` +
    'search nor “Short-lived” finds them' +
    (profile.hasClasses ? ', and moving a threshold does not change them.' : '.');
}

function showNotices(profile) {
  showUnattributed(profile);
  if (profile.facts.isFiltered) showText('filtered', filteredText(profile));
  if (profile.facts.isFolded) showText('folded', foldedText(profile));
}

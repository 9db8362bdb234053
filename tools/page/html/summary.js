// The figures of the whole page, and notices of what it leaves out.
/* global COLD, HOT, NEW, OLD, byId, element, showText */
/* global humanBytes, humanChange, humanCount, humanPercent */
/* exported showNotices, showSummary */
'use strict';

// `values` has one for each side.
function showFigure(id, values, unit, remark = '') {
  const change = values.length > 1 ?
    `${humanChange(values[NEW] - values[OLD], unit)} from ${unit(values[OLD])}` : '';
  byId(id).replaceChildren(unit(values[NEW]) + remark, element('small', '', change));
  byId(id).title = humanCount(values[NEW]);
  if (unit === humanBytes) byId(id).dataset.bytes = values[NEW];
}

function showSummary(profile) {
  const all = profile.totals('bytes');
  showFigure('total-bytes', all, humanBytes);
  for (const [id, which] of [['cold-bytes', COLD], ['hot-bytes', HOT]]) {
    const bytes = profile.totals('bytes', which);
    showFigure(id, bytes, humanBytes, ` (${humanPercent(bytes[NEW], all[NEW])})`);
  }
  byId('hot').hidden = !profile.facts.thresholds.useHotHints;
  showFigure('allocations', profile.totals('allocations'), humanCount);
  showFigure('contexts', profile.totals('contexts'), humanCount);
  showFigure('cold-contexts', profile.totals('contexts', COLD), humanCount);
}

function showUnattributed(profile, forEachSide) {
  const box = byId('unattributed');
  const {sides} = profile.facts;
  const amounts = forEachSide(({unattributedBytes: more}, bytes) =>
    `${humanBytes(more)} (${humanPercent(more, bytes + more)} of all)`);
  box.hidden = !sides.some(side => side.unattributedBytes);
  box.dataset.bytes = sides[NEW].unattributedBytes;
  box.firstChild.textContent = `Unattributed: ${amounts}. No frame of these bytes has debug ` +
    'info, so they are in neither the figures above nor the graph.';
  box.lastChild.replaceChildren(...sides.flatMap(({title, unattributed, unattributedCount}) => {
    const rest = unattributedCount - unattributed.length;
    return [
      ...unattributed.map(({bytes, source}) => `${humanBytes(bytes)}: ${source}`),
      ...rest ? [`and ${humanCount(rest)} more`] : [],
    ].map(text => element('li', '', profile.isComparison ? `${text} (${title})` : text));
  }));
}

function showNotices(profile) {
  const totals = profile.totals('bytes');
  const forEachSide = spell => profile.facts.sides.map((side, index) =>
    spell(side, totals[index]) + (profile.isComparison ? ` of ${side.title}` : '')).join(' and ');
  showUnattributed(profile, forEachSide);
  if (profile.facts.isFiltered) {
    const shares = forEachSide(({profileBytes}, bytes) =>
      `${humanPercent(bytes, profileBytes)} of the ${humanBytes(profileBytes)}`);
    showText('filtered',
      `This page holds only the contexts that passed the filters of the export: ${shares}.`);
  }
  if (profile.foldedClasses.length) {
    const amounts = forEachSide(({folded}, bytes) => {
      const sum = key => folded.reduce((total, group) => total + group[key], 0);
      return `${humanCount(sum('contexts'), 'smaller context')} (${humanBytes(sum('bytes'))}, ` +
        `${humanPercent(sum('bytes'), bytes)})`;
    });
    showText('folded', `To keep this page small, it folds ${amounts} into one frame for each ` +
      'class. They are still in the totals, but not in the plot or the table. Neither the ' +
      'search nor “Short-lived” finds them, and moving a threshold does not change them.');
  }
}

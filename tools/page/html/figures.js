// The figures that the page can show, and the one whole that all its percentages are shares of.
/* global NEW, humanBytes, humanPercent, joinPresent */
/* exported FIGURES, Whole, figureTitle, figureCaveat */
'use strict';

const FIGURES = new Map([
  ['bytes', {title: 'Allocated', meaning: 'allocated'}],
  ['peak', {title: 'Peak', meaning: 'live at the peak'}],
  ['live', {title: 'Live', meaning: 'live at the end'}],
  ['held', {title: 'Held', meaning: 'held on average'}],
]);

// In a comparison, a doubt about either side is a doubt about the difference.
function figureCaveat(profile, figure) {
  const isOnly = mark => profile.facts.sides.some(side => side.certainty[figure] === mark);
  return joinPresent(', ',
    isOnly('estimated') && 'estimate', isOnly('partial') && 'some runs only');
}

function figureTitle(profile, figure) {
  const caveat = figureCaveat(profile, figure);
  return FIGURES.get(figure).title + (caveat && ` (${caveat})`);
}

// All that the newest profile has of a figure, whatever the zoom, the search and the filters.
class Whole {
  constructor(profile, figure) {
    const caveat = figureCaveat(profile, figure);
    this.bytes = profile.totals(figure)[NEW];
    this.meaning = joinPresent(' ', FIGURES.get(figure).meaning, caveat && `(${caveat})`);
    this.name = joinPresent(' ', `the ${humanBytes(this.bytes)}`, this.meaning,
      profile.facts.isFiltered && 'on this page', profile.isComparison && 'in the new profile');
  }

  share(bytes) {
    return humanPercent(bytes, this.bytes);
  }

  describe(bytes) {
    return `${humanBytes(bytes)}, ${this.share(bytes)} of ${this.name}`;
  }
}

// The table's columns of figures. `value`, which rows are sorted by, is given the sums of each side
// and a row of them. `text` is given that value first, and the page's whole last.
/* global CLASS_NAMES, COLD, FIGURES, HOT, NEW, OLD, WARM, figureCaveat */
/* global humanBytes, humanChange, humanCount, humanDensity, humanDuration */
/* exported columnsFor, differs */
'use strict';

// In single precision, as the library takes it.
function average(total, count) {
  return Math.fround(Math.fround(total) / Math.fround(count));
}

function classOf(sums, row) {
  return sums.cold[row] ? COLD : sums.hot[row] ? HOT : WARM;
}

function changeIn(key, sides, row) {
  return sides[NEW][key][row] - sides[OLD][key][row];
}

// The number of allocations says nothing about the figures of live bytes.
function differs(sides, row, figure) {
  return changeIn('amount', sides, row) ||
    figure === 'bytes' && changeIn('allocations', sides, row);
}

function bytesColumn(key, title, sumKey, side = NEW) {
  return {
    key,
    title,
    value: (sides, row) => sides[side][sumKey][row],
    text: (bytes, sides, row) => sides[side].contexts[row] ? humanBytes(bytes) : '–',
  };
}

// A heading has little room, so an asterisk points to a footnote in the table's caption.
function figureColumn(profile, figure, key) {
  const caveat = figureCaveat(profile, figure);
  const title = FIGURES.get(figure).title + (caveat && '*');
  return {...bytesColumn(key, title, figure), footnote: caveat && `${title}: ${caveat}.`};
}

// These sort by the size of the change, whichever way it goes.
function changeColumn(key, title, sumKey, unit) {
  return {
    key,
    title,
    value: (sides, row) => Math.abs(changeIn(sumKey, sides, row)),
    text: (size, sides, row) => humanChange(changeIn(sumKey, sides, row), unit),
    style: (sides, row) => ['shrank', '', 'grew'][Math.sign(changeIn(sumKey, sides, row)) + 1],
  };
}

const COMMON_COLUMNS = [
  {
    key: 'share',
    title: 'Share',
    value: ([sums], row) => sums.amount[row],
    text: (bytes, sides, row, whole) => whole.share(bytes),
  },
  {
    key: 'allocations',
    title: 'Count',
    value: ([sums], row) => sums.allocations[row],
    text: count => humanCount(count),
  },
  {
    key: 'lifetime',
    title: 'Lifetime',
    value: ([sums], row) => average(sums.lifetimes[row], sums.allocations[row]),
    text: humanDuration,
  },
];

const DENSITY_COLUMN = {
  key: 'density',
  title: 'Density',
  value: ([sums], row) => Math.fround(average(sums.densities[row], sums.allocations[row]) / 100),
  text: humanDensity,
};

const COLD_COLUMN = {
  key: 'class',
  title: 'Cold',
  value: ([sums], row) => sums.cold[row],
  text: humanBytes,
  style: ([sums], row) => sums.cold[row] ? 'cold' : '',
};

const CLASS_COLUMN = {
  ...COLD_COLUMN,
  title: 'Class',
  value: ([sums], row) => -classOf(sums, row),
  text: value => CLASS_NAMES[Math.abs(value)],
};

function changeColumns({hasClasses}) {
  return [
    changeColumn('change', 'Change', 'amount', humanBytes),
    bytesColumn('old', 'Old', 'amount', OLD),
    bytesColumn('bytes', 'New', 'amount'),
    changeColumn('allocations', 'Count ±', 'allocations', humanCount),
    ...hasClasses ? [changeColumn('class', 'Cold ±', 'cold', humanBytes)] : [],
  ];
}

// The first is the one to sort by at the start. Without classes, the other figures take their room.
function columnsFor(profile, {group, figure}) {
  if (profile.isComparison) return changeColumns(profile);
  const last = profile.hasClasses ?
    [DENSITY_COLUMN, group === 'context' ? CLASS_COLUMN : COLD_COLUMN] :
    profile.figures.filter(other => other !== figure)
      .map(other => ({...figureColumn(profile, other, `${other}-too`), className: 'extra'}));
  return [figureColumn(profile, figure, 'bytes'), ...COMMON_COLUMNS, ...last];
}

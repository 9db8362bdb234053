// The table's columns of figures. `value` is given the sums of each side, a row of them, and the
// bytes of all that is shown; `text` is given the value first.
/* global CLASS_NAMES, COLD, HOT, NEW, OLD, WARM */
/* global humanBytes, humanChange, humanCount, humanDensity, humanDuration, humanPercent */
/* exported columnsFor, differs */
'use strict';

// In single precision, as the library takes it.
function average(sums, key, row) {
  return Math.fround(Math.fround(sums[key][row]) / Math.fround(sums.allocations[row]));
}

function classOf(sums, row) {
  return sums.coldBytes[row] ? COLD : sums.hotBytes[row] ? HOT : WARM;
}

function changeIn(key, sides, row) {
  return sides[NEW][key][row] - sides[OLD][key][row];
}

function differs(sides, row) {
  return ['bytes', 'coldBytes', 'hotBytes', 'allocations'].some(key => changeIn(key, sides, row));
}

function bytesColumn(key, title, side) {
  return {
    key,
    title,
    value: (sides, row) => sides[side].bytes[row],
    text: (bytes, sides, row) => sides[side].contexts[row] ? humanBytes(bytes) : '–',
  };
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

const FIGURE_COLUMNS = [
  bytesColumn('bytes', 'Bytes', NEW),
  {
    key: 'share',
    title: 'Share',
    value: ([sums], row) => sums.bytes[row],
    text: (bytes, sides, row, shownBytes) => humanPercent(bytes, shownBytes),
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
    value: ([sums], row) => average(sums, 'lifetimes', row),
    text: humanDuration,
  },
  {
    key: 'density',
    title: 'Density',
    value: ([sums], row) => Math.fround(average(sums, 'densities', row) / 100),
    text: humanDensity,
  },
];

const COLD_COLUMN = {
  key: 'class',
  title: 'Cold',
  value: ([sums], row) => sums.coldBytes[row] / sums.bytes[row],
  text: (share, [sums], row) => humanPercent(sums.coldBytes[row], sums.bytes[row]),
  style: ([sums], row) => sums.coldBytes[row] ? 'cold' : '',
};

const CLASS_COLUMN = {
  ...COLD_COLUMN,
  title: 'Class',
  value: ([sums], row) => -classOf(sums, row),
  text: value => CLASS_NAMES[Math.abs(value)],
};

const CHANGE_COLUMNS = [
  changeColumn('change', 'Change', 'bytes', humanBytes),
  bytesColumn('old', 'Old', OLD),
  bytesColumn('bytes', 'New', NEW),
  changeColumn('allocations', 'Count ±', 'allocations', humanCount),
  changeColumn('class', 'Cold ±', 'coldBytes', humanBytes),
];

// The first is the one to sort by at the start.
function columnsFor(profile, group) {
  if (profile.isComparison) return CHANGE_COLUMNS;
  return [...FIGURE_COLUMNS, group === 'context' ? CLASS_COLUMN : COLD_COLUMN];
}

// One level of the table: some contexts in groups, with their sums, in the order that was chosen.
/* global GROUPINGS, NEW, differs */
/* exported Listing, SITE_COLUMN */
'use strict';

const SITE_COLUMN = {key: 'site', title: 'Allocated by', className: 'text'};

class Listing {
  // A row is a number that indexes `members` and the columns of `sums`.
  constructor({profile, subset, changes, state}, groupName, members) {
    Object.assign(this, {profile, members, grouping: GROUPINGS.get(groupName)});
    this.sums = subset.sumEach(members);
    const hasAmount = row => state.figure === 'bytes' || this.sums.some(sums => sums.amount[row]);
    this.present = [...members.keys()].filter(hasAmount);
    this.rows = this.present.filter(row => !changes || state.kind ||
      differs(this.sums, row, state.figure) || members[row].some(it => changes.changedClass(it)));
  }

  sort(column, ascending) {
    const {amount, allocations} = this.sums[NEW];
    const sign = ascending ? 1 : -1;
    const keys = this.members.map(([first], row) => {
      if (column === SITE_COLUMN) return this.grouping.name(this.profile, first);
      // A row without allocations has no averages, and goes last either way.
      const value = column.value(this.sums, row);
      return Number.isFinite(value) ? value : sign * Infinity;
    });
    this.rows.sort((a, b) => sign * ((keys[a] > keys[b]) - (keys[a] < keys[b])) ||
      amount[b] - amount[a] || allocations[b] - allocations[a] || a - b);
  }
}

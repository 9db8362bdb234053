// What became of each context between the two profiles of a comparison.
/* global CLASS_NAMES, COLD, MOVED, NEW, OLD, humanCount */
/* exported CHANGE_KINDS, Changes */
'use strict';

// A context is of the first kind that fits it.
const CHANGE_KINDS = new Map([
  ['appeared', {title: 'appeared'}],
  ['vanished', {title: 'vanished'}],
  ['turned-cold', {title: 'turned cold', isOfClass: true}],
  ['left-cold', {title: 'no longer cold', isOfClass: true}],
  ['hot-or-warm', {title: 'turned hot or warm', isOfClass: true, needsHotHints: true}],
  ['grew', {title: 'grew', isOfSize: true}],
  ['shrank', {title: 'shrank', isOfSize: true}],
]);

class Changes {
  // A context has the kind '' if it did not change, or if it has no part in a figure of live bytes.
  constructor(profile, figure) {
    Object.assign(this, {profile, figure, now: profile.sides[NEW], before: profile.sides[OLD]});
    this.kinds = Array.from({length: profile.listed}, (_, context) => this.judge(context));
  }

  judge(context) {
    const {now, before, figure} = this;
    if (figure !== 'bytes' && !now[figure][context] && !before[figure][context]) return '';
    if (!before.contexts[context]) return 'appeared';
    if (!now.contexts[context]) return 'vanished';
    const [from, to] = [before.class[context], now.class[context]];
    if (from !== to && to === COLD) return 'turned-cold';
    if (from !== to) return from === COLD ? 'left-cold' : 'hot-or-warm';
    const growth = now[figure][context] - before[figure][context];
    return growth > 0 ? 'grew' : growth < 0 ? 'shrank' : '';
  }

  changedClass(context) {
    return Boolean(CHANGE_KINDS.get(this.kinds[context])?.isOfClass);
  }

  // How many contexts are of a kind, and the bytes that changed with them.
  sum(kind) {
    const [now, before] = [this.now[this.figure], this.before[this.figure]];
    const sum = {count: 0, bytes: 0};
    this.kinds.forEach((each, context) => {
      if (each !== kind) return;
      sum.count++;
      sum.bytes += now[context] - (this.changedClass(context) ? 0 : before[context]);
    });
    return sum;
  }

  // What a row's figures do not show, such as "warm → cold" or "2 appeared, 1 turned cold".
  describe(contexts) {
    const [first] = contexts;
    if (contexts.length === 1 && this.changedClass(first)) {
      return [this.before, this.now].map(side => CLASS_NAMES[side.class[first]]).join(' → ');
    }
    return [...CHANGE_KINDS].filter(([, {isOfSize}]) => !isOfSize).flatMap(([kind, {title}]) => {
      const count = contexts.filter(context => this.kinds[context] === kind).length;
      return !count ? [] : contexts.length === 1 ? title : `${humanCount(count)} ${title}`;
    }).join(', ');
  }

  // As `mpdata diff` defines it, over the listed contexts. One that moved counts as two.
  coldOverlap() {
    const {profile, now, before} = this;
    const coldBytes = (side, context) => side.class[context] === COLD ? side.bytes[context] : 0;
    const sum = term => this.kinds.reduce((total, _, context) => total + term(context), 0);
    const [allNow, allBefore] = [now, before].map(side => sum(each => coldBytes(side, each)));
    if (!allNow || !allBefore) return Number(allNow === allBefore);
    return sum(context => profile.flags[context] & MOVED ? 0 :
      Math.min(coldBytes(now, context) / allNow, coldBytes(before, context) / allBefore));
  }
}

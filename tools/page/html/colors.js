// What the flame graph's colours say. Each scheme has a key, and gives a frame one of its entries.
/* global NEW, OLD, UNCLASSIFIED, humanBytes, humanChange */
/* exported colorSchemeFor */
'use strict';

const UNCHANGED_WITHIN = 0.01;

const BY_COLDNESS = {
  key: {
    warm: 'not cold', 'little-cold': 'some cold', 'mostly-cold': 'mostly cold', cold: 'all cold',
  },
  shade({amount: [amount], cold: [cold], unclassified: [unclassified]}) {
    if (amount && unclassified === amount) return 'unknown';
    if (!cold) return 'warm';
    return cold === amount ? 'cold' : cold > amount / 2 ? 'mostly-cold' : 'little-cold';
  },
  text: ({amount: [amount], cold: [cold], unclassified: [unclassified]}, whole) =>
    `${whole.describe(amount)}; ` +
    (amount && unclassified === amount ? 'class unknown' : `${humanBytes(cold)} cold`),
};

const BY_OWNER = {
  key: {own: 'your code', library: 'libraries'},
  shade: (sums, isOwnCode) => isOwnCode ? 'own' : 'library',
  text: ({amount: [amount]}, whole) => whole.describe(amount),
};

function changeText(bytes) {
  return `${humanBytes(bytes[OLD])} → ${humanBytes(bytes[NEW])}`;
}

function byChange(hasClasses) {
  return {
    key: {
      vanished: 'vanished', halved: 'at least halved', shrank: 'shrank',
      unchanged: 'unchanged (±1%)', grew: 'grew', doubled: 'at least doubled', appeared: 'appeared',
    },
    shade({amount: [now, before]}) {
      if (Math.abs(now - before) <= UNCHANGED_WITHIN * before) return 'unchanged';
      if (now > before) return !before ? 'appeared' : now >= 2 * before ? 'doubled' : 'grew';
      return !now ? 'vanished' : before >= 2 * now ? 'halved' : 'shrank';
    },
    text: ({amount, cold}) =>
      `${changeText(amount)} (${humanChange(amount[NEW] - amount[OLD], humanBytes)})` +
      (hasClasses ? `; cold ${changeText(cold)}` : ''),
  };
}

function colorSchemeFor(profile) {
  if (profile.isComparison) return byChange(profile.hasClasses);
  if (!profile.hasClasses) return BY_OWNER;
  const key = {...BY_COLDNESS.key, unknown: 'unknown'};
  return profile.sides[NEW].class.includes(UNCLASSIFIED) ? {...BY_COLDNESS, key} : BY_COLDNESS;
}

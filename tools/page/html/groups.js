// What a row of the table stands for. Unlike in `mpdata top`, a template's instances are one
// function, and all that is allocated on one line of a file is one row.
/* global SITE_IS_GONE, callerText, humanCount, joinPresent, namedCallerText, siteText */
/* exported GROUPINGS, Groups */
'use strict';

const MAX_SITE_NAMES = 2;

// The functions that these contexts are charged to, the greatest first.
function siteNames(profile, contexts, weights) {
  const sums = new Map();
  for (const context of contexts) {
    const {name} = profile.sites[context];
    sums.set(name, (sums.get(name) || 0) + weights[context]);
  }
  const names = [...sums.keys()].sort((a, b) => sums.get(b) - sums.get(a));
  const shown = names.slice(0, MAX_SITE_NAMES).map(name => profile.texts[name]);
  return shown.join(', ') + (names.length > shown.length ? ', …' : '');
}

function siteName(profile, context) {
  return profile.texts[profile.sites[context].name];
}

function membersText(profile, contexts, weights) {
  if (contexts.length === 1) return callerText(profile, contexts[0]);
  return joinPresent(', ', `in ${humanCount(contexts.length, 'context')}`,
    profile.sites[contexts[0]].isNameless && namedCallerText(profile, contexts, weights));
}

// Contexts with equal keys share a row, which opens to rows of the grouping `inner`. `name` is what
// rows are sorted by, and `describe` is given a row's contexts, and the column of weights.
const GROUPINGS = new Map([
  ['line', {
    inner: 'context',
    key(profile, context) {
      const {path, place, hasLine} = profile.sites[context];
      const age = profile.flags[context] & SITE_IS_GONE ? 'old ' : '';
      return `${age}${place} ${path}${hasLine ? '' : ` ${siteName(profile, context)}`}`;
    },
    name: siteName,
    describe: (profile, contexts, weights) => ({
      name: siteNames(profile, contexts, weights),
      place: siteText(profile, contexts[0]),
      title: profile.sites[contexts[0]].path,
      remark: membersText(profile, contexts, weights),
    }),
  }],
  ['function', {
    inner: 'line',
    key: (profile, context) => `${siteName(profile, context)} ${profile.sites[context].path}`,
    name: siteName,
    describe(profile, contexts, weights) {
      const {path, place, hasLine} = profile.sites[contexts[0]];
      return {
        name: siteName(profile, contexts[0]),
        place: hasLine ? place.replace(/:\d+$/, '') : path && place,
        title: path,
        remark: membersText(profile, contexts, weights),
      };
    },
  }],
  ['type', {
    inner: 'line',
    key: (profile, context) => `type ${profile.texts[profile.types[context]]}`,
    name: (profile, context) => profile.texts[profile.types[context]] || '(unknown type)',
    describe(profile, contexts, weights) {
      return {
        name: this.name(profile, contexts[0]),
        place: '',
        title: profile.texts[profile.typeNames[contexts[0]]],
        remark: `from ${siteNames(profile, contexts, weights)}`,
      };
    },
  }],
  ['context', {
    key: (profile, context) => `context ${context}`,
    name: siteName,
    describe: (profile, [context]) => ({
      name: siteName(profile, context),
      place: siteText(profile, context),
      title: profile.sites[context].path,
      remark: callerText(profile, context),
    }),
  }],
]);

// The listed contexts of a profile, numbered by one grouping.
class Groups {
  constructor(profile, grouping) {
    const numbers = new Map();
    this.groupOf = Uint32Array.from({length: profile.listed}, (_, context) => {
      const key = grouping.key(profile, context);
      if (!numbers.has(key)) numbers.set(key, numbers.size);
      return numbers.get(key);
    });
    this.keys = [...numbers.keys()];
  }

  keyOf(context) {
    return this.keys[this.groupOf[context]];
  }

  // A list for each group that has any of these contexts.
  split(contexts) {
    const lists = new Array(this.keys.length);
    for (const context of contexts) {
      const group = this.groupOf[context];
      if (lists[group]) lists[group].push(context);
      else lists[group] = [context];
    }
    return lists.filter(Boolean);
  }
}

// What a row of the table stands for. Unlike in `mpdata top`, a template's instances are one
// function, and all that is allocated on one line of a file is one row.
/* global SITE_IS_GONE, callerText, siteText, humanCount */
/* exported GROUPINGS, groupContexts */
'use strict';

const MAX_NAMES_ON_A_LINE = 2;

function namesOnLine(profile, contexts) {
  const names = [...new Set(Array.from(contexts, context => profile.sites[context].name))];
  const shown = names.slice(0, MAX_NAMES_ON_A_LINE).map(name => profile.texts[name]);
  return shown.join(', ') + (names.length > shown.length ? ', …' : '');
}

function membersText(profile, contexts) {
  if (contexts.length === 1) return callerText(profile, contexts[0]);
  const shared = column => contexts.every(context => column[context] === column[contexts[0]]) &&
    profile.texts[column[contexts[0]]];
  const type = shared(profile.types);
  const isPartial = contexts.some(context => profile.texts[profile.remarks[context]]);
  return [
    `in ${humanCount(contexts.length, 'context')}`,
    type && `type ${type}`,
    shared(profile.remarks) || isPartial && 'some through other code or cut short',
  ].filter(Boolean).join(', ');
}

// Contexts with equal keys share a row. `describe` is given them with the largest first.
const GROUPINGS = new Map([
  ['line', {
    key(profile, context) {
      const {name, path, place, hasLine} = profile.sites[context];
      const age = profile.flags[context] & SITE_IS_GONE ? 'old ' : '';
      return `${age}${place} ${path}${hasLine ? '' : ` ${profile.texts[name]}`}`;
    },
    describe: (profile, contexts) => ({
      name: namesOnLine(profile, contexts),
      place: siteText(profile, contexts[0]),
      remark: membersText(profile, contexts),
    }),
  }],
  ['function', {
    key(profile, context) {
      const {name, path} = profile.sites[context];
      return `${profile.texts[name]} ${path}`;
    },
    describe(profile, contexts) {
      const {name, path, place, hasLine} = profile.sites[contexts[0]];
      return {
        name: profile.texts[name],
        place: hasLine ? place.replace(/:\d+$/, '') : path && place,
        remark: membersText(profile, contexts),
      };
    },
  }],
  ['type', {
    key: (profile, context) => `type ${profile.texts[profile.types[context]]}`,
    name: (profile, context) => profile.texts[profile.types[context]] || '(unknown type)',
    describe(profile, contexts) {
      return {
        name: this.name(profile, contexts[0]),
        place: '',
        remark: `from ${namesOnLine(profile, contexts)}`,
      };
    },
  }],
  ['context', {
    key: (profile, context) => `context ${context}`,
    describe: (profile, [context]) => ({
      name: profile.texts[profile.sites[context].name],
      place: siteText(profile, context),
      remark: callerText(profile, context),
    }),
  }],
]);

// Numbers the groups of the contexts that are not folded.
function groupContexts(profile, grouping) {
  const numbers = new Map();
  const groupOf = Uint32Array.from({length: profile.listed}, (_, context) => {
    const key = grouping.key(profile, context);
    if (!numbers.has(key)) numbers.set(key, numbers.size);
    return numbers.get(key);
  });
  return {groupOf, count: numbers.size, keys: [...numbers.keys()]};
}

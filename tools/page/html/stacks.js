// A context's stack: in a line, as `mpdata top` gives it, and in full.
/* global MOVED, NEW, SITE_IS_GONE, element, humanCount, joinPresent, sumOf */
/* exported callerText, leafText, namedCallerText, siteText, stackList */
'use strict';

const MAX_CALLERS = 3;
const MAX_LISTED_FRAMES = 2000;

function siteText(profile, context) {
  const isGone = profile.flags[context] & SITE_IS_GONE;
  return profile.sites[context].place + (isGone ? ' (old)' : '');
}

// The callers that are no further from the program's own code than the site, without repeats. Those
// without a name are left out, unless no caller has one.
function callersOf(frames, siteDepth) {
  const site = frames[siteDepth];
  const near = frames.slice(siteDepth + 1)
    .filter(frame => !frame.isGap && frame.distance <= site.distance);
  const named = near.filter(frame => !frame.isNameless);
  return (named.length ? named : near)
    .filter((frame, index, all) => frame.name !== (all[index - 1] || site).name)
    .slice(0, MAX_CALLERS + 1);
}

// A site without a name means little, so this gives the caller that most of its weight comes from.
function namedCallerText(profile, contexts, weights) {
  const sums = new Map();
  for (const context of contexts) {
    const [caller] = callersOf(profile.framesOf(context), profile.siteDepths[context]);
    const name = caller && !caller.isNameless ? profile.texts[caller.name] : '';
    sums.set(name, (sums.get(name) || 0) + weights[context]);
  }
  const total = sumOf(weights, contexts);
  const [name] = [...sums].find(([, sum]) => sum > total / 2) || [];
  return name && `${sums.size > 1 ? 'mostly ' : ''}from ${name}`;
}

function callerText(profile, context) {
  const {texts} = profile;
  const [frames, depth] = [profile.framesOf(context), profile.siteDepths[context]];
  const [callee, ...beneath] = frames.slice(0, depth).filter(frame => !frame.isGap).reverse();
  const callers = callersOf(frames, depth).map((frame, index) => index === MAX_CALLERS ? '…' :
    texts[frame.name] + (frame.hasLine ? ` ${frame.place}` : ''));
  return joinPresent(', ',
    callee && `via ${texts[callee.name]}${beneath.length ? ` (+${beneath.length})` : ''}`,
    callers.length && `from ${callers.join(' < ')}`,
    profile.flags[context] & MOVED && 'moved by an edit');
}

// What the contexts have in common beneath their first frames: a type, or code that has no frames.
function leafText(profile, contexts, withType) {
  const {texts, types, remarks} = profile;
  const shared = column => contexts.every(context => column[context] === column[contexts[0]]) &&
    texts[column[contexts[0]]];
  const lackFrames = contexts.some(context => texts[remarks[context]]);
  return joinPresent(', ', withType && shared(types) && `type ${shared(types)}`,
    shared(remarks) || lackFrames && 'some with frames missing');
}

function stackList(profile, context) {
  const frames = profile.framesOf(context);
  const age = profile.sides[NEW].contexts[context] ? '' : ' (old)';
  const list = element('ol', '');
  frames.slice(0, MAX_LISTED_FRAMES).forEach((frame, depth) => {
    const kind = depth === profile.siteDepths[context] ? 'site' : frame.distance ? 'library' : '';
    const place = frame.place + age + (frame.isInline ? ', inlined' : '');
    const item = element('li', kind, `${profile.texts[frame.name]} `,
      element('span', 'faint', place));
    item.title = frame.path;
    list.append(item);
  });
  if (frames.length > MAX_LISTED_FRAMES) {
    list.append(element('li', '', `and ${humanCount(frames.length - MAX_LISTED_FRAMES)} more`));
  }
  return list;
}

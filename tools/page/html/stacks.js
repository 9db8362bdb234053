// A context's stack: in a line, as `mpdata top` gives it, and in full.
/* global MOVED, NEW, SITE_IS_GONE, element, humanCount, joinPresent */
/* exported callerText, leafText, siteText, stackList */
'use strict';

const MAX_CALLERS = 3;
const MAX_LISTED_FRAMES = 2000;

// A frame without a symbol is named by its module and offset, which its place would only repeat.
function placeOf(profile, {name, place}) {
  return profile.texts[name].startsWith(`${place}+0x`) ? '' : place;
}

function siteText(profile, context) {
  const isGone = profile.flags[context] & SITE_IS_GONE;
  return placeOf(profile, profile.sites[context]) + (isGone ? ' (old)' : '');
}

// The callers that are no further from the program's own code than the site, without repeats.
function callersOf(frames, siteDepth) {
  const site = frames[siteDepth];
  const callers = [];
  for (let depth = siteDepth + 1; depth < frames.length && callers.length <= MAX_CALLERS; depth++) {
    const {name, distance} = frames[depth];
    const previous = callers[callers.length - 1] || site;
    if (distance <= site.distance && name !== previous.name) callers.push(frames[depth]);
  }
  return callers;
}

function callerText(profile, context) {
  const {texts} = profile;
  const [frames, depth] = [profile.framesOf(context), profile.siteDepths[context]];
  const callers = callersOf(frames, depth).map((frame, index) => index === MAX_CALLERS ? '…' :
    texts[frame.name] + (frame.hasLine ? ` ${frame.place}` : ''));
  return joinPresent(', ',
    depth && `via ${texts[frames[depth - 1].name]}${depth > 1 ? ` (+${depth - 1})` : ''}`,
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
    shared(remarks) || lackFrames && 'some through other code or cut short');
}

function stackList(profile, context) {
  const frames = profile.framesOf(context);
  const age = profile.sides[NEW].contexts[context] ? '' : ' (old)';
  const list = element('ol', '');
  frames.slice(0, MAX_LISTED_FRAMES).forEach((frame, depth) => {
    const kind = depth === profile.siteDepths[context] ? 'site' : frame.distance ? 'library' : '';
    const place = placeOf(profile, frame) + age + (frame.isInline ? ', inlined' : '');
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

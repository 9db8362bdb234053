// Puts a frame such as "[no debug info: load in libdict.so]" wherever a stack lacks frames.
/* exported fillGaps */
'use strict';

// Like a library's, such a frame is folded away unless the program's own code calls it.
function gapCall(profile, name) {
  return profile.calls.push([{name, distance: 1, place: '', path: '', isGap: true}]) - 1;
}

function framesIn(profile, calls) {
  return calls.reduce((count, call) => count + profile.calls[call].length, 0);
}

// `gaps` is in order of context and then of position, which counts the calls beneath the gap.
function fillGaps(profile, gaps) {
  if (!gaps.length) return;
  const {count, stackItems, stackStarts, siteDepths} = profile;
  const items = profile.stackItems = new Uint32Array(stackItems.length + gaps.length);
  const starts = profile.stackStarts = new Uint32Array(count + 1);
  const callOfName = new Map(
    [...new Set(gaps.map(gap => gap.name))].map(name => [name, gapCall(profile, name)]));
  for (let context = 0, next = 0; context < count; context++) {
    const calls = [...stackItems.subarray(stackStarts[context], stackStarts[context + 1])];
    for (let filled = 0; gaps[next]?.context === context; filled++, next++) {
      const at = gaps[next].position + filled;
      if (framesIn(profile, calls.slice(0, at)) <= siteDepths[context]) siteDepths[context]++;
      calls.splice(at, 0, callOfName.get(gaps[next].name));
    }
    items.set(calls, starts[context]);
    starts[context + 1] = starts[context] + calls.length;
  }
}

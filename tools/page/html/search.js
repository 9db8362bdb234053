// The result of a search: the contexts that pass through the frames that it found.
/* exported Search */
'use strict';

class Search {
  constructor(profile, text, {frames, doubtful, remark}) {
    Object.assign(this, {profile, text, remark});
    this.names = new Set([...frames].map(frame => frame.name));
    this.contexts = this.flagContexts(frame => frames.has(frame));
    this.sureContexts = !doubtful.size ? this.contexts :
      this.flagContexts(frame => frames.has(frame) && !doubtful.has(frame));
  }

  flagContexts(isMatch) {
    const {calls, count, stackItems, stackStarts} = this.profile;
    const callMatches = calls.map(frames => frames.some(isMatch));
    const flags = new Uint8Array(count);
    for (let context = 0; context < count; context++) {
      for (let at = stackStarts[context]; at < stackStarts[context + 1] && !flags[context]; at++) {
        flags[context] = callMatches[stackItems[at]];
      }
    }
    return flags;
  }

  // The names of the matching functions, each with the weight of those of the contexts that pass
  // through it. The greatest comes first.
  hits(contexts, weights) {
    const {calls, stackItems, stackStarts, texts} = this.profile;
    const namesOfCall = calls.map(
      call => call.map(frame => frame.name).filter(name => this.names.has(name)));
    const sums = new Float64Array(texts.length);
    const lastContext = new Int32Array(texts.length).fill(-1);
    for (const context of contexts) {
      for (let at = stackStarts[context]; at < stackStarts[context + 1]; at++) {
        const names = namesOfCall[stackItems[at]];
        for (let i = 0; i < names.length; i++) {
          if (lastContext[names[i]] !== context) sums[names[i]] += weights[context];
          lastContext[names[i]] = context;
        }
      }
    }
    return [...this.names].filter(name => sums[name] > 0)
      .map(name => ({name, weight: sums[name]})).sort((a, b) => b.weight - a.weight);
  }
}

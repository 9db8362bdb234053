// Finds what `--focus` finds: the functions whose name or file matches a POSIX extended regular
// expression, or whose whole name, shown or mangled, is the text.
/* exported Search */
'use strict';

const POSIX_CLASSES = new Map(Object.entries({
  alnum: 'A-Za-z0-9', alpha: 'A-Za-z', blank: ' \\t', cntrl: '\\x00-\\x1f\\x7f', digit: '0-9',
  graph: '!-~', lower: 'a-z', print: ' -~', punct: '!-/:-@\\[-`{-~', space: '\\s', upper: 'A-Z',
  xdigit: '0-9A-Fa-f',
}));
const GNU_ESCAPES = new Map([['\\<', '\\b(?=\\w)'], ['\\>', '\\b(?<=\\w)']]);

function literally(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

// Between POSIX's brackets a backslash, and a first "]", stand for themselves.
function fromPosix(pattern) {
  return pattern.replace(/\\.|\[(\^?)(\]?(?:\[:[a-z]+:\]|[^\]])*)\]/g, (piece, not, members) => {
    if (members === undefined) return GNU_ESCAPES.get(piece) || piece;
    const inside = members.replace(/\[:([a-z]+):\]|[\\[\]]/g,
      (member, name) => POSIX_CLASSES.get(name) || literally(member));
    return `[${not}${inside}]`;
  });
}

function regexOrNull(source, flags) {
  try {
    return new RegExp(source, flags);
  } catch (error) {
    return null;
  }
}

function crc32(text) {
  let crc = -1;
  for (const byte of new TextEncoder().encode(text)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = crc >>> 1 ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

class Search {
  // Looser readings are tried only if the strict one finds nothing; `remark` then says which.
  constructor(profile, text) {
    Object.assign(this, {profile, text});
    const readings = [
      ['', regexOrNull(fromPosix(text), '')],
      [' in any case', regexOrNull(fromPosix(text), 'i')],
      [' as plain text', regexOrNull(literally(text), 'i')],
    ];
    let found = new Set();
    for (const [remark, regex] of readings) {
      if (found.size) break;
      found = this.findFunctions(regex);
      this.remark = found.size ? remark : '';
    }
    this.names = new Set([...found].map(each => each.name));
    this.namesOfCall = profile.calls.map(
      frames => frames.filter(frame => found.has(frame.owner)).map(frame => frame.name));
    this.contexts = this.flagContexts();
  }

  findFunctions(regex) {
    const {functions, texts} = this.profile;
    const checksum = this.text.startsWith('_') ? crc32(this.text) : NaN;
    return new Set(functions.filter(each => texts[each.name] === this.text ||
      each.checksum === checksum ||
      regex && (regex.test(texts[each.name]) || each.file && regex.test(each.file))));
  }

  flagContexts() {
    const {count, stackItems, stackStarts} = this.profile;
    const calls = Uint8Array.from(this.namesOfCall, names => names.length > 0);
    const flags = new Uint8Array(count);
    for (let context = 0; context < count; context++) {
      for (let at = stackStarts[context]; at < stackStarts[context + 1] && !flags[context]; at++) {
        flags[context] = calls[stackItems[at]];
      }
    }
    return flags;
  }

  // The matching names that these contexts pass through, each with its weight, the greatest first.
  hits(contexts, weights) {
    const {stackItems, stackStarts, texts} = this.profile;
    const sums = new Float64Array(texts.length);
    const lastContext = new Int32Array(texts.length).fill(-1);
    for (const context of contexts) {
      for (let at = stackStarts[context]; at < stackStarts[context + 1]; at++) {
        const names = this.namesOfCall[stackItems[at]];
        for (let i = 0; i < names.length; i++) {
          if (lastContext[names[i]] !== context) sums[names[i]] += weights[context];
          lastContext[names[i]] = context;
        }
      }
    }
    return [...this.names].filter(name => lastContext[name] >= 0)
      .map(name => ({name, weight: sums[name]})).sort((a, b) => b.weight - a.weight);
  }
}

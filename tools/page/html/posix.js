// Turns the POSIX extended regular expressions of `--focus` into JavaScript's.
/* exported fromPosix, literally, regexOrNull */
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

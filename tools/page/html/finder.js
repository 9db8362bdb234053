// Finds the frames that `--focus` finds: those whose function's name or own file matches a regular
// expression, those whose whole name, shown or mangled, is the text, and those at FILE:LINE.
/* global Matcher, fromPosix, literally, regexOrNull */
/* exported Finder */
'use strict';

function crc32(text) {
  let crc = -1;
  for (const byte of new TextEncoder().encode(text)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = crc >>> 1 ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

// Later readings are looser, and count only if the earlier ones find nothing.
function readingsOf(text) {
  return [
    {remark: '', regex: regexOrNull(fromPosix(text), '')},
    {remark: ' in any case', regex: regexOrNull(fromPosix(text), 'i')},
    {remark: ' as plain text', regex: regexOrNull(literally(text), 'i')},
  ].filter(({regex}) => regex);
}

function textsOf(frame) {
  return [frame.name, ...frame.places.map(place => place.file)];
}

class Finder {
  constructor(profile) {
    this.profile = profile;
    this.subjects = [...new Set(profile.frames.flatMap(textsOf))];
    this.matcher = new Matcher(this.subjects.map(subject => profile.texts[subject]));
  }

  // Later gives `onResult` the frames and a remark on how the text was read, or a refusal.
  find(text, onResult) {
    const exact = {isName: this.nameTest(text), isPlace: this.placeTest(text)};
    const found = this.select(exact);
    const readings = readingsOf(text).filter(({remark}) => !remark || !found.frames.size);
    this.matcher.run(readings.map(({regex}) => regex), ({index, matches}) => {
      const matched = new Set(this.subjects.filter((_, at) => matches[at]));
      onResult({
        ...this.select({
          isName: frame => matched.has(frame.name) || exact.isName(frame),
          isPlace: (frame, place) => matched.has(place.file) || exact.isPlace(frame, place),
        }),
        remark: index < 0 ? '' : readings[index].remark,
      });
    }, refusal => onResult(found.frames.size ? {...found, remark: ''} : {refusal}));
  }

  cancel() {
    this.matcher.cancel();
  }

  // The frames that match. Those that stand for several places, of which only some match, are also
  // `doubtful`.
  select({isName, isPlace}) {
    const frames = this.profile.frames.filter(
      frame => isName(frame) || frame.places.some(place => isPlace(frame, place)));
    const doubtful = frames.filter(
      frame => !isName(frame) && !frame.places.every(place => isPlace(frame, place)));
    return {frames: new Set(frames), doubtful: new Set(doubtful)};
  }

  nameTest(text) {
    const checksum = text.startsWith('_') ? crc32(text) : NaN;
    return frame => this.profile.texts[frame.name] === text || frame.checksum === checksum;
  }

  placeTest(text) {
    const {texts} = this.profile;
    const [, path, line, column] = /^(.+?):(\d+)(?::(\d+))?$/.exec(text) || [];
    return (frame, place) => place.line === Number(line) &&
      (!column || frame.column === Number(column)) &&
      (texts[place.file] === path || texts[place.file].endsWith(`/${path}`));
  }
}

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

  // Later gives `onResult` the frames and a remark on how the text was read, or else a refusal.
  find(text, onResult) {
    const exact = [...this.framesNamed(text), ...this.framesAt(text)];
    const readings = readingsOf(text).filter(({remark}) => !remark || !exact.length);
    this.matcher.run(readings.map(({regex}) => regex), ({index, matches}) => {
      const found = new Set(this.subjects.filter((_, at) => matches[at]));
      const frames = this.profile.frames.filter(each => textsOf(each).some(it => found.has(it)));
      const remark = index < 0 ? '' : readings[index].remark;
      onResult({frames: new Set([...exact, ...frames]), remark});
    }, refusal => onResult(exact.length ? {frames: new Set(exact), remark: ''} : {refusal}));
  }

  cancel() {
    this.matcher.cancel();
  }

  framesNamed(text) {
    const {frames, texts} = this.profile;
    const checksum = text.startsWith('_') ? crc32(text) : NaN;
    return frames.filter(frame => texts[frame.name] === text || frame.checksum === checksum);
  }

  framesAt(text) {
    const {frames, texts} = this.profile;
    const [, path, line, column] = /^(.+?):(\d+)(?::(\d+))?$/.exec(text) || [];
    const isHere = place => place.line === Number(line) &&
      (texts[place.file] === path || texts[place.file].endsWith(`/${path}`));
    return frames.filter(
      frame => frame.places.some(isHere) && (!column || frame.column === Number(column)));
  }
}

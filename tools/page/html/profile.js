// The profile, or the two that are compared, unpacked from the layout that ../data.h describes.
/* global FIGURES, fillGaps, humanCount, joinPresent */
/* exported COLD, WARM, HOT, UNCLASSIFIED, CLASS_NAMES, NEW, OLD, MOVED, SITE_IS_GONE, Profile */
'use strict';

const [COLD, WARM, HOT, UNCLASSIFIED] = [0, 1, 2, 3];
const CLASS_NAMES = ['cold', 'warm', 'hot'];
const [NEW, OLD] = [0, 1];
const [MOVED, SITE_IS_GONE] = [1, 2];
const MAX_SPELLED_PLACES = 8;

// The whole path of a frame's only place, or else those of its several places with their lines.
function spellPaths(places, texts) {
  if (places.length === 1) return texts[places[0].file];
  const spelled = places.slice(0, MAX_SPELLED_PLACES)
    .map(({file, line}) => texts[file] + (line ? `:${line}` : ''));
  return spelled.join(' or ') + (places.length > spelled.length ? ' or others' : '');
}

// A context is a number that indexes the columns. Those from `listed` on are stand-ins, each with a
// stack of one frame: for the folded contexts of a class, and for the unattributed bytes.
// A name is the number of a text, so a template's instances share one.
class Profile {
  constructor(facts, input) {
    this.facts = facts;
    this.isComparison = facts.sides.length > 1;
    this.hasClasses = facts.hasClasses;
    this.figures = [...FIGURES.keys()]
      .filter(key => facts.sides.every(side => side.certainty[key] !== 'unknown'));
    const standIns = [...this.foldedStandIns(), ...this.unattributedStandIns()];
    this.readTables(input);
    this.listed = input.number();
    this.count = this.listed + standIns.length;
    this.readStacks(input);
    this.readColumns(input);
    standIns.forEach((standIn, index) => this.addStandIn(standIn, this.listed + index));
    fillGaps(this, this.readGaps(input));
  }

  foldedStandIns() {
    return [COLD, WARM, HOT, UNCLASSIFIED].map(which => {
      const sums = this.facts.sides.map(side => side.folded[which]);
      const noun = joinPresent(' ', 'smaller', CLASS_NAMES[which], 'context');
      const label = this.isComparison ? `${noun}s` : humanCount(sums[NEW].contexts, noun);
      return {label, which, sums};
    }).filter(({sums}) => sums.some(sum => sum.contexts));
  }

  unattributedStandIns() {
    const sums = this.facts.sides.map(side => side.unattributed.sum);
    return sums.some(sum => sum.bytes) ? [{label: 'unattributed', which: UNCLASSIFIED, sums}] : [];
  }

  readTables(input) {
    const texts = this.texts = input.list(() => input.text());
    const functions = input.list(
      () => ({name: input.number(), distance: input.number(), checksum: input.number()}));
    this.frames = input.list(() => {
      const {name, distance, checksum} = functions[input.number()];
      const [spelled, column, isInline] = [texts[input.number()], input.number(), input.number()];
      const places = input.list(() => ({file: input.number(), line: input.number()}));
      // A frame without a symbol is named by its module and offset, and needs no other place.
      const isNameless = texts[name].startsWith(`${spelled}+0x`);
      const place = isNameless ? '' : places.length ? spelled : `line ${spelled}`;
      const path = spellPaths(places, texts);
      const hasLine = places.length === 1 && places[0].line > 0;
      return {name, distance, checksum, place, column, isInline, isNameless, places, path, hasLine};
    });
    this.calls = input.list(() => input.list(() => this.frames[input.number()]));
  }

  readStacks(input) {
    const items = this.stackItems = new Uint32Array(input.number() + this.count - this.listed);
    const starts = this.stackStarts = new Uint32Array(this.count + 1);
    const shapes = Uint32Array.from({length: 3 * this.listed}, () => input.number());
    for (let context = 0, at = 0; context < this.listed; context++) {
      const [previous, start] = [context ? starts[context - 1] : 0, at];
      for (let i = 0; i < shapes[3 * context]; i++) items[at++] = items[previous + i];
      for (let i = shapes[3 * context + 1]; i > 0; i--) items[at++] = input.number();
      for (let i = shapes[3 * context + 2]; i > 0; i--) items[at++] = items[start - i];
      starts[context + 1] = at;
    }
  }

  readColumns(input) {
    const column = (Type, read) => {
      const values = new Type(this.count);
      for (let context = 0; context < this.listed; context++) values[context] = read();
      return values;
    };
    const numbers = Type => column(Type, () => input.number());
    const floats = () => column(Float32Array, () => input.float()).fill(NaN, this.listed);
    this.sites = Array.from(numbers(Uint32Array), frame => this.frames[frame]);
    this.siteDepths = numbers(Uint32Array);
    this.flags = numbers(Uint8Array);
    this.types = numbers(Uint32Array);
    this.typeNames = numbers(Uint32Array);
    this.remarks = numbers(Uint32Array);
    this.sides = this.facts.sides.map(() => ({
      contexts: numbers(Float64Array),
      allocations: numbers(Float64Array),
      ...Object.fromEntries([...FIGURES.keys()].map(key => [key, numbers(Float64Array)])),
      lifetime: floats(),
      density: floats(),
      class: new Uint8Array(this.count).fill(UNCLASSIFIED),
    }));
  }

  readGaps(input) {
    const gaps = [];
    for (let context = 0; context < this.listed; context++) {
      for (let mark = input.number(); mark; mark = input.number()) {
        gaps.push({context, position: mark - 1, name: input.number()});
      }
    }
    return gaps;
  }

  addStandIn({label, which, sums}, context) {
    const frame = {name: this.texts.push(`(${label})`) - 1, distance: 0};
    this.sites[context] = frame;
    this.stackItems[this.stackStarts[context]] = this.calls.push([frame]) - 1;
    this.stackStarts[context + 1] = this.stackStarts[context] + 1;
    this.sides.forEach((side, index) => {
      for (const [key, sum] of Object.entries(sums[index])) side[key][context] = sum;
      side.class[context] = which;
    });
  }

  // Leaf first.
  framesOf(context) {
    const [start, end] = this.stackStarts.subarray(context, context + 2);
    return Array.from(this.stackItems.subarray(start, end)).flatMap(call => this.calls[call]);
  }

  // Classifies as LLVM does, in single precision. Stand-ins keep their class.
  classify({coldDensity, coldLifetime, hotDensity, useHotHints}) {
    const density = Math.fround(coldDensity);
    const lifetime = Math.fround(coldLifetime * 1000 % 2 ** 32);
    const hot = useHotHints ? Math.fround(hotDensity) : Infinity;
    this.coldLimits = {density, lifetime};
    for (const side of this.sides) {
      for (let context = 0; context < this.listed; context++) {
        const isCold = side.density[context] < density && side.lifetime[context] >= lifetime;
        side.class[context] = isCold ? COLD : side.density[context] > hot ? HOT : WARM;
      }
    }
  }

  // For each side, the sum of a column over all contexts, or over those of one class.
  totals(key, which) {
    return this.sides.map(side => side[key].reduce((sum, value, context) =>
      which === undefined || side.class[context] === which ? sum + value : sum, 0));
  }
}

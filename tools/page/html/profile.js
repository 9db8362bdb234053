// The profile, or the two that are compared, unpacked from the layout that ../data.h describes.
/* global DecompressionStream, humanCount */
/* exported COLD, WARM, HOT, CLASS_NAMES, NEW, OLD, MOVED, SITE_IS_GONE, loadProfile */
'use strict';

const [COLD, WARM, HOT] = [0, 1, 2];
const CLASS_NAMES = ['cold', 'warm', 'hot'];
const [NEW, OLD] = [0, 1];
const [IS_INLINE, HAS_LINE] = [1, 2];
const [MOVED, SITE_IS_GONE] = [1, 2];

class Unpacker {
  constructor(buffer) {
    this.bytes = new Uint8Array(buffer);
    this.view = new DataView(buffer);
    this.decoder = new TextDecoder('utf-8', {ignoreBOM: true});
    this.at = 0;
  }

  number() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  }

  float() {
    this.at += 4;
    return this.view.getFloat32(this.at - 4, true);
  }

  text() {
    const size = this.number();
    this.at += size;
    return this.decoder.decode(this.bytes.subarray(this.at - size, this.at));
  }

  list(readItem) {
    return Array.from({length: this.number()}, readItem);
  }
}

// Contexts are numbers that index the columns. Those from `listed` on are the folded ones.
// A name is the number of a text, so a template's instances share one.
class Profile {
  constructor(facts, input) {
    this.facts = facts;
    this.isComparison = facts.sides.length > 1;
    this.foldedClasses = [COLD, WARM, HOT].filter(
      which => facts.sides.some(side => side.folded[which].contexts));
    this.readTables(input);
    this.listed = input.number();
    this.count = this.listed + this.foldedClasses.length;
    this.readStacks(input);
    const numbers = Type => this.readColumn(Type, () => input.number());
    const floats = () => this.readColumn(Float32Array, () => input.float()).fill(NaN, this.listed);
    this.sites = Array.from(numbers(Uint32Array), frame => this.frames[frame]);
    this.siteDepths = numbers(Uint32Array);
    this.flags = numbers(Uint8Array);
    this.types = numbers(Uint32Array);
    this.remarks = numbers(Uint32Array);
    this.sides = facts.sides.map(() => ({
      contexts: numbers(Float64Array),
      bytes: numbers(Float64Array),
      allocations: numbers(Float64Array),
      lifetime: floats(),
      density: floats(),
      class: new Uint8Array(this.count),
    }));
    this.foldedClasses.forEach((which, index) => this.addFolded(which, this.listed + index));
  }

  readTables(input) {
    const texts = this.texts = input.list(() => input.text());
    this.functions = input.list(() => ({
      name: input.number(),
      file: texts[input.number()],
      distance: input.number(),
      checksum: input.number(),
    }));
    this.frames = input.list(() => {
      const owner = this.functions[input.number()];
      const [place, path, flags] = [texts[input.number()], texts[input.number()], input.number()];
      return {
        owner,
        name: owner.name,
        distance: owner.distance,
        place: path ? place : `line ${place}`,
        path,
        isInline: Boolean(flags & IS_INLINE),
        hasLine: Boolean(flags & HAS_LINE),
      };
    });
    this.calls = input.list(() => input.list(() => this.frames[input.number()]));
  }

  readStacks(input) {
    const items = this.stackItems = new Uint32Array(input.number() + this.foldedClasses.length);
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

  readColumn(Type, read) {
    const column = new Type(this.count);
    for (let context = 0; context < this.listed; context++) column[context] = read();
    return column;
  }

  addFolded(which, context) {
    const groups = this.facts.sides.map(side => side.folded[which]);
    const noun = `smaller ${CLASS_NAMES[which]} context`;
    const label = this.isComparison ? `(${noun}s)` : `(${humanCount(groups[NEW].contexts, noun)})`;
    const frame = {name: this.texts.push(label) - 1, distance: 0, place: '', path: ''};
    this.sites[context] = frame;
    this.stackItems[this.stackStarts[context]] = this.calls.push([frame]) - 1;
    this.stackStarts[context + 1] = this.stackStarts[context] + 1;
    this.sides.forEach((side, index) => {
      for (const [key, sum] of Object.entries(groups[index])) side[key][context] = sum;
      side.class[context] = which;
    });
  }

  // Leaf first.
  framesOf(context) {
    const [start, end] = this.stackStarts.subarray(context, context + 2);
    return Array.from(this.stackItems.subarray(start, end)).flatMap(call => this.calls[call]);
  }

  // Classifies as LLVM does, in single precision. Folded contexts keep their class.
  classify({coldDensity, coldLifetime, hotDensity, useHotHints}) {
    const density = Math.fround(coldDensity);
    const milliseconds = coldLifetime * 1000 % 2 ** 32;
    const lifetime = Math.fround(milliseconds);
    const hot = useHotHints ? Math.fround(hotDensity) : Infinity;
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

async function loadProfile(facts) {
  const binary = atob(facts.packed);
  const packed = new Uint8Array(binary.length);
  for (let i = 0; i < packed.length; i++) packed[i] = binary.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream('deflate'));
  return new Profile(facts, new Unpacker(await new Response(stream).arrayBuffer()));
}

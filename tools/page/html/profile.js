// The profile, unpacked from the layout that tools/page_data.h describes.
/* global DecompressionStream, humanCount */
/* exported COLD, HOT, CLASS_NAMES, loadProfile */
'use strict';

const [COLD, WARM, HOT] = [0, 1, 2];
const CLASS_NAMES = ['cold', 'warm', 'hot'];

class Unpacker {
  constructor(buffer) {
    this.bytes = new Uint8Array(buffer);
    this.view = new DataView(buffer);
    this.decoder = new TextDecoder();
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
}

// Contexts are numbers that index the columns. Those from `listed` on are the folded ones.
class Profile {
  constructor(facts, input) {
    this.facts = facts;
    this.listed = input.number();
    this.count = this.listed + facts.folded.length;
    this.names = [];
    this.calls = [];
    this.readCalls(input, this.readFunctions(input));
    this.readStacks(input);
    this.bytes = this.readColumn(Float64Array, () => input.number());
    this.allocations = this.readColumn(Float64Array, () => input.number());
    this.lifetime = this.readColumn(Float32Array, () => input.float());
    this.density = this.readColumn(Float32Array, () => input.float());
    this.class = new Uint8Array(this.count);
    this.addFolded();
    this.sites = Array.from(this.bytes, (_, context) => this.findSite(context));
  }

  // Functions with the same label, such as a template's instances, share one name number.
  readFunctions(input) {
    const numbers = new Map();
    return Array.from({length: input.number()}, () => {
      const [label, file] = [input.text(), input.text()];
      if (!numbers.has(label)) numbers.set(label, this.names.push(label) - 1);
      return {name: numbers.get(label), file, line: input.number(), distance: input.number()};
    });
  }

  readCalls(input, functions) {
    for (let left = input.number(); left > 0; left--) {
      this.addCall(Array.from({length: input.number()}, () => {
        const {name, file, line, distance} = functions[input.number()];
        const [offset, isInline] = [input.number(), input.number()];
        const place = file ? `${file}:${(line + offset) >>> 0}` : `line +${offset}`;
        return {name, distance, place, isInline};
      }));
    }
  }

  addCall(frames) {
    const site = frames.reduce((best, frame) => frame.distance < best.distance ? frame : best);
    return this.calls.push({frames, site}) - 1;
  }

  readStacks(input) {
    const items = this.stackItems = new Uint32Array(input.number() + this.facts.folded.length);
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
    const column = new Type(this.count).fill(NaN);
    for (let context = 0; context < this.listed; context++) column[context] = read();
    return column;
  }

  addFolded() {
    this.facts.folded.forEach((group, index) => {
      const context = this.listed + index;
      const label = `(${humanCount(group.contexts, `smaller ${group.class} context`)})`;
      const start = this.stackStarts[context];
      this.stackItems[start] = this.addCall([{name: this.names.push(label) - 1, distance: 0}]);
      this.stackStarts[context + 1] = start + 1;
      this.bytes[context] = group.bytes;
      this.allocations[context] = group.allocations;
      this.class[context] = CLASS_NAMES.indexOf(group.class);
    });
  }

  // The numbers of a context's calls, leaf first.
  stack(context) {
    return this.stackItems.subarray(this.stackStarts[context], this.stackStarts[context + 1]);
  }

  // The innermost of the frames that are nearest to the program's own code.
  findSite(context) {
    let best = null;
    for (let at = this.stackStarts[context]; at < this.stackStarts[context + 1]; at++) {
      const site = this.calls[this.stackItems[at]].site;
      if (!best || site.distance < best.distance) best = site;
    }
    return best;
  }

  // Classifies as LLVM does, in single precision. Folded contexts keep their class.
  classify({coldDensity, coldLifetime, hotDensity, useHotHints}) {
    const density = Math.fround(coldDensity);
    const lifetime = Math.fround(coldLifetime * 1000 >>> 0);
    const hot = useHotHints ? Math.fround(hotDensity) : Infinity;
    const cold = {bytes: 0, contexts: 0};
    for (let context = 0; context < this.count; context++) {
      if (context < this.listed) {
        const isCold = this.density[context] < density && this.lifetime[context] >= lifetime;
        this.class[context] = isCold ? COLD : this.density[context] > hot ? HOT : WARM;
      }
      if (this.class[context] !== COLD) continue;
      cold.bytes += this.bytes[context];
      const group = context >= this.listed && this.facts.folded[context - this.listed];
      cold.contexts += group ? group.contexts : 1;
    }
    return cold;
  }

  bytesWhere(test) {
    return this.bytes.reduce((sum, bytes, context) => test(context) ? sum + bytes : sum, 0);
  }

  // Flags the names that hold the text, in any case, and the contexts that pass through them.
  search(text) {
    const names = this.names.map(name => name.toLowerCase().includes(text.toLowerCase()));
    const calls = Uint8Array.from(this.calls, call => call.frames.some(frame => names[frame.name]));
    const contexts = new Uint8Array(this.count);
    for (let context = 0; context < this.count; context++) {
      const end = this.stackStarts[context + 1];
      for (let at = this.stackStarts[context]; at < end && !contexts[context]; at++) {
        contexts[context] = calls[this.stackItems[at]];
      }
    }
    return {names, contexts};
  }
}

async function loadProfile(facts) {
  const binary = atob(facts.packed);
  const packed = new Uint8Array(binary.length);
  for (let i = 0; i < packed.length; i++) packed[i] = binary.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream('deflate'));
  return new Profile(facts, new Unpacker(await new Response(stream).arrayBuffer()));
}

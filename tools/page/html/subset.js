// The contexts that pass the filters, and their figures. In a comparison each side is filtered by
// itself, so a context that turned cold adds to the new cold bytes only.
/* global COLD, HOT */
/* exported Subset, sumOf */
'use strict';

const SUMMED = ['contexts', 'bytes', 'coldBytes', 'hotBytes', 'allocations', 'lifetimes',
  'densities'];

function sumOf(column, contexts) {
  let sum = 0;
  for (let i = 0; i < contexts.length; i++) sum += column[contexts[i]];
  return sum;
}

function emptyColumns(length) {
  return Object.fromEntries(SUMMED.map(key => [key, new Float64Array(length)]));
}

// The whole number that an average was taken of.
function totalBehind(average, count) {
  return Number.isFinite(average) ? Math.round(average * count) : 0;
}

class Subset {
  constructor(profile, {coldOnly, shortLived}) {
    const passes = (side, context) => (!coldOnly || side.class[context] === COLD) &&
      (!shortLived || side.lifetime[context] < profile.facts.shortLivedMs);
    // What a frame's width counts: the bytes, or in a comparison the greater side's.
    this.weights = new Float64Array(profile.count);
    this.sides = profile.sides.map(side => {
      const columns = emptyColumns(profile.count);
      for (let context = 0; context < profile.count; context++) {
        if (passes(side, context)) this.admit(columns, side, context);
      }
      return columns;
    });
    this.contexts = Uint32Array.from(this.weights.keys())
      .filter(context => this.sides.some(side => side.contexts[context]));
  }

  admit(columns, side, context) {
    const [bytes, count] = [side.bytes[context], side.allocations[context]];
    columns.contexts[context] = side.contexts[context];
    columns.bytes[context] = bytes;
    columns.coldBytes[context] = side.class[context] === COLD ? bytes : 0;
    columns.hotBytes[context] = side.class[context] === HOT ? bytes : 0;
    columns.allocations[context] = count;
    columns.lifetimes[context] = totalBehind(side.lifetime[context], count);
    columns.densities[context] = totalBehind(side.density[context], 100 * count);
    this.weights[context] = Math.max(this.weights[context], bytes);
  }

  // For each side, the sum of a column.
  sums(key, contexts) {
    return this.sides.map(side => sumOf(side[key], contexts));
  }

  // For each side, the same columns with a row for each group.
  sumByGroup(contexts, {groupOf, count}) {
    return this.sides.map(side => {
      const sums = emptyColumns(count);
      for (const key of SUMMED) {
        const [from, into] = [side[key], sums[key]];
        for (let i = 0; i < contexts.length; i++) into[groupOf[contexts[i]]] += from[contexts[i]];
      }
      return sums;
    });
  }
}

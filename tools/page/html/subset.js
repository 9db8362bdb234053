// The contexts that pass the filters, and the columns that are summed over them. In a comparison, a
// context passes with both of its sides if either side does, as in `mpdata diff`.
/* global COLD, HOT, UNCLASSIFIED */
/* exported Subset, sumOf */
'use strict';

function sumOf(column, contexts) {
  let sum = 0;
  for (let i = 0; i < contexts.length; i++) sum += column[contexts[i]];
  return sum;
}

// The whole number that an average was taken of.
function totalBehind(average, count) {
  return Number.isFinite(average) ? Math.round(average * count) : 0;
}

// `amount` is the chosen figure, and `cold`, `hot` and `unclassified` are parts of it.
function summedColumns(profile, side, figure) {
  const {allocations, contexts, lifetime, density, [figure]: amount} = side;
  const part = which => amount.map((bytes, context) => side.class[context] === which ? bytes : 0);
  return {
    ...Object.fromEntries(profile.figures.map(key => [key, side[key]])),
    amount,
    contexts,
    allocations,
    cold: part(COLD),
    hot: part(HOT),
    unclassified: part(UNCLASSIFIED),
    lifetimes: allocations.map((count, context) => totalBehind(lifetime[context], count)),
    densities: allocations.map((count, context) => totalBehind(density[context], 100 * count)),
  };
}

class Subset {
  // `changes` is null without a comparison.
  constructor(profile, changes, {figure, coldOnly, shortLived, kind}) {
    const passes = (side, context) => (!coldOnly || side.class[context] === COLD) &&
      (!shortLived || side.lifetime[context] < profile.facts.shortLivedMs);
    this.sides = profile.sides.map(side => summedColumns(profile, side, figure));
    // A frame's width counts the amount, or in a comparison that of the greater side.
    this.weights = this.sides.map(side => side.amount)
      .reduce((most, amount) => most.map((bytes, context) => Math.max(bytes, amount[context])));
    this.contexts = Uint32Array.from(this.weights.keys()).filter(context =>
      (!kind || changes.kinds[context] === kind) &&
      profile.sides.some(side => passes(side, context)));
  }

  // For each side, the sum of a column.
  sums(key, contexts) {
    return this.sides.map(side => sumOf(side[key], contexts));
  }

  // For each side, the same columns with a row for each list of contexts.
  sumEach(lists) {
    return this.sides.map(side => Object.fromEntries(Object.entries(side).map(([key, column]) =>
      [key, new Float64Array(lists.length).map((_, row) => sumOf(column, lists[row]))])));
  }
}

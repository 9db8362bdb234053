// Under the search box: how much of what is shown matches, and buttons that jump to the matches.
/* global NEW, OLD, byId, element, redrawKeepingFocus, sumOf */
/* global humanBytes, humanCount, humanPercent */
/* exported MatchList */
'use strict';

const MAX_HITS = 8;

class MatchList {
  constructor(profile, onJump) {
    Object.assign(this, {profile, onJump, hits: []});
    byId('search').addEventListener('keydown', event => {
      if (event.key === 'Enter' && this.hits.length) onJump(this.hits[0].name);
    });
  }

  // `scope` is what would be shown without the search, and `found` the part of it that matches.
  show(search, subset, {scope, found, scopeText}) {
    byId('search-results').hidden = !search;
    this.hits = search ? search.hits(found, subset.weights) : [];
    if (!search) return;
    const [bytes, whole] = [subset.sums('bytes', found), subset.sums('bytes', scope)];
    const before = this.profile.isComparison ? ` (before: ${humanBytes(bytes[OLD])})` : '';
    const subject = `a function or file that matches “${search.text}”${search.remark}`;
    byId('matches').dataset.bytes = bytes[NEW];
    byId('matches').textContent = !search.names.size ? `There is no ${subject.slice(2)}.` :
      `${humanBytes(bytes[NEW])}${before}, ${humanPercent(bytes[NEW], whole[NEW])} of the ` +
      `${humanBytes(whole[NEW])} ${scopeText}, passes through ${subject}.` +
      this.remainder(search, subset, found);
    redrawKeepingFocus(byId('hits'), () => byId('hits').replaceChildren(...this.buttons()));
  }

  remainder(search, {contexts, sides}, found) {
    const everywhere = contexts.filter(context => search.contexts[context]);
    const bytes = sumOf(sides[NEW].bytes, everywhere) - sumOf(sides[NEW].bytes, found);
    return bytes > 0 ? ` Outside the zoom, ${humanBytes(bytes)} does.` : '';
  }

  buttons() {
    const buttons = this.hits.slice(0, MAX_HITS).map(({name, weight}) => {
      const size = this.profile.isComparison ? '' : ` ${humanBytes(weight)}`;
      const label = this.profile.texts[name];
      const button = element('button', '', label, element('span', 'faint', size));
      button.focusKey = name;
      button.addEventListener('click', () => this.onJump(name));
      return button;
    });
    const rest = this.hits.length - buttons.length;
    const more = rest ? `and ${humanCount(rest)} more` : '';
    return buttons.length ? ['Jump to', ...buttons, more] : [];
  }
}

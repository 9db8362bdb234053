// Under the search box: how much matches, and buttons that jump to the matching functions.
/* global NEW, OLD, byId, element, humanBytes, humanCount */
/* exported MatchList */
'use strict';

const MAX_HITS = 8;

class MatchList {
  constructor(profile, onJump) {
    Object.assign(this, {profile, onJump, hits: [], jumpsWhenFound: false});
    byId('search').addEventListener('keydown', event => {
      this.jumpsWhenFound = event.key === 'Enter';
      if (byId('search-results').ariaBusy !== 'true') this.jumpIfAsked();
    });
  }

  showBusy(isBusy) {
    byId('search-results').ariaBusy = isBusy;
    if (!isBusy) this.jumpIfAsked();
  }

  jumpIfAsked() {
    if (this.jumpsWhenFound && this.hits.length) this.onJump(this.hits[0].name);
    this.jumpsWhenFound = false;
  }

  // `found` has the contexts that pass both the search and the filters, which `filterText` names.
  show({search, refusal, subset, found, whole, filterText}, pivot) {
    byId('search-results').hidden = !search && !refusal;
    this.hits = search ? search.hits(found, subset.weights) : [];
    const bytes = search ? subset.sums('amount', found) : [0];
    byId('matches').dataset.bytes = bytes[NEW];
    byId('matches').textContent = !search ? refusal :
      this.sentence(search, bytes, whole, filterText) + this.doubt(search, subset, found);
    byId('hits').replaceChildren(...this.buttons(pivot));
  }

  sentence(search, bytes, whole, filterText) {
    const subject = `function, file or line that matches “${search.text}”${search.remark}`;
    if (!search.names.size) return `There is no ${subject}.`;
    const before = this.profile.isComparison ? ` (before: ${humanBytes(bytes[OLD])})` : '';
    return `${whole.describe(bytes[NEW])}${before}, passes ` +
      `${filterText ? `the filters (${filterText}) and goes ` : ''}through a ${subject}.`;
  }

  doubt(search, subset, found) {
    const [bytes] = subset.sums('amount', found.filter(context => !search.sureContexts[context]));
    return !bytes ? '' : ` Of that, ${humanBytes(bytes)} is uncertain: its frames stand for ` +
      'several places, and only some of those match.';
  }

  buttons(pivot) {
    const buttons = this.hits.slice(0, MAX_HITS).map(({name, weight}) => {
      const size = this.profile.isComparison ? '' : ` ${humanBytes(weight)}`;
      const label = this.profile.texts[name];
      const button = element('button', '', label, element('span', 'faint', size));
      button.identity = `hit ${name}`;
      button.setAttribute('aria-pressed', label === pivot);
      button.addEventListener('click', () => this.onJump(name));
      return button;
    });
    const rest = this.hits.length - buttons.length;
    const more = rest ? `and ${humanCount(rest)} more` : '';
    return buttons.length ? ['Jump to', ...buttons, more] : [];
  }
}

// In a comparison: how many contexts changed in each way, as buttons that keep only those.
/* global CHANGE_KINDS, byId, element, humanBytes, humanChange, humanCount */
/* exported ChangeFilter */
'use strict';

class ChangeFilter {
  constructor(profile, onChange) {
    const {hasClasses, isComparison, facts: {thresholds}} = profile;
    const isPossible = ([, {isOfClass, needsHotHints}]) => isComparison &&
      (!isOfClass || hasClasses) && (!needsHotHints || thresholds.useHotHints);
    this.buttons = new Map([...CHANGE_KINDS].filter(isPossible).map(([kind, {title}]) => {
      const button = element('button', '', element('b', ''), ` ${title}`, element('small', ''));
      button.id = kind;
      button.addEventListener('click', () => onChange({kind: kind === this.chosen ? '' : kind}));
      return [kind, button];
    }));
    byId('changes').hidden = !isComparison;
    byId('change-kinds').append(...this.buttons.values());
  }

  offers(kind) {
    return this.buttons.has(kind);
  }

  show(changes, chosen) {
    this.chosen = chosen;
    for (const [kind, button] of this.buttons) {
      const {count, bytes} = changes.sum(kind);
      button.firstChild.textContent = humanCount(count);
      const hasSign = bytes && !CHANGE_KINDS.get(kind).isOfClass;
      button.lastChild.textContent = hasSign ? humanChange(bytes, humanBytes) : humanBytes(bytes);
      button.setAttribute('aria-pressed', kind === chosen);
    }
  }
}

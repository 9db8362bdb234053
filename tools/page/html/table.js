// The sortable table of contexts.
/* global CLASS_NAMES, byId, element, humanBytes, humanCount, humanDensity, humanDuration */
/* exported ContextTable */
'use strict';

const FIRST_ROWS = 12;
const MORE_ROWS = 50;
const MAX_LISTED_FRAMES = 2000;

class ContextTable {
  constructor(profile) {
    Object.assign(this, {profile, key: 'bytes', ascending: false, contexts: [], shown: 0});
    this.headings = [...byId('table').querySelectorAll('th')];
    for (const heading of this.headings) {
      heading.addEventListener('click', () => {
        const {key} = heading.dataset;
        this.ascending = key === this.key ? !this.ascending : heading.classList.contains('text');
        this.key = key;
        this.show(this.contexts);
      });
    }
    byId('more').addEventListener('click', () => this.addRows(MORE_ROWS));
  }

  column() {
    const {names, sites} = this.profile;
    if (this.key !== 'site') return this.profile[this.key];
    const ranks = [];
    [...names.keys()].sort((a, b) => names[a] < names[b] ? -1 : 1).forEach((name, rank) => {
      ranks[name] = rank;
    });
    return sites.map(site => ranks[site.name]);
  }

  show(contexts) {
    const {bytes} = this.profile;
    const sign = this.ascending ? 1 : -1;
    // A context without allocations has no averages, and goes last either way.
    const keys = Float64Array.from(this.column(), value =>
      Number.isFinite(value) ? sign * value : Number.MAX_VALUE);
    this.contexts = contexts.sort((a, b) => keys[a] - keys[b] || bytes[b] - bytes[a] || a - b);
    for (const heading of this.headings) {
      if (heading.dataset.key !== this.key) heading.removeAttribute('aria-sort');
      else heading.setAttribute('aria-sort', this.ascending ? 'ascending' : 'descending');
    }
    byId('rows').replaceChildren();
    this.shown = 0;
    this.addRows(FIRST_ROWS);
  }

  addRows(count) {
    for (const context of this.contexts.slice(this.shown, this.shown += count)) {
      byId('rows').append(this.row(context));
    }
    byId('more').hidden = this.shown >= this.contexts.length;
  }

  frameText(frame, remark) {
    const place = frame.place.split('/').pop() + remark;
    return [`${this.profile.names[frame.name]} `, element('span', 'faint', place)];
  }

  row(context) {
    const {profile} = this;
    const site = profile.sites[context];
    const frames = Array.from(profile.stack(context)).flatMap(call => profile.calls[call].frames);
    const siteDepth = frames.indexOf(site);
    const via = siteDepth ? ` via ${profile.names[frames[siteDepth - 1].name]}` : '';
    const details = element('details', '', element('summary', '', ...this.frameText(site, via)));
    const className = CLASS_NAMES[profile.class[context]];
    const row = element('tr', '',
      element('td', '', humanBytes(profile.bytes[context])),
      element('td', '', humanCount(profile.allocations[context])),
      element('td', '', humanDuration(profile.lifetime[context])),
      element('td', '', humanDensity(profile.density[context])),
      element('td', `text ${className}`, className),
      element('td', 'text', details));
    const stack = element('td', 'text stack');
    const stackRow = element('tr', '', stack);
    stack.colSpan = this.headings.length;
    details.addEventListener('toggle', () => {
      if (!details.open) {
        stackRow.remove();
        return;
      }
      const list = this.stackList(frames, siteDepth);
      stack.replaceChildren(list);
      row.after(stackRow);
      const siteItem = list.querySelector('.site');
      if (siteItem) list.scrollTop = siteItem.offsetTop - list.clientHeight / 2;
    });
    row.dataset.bytes = profile.bytes[context];
    return row;
  }

  stackList(frames, siteDepth) {
    const list = element('ol', '');
    frames.slice(0, MAX_LISTED_FRAMES).forEach((frame, depth) => {
      const kind = depth === siteDepth ? 'site' : frame.distance ? 'library' : '';
      const item = element('li', kind, ...this.frameText(frame, frame.isInline ? ', inlined' : ''));
      item.title = frame.place;
      list.append(item);
    });
    if (frames.length > MAX_LISTED_FRAMES) {
      list.append(element('li', '', `and ${humanCount(frames.length - MAX_LISTED_FRAMES)} more`));
    }
    return list;
  }
}

// The sortable table. A row opens to its contexts, and a context to its stack.
/* global GROUPINGS, NEW, OLD, columnsFor, differs, groupContexts, stackList */
/* global byId, element, redrawKeepingFocus, humanBytes, humanChange, humanCount */
/* exported FIRST_ROWS, Table */
'use strict';

const FIRST_ROWS = 12;
const MORE_ROWS = 50;
const MAX_MEMBERS = 20;
const SITE_COLUMN = {key: 'site', title: 'Allocated by'};

class Table {
  // `onChange` is given changes to the state.
  constructor(profile, onChange) {
    Object.assign(this, {profile, onChange, groupsByName: new Map(), scrolls: new Map()});
    byId('more').addEventListener('click', () => onChange({rows: this.state.rows + MORE_ROWS}));
    if (profile.isComparison) byId('table-heading').textContent = 'Differences';
  }

  groupsFor(name) {
    if (!this.groupsByName.has(name)) {
      this.groupsByName.set(name, groupContexts(this.profile, GROUPINGS.get(name)));
    }
    return this.groupsByName.get(name);
  }

  show(state, subset, shown, scopeText) {
    const {profile} = this;
    Object.assign(this, {state, subset, open: new Set(state.open)});
    this.groups = this.groupsFor(state.group);
    this.columns = columnsFor(profile, state.group);
    this.sorted = [...this.columns, SITE_COLUMN].find(column => column.key === state.sort) ||
      this.columns[0];
    this.contexts = shown.filter(context => context < profile.listed);
    this.sums = subset.sumByGroup(this.contexts, this.groups);
    // Unattributed bytes pass no filter, so they count only in the whole.
    this.shownBytes = subset.sums('bytes', shown)[NEW] +
      (scopeText ? 0 : profile.facts.sides[NEW].unattributedBytes);

    const present = [...this.groups.keys.keys()]
      .filter(row => this.sums.some(sums => sums.contexts[row]));
    const rows = profile.isComparison ? present.filter(row => differs(this.sums, row)) : present;
    const count = humanCount(present.length, state.group);
    byId('table-scope').textContent = profile.isComparison ?
      `in ${humanCount(rows.length)} of ${count} ${scopeText}` : `${count} ${scopeText}`;
    byId('more').hidden = state.rows >= rows.length;
    this.draw(this.sort(rows)
      .filter((row, index) => index < state.rows || this.open.has(this.groups.keys[row])));
  }

  sort(rows) {
    const sign = this.state.ascending ? 1 : -1;
    const {bytes} = this.sums[NEW];
    const bySize = (a, b) => bytes[b] - bytes[a] || a - b;
    if (this.sorted === SITE_COLUMN) {
      const {profile} = this;
      const {name = (_, each) => profile.texts[profile.sites[each].name]} =
        GROUPINGS.get(this.state.group);
      const names = new Array(this.groups.count);
      for (const each of this.contexts) names[this.groups.groupOf[each]] = name(profile, each);
      return rows.sort((a, b) => sign * ((names[a] > names[b]) - (names[a] < names[b])) ||
        bySize(a, b));
    }
    const keys = new Float64Array(this.groups.count);
    for (const row of rows) {
      // A row without allocations has no averages, and goes last either way.
      const value = this.sorted.value(this.sums, row);
      keys[row] = Number.isFinite(value) ? sign * value : Number.MAX_VALUE;
    }
    return rows.sort((a, b) => keys[a] - keys[b] || bySize(a, b));
  }

  draw(rows) {
    const members = new Map(rows.map(row => [row, []]));
    for (const context of this.contexts) {
      const list = members.get(this.groups.groupOf[context]);
      if (list) list.push(context);
    }
    const stacks = () => byId('rows').querySelectorAll('ol');
    for (const list of stacks()) this.scrolls.set(list.context, list.scrollTop);
    redrawKeepingFocus(byId('table'), () => {
      byId('headings').replaceChildren(
        ...[...this.columns, SITE_COLUMN].map(column => this.heading(column)));
      byId('rows').replaceChildren(...rows.flatMap(row => this.row(row, members.get(row))));
    });
    for (const list of stacks()) this.scrollToSite(list);
  }

  scrollToSite(list) {
    const site = list.querySelector('.site');
    if (this.scrolls.has(list.context)) list.scrollTop = this.scrolls.get(list.context);
    else if (site) list.scrollTop = site.offsetTop - list.clientHeight / 2;
  }

  heading(column) {
    const button = element('button', '', column.title);
    const heading = element('th', column === SITE_COLUMN ? 'text' : '', button);
    const {ascending} = this.state;
    button.focusKey = heading.dataset.key = column.key;
    if (column === this.sorted) {
      heading.setAttribute('aria-sort', ascending ? 'ascending' : 'descending');
    }
    heading.addEventListener('click', () => this.onChange({
      sort: column.key,
      ascending: column === this.sorted ? !ascending : column === SITE_COLUMN,
    }));
    return heading;
  }

  // The state decides what is open, so a click asks for a change and the table is drawn anew.
  opener(key, ...content) {
    const summary = element('summary', '', ...content);
    const details = element('details', '', summary);
    summary.focusKey = key;
    details.open = this.open.has(key);
    summary.addEventListener('click', event => {
      event.preventDefault();
      const others = this.state.open.filter(other => other !== key);
      this.onChange({open: details.open ? others : [...others, key]});
    });
    return details;
  }

  stake(context) {
    const bytes = this.subset.sides.map(side => side.bytes[context]);
    return this.profile.isComparison ? bytes[NEW] - bytes[OLD] : bytes[NEW];
  }

  row(row, contexts) {
    const {profile, sums} = this;
    const cells = this.columns.map(({value, text, style}) => element('td',
      style && style(sums, row), text(value(sums, row), sums, row, this.shownBytes)));
    contexts.sort((a, b) => Math.abs(this.stake(b)) - Math.abs(this.stake(a)) || a - b);
    const {name, place, remark} = GROUPINGS.get(this.state.group).describe(profile, contexts);
    const details = this.opener(this.groups.keys[row], `${name} `, element('span', 'place', place),
      ' ', element('span', 'faint', remark));
    details.title = place && profile.sites[contexts[0]].path;
    const line = element('tr', '', ...cells, element('td', 'text', details));
    line.dataset.bytes = sums[NEW].bytes[row];
    if (!details.open) return [line];
    const inside = element('td', 'text stack',
      ...contexts.length === 1 ? [this.stack(contexts[0])] : this.members(contexts));
    inside.colSpan = line.children.length;
    return [line, element('tr', 'inside', inside)];
  }

  members(contexts) {
    const grouping = GROUPINGS.get('context');
    const keyOf = context => grouping.key(this.profile, context);
    const listed = contexts.filter(
      (context, index) => index < MAX_MEMBERS || this.open.has(keyOf(context)));
    const items = listed.map(context => {
      const {name, place, remark} = grouping.describe(this.profile, [context]);
      const stake = this.stake(context);
      const size = this.profile.isComparison ? humanChange(stake, humanBytes) : humanBytes(stake);
      const details = this.opener(keyOf(context), element('b', '', size), ` ${name} `,
        element('span', 'place', place), ' ', element('span', 'faint', remark));
      if (details.open) details.append(this.stack(context));
      return details;
    });
    const rest = contexts.length - listed.length;
    const more = `and ${humanCount(rest, 'smaller context')}; group by context to list them`;
    return rest ? [...items, element('p', 'faint', more)] : items;
  }

  stack(context) {
    return Object.assign(stackList(this.profile, context), {context});
  }
}

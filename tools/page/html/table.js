// The sortable table. A type or a function opens to its lines, a line to its contexts, and a
// context to its stack. The state decides what is open, so every click draws the table anew.
/* global GROUPINGS, Groups, Listing, NEW, SITE_COLUMN, columnsFor, leafText, stackList */
/* global byId, element, humanCount, joinPresent */
/* exported FIRST_ROWS, Table */
'use strict';

const FIRST_ROWS = 12;
const FIRST_INNER_ROWS = 8;
const MORE_ROWS = 50;

// A level is where rows are listed. `path` is the key of the row that it lies in, and `inType` and
// `inLine` say what the rows around it have already named.
const TOP_LEVEL = {path: '', depth: 0, inType: false, inLine: false};

class Table {
  // `onChange` is given changes to the state.
  constructor(profile, onChange) {
    Object.assign(this, {profile, onChange, groupsByName: new Map(), scrolls: new Map()});
    if (profile.isComparison) byId('table-heading').textContent = 'Differences';
  }

  groupsFor(name) {
    if (!this.groupsByName.has(name)) {
      this.groupsByName.set(name, new Groups(this.profile, GROUPINGS.get(name)));
    }
    return this.groupsByName.get(name);
  }

  listing(groupName, contexts) {
    const listing = new Listing(this, groupName, this.groupsFor(groupName).split(contexts));
    listing.sort(this.sorted, this.state.ascending);
    return listing;
  }

  show(state, {subset, changes, whole, shown, scopeText}) {
    const {profile} = this;
    Object.assign(this, {state, subset, changes, whole, open: new Set(state.open)});
    this.columns = columnsFor(profile, state);
    const headed = [...this.columns, SITE_COLUMN];
    this.sorted = headed.find(column => column.key === state.sort) || headed[0];
    const listing = this.listing(state.group, shown.filter(context => context < profile.listed));
    byId('table-scope').textContent = joinPresent(' ', this.caption(listing, scopeText),
      ...this.columns.map(column => column.footnote));

    const stacks = () => byId('rows').querySelectorAll('ol');
    for (const list of stacks()) this.scrolls.set(list.context, list.scrollTop);
    byId('headings').replaceChildren(...headed.map(column => this.heading(column)));
    byId('rows').replaceChildren(...this.rows(state.group, listing, TOP_LEVEL));
    for (const list of stacks()) this.scrollToSite(list);
  }

  caption({rows, present}, scopeText) {
    const count = joinPresent(' ', humanCount(present.length, this.state.group), scopeText);
    return this.profile.isComparison ?
      `${humanCount(rows.length)} of ${count} changed. Sizes are bytes ${this.whole.meaning}.` :
      `${count}. Shares are of ${this.whole.name}.`;
  }

  scrollToSite(list) {
    const site = list.querySelector('.site');
    if (this.scrolls.has(list.context)) list.scrollTop = this.scrolls.get(list.context);
    else if (site) list.scrollTop = site.offsetTop - list.clientHeight / 2;
  }

  heading(column) {
    const namesTypes = column === SITE_COLUMN && this.state.group === 'type';
    const button = element('button', '', namesTypes ? 'Type' : column.title);
    const heading = element('th', column.className, button);
    const {ascending} = this.state;
    heading.dataset.key = column.key;
    button.identity = `heading ${column.key}`;
    if (column === this.sorted) {
      heading.setAttribute('aria-sort', ascending ? 'ascending' : 'descending');
    }
    button.addEventListener('click', () => this.onChange({
      sort: column.key,
      ascending: column === this.sorted ? !ascending : column === SITE_COLUMN,
    }));
    return heading;
  }

  // An open row is listed even if it has fallen behind the rows that there is room for.
  rows(groupName, listing, level) {
    const {state} = this;
    const keyOf = row => level.path + this.groupsFor(groupName).keyOf(listing.members[row][0]);
    const timesExtended = state.longer.filter(path => path === level.path).length;
    const room = level.path ? FIRST_INNER_ROWS + MORE_ROWS * timesExtended : state.rows;
    const listed = listing.rows.filter((row, index) => index < room || this.open.has(keyOf(row)));
    const lines = listed.flatMap(row => {
      const line = this.line(listing, row, keyOf(row), level);
      if (!this.open.has(keyOf(row))) return [line];
      return [line, ...this.inside(groupName, listing.members[row], keyOf(row), level)];
    });
    const rest = listing.rows.length - listed.length;
    return rest ? [...lines, this.more(rest, groupName, level, keyOf(listing.rows[room]))] : lines;
  }

  inside(groupName, contexts, key, level) {
    const {inner} = GROUPINGS.get(groupName);
    const innerLevel = {
      path: `${key} > `,
      depth: level.depth + 1,
      inType: level.inType || groupName === 'type',
      inLine: groupName === 'line',
    };
    if (inner === 'line' || contexts.length > 1) {
      return this.rows(inner, this.listing(inner, contexts), innerLevel);
    }
    const stack = Object.assign(stackList(this.profile, contexts[0]), {context: contexts[0]});
    return [this.wideLine('stack', innerLevel, stack)];
  }

  // The keyboard goes on at the first of the new rows.
  more(rest, groupName, level, nextKey) {
    const {rows, longer} = this.state;
    const button = element('button', 'more', `Show more (${humanCount(rest, groupName)} left)`);
    button.addEventListener('click', () => {
      this.onChange(level.path ? {longer: [...longer, level.path]} : {rows: rows + MORE_ROWS});
      [...byId('rows').querySelectorAll('.opener')].find(each => each.identity === nextKey)
        .focus({preventScroll: true});
    });
    if (!level.path) button.id = 'more';
    return this.wideLine('rest', level, button);
  }

  wideLine(className, level, content) {
    const cell = element('td', 'text', content);
    cell.colSpan = this.columns.length + 1;
    return this.indented(element('tr', className, cell), level);
  }

  indented(line, {depth}) {
    line.classList.toggle('inside', depth > 0);
    line.style.setProperty('--depth', depth);
    return line;
  }

  // Only this button opens a row, so that all of the row's text can be selected.
  opener(key, name) {
    const button = element('button', 'opener');
    const isOpen = this.open.has(key);
    button.identity = key;
    button.setAttribute('aria-expanded', isOpen);
    button.setAttribute('aria-label', `Details of ${name}`);
    button.addEventListener('click', () => {
      const others = this.state.open.filter(other => other !== key);
      this.onChange({open: isOpen ? others : [...others, key]});
    });
    return button;
  }

  line({grouping, members, sums}, row, key, level) {
    const {profile, changes} = this;
    const cells = this.columns.map(({value, text, style, className}) => element('td',
      style ? style(sums, row) : className, text(value(sums, row), sums, row, this.whole)));
    const contexts = members[row];
    const {name, place, title, remark} = grouping.describe(profile, contexts, this.subset.weights);
    const namesType = level.inType || grouping === GROUPINGS.get('type');
    const details = joinPresent(', ', remark, leafText(profile, contexts, !namesType));
    const source = level.inLine && remark ? [] : [`${name} `, element('span', 'place', place), ' '];
    const words = element('span', 'source', ...source, element('span', 'faint', details));
    const change = changes && changes.describe(contexts);
    if (change) words.append(' ', element('span', 'change', change));
    words.title = title;
    const line = element('tr', 'figures', ...cells,
      element('td', 'text', this.opener(key, name), words));
    line.dataset.bytes = sums[NEW].amount[row];
    return this.indented(line, level);
  }
}

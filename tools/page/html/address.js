// Keeps the view in the address, after the "#", so that it can be reloaded, sent and gone back to.
// Only what differs from the defaults is written, and each default gives the type of its value.
/* exported Address */
'use strict';

// Browsers refuse a page that rewrites its address all the time, as a drag would.
const BURST_WRITES = 40;
const BURST_MS = 10000;
const LATE_WRITE_MS = 300;
const WRITTEN_HERE = 'written by the page';

function parseValues(values, fallback) {
  if (Array.isArray(fallback)) return values;
  if (typeof fallback === 'boolean') return values[0] !== '0';
  if (typeof fallback === 'string') return values[0];
  const number = Number(values[0]);
  return values[0] && number >= 0 && Number.isFinite(number) ? number : fallback;
}

class Address {
  // `onReturn` is called for a step back or forward, and `onArrival` for an edited address.
  constructor(defaults, {onArrival, onReturn}) {
    Object.assign(this, {defaults, writeTimes: [], late: null});
    window.addEventListener('popstate', event => {
      this.cancelLateWrite();
      (event.state === WRITTEN_HERE ? onReturn : onArrival)(this.read());
    });
  }

  read() {
    const given = new URLSearchParams(location.hash.slice(1));
    return Object.fromEntries(Object.entries(this.defaults).map(([key, fallback]) =>
      [key, given.has(key) ? parseValues(given.getAll(key), fallback) : fallback]));
  }

  spell(state) {
    const parts = new URLSearchParams();
    for (const [key, value] of Object.entries(state)) {
      if (value === this.defaults[key]) continue;
      const values = typeof value === 'boolean' ? [Number(value)] : [value].flat();
      for (const each of values) parts.append(key, each);
    }
    return `#${parts}`;
  }

  // Adds a step that Back undoes.
  push(state) {
    if (this.late) this.write('replaceState', this.late.state);
    this.write('pushState', state);
  }

  replace(state) {
    this.writeTimes = this.writeTimes.filter(time => time > performance.now() - BURST_MS);
    if (this.writeTimes.length < BURST_WRITES) {
      this.write('replaceState', state);
      return;
    }
    this.cancelLateWrite();
    this.late = {state, timer: setTimeout(() => this.write('replaceState', state), LATE_WRITE_MS)};
  }

  cancelLateWrite() {
    if (this.late) clearTimeout(this.late.timer);
    this.late = null;
  }

  write(method, state) {
    this.cancelLateWrite();
    const hash = this.spell(state);
    if (hash === (location.hash || '#') && history.state === WRITTEN_HERE) return;
    this.writeTimes.push(performance.now());
    try {
      history[method](WRITTEN_HERE, '', hash === '#' ? location.href.split('#')[0] : hash);
    } catch (error) {
      // A page in a sandboxed frame has no address of its own, and works without one.
    }
  }
}

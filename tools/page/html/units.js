// Numbers for people, to the digit as `mpdata top` prints them.
/* exported humanBytes, humanCount, humanDuration, humanDensity, humanPercent, humanChange */
'use strict';

// Like printf's "%.Nf", which rounds an exact half to the even digit where toFixed rounds it up.
function fixed(value, decimals) {
  const [, kept, last] = /^(.*(\d))\.?50{40}$/.exec(value.toFixed(decimals + 41)) || [];
  return kept && last % 2 === 0 ? kept : value.toFixed(decimals);
}

function threeDigits(value) {
  return fixed(value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
}

function humanBytes(bytes) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
  let unit = 0;
  for (; bytes >= 1023.5 && unit + 1 < units.length; unit++) bytes /= 1024;
  return `${unit ? threeDigits(bytes) : bytes} ${units[unit]}`;
}

function humanCount(count, noun) {
  const digits = count.toLocaleString('en-US');
  return noun ? `${digits} ${noun}${count === 1 ? '' : 's'}` : digits;
}

function humanDuration(ms) {
  if (!Number.isFinite(ms)) return '–';
  if (ms < 1) return '<1 ms';
  if (ms < 999.5) return `${Number(threeDigits(ms))} ms`;
  if (ms < 9999500) return `${threeDigits(ms / 1000)} s`;
  return `${Number((ms / 3600000).toPrecision(3))} h`;
}

function humanDensity(density) {
  if (!Number.isFinite(density)) return '–';
  if (density >= 9999999) return density.toExponential(0).replace(/\+(\d)$/, '+0$1');
  return fixed(density, density < 100 ? 2 : 0);
}

function humanPercent(part, whole) {
  return `${fixed(whole ? 100 * part / whole : 0, 1)}%`;
}

function humanChange(change, unit) {
  return change ? (change > 0 ? '+' : '-') + unit(Math.abs(change)) : '0';
}

// Elements, and numbers for people. Text from the profile enters the page only as text nodes.
/* exported byId, element, humanBytes, humanCount, humanDuration, humanDensity, humanPercent */
'use strict';

function byId(id) {
  return document.getElementById(id);
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function threeDigits(value) {
  return value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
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
  return ms < 999.5 ? `${Number(ms.toPrecision(3))} ms` : `${threeDigits(ms / 1000)} s`;
}

function humanDensity(density) {
  if (!Number.isFinite(density)) return '–';
  return density < 100 ? density.toFixed(2) : humanCount(Math.round(density));
}

function humanPercent(part, whole) {
  const percent = whole ? 100 * part / whole : 0;
  return percent > 0 && percent < 0.05 ? '<0.1%' : `${percent.toFixed(1)}%`;
}

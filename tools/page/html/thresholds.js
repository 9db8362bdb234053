// The fields and sliders of the two cold thresholds, and the compiler's options for them.
/* global COLD, NEW, byId, element, humanBytes, joinPresent, showDisabled */
/* exported MAX_COLD_LIFETIME, ThresholdControls */
'use strict';

const MAX_COLD_LIFETIME = 4294967; // seconds; LLVM's milliseconds wrap past it
const COPIED_MS = 1500;

// Round values from 0 up to the end of an axis, for a slider.
function sliderStops(axis, lowPower) {
  const stops = [0];
  for (let power = lowPower; power < axis.highPower; power++) {
    for (const digit of [1, 2, 3, 5, 7]) stops.push(Number(`${digit}e${power}`));
  }
  return stops;
}

function clangOptions({lifetime, density}, {useHotHints, hotDensity}) {
  const options = [
    `ave-lifetime-cold-threshold=${lifetime}`,
    `lifetime-access-density-cold-threshold=${density}`,
  ];
  if (useHotHints) {
    options.push('use-hot-hints', `min-ave-lifetime-access-density-hot-threshold=${hotDensity}`);
  }
  return options.map(option => `-mllvm -memprof-${option}`);
}

// The clipboard's interface is missing from pages that are served without encryption.
async function copyText(source) {
  try {
    await navigator.clipboard.writeText(source.textContent);
    return true;
  } catch (error) {
    getSelection().selectAllChildren(source);
    return document.execCommand('copy');
  }
}

// The bytes that each threshold alone keeps from being cold.
function bytesHeldBack({sides: [side], coldLimits, listed}, figure) {
  const heldBack = {byDensity: 0, byLifetime: 0};
  for (let context = 0; context < listed; context++) {
    const isQuiet = side.density[context] < coldLimits.density;
    const isLongLived = side.lifetime[context] >= coldLimits.lifetime;
    if (isQuiet === isLongLived) continue;
    heldBack[isQuiet ? 'byLifetime' : 'byDensity'] += side[figure][context];
  }
  return heldBack;
}

function limitsText({byDensity, byLifetime}) {
  return joinPresent(' ',
    byDensity && `${humanBytes(byDensity)} lives long enough, but is used too often to be cold.`,
    byLifetime && `${humanBytes(byLifetime)} is rarely used, but is freed too soon to be cold.`);
}

function effectText(change) {
  const difference = `${humanBytes(Math.abs(change))} ${change < 0 ? 'less' : 'more'} than`;
  return `, ${change ? difference : 'the same as'} with the profile’s thresholds`;
}

class ThresholdControls {
  constructor(profile, plot, onMove) {
    const stored = profile.facts.thresholds;
    Object.assign(this, {profile, stored, onMove});
    profile.classify(stored);
    this.storedCold = new Map(profile.figures.map(key => [key, profile.totals(key, COLD)[NEW]]));
    const lifetimes = sliderStops(plot.x, 0).filter(stop => stop <= MAX_COLD_LIFETIME);
    this.controls = [
      this.addControl('lifetime', lifetimes, Math.ceil),
      this.addControl('density', sliderStops(plot.y, -2), Number),
    ];
    byId('lifetime').max = MAX_COLD_LIFETIME;
    byId('restore').addEventListener('click',
      () => onMove({lifetime: stored.coldLifetime, density: stored.coldDensity}));
    byId('copy').addEventListener('click', async () => {
      byId('copy').textContent = await copyText(byId('flags')) ? 'Copied' : 'Could not copy';
      setTimeout(() => byId('copy').textContent = 'Copy options', COPIED_MS);
    });
  }

  // A typed value counts at once. Leaving the field redraws nothing, or the click that left it
  // would find its target gone.
  addControl(key, stops, round) {
    const [field, slider] = [byId(key), byId(`${key}-slider`)];
    const control = {key, stops, field, slider};
    slider.max = stops.length - 1;
    slider.addEventListener('input', () => this.onMove({[key]: stops[slider.value]}));
    field.addEventListener('input', () => {
      const typed = field.valueAsNumber;
      this.typedIn = field;
      if (field.validity.valid) this.onMove({[key]: round(typed)});
      this.typedIn = null;
      byId('remark').textContent = this.remarkOn(control, typed);
    });
    field.addEventListener('change', () => this.showValue(control));
    return control;
  }

  remarkOn({key, field}, typed) {
    const value = this.state[key];
    if (!field.validity.valid) return `That is no valid ${key}; the figures are for ${value}.`;
    return typed === value ? '' : `clang takes whole seconds, so ${typed} counts as ${value}.`;
  }

  show(state) {
    const {profile, stored} = this;
    const hasMoved = state.lifetime !== stored.coldLifetime || state.density !== stored.coldDensity;
    const cold = profile.totals(state.figure, COLD)[NEW];
    const effect = hasMoved ? effectText(cold - this.storedCold.get(state.figure)) : '';
    this.state = state;
    byId('effect').textContent = `${humanBytes(cold)} is cold${effect}.`;
    byId('limits').textContent = limitsText(bytesHeldBack(profile, state.figure));
    byId('flags').replaceChildren(...clangOptions(state, stored)
      .flatMap(option => [' ', element('span', '', option)]).slice(1));
    byId('remark').textContent = '';
    showDisabled('restore', !hasMoved);
    for (const control of this.controls) this.showValue(control);
  }

  showValue({key, stops, field, slider}) {
    const value = this.state[key];
    if (field !== this.typedIn) field.value = value;
    slider.value = stops.filter(stop => stop <= value).length - 1;
    slider.setAttribute('aria-valuetext', value);
  }
}

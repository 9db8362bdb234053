// The fields and sliders of the two cold thresholds, and the compiler's options for them.
/* global byId, humanBytes, showText */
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
    `ave-lifetime-cold-threshold=${Math.ceil(lifetime)}`,
    `lifetime-access-density-cold-threshold=${density}`,
  ];
  if (useHotHints) {
    options.push('use-hot-hints', `min-ave-lifetime-access-density-hot-threshold=${hotDensity}`);
  }
  return options.map(option => `-mllvm -memprof-${option}`).join(' ');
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

class ThresholdControls {
  constructor(stored, plot, onMove) {
    Object.assign(this, {stored, onMove});
    this.controls = [
      this.addControl('lifetime', sliderStops(plot.x, 0).filter(stop => stop <= MAX_COLD_LIFETIME)),
      this.addControl('density', sliderStops(plot.y, -2)),
    ];
    byId('lifetime').max = MAX_COLD_LIFETIME;
    byId('lifetime').addEventListener('change', () => this.roundLifetime());
    byId('restore').addEventListener('click',
      () => onMove({lifetime: stored.coldLifetime, density: stored.coldDensity}));
    byId('copy').addEventListener('click', async () => {
      byId('copy').textContent = await copyText(byId('flags')) ? 'Copied' : 'Could not copy';
      setTimeout(() => byId('copy').textContent = 'Copy', COPIED_MS);
    });
  }

  addControl(key, stops) {
    const [field, slider] = [byId(key), byId(`${key}-slider`)];
    slider.max = stops.length - 1;
    slider.addEventListener('input', () => this.onMove({[key]: stops[slider.value]}));
    field.addEventListener('input', () => {
      if (field.validity.valid) this.onMove({[key]: field.valueAsNumber});
      else showText('remark', `That is no valid ${key}; the figures are for ${this.state[key]}.`);
    });
    field.addEventListener('blur', () => field.validity.valid || this.showValues());
    return {key, stops, field, slider};
  }

  // A fraction counts while it is being typed, but the compiler could not be given it.
  roundLifetime() {
    const typed = this.state.lifetime;
    if (Number.isInteger(typed)) return;
    this.onMove({lifetime: Math.ceil(typed)});
    showText('remark', `clang takes whole seconds, so ${typed} became ${Math.ceil(typed)}.`);
  }

  show(state, coldBytes, storedColdBytes) {
    this.state = state;
    const {coldLifetime, coldDensity} = this.stored;
    const hasMoved = state.lifetime !== coldLifetime || state.density !== coldDensity;
    const change = coldBytes - storedColdBytes;
    const effect = `: ${humanBytes(Math.abs(change))} ${change < 0 ? 'less' : 'more'} than with ` +
      'the profile’s thresholds';
    byId('effect').textContent = `${humanBytes(coldBytes)} is cold${hasMoved ? effect : ''}`;
    byId('restore').disabled = !hasMoved;
    byId('flags').textContent = clangOptions(state, this.stored);
    this.showValues();
  }

  showValues() {
    for (const {key, stops, field, slider} of this.controls) {
      const value = this.state[key];
      if (field.valueAsNumber !== value) field.value = value;
      slider.value = stops.filter(stop => stop <= value).length - 1;
      slider.setAttribute('aria-valuetext', value);
    }
    const {lifetime} = this.state;
    showText('remark', Number.isInteger(lifetime) ? '' :
      `The figures are for ${lifetime} s, but clang takes whole seconds.`);
  }
}

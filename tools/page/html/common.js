// Elements. Text from the profile enters the page only as text nodes.
/* exported byId, element, showText, redrawKeepingFocus */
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

// Hides the element if there is no text.
function showText(id, text) {
  byId(id).textContent = text;
  byId(id).hidden = !text;
}

// If `redraw` replaces the focused element, the one with the same `focusKey` takes over.
function redrawKeepingFocus(box, redraw) {
  const key = box.contains(document.activeElement) ? document.activeElement.focusKey : undefined;
  redraw();
  if (key === undefined) return;
  const heir = [...box.querySelectorAll('button, summary')].find(each => each.focusKey === key);
  if (heir) heir.focus({preventScroll: true});
}

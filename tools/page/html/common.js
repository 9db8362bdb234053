// Elements. Text from the profile enters the page only as text nodes.
/* exported byId, element, addShape, showText, showDisabled, joinPresent */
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

function addShape(parent, tag, attributes, text = '') {
  const shape = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  shape.textContent = text;
  return parent.appendChild(shape);
}

// Hides the element if there is no text.
function showText(id, text) {
  byId(id).textContent = text;
  byId(id).hidden = !text;
}

// A button that was really disabled would lose the keyboard's focus.
function showDisabled(id, isDisabled) {
  byId(id).setAttribute('aria-disabled', isDisabled);
}

function joinPresent(separator, ...parts) {
  return parts.filter(Boolean).join(separator);
}

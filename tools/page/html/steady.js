// Redraws the page so that what the reader is using stays in its place, and keeps the focus.
// An element that a redraw replaces can carry an `identity`, by which its successor is found.
/* exported Steadier */
'use strict';

function withAncestors(start) {
  const line = [];
  for (let each = start; each; each = each.parentElement) line.push(each);
  return line;
}

function successorOf(old) {
  if (old.isConnected) return old;
  return old.identity &&
    [...document.querySelectorAll('button')].find(each => each.identity === old.identity);
}

// Until the next redraw the page is at least this long, or the browser would scroll back.
function allowScrollTo(top) {
  document.body.style.minHeight = `${top + innerHeight}px`;
}

class Steadier {
  constructor(blocks) {
    Object.assign(this, {blocks, inUse: document.body});
    for (const type of ['pointerdown', 'keydown', 'click']) {
      document.addEventListener(type, event => this.inUse = event.target, {capture: true});
    }
    // A height that was held at one width is wrong at another.
    let width = innerWidth;
    window.addEventListener('resize', () => {
      if (innerWidth !== width) this.holdBlocksAbove(-Infinity);
      width = innerWidth;
    });
  }

  redraw(draw) {
    const focused = withAncestors(document.activeElement);
    const anchors = withAncestors(this.inUse)
      .map(anchor => ({anchor, box: anchor.getBoundingClientRect()}))
      .filter(({box}) => box.bottom > 0 && box.top < innerHeight);
    this.holdBlocksAbove(anchors.length ? anchors[0].box.top : -Infinity);
    allowScrollTo(scrollY);
    draw();
    if (document.activeElement === document.body) this.restoreFocus(focused);
    const kept = anchors.find(({anchor}) => successorOf(anchor));
    if (kept) this.putBack(successorOf(kept.anchor), kept.box.top);
  }

  // Scrolling makes up for a block that grows, but may lack the room to do so for one that shrinks.
  holdBlocksAbove(limit) {
    const boxes = this.blocks.map(block => block.getBoundingClientRect());
    this.blocks.forEach((block, index) => {
      block.style.minHeight = boxes[index].bottom <= limit ? `${boxes[index].height}px` : '';
    });
  }

  restoreFocus(focused) {
    const heir = focused.map(successorOf).find(each => each && each.matches('button, [tabindex]'));
    if (heir) heir.focus({preventScroll: true});
  }

  putBack(anchor, top) {
    const shift = anchor.getBoundingClientRect().top - top;
    this.inUse = anchor;
    if (!shift) return;
    allowScrollTo(scrollY + shift);
    scrollBy(0, shift);
  }
}

// Where the flame graph's frames go. A frame has a level, and a left edge and a width from 0 to 1.
/* exported layOutFlame */
'use strict';

const MIN_FRAME_PIXELS = 3;
const MAX_FRAMES = 3000;
const MAX_LEVELS = 250;
const MAX_ANCESTORS = 8;
const MAX_CALLER_LEVELS = 6;

// Level by level, the nodes under `top` that are wide enough to see. Levels count from 1.
function spread(tree, top, pixels, maxLevel) {
  const frames = [{node: top, level: 0, left: 0, width: 1}];
  let next = 0;
  for (; next < frames.length && frames.length < MAX_FRAMES; next++) {
    const parent = frames[next];
    if (parent.level === maxLevel) break;
    let left = parent.left;
    for (const node of tree.children(parent.node)) {
      const width = node.weight / top.weight;
      if (!(width * pixels >= MIN_FRAME_PIXELS)) break;
      frames.push({tree, node, level: parent.level + 1, left, width});
      left += width;
    }
  }
  return {frames: frames.slice(1), isCut: next < frames.length};
}

// From the top: any callers of the pivot, the root, the zoomed node's nearest ancestors, that node,
// and what lies under it. Frames come in reading order.
function layOutFlame({tree, zoom, callers}, pixels) {
  const line = [];
  for (let node = zoom; node && line.length < MAX_ANCESTORS; node = node.parent) line.unshift(node);
  line[0] = tree.root;
  const above = callers ? spread(callers, callers.root, pixels, MAX_CALLER_LEVELS).frames : [];
  const below = spread(tree, zoom, pixels, MAX_LEVELS);
  const rootLevel = above.length ? above[above.length - 1].level : 0;
  const frames = [
    ...above.map(frame => ({...frame, level: rootLevel - frame.level})),
    ...line.map((node, index) => ({tree, node, level: rootLevel + index, left: 0, width: 1})),
    ...below.frames.map(frame => ({...frame, level: rootLevel + line.length - 1 + frame.level})),
  ];
  return {frames: frames.sort((a, b) => a.level - b.level), isCut: below.isCut};
}

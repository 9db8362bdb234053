// Reads the numbers and texts that ../data.h describes.
/* global DecompressionStream */
/* exported unpackerOf */
'use strict';

class Unpacker {
  constructor(buffer) {
    this.bytes = new Uint8Array(buffer);
    this.view = new DataView(buffer);
    this.decoder = new TextDecoder('utf-8', {ignoreBOM: true});
    this.at = 0;
  }

  number() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  }

  float() {
    this.at += 4;
    return this.view.getFloat32(this.at - 4, true);
  }

  text() {
    const size = this.number();
    this.at += size;
    return this.decoder.decode(this.bytes.subarray(this.at - size, this.at));
  }

  list(readItem) {
    return Array.from({length: this.number()}, readItem);
  }
}

async function unpackerOf(base64) {
  const binary = atob(base64);
  const packed = new Uint8Array(binary.length);
  for (let i = 0; i < packed.length; i++) packed[i] = binary.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream('deflate'));
  return new Unpacker(await new Response(stream).arrayBuffer());
}

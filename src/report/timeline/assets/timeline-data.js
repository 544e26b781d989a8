// Unpacks a timeline's marks, whose layout payload.h describes, and finds marks by time.
/* exported readMarks, firstReaching, firstAfter */

/**
 * One kind of work in one lane. Times are nanoseconds.
 * @typedef {object} Track
 * @property {number} work
 * @property {Float64Array} starts
 * @property {Float64Array} lengths
 * @property {Float64Array} reach the latest end so far, which rises even where marks overlap
 * @property {Float64Array} names
 * @property {Float64Array | null} counts
 * @property {Float64Array} busy
 */

/** @param {string} base64 */
async function inflate(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  /** @type {TransformStream} TypeScript knows this class only from version 5. */
  const inflater = new (Reflect.get(window, "DecompressionStream"))("deflate");
  return new Uint8Array(await new Response(new Blob([packed]).stream().pipeThrough(inflater)).arrayBuffer());
}

class NumberReader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  next() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  }

  /**
   * @param {number} count
   * @param {number} scale
   */
  column(count, scale) {
    const values = new Float64Array(count);
    for (let i = 0; i < count; i++) values[i] = this.next() * scale;
    return values;
  }

  text() {
    const length = this.next();
    this.at += length;
    return new TextDecoder().decode(this.bytes.subarray(this.at - length, this.at));
  }
}

/**
 * @param {NumberReader} reader
 * @param {number} work
 * @param {number} quantum
 * @param {boolean} joined
 * @returns {Track}
 */
function readTrack(reader, work, quantum, joined) {
  const count = reader.next();
  const starts = reader.column(count, 1);
  const lengths = reader.column(count, quantum);
  const names = reader.column(count, 1);
  const reach = new Float64Array(count);
  for (let i = 0, end = 0, latest = 0; i < count; i++) {
    const half = Math.ceil(starts[i] / 2);
    starts[i] = end + (half * 2 === starts[i] ? half : -half) * quantum;
    end = starts[i] + lengths[i];
    reach[i] = latest = Math.max(latest, end);
  }
  const counts = joined ? reader.column(count, 1) : null;
  return { work, starts, lengths, reach, names, counts, busy: joined ? reader.column(count, quantum) : lengths };
}

/**
 * @param {string} base64
 * @param {number} laneCount
 * @param {number} workCount
 */
async function readMarks(base64, laneCount, workCount) {
  const reader = new NumberReader(await inflate(base64));
  const quantum = reader.next();
  const joined = reader.next() === 1;
  const names = reader.text().split("\n");
  names[names.length - 1] = "a minor kernel, whose name is left out";
  const lanes = Array.from({ length: laneCount }, () =>
    Array.from({ length: workCount }, (_, work) => readTrack(reader, work, quantum, joined))
      .filter((track) => track.starts.length));
  const ranks = new Map(names.slice(0, -1).map((_, rank) => [reader.next(), rank]));
  return { names, lanes, ranks };
}

/**
 * The index of the first value above `bound`.
 * @param {Float64Array} rising
 * @param {number} bound
 */
function firstAfter(rising, bound) {
  let low = 0;
  for (let high = rising.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (rising[middle] > bound) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * No mark before this one lasts until `time`.
 * @param {Track} track
 * @param {number} time
 */
function firstReaching(track, time) {
  return firstAfter(track.reach, time - 0.5);
}

// Keeps a step's transfers running.

/** @import {Failure, Step} from "../../api.js" */
/** @import {Server} from "./server.js" */
import { sleep } from "./server.js";

const MAX_FAILURES = 32;
/** Longer than the window of any compressor that is fast enough to sit on a line. */
const NOISE_BYTES = 8 << 20;
/** Chromium copies each piece that a slice cuts, and keeps the copy until it collects garbage. */
const PIECE_BYTES = 256 << 10;
const READ_BYTES = 1 << 20;
/** Chromium streams bodies. Firefox copies all of an upload first and reads ahead of a download; others may. */
const HOLDS_BODIES = !navigator.userAgent.includes("Chrome/");
/** What a request takes of the line beside its body. */
const HEAD_BYTES = 600;
/** A paced upload that is late grows to at most so many times its size. */
const MAX_CATCH_UP = 16;
const MIN_COPY = 2e6;
const MAX_COPY = 32e6;
const MAX_READ_AHEAD = 96e6;

/**
 * Sizes differ, so that the streams do not all pause at once.
 * @param {number} most
 */
const about = (most) => Math.floor(most * (0.6 + 0.4 * Math.random()));

/** @type {Blob | undefined} */
let noise;

/**
 * Random bytes. The blob only refers to the same noise again and again, so it costs little memory.
 * @param {number} bytes
 */
function payload(bytes) {
  const draw = () => crypto.getRandomValues(new Uint8Array(65536));
  const piece = () => new Blob(Array.from({ length: PIECE_BYTES / 65536 }, draw));
  noise ??= new Blob(Array.from({ length: NOISE_BYTES / PIECE_BYTES }, piece));
  const start = Math.floor(Math.random() * NOISE_BYTES);
  return new Blob(Array(Math.ceil((start + bytes) / NOISE_BYTES)).fill(noise)).slice(start, start + bytes);
}

/**
 * Gives a function that reads a piece and returns its length, or null at the end.
 * @param {ReadableStream<Uint8Array>} body
 * @returns {() => Promise<number | null>}
 */
function reader(body) {
  try {
    // One buffer serves every read, which spares the garbage collector.
    const own = body.getReader({ mode: "byob" });
    let buffer = new ArrayBuffer(READ_BYTES);
    return async () => {
      const { done, value } = await own.read(new Uint8Array(buffer));
      if (done) return null;
      buffer = value.buffer;
      return value.length;
    };
  } catch {
    const plain = body.getReader();
    return async () => (await plain.read()).value?.length ?? null;
  }
}

export class Transfers {
  /** @type {Failure[]} */
  failures = [];
  #received = 0;
  #largestCopy = 2 * MIN_COPY;
  /** Paced uploads have sent what was due until then. */
  #pacedUntil = 0;
  #running = new AbortController();
  #server;
  #test;
  #step;

  /**
   * @param {Server} server
   * @param {string} test
   * @param {Step} step
   */
  constructor(server, test, step) {
    this.#server = server;
    this.#test = test;
    this.#step = { ...step, number: -1 };
  }

  /** @param {Step} step */
  follow(step) {
    const isNew = step.number !== this.#step.number;
    this.#step = step;
    if (!isNew) return;
    this.stop();
    this.#running = new AbortController();
    this.#received = 0;
    this.#pacedUntil = performance.now();
    for (let stream = 0; stream < step.streams; stream++) {
      void this.#repeat(step.number, step.direction, this.#running.signal);
      if (step.upload_bytes) void this.#repeat(step.number, "upload", this.#running.signal);
    }
  }

  stop() {
    this.#running.abort();
  }

  /** The bytes downloaded in this step, if it has downloads. */
  received() {
    return this.#step.direction === "download" ? this.#received : null;
  }

  /**
   * @param {number} number the step's
   * @param {Step["direction"]} direction
   * @param {AbortSignal} signal
   */
  async #repeat(number, direction, signal) {
    const path = `${direction}?test=${this.#test}&step=${number}`;
    while (!signal.aborted) {
      const transfer = direction === "download" ? this.#download(path, signal) : this.#upload(path, signal);
      const status = await transfer.catch(() => null);
      if (status === undefined || signal.aborted) continue;
      if (this.failures.length < MAX_FAILURES) this.failures.push({ step: number, status });
      await sleep(250);
    }
  }

  /**
   * @param {string} path
   * @param {AbortSignal} signal
   * @returns {Promise<number | null | undefined>} nothing, or else the status of a failure
   */
  async #download(path, signal) {
    let left = Math.min(this.#step.bytes, HOLDS_BODIES ? about(MAX_READ_AHEAD) : Infinity);
    // A browser would make equal URLs wait for one another.
    const response = await this.#server.fetch(`${path}&bytes=${left}&r=${Math.floor(Math.random() * 1e9)}`, { signal });
    const { status, body, headers } = response;
    if (status !== 200 || !body || headers.get("content-type") !== "application/octet-stream") {
      await body?.cancel();
      return status;
    }
    const read = reader(body);
    for (let length; (length = await read()) !== null; left -= length) this.#received += length;
    return left === 0 ? undefined : null;
  }

  /** Waits until the step's bytes are due, and takes all that is. @param {AbortSignal} signal */
  async #due(signal) {
    for (;;) {
      const [now, bytesPerMs] = [performance.now(), (this.#step.pace_mbps ?? 0) * 125];
      const bytes = Math.round((now - this.#pacedUntil) * bytesPerMs) - HEAD_BYTES;
      if (bytes >= this.#step.bytes || !bytesPerMs || signal.aborted) {
        this.#pacedUntil = now;
        return Math.max(1, Math.min(bytes, MAX_CATCH_UP * this.#step.bytes));
      }
      await sleep((this.#step.bytes - bytes) / bytesPerMs);
    }
  }

  /**
   * @param {string} path
   * @param {AbortSignal} signal
   * @returns {Promise<number | undefined>} nothing, or else the status of a failure
   */
  async #upload(path, signal) {
    const wanted = this.#step.pace_mbps ? await this.#due(signal) : (this.#step.upload_bytes ?? this.#step.bytes);
    const bytes = Math.min(wanted, HOLDS_BODIES ? about(this.#largestCopy) : Infinity);
    const start = performance.now();
    const response = await this.#server.fetch(path, { method: "POST", body: payload(bytes), signal });
    const reply = await response.json().catch(() => null);
    const inSixSeconds = (bytes * 6000) / (performance.now() - start);
    this.#largestCopy = Math.min(Math.max(inSixSeconds, MIN_COPY), MAX_COPY);
    return response.ok && reply?.bytes === bytes ? undefined : response.status;
  }
}

// The rules of Hive and an engine, as a UHP server for Node and browsers.

// The server refuses a line of this many bytes, so no more of one is copied in.
const MAX_LINE = 1 << 24;

async function readModule() {
  const url = new URL("hive-core.wasm", import.meta.url);
  if (url.protocol === "file:") return (await import("node:fs/promises")).readFile(url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`can't load ${url}: status ${response.status}`);
  return response.arrayBuffer();
}

/**
 * Starts a server, with a game and a table of its own.
 * @param {BufferSource} [bytes] hive-core.wasm, if it doesn't lie beside this file.
 */
export async function createServer(bytes) {
  let listener = null;
  let hasExited = false;
  const view = (address, length) => new Uint8Array(core.memory.buffer, address >>> 0, length);
  const say = (address, length) => listener(new TextDecoder().decode(view(address, length)));
  const imports = { hive_core: { say, now: () => performance.now() } };
  const { instance } = await WebAssembly.instantiate(bytes ?? (await readModule()), imports);
  const core = instance.exports;

  function call(text, work, onLine) {
    if (typeof text !== "string") throw new TypeError(`expected a string, not ${typeof text}`);
    if (listener) throw new Error("the server is still answering a command");
    const encoded = new TextEncoder().encode(text.slice(0, MAX_LINE));
    view(core.input(encoded.length), encoded.length).set(encoded);
    const lines = [];
    const failures = [];
    // An exception must not pass through Rust's frames, so it waits until the call has ended.
    listener = (said) => {
      for (const line of said.split("\n")) {
        lines.push(line);
        try {
          if (!failures.length) onLine?.(line);
        } catch (failure) {
          failures.push(failure);
        }
      }
    };
    try {
      const result = work();
      if (failures.length) throw failures[0];
      return { result, lines };
    } finally {
      listener = null;
    }
  }

  return {
    /**
     * Answers one UHP command. It blocks while the engine searches.
     * @param {string} command
     * @param {(line: string) => void} [onLine] Gets each line as soon as it is written.
     * @returns {string[]} The reply, whose last line is "ok". `exit` has none, and ends it.
     */
    send(command, onLine) {
      if (hasExited) throw new Error("the server has exited");
      const { lines } = call(command, core.answer, onLine);
      hasExited = !lines.length;
      return lines;
    },

    /**
     * Counts the move sequences of `depth` plies.
     * @param {string} game A game type, a position string or a game string.
     * @param {number} depth
     * @returns {bigint}
     */
    perft(game, depth, { tournament = false } = {}) {
      if (depth !== depth >>> 0) throw new RangeError(`depth must be from 0 to 64, not ${depth}`);
      if (game?.length >= MAX_LINE) throw new RangeError("the game is too long");
      const { result, lines } = call(game, () => core.perft(depth, Boolean(tournament)));
      if (!result) throw new Error(lines[0]);
      return BigInt(lines[0]);
    },
  };
}

// The connection to the server, which holds the game and decides what is legal.

const token = encodeURIComponent(new URLSearchParams(location.search).get("token"));
const GONE = "The server can't be reached. Start it again, and it offers your saved work.";
const DISMISSED = "This board is open in newer tabs. Reload to use it here.";

export class Server {
  /** The latest state of the study. */
  view;
  #listener;
  #events;
  #queue = Promise.resolve();
  #unanswered = 0;

  /** The listener has onView, onSettled, onThought and onConnection, which gets a problem or "". */
  constructor(listener) {
    this.#listener = listener;
    addEventListener("pagehide", () => this.#events.close());
    addEventListener("pageshow", ({ persisted }) => persisted && this.#listen());
    this.#listen();
  }

  /** Whether every command has been answered, so that the view holds all that the user did. */
  get isSettled() {
    return this.#unanswered === 0;
  }

  /**
   * Sends a command, and resolves to its { answer } or { error }. Commands go one at a time. One
   * that is given as a function is made when its turn comes, from the view as it is then.
   */
  send(command) {
    const made = () => (typeof command === "function" ? command(this.view) : command);
    return this.#post(`/do?token=${token}`, () => JSON.stringify(made()));
  }

  /** Opens a file's contents. If they hold several games, the answer is their `shelf`. */
  async open(blob) {
    const most = Number(document.body.dataset.mostBytes);
    if (blob.size > most) return { error: `a record may hold ${most / 1e6} MB at most` };
    return this.#post(`/open?token=${token}`, () => blob);
  }

  /** Sends a command about the collections of games, in its turn. */
  games(command) {
    return this.#post(`/games?token=${token}`, () => JSON.stringify(command));
  }

  /** Searches a collection. No move waits behind this. */
  search(request) {
    return this.#exchange(`/games?token=${token}`, () => JSON.stringify(request));
  }

  #post(address, body) {
    const settle = () => {
      this.#unanswered -= 1;
      if (this.isSettled) this.#listener.onSettled();
    };
    const exchange = () => this.#exchange(address, body).finally(settle);
    this.#unanswered += 1;
    return (this.#queue = this.#queue.then(exchange, exchange));
  }

  async #exchange(address, body) {
    let reply;
    try {
      const response = await fetch(address, { method: "POST", body: body() });
      reply = response.ok ? await response.json() : { error: await response.text() };
    } catch {
      return { error: GONE };
    }
    this.#show(reply.view);
    return reply;
  }

  #listen() {
    this.#events = new EventSource(`/events?token=${token}`);
    this.#events.onopen = () => this.#listener.onConnection("");
    this.#events.onerror = () => this.#listener.onConnection(GONE);
    this.#events.onmessage = ({ data }) => {
      const { view, thought, dismissed } = JSON.parse(data);
      this.#show(view);
      if (thought) this.#listener.onThought(thought);
      if (dismissed === undefined) return;
      this.#events.close();
      this.#listener.onConnection(dismissed ? DISMISSED : GONE);
    };
  }

  /** A view comes both as an answer and as an event, in either order. */
  #show(view) {
    if (!view || view.version <= this.view?.version) return;
    const previous = this.view;
    this.view = view;
    this.#listener.onView(view, previous);
  }
}

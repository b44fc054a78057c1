// The explorer: the moves that were played in this position, and the games that reached it.

import { sentence } from "./forms.js";
import { addGame } from "./library.js";
import { add, byId } from "./shared.js";

const RESULTS = { white: "White won", drawn: "Drawn", black: "Black won" };
// A narrower part of a bar has no room for its figure.
const LEAST_LABELLED = 14;
const READING_MS = 2000;

export class Explorer {
  #server;
  #send;
  #form = byId("explorer-filters");
  #key;
  #isAsking = false;
  #timer;

  constructor(server, send) {
    this.#server = server;
    this.#send = send;
    byId("steps").prepend(byId("explore"));
    byId("explore").onclick = () => {
      send(({ options }) => ({ do: "option", name: "explorer", on: !options.explorer }));
    };
    this.#form.oninput = () => this.#refresh();
    this.#form.onsubmit = (event) => event.preventDefault();
  }

  draw({ options, shelves }, previous) {
    byId("explorer").hidden = !options.explorer;
    byId("explore").ariaPressed = options.explorer;
    if (`${shelves}` !== `${previous?.shelves}`) {
      const { shelf } = this.#form.elements;
      shelf.replaceChildren(...shelves.map((name, place) => new Option(name, place)));
      shelf.value = shelves.length - 1;
    }
    this.#refresh();
  }

  /** One search runs at a time, so stepping quickly through a game skips the positions between. */
  async #refresh(isStale = false) {
    const { options, mode, hive, turn, gameType, node } = this.#server.view;
    if (!options.explorer || mode !== "analyse") return (this.#key = undefined);
    const { shelf, player, color } = this.#form.elements;
    color.disabled = !player.value.trim();
    const filters = { shelf: Number(shelf.value), player: player.value, color: color.value };
    const key = JSON.stringify([filters, node, turn, gameType, hive.cells]);
    if (this.#isAsking || (key === this.#key && !isStale)) return;
    [this.#key, this.#isAsking] = [key, true];
    const { answer, error } = await this.#server.search({ do: "explore", ...filters });
    this.#isAsking = false;
    clearTimeout(this.#timer);
    if (answer?.reading) this.#timer = setTimeout(() => this.#refresh(true), READING_MS);
    if (error || answer.node === this.#server.view.node) this.#show(filters.shelf, answer, error);
    else this.#key = undefined;
    if (error || answer.node === node || node !== this.#server.view.node) this.#refresh();
  }

  #show(shelf, { node, moves, games, reading } = { moves: [], games: [] }, error) {
    const list = document.createDocumentFragment();
    if (reading) add(list, "p", "The file is still being read.", "help");
    else if (!moves.length && !games.length) {
      add(list, "p", sentence(error ?? "No game reached this position"), error ? "error" : "help");
    }
    for (const { move, games: count, results } of moves) {
      const row = add(list, "button", "", "explored");
      row.onclick = () => this.#send({ do: "follow", node, moves: [move] });
      add(row, "strong", move);
      add(row, "span", count.toLocaleString("en"), "count");
      const bar = add(row, "span", "", "results");
      const finished = results.reduce((sum, part) => sum + part);
      Object.entries(RESULTS).forEach(([name, words], index) => {
        if (!results[index]) return;
        const share = Math.round((100 * results[index]) / finished);
        const part = add(bar, "span", share < LEAST_LABELLED ? "" : `${share}%`, `for-${name}`);
        part.style.flexGrow = results[index];
        part.title = `${words}: ${results[index]}`;
      });
    }
    for (const game of games) {
      addGame(list, game, () => this.#server.games({ do: "open", shelf, id: game.id, ply: game.ply }));
    }
    byId("explored").replaceChildren(list);
  }
}

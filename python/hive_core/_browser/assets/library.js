// The lists of games: My games, and the files that were opened.

import { ask, download, showError } from "./forms.js";
import { add, byId } from "./shared.js";

const MINE = 0;
const READING_MS = 1000;

/** Adds a button for one game of a list. */
export function addGame(parent, { title, facts }, onOpen) {
  const button = add(parent, "button", "", "game");
  add(button, "strong", title);
  add(button, "span", facts);
  return Object.assign(button, { type: "button", onclick: onOpen });
}

export class Library {
  #server;
  #dialog = byId("library-dialog");
  #shelf = MINE;
  #offset = 0;
  #chosen = new Set();
  #searches = 0;
  #timer;

  constructor(server) {
    this.#server = server;
    byId("library").onclick = () => this.show(this.#shelf);
    byId("search").oninput = () => this.#list(0);
    byId("choose-all").onchange = ({ target }) => {
      const { checked } = target;
      for (const box of byId("games").querySelectorAll("input")) if (box.checked !== checked) box.click();
    };
    byId("student").onclick = async () => {
      const { answer, error } = await server.search({ do: "page", shelf: this.#shelf, ids: [...this.#chosen] });
      showError(this.#dialog, error);
      if (answer) download(answer.page, "Hive lesson", "html");
    };
  }

  /** At the start: the list that the command named, or else an offer of the latest work. */
  async greet({ firstShelf, canUndo }) {
    if (firstShelf !== null) return this.show(firstShelf);
    if (canUndo) return;
    const offer = byId("offer");
    let isWanted = true;
    const dismiss = ({ target, key }) => {
      if (offer.contains(target) || key === "Tab" || key === "Shift") return;
      isWanted = false;
      offer.hidden = true;
    };
    for (const name of ["pointerdown", "keydown"]) addEventListener(name, dismiss, true);
    const { answer } = await this.#server.search({ do: "list", shelf: MINE, text: "", offset: 0 });
    const latest = answer?.games[0];
    if (!latest || !isWanted || latest.id === this.#server.view.savedAs) return;
    offer.firstChild.textContent = `${latest.title} \u00b7 ${latest.facts}`;
    offer.hidden = false;
    offer.onclick = () => (offer.hidden = true);
    byId("resume").onclick = () => this.#open(MINE, latest.id);
    byId("all-saved").onclick = () => this.show(MINE);
  }

  async show(shelf) {
    if (shelf !== this.#shelf) [this.#offset, byId("search").value] = [0, ""];
    this.#shelf = shelf;
    this.#chosen.clear();
    const tabs = byId("shelves");
    tabs.replaceChildren();
    this.#server.view.shelves.forEach((name, place) => {
      const tab = Object.assign(add(tabs, "button", name), { ariaPressed: place === shelf });
      tab.onclick = () => this.show(place);
    });
    await this.#list(this.#offset);
    if (!this.#dialog.open) this.#dialog.showModal();
  }

  async #list(offset) {
    const [shelf, search] = [this.#shelf, ++this.#searches];
    clearTimeout(this.#timer);
    const request = { do: "list", shelf, text: byId("search").value, offset };
    const { answer, error } = await this.#server.search(request);
    if (search !== this.#searches) return;
    const { games = [], total = 0, reading, problems = [], most } = answer ?? {};
    if (!games.length && offset) return this.#list(0);
    this.#offset = offset;
    showError(this.#dialog, error);
    byId("games").replaceChildren();
    for (const game of games) this.#addRow(shelf, game);
    byId("problems").hidden = !problems.length;
    byId("problems").lastChild.textContent = problems.join("\n");
    const end = offset + games.length;
    const span = total ? `${offset + 1}\u2013${end} of ${total.toLocaleString("en")}` : "No games";
    byId("count").textContent = reading ? `${span} so far` : span;
    byId("newer").disabled = !offset;
    byId("older").disabled = end >= total;
    byId("newer").onclick = () => this.#list(Math.max(0, offset - most));
    byId("older").onclick = () => this.#list(end);
    this.#drawChoice();
    if (reading) this.#timer = setTimeout(() => this.#dialog.open && this.#list(offset), READING_MS);
  }

  #addRow(shelf, game) {
    const row = add(byId("games"), "div", "", "row");
    const box = add(row, "input");
    Object.assign(box, { type: "checkbox", ariaLabel: `Choose ${game.title}` });
    box.checked = this.#chosen.has(game.id);
    box.onchange = () => {
      this.#chosen[box.checked ? "add" : "delete"](game.id);
      this.#drawChoice();
    };
    addGame(row, game, () => this.#open(shelf, game.id));
  }

  #drawChoice() {
    const { size } = this.#chosen;
    byId("student").hidden = !size;
    byId("choose-all").checked = size > 0 && !byId("games").querySelector("input:not(:checked)");
    byId("forget").hidden = !size || this.#shelf !== MINE;
    byId("forget").onclick = async () => {
      const games = size > 1 ? `these ${size} games` : "this game";
      if (!(await ask(`Delete ${games} for good?`, "Delete"))) return;
      let problem;
      for (const id of this.#chosen) problem = (await this.#server.games({ do: "forget", id })).error ?? problem;
      this.#chosen.clear();
      await this.#list(this.#offset);
      if (problem) showError(this.#dialog, problem);
    };
  }

  async #open(shelf, id) {
    const { error } = await this.#server.games({ do: "open", shelf, id, ply: null });
    if (error) {
      await this.show(shelf);
      return showError(this.#dialog, error);
    }
    this.#dialog.close();
    scrollTo(0, 0);
  }
}

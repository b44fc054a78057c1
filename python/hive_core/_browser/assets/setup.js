// The Set up tab. Its pieces are picked and put down like those of a game.

import { gameTypeIn, showError, showGameType } from "./forms.js";
import { pieceName } from "./hive.js";
import { byId } from "./shared.js";

export class Setup {
  #form = byId("setup");

  constructor(send, picking, play) {
    const { turn, moved } = this.#form.elements;
    this.#form.onchange = () => {
      send({ do: "describe", turn: turn.value, game: gameTypeIn(this.#form), moved: moved.value });
    };
    byId("remove").onclick = () => send({ do: "remove", piece: picking.piece });
    byId("clear").onclick = () => send({ do: "clear" });
    byId("accept").onclick = () => send({ do: "accept" }, "Position set up");
    byId("accept-and-play").onclick = () => play.offer("here");
  }

  draw(view, previous) {
    const { draft } = view;
    if (!draft) return;
    const { moved } = this.#form.elements;
    const chosen = moved.value;
    const pieces = draft.placed.map((piece) => new Option(pieceName(piece), piece));
    moved.replaceChildren(new Option("No piece is stunned", ""), ...pieces);
    moved.value = chosen;
    if (!previous?.draft) this.fill(view);
    showError(this.#form, draft.problem);
    byId("accept").disabled = byId("accept-and-play").disabled = Boolean(draft.problem);
  }

  fill({ draft, turn, gameType }) {
    if (!draft) return;
    const { elements } = this.#form;
    elements.turn.value = turn;
    showGameType(this.#form, gameType);
    elements.moved.value = draft.moved;
  }
}

// The panel of a puzzle. The server judges each move, and sends nothing of the solution.

import { byId, write } from "./shared.js";

const ANSWER_MS = 450;
const NEXT_MS = 1800;
const VERDICTS = {
  asking: ["Pick a piece, then a cell.", ""],
  wrong: ["That's not it. Try another move.", "?"],
  answering: ["Right.", "!"],
  right: ["Right. Go on.", "!"],
  solved: ["Solved!", "!"],
};

export class Training {
  #server;
  #say;
  #send;
  #timer;

  constructor(server, send, say) {
    [this.#server, this.#send, this.#say] = [server, send, say];
    byId("solution").onclick = () => send({ do: "solution" });
    byId("next").onclick = () => this.#next();
    byId("retry").onclick = () => send({ do: "retry", color: null });
    byId("back-to-puzzle").onclick = () => send({ do: "switch", mode: "puzzle" });
    for (const button of byId("retried").children) {
      button.onclick = () => send({ do: "retry", color: button.value });
    }
  }

  draw({ puzzle, hasPuzzle }) {
    clearTimeout(this.#timer);
    byId("back-to-puzzle").hidden = !hasPuzzle;
    if (!puzzle) return;
    const { task, state, played, mistake, side, number, count, isLast } = puzzle;
    byId("puzzle-title").textContent = side ? `Mistake ${number} of ${count}` : "Puzzle";
    byId("retried").hidden = !side;
    for (const button of byId("retried").children) button.ariaPressed = button.value === side;
    write(byId("task"), mistake ? `${task} The game had ${mistake}.` : task);
    [byId("verdict").textContent, byId("verdict").dataset.sign] = VERDICTS[state];
    write(byId("tried"), played.join("; "));
    byId("solution").textContent = state === "solved" ? "Analyse" : "View the solution";
    byId("next").textContent = state === "solved" ? "Next" : "Skip";
    byId("next").hidden = isLast;
    if (state === "answering") this.#timer = setTimeout(this.#send, ANSWER_MS, { do: "answer" });
    if (state === "solved" && !isLast) this.#timer = setTimeout(() => this.#next(puzzle), NEXT_MS);
  }

  /** It names the puzzle that it leaves, so that two tabs don't move on twice. */
  async #next({ key } = this.#server.view.puzzle) {
    const { error } = await this.#server.games({ do: "next", after: key });
    if (error) this.#say(error);
  }
}

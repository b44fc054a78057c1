// A puzzle on the static page. Python has listed the legal and the accepted moves of each step.

import { byId, write } from "./shared.js";

const ANSWER_MS = 450;

export class Solving {
  #page;
  #steps;
  #step;
  #played;
  #timer;

  /** The page's actions are show(frame, step) and onSolved(). Only with a step can pieces move. */
  constructor(page) {
    this.#page = page;
    byId("pass").onclick = () => this.move(null, null);
  }

  begin(steps) {
    this.stop();
    [this.#steps, this.#played] = [steps, []];
    this.#ask(steps[0]);
    this.say("Pick a piece, then a cell.");
  }

  stop() {
    clearTimeout(this.#timer);
    this.#step = undefined;
    byId("pass").hidden = true;
    this.#played = [];
    this.say("");
  }

  move(piece, to) {
    const step = this.#step;
    if (!step) return;
    const isThere = (cell) => `${cell}` === `${to}`;
    const result = step.accepted.find((move) => move.piece === piece && isThere(move.to));
    if (!result) {
      const isLegal = step.moves[piece]?.some(isThere);
      this.#ask(step);
      this.say(isLegal ? "That's not it. Try another move." : "That move isn't legal.", "?");
      return;
    }
    const [mine, answer] = result.frames;
    const goOn = () => {
      if (answer) this.#play(answer);
      if ("next" in result) this.#ask(this.#steps[result.next]);
      else this.#page.onSolved();
      this.say("next" in result ? "Right. Go on." : "Solved!", "!");
    };
    this.#step = undefined;
    byId("pass").hidden = true;
    this.#play(mine);
    this.say("Right.", "!");
    if (answer) this.#timer = setTimeout(goOn, ANSWER_MS);
    else goOn();
  }

  say(text, sign = "") {
    byId("verdict").textContent = text;
    byId("verdict").dataset.sign = sign;
    write(byId("tried"), this.#played.join("; "));
  }

  #play(frame) {
    this.#played.push(frame.move);
    this.#page.show(frame);
  }

  #ask(step) {
    this.#step = step;
    byId("pass").hidden = !step.mustPass;
    this.#page.show(step.frame, step);
  }
}

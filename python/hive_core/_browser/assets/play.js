// The Play tab: the form for a new game, the buttons of a game in play, and the clocks.

import { gameTypeIn, showError, showGameType } from "./forms.js";
import { byId } from "./shared.js";

const LOW_SECONDS = 20;

export class Play {
  #server;
  #form = byId("new-form");
  #view;
  #received;

  constructor(server, send) {
    this.#server = server;
    for (const action of ["take-back", "draw", "resign"]) {
      byId(action).onclick = () => send({ do: action });
    }
    byId("review-game").onclick = () => send({ do: "review" });
    byId("new").onclick = byId("rematch").onclick = () => this.offer("empty");
    this.#form.oninput = () => this.#showFields();
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.#begin();
    };
    setInterval(() => this.#view && this.#drawClocks(), 100);
  }

  draw(view) {
    this.#view = view;
    this.#received = performance.now();
    const { contest } = view;
    const goesOn = Boolean(contest) && !contest.ending;
    byId("take-back").disabled = !contest?.canTakeBack;
    byId("draw").hidden = !goesOn || Boolean(contest.engine);
    byId("resign").hidden = !goesOn;
    byId("rematch").hidden = goesOn;
    byId("review-game").hidden = !contest?.ending;
    document.body.classList.toggle("as-black", contest?.engine === "white");
    this.#drawClocks();
  }

  /** Shows the form, set to start from the "empty" board or from "here". */
  offer(from) {
    this.#form.elements.from.value = from;
    showGameType(this.#form, this.#view.gameType);
    this.#form.elements.tournament.checked = this.#view.tournament;
    showError(this.#form, "");
    this.#showFields();
    byId("new-dialog").showModal();
    byId("begin").focus();
  }

  #showFields() {
    const { opponent, from, timed, level } = this.#form.elements;
    const chosen = [opponent.value, from.value, timed.checked && "timed"];
    for (const field of this.#form.querySelectorAll("[data-for]")) {
      field.hidden = !field.dataset.for.split(" ").some((name) => chosen.includes(name));
    }
    // A hidden field that is invalid would block the form, with no message.
    for (const input of this.#form.querySelectorAll("[type=number]")) {
      input.disabled = Boolean(input.closest("[hidden]"));
    }
    byId("level-shown").value = level.value;
  }

  async #begin() {
    const { opponent, level, side, minutes, increment, from, tournament } = this.#form.elements;
    const { error } = await this.#server.send({
      do: "begin",
      opponent: opponent.value,
      level: level.valueAsNumber,
      side: side.value,
      clock: minutes.disabled ? null : [minutes.valueAsNumber * 60, increment.valueAsNumber],
      game: from.value === "here" ? null : gameTypeIn(this.#form),
      tournament: tournament.checked,
    });
    showError(this.#form, error);
    if (error) return;
    byId("new-dialog").close();
    scrollTo(0, 0);
  }

  /** The server keeps the time. This only counts down from what it last said. */
  #drawClocks() {
    const clock = this.#view.mode === "play" && this.#view.contest?.clock;
    for (const color of ["white", "black"]) {
      const element = byId(`${color}-clock`);
      element.hidden = !clock;
      if (!clock) continue;
      const running = clock.running === color;
      const spent = running ? (performance.now() - this.#received) / 1000 : 0;
      const left = Math.max(0, clock[color] - spent);
      element.textContent = clockText(left);
      element.classList.toggle("running", running);
      element.classList.toggle("low", left < LOW_SECONDS);
    }
  }
}

function clockText(seconds) {
  const tenths = Math.floor(seconds * 10);
  const whole = Math.floor(tenths / 10);
  const text = `${Math.floor(whole / 60)}:${`${whole % 60}`.padStart(2, "0")}`;
  return seconds < LOW_SECONDS ? `${text}.${tenths % 10}` : text;
}

// The Play tab: the form for a new game, the buttons of a game in play, and the clocks.

import { ask, gameTypeIn, showError, showGameType } from "./forms.js";
import { byId } from "./shared.js";

const LOW_SECONDS = 20;

export class Play {
  #server;
  #form = byId("new-form");
  #view;
  #received;

  constructor(server, send) {
    this.#server = server;
    for (const action of ["take-back", "draw"]) byId(action).onclick = () => send({ do: action });
    byId("resign").onclick = async () => {
      if (await ask("Resign this game?", "Resign")) send({ do: "resign" });
    };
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
    byId("trouble").textContent = contest?.trouble ?? "";
    byId("trouble").hidden = !contest?.trouble;
    document.body.classList.toggle("as-black", view.puzzle ? view.puzzle.solver === "black" : contest?.engine === "white");
    this.#drawClocks();
  }

  /** Shows the form, set to start from the "empty" board or from "here". */
  offer(from) {
    this.#form.elements.from.value = from;
    showGameType(this.#form, this.#view.gameType);
    this.#form.elements.tournament.checked = this.#view.tournament;
    const { program } = this.#form.elements;
    if (!program.length) program.append(...this.#view.engines.map((name, n) => new Option(name, n)));
    showError(this.#form, "");
    this.#showFields();
    byId("new-dialog").showModal();
    byId("begin").focus();
  }

  #showFields() {
    const { opponent, from, timed, level, program } = this.#form.elements;
    const chosen = [opponent.value, from.value, timed.checked && "timed"];
    if (opponent.value === "engine") {
      if (program.length > 1) chosen.push("programs");
      chosen.push(program.selectedIndex ? !timed.checked && "program" : "ours");
    }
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
    const { program, seconds } = this.#form.elements;
    const { error } = await this.#server.send({
      do: "begin",
      opponent: opponent.value,
      program: program.selectedIndex,
      level: program.selectedIndex ? seconds.valueAsNumber || 1 : level.valueAsNumber,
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
    const { mode, contest, clocks } = this.#view;
    const clock = { play: contest?.clock, analyse: clocks }[mode];
    for (const color of ["white", "black"]) {
      const element = byId(`${color}-clock`);
      element.hidden = typeof clock?.[color] !== "number";
      if (element.hidden) continue;
      const running = clock.running === color;
      const spent = running ? (performance.now() - this.#received) / 1000 : 0;
      const left = Math.max(0, clock[color] - spent);
      if (element.textContent !== clockText(left)) element.textContent = clockText(left);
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

/** Writes the time that each move of the main line took into the list of moves. */
export function showTimes(nodes) {
  for (const button of document.querySelectorAll("#moves > [data-node]")) {
    const { elapsed } = nodes[button.dataset.node];
    if (elapsed === undefined) continue;
    button.dataset.time = elapsed < 60 ? `${elapsed.toFixed(elapsed < 10 ? 1 : 0)}s` : clockText(elapsed);
  }
}

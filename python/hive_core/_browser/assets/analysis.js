// The Analyse tab: the engine's lines, arrows and bar; comments and marks; and the review.

import { add, byId, lineFrom, ROOT } from "./shared.js";

const MARKS = {
  "!!": "Brilliant",
  "!": "Good",
  "!?": "Interesting",
  "?!": "Dubious",
  "?": "Mistake",
  "??": "Blunder",
};
const VERDICTS = {
  inaccuracy: ["?!", "Inaccuracies"],
  mistake: ["?", "Mistakes"],
  blunder: ["??", "Blunders"],
  missed_win: ["Missed", "Missed wins"],
};
const compact = new Intl.NumberFormat("en", { notation: "compact" });

export class Analysis {
  #send;
  #view;
  #thought = {};
  #pressing = false;

  constructor(send) {
    this.#send = send;
    const atNode = (action, fields) => send({ do: action, node: this.#view.node, ...fields });
    byId("engine-on").onchange = ({ target }) => {
      send({ do: "option", name: "engine", on: target.checked });
    };
    byId("comment").oninput = ({ target }) => atNode("comment", { text: target.value });
    byId("promote").onclick = () => atNode("promote");
    byId("delete").onclick = () => send({ do: "delete", node: this.#view.node }, "Deleted");
    byId("review").onclick = () => {
      send({ do: this.#view.reviewing ? "stop-review" : "review", effort: byId("review-effort").value });
    };
    byId("analyst").onchange = ({ target }) => send({ do: "analyst", engine: target.selectedIndex });
    for (const [sign, meaning] of Object.entries(MARKS)) {
      const button = add(byId("marks"), "button", sign);
      Object.assign(button, { title: meaning, ariaLabel: meaning });
      button.dataset.sign = sign;
      button.onclick = () => atNode("mark", { sign: button.ariaPressed === "true" ? "" : sign });
    }
    // A click is lost if its button is replaced between the press and the release.
    byId("lines").onpointerdown = () => (this.#pressing = true);
    for (const name of ["pointerup", "pointercancel"]) {
      addEventListener(name, () => {
        if (this.#pressing) setTimeout(() => this.#drawThought());
        this.#pressing = false;
      });
    }
  }

  draw(view, previous) {
    this.#view = view;
    const node = view.nodes[view.node];
    const comment = byId("comment");
    if (view.node !== previous?.node) comment.value = view.ownComment;
    comment.placeholder = node.move ? "Comment on this move" : "Comment on the game";
    for (const button of byId("marks").children) {
      button.ariaPressed = view.ownMark.split(" ").includes(button.dataset.sign);
      button.disabled = !node.move;
    }
    byId("promote").disabled = !view.inVariation;
    byId("delete").disabled = !node.move;
    if (!previous) {
      byId("analyst").append(...view.engines.map((name) => new Option(name)));
      byId("review-effort").value = view.effort;
    }
    byId("analyst").hidden = view.engines.length < 2;
    this.#drawReview();
    this.#drawThought();
  }

  fill({ ownComment, options, analyst }) {
    // The server tidies a comment, which would get in the way of typing it.
    if (document.activeElement !== byId("comment")) byId("comment").value = ownComment;
    byId("engine-on").checked = options.engine;
    byId("analyst").selectedIndex = analyst;
  }

  think(thought) {
    this.#thought = thought;
    if (!this.#pressing) this.#drawThought();
  }

  playBest() {
    if (this.#lines.length) this.#follow(this.#lines[0].moves.slice(0, 1));
  }

  get #lines() {
    const { mode, node, options } = this.#view;
    const isCurrent = mode === "analyse" && options.engine && this.#thought.node === node;
    return isCurrent ? this.#thought.lines : [];
  }

  #follow(moves) {
    this.#send({ do: "follow", node: this.#view.node, moves });
  }

  #drawThought() {
    const { options, outcome, caption, nodes, node, mode, reviewing } = this.#view;
    const { depth, speed, done, progress, error } = this.#thought;
    const lines = this.#lines;
    byId("progress").value = progress ?? 0;
    byId("evaluation").textContent = lines[0]?.headline ?? caption.score ?? "";
    let effort = "Thinking";
    if (error) effort = "Failed";
    else if (lines.length && (done || !speed)) effort = depth ? `Depth ${depth}` : "";
    else if (lines.length) effort = `Depth ${depth} \u00b7 ${compact.format(speed)} nodes/s`;
    else if (reviewing) effort = "Reviewing";
    else if (outcome) effort = "Game over";
    else if (!options.engine) effort = "Engine off";
    byId("effort").textContent = effort;
    byId("lines").hidden = !options.engine;
    byId("lines").replaceChildren();
    if (error) add(byId("lines"), "li", error, "error");
    lines.forEach((line, rank) => this.#addLine(line, rank));

    // At a turning point the board's one arrow is the better move.
    const arrows = nodes[node].verdict ? [] : lines.map(({ arrow }) => `<g>${arrow}</g>`);
    byId("advice").innerHTML = arrows.toReversed().join("");

    const ended = outcome && ({ white: 1, black: 0 }[outcome.winner] ?? 0.5);
    const expected = ended ?? lines[0]?.expected ?? nodes[node].expected;
    const bar = byId("bar");
    bar.hidden = mode !== "analyse" || !(options.engine || "expected" in nodes[node]);
    if (expected === undefined && lines.length) bar.hidden = true;
    if (expected === undefined) return;
    bar.ariaValueNow = expected;
    bar.style.setProperty("--expected", expected);
  }

  #addLine({ score, headline, expected, moves }, rank) {
    const item = add(byId("lines"), "li");
    const leader = expected < 0.5 || score.startsWith("-") ? "black" : "white";
    add(item, "span", score, `score for-${leader}`).title = headline;
    const row = add(item, "span", "", "line");
    moves.forEach((move, index) => {
      const button = add(row, "button", move);
      button.onclick = () => this.#follow(moves.slice(0, index + 1));
      button.tabIndex = index ? -1 : 0;
    });
    item.onpointerenter = () => (byId("advice").dataset.rank = rank);
    item.onpointerleave = () => delete byId("advice").dataset.rank;
  }

  #drawReview() {
    const { nodes, reviewing, accuracy, costliest } = this.#view;
    const isReviewed = "expected" in nodes[ROOT];
    byId("review").textContent = reviewing ? "Stop" : isReviewed ? "Again" : "Review the game";
    byId("review").disabled = !nodes[ROOT].children.length;
    byId("progress").hidden = !reviewing;
    byId("review-effort").hidden = reviewing;
    byId("retry").hidden = reviewing || !this.#view.canRetry;
    if (!isReviewed) return;
    const table = byId("tally");
    table.hidden = reviewing;
    table.replaceChildren();
    const heading = table.insertRow();
    for (const [name, title] of [[""], ["Accuracy"], ...Object.values(VERDICTS), ["Costliest moves"]]) {
      add(heading, "th", name).title = title ?? "";
    }
    const line = lineFrom(nodes, ROOT);
    const moves = line.map((id) => nodes[id]);
    for (const [color, parity] of [["white", 1], ["black", 0]]) {
      const row = table.insertRow();
      add(add(row, "th"), "span", "", `name ${color}`).ariaLabel = color;
      add(row, "td", accuracy[color] == null ? "\u2013" : `${Math.round(accuracy[color])}%`);
      const own = moves.filter(({ ply }) => ply % 2 === parity);
      for (const name in VERDICTS) {
        const count = own.filter(({ verdict }) => verdict === name).length;
        add(row, "td", count, count ? name : "");
      }
      const cell = add(row, "td", "", "costliest");
      for (const id of costliest[color].map((ply) => line[ply]).filter(Boolean)) {
        const button = Object.assign(add(cell, "button", nodes[id].ply), { title: nodes[id].move });
        button.onclick = () => this.#send({ do: "go", node: id });
      }
    }
  }
}

// The parts that the static page and the live board have in common.
//
// Whatever a record says goes through textContent. Only our own drawings go through innerHTML.

export const ROOT = 0;
export const byId = (id) => document.getElementById(id);
export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export function add(parent, name, text = "", className = "") {
  const child = Object.assign(document.createElement(name), { textContent: text, className });
  return parent.appendChild(child);
}

/**
 * Chromium takes a quick drag for a fling even where it may not scroll, and swallows the next tap
 * to stop it. So a drag that the surface's touch-action denies the browser is cancelled too.
 */
export function preventFlings(surface) {
  let action, start, isOurs;
  const begin = ({ touches }) => {
    [action, start, isOurs] = [getComputedStyle(surface).touchAction, touches[0], false];
  };
  const move = (event) => {
    const [{ clientX, clientY }, second] = event.touches;
    const isSideways = Math.abs(clientX - start.clientX) > Math.abs(clientY - start.clientY);
    isOurs ||= { none: true, "pinch-zoom": !second, "pan-y": isSideways || second }[action];
    if (isOurs && event.cancelable) event.preventDefault();
  };
  surface.addEventListener("touchstart", begin, { passive: true });
  surface.addEventListener("touchmove", move, { passive: false });
}

const MOVE_TEXT = /(\b[wb][A-Z]\d? [-\\/]?[wb][A-Z]\d?[-\\/]?)/;

/** Fills an element with text in which no move is broken across lines. */
export function write(element, text = "") {
  element.replaceChildren();
  text.split(MOVE_TEXT).forEach((part, index) => {
    if (index % 2) add(element, "span", part, "move-text");
    else if (part) element.append(part);
  });
}

/** A comment without the commands that programs keep in it, such as [%eval 0.3]. */
export const spoken = (comment = "") => comment.replace(/\[%\w+[^[\]]*\]\s?/g, "").trim();

const painted = new WeakMap();

/**
 * Fills an SVG element with our drawings, each of which is one element. Those that it has already
 * are left alone, since building the tiles is most of the time that a move takes to show.
 */
export function paint(parent, drawings) {
  const [old, wanted] = [painted.get(parent) ?? new Map(), new Map()];
  let next;
  for (const drawing of drawings.toReversed()) {
    if (!drawing || wanted.has(drawing)) continue;
    if (old.has(drawing)) next = old.get(drawing);
    else if (next) {
      next.insertAdjacentHTML("beforebegin", drawing);
      next = next.previousElementSibling;
    } else {
      parent.insertAdjacentHTML("beforeend", drawing);
      next = parent.lastElementChild;
    }
    wanted.set(drawing, next);
  }
  for (const [drawing, element] of old) if (!wanted.has(drawing)) element.remove();
  painted.set(parent, wanted);
}

const signed = ({ move, mark }) => (mark ? `${move} ${mark}` : move);

/** The ids of a node, its first child, and so on. */
export function lineFrom(nodes, id) {
  const line = [id];
  while (nodes[line.at(-1)].children.length) line.push(nodes[line.at(-1)].children[0]);
  return line;
}

/** The node that each navigation step leads to. A step that leads nowhere stays on this node. */
export function neighbours(nodes, id) {
  const { parent, children, ply } = nodes[id];
  const siblings = id === ROOT ? [] : nodes[parent].children;
  const sibling = (offset) => siblings[siblings.indexOf(id) + offset] ?? id;
  const turningPoints = lineFrom(nodes, ROOT).filter((other) => nodes[other].verdict);
  return {
    first: ROOT,
    back: parent,
    forward: children[0] ?? id,
    last: lineFrom(nodes, id).at(-1),
    earlierVariation: sibling(-1),
    laterVariation: sibling(1),
    earlierTurningPoint: turningPoints.findLast((other) => nodes[other].ply < ply) ?? id,
    laterTurningPoint: turningPoints.find((other) => nodes[other].ply > ply) ?? id,
  };
}

/** The navigation step that a key press asks for, if any. */
export function wayOf({ key, shiftKey }) {
  return {
    Home: "first",
    ArrowLeft: "back",
    ArrowRight: "forward",
    End: "last",
    ArrowUp: shiftKey ? "earlierVariation" : "earlierTurningPoint",
    ArrowDown: shiftKey ? "laterVariation" : "laterTurningPoint",
  }[key];
}

const STEP_BUTTONS = {
  first: ["First position", "M7 6v12M17 6l-6 6 6 6"],
  back: ["Back", "M15 6l-6 6 6 6"],
  forward: ["Forward", "M9 6l6 6-6 6"],
  last: ["Last position", "M17 6v12M7 6l6 6-6 6"],
};

/** The main line in two columns, with its variations between the rows, and the step buttons. */
export class MoveList {
  #list = byId("moves");
  #buttons = new Map();
  #nodes;

  constructor(onPick, onStep) {
    this.#list.onclick = ({ target }) => {
      const id = target.closest("[data-node]")?.dataset.node;
      if (id) onPick(Number(id));
    };
    for (const [way, [label, path]] of Object.entries(STEP_BUTTONS)) {
      const button = add(byId("steps"), "button");
      Object.assign(button, { id: way, title: label, ariaLabel: label });
      button.onclick = () => onStep(way);
      button.innerHTML = `<svg class="icon" viewBox="0 0 24 24"><path d="${path}"/></svg>`;
    }
  }

  draw(nodes) {
    this.#nodes = nodes;
    this.#buttons.clear();
    const rows = document.createDocumentFragment();
    for (const id of lineFrom(nodes, ROOT).slice(1)) {
      this.#addMove(rows, id).classList.add(nodes[id].ply % 2 ? "left" : "right");
      this.#addVariations(rows, id);
    }
    this.#list.replaceChildren(rows);
  }

  mark(id) {
    this.#list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const button = this.#buttons.get(id);
    button?.setAttribute("aria-current", "step");
    // scrollIntoView would also scroll the board off a narrow screen.
    this.#list.scrollTop = button ? button.offsetTop - this.#list.clientHeight / 2 : 0;
    const ways = neighbours(this.#nodes, id);
    for (const way in STEP_BUTTONS) byId(way).disabled = ways[way] === id;
  }

  #addMove(parent, id) {
    const node = this.#nodes[id];
    const button = add(parent, "button", "", node.verdict ?? "");
    add(button, "span", node.ply, "number");
    button.append(signed(node));
    Object.assign(button.dataset, { node: id, sign: node.mark?.split(" ")[0] ?? "" });
    if (spoken(node.comment)) write(add(parent, "p", "", "aside"), spoken(node.comment));
    this.#buttons.set(id, button);
    return button;
  }

  /** Adds the lines that could have been played in place of this move. */
  #addVariations(parent, id) {
    const [main, ...others] = this.#nodes[this.#nodes[id].parent].children;
    if (main !== id) return;
    for (const first of others) {
      const variation = add(parent, "div", "", "variation");
      write(add(variation, "p", "", "aside"), this.#nodes[first].preface);
      for (const next of lineFrom(this.#nodes, first)) {
        this.#addMove(variation, next);
        this.#addVariations(variation, next);
      }
    }
  }
}

/** White's expected result along the reviewed part of the main line. It is hidden if none is. */
export class Graph {
  #graph = byId("graph");
  #line = [];

  constructor(onPick) {
    preventFlings(this.#graph);
    this.#graph.onpointerdown = this.#graph.onpointermove = (event) => {
      if (event.buttons !== 1) return;
      const { left, width } = this.#graph.getBoundingClientRect();
      const id = this.#line[Math.round(((event.clientX - left) / width) * (this.#line.length - 1))];
      if (id !== undefined) onPick(id);
    };
  }

  draw(nodes) {
    this.#line = lineFrom(nodes, ROOT).filter((id) => "expected" in nodes[id]);
    document.body.classList.toggle("reviewed", this.#line.length > 0);
    const points = this.#line.map((id, index) => {
      return { x: this.#across(index), y: 100 * (1 - nodes[id].expected), ...nodes[id] };
    });
    const curve = points.map(({ x, y }) => `L${x} ${y}`).join("");
    const dots = points
      .filter(({ verdict }) => verdict)
      .map(({ x, y, verdict }) => `<circle r="5" class="${verdict}" cx="${x}%" cy="${y}%"/>`);
    this.#graph.innerHTML = `
      <svg viewBox="0 0 100 100" preserveAspectRatio="none">
        <path id="area" d="M0 100${curve}H100V100Z"/>
      </svg>
      <line id="even" x2="100%" y1="50%" y2="50%"/><line id="cursor" y2="100%"/>${dots.join("")}`;
  }

  mark(id) {
    const index = this.#line.indexOf(id);
    byId("cursor").style.display = index < 0 ? "none" : "";
    for (const name of ["x1", "x2"]) byId("cursor").setAttribute(name, `${this.#across(index)}%`);
  }

  #across(index) {
    return (100 * index) / Math.max(this.#line.length - 1, 1);
  }
}

/** Writes the last move, the state of the game and what a review says of them. */
export function describe(node, { status, score, remark, better, line }) {
  byId("played").textContent = node.move ? `${node.ply}. ${signed(node)}` : "Start";
  byId("status").textContent = status;
  byId("score").textContent = score ?? "";
  byId("remark").className = node.verdict ?? "";
  write(byId("remark"), remark);
  const [label, moves] = better ? ["Better line", better] : ["Best from here", line];
  write(byId("line"), moves?.length ? `${label}: ${moves.join("; ")}` : "");
}

/** Glides a piece into its place from an offset. */
export function slide(hive, name, [x, y]) {
  const piece = hive.querySelector(`[data-piece="${name}"]`);
  if (!piece || prefersStillness()) return;
  // Painted after the other pieces, so that it passes over them.
  [...hive.querySelectorAll("[data-piece]")].at(-1).parentNode.after(piece.parentNode);
  piece.animate({ translate: [`${x}px ${y}px`, "0 0"] }, { duration: 180, easing: "ease-out" });
}

/** Slides the piece that moved between two nodes, if one follows the other. */
export function slideBetween(hive, nodes, from, to, pathOf) {
  const direction = nodes[to]?.parent === from ? -1 : nodes[from]?.parent === to ? 1 : 0;
  const later = direction < 0 ? to : from;
  if (from === to || !direction || !pathOf(later)) return;
  const offset = pathOf(later).map((distance) => direction * distance);
  slide(hive, nodes[later].move.split(" ")[0], offset);
}

// Picking a piece and putting it down, by mouse, touch or keyboard.
//
// Python lists where each piece can go. A throw is listed as a move of the thrown piece, so it
// is made like any other. Any other cell may be tried too, and the page says why it is refused.

import { bugName, pieceName } from "./hive.js";
import { byId, paint, preventFlings } from "./shared.js";

const DRAG_PIXELS = 6;
const same = (one, other) => `${one}` === `${other}`;
const handTiles = () => [...document.querySelectorAll("[data-hand]")];

export class Picking {
  /** The piece that is picked, if any. */
  piece;
  #hive;
  #actions;
  #view;
  #drag;
  #tap;

  /** The actions are move(piece, cell, dropped), remove(piece), explain(piece) and onPick(). */
  constructor(hive, actions) {
    this.#hive = hive;
    this.#actions = actions;
    for (const surface of document.querySelectorAll("#board, .hand")) {
      preventFlings(surface);
      surface.addEventListener("pointerdown", (event) => this.#press(event));
      // A screen reader clicks without a pointer.
      surface.addEventListener("click", ({ detail, target }) => detail || this.#activate(target));
    }
    addEventListener("pointermove", (event) => this.#follow(event));
    addEventListener("pointerup", (event) => this.#release(event));
    addEventListener("pointercancel", () => this.#endDrag());
  }

  /** Takes a new position, which ends any pick or drag. */
  draw(view) {
    this.#view = view;
    this.#endDrag();
    this.pick(undefined);
  }

  pick(piece) {
    this.piece = piece;
    const { moves, turn, mode } = this.#view;
    const hive = this.#hive;
    const marks = this.#destinations.map((cell) =>
      hive.use(hive.stackAt(cell).length ? "to-occupied" : "to-empty", cell),
    );
    for (const { cell, pieces } of hive.cells) {
      const top = pieces.at(-1);
      const isDestination = this.#reaches(cell);
      const label = isDestination ? `Move ${this.#whereIs(cell)}` : top && pieceName(top);
      offer(hive.target(cell), isDestination || top in moves, label, !piece || isDestination);
      hive.target(cell).classList.toggle("destination", isDestination);
      if (top && top === piece) marks.push(hive.outline(cell, 'class="picked"'));
      else if (top in moves && top[0] !== turn[0] && mode !== "setup") {
        marks.push(hive.outline(cell, 'class="throwable"'));
      }
    }
    paint(byId("choices"), marks);
    for (const tile of handTiles()) {
      const next = this.#nextOf(tile);
      offer(tile, next in moves, `${pieceName(next)}, in hand`, !piece);
      tile.classList.toggle("picked", next === piece);
    }
    this.#actions.onPick();
  }

  /** Handles a key that picks, aims or moves, and says whether it did. */
  key({ key, target }) {
    const turn = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[key];
    if ((key === "Enter" || key === " ") && target.matches("[data-cell], [data-hand]")) {
      this.#activate(target);
    } else if (bugName(key.toUpperCase())) this.#pickBug(key.toUpperCase());
    else if (key === "Escape" && this.piece) this.pick(undefined);
    else if (turn && this.#destinations.length) this.#aim(turn);
    else return false;
    return true;
  }

  get #destinations() {
    return this.#view.moves[this.piece] ?? [];
  }

  #reaches(cell) {
    return this.#destinations.some((other) => same(other, cell));
  }

  /** A tile in a hand stands for all the pieces of its kind, which enter in order. */
  #nextOf(tile) {
    return tile.dataset.hand.split(" ")[0];
  }

  #whereIs([q, r]) {
    const top = (cell) => this.#hive.stackAt(cell)?.findLast((piece) => piece !== this.piece);
    if (top([q, r])) return `onto ${pieceName(top([q, r]))}`;
    const sides = {
      east: [q - 1, r],
      west: [q + 1, r],
      "south-east": [q, r - 1],
      "north-west": [q, r + 1],
      "south-west": [q + 1, r - 1],
      "north-east": [q - 1, r + 1],
    };
    const [side, near] = Object.entries(sides).find(([, cell]) => top(cell)) ?? [];
    return side ? `${side} of ${pieceName(top(near))}` : "to an empty cell";
  }

  /** Does what a click on a cell or a piece means. Returns the piece if it may now be dragged. */
  #choose(cell, piece) {
    const { moves, mode } = this.#view;
    const holding = this.piece in moves;
    // On the board, an immovable piece may be meant as a destination. In a hand, explain it.
    const isTry = cell && piece !== this.piece && !(piece in moves);
    const inReach = cell && (this.#hive.stackAt(cell) || this.#hive.isEmpty || mode === "setup");
    if (holding && (this.#reaches(cell) || (isTry && inReach))) {
      this.#move(cell, false);
      return undefined;
    }
    this.pick(piece);
    if (piece && !(piece in moves)) this.#actions.explain(piece);
    return piece;
  }

  #move(cell, dropped) {
    // All cells of an empty board look alike, so any click means the first cell.
    const to = this.#hive.isEmpty ? (this.#destinations[0] ?? cell) : cell;
    return this.#actions.move(this.piece, to, dropped);
  }

  #activate(target) {
    const tile = target.closest("[data-hand]");
    const cell = target.dataset.cell?.split(",").map(Number);
    if (!tile && !cell) return;
    const piece = tile ? this.#nextOf(tile) : this.#hive.stackAt(cell).at(-1);
    if (this.#choose(cell, piece)) this.#aim(1);
  }

  #pickBug(letter) {
    const inHand = handTiles().map((tile) => this.#nextOf(tile));
    const onTop = this.#hive.cells.flatMap(({ pieces }) => pieces.slice(-1)).sort();
    const all = [...inHand, ...onTop].filter((piece) => piece[1] === letter);
    const movable = all.filter((piece) => piece in this.#view.moves);
    this.pick(movable[(movable.indexOf(this.piece) + 1) % movable.length]);
    const stuck = all.findLast((piece) => piece[0] === this.#view.turn[0]);
    if (!this.piece && stuck) this.#actions.explain(stuck);
    document.activeElement.blur();
    this.#aim(1);
  }

  /** Moves the focus to the next destination round the hive, or the one before. */
  #aim(turn) {
    const targets = this.#hive.clockwise(this.#destinations).map((cell) => this.#hive.target(cell));
    const index = targets.indexOf(document.activeElement);
    targets.at(index < 0 ? Math.min(turn, 0) : (index + turn) % targets.length)?.focus();
  }

  #press(event) {
    // A second finger begins a pinch.
    if (!event.isPrimary) return this.#endDrag();
    if (event.button !== 0 || !this.#view) return;
    // This keeps the press from focusing a cell or selecting text.
    event.preventDefault();
    document.activeElement.blur();
    const tile = event.target.closest("[data-hand]");
    const cell = this.#hive.cellAt(event);
    const piece = tile ? this.#nextOf(tile) : cell && this.#hive.stackAt(cell)?.at(-1);
    const { moves } = this.#view;
    const wasPicked = piece === this.piece;
    // A click on a piece that can't move tries its cell, and a drag tries to move it.
    const undecided =
      cell && piece && this.piece in moves && !(piece in moves) && !this.#reaches(cell);
    this.#hive.openStack(cell);
    // A press on an empty cell or a destination may begin to move the view, so it counts on release.
    if (cell && (!piece || (this.piece in moves && this.#reaches(cell)))) {
      this.#tap = { cell, piece };
      return;
    }
    if (!undecided && !this.#choose(cell, piece)) return;
    this.#drag = { x: event.clientX, y: event.clientY, cell, piece, wasPicked, undecided };
    this.#hive.isHolding = Object.keys(moves).length > 0;
  }

  #follow(event) {
    const drag = this.#drag;
    if (!drag || !event.isPrimary || !this.piece || !this.#hive.isHolding) return;
    drag.moving ||= Math.hypot(event.clientX - drag.x, event.clientY - drag.y) > DRAG_PIXELS;
    if (!drag.moving) return;
    if (drag.piece !== this.piece) this.pick(drag.piece);
    const dragged = byId("dragged");
    dragged.firstChild.setAttribute("href", `#tile-${this.piece}`);
    dragged.style.cssText = `display: block; width: ${104 * this.#hive.scale}px;
      left: ${event.clientX}px; top: ${event.clientY}px`;
    byId("pieces").querySelector(`[data-piece="${this.piece}"]`)?.classList.add("lifted");
    document.querySelector(".under")?.classList.remove("under");
    this.#hive.target(this.#hive.cellAt(event))?.classList.add("under");
  }

  async #release(event) {
    const tap = this.#tap;
    this.#tap = undefined;
    if (tap && !this.#hive.wasMoved) this.#choose(tap.cell, tap.piece);
    const drag = this.#drag;
    if (!drag || !event.isPrimary) return;
    this.#drag = undefined;
    const cell = this.#hive.cellAt(event);
    if (!this.piece) return this.#endDrag();
    if (!drag.moving && drag.wasPicked) this.pick(undefined);
    else if (!drag.moving && drag.undecided) this.#choose(drag.cell, drag.piece);
    // The dragged tile stays until the answer comes, or the piece would flash back to its start.
    else if (drag.moving && cell && !same(cell, drag.cell)) await this.#move(cell, true);
    else if (drag.moving && !cell && drag.cell) await this.#actions.remove(this.piece);
    if (!this.#drag) this.#endDrag();
  }

  #endDrag() {
    this.#drag = this.#tap = undefined;
    this.#hive.isHolding = false;
    byId("dragged").style.display = "";
    for (const name of ["lifted", "under"]) {
      document.querySelector(`.${name}`)?.classList.remove(name);
    }
  }
}

/** Makes an element a button for the keyboard and for screen readers, or takes that back. */
function offer(element, isActive, label, isTabStop) {
  const attributes = {
    role: isActive ? "button" : label && "img",
    tabindex: isActive && (isTabStop ? "0" : "-1"),
    "aria-label": label,
  };
  for (const [name, value] of Object.entries(attributes)) {
    if (!value) element.removeAttribute(name);
    else if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
}

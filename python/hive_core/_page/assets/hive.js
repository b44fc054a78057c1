// The hive on the screen: Python's drawing, a target on each cell, and the user's arrows and circles.

import { Camera } from "./camera.js";
import { savePicture } from "./picture.js";
import { add, byId, paint } from "./shared.js";

const BUGS = {
  Q: "Queen Bee",
  S: "Spider",
  B: "Beetle",
  G: "Grasshopper",
  A: "Ant",
  M: "Mosquito",
  L: "Ladybug",
  P: "Pillbug",
};
const NEIGHBOURS = [[1, 0], [0, 1], [-1, 1], [-1, 0], [0, -1], [1, -1]];
const TOOL_ICONS = {
  tools: ["View and draw", "M4 8h9M17 8h3M4 16h3M11 16h9M13 8a2 2 0 1 0 4 0 2 2 0 1 0-4 0M7 16a2 2 0 1 0 4 0 2 2 0 1 0-4 0"],
  "zoom-in": ["Zoom in (+)", "M6 12h12M12 6v12"],
  "zoom-out": ["Zoom out (-)", "M6 12h12"],
  fit: ["Fit the hive (0)", "M5 9V5h4M15 5h4v4M19 15v4h-4M9 19H5v-4"],
  turn: ["Turn (R)", "M19 12a7 7 0 1 1-2.5-5.4L19 9M19 4v5h-5"],
  flip: ["Flip (F)", "M12 4v16M8 8l-4 4 4 4zM16 8l4 4-4 4z"],
  pen: ["Draw arrows and circles", "M6 18L18 6M10 6h8v8"],
  picture: ["Save a picture", "M4 6h16v12H4zM4 16l5-5 4 4 2-2 5 4"],
};
const TOOL_KEYS = { "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", 0: "fit", r: "turn", f: "flip" };

export const bugName = (letter) => BUGS[letter];

export function pieceName([color, letter, number]) {
  return [color === "w" ? "White" : "Black", BUGS[letter], number].filter(Boolean).join(" ");
}

export class Hive {
  /** Whether a piece is being dragged, in which case the view stays still. */
  isHolding = false;
  #svg = byId("board");
  #camera = new Camera(this.#svg, () => this.isHolding || Boolean(this.#sketch));
  #hive;
  #cells = [];
  #sketch;
  #onShape;

  /** onShape([tail, head, color]) is called for each arrow or circle that the user draws. */
  constructor(onShape) {
    this.#onShape = onShape;
    byId("pieces").insertAdjacentHTML("afterend", '<g id="shapes"></g><g id="sketch"></g>');
    this.#addTools();
    this.#listenForShapes();
    const show = ({ target }) => this.openStack(target.closest("[data-cell]")?.dataset.cell);
    this.#svg.addEventListener("pointerover", show);
    this.#svg.addEventListener("focusin", show);
    // A finger leaves as soon as it is lifted, and the stack should stay open after a tap.
    this.#svg.onpointerleave = ({ pointerType }) => pointerType === "mouse" && this.openStack();
  }

  /** Draws a position. With `hasGround`, the empty cells beside the hive are shown too. */
  draw(hive, hasGround = true) {
    this.#hive = hive;
    const known = new Map();
    for (const [q, r] of hasGround ? hive.stacks : []) {
      for (const [x, y] of NEIGHBOURS) known.set(`${[q + x, r + y]}`, [q + x, r + y]);
    }
    for (const stack of hive.stacks) known.set(`${stack.slice(0, 2)}`, stack);
    if (!known.size) known.set("0,0", [0, 0]);
    this.#cells = [...known.values()]
      .sort((one, other) => one[1] - other[1] || one[0] - other[0])
      .map(([q, r, ...pieces]) => ({ cell: [q, r], pieces }));
    const cells = this.#cells.map(({ cell }) => cell);
    paint(byId("pieces"), hive.elements);
    paint(byId("ground"), hasGround ? cells.map((cell) => this.outline(cell)) : []);
    paint(byId("targets"), cells.map((cell) => this.outline(cell, `data-cell="${cell}"`)));
    paint(byId("shapes"), hive.shapes.map((shape) => this.#shape(shape)));
    this.openStack();
    const ends = hive.shapes.flatMap(([tail, head]) => [tail, head]);
    const centres = (some) => some.map((cell) => this.centre(cell));
    this.#camera.follow(centres([...hive.stacks, ...hive.marked, ...ends]), centres(cells));
  }

  /** Fits the view to the hive again, as another game needs. */
  fit() {
    this.#camera.fit(true);
  }

  /** Handles a key that changes the view, and says whether it did. */
  key({ key }) {
    const tool = TOOL_KEYS[key.toLowerCase()];
    if (tool) byId(tool).click();
    return Boolean(tool);
  }

  /** Each cell that has a target, as { cell, pieces }. */
  get cells() {
    return this.#cells;
  }

  /** Whether the last press moved the view, and so was no click. */
  get wasMoved() {
    return this.#camera.wasMoved;
  }

  /** Markup that puts one of the server's definitions on a cell. */
  use(id, cell) {
    return `<use href="#${id}" transform="translate(${this.centre(cell)})"/>`;
  }

  /** Markup for a cell's hexagon. */
  outline(cell, attributes = "") {
    const place = `translate(${this.centre(cell)})`;
    return `<path d="${this.#hive.outline}" transform="${place}" ${attributes}/>`;
  }

  /** The pieces on a cell from the bottom up, or undefined for a cell away from the hive. */
  stackAt(cell) {
    return this.#cells.find((other) => `${other.cell}` === `${cell}`)?.pieces;
  }

  cellOf(piece) {
    return this.#cells.find(({ pieces }) => pieces.includes(piece))?.cell;
  }

  get isEmpty() {
    return this.#cells.every(({ pieces }) => !pieces.length);
  }

  /** Pixels for each unit of the drawing. */
  get scale() {
    return this.#camera.scale;
  }

  target(cell) {
    return byId("targets").querySelector(`[data-cell="${cell}"]`);
  }

  centre([q, r]) {
    const { origin, pitch } = this.#hive;
    return [pitch[0] * (q - origin[0] + (r - origin[1]) / 2), pitch[1] * (r - origin[1])];
  }

  /** The cell under a pointer, or undefined if it is off the board. */
  cellAt({ clientX, clientY }) {
    const { left, top, right, bottom } = this.#svg.getBoundingClientRect();
    if (clientX < left || clientX > right || clientY < top || clientY > bottom) return undefined;
    const { origin, pitch } = this.#hive;
    const [x, y] = this.#camera.pointAt(clientX, clientY);
    const [upper, lower] = [Math.floor, Math.ceil].map((round) => {
      const r = round(y / pitch[1]);
      return [origin[0] + Math.round(x / pitch[0] - r / 2), origin[1] + r];
    });
    const distance = (cell) => Math.hypot(this.centre(cell)[0] - x, this.centre(cell)[1] - y);
    return distance(upper) <= distance(lower) ? upper : lower;
  }

  /** Cells in clockwise order round the middle of the view. */
  clockwise(cells) {
    const angle = (cell) => {
      const [x, y] = this.#camera.fromMiddle(this.centre(cell));
      return Math.atan2(y, x);
    };
    return cells.toSorted((one, other) => angle(one) - angle(other));
  }

  /** Lists the pieces of a stack, from the top. Any other cell closes the list. */
  openStack(cell) {
    const pieces = (cell && this.stackAt(cell)) || [];
    const list = byId("stack");
    list.hidden = pieces.length < 2;
    list.replaceChildren();
    for (const piece of list.hidden ? [] : pieces.toReversed()) {
      const item = Object.assign(add(list, "li"), { ariaLabel: pieceName(piece) });
      item.innerHTML = `<svg viewBox="-50 -52 100 104"><use href="#tile-${piece}"/></svg>`;
      add(item, "span", { [pieces.at(-1)]: "top", [pieces[0]]: "ground" }[piece]);
    }
  }

  /** Markup for an arrow or a circle, in the form that Python's pictures give it. */
  #shape([tail, head, color]) {
    const [[x, y], [toX, toY]] = [this.centre(tail), this.centre(head)];
    const [ink, tip] = [this.#hive.colors[color], Math.hypot(toX - x, toY - y) - 6];
    const place = `translate(${x} ${y})rotate(${(Math.atan2(toY - y, toX - x) * 180) / Math.PI})`;
    const neck = tip - 27;
    const drawing =
      tip < 0
        ? `<circle r="37" fill="none" stroke="${ink}" stroke-width="6"/>`
        : `<path d="M26-5.5H${neck}V-16L${tip} 0L${neck} 16V5.5H26A5.5 5.5 0 0 1 26-5.5Z"
            fill="${ink}" stroke="#fff" stroke-width="1.5" stroke-linejoin="round" opacity=".9"/>`;
    return `<g data-shape="${color}" transform="${place}">${drawing}</g>`;
  }

  #listenForShapes() {
    const show = (sketch) => {
      this.#sketch = sketch;
      paint(byId("sketch"), sketch ? [this.#shape(sketch)] : []);
    };
    this.#svg.oncontextmenu = (event) => event.preventDefault();
    // This listener is on the parent, and captures, so that the press never picks a piece.
    const begin = (event) => {
      const isPen = event.button === 0 && byId("pen").ariaPressed === "true";
      if (!event.isPrimary) return show();
      if (!this.#hive || !this.#svg.contains(event.target)) return;
      if (event.button !== 2 && !isPen) return;
      event.preventDefault();
      event.stopPropagation();
      const { shiftKey, ctrlKey, altKey, metaKey } = event;
      const color = ["green", "red", "blue", "yellow"][(shiftKey || ctrlKey) + 2 * (altKey || metaKey)];
      const cell = this.cellAt(event);
      if (cell) show([cell, cell, color]);
    };
    this.#svg.parentNode.addEventListener("pointerdown", begin, { capture: true });
    addEventListener("pointermove", (event) => {
      const head = this.#sketch && this.cellAt(event);
      if (head) show(this.#sketch.with(1, head));
    });
    addEventListener("pointerup", (event) => {
      const sketch = this.#sketch;
      show();
      if (sketch && this.cellAt(event)) this.#onShape(sketch);
    });
    addEventListener("pointercancel", () => show());
  }

  #addTools() {
    const bar = Object.assign(add(this.#svg.parentNode, "div"), { id: "view-tools" });
    const toggle = (id, state) => (byId(id)[state] = byId(id)[state] !== "true");
    const actions = {
      // The pen is put down with the bar, or pieces couldn't be picked for no visible reason.
      tools: () => toggle("tools", "ariaExpanded") || (byId("pen").ariaPressed = false),
      "zoom-in": () => this.#camera.zoom(1.25),
      "zoom-out": () => this.#camera.zoom(0.8),
      fit: () => this.#camera.fit(),
      turn: () => this.#camera.turn(1),
      flip: () => this.#camera.flip(),
      pen: () => toggle("pen", "ariaPressed"),
      picture: () => savePicture(this.#svg),
    };
    for (const [id, [label, path]] of Object.entries(TOOL_ICONS)) {
      const button = Object.assign(add(bar, "button"), { id, title: label, ariaLabel: label });
      button.innerHTML = `<svg class="icon" viewBox="0 0 24 24"><path d="${path}"/></svg>`;
      button.onclick = ({ detail }) => {
        actions[id]();
        if (detail) button.blur();
      };
    }
    byId("tools").ariaExpanded = byId("pen").ariaPressed = false;
    // A notebook's frame may not download.
    byId("picture").hidden = location.protocol === "about:";
  }
}

// The hive on the screen: the server's drawing, a target on each cell, and a view that follows.

import { add, byId, paint, prefersStillness } from "./shared.js";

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
const GLIDE_MS = 260;
// The view zooms in again only when the hive could be this much larger.
const ZOOM_SLACK = 1.25;

export const bugName = (letter) => BUGS[letter];

export function pieceName([color, letter, number]) {
  return [color === "w" ? "White" : "Black", BUGS[letter], number].filter(Boolean).join(" ");
}

export class Hive {
  #svg = byId("board");
  #size = this.#svg.getBoundingClientRect();
  #hive;
  #camera;
  #goal;
  #animation;

  constructor() {
    // The size is kept, since asking for it just after drawing would lay the page out twice.
    new ResizeObserver(() => {
      this.#size = this.#svg.getBoundingClientRect();
      if (this.#hive) this.#follow(true);
    }).observe(byId("stage"));
    const show = ({ target }) => this.openStack(target.closest("[data-cell]")?.dataset.cell);
    this.#svg.addEventListener("pointerover", show);
    this.#svg.addEventListener("focusin", show);
    // A finger leaves as soon as it is lifted, and the stack should stay open after a tap.
    this.#svg.onpointerleave = ({ pointerType }) => pointerType === "mouse" && this.openStack();
  }

  draw(hive) {
    this.#hive = hive;
    const cells = hive.cells.map(({ cell }) => cell);
    paint(byId("pieces"), hive.elements);
    paint(byId("ground"), cells.map((cell) => this.outline(cell)));
    paint(byId("targets"), cells.map((cell) => this.outline(cell, `data-cell="${cell}"`)));
    this.openStack();
    this.#follow(!this.#camera);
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
    return this.#hive.cells.find((other) => `${other.cell}` === `${cell}`)?.pieces;
  }

  cellOf(piece) {
    return this.#hive.cells.find(({ pieces }) => pieces.includes(piece))?.cell;
  }

  get isEmpty() {
    return this.#hive.cells.every(({ pieces }) => !pieces.length);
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
    const x = this.#camera.x + (clientX - (left + right) / 2) / this.scale;
    const y = this.#camera.y + (clientY - (top + bottom) / 2) / this.scale;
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
      const [x, y] = this.centre(cell);
      return Math.atan2(y - this.#goal.y, x - this.#goal.x);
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

  /** Moves the view only if the hive has left it or has become small in it. */
  #follow(atOnce) {
    const { width, height } = this.#size;
    const points = this.#hive.cells.map(({ cell }) => this.centre(cell));
    const [across, down] = [0, 1].map((axis) => {
      const values = points.map((point) => point[axis]);
      const [least, most] = [Math.min(...values), Math.max(...values)];
      return { middle: (least + most) / 2, reach: (most - least + this.#hive.pitch[0] * 1.2) / 2 };
    });
    const largest = Math.min(1.05, Math.max(width, height) / 560);
    const scale = Math.min(largest, width / 2 / across.reach, height / 2 / down.reach);
    if (!(scale > 0)) return;
    const goal = this.#goal;
    const holdsHive = () =>
      (Math.abs(across.middle - goal.x) + across.reach) * goal.scale <= width / 2 + 1 &&
      (Math.abs(down.middle - goal.y) + down.reach) * goal.scale <= height / 2 + 1;
    if (!atOnce && holdsHive() && goal.scale * ZOOM_SLACK > scale) return;
    this.#glide({ x: across.middle, y: down.middle, scale }, atOnce || prefersStillness());
  }

  #glide(goal, atOnce) {
    const [from, began] = [this.#camera ?? goal, performance.now()];
    const { width, height } = this.#size;
    this.#goal = goal;
    cancelAnimationFrame(this.#animation);
    const advance = () => {
      const time = atOnce ? 1 : Math.min(1, (performance.now() - began) / GLIDE_MS);
      const between = (name) => goal[name] + (from[name] - goal[name]) * (1 - time) ** 3;
      const [x, y, scale] = ["x", "y", "scale"].map(between);
      this.#camera = { x, y, scale };
      const [wide, high] = [width / scale, height / scale];
      this.#svg.setAttribute("viewBox", `${x - wide / 2} ${y - high / 2} ${wide} ${high}`);
      if (time < 1) this.#animation = requestAnimationFrame(advance);
    };
    advance();
  }
}

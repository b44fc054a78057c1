// The view of the hive. It follows the pieces until the user zooms or drags, and it turns and flips.

import { prefersStillness } from "./shared.js";

const GLIDE_MS = 260;
// The view zooms in again only when the hive could be this much larger.
const ZOOM_SLACK = 1.25;
const [LEAST_SCALE, MOST_SCALE] = [0.08, 4];
const PAN_PIXELS = 6;
const NARROW_PIXELS = 500;
const SIXTH = Math.PI / 3;

const rotated = ([x, y], angle) => [
  x * Math.cos(angle) - y * Math.sin(angle),
  x * Math.sin(angle) + y * Math.cos(angle),
];

export class Camera {
  /** Whether the last press panned or pinched. */
  wasMoved = false;
  #svg;
  #isBusy;
  #size;
  #turns = 0;
  #mirror = 1;
  #pieces = [];
  #ground = [];
  // The middle of the view after turning, and its pixels for each unit: now, and once it has glided.
  #view;
  #goal;
  #animation;
  #isSteered = false;
  #fingers = new Map();
  #twist = 0;
  #beforePress;

  /** While isBusy(), one pointer doesn't move the view. */
  constructor(svg, isBusy) {
    [this.#svg, this.#isBusy, this.#size] = [svg, isBusy, svg.getBoundingClientRect()];
    // The size is kept, since asking for it just after drawing would lay the page out twice.
    new ResizeObserver(() => {
      this.#size = svg.getBoundingClientRect();
      if (this.#isSteered) this.#glide(this.#goal, true);
      else this.fit(true);
    }).observe(svg.parentNode);
    svg.addEventListener("wheel", (event) => this.#roll(event), { passive: false });
    svg.addEventListener("pointerdown", ({ button, pointerId, isPrimary, clientX, clientY }) => {
      if (button) return;
      if (isPrimary) {
        this.#fingers.clear();
        this.#beforePress = { goal: this.#goal, isSteered: this.#isSteered };
      }
      [this.wasMoved, this.#twist] = [!isPrimary, 0];
      this.#fingers.set(pointerId, [clientX, clientY]);
    });
    addEventListener("pointermove", (event) => this.#drag(event));
    addEventListener("pointerup", ({ pointerId }) => this.#fingers.delete(pointerId));
    // The browser takes a finger to scroll the page only after its first move has come here.
    addEventListener("pointercancel", ({ pointerId }) => {
      if (!this.#fingers.delete(pointerId) || !this.#beforePress?.goal) return;
      this.#steer(this.#beforePress.isSteered);
      this.#glide(this.#beforePress.goal, true);
    });
  }

  get scale() {
    return this.#view.scale;
  }

  /** The point of the drawing at a place in the window. */
  pointAt(clientX, clientY) {
    return this.#unturned(this.#seenAt([clientX, clientY]));
  }

  /** The way from the middle of the view to a point of the drawing, as the user sees it. */
  fromMiddle(point) {
    const [x, y] = this.#turned(point);
    return [x - this.#goal.x, y - this.#goal.y];
  }

  /** Takes the centres of the cells to show. The view moves only if it no longer suits them. */
  follow(pieces, ground) {
    [this.#pieces, this.#ground] = [pieces, ground];
    if (!this.#goal) return this.fit(true);
    const { scale } = this.#goal;
    const isIn = ([point, margin]) => {
      const [x, y] = this.fromMiddle(point).map((way) => (Math.abs(way) + margin) * scale);
      return x <= this.#size.width / 2 + 1 && y <= this.#size.height / 2 + 1;
    };
    const suits = this.#isSteered
      ? this.#ground.some((point) => isIn([point, 0]))
      : this.#margins().every(isIn) && scale * ZOOM_SLACK > this.#fitted().scale;
    if (!suits) this.fit();
  }

  /** Shows the whole hive, and follows it again. */
  fit(atOnce = false) {
    const goal = this.#fitted();
    this.#steer(false);
    if (this.#ground.length && goal.scale > 0) this.#glide(goal, atOnce || prefersStillness());
  }

  /** Zooms about a place in the window, or else about the middle. */
  zoom(factor, place) {
    if (!this.#view) return;
    const { x, y, scale: old } = this.#view;
    const scale = Math.min(MOST_SCALE, Math.max(Math.min(LEAST_SCALE, old), old * factor));
    const [fixedX, fixedY] = place ? this.#seenAt(place) : [x, y];
    this.#steer(true);
    const share = old / scale;
    this.#glide({ x: fixedX + (x - fixedX) * share, y: fixedY + (y - fixedY) * share, scale }, true);
  }

  /** Turns the hive clockwise by sixths of a circle. */
  turn(sixths) {
    this.#orient(this.#turns + sixths, this.#mirror);
  }

  /** Swaps left and right. */
  flip() {
    this.#orient(-this.#turns, -this.#mirror);
  }

  #orient(turns, mirror) {
    if (!this.#view) return;
    const middle = this.#unturned([this.#goal.x, this.#goal.y]);
    [this.#turns, this.#mirror] = [turns % 6, mirror];
    const style = { turn: `${60 * turns}deg`, "turn-back": `${-60 * turns * mirror}deg`, flip: mirror };
    for (const name in style) this.#svg.style.setProperty(`--${name}`, style[name]);
    this.#svg.classList.toggle("turned", this.#turns !== 0 || mirror < 0);
    const [x, y] = this.#turned(middle);
    if (this.#isSteered) this.#glide({ ...this.#goal, x, y }, true);
    else this.fit(true);
  }

  #turned([x, y]) {
    return rotated([x * this.#mirror, y], this.#turns * SIXTH);
  }

  #unturned(point) {
    const [x, y] = rotated(point, -this.#turns * SIXTH);
    return [x * this.#mirror, y];
  }

  #seenAt([clientX, clientY]) {
    const { left, top, right, bottom } = this.#svg.getBoundingClientRect();
    const { x, y, scale } = this.#view;
    return [x + (clientX - (left + right) / 2) / scale, y + (clientY - (top + bottom) / 2) / scale];
  }

  #steer(isSteered) {
    this.#isSteered = isSteered;
    this.#svg.classList.toggle("steered", isSteered);
  }

  /** Each point with the room that it needs. A phone cuts the outer empty cells to gain size. */
  #margins() {
    const room = this.#size.width < NARROW_PIXELS ? 14 : 52;
    return [...this.#pieces.map((at) => [at, 52]), ...this.#ground.map((at) => [at, room])];
  }

  #fitted() {
    const { width, height } = this.#size;
    const points = this.#margins().map(([point, margin]) => [this.#turned(point), margin]);
    const [across, down] = [0, 1].map((axis) => {
      const least = Math.min(...points.map(([point, margin]) => point[axis] - margin));
      const most = Math.max(...points.map(([point, margin]) => point[axis] + margin));
      return { middle: (least + most) / 2, span: most - least };
    });
    const largest = Math.min(1.05, Math.max(width, height) / 480);
    const scale = Math.min(largest, width / across.span, height / down.span);
    return { x: across.middle, y: down.middle, scale };
  }

  #roll(event) {
    // In a notebook the wheel scrolls the notebook. A pinch on a touchpad comes with Ctrl.
    if (window !== window.top && !event.ctrlKey) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    this.zoom(Math.exp(-Math.max(-150, Math.min(150, pixels)) / 600), [event.clientX, event.clientY]);
  }

  #drag({ pointerId, clientX, clientY }) {
    const [from, to] = [this.#fingers.get(pointerId), [clientX, clientY]];
    if (!from || !this.#view || this.#isBusy()) return;
    this.wasMoved ||= Math.hypot(to[0] - from[0], to[1] - from[1]) > PAN_PIXELS;
    if (!this.wasMoved) return;
    this.#fingers.set(pointerId, to);
    const { x, y, scale } = this.#view;
    const shift = (axis) => (to[axis] - from[axis]) / scale / this.#fingers.size;
    this.#steer(true);
    this.#glide({ x: x - shift(0), y: y - shift(1), scale }, true);
    const other = [...this.#fingers].find(([id]) => id !== pointerId)?.[1];
    if (!other) return;
    const [before, after] = [from, to].map(([x, y]) => [x - other[0], y - other[1]]);
    const middle = to.map((value, axis) => (value + other[axis]) / 2);
    this.zoom(Math.hypot(...after) / Math.hypot(...before) || 1, middle);
    const [along, aside] = rotated(after, -Math.atan2(before[1], before[0]));
    this.#twist += Math.atan2(aside, along);
    // The margin past half a step keeps a trembling hand from turning the hive to and fro.
    if (Math.abs(this.#twist) < 0.65 * SIXTH) return;
    this.turn(Math.sign(this.#twist));
    this.#twist -= Math.sign(this.#twist) * SIXTH;
  }

  #glide(goal, atOnce) {
    const [from, began] = [this.#view ?? goal, performance.now()];
    const { width, height } = this.#size;
    this.#goal = goal;
    cancelAnimationFrame(this.#animation);
    const advance = () => {
      const time = atOnce ? 1 : Math.min(1, (performance.now() - began) / GLIDE_MS);
      const between = (name) => goal[name] + (from[name] - goal[name]) * (1 - time) ** 3;
      const [x, y, scale] = ["x", "y", "scale"].map(between);
      this.#view = { x, y, scale };
      const [wide, high] = [width / scale, height / scale];
      this.#svg.setAttribute("viewBox", `${x - wide / 2} ${y - high / 2} ${wide} ${high}`);
      if (time < 1) this.#animation = requestAnimationFrame(advance);
    };
    advance();
  }
}

"use strict";

const byId = (id) => document.getElementById(id);
const { elements, frames, tags, start, pinned } = JSON.parse(byId("game").textContent);
const end = frames.length - 1;
const reviewed = "note" in frames[0];
const turningPoints = [...frames.keys()].filter((ply) => frames[ply].note?.verdict);
const moveButtons = [];
let current = start;

// Whatever a record says goes through textContent. Only our own drawings go through innerHTML.
function add(parent, name, text = "", className = "") {
  const child = Object.assign(document.createElement(name), { textContent: text, className });
  return parent.appendChild(child);
}

function describeGame() {
  document.body.classList.toggle("reviewed", reviewed);
  byId("white-name").textContent = tags.White || "White";
  byId("black-name").textContent = tags.Black || "Black";
  const facts = [tags.GameType, tags.Date, tags.Result];
  byId("summary").textContent = facts.filter(Boolean).join(" \u00b7 ");
  for (const [name, value] of Object.entries(tags)) {
    add(byId("tags"), "dt", name);
    add(byId("tags"), "dd", value);
  }
}

const signed = ({ move, note }) => (note?.sign ? `${move} ${note.sign}` : move);

function listMoves() {
  for (let ply = 1; ply <= end; ply++) {
    const button = add(byId("moves"), "button", "", frames[ply].note?.verdict ?? "");
    add(button, "span", ply, "number");
    button.append(signed(frames[ply]));
    button.classList.toggle("commented", "comment" in frames[ply]);
    button.onclick = () => go(ply);
    moveButtons[ply] = button;
  }
}

const across = (ply) => ply / Math.max(end, 1);
const down = (ply) => 1 - frames[ply].note.expected;

function drawGraph() {
  const graph = byId("graph");
  const curve = frames.map((_, ply) => `L${across(ply)} ${down(ply)}`).join("");
  byId("area").setAttribute("d", `M0 1${curve}H1V1Z`);
  const dots = turningPoints.map(
    (ply) =>
      `<circle r="5" class="${frames[ply].note.verdict}"` +
      ` cx="${100 * across(ply)}%" cy="${100 * down(ply)}%"/>`,
  );
  graph.insertAdjacentHTML("beforeend", dots.join(""));
  graph.onpointerdown = graph.onpointermove = (event) => {
    const { left, width } = graph.getBoundingClientRect();
    if (event.buttons === 1) go(Math.round(((event.clientX - left) / width) * end));
  };
}

function drawPosition(frame) {
  byId("board").setAttribute("viewBox", frame.view);
  byId("board").innerHTML = frame.elements.map((number) => elements[number]).join("");
  [byId("white-hand").innerHTML, byId("black-hand").innerHTML] = frame.hands.map(
    (number) => elements[number],
  );
}

function describePosition(frame) {
  const { note } = frame;
  byId("played").textContent = current ? `${current}. ${signed(frame)}` : "Start";
  byId("status").textContent = frame.status;
  byId("comment").textContent = frame.comment ?? "";
  if (!note) return;
  byId("score").textContent = note.score;
  byId("remark").textContent = note.remark;
  byId("remark").className = note.verdict ?? "";
  byId("line").textContent = note.line.length ? `Best from here: ${note.line.join("; ")}` : "";
  for (const name of ["x1", "x2"]) byId("cursor").setAttribute(name, `${100 * across(current)}%`);
}

function markMove(previous) {
  moveButtons[previous]?.removeAttribute("aria-current");
  const button = moveButtons[current];
  button?.setAttribute("aria-current", "step");
  // scrollIntoView would also scroll the board off a narrow screen.
  const list = byId("moves");
  list.scrollTop = button ? button.offsetTop - list.offsetTop - list.clientHeight / 2 : 0;
  byId("first").disabled = byId("back").disabled = current === 0;
  byId("last").disabled = byId("forward").disabled = current === end;
}

function slide({ move, path }, direction) {
  if (!path || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const piece = byId("board").querySelector(`[data-piece="${move.split(" ")[0]}"]`);
  const [x, y] = path.map((distance) => -direction * distance);
  // Painted after the other pieces, so that it passes over them.
  const cells = byId("board").querySelectorAll("[data-piece]");
  cells[cells.length - 1].parentNode.after(piece.parentNode);
  piece.animate({ translate: [`${x}px ${y}px`, "0 0"] }, { duration: 180, easing: "ease-out" });
}

function show(ply) {
  const previous = current;
  current = Math.min(Math.max(ply, 0), end);
  drawPosition(frames[current]);
  describePosition(frames[current]);
  markMove(previous);
  const direction = current - previous;
  if (Math.abs(direction) === 1) slide(frames[Math.max(current, previous)], direction);
}

let addressTimer;
function go(ply) {
  show(ply ?? current);
  // Browsers limit how often the address may change, and a held key would pass that limit.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", `#${current}`), 150);
}

function followAddress() {
  show(/^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : start);
}

const steps = {
  first: () => go(0),
  back: () => go(current - 1),
  forward: () => go(current + 1),
  last: () => go(end),
};
const keys = {
  home: steps.first,
  arrowleft: steps.back,
  arrowright: steps.forward,
  end: steps.last,
  p: () => byId("pinned").click(),
  ...(reviewed && {
    arrowup: () => go(turningPoints.findLast((ply) => ply < current)),
    arrowdown: () => go(turningPoints.find((ply) => ply > current)),
    b: () => byId("best").click(),
  }),
};

addEventListener("keydown", (event) => {
  const action = keys[event.key.toLowerCase()];
  if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", followAddress);
for (const [id, action] of Object.entries(steps)) byId(id).onclick = action;
byId("pinned").checked = pinned;
for (const id of ["pinned", "best"]) {
  byId(id).onchange = () => byId("board").classList.toggle(id, byId(id).checked);
  byId(id).onchange();
}

describeGame();
listMoves();
if (reviewed) drawGraph();
followAddress();

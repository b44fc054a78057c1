// The static page. It is one file, so Python joins these modules into one script.

import { Hive } from "./hive.js";
import { Picking } from "./picking.js";
import {
  add,
  byId,
  describe,
  Graph,
  lineFrom,
  MoveList,
  neighbours,
  paint,
  ROOT,
  slideBetween,
  spoken,
  wayOf,
  write,
} from "./shared.js";
import { Solving } from "./solving.js";

const { games, parts, geometry, pinned } = JSON.parse(byId("game").textContent);
const hive = new Hive(toggleShape);
const solving = new Solving({ show: showFrame, onSolved });
const picking = new Picking(hive, {
  move: (piece, to) => solving.move(piece, to),
  remove() {},
  explain: () => isAsking && solving.say("That piece can't move now."),
  onPick() {},
});
const moveList = new MoveList(go, step);
const graph = new Graph(go);
let game, current, shownFrame, shownStep, isAsking, addressTimer;

const isSolving = () => document.body.classList.contains("solving");
const labelOf = ({ task, title, tags, isSolved }, index) =>
  `${index + 1}. ${task ?? [title, tags.Date].filter(Boolean).join(", ")}${isSolved ? " \u2713" : ""}`;

function showFrame(frame, step) {
  [shownFrame, shownStep, isAsking] = [frame, step, Boolean(step)];
  const [elements, stacks, hands] = ["elements", "stacks", "hands"].map((name) =>
    frame[name].map((number) => parts[number]),
  );
  hive.draw({ ...geometry, ...frame, elements, stacks }, isSolving());
  paint(byId("white-hand"), hands.slice(0, 1));
  paint(byId("black-hand"), hands.slice(1));
  picking.draw(step ?? { moves: {} });
}

/** The file can't change, so what the reader draws lasts until the page is closed. */
function toggleShape(shape) {
  const others = shownFrame.shapes.filter((old) => `${old.slice(0, 2)}` !== `${shape.slice(0, 2)}`);
  const wasThere = shownFrame.shapes.some((old) => `${old}` === `${shape}`);
  shownFrame.shapes = wasThere ? others : [...others, shape];
  showFrame(shownFrame, shownStep);
}

function show(id) {
  const { nodes, frames } = game;
  showFrame(frames[id]);
  describe(nodes[id], frames[id]);
  write(byId("comment"), spoken(nodes[id].comment));
  moveList.mark(id);
  graph.mark(id);
  slideBetween(byId("pieces"), nodes, current, id, (later) => frames[later].path);
  current = id;
}

/** Opens a game at a node. Without a node it opens at its start, or on its puzzle. */
function openGame(index, id) {
  game = games[index];
  const { tags, nodes, task } = game;
  byId("white-name").textContent = tags.White || "White";
  byId("black-name").textContent = tags.Black || "Black";
  const result = { WhiteWins: "White won", BlackWins: "Black won" }[tags.Result] ?? tags.Result;
  byId("summary").textContent = [tags.GameType, tags.Date, result].filter(Boolean).join(" \u00b7 ");
  byId("tags").replaceChildren();
  for (const [name, value] of Object.entries(tags)) {
    add(byId("tags"), "dt", name);
    add(byId("tags"), "dd", value);
  }
  byId("entries").selectedIndex = index;
  byId("puzzle").hidden = !task;
  byId("task").textContent = task ?? "";
  byId("next").hidden = index + 1 === games.length;
  moveList.draw(nodes);
  graph.draw(nodes);
  current = id === undefined ? game.start : id in nodes ? id : lineFrom(nodes, ROOT).at(-1);
  setSolving(Boolean(task) && id === undefined);
  hive.fit();
}

function setSolving(isOn) {
  document.body.classList.toggle("solving", isOn);
  byId("solution").hidden = !isOn;
  byId("solution").textContent = "View the solution";
  byId("retry").hidden = isOn;
  if (isOn) return solving.begin(game.steps);
  solving.stop();
  show(current);
}

function onSolved() {
  game.isSolved = true;
  byId("entries").selectedOptions[0].textContent = labelOf(game, games.indexOf(game));
  byId("solution").textContent = "View the game";
}

function go(id) {
  show(id);
  keepAddress();
}

function step(way) {
  go(neighbours(game.nodes, current)[way]);
}

function keepAddress() {
  // A notebook's frame has no address.
  if (location.protocol === "about:") return;
  const entry = games.length > 1 ? `${games.indexOf(game) + 1}/` : "";
  const address = `#${entry}${game.task ? "" : current}`;
  // Browsers limit how often the address may change, and a held key would pass that limit.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", address), 150);
}

function followAddress() {
  const [, entry = 1, id] = /^#(?:(\d+)\/)?(\d+)?$/.exec(location.hash) ?? [];
  openGame(entry - 1 in games ? entry - 1 : 0, id && Number(id));
}

function choose(index) {
  openGame(index);
  keepAddress();
}

addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("select")) return;
  // While a puzzle is being solved, P and B pick a Pillbug and a Beetle.
  const toggle = { p: "pinned", b: "best" }[event.key.toLowerCase()];
  if (hive.key(event) || (isSolving() && picking.key(event))) event.preventDefault();
  if (isSolving() || !(toggle || wayOf(event))) return;
  event.preventDefault();
  if (toggle) byId(toggle).click();
  else step(wayOf(event));
});
addEventListener("hashchange", followAddress);
byId("pinned").checked = pinned;
for (const id of ["pinned", "best"]) {
  byId(id).onchange = () => byId("board").classList.toggle(id, byId(id).checked);
  byId(id).onchange();
}
games.forEach((entry, index) => add(byId("entries"), "option", labelOf(entry, index)));
byId("entries").hidden = games.length < 2;
byId("entries").onchange = ({ target }) => choose(target.selectedIndex);
byId("next").onclick = () => choose(games.indexOf(game) + 1);
byId("retry").onclick = () => setSolving(true);
byId("solution").onclick = () => {
  current = game.start;
  setSolving(false);
  step("forward");
};

followAddress();

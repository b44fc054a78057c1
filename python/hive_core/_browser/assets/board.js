// The live board: it hands each view from the server to the parts of the page, and reads the keys.

import { Analysis } from "./analysis.js";
import { Explorer } from "./explorer.js";
import { Files } from "./files.js";
import { sentence } from "./forms.js";
import { Hive } from "./hive.js";
import { Library } from "./library.js";
import { Picking } from "./picking.js";
import { Play, showTimes } from "./play.js";
import { Server } from "./server.js";
import { Setup } from "./setup.js";
import {
  byId,
  describe,
  Graph,
  MoveList,
  neighbours,
  paint,
  slideBetween,
  wayOf,
} from "./shared.js";
import { Training } from "./training.js";

const MESSAGE_MS = 6000;
let messageTimer;
let connectionProblem = "";
let isDropping = false;
let panelView;

const server = new Server({
  onView: draw,
  onSettled: fillFields,
  onThought: think,
  onConnection: showConnection,
});
const hive = new Hive(drawShape);
const picking = new Picking(hive, { move, remove, explain, onPick });
const moveList = new MoveList(go, step);
const graph = new Graph((id) => id !== server.view.node && go(id));
const analysis = new Analysis(send);
const play = new Play(server, send);
const setup = new Setup(send, picking, play);
const explorer = new Explorer(server, send);
const training = new Training(server, send, say);
const library = new Library(server);
new Files(server, library, say);

/** Sends a command, and shows its refusal. `done` is the notice for one that can be undone. */
async function send(command, done) {
  const reply = await server.send(command);
  if (reply.error) say(reply.error, { isRefusal: true });
  else if (done) say(done, { canUndo: true });
  return reply;
}

function drawShape(shape) {
  const { mode, node } = server.view;
  if (mode === "analyse" || mode === "play") send({ do: "shape", node, shape });
}

function go(node) {
  send({ do: "go", node });
}

function step(way) {
  send(({ nodes, node }) => ({ do: "go", node: neighbours(nodes, node)[way] }));
}

async function move(piece, to, dropped) {
  const { mode, node } = server.view;
  isDropping = dropped;
  await send({ do: mode === "setup" ? "put" : "move", node, piece, to });
  isDropping = false;
}

async function remove(piece) {
  if (server.view.mode === "setup") await send({ do: "remove", piece });
}

async function explain(piece) {
  const { answer } = await send({ do: "why", piece });
  if (answer && (picking.piece ?? piece) === piece) say(answer.reason, { isRefusal: true });
}

function onPick() {
  say("");
  byId("remove").disabled = !hive.cellOf(picking.piece);
  byId("advice").classList.toggle("muted", picking.piece in server.view.moves);
}

function say(text, { isRefusal = false, canUndo = false } = {}) {
  const message = byId("message");
  message.hidden = !text;
  message.firstChild.textContent = sentence(text);
  message.classList.toggle("refusal", isRefusal);
  byId("undo").hidden = !canUndo;
  clearTimeout(messageTimer);
  if (text) messageTimer = setTimeout(say, MESSAGE_MS, "");
}

function differ(view, other, ...names) {
  return names.some((name) => JSON.stringify(view[name]) !== JSON.stringify(other?.[name]));
}

/** The hive is drawn at once. The panel waits until that has been painted, so it can't delay it. */
function draw(view, previous) {
  const { mode, nodes, node } = view;
  const isNewMode = mode !== previous?.mode;
  if (isNewMode) drawMode(mode);
  if (!previous) library.greet(view);
  const hasMoved = differ(view, previous, "hive", "hands", "moves", "mode");
  if (hasMoved) {
    hive.draw(view.hive);
    paint(byId("white-hand"), view.hands.slice(0, 1));
    paint(byId("black-hand"), view.hands.slice(1));
    byId("advice").replaceChildren();
    picking.draw(view);
    if (view.puzzle?.key !== previous?.puzzle?.key) hive.fit();
  }
  if (!hasMoved || isNewMode || document.hidden) return drawPanel();
  const pathOf = (id) => (id === node ? view : previous).caption.path;
  if (!isDropping) slideBetween(byId("pieces"), nodes, previous.node, node, pathOf);
  requestAnimationFrame(() => setTimeout(drawPanel));
}

function drawPanel() {
  const [view, previous] = [server.view, panelView];
  if (view === previous) return;
  panelView = view;
  const { nodes, node, contest, caption } = view;
  if (differ(view, previous, "nodes")) {
    moveList.draw(nodes);
    showTimes(nodes);
    graph.draw(nodes);
  }
  const ending = contest?.tip === node && contest.ending;
  describe(nodes[node], { ...caption, status: ending || caption.status });
  byId("unsaved").hidden = !view.saveProblem;
  byId("unsaved").textContent = `Not saved: ${view.saveProblem}. Download it with Save & share.`;
  byId("step-back").disabled = !view.canUndo;
  byId("step-on").disabled = !view.canRedo;
  drawSeats(view);
  drawPrompt(view);
  for (const part of [analysis, explorer, play, setup, training]) part.draw(view, previous);
  fillFields();
  if (differ(view, previous, "nodes", "node", "mode")) {
    moveList.mark(node);
    graph.mark(node);
  }
}

/** A field that the user edits is ahead of the server, so an older view may not overwrite it. */
function fillFields() {
  if (!panelView || panelView !== server.view || !server.isSettled) return;
  for (const part of [analysis, setup]) part.fill(panelView);
}

function think(thought) {
  analysis.think(thought);
  if (thought.error && byId("lines").offsetParent === null) say(thought.error, { isRefusal: true });
}

function drawMode(mode) {
  document.body.dataset.mode = mode;
  for (const button of byId("modes").children) button.ariaPressed = button.dataset.mode === mode;
}

function drawSeats({ title, names, turn, outcome, options }) {
  document.title = `${title} \u00b7 Hive`;
  for (const color of ["white", "black"]) {
    byId(`${color}-name`).textContent = names[color] || sentence(color);
    byId(`${color}-seat`).classList.toggle("to-move", turn === color && !outcome);
  }
  byId("board").classList.toggle("pinned", options.pinned);
  byId("pinned").ariaPressed = options.pinned;
}

/** The message shown over the board: what the user most needs to know now. */
function drawPrompt({ mode, node, turn, contest, caption, outcome, mustPass, moves }) {
  let text = "";
  if (connectionProblem) text = connectionProblem;
  else if (hive.isEmpty && Object.keys(moves).length) text = "Pick a piece from a hand to begin";
  else if (mode === "setup") text = "";
  else if (mode === "play" && contest?.ending && contest.tip === node) text = contest.ending;
  else if (outcome) text = caption.status;
  else if (mustPass) text = `${sentence(turn)} has no legal move`;
  byId("prompt").hidden = !text;
  byId("prompt").firstChild.textContent = text;
  byId("pass").hidden = !mustPass || Boolean(connectionProblem);
}

function showConnection(problem) {
  connectionProblem = problem;
  if (server.view) drawPrompt(server.view);
}

for (const button of byId("modes").children) {
  const { mode } = button.dataset;
  button.onclick = () => {
    if (mode === "play" && !server.view.contest) play.offer("empty");
    else send({ do: "switch", mode });
  };
}
// A button that was clicked would otherwise keep the focus, and with it Space and Enter.
document.querySelector("aside").addEventListener("click", ({ detail, target }) => {
  if (detail) target.closest("button, .switch")?.blur();
});
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.querySelector("[data-close]").onclick = () => dialog.close();
  // The dialog's content fills it, so a press on the dialog itself is on its backdrop.
  dialog.onpointerdown = ({ target }) => target === dialog && dialog.close();
}
const travel = (way) => () => send({ do: way }).then(({ error }) => error || say(""));
byId("undo").onclick = byId("step-back").onclick = travel("undo");
byId("step-on").onclick = travel("redo");
byId("menu").onclick = ({ target }) => target.closest("[data-stay]") || byId("menu").hidePopover();
byId("pass").onclick = () => send({ do: "pass", node: server.view.node });
byId("help").onclick = () => byId("help-dialog").showModal();
byId("pinned").onclick = () => {
  send(({ options }) => ({ do: "option", name: "pinned", on: !options.pinned }));
};

/** What a key does, if anything, when it isn't one that picks or moves a piece. */
function actionOf(event) {
  const { mode, mustPass } = server.view;
  const press = (id) => () => byId(id).click();
  if (event.ctrlKey || event.metaKey) {
    const way = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key.toLowerCase()];
    return way && travel(way);
  }
  if (wayOf(event)) return mode !== "setup" && mode !== "puzzle" && (() => step(wayOf(event)));
  // Enter and Space belong to a control that has the focus.
  const isFree = !event.target.matches("button, input");
  return {
    "?": press("help"),
    x: press("pinned"),
    o: mode === "analyse" && press("explore"),
    e: mode === "analyse" && press("engine-on"),
    Delete: mode === "setup" && press("remove"),
    Backspace: mode === "setup" && press("remove"),
    Enter: isFree && mustPass && press("pass"),
    " ": isFree && mode === "analyse" && (() => analysis.playBest()),
  }[event.key];
}

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, select, [type=radio], [type=search]");
  if (isTyping && event.key === "Escape") event.target.blur();
  if (isTyping || event.altKey || !server.view || document.querySelector("dialog[open]")) return;
  if (!event.ctrlKey && !event.metaKey && (picking.key(event) || hive.key(event))) {
    return event.preventDefault();
  }
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
});

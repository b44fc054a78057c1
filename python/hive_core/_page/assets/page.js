
// The static page. It is one file, so shared.js comes before this in the same script.

const { elements, frames, nodes, tags, start, pinned } = JSON.parse(byId("game").textContent);
const mainLine = lineFrom(nodes, ROOT);
const moveList = new MoveList(go, step);
const graph = new Graph(go);
let current = start;

function describeGame() {
  byId("white-name").textContent = tags.White || "White";
  byId("black-name").textContent = tags.Black || "Black";
  const facts = [tags.GameType, tags.Date, tags.Result];
  byId("summary").textContent = facts.filter(Boolean).join(" \u00b7 ");
  for (const [name, value] of Object.entries(tags)) {
    add(byId("tags"), "dt", name);
    add(byId("tags"), "dd", value);
  }
}

function show(id) {
  const frame = frames[id];
  byId("board").setAttribute("viewBox", frame.view);
  const drawings = (numbers) => numbers.map((number) => elements[number]);
  paint(byId("board"), drawings(frame.elements));
  paint(byId("white-hand"), drawings(frame.hands.slice(0, 1)));
  paint(byId("black-hand"), drawings(frame.hands.slice(1)));
  describe(nodes[id], frame);
  write(byId("comment"), nodes[id].comment);
  moveList.mark(id);
  graph.mark(id);
  slideBetween(byId("board"), nodes, current, id, (later) => frames[later].path);
  current = id;
}

let addressTimer;
function go(id) {
  show(id);
  // A notebook's frame has no address.
  if (location.protocol === "about:") return;
  // Browsers limit how often the address may change, and a held key would pass that limit.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", `#${current}`), 150);
}

function step(way) {
  go(neighbours(nodes, current)[way]);
}

function followAddress() {
  const id = /^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : start;
  show(id in nodes ? id : mainLine.at(-1));
}

addEventListener("keydown", (event) => {
  const toggle = { p: "pinned", b: "best" }[event.key.toLowerCase()];
  if (!(toggle || wayOf(event)) || event.altKey || event.ctrlKey || event.metaKey) return;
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

describeGame();
moveList.draw(nodes);
graph.draw(nodes);
followAddress();

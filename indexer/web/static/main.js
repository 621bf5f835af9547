// Holds the query, which the URL mirrors, and passes it to each part of the page.

import { byId, element } from "./common.js";
import { makeDetail } from "./detail.js";
import { watchExamples } from "./example.js";
import { makeGrid } from "./grid.js";
import { makeHead } from "./head.js";
import { makeMap } from "./map.js";

const SETTLED = 300; // milliseconds with no change, after which a query enters the history
const NO_POSE = { yaw: null, pitch: null, roll: null, pose: null, upright: null };

const form = byId("filters");
let [query, timer] = [new URLSearchParams(location.search), 0];

const lookNear = (angles) => change({ ...NO_POSE, sort: null, near: angles.join(",") });
const showHead = makeHead(lookNear);
const showMap = makeMap((ranges) => change({ ...NO_POSE, near: null, ...ranges, upright: "1" }));
const showGrid = makeGrid(makeDetail(lookNear));
watchExamples(lookNear);

function change(values) {
  const before = query.toString();
  for (const [name, value] of Object.entries(values)) value ? query.set(name, value) : query.delete(name);
  if (query.toString() === before) return;
  if ("near" in values) for (const each of byId("examples").children) each.ariaPressed = "false";
  clearTimeout(timer);
  const address = `?${query}`.replaceAll("%2C", ",").replace(/^\?$/, "/");
  timer = setTimeout(() => history.pushState(null, "", address), SETTLED);
  show();
}

function show() {
  const near = (query.get("near") ?? "").split(",");
  const angles = [0, 1, 2].map((n) => parseFloat(near[n]) || 0);
  showGrid(query);
  showHead(angles);
  showMap(query, angles);
  for (const name of ["pose", "faces", "min_size", "under", "view"]) form.elements[name].value = query.get(name) ?? "";
  form.elements.mirror.checked = ["1", "true"].includes(query.get("mirror"));
  // What the form has no field for can be taken off here.
  const others = [...query].filter(([name]) => !form.elements.namedItem(name)?.value);
  byId("chips").replaceChildren(...others.map(([name, value]) => element(
    "button",
    { type: "button", ariaLabel: `Remove ${name}`, onclick: () => (change({ [name]: null }), byId("copy").focus()) },
    `${name} ${value} ✕`,
  )));
}

form.onsubmit = (event) => event.preventDefault();
form.onchange = ({ target }) => {
  const value = target.type === "checkbox" ? target.checked && "1" : target.value.trim();
  change({ ...(target.name === "pose" ? { ...NO_POSE, near: null } : {}), [target.name]: value });
};
byId("copy").onclick = async ({ target }) => {
  await navigator.clipboard.writeText(byId("command").textContent);
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 1500);
};
addEventListener("popstate", () => {
  clearTimeout(timer);
  query = new URLSearchParams(location.search);
  show();
});
show();

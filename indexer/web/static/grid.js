// The grid of results, which asks for more as it is scrolled.

import { ARROWS, ask, byId, degrees, element, fileName, say } from "./common.js";

const PAGE = 60;
const AHEAD = 600; // pixels below the window, within which the next page is asked for
const REST = 70; // milliseconds between two searches, in which the last one's pictures can load

/** Calls `onOpen` with a clicked row. Returns what shows a query. */
export function makeGrid(onOpen) {
  const [grid, end] = [byId("grid"), byId("end")];
  let [wanted, shown, busy, offset, more] = [null, null, false, 0, false];
  let tiles = new Map();

  function tile(row, whole) {
    const picture = element("img", { alt: "", loading: "lazy", decoding: "async" });
    const angles = `yaw ${degrees(row.yaw)}, pitch ${degrees(row.pitch)}, roll ${degrees(row.roll)}`;
    const caption = whole ? fileName(row.path) : [row.yaw, row.pitch, row.roll].map(degrees).join(" / ");
    const made = element(
      "button",
      { type: "button", className: row.mirrored ? "tile mirrored" : "tile", tabIndex: -1 },
      picture,
      element("span", {}, row.mirrored ? `⇋ ${caption}` : caption),
    );
    made.title = made.ariaLabel = `${fileName(row.path)}: ${angles}${row.mirrored ? ", shown mirrored" : ""}`;
    made.onclick = () => onOpen(row);
    picture.onerror = () => made.classList.add("away");
    picture.src = whole ? row.small : row.crop;
    return made;
  }

  /** A tile that the last search also had is kept, so that its picture does not flicker. */
  function add(rows, photos, fresh) {
    const old = fresh ? tiles : new Map();
    if (fresh) tiles = new Map();
    const added = [];
    for (const row of rows) {
      const whole = photos || !row.crop;
      const key = whole ? row.small : `${row.crop} ${row.mirrored}`;
      if (tiles.has(key)) continue;
      added.push(old.get(key) ?? tile(row, whole));
      tiles.set(key, added.at(-1));
      old.delete(key);
    }
    for (const dropped of old.values()) dropped.firstChild.removeAttribute("src"); // stops its download
    grid[fresh ? "replaceChildren" : "append"](...added);
    grid.classList.toggle("photos", photos);
    if (fresh) added.forEach((each, n) => (each.tabIndex = n ? -1 : 0));
  }

  /** One request runs at a time, and always for the latest query. */
  async function advance() {
    if (busy || (wanted === shown && !(more && end.getBoundingClientRect().top < innerHeight + AHEAD))) return;
    const [fresh, query] = [wanted !== shown, new URLSearchParams(wanted)];
    const photos = query.get("view") === "photos";
    [busy, shown, offset, grid.ariaBusy] = [true, wanted, fresh ? 0 : offset, "true"];
    query.delete("view");
    query.set("offset", offset);
    query.set("limit", PAGE);
    try {
      const answer = await ask(`/api/faces?${query}`);
      [offset, more] = [offset + PAGE, answer.more];
      add(answer.faces, photos, fresh);
      byId("command").textContent = answer.command + (photos ? " --format paths" : "");
      if (fresh) say(answer.advice);
    } catch (error) {
      more = false;
      add([], photos, fresh);
      if (fresh) byId("command").textContent = "";
      say(error.message);
    }
    if (fresh && grid.getBoundingClientRect().top < 0) scrollTo(0, 0);
    grid.ariaBusy = String(wanted !== shown);
    setTimeout(() => ((busy = false), advance()), REST);
  }

  for (const name of ["scroll", "resize"]) addEventListener(name, advance, { passive: true });
  const tabStop = () => grid.querySelector("[tabindex='0']");
  document.querySelector(".skip").onclick = (event) => (event.preventDefault(), tabStop()?.focus());
  grid.addEventListener("focusin", ({ target }) => {
    tabStop().tabIndex = -1;
    target.tabIndex = 0;
  });
  grid.addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const [across, down] = ARROWS[event.key];
    const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
    grid.children[[...grid.children].indexOf(event.target) + across + down * columns]?.focus();
  });

  return (query) => {
    wanted = query.toString();
    advance();
  };
}

// The coverage map, on which a dragged rectangle is a range of yaw and of pitch.
// It counts each head after the quarter turn that rights it, so its ranges go with `upright`.

import { ARROWS, ask, byId, clamp, degrees, element, onDrag, place } from "./common.js";

const FACES_FIRST = 400; // milliseconds by which the count is put off: on a large index it takes a core

/** Calls `onRange` with the two ranges. Returns what shows a query, and the head's angles. */
export function makeMap(onRange) {
  const map = byId("map");
  const [range, mark] = ["range", "mark"].map((className) => element("div", { className, hidden: true }));
  let axes, counted, last, anchor, cursor, chosen;

  function choose(cell, widen) {
    cursor = [clamp(cell[0], 0, axes.yaws.length - 1), clamp(cell[1], 0, axes.pitches.length - 1)];
    anchor = widen && anchor ? anchor : cursor;
    const [yaw, pitch] = [axes.yaws, axes.pitches].map((centres, n) => {
      const [low, high] = [centres[anchor[n]], centres[cursor[n]]].sort((a, b) => a - b);
      const open = (centre, sign) => centre === sign * Math.max(...centres); // it holds all beyond it
      return `${open(low, -1) ? "" : low - axes.step / 2}..${open(high, 1) ? "" : high + axes.step / 2}`;
    });
    chosen = { yaw, pitch: axes.level ? null : pitch };
    onRange(chosen);
  }

  onDrag(map, (first) => {
    if (!axes) return null;
    const { left, top, width, height } = map.getBoundingClientRect();
    const cell = (event) => [
      Math.floor(((event.clientX - left) / width) * axes.yaws.length),
      Math.floor(((event.clientY - top) / height) * axes.pitches.length),
    ];
    choose(cell(first), first.shiftKey);
    return (event) => choose(cell(event), true);
  });
  map.addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS && axes)) return;
    event.preventDefault();
    choose(cursor.map((at, n) => at + ARROWS[event.key][n]), event.shiftKey);
  });

  async function count(filters) {
    counted = filters;
    await new Promise((resolve) => setTimeout(resolve, FACES_FIRST));
    if (counted !== filters) return;
    const found = await ask(`/api/coverage?${filters}`).catch(() => null); // the grid says why
    if (!found || counted !== filters) return;
    // The triangle method stores no pitch. If that is all there is, its faces lie on the middle row.
    axes = { ...found, level: found.bins.length > 0 && found.bins.every((bin) => bin.pitch === null) };
    const counts = new Map(found.bins.map((bin) => [`${bin.yaw},${axes.level ? 0 : bin.pitch}`, bin.faces]));
    const peak = Math.max(1, ...counts.values());
    const bins = found.pitches.flatMap((pitch) => found.yaws.map((yaw) => {
      const faces = counts.get(`${yaw},${pitch}`) ?? 0;
      const title = `yaw ${degrees(yaw)}, pitch ${degrees(pitch)}: ${faces.toLocaleString()}`;
      const bin = element("div", { className: "bin", title });
      const level = Math.log(faces + 1) / Math.log(peak + 1);
      if (faces) bin.style.background = `hsl(${205 - 35 * level} 52% ${22 + 44 * level ** 1.5}%)`;
      return bin;
    }));
    map.style.gridTemplateColumns = `repeat(${found.yaws.length}, 1fr)`;
    map.replaceChildren(...bins, range, mark);
    byId("total").textContent = `${found.faces.toLocaleString()} face${found.faces === 1 ? "" : "s"}`;
    overlay(...last);
  }

  function overlay(query, angles) {
    const across = (yaw) => clamp(0.5 + yaw / axes.step / axes.yaws.length, 0, 1);
    const down = (pitch) => clamp(0.5 - pitch / axes.step / axes.pitches.length, 0, 1);
    const [yaws, pitches] = ["yaw", "pitch"].map((name) =>
      (query.get(name) ?? "..").split("..").map((end, n) => (end.trim() ? parseFloat(end) : n ? 180 : -180)));
    const [[left, right], [bottom, top]] = [yaws.map(across), pitches.map(down)];
    range.hidden = !query.has("yaw") && !query.has("pitch");
    mark.hidden = !query.has("near");
    if (!chosen || chosen.yaw !== query.get("yaw")) { // the keys go on from a range that came from elsewhere
      const corners = range.hidden ? [[0.5, 0.5], [0.5, 0.5]] : [[left + 0.01, bottom - 0.01], [right - 0.01, top + 0.01]];
      [anchor, cursor] = corners.map(([x, y]) => [Math.floor(x * axes.yaws.length), Math.floor(y * axes.pitches.length)]);
    }
    place(range, left, top, right - left, bottom - top);
    place(mark, across(angles[0]), down(angles[1]));
  }

  return (query, angles) => {
    last = [query, angles];
    const kept = ["under", "faces", "min_size", "max_uncertainty", "missing"];
    const filters = new URLSearchParams([...query].filter(([name]) => kept.includes(name))).toString();
    if (filters !== counted) count(filters);
    if (axes) overlay(query, angles);
  };
}

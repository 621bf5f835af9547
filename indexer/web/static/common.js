// What every part of the page uses.

export const byId = (id) => document.getElementById(id);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const degrees = (angle) => (angle === null ? "–" : `${Math.round(angle)}°`.replace("-", "−"));
export const fileName = (path) => path.slice(path.lastIndexOf(path.startsWith("/") ? "/" : "\\") + 1);
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Strings among the children become text, never markup. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function place(node, left, top, width, height) {
  for (const [name, share] of Object.entries({ left, top, width, height })) {
    if (share !== undefined) node.style[name] = `${100 * share}%`;
  }
}

export function say(message) {
  byId("message").textContent = message ?? "";
}

/** The server's answer, or an error whose message is for the user. */
export async function ask(address, options = {}) {
  const response = await fetch(address, { priority: "high", ...options }).catch(() => {
    throw new Error("The gallery's server does not answer. Start it again with: indexer serve");
  });
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** Calls `start(event)` when a drag begins, and what that returns with each later move. */
export function onDrag(node, start) {
  node.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    node.setPointerCapture(event.pointerId);
    node.onpointermove = start(event);
  });
  node.addEventListener("lostpointercapture", () => (node.onpointermove = null));
}

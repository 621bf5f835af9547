// One photo, with its faces, their angles and its path.

import { ask, byId, degrees, element, fileName, place, say } from "./common.js";

/** Calls `onSimilar` with a face's angles. Returns what opens a row's photo. */
export function makeDetail(onSimilar) {
  const dialog = byId("detail");
  const part = (selector) => dialog.querySelector(selector);
  addEventListener("popstate", () => dialog.close());
  part(".close").onclick = () => dialog.close();
  dialog.onclick = (event) => event.target === dialog && dialog.close();

  function box(face, number, photo, className) {
    const made = element("div", { className });
    made.dataset.number = number;
    place(made, face.x / photo.width, face.y / photo.height, face.w / photo.width, face.h / photo.height);
    return made;
  }

  function line(face, number, className) {
    const angles = [face.yaw, face.pitch, face.roll];
    const similar = element("button", { type: "button", disabled: angles.includes(null) }, "Similar");
    similar.onclick = () => (dialog.close(), onSimilar(angles), byId("head").focus());
    const cells = [String(number), ...[...angles, face.uncertainty].map(degrees), similar];
    return element("tr", { className }, ...cells.map((cell) => element("td", {}, cell)));
  }

  return async (row) => {
    const photo = await ask(`/api/photos/${row.photo_id}`).catch((error) => say(error.message));
    if (!photo) return;
    const chosen = (face) => (face.id === row.id ? "chosen" : "");
    const picture = element("img", { alt: fileName(photo.path), src: photo.large });
    part(".frame").classList.remove("away");
    picture.onerror = () => {
      part(".frame").classList.add("away");
      ask(photo.large).catch((error) => (part(".size").textContent = error.message));
    };
    part("img").replaceWith(picture);
    part(".frame").style.setProperty("--shape", photo.width / photo.height);
    part("h2").textContent = fileName(photo.path);
    part(".path").textContent = photo.path;
    part(".size").textContent = `${photo.width} × ${photo.height} pixels`;
    part(".boxes").replaceChildren(...photo.faces.map((face, n) => box(face, n + 1, photo, chosen(face))));
    part("tbody").replaceChildren(...photo.faces.map((face, n) => line(face, n + 1, chosen(face))));
    dialog.showModal();
  };
}

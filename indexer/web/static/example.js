// Search by example: a photo that is dropped, pasted or chosen.

import { ask, byId, element, say } from "./common.js";

const MAX_BYTES = 64 * 2 ** 20; // the server's limit

/** Calls `onPose` with the angles of the example's largest face, and of any other that is clicked. */
export function watchExamples(onPose) {
  const [list, input] = [byId("examples"), byId("file")];

  async function search(file) {
    if (!file) return;
    try {
      if (file.size > MAX_BYTES) throw new Error("An example may have 64 MB at most.");
      const { faces } = await ask("/api/example", { method: "POST", body: file });
      say(null);
      list.replaceChildren(...faces.map((face, n) => {
        const button = element("button", { type: "button" }, element("img", { src: face.crop, alt: `Face ${n + 1}` }));
        button.onclick = () => {
          onPose([face.yaw, face.pitch, face.roll]);
          for (const each of list.children) each.ariaPressed = String(each === button);
        };
        return button;
      }));
      list.firstChild.click();
      list.scrollIntoView({ block: "nearest" });
    } catch (error) {
      say(error.message);
    }
  }

  byId("drop").onclick = () => input.click();
  input.onchange = () => (search(input.files[0]), (input.value = ""));
  addEventListener("paste", (event) => search(event.clipboardData.files[0]));
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      event.preventDefault();
      document.body.classList.toggle("dropping", name === "dragover");
      if (name === "drop") search(event.dataTransfer.files[0]);
    });
  }
}

"""Times the gallery in Chromium: its first screen, and new faces after a drag.

python benchmarks/gallery_speed.py INDEX [--photo PHOTO]
"""

import argparse
import shutil
import statistics
import subprocess
import sys

from commands import INDEXER
from playwright.sync_api import Page, sync_playwright

# Serves a generated index as if each of its made-up paths held the same photo.
STAND_IN = """
import sys
from pathlib import Path
from indexer.cli.app import main
from indexer.web import pictures
photo = Path(sys.argv.pop(1))
pictures._read = lambda path, digest, shrink: pictures.read_photo(photo, shrink)
main()
"""
# Milliseconds from `start` until the grid lists the query, its first row is drawn, and its screen.
WATCH = """async ([start, command]) => {
  const frame = () => new Promise(requestAnimationFrame);
  const seen = () => [...document.querySelectorAll(".tile img")]
    .filter((image) => image.getBoundingClientRect().top < innerHeight);
  const times = [];
  for (const done of [
    () => seen().length && document.querySelector("#command").textContent.includes(command),
    () => seen().slice(0, 7).every((image) => image.naturalWidth),
    () => seen().every((image) => image.naturalWidth),
  ]) {
    while (!done()) await frame();
    times.push(performance.now() - start);
  }
  return times;
}"""


def drag(page: Page, across: int, down: int) -> list[float]:
    page.hover("#head")
    box = page.locator("#head").bounding_box()
    assert box is not None
    page.mouse.down()
    start = page.evaluate("performance.now()")
    page.mouse.move(box["x"] + box["width"] / 2 + across, box["y"] + box["height"] / 2 + down)
    page.mouse.up()
    pose = ",".join(page.input_value(f"#{angle}") for angle in ("yaw", "pitch", "roll"))
    return page.evaluate(WATCH, [start, f"--near {pose}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db")
    parser.add_argument("--photo", help="for a generated index: the photo that stands in for all")
    args = parser.parse_args()
    program = [sys.executable, "-c", STAND_IN, args.photo] if args.photo else INDEXER
    command = [*program, "serve", "--port", "0", "--db", args.db]
    with (
        sync_playwright() as playwright,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server,
    ):
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1360, "height": 820})
            page.wait_for_timeout(2000)  # a user's browser has finished starting
            assert server.stdout is not None
            page.goto(server.stdout.readline().decode(), wait_until="commit")
            rows = {"first screen": [page.evaluate(WATCH, [0, "indexer query"])]}
            page.wait_for_selector("#map .bin", timeout=120_000)
            rows["after a drag"] = []
            for move in ((25, 0), (25, -15), (-70, 5), (-20, 25), (50, 0), (-15, -35), (45, 30)):
                page.wait_for_timeout(1500)
                rows["after a drag"].append(drag(page, *move))
        finally:
            server.terminate()
    print(f"{'milliseconds until':<20}{'listed':>8}{'one row':>9}{'screen':>8}")
    for name, times in rows.items():
        listed, row, screen = map(statistics.median, zip(*times, strict=True))
        print(f"{name:<20}{listed:>8.0f}{row:>9.0f}{screen:>8.0f}")


if __name__ == "__main__":
    main()

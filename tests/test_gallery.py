"""Drives the page in Chromium."""

import os
import re
import shutil

import pytest
from helpers import wait_until
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import indexer

expect.set_options(timeout=30_000)
NAME = "<img src=x onerror=alert(1)>&amp;.jpg"


@pytest.fixture(scope="module")
def browser():
    named = os.environ.get("INDEXER_TEST_CHROMIUM")
    if not (program := shutil.which(named or "chromium")):
        (pytest.fail if named else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, serve, fill, tmp_path, astronaut):
    """The gallery, on one real portrait and 195 made-up poses of it."""
    astronaut.save(tmp_path / NAME)
    indexer.scan(tmp_path / NAME)
    poses = [{"yaw": y, "pitch": p} for y in range(-70, 71, 10) for p in range(-60, 61, 10)]
    for n in range(len(poses)):
        (tmp_path / f"z{n:03}.jpg").symlink_to(NAME)
    fill({str(tmp_path / f"z{n:03}.jpg"): [pose] for n, pose in enumerate(poses)})
    address, faults = serve(), []
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog))
    page.on("request", lambda r: r.url.startswith((address, "data:")) or faults.append(r.url))
    page.goto(address)
    expect(page.locator("#total")).to_have_text("196 faces")
    yield page
    context.close()
    assert faults == []


def drag(page, selector, start, end):
    box = page.locator(selector).bounding_box()
    start, end = (
        (box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in (start, end)
    )
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def test_the_faces_follow_the_head_and_the_url_holds_the_query(page):
    before = page.locator("#head").screenshot()
    drag(page, "#head", (0.5, 0.5), (0.7, 0.4))
    expect(page.locator(".tile").first).to_have_text("40° / 20° / 0°")
    expect(page).to_have_url(re.compile(r"\?near=40,20,0$"))
    assert page.locator("#head").screenshot() != before
    page.reload()
    expect(page.locator(".tile").first).to_have_text("40° / 20° / 0°")
    page.click("#copy")
    assert page.evaluate("navigator.clipboard.readText()") == "indexer query --near 40,20,0"
    page.go_back()
    expect(page.locator("#command")).to_have_text("indexer query")


@pytest.mark.parametrize("pose", [(35, 0, 0), (-30, 20, 0), (0, -20, 25)])
def test_the_drawn_head_has_the_pose_that_it_asks_for(page, tmp_path, pose):
    page.goto(f"{page.url}?near={','.join(map(str, pose))}")
    expect(page.locator(".tile").first).to_be_visible()
    page.locator("#head").screenshot(path=tmp_path / "head.png")
    with Image.open(tmp_path / "head.png") as drawn:
        drawn.resize((440, 440)).save(tmp_path / "head.png")
    (face,) = indexer.analyze(tmp_path / "head.png")
    assert (face.yaw, face.pitch, face.roll) == pytest.approx(pose, abs=14)


def test_a_rectangle_on_the_map_is_a_range_query(page):
    drag(page, "#map", (8.5 / 13, 3.5 / 9), (9.5 / 13, 4.5 / 9))
    expect(page.locator("#command")).to_have_text(
        "indexer query --yaw 22.5..52.5 --pitch -7.5..22.5 --upright"
    )
    expect(page.locator(".tile")).to_have_count(9)
    page.get_by_label("Mirrored too").check()
    expect(page.locator(".tile.mirrored")).to_have_count(9)


def test_the_grid_scrolls_on_and_switches_to_whole_photos(page):
    def all_loaded():
        page.mouse.wheel(0, 5000)
        return page.locator(".tile").count() == 196

    page.locator(".tile").first.hover()
    assert page.locator(".tile").count() < 196
    wait_until(all_loaded)
    page.get_by_text("Photos", exact=True).click()
    expect(page.locator(".tile img").first).to_have_js_property("naturalWidth", 400)


def test_a_dropped_photo_is_the_example(page, astronaut, tmp_path):
    astronaut.rotate(-30).save(tmp_path / "example.jpg")
    drop = """bytes => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], "a.jpg"));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    page.evaluate(drop, list((tmp_path / "example.jpg").read_bytes()))
    expect(page.locator("#command")).to_have_text(re.compile(r"--near .*,3\d"))
    page.set_input_files("#file", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"text"})
    expect(page.get_by_role("status").last).to_contain_text("not an image")


def test_it_works_by_keyboard_and_a_name_stays_text(page, tmp_path):
    expect(page.locator(".tile").first).to_be_visible()
    for key in ("Tab", "Enter", "ArrowRight", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("dialog .path")).to_have_text(str(tmp_path / NAME))
    expect(page.locator("dialog .boxes div")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator(".tile").first).to_be_focused()
    for key in ("ArrowLeft", "ArrowUp", "Shift+ArrowRight"):
        page.locator("#head").press(key)
    expect(page.locator("#command")).to_have_text("indexer query --near -5,5,5")
    for key in ("ArrowRight", "Shift+ArrowUp"):
        page.locator("#map").press(key)
    expect(page.locator("#command")).to_have_text(
        "indexer query --yaw 7.5..22.5 --pitch -7.5..22.5 --upright"
    )


def test_the_place_in_the_grid_is_kept_and_a_message_is_seen_from_it(page):
    page.locator(".tile").nth(45).scroll_into_view_if_needed()
    box, place = page.locator(".tile").nth(45).bounding_box(), page.evaluate("scrollY")
    page.mouse.click(box["x"] + 20, box["y"] - 3)
    page.set_input_files("#file", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"text"})
    expect(page.locator("#message")).to_be_in_viewport()
    assert page.evaluate("scrollY") >= place > 0


def test_the_keys_widen_a_range_that_came_from_the_url(page):
    page.goto(f"{page.url}?yaw=52.5..67.5&pitch=-7.5..7.5")
    expect(page.locator("#map .range")).to_be_visible()
    page.locator("#map").press("Shift+ArrowRight")
    expect(page.locator("#command")).to_contain_text("--yaw 52.5..82.5 --pitch -7.5..7.5")


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 740})
    expect(page.locator(".tile").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    page.locator(".tile").first.click()
    expect(page.locator("dialog .close")).to_be_in_viewport()
    assert page.locator("dialog").bounding_box()["width"] <= 340

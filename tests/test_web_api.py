import http.client
import io
import json
import os
import shlex
import shutil
from urllib.parse import urlsplit

import pytest
from helpers import on_both_databases, rows
from PIL import Image

import indexer


@pytest.fixture
def ask(serve, library):
    shutil.copy(library / "astronaut.jpg", library / os.fsdecode(b"caf\xe9.jpg"))
    indexer.scan(library)
    address = urlsplit(serve())
    assert address.hostname == "127.0.0.1"

    def request(path, body=None, status=200, **headers):
        connection = http.client.HTTPConnection(address.netloc)
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("GET" if body is None else "POST", path, body, named)
        response = connection.getresponse()
        content = response.read()
        connection.close()
        assert response.status == status, content
        request.headers = response.headers
        return json.loads(content) if "json" in response.headers["content-type"] else content

    return request


@on_both_databases
def test_the_api_pages_through_what_its_command_line_gives(ask, cli):
    pages = [ask(f"/api/faces?near=5,0&mirror=1&min_size=20&limit=2&offset={n}") for n in (0, 2)]
    assert [page["more"] for page in pages] == [True, False]
    listed = json.loads(cli(*shlex.split(pages[0]["command"])[1:], "--format", "json").stdout)
    given = [face for page in pages for face in page["faces"]]
    assert [{key: face[key] for key in listed[0]} for face in given] == listed
    assert {face["path"] for face in given} == {str(face.path) for face in rows()}
    assert sum(place["faces"] for place in ask("/api/coverage")["bins"]) == 3


@on_both_databases
def test_pictures_are_served_by_id(ask, library, hopper):
    face, second, _ = ask("/api/faces")["faces"]
    sizes = [Image.open(io.BytesIO(ask(face[key]))).size for key in ("crop", "small", "large")]
    assert sizes == [(224, 224), (400, 400), (512, 512)]
    assert ask(f"/api/photos/{face['photo_id']}")["faces"] == [face]
    (faceless,) = ask("/api/faces?faces=0")["faces"]
    assert Image.open(io.BytesIO(ask(faceless["large"]))).width == 600
    hopper.save(second["path"])
    assert "changed since" in ask(second["crop"], status=410)["error"]
    for path in (
        "/api/photos/99",
        f"/api/faces/{10**30}/crop.jpg",
        "/api/photos/1/x.jpg",
        "/../api.py",
    ):
        assert ask(path, status=404)["error"]
    ask(f"/api/photos/{library}/astronaut.jpg", status=404)


def test_a_wrong_parameter_gets_a_message(ask, library):
    for query in (
        "yaw=left",
        "pose=x",
        "limit=-1",
        "mirror=perhaps",
        "min_size=nan",
        "under=%00",
        "sort=x",
        "yaw=0..&yaw=..5",
    ):
        assert ask(f"/api/faces?{query}", status=400)["error"]
    assert (
        "no parameter 'like'"
        in ask(f"/api/faces?like={library}/astronaut.jpg", status=400)["error"]
    )
    assert "Widen" in ask("/api/faces?pose=up")["advice"]


def test_other_sites_are_refused_and_the_page_may_load_nothing_from_them(ask):
    for path in ("/", "/api/faces"):
        ask(path, status=400, Host="photos.example")
        ask(path, status=400, Host="127.0.0.1.photos.example")
        ask(path, Host="localhost:9000")
    ask("/api/faces/1/crop.jpg", status=403, Sec_Fetch_Site="cross-site")
    ask("/api/example", b"x", status=403, Origin="http://photos.example")
    ask("/")
    assert "default-src 'self'" in ask.headers["content-security-policy"]


def test_an_upload_gives_its_faces_or_says_why_not(ask, library):
    (face,) = ask("/api/example", (library / "astronaut.jpg").read_bytes())["faces"]
    assert face["yaw"] == rows()[0].yaw
    assert "No face" in ask("/api/example", (library / "coffee.JPG").read_bytes(), 422)["error"]
    assert "not an image" in ask("/api/example", b"<html>", 400)["error"]
    assert "64 MB" in ask("/api/example", b"", 413, Content_Length=str(2**30))["error"]
    assert "64 MB" in ask("/api/example", iter([bytes(2**26), b"x"]), 413)["error"]


def test_a_port_that_is_taken_gets_a_message(cli, serve, fill):
    fill({})
    assert "Try another" in cli("serve", "--port", urlsplit(serve()).port, status=1).stderr


def test_a_repeated_folder_passes_either_and_each_copy_has_its_own_crop(ask, library):
    answer = ask(f"/api/faces?under={library}/navy&under={library}/astronaut.jpg")
    assert (len(answer["faces"]), answer["command"].count("--under")) == (2, 2)
    first, copy, _ = ask("/api/faces")["faces"]
    os.unlink(first["path"])
    assert first["id"] == copy["id"]
    assert (bool(ask(first["crop"], status=410)["error"]), ask(copy["crop"])[:2]) == (
        True,
        b"\xff\xd8",
    )

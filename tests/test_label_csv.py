import numpy as np
import pytest

from indexer import UsageError
from indexer.evaluation.points_csv import read_points, with_photos
from training.data.own_faces import own_corpus

HEADER = "path,right_eye_x,right_eye_y,left_eye_x,left_eye_y,mouth_x,mouth_y\n"
CLEAN = HEADER + "é.jpg,203.5,101,247,104,223,147\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace("203.5", "203,5"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "My points\n\n" + CLEAN + ",,,,,,\n\n" + HEADER,
        CLEAN.replace(HEADER, HEADER.replace("_", " ").title()),
        HEADER + "é.jpg,247,104,203.5,101,223,147\n",
    ],
    ids=["clean", "Windows", "semicolons", "tabs", "spaces", "title", "typed header", "other left"],
)
def test_points_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "points.csv").write_bytes(text.encode())
    (face,) = read_points(tmp_path / "points.csv")
    assert face.path == tmp_path / "é.jpg"
    assert face.points_xy.tolist() == [[203.5, 101], [247, 104], [223, 147]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b\n1,2\n", "needs a header row"),
        (HEADER.encode(), "no rows"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.replace("101", "nan").encode(), "line 2: right_eye_y must be a number"),
        (CLEAN.replace("203.5", '"1,203"').encode(), "decimals or thousands"),
        (CLEAN.replace("203.5", "203,5").encode(), "more cells"),
        ((HEADER + "é.jpg,.3,.4,.6,.4,.5,.7").encode(), "not fractions"),
        (CLEAN.replace("147", "900").encode(), "outside the photo"),
        (CLEAN.replace("é", "gone").encode(), "line 2: Can't read"),
    ],
)
def test_bad_points_get_a_message_that_names_the_cause(tmp_path, astronaut, content, message):
    astronaut.save(tmp_path / "é.jpg")
    (tmp_path / "points.csv").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        list(with_photos(read_points(tmp_path / "points.csv")))


def test_faces_may_lack_angles_and_points_and_a_photo_may_lack_faces(library, tmp_path):
    (library / "faces.csv").write_text(
        "path,x,y,w,h,yaw,pitch,roll,left_eye_x,left_eye_y,right_eye_x,right_eye_y\n"
        "astronaut.jpg,180,65,92,110,1,2,3,203,101,247,104\n"
        "coffee.JPG\n"
        "astronaut.jpg,10,10,50,50\n"
    )
    corpus = own_corpus(library / "faces.csv", tmp_path / "work")
    assert [len(scene.faces) for scene in corpus.scenes] == [2, 0]
    np.testing.assert_equal(corpus.labels.angles, [[1, 2, 3], [np.nan] * 3])
    assert corpus.labels.points_xy[0, :2].tolist() == [[203, 101], [247, 104]]
    assert corpus.labels.trust.sum(axis=1).tolist() == [2, 0]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("180,65,93000,110,0,0,0,,", "too little of the box"),
        (".3,.1,.2,.2,0,0,0,,", "not fractions"),
        ("180,65,92,110,0,0,0,.44,.25", "far outside"),
        ("180,65,92,110,0,120,0,,", "pitch within"),
        (",,,,5,5,5,,", "x must be a number"),
    ],
)
def test_an_impossible_face_gets_a_message(library, tmp_path, cells, message):
    (library / "faces.csv").write_text(
        f"path,x,y,w,h,yaw,pitch,roll,nose_x,nose_y\nastronaut.jpg,{cells}"
    )
    with pytest.raises(UsageError, match=f"line 2: .*{message}"):
        own_corpus(library / "faces.csv", tmp_path / "work")

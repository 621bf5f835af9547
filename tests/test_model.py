"""Random changes to a library, a drive and a linked folder, with scans and prunes between them."""

import io
import os
import random
import shutil
from itertools import count

import pytest
from helpers import on_both_databases, rows

import indexer


class World:
    def __init__(self, folder, portrait, seed):
        self.rng, self.numbers = random.Random(seed), count()
        self.lib, self.usb, self.linked = (folder / name for name in ("lib", "usb", "linked"))
        self.unplugged, self.portrait = folder / "unplugged", portrait
        for root in (self.lib, self.usb, self.linked):
            root.mkdir()
            (root / "kept.jpg").write_bytes(self.new_content())  # an empty root would be away
        for _ in range(8):
            self.add()

    def new_content(self):
        self.portrait.rotate(self.rng.uniform(-20, 20)).save(buffer := io.BytesIO(), "JPEG")
        return (buffer.getvalue() + str(next(self.numbers)).encode()).ljust(20_000, b" ")

    def roots(self):
        return [root for root in (self.lib, self.usb, self.linked) if root.exists()]

    def any_place(self):
        folder = self.rng.choice(self.roots()) / self.rng.choice(["", "x", "x/y"])
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"{self.rng.randrange(3)}.jpg"

    def any_photo(self):
        found = sorted(file for root in self.roots() for file in root.rglob("?.jpg"))
        return self.rng.choice(found) if found else self.add()

    def add(self):
        (file := self.any_place()).write_bytes(self.new_content())
        return file

    def damage(self):
        self.any_photo().write_text(f"not a photo {next(self.numbers)}")

    def edit(self):
        before = (file := self.any_photo()).stat()
        file.write_bytes(self.new_content())
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def move(self):
        self.any_photo().replace(self.any_place())

    def copy(self):
        self.any_place().write_bytes(self.any_photo().read_bytes())

    def chmod(self):
        self.any_photo().chmod(self.rng.choice([0o600, 0o644]))

    def delete(self):
        self.any_photo().unlink()

    def delete_folder(self):
        shutil.rmtree(self.rng.choice(self.roots()) / "x" / "y", ignore_errors=True)

    def link_or_unlink(self):
        link = self.lib / "ext"
        link.unlink() if link.is_symlink() else link.symlink_to(self.linked)

    def plug_or_unplug(self):
        self.usb.rename(self.unplugged) if self.usb.exists() else self.unplugged.rename(self.usb)

    def change(self):
        changes = (self.add, self.damage, self.edit, self.move, self.move, self.copy, self.chmod)
        self.rng.choice([*changes, self.delete, self.delete_folder, self.link_or_unlink])()


def state(db=None, **filters):
    with indexer.Index(db) as index:
        photos = list(index.photos(faces="0..", **filters))
        return list(index.query(sort="path", **filters)), photos, index.stats(**filters).coverage


@on_both_databases
@pytest.mark.parametrize("seed", range(int(os.environ.get("INDEXER_TEST_SEEDS", 2))))
def test_the_index_equals_a_fresh_scan_and_holds_all_that_is_only_away(tmp_path, astronaut, seed):
    world = World(tmp_path, astronaut.crop((100, 0, 356, 256)).reduce(2), seed)
    roots, rng = [world.lib, world.usb], world.rng
    indexer.scan(roots, workers=1)
    ids, digests_of_ids = {}, {}
    for step in range(8):
        on_usb, pruned_first = rows(under=world.usb), rng.random() < 0.3
        if rng.random() < 0.4:
            world.plug_or_unplug()
        for _ in range(4):
            world.change()
        if pruned_first:
            indexer.prune()
        rng.shuffle(roots)
        indexer.scan(roots, workers=1)
        if rng.random() < 0.3:
            indexer.prune()

        there, fresh = [root for root in roots if root.exists()], tmp_path / f"{step}.db"
        indexer.scan(there, fresh, workers=1)
        assert state(under=there) == state(fresh), step
        if world.usb.exists():
            assert state() == state(fresh), step
        else:
            kept, moved = rows(under=world.usb), {face.digest for face in rows(under=world.lib)}
            assert all(face in kept or face.digest in moved for face in on_usb), step
            assert len(rows()) == len(kept) + len(rows(fresh)), step

        now = {face.digest: face.id for face in rows()}
        if not pruned_first:  # which deletes a moved photo's faces before a scan has found it
            assert all(ids.get(digest, n) == n for digest, n in now.items()), step
        assert all(digests_of_ids.setdefault(n, digest) == digest for digest, n in now.items())
        ids = now

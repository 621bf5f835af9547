"""What the commands that choose faces say about their choice."""

from typing import TYPE_CHECKING

from indexer.cli.filters import Group
from indexer.cli.terminal import counted, say

if TYPE_CHECKING:
    from indexer.retrieval.api import Index
    from indexer.retrieval.sampling import Sample

SHORTFALLS_SHOWN = 12


def with_example_read(index: "Index", filters: Group, order: Group) -> Group:
    """`order`, with its example photo replaced by the pose in it, which is announced."""
    from indexer.retrieval import examples

    if order["like"] is None or order["near"] is not None:
        return order
    found = examples.example_faces(order["like"], index.example_settings(order["like"], **filters))
    number = examples.pick(found, order["face"])
    near = examples.pose_of(found[number - 1])
    others = "" if len(found) == 1 else f" (face {number} of {len(found)}; --face N picks another)"
    say("Nearest to yaw {}°, pitch {}°, roll {}°".format(*near) + others)
    return order | {"like": None, "face": None, "near": near}


def advise(index: "Index", count: int, filters: Group, order: Group | None = None) -> None:
    order = order or {}
    empty, ranked = not count and order.get("limit") != 0, order.get("near") is not None
    if message := index.advice(empty, ranked, order.get("sort"), **filters):
        say(message)


def report_sample(index: "Index", sample: "Sample", count: int, filters: Group) -> None:
    for short in sample.shortfalls[:SHORTFALLS_SHOWN]:
        pitch = "" if short.pitch is None else f", pitch {short.pitch}°"
        held = f"{short.held:,} held" + f", and {short.junk:,} of low quality" * bool(short.junk)
        say(f"Too few around yaw {short.yaw}°{pitch}: {short.wanted:,} wanted, {held}")
    if (more := len(sample.shortfalls) - SHORTFALLS_SHOWN) > 0:
        say(f"... and too few at {counted(more, 'other pose')}")
    if any(short.junk for short in sample.shortfalls):
        say("Faces of low quality are left out. --min-quality X sets the limit.")
    if 0 < len(sample) < count:
        cause = (
            "the index has too few at those poses"
            if sample.shortfalls
            else "no more pass, repeats aside"
        )
        say(f"{counted(len(sample), 'face')} drawn, not {count:,}: {cause}.")
    advise(index, len(sample) + len(sample.shortfalls), filters | {"distinct": True})

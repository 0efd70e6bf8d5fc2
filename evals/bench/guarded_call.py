"""Prints the median seconds of a guarded call on one file, of hashing it with one durable commit, and of a
guarded call on a reader that returns the same bytes."""

import hashlib
import sqlite3
import statistics
import sys
import timeit
from pathlib import Path

import stillgreen

file = Path(sys.argv[1])
content = file.read_bytes()
bare = sqlite3.connect("bare.db", isolation_level=None)
bare.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE IF NOT EXISTS t (x)")


@stillgreen.guarded(stillgreen.observe(file))
def on_file() -> None:
    pass


def baseline() -> None:
    bare.execute("INSERT INTO t VALUES (?)", [hashlib.sha256(file.read_bytes()).hexdigest()])


@stillgreen.guarded(stillgreen.observe("content", reader=lambda: content))
def on_reader() -> None:
    pass


# They take turns of a hundred calls, so that what a call leaves to be written slows its own side.
sides = (on_file, baseline, on_reader)
turns = [[timeit.timeit(side, number=100) / 100 for side in sides] for _ in range(21)]
print(*(statistics.median(side) for side in zip(*turns, strict=True)))

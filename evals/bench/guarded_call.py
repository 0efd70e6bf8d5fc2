"""Prints the median seconds of a guarded call on one file, and of hashing it with one durable commit."""

import hashlib
import sqlite3
import statistics
import sys
import timeit
from pathlib import Path

import stillgreen

file = Path(sys.argv[1])
bare = sqlite3.connect("bare.db", isolation_level=None)
bare.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE IF NOT EXISTS t (x)")


@stillgreen.guarded(stillgreen.observe(file))
def ours() -> None:
    pass


def baseline() -> None:
    bare.execute("INSERT INTO t VALUES (?)", [hashlib.sha256(file.read_bytes()).hexdigest()])


# They take turns of a hundred calls, so that what a call leaves to be written slows its own side.
turns = [[timeit.timeit(side, number=100) / 100 for side in (ours, baseline)] for _ in range(21)]
print(*(statistics.median(side) for side in zip(*turns, strict=True)))

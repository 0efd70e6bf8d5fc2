import asyncio
import contextvars
import dataclasses
import gc
import json
import multiprocessing
import os
import random
import sqlite3
import subprocess
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal
from unittest import mock

from home import Home

import stillgreen


@dataclasses.dataclass
class Row:
    price: Decimal
    note: str = dataclasses.field(repr=False)


class Readers(Home):
    def setUp(self):
        super().setUp()
        self.value = 1
        self.calls = 0
        self.release = threading.Event()
        self.addCleanup(self.release.set)

    def read(self):
        self.calls += 1
        if isinstance(self.value, Exception):
            raise self.value
        if self.value == "hang":
            self.release.wait()
        return self.value

    def test_each_check_calls_the_reader_once_however_the_premise_is_named(self):
        seen = self.client.observe("stock", reader=self.read)
        plan = self.client.decide("plan", "Go", on=self.client.decide("Below", on=seen))
        for premise in (seen, seen.ref, seen.ref[12:20], plan, plan.ref, "decision:plan", "plan"):
            self.value, self.calls = 1, 0
            with self.client.guarded(premise, seen):
                self.value = 2
            self.assertEqual(self.client.check(premise).causes[0].reason, "differs")
            self.assertEqual(self.calls, 2)
        self.assertEqual([alert.state for alert in self.client.stale()], ["STALE_REASONING"] * 2)

    def test_a_premise_is_current_exactly_while_its_value_is_the_one_observed(self):
        values = [None, "None", "null", 1, "1", b"1", True, 1.5, "", [], {}, [1, 2], [2, 1], {"a": None}]
        values += [10**30, 10**30 + 1, date(2026, 1, 1), Row(Decimal(1), "a"), Row(Decimal(1), "b"), {1, 3}]
        chance = random.Random(int(os.environ.get("STILLGREEN_SEED") or 36))
        for first in values:
            self.value = first
            seen = self.client.observe("value", reader=self.read)
            self.assertEqual(seen.value, first)
            for self.value in [*chance.sample(values, 8), first]:
                self.assertEqual(bool(self.client.check(seen)), self.value is first, (first, self.value))

    def test_the_order_of_keys_does_not_count_and_the_value_is_a_copy(self):
        self.value = {"a": [1], 2: "b"}
        seen = self.client.observe("value", reader=self.read)
        self.value["a"].append(2)
        self.assertEqual((seen.value, seen.text), ({"a": [1], 2: "b"}, '{"2":"b","a":[1]}'))
        self.assertFalse(self.client.check(seen))
        self.value = {2: "b", "a": [1]}
        self.assertTrue(self.client.check(seen))

    def test_select_compares_only_its_part_and_the_ledger_keeps_nothing_else(self):
        self.value = {"price": 90, "customer": "very-private"}
        part = self.client.observe("quote", reader=self.read, select="/price")
        self.client.observe("whole", reader=self.read)
        self.value = {"price": 90}
        self.assertTrue(self.client.check(part))
        self.value = {"price": 118}
        (cause,) = self.client.check(part).causes
        self.assertEqual(
            (cause.premise, cause.old_value, cause.new_value), (part.ref, "/price = 90", "/price = 118")
        )
        self.value = {}
        self.assertEqual(self.client.check(part).causes[0].reason, "gone")
        self.assertNotIn("very-private", self.command("dump"))

    def test_a_reader_that_fails_hangs_or_returns_an_opaque_object_is_unverifiable(self):
        seen = self.client.observe("stock", reader=self.read, timeout=0.5)
        for self.value, words in [
            (OSError("password=hunter2hunter2 was refused"), "OSError"),
            (object(), "no JSON form"),
            ("hang", "no answer within 0.5 s"),
        ]:
            checked = self.client.check(seen)
            self.assertEqual(checked.state, "UNVERIFIABLE")
            self.assertIn(words, checked.causes[0].message)
            self.assertRaisesRegex(stillgreen.Blocked, words, self.client.guarded(seen)(self.fail))
            with self.assertRaisesRegex(stillgreen.Error, words):
                self.client.observe("stock", reader=self.read, timeout=0.5)
        self.assertNotIn("hunter2", self.command("dump"))
        self.value = 1
        self.assertTrue(self.client.check(seen))

    def test_the_budget_ends_a_check_whose_readers_hang(self):
        seen = [self.client.observe(name, reader=self.read, timeout="1h") for name in "ab"]
        self.value = "hang"
        with self.assertRaises(stillgreen.Blocked) as raised, self.client.guarded(seen, budget=0.2):
            self.fail("it ran")
        self.assertRegex(str(raised.exception), "UNVERIFIABLE")
        self.assertRegex(str(raised.exception), "no answer within")
        self.assertRegex(str(raised.exception), "budget was spent")

    def test_elsewhere_it_is_unverifiable(self):
        plan = self.client.decide("plan", "Go", on=self.client.observe("stock", reader=self.read))
        ran = subprocess.run(["stillgreen", "check", "plan", "--json"], capture_output=True)
        self.assertEqual(ran.returncode, 3)
        self.assertIn("only the Python process", json.loads(ran.stdout)["causes"][0]["message"])

        def in_child():
            self.client.observe("other", reader=self.read)
            self.assertEqual(self.client.check(plan).state, "UNVERIFIABLE")

        child = multiprocessing.get_context("fork").Process(target=in_child)
        child.start()
        child.join()
        self.assertEqual(child.exitcode, 0)
        self.client.close()
        with stillgreen.Client() as another:
            self.assertTrue(another.check(plan))

    def test_a_guard_that_waits_reads_again_and_records_one_ruling(self):
        answers = iter([1, 2, 2, 2, 1])
        seen = self.client.observe("stock", reader=lambda: next(answers))
        with self.client.guarded(seen, wait=30):
            self.assertEqual(list(answers), [])
        self.assertRaises(stillgreen.Blocked, self.client.guarded(seen, wait=0.2)(self.fail))
        self.assertEqual([each["allowed"] for each in self.audited("policy")], [True, False])

    def test_a_reading_from_before_a_wait_does_not_vouch_after_it(self):
        seen = self.client.observe("stock", reader=self.read)
        file = self.client.observe(self.file)
        self.file.write_text("changed")

        def swap():
            self.value = 2
            threading.Timer(0.5, self.file.write_text, ["staging"]).start()

        threading.Timer(0.2, swap).start()
        self.assertRaises(stillgreen.Blocked, self.client.guarded(seen, file, wait=1.5)(self.fail))

    def test_readers_of_one_name_are_kept_apart_and_may_use_the_package(self):
        stock = [5] * 100

        def work(number):
            fact = self.client.add_fact(f"bin-{number}", "is", "open")
            return self.client.observe(
                "stock", reader=lambda: [stock[number], self.client.check(fact).state], timeout=60
            )

        with ThreadPoolExecutor(100) as pool:
            seen = list(pool.map(work, range(100)))
            stock[::2] = [4] * 50
            self.assertEqual([bool(each) for each in pool.map(self.client.check, seen)], [False, True] * 50)

    def test_a_reader_has_the_callers_context_and_if_need_be_its_thread(self):
        user = contextvars.ContextVar("user")
        user.set("first")
        connection = sqlite3.connect(":memory:")
        self.addCleanup(connection.close)
        connection.row_factory = sqlite3.Row
        connection.execute("CREATE TABLE t AS SELECT 1 AS x")
        lock = threading.RLock()

        def locked():
            with lock:
                return 1

        rows = self.client.observe("rows", reader=lambda: connection.execute("SELECT * FROM t"))
        others = [
            self.client.observe("user", reader=user.get),
            self.client.observe("a", reader=locked, same_thread=True),
        ]
        self.assertEqual((rows.text, rows.value[0]["x"]), ('[{"x":1}]', 1))
        with lock:
            self.assertTrue(self.client.check(rows, others))
        connection.execute("UPDATE t SET x = 2")
        self.assertEqual(self.client.check(rows).state, "STALE_SOURCE")

    def test_readers_take_turns_unless_workers_is_given(self):
        both = threading.Barrier(1)
        seen = [self.client.observe(name, reader=lambda: both.wait() >= 0, timeout=1) for name in "ab"]
        both = threading.Barrier(2)
        self.addCleanup(both.abort)
        self.assertTrue(self.client.check(seen, workers=2))
        self.assertEqual(self.client.check(seen).state, "UNVERIFIABLE")

    def test_an_async_reader_runs_on_its_own_loop_and_is_cancelled_when_it_overruns(self):
        loops, cancelled = [], []

        async def read():
            loops.append(asyncio.get_running_loop())
            try:
                await asyncio.sleep(3600 if self.value == "hang" else 0)
            except asyncio.CancelledError:
                cancelled.append(True)
                raise
            return self.value

        async def main():
            seen = [
                await self.client.aobserve("a", reader=each, timeout=0.5) for each in (read, lambda: read())
            ]
            self.assertTrue(await self.client.acheck(seen))
            self.assertTrue(await asyncio.to_thread(self.client.check, seen))
            self.assertEqual(set(loops), {asyncio.get_running_loop()})
            self.assertTrue(self.client.check(seen))
            self.value = "hang"
            self.assertEqual((await self.client.acheck(seen)).state, "UNVERIFIABLE")
            while len(cancelled) < 2:
                await asyncio.sleep(0.01)
            return seen

        seen = asyncio.run(asyncio.wait_for(main(), 60))
        self.value = 2
        self.assertEqual([cause.reason for cause in self.client.check(seen).causes], ["differs"] * 2)

    def test_a_slow_reader_does_not_stop_the_event_loop(self):
        async def main():
            asyncio.get_running_loop().call_later(0.05, self.release.set)
            return await self.client.aobserve("slow", reader=self.release.wait)

        self.assertIs(asyncio.run(main()).value, True)

    def test_a_reader_is_let_go_only_when_nothing_needs_it(self):
        self.enterContext(mock.patch("stillgreen._readers.MAX_REMEMBERED", 3))
        stillgreen._readers.registry.forget()

        def dropped():
            return 1

        watched = weakref.ref(dropped)
        ref = self.client.observe("dropped", reader=dropped).ref
        del dropped
        guard = self.client.guarded(
            self.client.decide("Go", on=self.client.observe("kept", reader=self.read))
        )
        self.assertTrue(self.client.check(ref))
        for number in range(4):
            self.client.observe(str(number), reader=self.read)
        gc.collect()
        self.assertIsNone(watched())
        self.assertEqual(self.client.check(ref).state, "UNVERIFIABLE")
        with guard as ruling:
            self.assertEqual(ruling.state, "CURRENT")

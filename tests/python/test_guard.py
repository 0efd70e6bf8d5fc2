import asyncio
import inspect
import os
import pickle
import threading
from datetime import timedelta
from pathlib import Path

from home import Home

import stillgreen


class Guard(Home):
    def test_an_action_runs_until_its_file_changes_and_the_block_says_why(self):
        ran = []

        @self.client.guarded(self.plan(), policy="replan")
        def deploy(target):
            ran.append(target)
            return 7

        self.assertEqual(deploy("a"), 7)
        self.file.write_text("production")
        with self.assertRaises(stillgreen.Blocked) as raised:
            deploy("b")
        blocked = pickle.loads(pickle.dumps(raised.exception))
        self.assertEqual((ran, blocked.state, blocked.replan), (["a"], "STALE_REASONING", ("deploy",)))
        self.assertEqual([cause.reason for cause in blocked.causes], ["differs"])
        self.assertIn("deploy.env", str(blocked))
        self.assertEqual([each["allowed"] for each in self.audited("policy")], [True, False])

    def test_each_kind_of_function_keeps_its_kind_and_is_checked_when_it_starts(self):
        guard = self.client.guarded(self.plan())

        @guard
        async def coroutine(state, config=None):
            return state

        @guard
        def generator():
            yield 1

        @guard
        async def stream():
            yield 2

        async def drain(items):
            return [item async for item in items]

        self.assertTrue(inspect.iscoroutinefunction(coroutine))
        self.assertEqual(list(inspect.signature(coroutine).parameters), ["state", "config"])
        self.assertEqual([asyncio.run(coroutine(0)), *generator(), *asyncio.run(drain(stream()))], [0, 1, 2])
        made = [(asyncio.run, coroutine(0)), (list, generator()), (asyncio.run, drain(stream()))]
        self.file.unlink()
        for start, each in made:
            self.assertRaises(stillgreen.Blocked, start, each)

    def test_the_audit_has_how_a_block_ended(self):
        guard = self.client.guarded(self.plan(), action="ship")
        with self.assertRaises(KeyError), guard as outer:
            with guard as inner:
                pass
            raise KeyError
        ends = {each["guard"]: each["exitStatus"] for each in self.audited("exit")}
        self.assertEqual(ends, {outer: 1, inner: 0})
        self.assertEqual(self.audited("start")[0]["action"], "ship")

    def test_premises_may_come_from_the_arguments_and_none_is_a_block(self):
        act = self.client.guarded(lambda plans: plans)(lambda plans: "ran")
        self.assertEqual(act([self.plan()]), "ran")
        self.assertRaises(stillgreen.Blocked, act, [])
        self.assertRaises(stillgreen.Blocked, act, "decision:unknown")

    def test_a_newer_decision_does_not_vouch_for_an_older_one(self):
        old = self.plan()
        self.file.write_text("production")
        new = self.plan()
        self.assertEqual([bool(self.client.check(each)) for each in (old, new)], [False, True])
        self.client.retire(new)
        self.assertFalse(self.client.check(new))

    def test_an_approval_is_for_one_call_with_those_arguments(self):
        refund = self.client.guarded(self.plan(), policy="require-approval")(lambda amount: amount)
        self.file.write_text("changed")
        with self.assertRaises(stillgreen.Blocked) as raised:
            refund(5)
        self.command("approve", raised.exception.approval)
        self.assertRaises(stillgreen.Blocked, refund, 5000)
        self.assertEqual(refund(5), 5)
        self.assertRaises(stillgreen.Blocked, refund, 5)

    def test_warn_runs_and_wait_waits(self):
        plan = self.plan()
        self.file.write_text("changed")
        with self.assertLogs("stillgreen") as logs, self.client.guarded(plan, policy="warn"):
            restore = threading.Timer(0.3, self.file.write_text, ["staging"])
        self.assertIn("deploy.env", logs.output[0])
        restore.start()
        with self.client.guarded(plan, wait=30):
            self.assertEqual(self.file.read_text(), "staging")

    def test_observe_gives_the_very_bytes_and_takes_the_flags_of_the_command(self):
        Path("blob").write_bytes(b"\xff\x00\r\n")
        self.assertEqual(self.client.observe("blob").content, b"\xff\x00\r\n")
        Path("quote.json").write_text('{"price": 1, "at": 1}')
        quote = self.client.observe("quote.json", select=["/price"], max_age=timedelta(minutes=5))
        lock = self.client.observe("lock", absent=True)
        Path("quote.json").write_text('{"price": 1, "at": 2}')
        self.assertTrue(self.client.check(quote, lock))
        Path("lock").touch()
        self.assertEqual(self.client.check(quote, lock).state, "STALE_SOURCE")

    def test_a_relative_path_follows_the_working_folder(self):
        self.plan()
        Path("other").mkdir()
        os.chdir("other")
        self.file.write_text("elsewhere")
        self.assertEqual(self.client.observe(self.file).text, "elsewhere")
        self.assertTrue(self.client.check("decision:deploy"))

    def test_bad_input_is_an_error_that_leaves_the_client_working(self):
        for call, words in [
            (lambda: self.client.observe("missing"), "missing"),
            (lambda: self.client.observe(self.file, colour=True), "--colour"),
            (lambda: self.client.observe("\udc80"), "cannot be sent"),
            (lambda: self.client.decide("a", "x" * (17 << 20), on="lane:a"), "16 MiB"),
            (lambda: self.client.decide("a", "b", on=[]), "premise"),
        ]:
            self.assertRaisesRegex(stillgreen.Error, words, call)
        self.assertTrue(self.client.check(self.plan()))

import asyncio
import inspect
import json
import os
import sqlite3
import uuid
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

from home import Home

import stillgreen


class LedgerCalls:
    """These run against a ledger in a file, in memory and on a server."""

    def test_facts_commits_changes_and_alerts(self):
        redis = self.client.add_fact("Redis", "is-appropriate-for", "rate-limiting", 0.8)
        self.assertEqual((redis.id, redis.confidence), ("69dbc0d1e01b4d35", 0.8))
        version = self.client.add_fact("orders-db", "version", 15)
        chosen = self.client.decide("redis", "Use Redis", on=[redis, version.id])
        self.assertEqual(self.client.changes().added_decisions, (chosen,))
        first = self.client.commit("First")
        self.assertEqual((self.client.stale().state, list(self.client.stale())), ("CURRENT", []))
        self.assertFalse(self.client.changes())

        self.client.retract_fact(redis)
        self.assertEqual((self.client.facts(), self.client.facts("Redis")), ([version], []))
        self.assertEqual(self.client.facts(predicate="version")[0].object, "15")
        self.assertEqual(self.client.changes().removed_facts, (redis,))
        second = self.client.commit("Second")
        self.assertEqual(
            (self.client.log(), self.client.log(1), second.parent), ([second, first], [second], first.id)
        )
        self.assertEqual(self.client.changes(first, second).removed_facts, (redis,))
        self.assertEqual(self.client.changes("HEAD~1", "HEAD").removed_facts, (redis,))
        (alert,) = self.client.stale(since=first)
        self.assertEqual(
            (alert.label, alert.priority, alert.recommendation), ("redis", "high", "update-fact")
        )
        self.assertAlmostEqual(alert.impact, 0.8)
        self.assertEqual(alert.causes[0].path, ("decision:redis", redis.ref))

    def test_a_run_id_marks_every_entry_of_its_run(self):
        run, value = uuid.uuid4(), [1]
        seen = self.client.observe("value", reader=lambda: value, run_id=run)
        plan = self.client.decide("Go", on=[seen, self.file], run_id=run)
        with self.client.guarded(plan, run_id=run):
            value.append(2)
        self.assertRaises(stillgreen.Blocked, self.client.guarded(plan, run_id="other")(self.fail))
        self.assertRaises(stillgreen.Blocked, self.client.decide, "Again", on=seen)
        entries = self.client.audit(run)
        self.assertEqual(
            [each.event for each in entries], ["observation"] * 2 + ["check", "policy", "start", "exit"]
        )
        self.assertEqual({each.run_id for each in entries}, {str(run)})
        self.assertEqual([each.event for each in self.client.audit("other")], ["check", "policy"])
        verified = self.client.verify_audit(head=entries[0].hash)
        self.assertEqual((bool(verified), verified.head), (True, self.client.audit()[-1].hash))
        self.assertFalse(self.client.verify_audit(head="0" * 64))

    def test_status_and_search(self):
        with self.client.monitor("export"):
            pass
        self.assertTrue(self.client.status())
        with self.assertRaises(OSError), self.client.monitor("backup"):
            raise OSError("the vault is full")
        status = self.client.status()
        self.assertEqual((bool(status), status.verdict), (False, "attention"))
        self.assertEqual(
            [(lane.id, lane.outcome) for lane in status.lanes], [("backup", "failed"), ("export", "success")]
        )
        self.assertLessEqual(self.client.status(lane="export").lanes[0].last_success_at, status.as_of)
        self.assertEqual([match.kind for match in self.client.search("vault")], ["run"])
        Path("docs").mkdir()
        Path("docs/vault.md").write_text("# When the vault is full\nPrune it.\n")
        (match,) = self.client.search("full vault", Path("docs"), limit=1)
        self.assertEqual(match.title, "When the vault is full")


class InAFile(LedgerCalls, Home):
    def test_every_call_has_a_coroutine_and_a_shared_form(self):
        calls = {name for name in vars(stillgreen.Client) if name[0] != "_"} - {"close"}
        self.assertLessEqual(calls, set(stillgreen.__all__))
        for name in calls - {"guarded", "monitor"}:
            if not inspect.iscoroutinefunction(getattr(stillgreen, name)):
                self.assertTrue(inspect.iscoroutinefunction(getattr(stillgreen, "a" + name)), name)
        fact = asyncio.run(self.client.aadd_fact("a", "b", {"c": [True, None]}))
        self.assertEqual((asyncio.run(self.client.afacts()), fact.object), ([fact], '{"c":[true,null]}'))

    def test_a_clients_run_id_is_the_default_and_the_command_takes_one_too(self):
        with stillgreen.Client(run_id=7) as client:
            client.check(client.observe(self.file))
        self.command("guard", "absent:lock", "--run-id", "8", "--", "true")
        self.assertEqual([each.run_id for each in self.client.audit()], ["7"] * 2 + ["8"] * 4)
        self.assertEqual(len(self.command("audit", "--run-id", "7").splitlines()), 2)
        for bad in ("", "x" * 513):
            self.assertRaisesRegex(stillgreen.Error, "run id", self.client.check, "absent:lock", run_id=bad)

    def test_an_audit_that_was_edited_is_not_listed_in_silence(self):
        self.client.check(self.client.observe(self.file))
        self.client.close()
        with sqlite3.connect(".local/share/stillgreen/ledger.db") as ledger:
            ledger.execute("UPDATE events SET body = replace(body, 'CURRENT', 'UNVERIFIABLE')")
        ledger.close()
        self.assertFalse(self.client.verify_audit())
        with self.assertLogs("stillgreen") as logs:
            self.client.audit()
        self.assertIn("does not verify", logs.output[0])

    def test_foghorns_export_is_imported_and_a_dash_is_a_files_name(self):
        fact = {"id": "69dbc0d1e01b4d35", "subject": "Redis", "predicate": "is-appropriate-for"}
        fact |= {"object": "rate-limiting", "confidence": 1.0, "recorded_at": 1700000000.0}
        commit = {"id": "a" * 16, "message": "First", "parent_id": None, "timestamp": 1700000001.0}
        commit |= {"fact_ids": [fact["id"]], "decision_ids": []}
        export = {"foghorn_export_version": 1, "facts": [fact], "decisions": [], "commits": [commit]}
        Path("-").write_text(json.dumps(export))
        self.assertEqual(self.client.import_files("-").format, "foghorn")
        self.assertEqual((self.client.facts()[0].subject, self.client.log()[0].message), ("Redis", "First"))


class InMemory(LedgerCalls, Home):
    def setUp(self):
        super().setUp()
        os.environ["STILLGREEN_TO"] = "not a URL"
        self.client = self.enterContext(stillgreen.Client(":memory:"))

    def tearDown(self):
        self.client.close()
        self.assertLessEqual(
            {str(each) for each in Path().rglob("*") if each.is_file()}, {"deploy.env", "docs/vault.md"}
        )

    def test_each_client_has_a_ledger_of_its_own_also_by_the_variable(self):
        self.client.add_fact("a", "b", "c")
        os.environ["STILLGREEN_DB"] = ":memory:"
        with stillgreen.Client() as other:
            self.assertEqual(other.facts(), [])


class Values(Home):
    def definition(self, *arguments, **options):
        ref = self.client.observe(*arguments, **options).ref
        return json.loads(self.command("trust", ref, "--dry-run", "--json"))["definition"]

    def test_a_duration_is_seconds_a_timedelta_or_a_text(self):
        for minute in (60, 60.0, Decimal(60), timedelta(minutes=1), "1m", "60s"):
            made = self.definition(self.file, max_age=minute, timeout=minute)
            self.assertEqual((made["maxAge"], made["timeout"]), ("1m", "1m"))
            plan = self.client.decide("Go", on=self.file, lasts=minute, budget=minute)
            with (
                stillgreen.Client(timeout=minute) as client,
                client.guarded(plan, wait=minute, budget=minute),
            ):
                pass
        self.assertEqual(self.definition(self.file, max_age=0.0001)["maxAge"], "1ms")
        self.assertRaisesRegex(stillgreen.Error, "^max_age: ", self.client.observe, self.file, max_age=-1)

    def test_parameters_and_arguments_keep_their_meaning(self):
        noon = datetime(2100, 1, 2, 12, tzinfo=timezone(timedelta(hours=2)))
        given = [7, 10**30, 0.1, True, Decimal("1.10"), noon, noon.date(), uuid.UUID(int=1), b"\x00\xff"]
        given += [timedelta(days=1), {"a": None}, [1, None, 'a"\\b'], "None", ""]
        made = self.definition("db", "postgres", query="SELECT", param=given, strategy="unverifiable")
        self.assertEqual(
            made["parameters"],
            ["7", str(10**30), "0.1", "true", "1.10", "2100-01-02T12:00:00+02:00", "2100-01-02"]
            + [str(uuid.UUID(int=1)), "\\x00ff", "86400.000000 seconds", '{"a":null}']
            + [r'{"1",NULL,"a\"\\b"}', "None", ""],
        )
        made = self.definition(
            "bank", "mcp", tool="t", arguments={"id": 7, "all": None}, by="ops", until=noon
        )
        self.assertEqual(json.loads(made["arguments"]), {"id": 7, "all": None})
        self.assertEqual(made["until"], "2100-01-02T10:00:00Z")
        self.assertNotIn("absent", self.definition(os.fsencode(self.file), absent=False, select=None))

    def test_none_and_values_with_no_exact_form_are_refused(self):
        client, file = self.client, self.file
        calls = [
            lambda: client.observe(None),
            lambda: client.observe("db", "postgres", query="SELECT $1", param=[None]),
            lambda: client.observe("db", "postgres", query="SELECT $1", param=[object()]),
            lambda: client.observe(file, select=["/a", None]),
            lambda: client.observe(file, ignore=[None]),
            lambda: client.observe(file, absent="no"),
            lambda: client.observe(file, max_age=True),
            lambda: client.observe(file, max_age=-1),
            lambda: client.observe(file, max_age=float("inf")),
            lambda: client.observe(file, max_age=[1, 2]),
            lambda: client.observe(file, by="ops", until=datetime(2100, 1, 1)),
            lambda: client.observe(file, reader="a text"),
            lambda: client.decide(None, on=file),
            lambda: client.decide("label", None, on=file),
            lambda: client.decide("Go", on=[file, None]),
            lambda: client.add_fact("a", "b", None),
            lambda: client.retract_fact(None),
            lambda: client.retire(None),
            lambda: client.commit(None),
            lambda: client.search(None),
            lambda: client.check(None),
            lambda: client.guarded(None),
            lambda: client.guarded("lane:a", wait="soon"),
            lambda: client.guarded(lambda: None)(self.fail)(),
        ]
        for number, call in enumerate(calls):
            with self.subTest(number), self.assertRaises(stillgreen.Error) as raised:
                call()
            self.assertEqual(raised.exception.code, "usage", (number, raised.exception))
        self.assertFalse(Path(".local/share/stillgreen/ledger.db").exists())

    def test_a_metric_is_any_number_and_none_is_not_measured(self):
        with self.client.monitor("job") as run:
            run.metrics.update(cost=Decimal("1.5"), took=timedelta(seconds=2), rows=None)
        self.assertEqual(self.stored("run")[-1]["metrics"], {"cost": 1.5, "took": 2})

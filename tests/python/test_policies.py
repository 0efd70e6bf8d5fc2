import asyncio
import dataclasses
import functools
import pickle
import sqlite3
from pathlib import Path

from home import Home

import stillgreen


class Deciding(Home):
    def test_a_change_while_the_model_thinks_is_a_block_with_its_causes(self):
        for change, reason in [(lambda: self.file.write_text("new"), "differs"), (self.file.unlink, "gone")]:
            seen = self.client.observe(self.file)
            change()
            with self.assertRaises(stillgreen.Blocked) as raised:
                self.client.decide("ship", "Ship it", on=seen)
            blocked = pickle.loads(pickle.dumps(raised.exception))
            self.assertEqual((blocked.state, blocked.code), ("STALE_SOURCE", "premise_not_current"))
            self.assertEqual([(each.premise, each.reason) for each in blocked.causes], [(seen.ref, reason)])
        Path("lock").touch()
        self.assertRaisesRegex(stillgreen.Blocked, "lock", self.client.decide, "Go", on="absent:lock")
        with self.assertRaises(stillgreen.Error) as raised:
            self.client.decide("Go", on="lane:mistyped")
        self.assertEqual(
            (type(raised.exception), raised.exception.code), (stillgreen.Error, "unknown_premise")
        )
        self.assertEqual(self.stored("decision"), [])

    def test_decisions_with_no_label_do_not_replace_each_other(self):
        seen = self.client.observe(self.file)
        made = [self.client.decide("Go", on=seen), self.client.decide(content="Go", on=seen)]
        made.append(self.client.decide(None, "Go", self.file))
        self.assertEqual([each.content for each in made], ["Go"] * 3)
        self.client.retire(made[0])
        self.assertEqual([bool(self.client.check(each)) for each in made], [False, True, True])

    def test_under_warn_and_allow_the_caller_gets_the_state_and_causes(self):
        plan, told = self.plan(), []
        guard = self.client.guarded(plan, policy="allow", on_stale=told.append)
        with guard as ruling:
            self.assertEqual((bool(ruling), ruling.state, ruling.causes, told), (True, "CURRENT", (), []))
        self.file.write_text("changed")
        self.assertEqual(guard(lambda: "ran")(), "ran")
        with self.assertLogs("stillgreen"), self.client.guarded(plan, policy="warn") as ruling:
            told.append(ruling)
        found = [(bool(each), each.state, each.causes[0].reason, each.premises) for each in told]
        self.assertEqual(found, [(False, "STALE_REASONING", "differs", (plan,))] * 2)


class Refreshing(Home):
    def setUp(self):
        super().setUp()
        self.blocks = []

    def replan(self, blocked):
        self.blocks.append(blocked.state)
        seen = self.client.observe(self.file)
        return self.client.decide(seen.text, on=seen)

    def refreshing(self, *premises, refresh=None, **options):
        return self.client.guarded(*premises, policy="refresh", refresh=refresh or self.replan, **options)

    def test_it_plans_again_and_the_next_call_begins_from_the_new_plan(self):
        guard = self.refreshing(self.plan())
        for text, refreshes in [("canary", 1), ("canary", 1), ("staging", 2)]:
            self.file.write_text(text)
            with guard as ruling:
                self.assertEqual([each.content for each in ruling.decisions], [text])
            self.assertEqual(self.blocks, ["STALE_REASONING"] * refreshes)
        self.assertEqual(
            [each["allowed"] for each in self.audited("policy")], [False, True, True, False, True]
        )

    def test_it_gives_up_after_its_count_whether_the_plan_or_the_planning_is_overtaken(self):
        def overtaken_later(blocked):
            plan = self.replan(blocked)
            self.file.write_text(plan.ref)
            return plan

        def overtaken_meanwhile(blocked):
            self.blocks.append(blocked.state)
            seen = self.client.observe(self.file)
            self.file.write_text(seen.ref)
            return self.client.decide("Go", on=seen)

        for refresh in (overtaken_later, overtaken_meanwhile):
            for options, count in [({}, 3), ({"max_refreshes": 1}, 1), ({"max_refreshes": 0}, 0)]:
                self.blocks.clear()
                guard = self.refreshing(self.plan(), refresh=refresh, **options)
                self.file.write_text(self.file.read_text() + "!")
                self.assertRaises(stillgreen.Blocked, guard(self.fail))
                self.assertEqual(len(self.blocks), count)

    def test_a_new_plan_does_not_excuse_the_other_premises(self):
        self.command("report", "backup", "failed")
        Path("lock").touch()
        permission = self.client.add_fact("user", "may", "deploy")
        self.client.retract_fact(permission)
        for other, words in [
            ("lane:backup", "backup"),
            ("backup", "backup"),
            ("absent:lock", "lock"),
            (permission, "each of the 2"),
        ]:
            guard = self.refreshing(self.plan(), other)
            self.file.write_text(self.file.read_text() + "!")
            self.assertRaisesRegex(stillgreen.Blocked, words, guard(self.fail))

    def test_arguments_that_came_from_the_old_plan_are_replaced_or_the_call_stays_blocked(self):
        async def with_arguments(blocked, plan):
            return stillgreen.Arguments(self.replan(blocked))

        async def deploy(plan):
            return plan.content

        plan = self.plan()
        self.file.write_text("canary")
        guard = self.refreshing(lambda plan: plan, refresh=with_arguments)
        self.assertEqual(asyncio.run(guard(deploy)(plan)), "canary")
        self.assertEqual(guard(lambda plan: plan.content)(plan=plan), "canary")
        careless = self.refreshing(lambda plan: plan, refresh=lambda blocked, plan: self.replan(blocked))
        self.assertRaises(stillgreen.Blocked, careless(self.fail), plan)

    def test_deciding_again_under_the_labels_is_enough(self):
        def by_label(blocked):
            self.plan()

        Path("other").write_text("1")
        self.plan()
        self.file.write_text("canary")
        self.assertEqual(self.refreshing("decision:deploy", refresh=by_label)(lambda: "ran")(), "ran")

        def both(blocked=None):
            return self.plan(), self.client.decide("other", "Fine", on=self.client.observe("other"))

        guard = self.refreshing(both(), refresh=both, max_refreshes=1)
        self.file.write_text("production")
        with guard as ruling:
            self.assertEqual([each.label for each in ruling.decisions], ["deploy", "other"])

    def test_the_policy_and_the_function_go_together_and_its_error_passes_through(self):
        plan = self.plan()
        self.assertRaises(stillgreen.Error, self.client.guarded, plan, policy="refresh")
        self.assertRaises(stillgreen.Error, self.client.guarded, plan, refresh=self.replan)
        self.file.unlink()
        self.assertRaises(ZeroDivisionError, self.refreshing(plan, refresh=lambda blocked: 1 / 0)(self.fail))


@dataclasses.dataclass
class Order:
    item: str
    amount: int = dataclasses.field(repr=False)


class Payment:
    def __init__(self, amount, client):
        self.amount = amount
        self.login = "never-shown"
        self.client = client
        self.connection = sqlite3.connect(":memory:")

    def __del__(self):
        self.connection.close()

    def __call__(self):
        return "ran"

    def send(self):
        return "ran"


class Approving(Home):
    def setUp(self):
        super().setUp()
        self.guarded = functools.partial(self.client.guarded, self.plan(), policy="require-approval")
        self.file.write_text("changed")

    def approved(self, call):
        with self.assertRaises(stillgreen.Blocked) as raised:
            call()
        return self.client.approve(raised.exception.approval).action

    def test_an_approval_covers_no_other_amount_wherever_the_amount_is(self):
        guard, guarded, client = self.guarded(), self.guarded, self.client
        pay = guard(lambda what: "ran")

        def captured(amount):
            return guard(lambda: amount and "ran")()

        def in_a_block(amount):
            with guarded(action=f"pay {amount}"):
                return "ran"

        calls = {
            "an argument": pay,
            "hidden from repr": lambda amount: pay(Order("bolts", amount)),
            "nested": lambda amount: pay({"orders": [Order("bolts", amount)]}),
            "a plain object": lambda amount: pay(Payment(amount, client)),
            "a default": lambda amount: guard(lambda what=amount: "ran")(),
            "a captured variable": captured,
            "a captured text": lambda amount: captured(str(amount)),
            "a callback": lambda amount: pay(lambda: amount),
            "a partial": lambda amount: guard(functools.partial(lambda what: "ran", amount))(),
            "a method": lambda amount: guard(Payment(amount, client).send)(),
            "a callable object": lambda amount: guard(Payment(amount, client))(),
            "a block": in_a_block,
            "described": guarded(action=lambda amount: f"send {amount}")(lambda amount: "ran"),
        }
        for name, call in calls.items():
            with self.subTest(name):
                self.approved(functools.partial(call, 5))
                self.assertRaises(stillgreen.Blocked, call, 5_000_000)
                self.assertEqual(call(5), "ran")
                self.assertRaises(stillgreen.Blocked, call, 5)

    def test_the_approver_sees_names_and_amounts_and_no_secret(self):
        limit, login = 9, "never-shown"

        @self.guarded(action="pay")
        def pay(self, account, password, options, currency="EUR"):
            return limit, login

        shown = self.approved(
            lambda: pay(Payment(5, None), "ops", "hunter2", {"to": "b", "token": "hunter2"})
        )
        for words in ("pay ", "limit=9", "Payment(amount=5)", "account=ops", "currency=EUR", '{"to": "b"'):
            self.assertIn(words, shown)
        self.assertNotRegex(self.command("dump"), "hunter2|never-shown")

    def test_an_action_that_cannot_be_shown_is_refused(self):
        with self.assertRaisesRegex(stillgreen.Error, "action="), self.guarded():
            self.fail("it ran")
        self.assertRaisesRegex(stillgreen.Error, "iterator", self.guarded()(self.fail), iter([5]))
        self.assertEqual(self.client.approvals(), [])

    def test_requests_are_listed_and_denied_and_an_empty_id_answers_none(self):
        pay = self.guarded(action="pay")(lambda amount: amount)
        self.assertRaises(stillgreen.Blocked, pay, 5)
        (request,) = self.client.approvals()
        self.assertEqual((request.stage, request.action, len(request.causes)), ("pending", "pay amount=5", 1))
        for nothing in (None, ""):
            self.assertRaises(stillgreen.Error, self.client.approve, nothing)
        self.assertEqual(self.client.deny(request).stage, "denied")
        self.assertRaises(stillgreen.Blocked, pay, 5)
        self.assertIsNotNone(self.client.approve(self.client.approvals()[0], lasts=60).until.tzinfo)
        self.assertEqual(pay(amount=5), 5)

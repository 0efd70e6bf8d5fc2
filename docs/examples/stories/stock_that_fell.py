"""Somebody else takes the stock before the reservation is made. The agent then plans again."""

import stillgreen

ledger = stillgreen.Client(":memory:")
stock = {"bolts": 12, "nuts": 40}
nuts = ledger.decide("Reserve 10 nuts", on=ledger.observe("nuts", reader=lambda: stock["nuts"]))


def plan(blocked: stillgreen.Blocked | None = None) -> stillgreen.Decision:
    if blocked:
        print("blocked:", blocked.state, blocked.causes[0].message)
    seen = ledger.observe("bolts", reader=lambda: stock["bolts"])
    return ledger.decide(f"Reserve {min(seen.value, 10)} bolts", on=seen)


guard = ledger.guarded(plan(), policy="refresh", refresh=plan)
for left in (12, 3):
    stock["bolts"] = left
    with guard as ruling:
        print("ran:", ruling.decisions[0].content)
print("the nuts:", ledger.check(nuts).state)

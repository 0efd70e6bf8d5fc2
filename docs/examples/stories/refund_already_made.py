"""The premise is that there is no row, and another worker adds one."""

import sqlite3

import stillgreen

ledger = stillgreen.Client(":memory:")
shop = sqlite3.connect(":memory:")
shop.execute("CREATE TABLE refunds (purchase)")


def plan(purchase: int) -> stillgreen.Decision:
    query = "SELECT * FROM refunds WHERE purchase = ?"
    refunds = ledger.observe(f"refunds of {purchase}", reader=lambda: shop.execute(query, [purchase]))
    assert refunds.value == []
    return ledger.decide(f"Refund purchase {purchase}", on=refunds)


@ledger.guarded(lambda decision: decision)
def refund(decision: stillgreen.Decision) -> None:
    print("ran:", decision.content)


first, second = plan(17), plan(18)
refund(first)
shop.execute("INSERT INTO refunds VALUES (17)")
try:
    refund(first)
except stillgreen.Blocked as blocked:
    print("blocked:", blocked.state, blocked.causes[0].message)
print("the other purchase:", ledger.check(second).state)

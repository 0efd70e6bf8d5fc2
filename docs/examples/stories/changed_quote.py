"""A new price blocks the order. A new timestamp beside the same price does not."""

import stillgreen

ledger = stillgreen.Client(":memory:")
quotes = {"steel": {"price": 90, "served": 1}, "copper": {"price": 310, "served": 1}}


def plan(metal: str) -> stillgreen.Decision:
    quote = ledger.observe(metal, reader=lambda: quotes[metal], select="/price")
    return ledger.decide(f"Order {metal} at {quote.value['price']}", on=quote)


@ledger.guarded(lambda decision: decision)
def order(decision: stillgreen.Decision) -> None:
    print("ran:", decision.content)


steel, copper = plan("steel"), plan("copper")
order(steel)
quotes.update(steel={"price": 118, "served": 2}, copper={"price": 310, "served": 2})
try:
    order(steel)
except stillgreen.Blocked as blocked:
    print("blocked:", blocked.state, blocked.causes[0].message)
print("the copper:", ledger.check(copper).state)

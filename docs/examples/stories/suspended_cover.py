"""A fact changes with no retraction, two decisions below the payout."""

import stillgreen

ledger = stillgreen.Client(":memory:")
covered = ledger.decide("covered", "The loss is covered", on=ledger.add_fact("policy-7", "cover", "active"))
renewal = ledger.decide("renewal", "Renew", on=ledger.add_fact("policy-8", "cover", "active"))


@ledger.guarded(ledger.decide("payout", "Pay the claim", on=covered))
def pay_out() -> None:
    print("ran: the claim is paid")


pay_out()
ledger.add_fact("policy-7", "cover", "suspended")
try:
    pay_out()
except stillgreen.Blocked as blocked:
    print("blocked:", blocked.state, blocked.causes[0].message)
print("the other policy:", ledger.check(renewal).state)

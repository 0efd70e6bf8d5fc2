"""An account is frozen between the approval of a payment and the payment."""

import sqlite3

import stillgreen

ledger = stillgreen.Client(":memory:")
bank = sqlite3.connect(":memory:")
bank.executescript("CREATE TABLE accounts (id, state); INSERT INTO accounts VALUES (1, 'open'), (2, 'open')")


def plan(account: int) -> stillgreen.Decision:
    query = "SELECT state FROM accounts WHERE id = ?"
    seen = ledger.observe(f"account {account}", reader=lambda: bank.execute(query, [account]).fetchone())
    return ledger.decide(f"Pay, since account {account} is {seen.value[0]}", on=seen)


@ledger.guarded(lambda decision: decision)
def pay(decision: stillgreen.Decision) -> None:
    print("ran:", decision.content)


first, second = plan(1), plan(2)
pay(first)
bank.execute("UPDATE accounts SET state = 'frozen' WHERE id = 1")
try:
    pay(first)
except stillgreen.Blocked as blocked:
    print("blocked:", blocked.state, blocked.causes[0].message)
print("the other account:", ledger.check(second).state)

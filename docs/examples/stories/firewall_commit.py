"""A commit to the rules blocks their roll-out. A commit to the README blocks nothing."""

import subprocess
import tempfile
from pathlib import Path

import stillgreen

ledger = stillgreen.Client(":memory:")
folder = tempfile.TemporaryDirectory()
infra = Path(folder.name)
git = ["git", "-C", folder.name, "-c", "user.name=Example", "-c", "user.email=example@example.com"]
subprocess.run([*git, "init", "-q", "-b", "main"], check=True)


def commit(name: str, text: str) -> None:
    (infra / name).write_text(text)
    subprocess.run([*git, "add", name], check=True)
    subprocess.run([*git, "commit", "-qm", text], check=True)


commit("firewall", "allow 443")
commit("dns", "www")
dns = ledger.decide("The zone was reviewed", on=ledger.observe(infra / "dns", "git"))


@ledger.guarded(ledger.decide("The rules were reviewed", on=ledger.observe(infra / "firewall", "git")))
def roll_out() -> None:
    print("ran: the rules are rolled out")


commit("README", "How to add a rule")
roll_out()
commit("firewall", "allow 443, 22")
try:
    roll_out()
except stillgreen.Blocked as blocked:
    print("blocked:", blocked.state, blocked.causes[0].message)
print("the zone:", ledger.check(dns).state)
folder.cleanup()

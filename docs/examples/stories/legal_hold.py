"""A hold arrives as a new file after the deletion was planned."""

import tempfile
from pathlib import Path

import stillgreen

ledger = stillgreen.Client(":memory:")
folder = tempfile.TemporaryDirectory()
for site in ("north", "south"):
    holds = Path(folder.name, site)
    holds.mkdir()
    ledger.decide(f"delete-{site}", "There is no hold", on=ledger.observe(holds))


@ledger.guarded(lambda site: f"decision:delete-{site}")
def delete(site: str) -> None:
    print("ran: the records are deleted at", site)


delete("north")
Path(folder.name, "north", "case-204").write_text("Keep everything.")
try:
    delete("north")
except stillgreen.Blocked as blocked:
    print("blocked:", blocked.state, blocked.causes[0].message)
print("the other site:", ledger.check("decision:delete-south").state)
folder.cleanup()

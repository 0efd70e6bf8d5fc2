"""An edited policy undoes the finding that cited it and the report on top, and no other."""

import tempfile
from pathlib import Path

import stillgreen

ledger = stillgreen.Client(":memory:")
folder = tempfile.TemporaryDirectory()
findings = {}
for topic, text in {"access": "Two approvers.", "backup": "Nightly.", "retention": "Keep 30 days."}.items():
    policy = Path(folder.name, f"{topic}.md")
    policy.write_text(text)
    findings[topic] = ledger.decide(topic, "It complies", on=ledger.observe(policy))


@ledger.guarded(ledger.decide("report", "All comply", on=findings.values()))
def publish() -> None:
    print("ran: the report is published")


publish()
Path(folder.name, "retention.md").write_text("Keep 90 days.")
try:
    publish()
except stillgreen.Blocked as blocked:
    print("blocked:", blocked.state, blocked.causes[0].message)
print("the other findings:", ledger.check(findings["access"], findings["backup"]).state)
folder.cleanup()

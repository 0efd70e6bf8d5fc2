"""Block an action whose evidence has moved, tell which decisions went stale, and report a job's runs.

The functions here share one `Client`, which follows $STILLGREEN_SERVER, $STILLGREEN_DB and $STILLGREEN_SCOPE.
"""

from ._answers import (
    Alert,
    Approval,
    AuditEntry,
    Changes,
    Commit,
    Imported,
    Lane,
    Match,
    Staleness,
    Status,
    Verification,
)
from ._client import Client
from ._guard import Arguments, Guard
from ._monitor import Monitor, Run
from ._results import Blocked, Cause, Check, Decision, Error, Fact, Observation, Premise, Ruling

__all__ = [
    "Alert",
    "Approval",
    "Arguments",
    "AuditEntry",
    "Blocked",
    "Cause",
    "Changes",
    "Check",
    "Client",
    "Commit",
    "Decision",
    "Error",
    "Fact",
    "Guard",
    "Imported",
    "Lane",
    "Match",
    "Monitor",
    "Observation",
    "Premise",
    "Ruling",
    "Run",
    "Staleness",
    "Status",
    "Verification",
    "aadd_fact",
    "aapprovals",
    "aapprove",
    "aaudit",
    "achanges",
    "acheck",
    "acommit",
    "add_fact",
    "adecide",
    "adeny",
    "afacts",
    "aimport_files",
    "alog",
    "aobserve",
    "approvals",
    "approve",
    "aretire",
    "aretract_fact",
    "asearch",
    "astale",
    "astatus",
    "audit",
    "averify_audit",
    "changes",
    "check",
    "commit",
    "decide",
    "deny",
    "facts",
    "guarded",
    "import_files",
    "log",
    "monitor",
    "observe",
    "retire",
    "retract_fact",
    "search",
    "stale",
    "status",
    "verify_audit",
]

_shared = Client()

observe = _shared.observe
aobserve = _shared.aobserve
decide = _shared.decide
adecide = _shared.adecide
retire = _shared.retire
aretire = _shared.aretire
check = _shared.check
acheck = _shared.acheck
add_fact = _shared.add_fact
aadd_fact = _shared.aadd_fact
retract_fact = _shared.retract_fact
aretract_fact = _shared.aretract_fact
facts = _shared.facts
afacts = _shared.afacts
commit = _shared.commit
acommit = _shared.acommit
log = _shared.log
alog = _shared.alog
changes = _shared.changes
achanges = _shared.achanges
stale = _shared.stale
astale = _shared.astale
approvals = _shared.approvals
aapprovals = _shared.aapprovals
approve = _shared.approve
aapprove = _shared.aapprove
deny = _shared.deny
adeny = _shared.adeny
audit = _shared.audit
aaudit = _shared.aaudit
verify_audit = _shared.verify_audit
averify_audit = _shared.averify_audit
status = _shared.status
astatus = _shared.astatus
search = _shared.search
asearch = _shared.asearch
import_files = _shared.import_files
aimport_files = _shared.aimport_files
guarded = _shared.guarded
monitor = _shared.monitor

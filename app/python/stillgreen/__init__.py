"""Block an action whose evidence has moved, and report a job's runs.

The functions here share one `Client`, which follows $STILLGREEN_SERVER, $STILLGREEN_DB and $STILLGREEN_SCOPE.
"""

from ._client import Client
from ._guard import Guard
from ._monitor import Monitor, Run
from ._results import Blocked, Cause, Check, Decision, Error, Observation, Premise

__all__ = [
    "Blocked",
    "Cause",
    "Check",
    "Client",
    "Decision",
    "Error",
    "Guard",
    "Monitor",
    "Observation",
    "Premise",
    "Run",
    "acheck",
    "adecide",
    "aobserve",
    "aretire",
    "check",
    "decide",
    "guarded",
    "monitor",
    "observe",
    "retire",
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
guarded = _shared.guarded
monitor = _shared.monitor

"""What the ledger says when it is asked. Where a result has `details`, that is the command's whole JSON."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from ._results import (
    Cause,
    Decision,
    Fact,
    Json,
    State,
    causes_in,
    decision_in,
    fact_in,
    optional_time_in,
    time_in,
)


@dataclass(frozen=True)
class Commit:
    id: str
    message: str
    parent: str | None
    at: datetime


def commit_in(entry: Json) -> Commit:
    return Commit(entry["id"], entry["message"], entry["parent"], time_in(entry["at"]))


@dataclass(frozen=True)
class Changes:
    """It is true if anything was added or removed."""

    added_facts: tuple[Fact, ...]
    removed_facts: tuple[Fact, ...]
    added_decisions: tuple[Decision, ...]
    removed_decisions: tuple[Decision, ...]

    def __bool__(self) -> bool:
        return any((self.added_facts, self.removed_facts, self.added_decisions, self.removed_decisions))


def changes_in(answer: Json) -> Changes:
    added, removed = answer["added"], answer["removed"]
    return Changes(
        tuple(map(fact_in, added["facts"])),
        tuple(map(fact_in, removed["facts"])),
        tuple(map(decision_in, added["decisions"])),
        tuple(map(decision_in, removed["decisions"])),
    )


@dataclass(frozen=True)
class Alert:
    """A decision that is stale or cannot be verified. `impact` is from 0 to 1."""

    label: str
    content: str
    state: State
    impact: float
    priority: Literal["low", "medium", "high", "critical"]
    recommendation: Literal["verify", "update-fact", "re-evaluate", "archive"]
    advice: str
    causes: tuple[Cause, ...]


@dataclass(frozen=True)
class Staleness:
    """It behaves as the list of its alerts, greatest impact first.

    `state` is the worst of all decisions, also of those that `since` leaves out. With no decisions it is
    UNVERIFIABLE.
    """

    state: State
    headline: str
    decisions: int
    alerts: tuple[Alert, ...]

    def __iter__(self) -> Iterator[Alert]:
        return iter(self.alerts)

    def __len__(self) -> int:
        return len(self.alerts)

    def __getitem__(self, index: int) -> Alert:
        return self.alerts[index]


def _alert_in(alert: Json) -> Alert:
    keys = ("label", "content", "state", "impact", "priority", "recommendation", "advice")
    return Alert(**{key: alert[key] for key in keys}, causes=causes_in(alert))


def staleness_in(answer: Json) -> Staleness:
    alerts = tuple(map(_alert_in, answer["alerts"]))
    return Staleness(answer["state"], answer["headline"], answer["decisions"], alerts)


@dataclass(frozen=True)
class Approval:
    """A request to let one action run although its premises do not hold. `by` is who answered it."""

    id: str
    stage: Literal["pending", "granted", "used", "denied"]
    action: str
    folder: str
    causes: tuple[str, ...]
    asked_by: str | None
    by: str | None
    until: datetime | None


def approval_in(entry: Json) -> Approval:
    return Approval(
        entry["id"],
        entry["stage"],
        entry["action"],
        entry["folder"],
        tuple(entry["causes"]),
        entry.get("askedBy"),
        entry.get("by"),
        optional_time_in(entry.get("until")),
    )


@dataclass(frozen=True)
class AuditEntry:
    number: int
    at: datetime
    event: str
    run_id: str | None
    details: Json = field(hash=False)
    hash: str


def audit_entry_in(entry: Json) -> AuditEntry:
    details = entry["details"]
    return AuditEntry(
        entry["number"], time_in(entry["at"]), entry["event"], details.get("runId"), details, entry["hash"]
    )


@dataclass(frozen=True)
class Verification:
    """It is true only if the audit's chain is intact. Keep `head` elsewhere, to show a cut tail later."""

    entries: int
    head: str | None
    fault: str | None

    def __bool__(self) -> bool:
        return self.fault is None


@dataclass(frozen=True)
class Lane:
    id: str
    label: str
    state: str
    reason: str
    detail: str
    running: bool
    outcome: str | None
    due_at: datetime | None
    next_due_at: datetime | None
    last_success_at: datetime | None
    details: Json = field(repr=False, compare=False)


def _lane_in(lane: Json) -> Lane:
    return Lane(
        **{key: lane[key] for key in ("id", "label", "state", "reason", "detail", "running", "outcome")},
        due_at=optional_time_in(lane["dueAt"]),
        next_due_at=optional_time_in(lane["nextDueAt"]),
        last_success_at=optional_time_in(lane["lastSuccessAt"]),
        details=lane,
    )


@dataclass(frozen=True)
class Status:
    """It is true only if `verdict`, the governed answer, is `healthy`. The lanes in trouble come first."""

    verdict: str
    naive_verdict: str
    headline: str
    as_of: datetime
    holds_until: datetime | None
    why: tuple[str, ...]
    cautions: tuple[str, ...]
    lanes: tuple[Lane, ...]
    details: Json = field(repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.verdict == "healthy"


def status_in(answer: Json) -> Status:
    return Status(
        answer["governedVerdict"],
        answer["naiveVerdict"],
        answer["headline"],
        time_in(answer["asOf"]),
        optional_time_in(answer["holdsUntil"]),
        tuple(answer["why"]),
        tuple(caution["message"] for caution in answer["cautions"]),
        tuple(map(_lane_in, answer["lanes"])),
        answer,
    )


@dataclass(frozen=True)
class Match:
    """A page, a record or a run that a search found. `state` says whether it is still valid."""

    id: str
    kind: str
    title: str
    summary: str
    excerpt: str
    owner: str
    score: float
    state: str
    file: str | None
    line: int | None
    details: Json = field(repr=False, compare=False)


def match_in(match: Json) -> Match:
    keys = ("id", "kind", "title", "summary", "excerpt", "owner", "score", "state", "file", "line")
    return Match(**{key: match[key] for key in keys}, details=match)


@dataclass(frozen=True)
class Imported:
    """`stored` counts those of the `events` that the ledger did not have yet."""

    format: str
    events: int
    stored: int
    details: Json = field(repr=False, compare=False)

"""Premises, and what a check of them returns and raises."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

Json = dict[str, Any]
Path = str | os.PathLike[str]
State = Literal["CURRENT", "STALE_SOURCE", "STALE_REASONING", "UNVERIFIABLE"]


class Error(Exception):
    """A call was refused or got no answer. `code` is as in the command's JSON, or `unavailable`."""

    def __init__(self, message: str, code: str = "unavailable") -> None:
        super().__init__(message)
        self.code = code


def time_in(text: str) -> datetime:
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


def optional_time_in(text: str | None) -> datetime | None:
    return None if text is None else time_in(text)


@dataclass(frozen=True)
class Observation:
    """`content` is the very bytes that were fingerprinted, so plan from it and not from a second read.

    `value` is a copy of what the reader returned, if the source has a reader.
    """

    ref: str
    content: bytes = field(repr=False)
    value: Any = field(default=None, repr=False, compare=False)

    @property
    def text(self) -> str:
        """The content, which has to be UTF-8."""
        return self.content.decode("utf-8-sig")


@dataclass(frozen=True)
class Decision:
    """`ref` names this very version, so that a later decision under the label cannot vouch for it."""

    ref: str
    label: str
    content: str = field(default="", compare=False)
    premises: tuple[str, ...] = field(default=(), compare=False)


def decision_in(entry: Json) -> Decision:
    ref = entry.get("ref") or f"decision:{entry['label']}@{entry['id']}"
    return Decision(ref, entry["label"], entry["content"], tuple(entry["premises"]))


@dataclass(frozen=True)
class Fact:
    id: str
    subject: str
    predicate: str
    object: str
    confidence: float = 1

    @property
    def ref(self) -> str:
        return f"fact:{self.id}"


def fact_in(entry: Json) -> Fact:
    return Fact(entry["id"], entry["subject"], entry["predicate"], entry["object"], entry["confidence"])


Premise = Path | Observation | Decision | Fact
"""A text is a reference as the command takes it, such as `lane:backup`. A path object is `file:PATH`."""

Premises = Premise | Iterable[Premise]


def reference(premise: Premise) -> str:
    if isinstance(premise, str):
        return premise
    if isinstance(premise, Observation | Decision | Fact):
        return premise.ref
    if isinstance(premise, os.PathLike):
        return f"file:{os.fspath(premise)}"
    found = "None" if premise is None else f"a value of type {type(premise).__name__}"
    raise Error(f"expected an observation, a decision, a fact or a reference, found {found}", "usage")


def by_reference(premises: Premises | Iterable[Premises]) -> dict[str, Premise]:
    """One premise or any nesting of them, in order, each once."""
    if isinstance(premises, (str, Decision, Observation, bytes)) or not isinstance(premises, Iterable):
        return {reference(premises): premises}
    return {ref: premise for each in premises for ref, premise in by_reference(each).items()}


@dataclass(frozen=True)
class Cause:
    """Why a premise does not hold. `details` has every key of the command's JSON."""

    reason: str
    message: str
    details: Json = field(repr=False, compare=False)

    @property
    def premise(self) -> str | None:
        """The reference of the premise at the root of the trouble. None if no check could be made."""
        return self.details.get("premise")

    @property
    def path(self) -> tuple[str, ...]:
        """The references from what was checked down to that premise."""
        return tuple(self.details.get("path", ()))

    @property
    def old_value(self) -> str | None:
        return self.details.get("oldValue")

    @property
    def new_value(self) -> str | None:
        return self.details.get("newValue")

    @property
    def changed_at(self) -> datetime | None:
        return optional_time_in(self.details.get("changedAt"))


def causes_in(answer: Json) -> tuple[Cause, ...]:
    causes = [Cause(each["reason"], each["message"], each) for each in answer.get("causes", ())]
    if failure := answer.get("error"):
        causes.append(Cause("error", failure["message"], failure))
    return tuple(causes)


@dataclass(frozen=True)
class Check:
    """It is true only if `state` is CURRENT."""

    state: State
    causes: tuple[Cause, ...] = ()

    def __bool__(self) -> bool:
        return self.state == "CURRENT"


def check_in(answer: Json) -> Check:
    return Check(answer["state"], causes_in(answer))


class Ruling(str):
    """What the guard found when it let an action run. As text, it is the ruling's id in the audit.

    It is true only if `state` is CURRENT. `premises` are those that were checked, after any refresh.
    """

    state: State
    causes: tuple[Cause, ...]
    premises: tuple[Premise, ...]

    @property
    def decisions(self) -> tuple[Decision, ...]:
        """Those of the premises that are decisions."""
        return tuple(each for each in self.premises if isinstance(each, Decision))

    def __bool__(self) -> bool:
        return self.state == "CURRENT"


def ruling_in(answer: Json, premises: Iterable[Premise]) -> Ruling:
    ruling = Ruling(answer["ruling"])
    ruling.state, ruling.causes, ruling.premises = answer["state"], causes_in(answer), tuple(premises)
    return ruling


class Blocked(Error):
    """An action did not run, or a decision was not made, since a premise is stale or unverifiable.

    `replan` has the labels of the decisions to make again, and `approval` the id for `approve`. Each is set
    only under its policy.
    """

    def __init__(
        self,
        action: str,
        check: Check,
        replan: tuple[str, ...] = (),
        approval: str | None = None,
        code: str = "blocked",
    ) -> None:
        super().__init__(f"blocked {action}: {in_words(check)}", code)
        self.action = action
        self.state = check.state
        self.causes = check.causes
        self.replan = replan
        self.approval = approval

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets it travel back from a pool of processes."""
        check = Check(self.state, self.causes)
        return type(self), (self.action, check, self.replan, self.approval, self.code)


def in_words(check: Check | Ruling) -> str:
    return "\n  - ".join([check.state, *(cause.message for cause in check.causes)])

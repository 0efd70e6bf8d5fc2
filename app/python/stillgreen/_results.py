"""What the calls return and raise."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


class Error(Exception):
    """A call was refused or got no answer. `code` is as in the command's JSON, or `unavailable`."""

    def __init__(self, message: str, code: str = "unavailable") -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Observation:
    """`content` is the very bytes that were fingerprinted, so plan from it and not from a second read."""

    ref: str
    content: bytes = field(repr=False)

    @property
    def text(self) -> str:
        """The content, which has to be UTF-8."""
        return self.content.decode("utf-8-sig")


@dataclass(frozen=True)
class Decision:
    """`ref` names this very version, so that a later decision under the label cannot vouch for it."""

    ref: str
    label: str


Premise = str | Observation | Decision
"""A text is a reference as the command takes it, such as `lane:backup`."""


def references(premises: Premise | Iterable[Premise]) -> list[str]:
    several = [premises] if isinstance(premises, Premise) else premises
    return [each if isinstance(each, str) else each.ref for each in several]


@dataclass(frozen=True)
class Cause:
    """Why a premise does not hold. `details` has every key of the command's JSON."""

    reason: str
    message: str
    details: Json = field(repr=False, compare=False)


@dataclass(frozen=True)
class Check:
    """It is true only if `state` is CURRENT."""

    state: str
    causes: tuple[Cause, ...] = ()

    def __bool__(self) -> bool:
        return self.state == "CURRENT"


def check_in(answer: Json) -> Check:
    causes = [Cause(each["reason"], each["message"], each) for each in answer.get("causes", ())]
    if failure := answer.get("error"):
        causes.append(Cause("error", failure["message"], failure))
    return Check(answer["state"], tuple(causes))


class Blocked(Error):
    """The action did not run, since its premises are stale or could not be checked.

    `replan` has the labels of the decisions to make again, and `approval` the id for `stillgreen approve`.
    Each is set only under its policy.
    """

    def __init__(
        self, action: str, check: Check, replan: tuple[str, ...] = (), approval: str | None = None
    ) -> None:
        super().__init__(f"blocked {action}: {in_words(check)}", "blocked")
        self.action = action
        self.state = check.state
        self.causes = check.causes
        self.replan = replan
        self.approval = approval

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets it travel back from a pool of processes."""
        return type(self), (self.action, Check(self.state, self.causes), self.replan, self.approval)


def in_words(check: Check) -> str:
    return "\n  - ".join([check.state, *(cause.message for cause in check.causes)])

"""Runs an action only while its premises hold."""

import logging
from collections.abc import Callable, Iterable
from typing import Literal

from ._bridge import Bridge
from ._results import Blocked, Cause, Check, Error, Premise, check_in, in_words, references
from ._steps import Steps
from ._wrapper import Use, Wrapper, exit_status

Policy = Literal["block", "replan", "require-approval", "warn", "allow"]
Premises = Premise | Iterable[Premise]

log = logging.getLogger("stillgreen")


class Guard(Wrapper[str]):
    """Made by `guarded`. Entering it gives the id of its ruling in the audit."""

    def __init__(
        self,
        bridge: Bridge,
        premises: Iterable[Premises | Callable[..., Premises]],
        policy: Policy,
        wait: float,
        action: str | None,
    ) -> None:
        super().__init__()
        self._bridge = bridge
        self._premises = [each if callable(each) else references(each) for each in premises]
        self._policy = policy
        self._wait = wait
        self._action = action

    def _begin(self, use: Use) -> Steps[str]:
        action = [self._action or use.name]
        if self._policy == "require-approval":
            # An approval is for these arguments alone.
            action += [*map(repr, use.args), *(f"{key}={value!r}" for key, value in use.kwargs.items())]
        values = {"REF": self._references(use), "--policy": [self._policy]}
        if self._wait:
            values["--wait"] = [as_duration(self._wait)]
        try:
            ruling = yield self._bridge.ask("guard", {"values": values, "action": action}, wait=self._wait)
        except Error as error:
            cause = Cause("error", str(error), {"code": error.code})
            raise Blocked(action[0], Check("UNVERIFIABLE", (cause,))) from error
        if ruling["allowed"] is not True:
            raise Blocked(action[0], check_in(ruling), tuple(ruling["replan"]), ruling["approvalId"])
        if self._policy == "warn" and ruling["state"] != "CURRENT":
            log.warning("running %s: %s", action[0], in_words(check_in(ruling)))
        return str(ruling["ruling"])

    def _references(self, use: Use) -> list[str]:
        found: list[str] = []
        for each in self._premises:
            found += references(each(*use.args, **use.kwargs)) if callable(each) else each
        return found

    def _end(self, state: str, error: BaseException | None) -> Steps[None]:
        try:
            self._bridge.tell({"ended": state, "exitStatus": exit_status(error)})
        except Error as failure:
            log.warning("the action's end is not in the audit: %s", failure)
        yield from ()


def as_duration(seconds: float) -> str:
    return f"{round(seconds * 1000)}ms"

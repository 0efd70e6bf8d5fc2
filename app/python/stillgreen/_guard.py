"""Runs an action only while its premises hold."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from ._actions import described
from ._bridge import Bridge
from ._readers import Bounds, ask_with_readers
from ._results import (
    Blocked,
    Cause,
    Check,
    Decision,
    Error,
    Json,
    Premise,
    Premises,
    Ruling,
    by_reference,
    check_in,
    in_words,
    ruling_in,
)
from ._steps import Callback, Steps
from ._values import flags, items_in, text_of
from ._wrapper import Use, Wrapper, exit_status

Policy = Literal["block", "replan", "refresh", "require-approval", "warn", "allow"]

log = logging.getLogger("stillgreen")


class Arguments:
    """What a `refresh` function returns to have the guarded function called with other arguments."""

    def __init__(self, /, *args: Any, **kwargs: Any) -> None:
        self.args = args
        self.kwargs = kwargs


@dataclass(frozen=True)
class Terms:
    """The arguments of `guarded`, apart from the premises."""

    policy: Policy
    bounds: Bounds
    action: str | Callable[..., str] | None
    refresh: Callable[..., Any] | None
    max_refreshes: int
    on_stale: Callable[[Ruling], object] | None
    this_slot: bool
    run_id: str | None


class Guard(Wrapper[Ruling]):
    """Made by `guarded`. Entering it gives the `Ruling`."""

    def __init__(
        self, bridge: Bridge, premises: Iterable[Premises | Callable[..., Premises]], terms: Terms
    ) -> None:
        super().__init__()
        if (terms.policy == "refresh") != (terms.refresh is not None):
            raise Error("policy='refresh' and a `refresh` function go together", "usage")
        if not isinstance(terms.max_refreshes, int) or terms.max_refreshes < 0:
            raise Error(f"max_refreshes: expected a count, found {terms.max_refreshes!r}", "usage")
        self._bridge = bridge
        self._terms = terms
        self._functions = [each for each in premises if callable(each)]
        self._fixed = by_reference(each for each in premises if not callable(each))
        self._flags = flags(
            policy="replan" if terms.policy == "refresh" else terms.policy,
            wait=terms.bounds.wait or None,
            budget=terms.bounds.budget,
            workers=terms.bounds.workers,
            this_slot=terms.this_slot or None,
            run_id=terms.run_id,
        )

    def _begin(self, use: Use) -> Steps[Ruling]:
        fixed = self._fixed
        refreshes = iter(range(self._terms.max_refreshes if self._terms.refresh else 0))
        while True:
            premises = fixed
            for function in self._functions:
                premises = premises | by_reference(function(*use.args, **use.kwargs))
            name, answer = yield from self._rule(use, list(premises))
            if answer["allowed"] is True:
                break
            blocked = Blocked(name, check_in(answer), tuple(answer["replan"]), answer["approvalId"])
            if "error" in answer:
                raise blocked
            planned = yield from self._plan_again(use, blocked, refreshes)
            before, fixed = fixed, _replaced(fixed, _broken(list(premises), answer), planned, blocked)
            if before.keys() - fixed.keys():
                # The next call begins from the new plan, as does whatever else `refresh` has changed.
                self._fixed = fixed
        ruling = ruling_in(answer, premises.values())
        if not ruling:
            yield from self._tell_of_staleness(name, ruling)
        return ruling

    def _rule(self, use: Use, references: list[str]) -> Steps[tuple[str, Json]]:
        """The action's name, and the ruling on it."""
        request = {"values": {"REF": references, **self._flags}, **self._action_of(use)}
        name = request["action"][0]
        try:
            answer, _ = yield from ask_with_readers(
                self._bridge, "guard", request, references, self._terms.bounds
            )
        except Error as error:
            cause = Cause("error", str(error), {"code": error.code})
            raise Blocked(name, Check("UNVERIFIABLE", (cause,))) from error
        return name, answer

    def _action_of(self, use: Use) -> Json:
        action = self._terms.action
        if callable(action):
            return {"action": [text_of("action", action(*use.args, **use.kwargs))]}
        name = text_of("action", action) if action else use.name
        if self._terms.policy != "require-approval":
            return {"action": [name]}
        if use.function is not None:
            words, state = described(use.function, use.args, use.kwargs)
            return {"action": [name, *words], "actionState": state}
        if not action:
            raise Error(
                "a `with` block that requires approval has to say what it does, as in "
                "action=f'pay {amount}', or one approval would cover any amount",
                "usage",
            )
        return {"action": [name]}

    def _plan_again(self, use: Use, blocked: Blocked, refreshes: Iterable[int]) -> Steps[dict[str, Premise]]:
        """Returns the premises that `refresh` gives, and puts any arguments that it gives into `use`."""
        for _ in refreshes:
            assert self._terms.refresh is not None
            try:
                planned = yield Callback(partial(self._terms.refresh, blocked, *use.args, **use.kwargs))
            except Blocked as again:
                blocked = again  # Its evidence changed while it planned.
                continue
            items = [] if planned is None else items_in(planned)
            for each in items:
                if isinstance(each, Arguments):
                    use.args, use.kwargs = each.args, each.kwargs
            return by_reference(each for each in items if not isinstance(each, Arguments))
        raise blocked

    def _tell_of_staleness(self, name: str, ruling: Ruling) -> Steps[None]:
        if self._terms.policy == "warn":
            log.warning("running %s: %s", name, in_words(ruling))
        if self._terms.on_stale is not None:
            try:
                yield Callback(partial(self._terms.on_stale, ruling))
            except BaseException as error:
                self._record_end(ruling, error)
                raise

    def _end(self, state: Ruling, error: BaseException | None) -> Steps[None]:
        self._record_end(state, error)
        yield from ()

    def _record_end(self, ruling: Ruling, error: BaseException | None) -> None:
        try:
            self._bridge.tell(
                {"ended": ruling, "exitStatus": exit_status(error), "runId": self._terms.run_id}
            )
        except Error as failure:
            log.warning("the action's end is not in the audit: %s", failure)


def _broken(references: list[str], ruling: Json) -> list[str]:
    """Those of `references` that did not hold, except lanes and locks, which no new plan can replace."""
    checked = ruling["references"]
    if len(checked) != len(references):
        return []  # Two references name one premise, so the two lists cannot be matched up.
    return [
        ref
        for ref, each in zip(references, checked, strict=True)
        if each["state"] != "CURRENT" and not each["reference"].startswith(("lane:", "absent:"))
    ]


def _replaced(
    fixed: dict[str, Premise], broken: list[str], planned: dict[str, Premise], blocked: Blocked
) -> dict[str, Premise]:
    """`fixed`, with `planned` in place of the broken ones. No premise is dropped without a replacement."""
    new = [ref for ref in planned if ref not in fixed]
    if not new:
        return fixed
    labels = [f"decision:{each.label}" for each in planned.values() if isinstance(each, Decision)]
    dropped = [
        ref for ref in fixed if ref not in planned and (ref in broken or ref.rpartition("@")[0] in labels)
    ]
    if len(new) < len(dropped):
        message = f"`refresh` has to return a premise for each of the {len(dropped)} that it replaces"
        raise Blocked(blocked.action, Check(blocked.state, (*blocked.causes, Cause("error", message, {}))))
    premises: dict[str, Premise] = {}
    for ref, premise in fixed.items():
        premises |= planned if ref in dropped else {ref: premise}
    return premises | planned

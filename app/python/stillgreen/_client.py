"""The calls, each as a function and as a coroutine."""

import base64
import os
from collections.abc import Callable, Iterable
from datetime import timedelta

from ._bridge import Bridge
from ._guard import Guard, Policy, Premises, as_duration
from ._monitor import Monitor
from ._results import Check, Decision, Error, Observation, Premise, check_in, references
from ._steps import Steps, arun, run

Path = str | os.PathLike[str]
Option = Path | bool | int | timedelta | Iterable[str] | None


def _flags(options: dict[str, Option]) -> dict[str, list[str]]:
    """`max_age="10m"` becomes `--max-age 10m`."""
    return {
        "--" + name.replace("_", "-"): _texts(value)
        for name, value in options.items()
        if value is not None and value is not False
    }


def _texts(value: Option) -> list[str]:
    if isinstance(value, timedelta):
        return [as_duration(value.total_seconds())]
    if isinstance(value, str | os.PathLike):
        return [os.fspath(value)]
    return [str(each) for each in value] if isinstance(value, Iterable) else [str(value)]


class Client:
    """Keeps one `stillgreen` process, which any number of threads and tasks may share.

    `db`, `server`, `ca_file` and `scope` are the command's flags. With neither `db` nor `server` it follows
    $STILLGREEN_SERVER, else $STILLGREEN_DB. A call that has no answer after `timeout` seconds fails.
    """

    def __init__(
        self,
        db: Path | None = None,
        *,
        server: str | None = None,
        ca_file: Path | None = None,
        scope: str | None = None,
        program: Path = "stillgreen",
        timeout: float = 60,
    ) -> None:
        if db is not None and server is not None:
            raise Error("`db` and `server` do not go together", "usage")
        command = [os.fspath(program), "bridge"]
        if server is not None:
            command.append(f"--server={server}")
        if ca_file is not None:
            command.append(f"--ca-file={os.path.abspath(ca_file)}")
        if db is not None:
            command.append(f"--db={db if '://' in os.fspath(db) else os.path.abspath(db)}")
        if scope is not None:
            command.append(f"--scope={scope}")
        self._bridge = Bridge(command, timeout)

    def close(self) -> None:
        """Ends the process. A later call starts another."""
        self._bridge.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def observe(self, target: Path, probe: str | None = None, **options: Option) -> Observation:
        """Reads a source and keeps its fingerprint.

        `probe` is by default `http` for a URL, and otherwise `file`. The options are the flags of
        `stillgreen observe`, as `select=["/price"], max_age="10m"`.
        """
        return run(self._observe(target, probe, options))

    async def aobserve(self, target: Path, probe: str | None = None, **options: Option) -> Observation:
        return await arun(self._observe(target, probe, options))

    def decide(
        self, label: str, content: str, on: Premises, lasts: str | timedelta | None = None
    ) -> Decision:
        """Records a decision, which retires by itself after `lasts`. Each premise has to hold now."""
        return run(self._decide(label, content, on, lasts))

    async def adecide(
        self, label: str, content: str, on: Premises, lasts: str | timedelta | None = None
    ) -> Decision:
        return await arun(self._decide(label, content, on, lasts))

    def retire(self, label: str | Decision) -> None:
        """Ends a decision."""
        run(self._retire(label))

    async def aretire(self, label: str | Decision) -> None:
        await arun(self._retire(label))

    def check(self, *premises: Premise) -> Check:
        """Whether the premises hold now, with all that they rest on."""
        return run(self._check(premises))

    async def acheck(self, *premises: Premise) -> Check:
        return await arun(self._check(premises))

    def guarded(
        self,
        *premises: Premises | Callable[..., Premises],
        policy: Policy = "block",
        wait: float = 0,
        action: str | None = None,
    ) -> Guard:
        """A decorator or a context manager that raises `Blocked` unless the premises hold just then.

        A function among the premises is given the arguments of each call, and returns that call's. They may
        take `wait` seconds to come to hold. `action` is the name in the audit, by default the function's.
        """
        return Guard(self._bridge, premises, policy, wait, action)

    def monitor(self, lane: str, *, to: str | None = None, ca_file: Path | None = None) -> Monitor:
        """A decorator or a context manager that reports a run, which fails if an exception leaves it.

        The run goes to the server whose ping URL is `to`, else to the client's `db`, else to $STILLGREEN_TO,
        else to the usual ledger. `ca_file` is a CA bundle for verifying the server. A report that cannot be
        delivered at once is logged, and goes on being tried after this program has ended.
        """
        destination = {"to": to, "caFile": os.path.abspath(ca_file) if ca_file else None}
        return Monitor(
            self._bridge, lane, {key: text for key, text in destination.items() if text is not None}
        )

    def _observe(self, target: Path, probe: str | None, options: dict[str, Option]) -> Steps[Observation]:
        name = os.fspath(target)
        probe = probe or ("http" if name.startswith(("http://", "https://")) else "file")
        values = {"PROBE": [probe], "TARGET": [name], **_flags({"print": True, **options})}
        seen = yield self._bridge.ask("observe", {"values": values})
        text = seen.get("content")
        content = base64.b64decode(seen.get("contentBase64", "")) if text is None else text.encode()
        return Observation(f"observation:{seen['id']}", content)

    def _decide(self, label: str, content: str, on: Premises, lasts: Option) -> Steps[Decision]:
        values = {"LABEL": [label], "CONTENT": [content], **_flags({"on": references(on), "for": lasts})}
        made = yield self._bridge.ask("decide", {"values": values})
        return Decision(made["ref"], label)

    def _retire(self, label: str | Decision) -> Steps[None]:
        yield self._bridge.ask("retire", {"values": {"LABEL": [getattr(label, "label", label)]}})

    def _check(self, premises: Iterable[Premise]) -> Steps[Check]:
        return check_in((yield self._bridge.ask("check", {"values": {"REF": references(premises)}})))

"""The calls. Each `blocking` one has a coroutine beside it, whose name begins with `a`."""

import base64
import contextlib
import copy
import logging
import os
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

from ._answers import (
    Approval,
    AuditEntry,
    Changes,
    Commit,
    Imported,
    Match,
    Staleness,
    Status,
    Verification,
    approval_in,
    audit_entry_in,
    changes_in,
    commit_in,
    match_in,
    staleness_in,
    status_in,
)
from ._bridge import Bridge
from ._guard import Guard, Policy, Terms
from ._monitor import Monitor
from ._readers import READER_SECONDS, Bounds, Reader, ask_with_readers, read_first, registry
from ._results import (
    Blocked,
    Check,
    Decision,
    Error,
    Fact,
    Json,
    Observation,
    Path,
    Premises,
    Ruling,
    by_reference,
    check_in,
    decision_in,
    fact_in,
)
from ._steps import Steps, asynchronous, blocking
from ._values import Duration, flags, positional, refusal, seconds_in, text_of

logger = logging.getLogger("stillgreen")

Names = str | Iterable[str] | None

_NOT_GIVEN: Any = object()


def _bounds(budget: Duration | None, workers: int | None, wait: Duration | None = None) -> Bounds:
    if workers is not None and not isinstance(workers, int):
        raise refusal("workers", "a count", workers)
    return Bounds(
        None if budget is None else seconds_in("budget", budget), workers, seconds_in("wait", wait or 0)
    )


def _id_of(name: str, value: Fact | Commit | Approval | str | None) -> str:
    """An empty id is refused, because to the command it would mean that none was given."""
    text = value.id if isinstance(value, Fact | Commit | Approval) else text_of(name, value)
    if not text:
        raise Error(f"{name}: the id is empty", "usage")
    return text


def _logged(answer: Json) -> Json:
    for remark in answer.pop("remarks", ()):
        logger.warning("%s", remark)
    return answer


class Client:
    """Keeps one `stillgreen` process, which any number of threads and tasks may share.

    `db`, `server`, `ca_file`, `scope` and `run_id` are the command's flags. With neither `db` nor `server` it
    follows $STILLGREEN_SERVER, else $STILLGREEN_DB. The ledger ":memory:" lasts until `close`, for tests. A
    call that has no answer after `timeout` fails.
    """

    def __init__(
        self,
        db: Path | None = None,
        *,
        server: str | None = None,
        ca_file: Path | None = None,
        scope: str | None = None,
        run_id: object = None,
        program: Path = "stillgreen",
        timeout: Duration = 60,
    ) -> None:
        if db is not None and server is not None:
            raise Error("`db` and `server` do not go together", "usage")
        command = [os.fspath(program), "bridge"]
        if server is not None:
            command.append(f"--server={server}")
        if ca_file is not None:
            command.append(f"--ca-file={os.path.abspath(ca_file)}")
        if db is not None:
            is_path = db != ":memory:" and "://" not in os.fspath(db)
            command.append(f"--db={os.path.abspath(db) if is_path else db}")
        if scope is not None:
            command.append(f"--scope={text_of('scope', scope)}")
        self._bridge = Bridge(command, seconds_in("timeout", timeout))
        self._run_id = run_id

    def close(self) -> None:
        """Ends the process. A later call starts another."""
        self._bridge.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @blocking
    def observe(
        self,
        target: Path,
        probe: str | None = None,
        *,
        reader: Callable[[], Any] | None = None,
        same_thread: bool = False,
        timeout: Duration | None = None,
        run_id: object = None,
        **options: object,
    ) -> Steps[Observation]:
        """Reads a source and keeps its fingerprint.

        `probe` is by default `http` for a URL, and otherwise `file`. The options are the flags of
        `stillgreen observe`, as `select=["/price"], max_age=600`.

        With a `reader`, `target` is only a name. The reader takes no arguments, may be async, and returns
        bytes, text or data. Each check in this process calls it again, in another thread unless
        `same_thread`. In any other process the observation is unverifiable.
        """
        seconds = READER_SECONDS if timeout is None else seconds_in("timeout", timeout)
        name = os.fsdecode(target) if isinstance(target, bytes) else text_of("target", target)
        values = flags(timeout=timeout, run_id=self._run(run_id), **options)
        if reader is not None:
            if probe is not None or not callable(reader):
                raise Error("`reader` is a function, and takes the place of `probe`", "usage")
            selects = bool(values.get("--select") or values.get("--version"))
            values |= positional(probe="python", target=name)
            return (yield from self._observe_by(Reader(reader, seconds, same_thread, selects), name, values))
        probe = probe or ("http" if name.startswith(("http://", "https://")) else "file")
        values = flags(print=True) | values | positional(probe=probe, target=name)
        seen = yield self._bridge.ask("observe", {"values": values}, wait=0 if timeout is None else seconds)
        text = seen.get("content")
        content = base64.b64decode(seen.get("contentBase64", "")) if text is None else text.encode()
        return Observation(f"observation:{seen['id']}", content)

    @blocking
    def decide(
        self,
        label: str | None = None,
        content: str = _NOT_GIVEN,
        on: Premises = (),
        lasts: Duration | None = None,
        *,
        budget: Duration | None = None,
        workers: int | None = None,
        run_id: object = None,
    ) -> Steps[Decision]:
        """Records a decision, which retires by itself after `lasts`. Raises `Blocked` unless `on` holds now.

        `decide("Ship it", on=...)` makes a decision that nothing replaces.
        `decide("ship", "Ship it", on=...)` replaces the one with the label `ship`.
        """
        if content is _NOT_GIVEN:
            values = positional(content=label)
        else:
            values = positional(content=content) | ({} if label is None else positional(label=label))
        references = list(by_reference(on))
        values |= flags(on=references, for_=lasts, budget=budget, workers=workers, run_id=self._run(run_id))
        made, readers = yield from ask_with_readers(
            self._bridge, "decide", {"values": values}, references, _bounds(budget, workers)
        )
        if "refused" in made:
            what = f"the decision {(values.get('LABEL') or values['CONTENT'])[0][:80]!r}"
            raise Blocked(what, check_in(made["refused"]), code="premise_not_current")
        decision = decision_in(_logged(made))
        registry.keep(decision, readers)
        return decision

    @blocking
    def retire(self, label: str | Decision | Observation) -> Steps[None]:
        """Ends a decision, or retracts an observation."""
        name = label.ref if isinstance(label, Observation) else getattr(label, "label", label)
        yield from self._ask("retire", positional(label=name))

    @blocking
    def check(
        self,
        *premises: Premises,
        budget: Duration | None = None,
        workers: int | None = None,
        this_slot: bool = False,
        run_id: object = None,
    ) -> Steps[Check]:
        """Whether the premises hold now, with all that they rest on."""
        references = list(by_reference(premises))
        values = flags(budget=budget, workers=workers, this_slot=this_slot, run_id=self._run(run_id))
        answer, _ = yield from ask_with_readers(
            self._bridge,
            "check",
            {"values": {"REF": references, **values}},
            references,
            _bounds(budget, workers),
        )
        return check_in(_logged(answer))

    def guarded(
        self,
        *premises: Premises | Callable[..., Premises],
        policy: Policy = "block",
        wait: Duration = 0,
        action: str | Callable[..., str] | None = None,
        budget: Duration | None = None,
        workers: int | None = None,
        this_slot: bool = False,
        refresh: Callable[..., Any] | None = None,
        max_refreshes: int = 3,
        on_stale: Callable[[Ruling], object] | None = None,
        run_id: object = None,
    ) -> Guard:
        """A decorator or a context manager that raises `Blocked` unless the premises hold just then.

        A function among the premises is given the arguments of each call, and returns that call's. They may
        take `wait` to come to hold, and each check may take `budget`. `action` is the name in the audit, by
        default the function's. It may be a function of the call's arguments too.

        Under `policy="refresh"`, a block calls `refresh(blocked, *args, **kwargs)`, at most `max_refreshes`
        times. It returns a premise for each that broke, or `Arguments` for the call, or both in a list.

        `on_stale` is given the `Ruling` before an action runs on premises that do not hold.
        """
        bounds = _bounds(budget, workers, wait)
        terms = Terms(policy, bounds, action, refresh, max_refreshes, on_stale, this_slot, self._run(run_id))
        return Guard(self._bridge, premises, terms)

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

    @blocking
    def add_fact(
        self, subject: object, predicate: str, object: object, confidence: float = 1, *, also: bool = False
    ) -> Steps[Fact]:
        """Records a fact, which replaces the other values of its subject and predicate unless `also`."""
        values = positional(subject=subject, predicate=predicate, object=object)
        return fact_in((yield from self._ask("fact add", values | flags(confidence=confidence, also=also))))

    @blocking
    def retract_fact(self, fact: Fact | str) -> Steps[None]:
        """Says that a fact no longer holds."""
        yield from self._ask("fact retract", positional(id=_id_of("fact", fact)))

    @blocking
    def facts(self, subject: object = None, predicate: str | None = None) -> Steps[list[Fact]]:
        """The live facts, oldest first."""
        given = {"subject": subject, "predicate": predicate}
        values = positional(**{name: value for name, value in given.items() if value is not None})
        return [fact_in(each) for each in (yield from self._ask("fact list", values))["facts"]]

    @blocking
    def commit(self, message: str) -> Steps[Commit]:
        """Names the changes to facts and decisions since the last commit. They took effect at once."""
        return commit_in((yield from self._ask("commit", flags(message=text_of("message", message)))))

    @blocking
    def log(self, limit: int | None = None) -> Steps[list[Commit]]:
        """The commits, newest first."""
        return [commit_in(each) for each in (yield from self._ask("log", flags(limit=limit)))["commits"]]

    @blocking
    def changes(self, since: Commit | str | None = None, to: Commit | str | None = None) -> Steps[Changes]:
        """What was added and removed between two commits: by default since the last, and up to now."""
        given = {"from": since, "to": to}
        values = positional(**{name: _id_of(name, each) for name, each in given.items() if each is not None})
        return changes_in((yield from self._ask("changes", values)))

    @blocking
    def stale(
        self,
        since: Commit | str | None = None,
        *,
        offline: bool = False,
        budget: Duration | None = None,
        workers: int | None = None,
        run_id: object = None,
    ) -> Steps[Staleness]:
        """The decisions that no longer hold or cannot be verified, or those that ceased to after a commit."""
        commit = None if since is None else _id_of("since", since)
        values = flags(
            since=commit, offline=offline, budget=budget, workers=workers, run_id=self._run(run_id)
        )
        answer, _ = yield from ask_with_readers(
            self._bridge, "stale", {"values": values}, (), _bounds(budget, workers)
        )
        return staleness_in(_logged(answer))

    @blocking
    def approvals(self) -> Steps[list[Approval]]:
        """The requests that wait for an answer, oldest first."""
        return [approval_in(each) for each in (yield from self._ask("approve", {}))["pending"]]

    @blocking
    def approve(self, request: Approval | str, lasts: Duration | None = None) -> Steps[Approval]:
        """Lets a blocked action run once within `lasts`, by default 15 minutes."""
        values = positional(id=_id_of("request", request)) | flags(for_=lasts)
        return approval_in((yield from self._ask("approve", values)))

    @blocking
    def deny(self, request: Approval | str) -> Steps[Approval]:
        """Refuses a request. The action stays blocked."""
        values = positional(id=_id_of("request", request)) | flags(deny=True)
        return approval_in((yield from self._ask("approve", values)))

    @blocking
    def audit(self, run_id: object = None) -> Steps[list[AuditEntry]]:
        """The audit's entries, oldest first: all of them, or those of one run."""
        answer = yield from self._ask("audit", flags(run_id=None if run_id is None else self._run(run_id)))
        return [audit_entry_in(each) for each in answer["entries"]]

    @blocking
    def verify_audit(self, head: str | None = None) -> Steps[Verification]:
        """Checks the audit's hash chain, and that it still holds an earlier `head`."""
        answer = yield from self._ask("audit", flags(verify=True, head=head))
        return Verification(answer["entries"], answer["head"], answer["fault"])

    @blocking
    def status(
        self,
        *files: Path,
        lane: Names = None,
        tag: Names = None,
        owner: Names = None,
        as_of: datetime | str | None = None,
        **options: object,
    ) -> Steps[Status]:
        """Whether the lanes are healthy, in the ledger or in `files`. The options are the command's flags."""
        values = flags(lane=lane, tag=tag, owner=owner, as_of=as_of, **options)
        return status_in((yield from self._ask("status", values | _files(files))))

    @blocking
    def search(
        self, query: str, within: Path | None = None, *, limit: int | None = None, **options: object
    ) -> Steps[list[Match]]:
        """The best matches in the ledger, or `within` a folder or a file, with the current ones first."""
        values = positional(query=query) | flags(in_=within and _path(within), limit=limit, **options)
        return [match_in(each) for each in (yield from self._ask("search", values))["matches"]]

    @blocking
    def import_files(self, *files: Path, **options: object) -> Steps[Imported]:
        """Stores what the files hold, such as foghorn's database or export: all of it, or nothing."""
        answer = yield from self._ask("import", _files(files) | flags(**options))
        return Imported(answer["format"], answer["events"], answer["stored"], answer)

    aobserve = asynchronous(observe)
    adecide = asynchronous(decide)
    aretire = asynchronous(retire)
    acheck = asynchronous(check)
    aadd_fact = asynchronous(add_fact)
    aretract_fact = asynchronous(retract_fact)
    afacts = asynchronous(facts)
    acommit = asynchronous(commit)
    alog = asynchronous(log)
    achanges = asynchronous(changes)
    astale = asynchronous(stale)
    aapprovals = asynchronous(approvals)
    aapprove = asynchronous(approve)
    adeny = asynchronous(deny)
    aaudit = asynchronous(audit)
    averify_audit = asynchronous(verify_audit)
    astatus = asynchronous(status)
    asearch = asynchronous(search)
    aimport_files = asynchronous(import_files)

    def _run(self, run_id: object) -> str | None:
        chosen = self._run_id if run_id is None else run_id
        return None if chosen is None else text_of("run_id", chosen)

    def _ask(self, command: str, values: Json) -> Steps[Json]:
        return _logged((yield self._bridge.ask(command, {"values": values})))

    def _observe_by(self, reader: Reader, name: str, values: Json) -> Steps[Observation]:
        reading = yield from read_first(reader)
        if "error" in reading.sent:
            raise Error(f"{name} cannot be observed: {reading.sent['error']}", "probe") from reading.error
        # The reader may have returned the very object that it watches, which goes on changing.
        with contextlib.suppress(Exception):
            reading.value = copy.deepcopy(reading.value)
        while True:
            seen = yield self._bridge.ask("observe", {"values": values, "reading": reading.sent})
            if registry.claim(seen["id"], reader):
                break
        observation = Observation(f"observation:{seen['id']}", reading.content, reading.value)
        registry.keep(observation, [reader])
        return observation


def _path(path: Path) -> str:
    """To the command `-` is standard input, which here carries the requests."""
    text = text_of("path", path)
    return "./-" if text == "-" else text


def _files(files: Iterable[Path]) -> Json:
    return {"FILE": [_path(each) for each in files]}

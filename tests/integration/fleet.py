"""Plays a fleet of jobs and a webhook's receiver: fleet.py WEBHOOK_PORT PING_URL...

It appends what it sees to files in the current folder, a line each:

- acknowledged: the `rid` of each ping that got a 2xx;
- failed: the lane of each failure that got a 2xx;
- alerts: the kind, lane and reason of each change that the webhook received.

Once a file named `stop` exists, only the punctual jobs and the webhook go on. It ends after 15 minutes.
"""

import http.client
import http.server
import itertools
import json
import sys
import threading
import time
import urllib.request
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

PING_URLS = sys.argv[2:]
PUNCTUAL_LANES = 10
PERIOD = 5.0


def note(file: str, line: str) -> None:
    with open(file, "a") as lines:
        lines.write(line + "\n")


def ping(url: str) -> bool:
    try:
        with urllib.request.urlopen(url, timeout=10):
            return True
    except (OSError, http.client.HTTPException):
        return False


def in_background(work: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def until_stopped(pause: float) -> Iterator[int]:
    for turn in itertools.count():
        if Path("stop").exists():
            return
        yield turn
        time.sleep(pause)


def stream(url: str) -> None:
    for _ in until_stopped(0.02):
        rid = str(uuid.uuid4())
        if ping(f"{url}/stream?rid={rid}"):
            note("acknowledged", rid)


def fail(number: int) -> None:
    """Reports one failure, and tries each server in turn until one has taken it."""
    rid = uuid.uuid4()
    for attempt in itertools.count(number):
        if ping(f"{PING_URLS[attempt % len(PING_URLS)]}/failing-{number}/fail?create=1&rid={rid}"):
            note("failed", f"failing-{number}")
            return
        time.sleep(2)


def keep_time() -> None:
    """Pings each punctual lane once a period. A ping that is refused is not sent again."""
    began = time.monotonic()
    for turn in itertools.count():
        time.sleep(max(0, began + turn * PERIOD / PUNCTUAL_LANES - time.monotonic()))
        in_background(ping, f"{PING_URLS[turn % len(PING_URLS)]}/punctual-{turn % PUNCTUAL_LANES}")


def report_until_stopped() -> None:
    jobs = [in_background(stream, url) for url in PING_URLS * 2]
    jobs += [in_background(fail, number) for number in until_stopped(1)]
    for job in jobs:
        job.join()
    Path("stopped").touch()


class Webhook(http.server.BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        for change in json.loads(self.rfile.read(int(self.headers["Content-Length"])))["changes"]:
            note("alerts", f"{change['kind']} {change['lane']} {change['reason']}")
        self.send_response(204)
        self.end_headers()


in_background(http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Webhook).serve_forever)
in_background(keep_time)
in_background(report_until_stopped)
time.sleep(15 * 60)

"""Compares a lane's due times between two instants with those that its scheduler predicts.

Usage: same_times.py LANE FROM TO, with the scheduler's times on standard input. Every due time must be among
them. The scheduler may have more only within two hours of a clock change, where it is not sure to run them.
"""

import json
import subprocess
import sys
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo


def ask(*arguments):
    return json.loads(subprocess.run(["stillgreen", *arguments, "--json"], stdout=subprocess.PIPE).stdout)


def between(texts, start, end):
    times = (datetime.fromisoformat(text.strip()).replace(microsecond=0) for text in texts)
    return {time for time in times if datetime.fromisoformat(start) < time < datetime.fromisoformat(end)}


def is_near_clock_change(time, zone):
    margin = timedelta(hours=2)
    return (time - margin).astimezone(zone).utcoffset() != (time + margin).astimezone(zone).utcoffset()


lane, start, end = sys.argv[1:]
zone = ZoneInfo(ask("lane", "show", lane)["settings"]["tz"]["value"])
theirs = between(sys.stdin, start, end)
ours = between(ask("schedule", lane, "--after", start, "--count", "1000")["times"], start, end)
lacking = {time for time in theirs - ours if not is_near_clock_change(time, zone)}
if ours - theirs or lacking:
    sys.exit(
        f"{lane}: only we have {sorted(map(str, ours - theirs))}, and we lack {sorted(map(str, lacking))}"
    )
print(f"    {lane}, from {start}: {len(ours)} of {len(theirs)} times")

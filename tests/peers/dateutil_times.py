"""The times of RFC 5545 recurrences, by dateutil.

Each line of input has a zone, two Unix times and a recurrence, with tabs between. Each line of
output has the recurrence's Unix times after the first and before the second.
"""

import sys
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr


def answer(question: str) -> str:
    name, after, before, text = question.split("\t")
    zone = ZoneInfo(name)
    margin = timedelta(hours=3)
    first = datetime.fromtimestamp(int(after), zone).replace(tzinfo=None) - margin
    last = datetime.fromtimestamp(int(before), zone).replace(tzinfo=None) + margin
    readings = rrulestr(text).between(first, last)
    # With fold 0, Python places a skipped or a repeated reading as RFC 5545 does.
    times = {int(reading.replace(tzinfo=zone).timestamp()) for reading in readings}
    return " ".join(str(time) for time in sorted(times) if int(after) < time < int(before))


if __name__ == "__main__":
    for line in sys.stdin:
        print(answer(line.rstrip("\n")) or "none")

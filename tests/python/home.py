import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import stillgreen


class Home(unittest.TestCase):
    """Each test has a folder of its own, which is also its home, and a client of the ledger there."""

    def setUp(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        kept = {
            key: value for key, value in os.environ.items() if not key.startswith(("XDG_", "STILLGREEN_"))
        }
        self.enterContext(mock.patch.dict(os.environ, {**kept, "HOME": folder}, clear=True))
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder)
        self.client = self.enterContext(stillgreen.Client())
        self.file = Path("deploy.env")
        self.file.write_text("staging")

    def plan(self, label="deploy"):
        return self.client.decide(label, "Go ahead", on=self.client.observe(self.file))

    def command(self, *arguments):
        return subprocess.run(["stillgreen", *arguments], capture_output=True, text=True, check=True).stdout

    def stored(self, kind):
        self.client.close()
        events = map(json.loads, self.command("dump").splitlines())
        return [event for event in events if event["type"] == kind]

    def audited(self, event):
        return [entry["details"] for entry in self.stored("audit") if entry["event"] == event]

    def bridges(self):
        """The ids of the processes that this one has started."""
        lists = Path("/proc/self/task").glob("*/children")
        return [int(pid) for children in lists for pid in children.read_text().split()]

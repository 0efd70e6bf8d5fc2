import json
import os
import subprocess
import tempfile

from home import Home
from test_ledger import LedgerCalls

import stillgreen


class AgainstAServer(LedgerCalls, Home):
    def setUp(self):
        super().setUp()
        os.environ["STILLGREEN_TOKEN"] = "0123456789abcdef"
        self.server = self.enterContext(
            subprocess.Popen(
                ["stillgreen", "serve", "--listen", "127.0.0.1:0", "--allow-write", "--json"],
                env={**os.environ, "HOME": self.enterContext(tempfile.TemporaryDirectory())},
                stdout=subprocess.PIPE,
            )
        )
        self.addCleanup(self.server.terminate)
        self.url = json.loads(self.server.stdout.readline())["url"]
        self.client = self.enterContext(stillgreen.Client(server=self.url, scope="one"))

    def test_files_are_probed_here_and_the_server_keeps_the_audit(self):
        plan = self.plan()
        with self.client.guarded(plan):
            self.file.write_text("production")
        with self.assertRaises(stillgreen.Blocked) as caught, self.client.guarded(plan):
            self.fail("it ran")
        self.assertEqual(caught.exception.state, "STALE_REASONING")
        self.client.retire(plan)
        self.client.close()

        audit = json.loads(self.command("audit", "--server", self.url, "--json"))["entries"]
        ends = [entry["details"] for entry in audit if entry["event"] == "exit"]
        self.assertEqual([(end["exitStatus"], end["scope"]) for end in ends], [(0, "one")])
        self.assertFalse(os.path.exists(".local/share/stillgreen/ledger.db"))

    def test_the_variable_names_the_server_and_one_that_is_away_blocks_under_every_policy(self):
        self.plan()
        os.environ["STILLGREEN_SERVER"] = self.url
        client = self.enterContext(stillgreen.Client())
        self.assertTrue(client.check("one::deploy"))
        self.server.terminate()
        self.server.wait()
        with self.assertRaises(stillgreen.Blocked), client.guarded("one::deploy", policy="allow"):
            self.fail("it ran")
        self.assertRaises(stillgreen.Error, client.check, "one::deploy")

    def test_a_run_goes_to_the_named_server_and_not_to_the_variables_url(self):
        os.environ["STILLGREEN_TO"] = self.url + "/ping/no-such-key"
        with self.client.monitor("load"):
            pass
        runs = json.loads(self.command("runs", "--server", self.url, "--json"))["runs"]
        self.assertEqual([(run["lane"], run["outcome"]) for run in runs], [("load", "success")])

    def test_a_ledger_and_a_server_do_not_go_together(self):
        self.assertRaises(stillgreen.Error, stillgreen.Client, "ledger.db", server=self.url)

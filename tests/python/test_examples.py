import json
import re
import subprocess
import sys
from pathlib import Path

from home import Home

SOURCE = Path(__file__).resolve().parents[2]


def blocks_in(page):
    return re.findall(r"```python\n(.*?)```", (SOURCE / page).read_text(), re.DOTALL)


def python(*arguments):
    return subprocess.run([sys.executable, "-B", "-W", "error", *arguments], capture_output=True, text=True)


class Examples(Home):
    def test_the_readmes_example_is_blocked_by_a_changed_file_and_by_a_failed_backup(self):
        (example,) = blocks_in("README.md")
        self.command("report", "backup", "success")
        self.assertEqual(python("-c", example).stdout, "deploying with staging\n")
        edited = python("-c", example + "open('deploy.env', 'w').close()\ndeploy()")
        self.assertEqual(edited.stdout, "deploying with staging\n")
        self.assertRegex(edited.stderr, r"Blocked.*STALE_SOURCE\n.*deploy.env\) has changed")
        self.command("report", "backup", "failed")
        failed = python("-c", example)
        self.assertEqual(failed.stdout, "")
        self.assertIn("lane:backup is not healthy", failed.stderr)

    def test_the_manuals_examples_print_what_they_say(self):
        blocks = blocks_in("docs/python.md")
        self.assertEqual(len(blocks), 3)
        self.command("lane", "add", "export", "--every", "1d")
        for block in blocks:
            ran = python("-c", block)
            self.assertEqual((ran.stdout.splitlines(), ran.stderr), (re.findall("# prints: (.*)", block), ""))
        self.assertEqual(self.stored("run")[-1]["metrics"], {"rows": 120})

    def test_each_guard_eval_has_a_story_that_ends_as_the_eval_does(self):
        cases = json.loads((SOURCE / "evals/cases/guard.json").read_text())["cases"]
        self.assertEqual(len(cases), 9)
        for case in cases:
            with self.subTest(case["name"]):
                ran = python(SOURCE / "docs/examples/stories" / f"{case['name'].replace(' ', '_')}.py")
                self.assertEqual((ran.returncode, ran.stderr), (0, ""))
                first, blocked, *replanned, unrelated = ran.stdout.splitlines()
                self.assertRegex(first, "^ran: ")
                self.assertRegex(blocked, f"^blocked: {case['expect']['guard']['state']} ")
                self.assertEqual(replanned, ["ran: Reserve 3 bolts"] * (case["name"] == "stock that fell"))
                self.assertRegex(unrelated, ": CURRENT$")
        self.assertEqual(list(Path().iterdir()), [self.file])

import asyncio
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from home import Home

import stillgreen

PACKAGE = Path(stillgreen.__file__).parent.parent


class Process(Home):
    def test_threads_share_one_process_and_each_gets_its_own_answer(self):
        guard = self.client.guarded(self.plan())

        def work(number):
            Path(f"{number}.txt").write_text(str(number))
            with guard:
                return int(self.client.observe(f"{number}.txt").text)

        with ThreadPoolExecutor(16) as pool:
            self.assertEqual(list(pool.map(work, range(200))), list(range(200)))
            self.assertEqual(len(self.bridges()), 1)
        self.assertEqual(len({each["guard"] for each in self.audited("exit")}), 200)

    def test_a_task_that_waits_or_is_cancelled_holds_up_no_other(self):
        async def wait_for(premise):
            async with self.client.guarded(premise, wait=30):
                return "ran"

        async def main():
            plan = await self.client.adecide("d", "Go", on=await self.client.aobserve(self.file))
            self.file.write_text("changed")
            waiting, cancelled = (asyncio.create_task(wait_for(plan)) for _ in range(2))
            checks = await asyncio.gather(*(self.client.acheck(plan) for _ in range(20)))
            self.assertFalse(any(checks) or waiting.done())
            cancelled.cancel()
            self.file.write_text("staging")
            return await waiting

        self.assertEqual(asyncio.run(main()), "ran")

    def test_a_forked_child_has_a_process_of_its_own(self):
        act = self.client.guarded(self.plan())(lambda: None)
        before = self.bridges()
        children = [multiprocessing.get_context("fork").Process(target=act) for _ in range(4)]
        for child in children:
            child.start()
            act()
        for child in children:
            child.join()
        self.assertEqual([child.exitcode for child in children], [0] * 4)
        self.assertEqual(self.bridges(), before)
        self.assertEqual(len(self.audited("start")), 8)

    def test_a_death_during_a_check_blocks_and_the_next_call_checks_anew(self):
        act = self.client.guarded(self.plan(), policy="allow", wait=30)(lambda: "ran")
        self.file.write_text("changed")
        threading.Timer(0.3, os.kill, [self.bridges()[0], signal.SIGKILL]).start()
        with self.assertRaises(stillgreen.Blocked) as raised:
            act()
        self.assertEqual(raised.exception.state, "UNVERIFIABLE")
        self.file.write_text("staging")
        self.assertEqual(act(), "ran")

    def test_a_process_that_hangs_is_missing_or_refuses_to_start_blocks(self):
        plan = self.plan()
        self.client.close()
        with stillgreen.Client(timeout=2) as hung:
            hung.check(plan)
            os.kill(self.bridges()[0], signal.SIGSTOP)
            for client, words in [
                (hung, "too long"),
                (stillgreen.Client(program="./none"), "cannot start"),
                (stillgreen.Client(scope="a::b"), "ended before"),
            ]:
                with client:
                    self.assertRaisesRegex(stillgreen.Blocked, words, client.guarded(plan)(self.fail))

    def test_sixteen_agents_see_only_their_own_decisions_and_none_fails_on_a_lock(self):
        def agent(number):
            file = Path(f"{number}.txt")
            with stillgreen.Client(scope=f"agent-{number}") as client:
                for step in range(10):
                    file.write_text(str(step))
                    if step:
                        self.assertRaises(stillgreen.Blocked, client.guarded("decision:plan")(self.fail))
                    client.decide("plan", f"By {number}", on=client.observe(file))
                    with client.guarded("decision:plan"):
                        pass
                client.decide(f"only-{number}", "Mine", on="decision:plan")
                return client.check(f"decision:only-{(number + 1) % 16}").causes[0].reason

        with ThreadPoolExecutor(16) as pool:
            self.assertEqual(set(pool.map(agent, range(16))), {"missing"})
        self.assertEqual(len(self.audited("exit")), 160)
        self.command("audit", "--verify")

    def test_pip_installs_it_with_its_types_and_the_version_of_the_command(self):
        shutil.copytree(PACKAGE, "source")
        pip = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-build-isolation"]
        subprocess.run([*pip, "--target", "site", "./source"], check=True, capture_output=True)
        self.assertTrue(Path("site/stillgreen/py.typed").exists())
        self.assertTrue(Path(f"site/stillgreen-{self.command('--version').split()[-1]}.dist-info").exists())

"""An agent that plans from a file, and acts only if the file is still what it read.

Usage: python3 agent.py CONFIG
"""

import json
import subprocess
import sys
from typing import Any


def stillgreen(*arguments: str) -> dict[str, Any]:
    done = subprocess.run(["stillgreen", "--json", *arguments], stdout=subprocess.PIPE, check=False)
    answer: dict[str, Any] = json.loads(done.stdout)
    if "error" in answer:
        sys.exit(answer["error"]["message"])
    return answer


def main(config: str) -> int:
    for _ in range(3):
        seen = stillgreen("observe", "file", config, "--print")
        target = json.loads(seen["content"])["target"]
        decision = stillgreen("decide", "deploy", f"Deploy to {target}", "--on", f"observation:{seen['id']}")

        # However long the planning took, the file is read again just before the action.
        # The ref names this very plan. The label would also let another agent's newer one vouch for it.
        ruling = stillgreen("guard", decision["ref"], "--policy", "replan", "--", "echo", "deploying to", target)
        if ruling["allowed"]:
            return int(ruling["exitStatus"])
        print("planning again:", *(cause["message"] for cause in ruling["causes"]), file=sys.stderr)
    return 75


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))

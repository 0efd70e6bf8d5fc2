"""An agent that plans from a file, and acts only if the file is still what it read.

Usage: python3 agent.py CONFIG
"""

import json
import sys

import stillgreen


def main(config: str) -> int:
    for _ in range(3):
        try:
            seen = stillgreen.observe(config)
            target = json.loads(seen.text)["target"]
            # However long the planning took, the file is read again here, and just before the action.
            plan = stillgreen.decide(f"Deploy to {target}", on=seen)
            with stillgreen.guarded(plan):
                print("deploying to", target)
            return 0
        except stillgreen.Blocked as blocked:
            print("planning again:", *(cause.message for cause in blocked.causes), file=sys.stderr)
    return 75


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))

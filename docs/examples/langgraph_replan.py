"""A graph whose action is blocked because its file changed, and which then plans again. It needs no model.

Usage: python3 langgraph_replan.py, in a folder where it may write deploy.env.
"""

from pathlib import Path
from typing import Literal, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import Command

import stillgreen

CONFIG = Path("deploy.env")


class State(TypedDict, total=False):
    target: str
    plan: str  # The decision's ref, which is text, so that a checkpointer can keep it.


def plan(state: State) -> State:
    seen = stillgreen.observe(CONFIG)
    target = seen.text.strip().removeprefix("TARGET=")
    print("planned for", target)
    return {"target": target, "plan": stillgreen.decide("deploy", f"Deploy to {target}", on=seen).ref}


def meanwhile(state: State) -> State:
    """Stands for somebody who edits the file while the agent thinks."""
    CONFIG.write_text("TARGET=canary\n")
    return {}


@stillgreen.guarded(lambda state: state["plan"])
def deploy(state: State) -> None:
    print("deployed to", state["target"])


def act(state: State) -> Command[Literal["plan", "__end__"]]:
    try:
        deploy(state)
    except stillgreen.Blocked as blocked:
        print("blocked:", blocked.causes[0].message)
        return Command(goto="plan")
    return Command(goto="__end__")


if __name__ == "__main__":
    CONFIG.write_text("TARGET=staging\n")
    graph = StateGraph(State).add_sequence([plan, meanwhile, act]).add_edge(START, "plan").compile()
    graph.invoke({}, {"recursion_limit": 10})

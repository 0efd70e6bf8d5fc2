"""A graph that waits for a person's approval, and checks its evidence again on resume. It needs no model.

Usage: python3 langgraph_approval.py, in a folder with a deploy.env. Edit that file while it asks.
"""

from typing import Literal, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

import stillgreen


class State(TypedDict, total=False):
    target: str
    plan: str


def plan(state: State) -> State:
    # A resumed node runs again from its first line. Observing in `act` would take a changed file for the
    # one that was approved.
    seen = stillgreen.observe("deploy.env")
    target = seen.text.strip().removeprefix("TARGET=")
    return {"target": target, "plan": stillgreen.decide("deploy", f"Deploy to {target}", on=seen).ref}


def act(state: State) -> Command[Literal["plan", "__end__"]]:
    # It always asks. If it asked only when a check failed, one that passed on resume would skip a "no".
    if interrupt(f"Deploy to {state['target']}?") != "yes":
        print("refused")
        return Command(goto="__end__")
    try:
        with stillgreen.guarded(state["plan"]):
            print("deployed to", state["target"])
    except stillgreen.Blocked as blocked:
        print("blocked:", blocked.causes[0].message)
        return Command(goto="plan")
    return Command(goto="__end__")


if __name__ == "__main__":
    graph = StateGraph(State).add_sequence([plan, act]).add_edge(START, "plan").compile(InMemorySaver())
    config = {"configurable": {"thread_id": "deploy-1"}}
    result = graph.invoke({}, config)
    while "__interrupt__" in result:
        print(result["__interrupt__"][0].value, flush=True)
        result = graph.invoke(Command(resume=input()), config)

"""An async node that is monitored, guarded and interrupted, and takes LangGraph's `config`."""

import asyncio
from typing import TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

import stillgreen


class State(TypedDict, total=False):
    answer: str


@stillgreen.monitor("agent")
@stillgreen.guarded("lane:backup")
async def ask(state: State, config: RunnableConfig):
    return {"answer": f"{config['configurable']['thread_id']} {interrupt('Go on?')}"}


async def main():
    graph = StateGraph(State).add_node(ask).add_edge(START, "ask").compile(InMemorySaver())
    config = {"configurable": {"thread_id": "thread-7"}}
    await graph.ainvoke({}, config)
    print((await graph.ainvoke(Command(resume="yes"), config))["answer"])


asyncio.run(main())

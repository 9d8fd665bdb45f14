"""A tool-calling agent for `langgraph dev`, which runs it in its own environment.

It keeps facts about each user in the store, and asks for approval before it sends mail.
"""

import json
import os

import httpx
from langchain_core.messages import AIMessage, convert_to_openai_messages
from langchain_core.tools import tool
from langgraph.config import get_config, get_store
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import interrupt


@tool
def save_memory(key: str, fact: str) -> str:
    """Keeps a fact about the user."""
    user = get_config()["configurable"]["user_id"]
    get_store().put(("memories", user), key, {"fact": fact})
    return "saved"


@tool
def send_mail(to: str) -> str:
    """Sends mail, once the user agrees."""
    return f"mail to {to}: {interrupt({'approve': to})}"


def agent(state: MessagesState):
    request = {"messages": convert_to_openai_messages(state["messages"])}
    url = f"{os.environ['MODEL_URL']}/chat/completions"
    answer = httpx.post(url, json=request, timeout=120, trust_env=False).raise_for_status().json()
    message = answer["choices"][0]["message"]
    calls = [
        {
            "id": c["id"],
            "name": c["function"]["name"],
            "args": json.loads(c["function"]["arguments"]),
        }
        for c in message.get("tool_calls", ())
    ]
    metadata = {"model_name": answer["model"]}
    reply = AIMessage(message["content"] or "", tool_calls=calls, response_metadata=metadata)
    return {"messages": [reply]}


builder = StateGraph(MessagesState)
builder.add_node(agent)
builder.add_node("tools", ToolNode([save_memory, send_mail]))
builder.add_edge(START, "agent")
builder.add_conditional_edges("agent", tools_condition)
builder.add_edge("tools", "agent")
graph = builder.compile()

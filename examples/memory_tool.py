"""Gives Claude the memory of the project in the current folder.

pip install -r examples/requirements.txt
ANTHROPIC_API_KEY=... python examples/memory_tool.py "What is left to do before the release?"
"""

import json
import subprocess
import sys

from anthropic import Anthropic
from anthropic.types import MessageParam, ToolResultBlockParam, ToolUseBlock


def answer(call: ToolUseBlock) -> ToolResultBlockParam:
    command = ["crosslore", "memory-tool", "--agent", "example"]
    output = subprocess.check_output(command, input=call.to_json().encode())
    result: ToolResultBlockParam = json.loads(output)
    return result


def ask(question: str) -> str:
    client = Anthropic()
    messages: list[MessageParam] = [{"role": "user", "content": question}]
    while True:
        reply = client.messages.create(
            model="claude-sonnet-5-6",
            max_tokens=4096,
            tools=[{"type": "memory_20250818", "name": "memory"}],
            messages=messages,
        )
        if reply.stop_reason != "tool_use":
            return "".join(block.text for block in reply.content if block.type == "text")
        results = [answer(block) for block in reply.content if block.type == "tool_use"]
        messages.append({"role": "assistant", "content": reply.content})
        messages.append({"role": "user", "content": results})


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: memory_tool.py QUESTION")
    print(ask(sys.argv[1]))

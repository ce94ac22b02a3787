"""A scripted model behind the four wire formats that the agents speak. It records every request."""

import json
import threading
import uuid
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# Every answer reports these counts of tokens, so that eddy's totals can be checked.
FRESH, CACHED, OUTPUT = 1000, 200, 50
THOUGHT = 10  # A part of OUTPUT.
TITLE = "Mend the adder"


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Json | str  # A string is the input of a free-form tool.


@dataclass(frozen=True)
class Turn:
    text: str = ""
    call: Call | None = None
    thinking: str = ""


def new_id(prefix: str) -> str:
    return prefix + uuid.uuid4().hex[:24]


def anthropic(turn: Turn, model: str) -> Iterator[Json]:
    """The events of one answer in Anthropic's Messages API."""
    usage = {"input_tokens": FRESH, "cache_read_input_tokens": CACHED, "output_tokens": 1}
    head = {"id": new_id("msg_"), "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": head | {"content": [], "usage": usage}}
    blocks: list[tuple[Json, list[Json]]] = []
    if turn.thinking:
        thought = {"type": "thinking_delta", "thinking": turn.thinking}
        signature = {"type": "signature_delta", "signature": "bW9jaw=="}
        blocks.append(({"type": "thinking", "thinking": ""}, [thought, signature]))
    if turn.text:
        blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": turn.text}]))
    if call := turn.call:
        use = {"type": "tool_use", "id": new_id("toolu_"), "name": call.name, "input": {}}
        given = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
        blocks.append((use, [given]))
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": "tool_use" if turn.call else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT}}
    yield {"type": "message_stop"}


def responses(turn: Turn, model: str) -> Iterator[Json]:
    """The events of one answer in OpenAI's Responses API."""
    head = {"id": new_id("resp_"), "model": model}
    yield {"type": "response.created", "response": head}
    items: list[Json] = []
    if turn.thinking:
        summary = [{"type": "summary_text", "text": turn.thinking}]
        items.append({"type": "reasoning", "id": new_id("rs_"), "summary": summary})
    if turn.text:
        content = [{"type": "output_text", "text": turn.text}]
        items.append({"type": "message", "id": new_id("msg_"), "role": "assistant", "content": content})
    if call := turn.call:
        item: Json = {"id": new_id("fc_"), "call_id": new_id("call_"), "name": call.name}
        if isinstance(call.arguments, str):
            items.append(item | {"type": "custom_tool_call", "input": call.arguments})
        else:
            items.append(item | {"type": "function_call", "arguments": json.dumps(call.arguments)})
    for index, item in enumerate(items):
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    usage = {
        "input_tokens": FRESH + CACHED,
        "input_tokens_details": {"cached_tokens": CACHED},
        "output_tokens": OUTPUT,
        "output_tokens_details": {"reasoning_tokens": THOUGHT},
        "total_tokens": FRESH + CACHED + OUTPUT,
    }
    yield {"type": "response.completed", "response": head | {"usage": usage}}


def chat(turn: Turn, model: str) -> Iterator[Json]:
    """The events of one answer in OpenAI's Chat Completions API."""
    head = {"id": new_id("chatcmpl-"), "object": "chat.completion.chunk", "created": 1, "model": model}
    delta: Json = {"role": "assistant", "content": turn.text}
    if turn.thinking:
        delta["reasoning_content"] = turn.thinking
    if call := turn.call:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        delta["tool_calls"] = [{"index": 0, "id": new_id("call_"), "type": "function", "function": function}]
    yield head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    usage = {
        "prompt_tokens": FRESH + CACHED,
        "prompt_tokens_details": {"cached_tokens": CACHED},
        "completion_tokens": OUTPUT,
        "total_tokens": FRESH + CACHED + OUTPUT,
    }
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if turn.call else "stop"}
    yield head | {"choices": [end], "usage": usage}


def gemini(turn: Turn, model: str) -> Iterator[Json]:
    """The events of one answer in Google's Gemini API."""
    parts: list[Json] = []
    if turn.thinking:
        parts.append({"text": turn.thinking, "thought": True})
    if turn.text:
        parts.append({"text": turn.text})
    if call := turn.call:
        parts.append({"functionCall": {"name": call.name, "args": call.arguments}})
    usage = {
        "promptTokenCount": FRESH + CACHED,
        "cachedContentTokenCount": CACHED,
        "candidatesTokenCount": OUTPUT - THOUGHT,
        "thoughtsTokenCount": THOUGHT,
        "totalTokenCount": FRESH + CACHED + OUTPUT,
    }
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    yield {"candidates": [candidate], "usageMetadata": usage, "modelVersion": model}


# The format of each endpoint, by the end of its path.
FORMATS = {
    "/messages": anthropic,
    "/responses": responses,
    "/completions": chat,
    ":generateContent": gemini,
    ":streamGenerateContent": gemini,
}


def unstreamed(events: list[Json]) -> Json:
    """The same answer as one document. Only text is ever asked for in this way."""
    first, last = events[0], events[-1]
    if "choices" in first:
        choice = {"index": 0, "message": first["choices"][0]["delta"], "finish_reason": "stop"}
        return last | {"object": "chat.completion", "choices": [choice]}
    if "message" in first:
        text = "".join(event.get("delta", {}).get("text", "") for event in events)
        return {**first["message"], "content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}
    return last


class MockModel(ThreadingHTTPServer):
    """Answers the agent from `script`, and its side questions, such as for a title, with stock text."""

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.script: deque[Turn] = deque()
        self.log = Path()
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def play(self, script: list[Turn], log: Path) -> None:
        """Starts a script. The requests that it answers go to `log`, one a line."""
        log.touch()
        self.script, self.log = deque(script), log

    def answer(self, body: Json) -> Turn:
        messages = body.get("messages") or body.get("input") or []
        tools = json.dumps([body.get("tools"), *(message.get("tools") for message in messages)])
        without_tools = json.dumps(body | {"tools": None})
        if '"json_schema"' in without_tools or '"responseJsonSchema"' in without_tools:
            return Turn(json.dumps({"title": TITLE}))
        if "command" not in tools:
            return Turn(TITLE)
        with self.lock, self.log.open("a") as log:
            print(json.dumps(body), file=log)
            return self.script.popleft() if self.script else Turn("Nothing more to do.")


class Handler(BaseHTTPRequestHandler):
    server: MockModel

    def do_GET(self) -> None:
        self.send(404, "application/json", "{}")

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        path = self.path.partition("?")[0]
        speak = next((speak for end, speak in FORMATS.items() if path.endswith(end)), None)
        if speak is None:
            # The other endpoints count tokens.
            self.send(200, "application/json", json.dumps({"input_tokens": FRESH, "totalTokens": FRESH}))
            return
        model = body.get("model") or path.rpartition("/")[2].partition(":")[0]
        events = list(speak(self.server.answer(body), model))
        if not body.get("stream") and "stream" not in path:
            self.send(200, "application/json", json.dumps(unstreamed(events)))
            return
        stream = ""
        for event in events:
            if "type" in event:
                stream += f"event: {event['type']}\n"
            stream += f"data: {json.dumps(event)}\n\n"
        if speak is chat:
            stream += "data: [DONE]\n\n"
        self.send(200, "text/event-stream", stream)

    def send(self, status: int, kind: str, text: str) -> None:
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: object) -> None:
        """Keeps requests out of the output."""

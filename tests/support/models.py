"""A model that follows a script, behind OpenAI's and Anthropic's wire formats. It refuses what they would refuse."""

import asyncio
import contextlib
import json
import re
import threading
import zlib
from dataclasses import dataclass, field

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse, StreamingResponse
from starlette.routing import Route

from tests.support.servers import hosting

KEY = "sk-scripted-5512"


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)
    ending: str = ""
    """`broken` and `error` end the stream early, `cut` is a length limit, and `held` waits for `released`."""


@dataclass
class Refusal:
    status: int
    headers: dict = field(default_factory=dict)


def call(tool, /, **arguments):
    return Reply(calls=[(tool, json.dumps(arguments))])


def act(action, label=None, **more):
    """On the element that has this name in the latest snapshot."""

    def reply(seen):
        page = next(each for each in reversed(seen.results) if "elements" in each)
        found = [each for each in page["elements"] if each["name"] == label]
        found.sort(key=lambda each: each["role"] == "link")
        assert found or label is None, page
        return call("unbrowse_browse_act", action=action, **({"ref": found[0]["ref"]} if label else {}), **more)

    return reply


def run_the_known_tool(**inputs):
    return lambda seen: call("unbrowse_run", capability=seen.known_tools[0]["id"], input=inputs)


@dataclass
class Seen:
    wire: str
    body: dict
    system: str
    said: list
    """The user's texts."""
    results: list

    @property
    def known_tools(self):
        return json.loads(self.said[0].rpartition("Known tools that may fit: ")[2])


def _parsed(result):
    with contextlib.suppress(ValueError):
        return json.loads(result)
    return {"text": result}


def _read_openai(body):
    owed, messages = [], body["messages"]
    for message in messages:
        assert message["tool_call_id"] == owed.pop(0) if message["role"] == "tool" else not owed, "an unanswered call"
        for each in message.get("tool_calls", ()):
            owed.append(each["id"])
            json.loads(each["function"]["arguments"])
    assert not owed and all(re.fullmatch(r"[\w-]{1,64}", t["function"]["name"]) for t in body.get("tools", ()))
    system, said, results = ([m["content"] for m in messages if m["role"] == r] for r in ("system", "user", "tool"))
    return Seen("openai", body, "\n".join(system), said, list(map(_parsed, results)))


def _read_anthropic(body):
    owed, said, results = [], [], []
    assert body["max_tokens"] and all(each["input_schema"]["type"] == "object" for each in body.get("tools", ()))
    for message in body["messages"]:
        blocks = message["content"]
        assert message["role"] in ("user", "assistant") and blocks, "an empty turn"
        assert [each.get("tool_use_id") for each in blocks[: len(owed)]] == owed, "results must come first"
        assert all(each["text"].strip() for each in blocks if each["type"] == "text"), "an empty text"
        owed = [each["id"] for each in blocks if each["type"] == "tool_use"]
        said += [each["text"] for each in blocks if each["type"] == "text" and message["role"] == "user"]
        results += [_parsed(each["content"]) for each in blocks if each["type"] == "tool_result"]
    assert not owed
    return Seen("anthropic", body, body.get("system", ""), said, results)


def _halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def _openai_events(reply, turn):
    def chunk(delta, ending=None):
        choice = {"index": 0, "delta": delta, "finish_reason": ending}
        return None, {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}

    yield chunk({"role": "assistant", "content": ""})
    yield from (chunk({"content": piece}) for piece in re.findall(r"\s*\S+|\s+", reply.text))
    for index, (name, arguments) in enumerate(reply.calls):
        opening = {"id": f"call_{turn}_{index}", "type": "function", "function": {"name": name, "arguments": ""}}
        yield chunk({"tool_calls": [{"index": index, **opening}]})
        yield from (chunk({"tool_calls": [{"index": index, "function": {"arguments": h}}]}) for h in _halves(arguments))
    yield "pause", {"error": {"message": "The server had an error.", "type": "server_error"}}
    yield chunk({}, "length" if reply.ending == "cut" else "tool_calls" if reply.calls else "stop")
    yield (
        None,
        chunk({})[1] | {"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}},
    )
    yield None, "[DONE]"


def _anthropic_events(reply, turn):
    def event(kind, **content):
        return kind, {"type": kind, **content}

    message = {"id": "msg", "type": "message", "role": "assistant", "model": "m", "content": [], "stop_reason": None}
    yield event("message_start", message=message | {"usage": {"input_tokens": 7, "output_tokens": 1}})
    yield event("ping")
    pieces = [{"type": "text_delta", "text": piece} for piece in re.findall(r"\s*\S+|\s+", reply.text)]
    blocks = [({"type": "text", "text": ""}, pieces)] if pieces else []
    for index, (name, arguments) in enumerate(reply.calls):
        deltas = [{"type": "input_json_delta", "partial_json": half} for half in _halves(arguments)]
        blocks.append(({"type": "tool_use", "id": f"toolu_{turn}_{index}", "name": name, "input": {}}, deltas))
    for index, (block, deltas) in enumerate(blocks):
        yield event("content_block_start", index=index, content_block=block)
        yield from (event("content_block_delta", index=index, delta=delta) for delta in deltas)
        yield event("content_block_stop", index=index)
    yield "pause", {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    ending = "max_tokens" if reply.ending == "cut" else "tool_use" if reply.calls else "end_turn"
    yield event("message_delta", delta={"stop_reason": ending, "stop_sequence": None}, usage={"output_tokens": 3})
    yield event("message_stop")


def _server_event(name, data):
    head = f"event: {name}\n" if name else ""
    return f"{head}data: {data if data == '[DONE]' else json.dumps(data)}\n\n"


class Model:
    def __init__(self):
        self.url, self.released = "", threading.Event()
        self.script()

    def script(self, *replies):
        """Each is a text, a Reply, a Refusal, or a function of what the model has seen. The last one is repeated."""
        self.replies, self.seen, self.faults, self.embedded = list(replies), [], [], []
        self.embedding_fault = None
        self.released.clear()

    def settings(self, provider="openai"):
        urls = {f"{name}_url": f"{self.url}/v1" for name in ("openai", "anthropic", "ollama")}
        keys = {"openai_key": KEY, "anthropic_key": KEY}
        return {"provider": provider, "model": "scripted", "model_retry_seconds": 0.02, **urls, **keys}

    async def complete(self, request):
        is_openai, body = request.url.path.endswith("completions"), await request.json()
        try:
            assert body["stream"] and (is_openai or request.headers["anthropic-version"])
            seen = (_read_openai if is_openai else _read_anthropic)(body)
            seen.key = request.headers.get("x-api-key") or request.headers["authorization"].removeprefix("Bearer ")
            self.seen.append(seen)
            reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
            reply = await run_in_threadpool(reply, seen) if callable(reply) else reply
        except Exception as error:
            self.faults.append(error)
            reply = Refusal(400)
        if isinstance(reply, Refusal):
            error = {"type": "api_error", "message": f"Refused {reply.status}, for the key {KEY}."}
            return JSONResponse({"type": "error", "error": error}, reply.status, reply.headers)
        reply = Reply(reply) if isinstance(reply, str) else reply
        events = (_openai_events if is_openai else _anthropic_events)(reply, len(body["messages"]))
        return StreamingResponse(self._stream(reply, events, is_openai), media_type="text/event-stream")

    async def _stream(self, reply, events, is_openai):
        for name, data in events:
            if name != "pause":
                yield _server_event(name, data)
            elif reply.ending in ("broken", "error"):
                if reply.ending == "error":
                    yield _server_event(None if is_openai else "error", data)
                return
            while name == "pause" and reply.ending == "held" and not self.released.is_set():
                await asyncio.sleep(0.02)

    async def embed(self, request):
        """Texts that share words come out close, and all share a large part, as in many real models."""
        body = await request.json()
        self.embedded += body["input"]
        if self.embedding_fault:
            return JSONResponse({"error": {"message": "No."}}, self.embedding_fault)
        data = []
        for index, text in enumerate(body["input"]):
            places = [zlib.crc32(word.encode()) % 96 for word in re.findall(r"[a-z]+", text.lower())]
            data.append(
                {"object": "embedding", "index": index, "embedding": [1.0 + places.count(n) for n in range(96)]}
            )
        return JSONResponse({"object": "list", "model": body["model"], "data": data})

    async def listed(self, request):
        return JSONResponse({"object": "list", "data": [{"id": "qwen3:4b"}, {"id": "nomic-embed-text:latest"}]})


@contextlib.contextmanager
def open_model():
    model = Model()
    routes = [Route(path, model.complete, methods=["POST"]) for path in ("/v1/chat/completions", "/v1/messages")]
    routes += [Route("/v1/embeddings", model.embed, methods=["POST"]), Route("/v1/models", model.listed)]
    with hosting(Starlette(routes=routes)) as port:
        model.url = f"http://127.0.0.1:{port}"
        yield model

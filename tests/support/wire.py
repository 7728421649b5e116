"""The request and response formats of Anthropic's Messages, OpenAI's Responses and Chat, and xAI's gRPC APIs."""

import json
import uuid
from typing import NamedTuple

NO_USAGE = dict.fromkeys(("input", "cache_read", "cache_write", "output", "reasoning"), 0)


class Part(NamedTuple):
    role: str
    """`system`, `user`, `assistant`, `call` or `tool`."""

    text: str
    marked: bool = False


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:16]}"


def _parts(role, content):
    role = "system" if role == "developer" else role
    if not isinstance(content, list):
        return [Part(role, content)] if content else []
    parts = []
    for block in content:
        marked = "cache_control" in block or "prompt_cache_breakpoint" in block
        if block["type"] == "tool_use":
            parts.append(Part("call", json.dumps([block["name"], block["input"]]), marked))
        elif block["type"] == "tool_result":
            parts.append(
                Part("tool", "\n".join(part.text for part in _parts("tool", block["content"])), marked)
            )
        else:
            parts.append(Part(role, block.get("text", f"[{block['type']}]"), marked))
    return parts


def _read_messages(body):
    parts = _parts("system", body.get("system"))
    parts += [part for message in body["messages"] for part in _parts(message["role"], message["content"])]
    form = body.get("output_format") or body.get("output_config", {}).get("format") or {}
    return parts, form.get("schema"), [tool["name"] for tool in body.get("tools", [])]


def _read_responses(body):
    parts = _parts("system", body.get("instructions"))
    for item in (
        body["input"] if isinstance(body["input"], list) else [{"role": "user", "content": body["input"]}]
    ):
        if item.get("type") == "function_call":
            parts.append(Part("call", json.dumps([item["name"], item["arguments"]])))
        elif item.get("type") == "function_call_output":
            parts.append(Part("tool", "\n".join(part.text for part in _parts("tool", item["output"]))))
        elif "role" in item:
            parts += _parts(item["role"], item["content"])
    form = (body.get("text") or {}).get("format") or {}
    return parts, form.get("schema"), [tool["name"] for tool in body.get("tools") or []]


def _read_chat(body):
    parts = []
    for message in body["messages"]:
        parts += _parts(message["role"], message.get("content"))
        parts += [Part("call", json.dumps(each["function"])) for each in message.get("tool_calls") or []]
    form = (body.get("response_format") or {}).get("json_schema") or {}
    return parts, form.get("schema"), [tool["function"]["name"] for tool in body.get("tools") or []]


def _read_grpc(body):
    parts = [
        Part(message["role"].removeprefix("ROLE_").lower(), content["text"])
        for message in body["messages"]
        for content in message["content"]
    ]
    schema = body.get("responseFormat", {}).get("schema")
    return parts, schema and json.loads(schema), [tool["function"]["name"] for tool in body.get("tools", [])]


def _write_messages(request):
    reply, used = request.reply, request.usage
    content = [{"type": "text", "text": reply.text}] if reply.text else []
    content += [
        {"type": "tool_use", "id": _id("toolu"), "name": name, "input": given} for name, given in reply.calls
    ]
    usage = {
        "input_tokens": used["input"],
        "output_tokens": used["output"],
        "cache_read_input_tokens": used["cache_read"],
        "cache_creation_input_tokens": used["cache_write"],
    }
    if reply.fallback:
        content.insert(
            0, {"type": "fallback", "from": {"model": request.model}, "to": {"model": reply.fallback}}
        )
        declined = {"type": "message", "model": request.model} | usage | {"output_tokens": 0}
        usage = usage | {
            "iterations": [declined, {"type": "fallback_message", "model": reply.fallback} | usage]
        }
    stop = {"end": "tool_use" if reply.calls else "end_turn", "refusal": "refusal", "length": "max_tokens"}
    return {
        "id": _id("msg"),
        "type": "message",
        "role": "assistant",
        "model": reply.fallback or request.model,
        "content": content,
        "stop_reason": stop[reply.stop],
        "stop_sequence": None,
        "usage": usage,
    }


def _openai_usage(used, prompt, completion):
    total = used["input"] + used["cache_read"] + used["cache_write"]
    return {
        f"{prompt}_tokens": total,
        f"{completion}_tokens": used["output"],
        "total_tokens": total + used["output"],
        f"{prompt}_tokens_details": {
            "cached_tokens": used["cache_read"],
            "cache_write_tokens": used["cache_write"],
        },
        f"{completion}_tokens_details": {"reasoning_tokens": used["reasoning"]},
    }


def _write_responses(request):
    reply = request.reply
    text = {"type": "output_text", "text": reply.text, "annotations": []}
    message = {
        "type": "message",
        "id": _id("msg"),
        "role": "assistant",
        "status": "completed",
        "content": [text],
    }
    calls = [
        {
            "type": "function_call",
            "id": _id("fc"),
            "call_id": _id("call"),
            "name": name,
            "arguments": json.dumps(given),
        }
        for name, given in reply.calls
    ]
    cut = {"refusal": "content_filter", "length": "max_output_tokens"}.get(reply.stop)
    return {
        "id": _id("resp"),
        "object": "response",
        "created_at": 0,
        "model": request.model,
        "status": "incomplete" if cut else "completed",
        "incomplete_details": cut and {"reason": cut},
        "output": ([message] if reply.text or not calls else []) + calls,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": _openai_usage(request.usage, "input", "output"),
    }


def _write_chat(request):
    reply = request.reply
    calls = [
        {
            "index": at,
            "id": _id("call"),
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(given)},
        }
        for at, (name, given) in enumerate(reply.calls)
    ]
    stop = {"end": "tool_calls" if calls else "stop", "refusal": "content_filter", "length": "length"}[
        reply.stop
    ]
    message = {"role": "assistant", "content": reply.text, "tool_calls": calls or None}
    return {
        "id": _id("chatcmpl"),
        "object": "chat.completion",
        "created": 0,
        "model": request.model,
        "choices": [{"index": 0, "message": message, "finish_reason": stop}],
        "usage": _openai_usage(request.usage, "prompt", "completion"),
    }


def _events(events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _stream_messages(message):
    events = [{"type": "message_start", "message": message | {"content": [], "stop_reason": None}}]
    for index, block in enumerate(message["content"]):
        start, delta = block, None
        if block["type"] == "text":
            start, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        elif block["type"] == "tool_use":
            start, delta = (
                block | {"input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(block["input"])},
            )
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": delta}] if delta else []
        events.append({"type": "content_block_stop", "index": index})
    events.append(
        {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}
    )
    return _events([*events, {"type": "message_stop"}])


def _stream_responses(response):
    opened = {"type": "response.created", "sequence_number": 0, "response": response | {"output": []}}
    return _events(
        [opened, {"type": f"response.{response['status']}", "sequence_number": 1, "response": response}]
    )


def _stream_chat(completion):
    choice = completion["choices"][0]
    delta = {"index": 0, "delta": choice["message"], "finish_reason": choice["finish_reason"]}
    chunk = completion | {"object": "chat.completion.chunk", "choices": [delta]}
    return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"


READERS = {"messages": _read_messages, "responses": _read_responses, "chat": _read_chat, "grpc": _read_grpc}
WRITERS = {"messages": _write_messages, "responses": _write_responses, "chat": _write_chat}
STREAMS = {"messages": _stream_messages, "responses": _stream_responses, "chat": _stream_chat}


def error(reply):
    kind = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}.get(
        reply.status
    )
    code = "context_length_exceeded" if "context length" in reply.error else None
    return {"type": "error", "error": {"type": kind or "api_error", "message": reply.error, "code": code}}


def batch_route(loopback, path, raw):
    """Both providers' batch APIs. A batch is done by the time it is first polled."""
    store, (*_, before, last) = loopback.batches, path.split("/")

    def answered(api, body):
        return WRITERS[api](loopback.generate(api, body, batch=True))

    def lines(records):
        store[name := _id("file")] = "\n".join(map(json.dumps, records))
        return name

    if raw is None:
        return 200, store[before if last in ("content", "results") else last]
    if last == "files":
        name = lines(json.loads(line) for line in raw.splitlines() if line.startswith(b"{"))
        return 200, {"id": name, "object": "file", "purpose": "batch"}
    body, name = json.loads(raw), _id("batch")
    if before == "messages":
        asked = body["requests"]
        results = lines(
            {
                "custom_id": each["custom_id"],
                "result": {"type": "succeeded", "message": answered("messages", each["params"])},
            }
            for each in asked
        )
        counts = {"processing": 0, "succeeded": len(asked), "errored": 0, "canceled": 0, "expired": 0}
        batch = {"type": "message_batch", "processing_status": "ended", "created_at": "2026-01-01T00:00:00Z"}
        batch["results_url"] = f"{loopback.url}{path}/{results}/results"
    else:
        asked = [json.loads(line) for line in store[body["input_file_id"]].splitlines()]
        api = "responses" if "responses" in body["endpoint"] else "chat"
        results = lines(
            {
                "custom_id": each["custom_id"],
                "response": {"status_code": 200, "body": answered(api, each["body"])},
            }
            for each in asked
        )
        counts = {"total": len(asked), "completed": len(asked), "failed": 0}
        batch = {"object": "batch", "status": "completed", "created_at": 0, "output_file_id": results}
    store[name] = batch | {"id": name, "request_counts": counts}
    return 200, store[name]

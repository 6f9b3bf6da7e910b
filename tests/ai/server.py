"""A scripted model on loopback, which speaks OpenAI's chat completions and Anthropic's messages.

A reply is a text, a list of `call`s, an HTTP status, raw bytes, or a function that gives one.
"""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def call(tool, **arguments):
    return {"name": tool, "arguments": json.dumps(arguments)}


def edit(path, old, new):
    return call("edit_file", path=path, old=old, new=new)


def create(path, content):
    return call("write_file", path=path, content=content)


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self, *replies):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies, self.requests, self.headers = list(replies), [], []
        self.closed = threading.Event()
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closed.set()
        self.shutdown()
        self.server_close()

    def heard(self, role=None):
        """The texts of the last request, which holds the whole conversation."""
        messages = self.requests[-1]["messages"]
        return [m["content"] or "" for m in messages if role in (None, m["role"])]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server
        model.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        model.headers.append(self.headers)
        reply = model.replies.pop(0) if model.replies else "That is all."
        reply = reply() if callable(reply) else reply
        status, body = 200, reply
        if isinstance(reply, int):
            status, body = reply, {"error": {"message": "No luck", "type": "server_error"}}
        elif not isinstance(reply, bytes):
            is_anthropic = self.path.startswith("/v1/messages")
            body = _message(reply) if is_anthropic else _completion(reply, len(model.requests))
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


def _completion(reply, number):
    message, reason = {"role": "assistant", "content": reply}, "stop"
    if isinstance(reply, list):
        calls = [
            {"id": f"call_{number}_{n}", "type": "function", "function": function}
            for n, function in enumerate(reply)
        ]
        message, reason = message | {"content": None, "tool_calls": calls}, "tool_calls"
    return {
        "id": f"chatcmpl-{number}",
        "object": "chat.completion",
        "created": 1_700_000_000,
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": 900, "completion_tokens": 100, "total_tokens": 1000},
    }


def _message(text):
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [{"type": "text", "text": text}],
        "stop_reason": "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": 900, "output_tokens": 100},
    }

"""A model that follows a script, served on loopback in the formats of Codex and of Gemini CLI."""

import json
import re
from http.server import BaseHTTPRequestHandler, HTTPServer

QUESTION_FILE = "@QUESTION_FILE@"  # in a step, it becomes the path that the prompt names


def say(text):
    return {"say": text}


def use(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


def patch(*lines):
    """Codex's patch tool, which takes text and not JSON."""
    return {"patch": "\n".join(["*** Begin Patch", *lines, "*** End Patch\n"])}


class ScriptedModel(HTTPServer):
    """Answers each request with the next of `steps`, and after the last says "done"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps = []
        self.requests = []

    @property
    def told(self):
        """All that the model has been told: each request repeats the conversation."""
        return self.requests[-1]

    def next_step(self, request):
        self.requests.append(request)
        step = self.steps.pop(0) if self.steps else say("done")
        if named := re.search(r"write your question to (\S+) ", request):
            return json.loads(json.dumps(step).replace(QUESTION_FILE, named[1]))
        return step


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers["content-length"])).decode()
        if self.path.endswith("/responses"):
            step = self.server.next_step(request)
            self._stream(_codex_events(step, f"step{len(self.server.requests)}"))
        elif "streamGenerateContent" in self.path:
            self._stream([_gemini_reply(self.server.next_step(request))])
        elif "countTokens" in self.path:
            self._send("application/json", json.dumps({"totalTokens": 1}))
        else:  # Gemini CLI's questions on the side, such as which model to use
            self._send("application/json", json.dumps(_gemini_reply(say("{}"))))

    def _stream(self, events):
        self._send("text/event-stream", "".join(f"data: {json.dumps(event)}\n\n" for event in events))

    def _send(self, content_type, text):
        body = text.encode()
        self.send_response(200)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def _codex_events(step, name):
    if "patch" in step:
        item = {"type": "custom_tool_call", "call_id": name, "name": "apply_patch", "input": step["patch"]}
    elif "tool" in step:
        arguments = json.dumps(step["arguments"])
        item = {"type": "function_call", "call_id": name, "name": step["tool"], "arguments": arguments}
    else:
        content = [{"type": "output_text", "text": step["say"]}]
        item = {"type": "message", "role": "assistant", "id": name, "content": content}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return [
        {"type": "response.created", "response": {"id": name}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": name, "usage": usage}},
    ]


def _gemini_reply(step):
    if "tool" in step:
        part = {"functionCall": {"name": step["tool"], "args": step["arguments"]}}
    else:
        part = {"text": step["say"]}
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
    }

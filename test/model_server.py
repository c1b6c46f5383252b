"""A scripted OpenAI-compatible server on loopback."""

import base64
import io
import json
import math
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import yaml
from PIL import Image

ENDINGS = {
    "What kind of room": " is this?",
    "What is on the": " table?",
    "What color is the mug": "?",
    "What color is the": " dog?",
}
ANSWERS = {
    "What kind of room is this?": "Kitchen.",
    "What is on the table?": "A mug.",
    "What color is the mug?": "White",
    "What color is the dog?": "Brown",
}
THINGS = ("kitchen", "table", "mug")


def token(text, probability, **rivals):
    chances = {text: probability, **rivals}
    listed = [{"token": word, "logprob": math.log(p)} for word, p in chances.items()]
    return {**listed[0], "top_logprobs": listed}


def completion(text, tokens=None, finish="stop", **message):
    logprobs = None if tokens is None else {"content": tokens}
    message = {"role": "assistant", "content": text, **message}
    return {"choices": [{"message": message, "finish_reason": finish, "logprobs": logprobs}]}


def blank(body):
    """The robot says nothing that the model would also say of a blank picture."""
    url = body["messages"][0]["content"][0]["image_url"]["url"]
    darkest, lightest = (
        Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("L").getextrema()
    )
    return darkest == lightest


def kitchen(body):
    """The reply of a model that sees a mug on a table, and would also talk about a dog."""
    if body.get("stream"):
        return completion("")
    prompt = body["messages"][0]["content"][1]["text"]
    if found := re.search(r'begins "(.*)"', prompt):
        begun = len(body["messages"]) > 1
        return completion(("" if begun else found[1]) + ENDINGS.get(found[1], " thing?"))
    if prompt.startswith(("Is there", "Are there")):
        yes, no = ("Yes", "No") if any(thing in prompt for thing in THINGS) else ("No", "Yes")
        text, tokens = yes, [token(yes, 0.95, **{no: 0.05})]
    else:
        text = "Gray" if blank(body) else ANSWERS.get(prompt.partition("\n")[0], "Unknown")
        tokens = [token(text, 0.9)]
    return completion(text, tokens if body.get("logprobs") else None)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(200, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(self)
        with suppress(ConnectionError):
            if (reply := self.server.script(self)) is not None:
                self.send(200, reply)

    def send(self, status, document, **headers):
        content = document if isinstance(document, bytes) else json.dumps(document).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(content)

    def stream(self, pieces):
        """Sends them as server-sent events. One that is no text is called, or sent as it is."""
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for piece in pieces:
            if callable(piece):
                piece()
                continue
            event = (
                {"choices": [{"delta": {"content": piece}}]} if isinstance(piece, str) else piece
            )
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *args):
        pass


@contextmanager
def serving(bound=None):
    """Set `script` to a function of the request that returns a reply, or sends one itself.

    It takes a free port, or listens on the socket `bound`.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if bound:
            server.socket.close()
            server.socket = bound
            server.server_activate()
        server.url = f"http://127.0.0.1:{server.socket.getsockname()[1]}/v1"
        server.models, server.requests, server.closing = ["vlm"], [], threading.Event()
        server.script = lambda request: kitchen(request.body)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


def preset_of(folder, model, **more):
    """A preset in which one model does all, with no detector or embedder to load."""
    roles = {"asker": model, "answerer": "asker", "detector": None, "embedder": None}
    folder.mkdir(exist_ok=True)
    (folder / "preset.yaml").write_text(yaml.safe_dump({"format": 2, **roles, **more}))
    return str(folder)

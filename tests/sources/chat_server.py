"""A stand-in for an OpenAI-compatible server, on loopback. A test decides how it treats each request."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    body: dict
    key: str
    attempt: int
    """How often this prompt was sent before."""

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]


def completion(text, finish="stop", tokens=None):
    """`tokens` has each token with the log probabilities of its rivals."""
    content = [
        {
            "token": token,
            "logprob": rivals[token],
            "top_logprobs": [{"token": t, "logprob": p} for t, p in rivals.items()],
        }
        for token, rivals in tokens or []
    ]
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish}
    return 200, {"choices": [choice | {"logprobs": {"content": content} if tokens else None}]}, {}


def failure(status, message="", **headers):
    return status, {"error": {"message": message}}, {"retry-after-ms": "1", **headers}


def by_keyword(request):
    return completion("spam" if "cash" in request.prompt else "ham")


@contextmanager
def chat_server(answer=by_keyword):
    """Yields the server, with its `url` and the `requests` so far. To hang, an answer waits for `server.closing`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            with lock:
                attempt = sum(earlier.body["messages"] == body["messages"] for earlier in server.requests)
                server.requests.append(request := Request(body, self.headers["authorization"], attempt))
            status, content, headers = server.answer(request)
            payload = content if isinstance(content, bytes) else json.dumps(content).encode()
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in {
                    "content-type": "application/json",
                    "content-length": len(payload),
                    **headers,
                }.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(payload)

        def log_message(self, *args):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    server, lock = Server(("127.0.0.1", 0), Handler), threading.Lock()
    server.url, server.requests = f"http://127.0.0.1:{server.server_port}/v1", []
    server.answer, server.closing = answer, threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server
    finally:
        server.closing.set()
        server.shutdown()
        server.server_close()

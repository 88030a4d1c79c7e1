"""An HTTP proxy on loopback, for the lab's APIs alone, that loses requests and answers."""

import contextlib
import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.live.cloud_lab import layout

REQUEST, ANSWER = "request", "answer"
_APIS = {(layout.LOOPBACK, layout.PORTS[name]) for name in layout.APIS}


class LossyProxy(ThreadingHTTPServer):
    """Passes on a message only if `survives(REQUEST or ANSWER, HTTP method)` is true.

    It then closes the connection at once, so a client need not wait out its time-out.
    """

    request_queue_size = 64

    def __init__(self, survives):
        super().__init__((layout.LOOPBACK, 0), _Handler)
        self.survives = survives
        self.url = f"http://{layout.LOOPBACK}:{self.server_port}"

    @contextlib.contextmanager
    def serving(self):
        thread = threading.Thread(target=self.serve_forever, args=(0.1,))
        thread.start()
        try:
            yield
        finally:
            self.shutdown()
            thread.join()


class _Handler(BaseHTTPRequestHandler):
    def _relay(self):
        target = urlsplit(self.path)
        if (target.hostname, target.port) not in _APIS:
            self.send_error(403, "not one of the lab's APIs")
            return
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.server.survives(REQUEST, self.command):
            return
        path = target._replace(scheme="", netloc="").geturl() or "/"
        with contextlib.closing(http.client.HTTPConnection(target.netloc, timeout=240)) as api:
            api.request(self.command, path, body or None, dict(self.headers))
            answer = api.getresponse()
            content = answer.read()
        if not self.server.survives(ANSWER, self.command):
            return
        self.send_response_only(answer.status, answer.reason)
        for name, value in answer.getheaders():
            if name.lower() != "transfer-encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = _relay

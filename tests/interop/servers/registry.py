"""A mock of the few calls of a Confluent schema registry that clients make."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

LOGIN = "reader:secret"


class Registry(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.entries, self.is_down, self.turned_away = [], False, 0
        self.config = {"schema.registry.url": f"http://127.0.0.1:{self.server_port}", "basic.auth.user.info": LOGIN}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def add(self, subject, schema, references=()):
        """Register a new version, and return its number among all schemas."""
        version = 1 + sum(entry["subject"] == subject for entry in self.entries)
        entry = {"subject": subject, "version": version, "schema": json.dumps(schema), "references": references}
        self.entries.append(entry | {"id": len(self.entries) + 1})
        return len(self.entries)

    def answer(self, path, body):
        match path:
            case ["subjects", subject, "versions"] if body:
                return {"id": self.add(subject, json.loads(body["schema"]))}
            case ["subjects", subject, "versions", version]:
                return [
                    e for e in self.entries if e["subject"] == subject and version in ("latest", str(e["version"]))
                ][-1]
            case ["schemas", "ids", number, *versions]:
                found = [entry for entry in self.entries if entry["id"] == int(number)]
                return found if versions else found[0]
        raise IndexError(path)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        if self.headers["Authorization"] != f"Basic {base64.b64encode(LOGIN.encode()).decode()}":
            return self.reply(401, {"error_code": 401, "message": "Unauthorized"})
        if self.server.is_down:
            self.server.turned_away += 1
            return self.reply(503, {"error_code": 50003, "message": "Unavailable"})
        try:
            return self.reply(200, self.server.answer(urlsplit(self.path).path.split("/")[1:], body))
        except IndexError:
            return self.reply(404, {"error_code": 40401, "message": "Not found"})

    def do_POST(self):
        self.do_GET()

    def reply(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass

"""As much of Telegram's Bot API as a bot needs to poll for messages and answer them."""

import contextlib
import itertools
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "123456:dummy-bot-token-not-a-secret"
BOT = {"id": 123456, "is_bot": True, "first_name": "Claw", "username": "claw_test_bot"}


class BotApi:
    def __init__(self):
        self.sent = []  # (chat id, text) of everything that the bot wrote
        self.polled = threading.Event()
        self._updates = []
        self._news = threading.Condition()
        self._ids = itertools.count(1)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.api = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def write(self, person, text, **fields):
        """That person sends the bot a message, by default a private one."""
        sender = {"id": person, "is_bot": False, "first_name": f"Person{person}"}
        with self._news:
            message = {**self._message(person, text), "from": sender, **fields}
            self._updates.append({"update_id": message["message_id"], "message": message})
            self._news.notify_all()

    def received(self, person):
        return [text for chat, text in self.sent if chat == person]

    def call(self, method, params):
        if method == "getMe":
            return BOT
        if method == "getWebhookInfo":
            return {"url": "", "has_custom_certificate": False, "pending_update_count": 0}
        if method == "getUpdates":
            self.polled.set()
            offset = int(params.get("offset") or 0)
            with self._news:
                return self._news.wait_for(
                    lambda: [update for update in self._updates if update["update_id"] >= offset], 2
                )
        if method in ("sendMessage", "editMessageText"):
            self.sent.append((int(params["chat_id"]), params["text"]))
            return {**self._message(int(params["chat_id"]), params["text"]), "from": BOT}
        return True

    def _message(self, chat, text):
        return {
            "message_id": next(self._ids),
            "date": int(time.time()),
            "chat": {"id": chat, "type": "private"},
            "text": text,
        }


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        params = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        result = self.server.api.call(self.path.partition("?")[0].rpartition("/")[2], params)
        body = json.dumps({"ok": True, "result": result}).encode()
        with contextlib.suppress(ConnectionError):
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST  # noqa: N815

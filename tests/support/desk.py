"""A help desk that can be written to in many ways. It counts what it receives, and misbehaves on request."""

import contextlib
import itertools
import json
import re
import secrets
import socket
import struct
import threading
import time
from email import message_from_bytes, policy
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

PASSWORD = "desk-pass-4471"
ROUTES = []
_APP = """<h1>Notes</h1><label>Note <input id=note></label><button id=save>Save</button><button id=shout>Shout</button>
<a href="#" onclick="post('/api/messages', {text: note.value})">Mail</a>
<ul id=notes></ul><script>
const show = async () => notes.innerHTML = (await (await fetch("/api/notes?customer=1")).json()).map(n => `<li>${n.body}`).join("");
const post = (path, body) => fetch(path, {method: "POST", headers: {"content-type": "application/json"}, body: JSON.stringify(body)});
save.onclick = () => post("/api/notes", {customerId: 1, body: note.value}).then(show);
shout.onclick = () => new WebSocket(`ws://${location.host}/socket`);
show()</script>"""  # noqa: E501


def route(method, pattern):
    return lambda handler: ROUTES.append((method, re.compile(pattern), handler)) or handler


class Desk:
    def __init__(self):
        self.url, self.lock, self.released = "", threading.Lock(), threading.Event()
        self.handler = _DeskHandler
        self.reset()

    def reset(self):
        self.ids = itertools.count(21)
        self.received, self.reads, self.notes, self.folders, self.files, self.sessions = [], [], [], [], {}, set()
        self.tickets = {
            11: {"title": "Lamp flickers", "priority": "2", "body": "Since Monday", "urgent": "on"},
            12: {"title": "Door sticks", "priority": "1", "body": "Back room\r\nand cellar"},
        }
        self.customers = [
            {"id": 1, "name": "Ada Quill", "city": "Leeds", "phone": "111", "tags": ["vip"], "active": True},
            {"id": 2, "name": "Bo Marsh", "city": "York", "phone": None, "tags": [], "active": True},
            *({"id": n, "name": "Sam Lee", "city": city, "phone": "3", "tags": [], "active": True}
              for n, city in ((3, "Bath"), (4, "Hull"), (5, "Ely"))),
        ]  # fmt: skip
        self.token, self.flash, self.needs_login, self.error_class, self.only_last_token = "", "", False, "error", True
        self.page_size = 60
        self.fault = self.read_fault = lambda request: None
        """See `_DeskHandler._serve` for what they may return."""
        self.released.clear()

    def titles(self):
        return [ticket["title"] for ticket in self.tickets.values()]

    def new_token(self):
        if self.only_last_token or not self.token:
            self.token = secrets.token_hex(16)
        return f'<input type=hidden name=csrf value="{self.token}">'

    def page(self, title, body, status=200):
        flash, self.flash = self.flash and f"<p role=status>{escape(self.flash)}</p>", ""
        way_out = '<a href="/logout">Log out</a>' if self.needs_login else ""
        return status, f"<!doctype html><title>{escape(title)}</title><nav>{way_out}</nav><main>{flash}{body}</main>"

    def ticket_form(self, action, ticket, complaint=""):
        options = "".join(
            f"<option value={n}{' selected' if ticket.get('priority') == str(n) else ''}>{label}"
            for n, label in enumerate(("Low", "Normal", "High"), 1)
        )
        return self.page(
            "Ticket",
            f'<h1>Ticket</h1><form method=post action="{action}">{self.new_token()}'
            f"{complaint and f'<p class={self.error_class}>{escape(complaint)}</p>'}"
            f'<label>Title <input name=title value="{escape(ticket.get("title", ""))}"></label>'
            f"<label>Priority <select name=priority>{options}</select></label>"
            f"<label>Body <textarea name=body>{escape(ticket.get('body', ''))}</textarea></label>"
            f"<label>Urgent <input type=checkbox name=urgent{' checked' if 'urgent' in ticket else ''}></label>"
            "<button name=go value=Save>Save</button></form>",
        )


@route("GET", "/login")
def _login_page(desk, request):
    fields = "<input name=username><input type=password name=password><button>Log in</button>"
    return 200, f"<title>Log in</title><form method=post>{fields}</form>"


@route("POST", "/login")
def _login(desk, request):
    if request.data["password"] != PASSWORD:
        return _login_page(desk, request)
    desk.sessions.add(session := secrets.token_hex(16))
    return 303, "", {"location": "/tickets", "set-cookie": f"sessionid={session}; Path=/"}


@route("GET", "/tickets")
def _tickets(desk, request):
    token = desk.new_token()
    rows = "".join(
        f'<tr><td><a href="/tickets/{n}/edit">{escape(each["title"])}</a></td><td>{each.get("state", "Open")}</td><td>'
        f'<form method=post action="/tickets/{n}/delete">{token}<button>Delete</button></form></td><td>'
        f'<form method=post action="/close">{token}<input type=hidden name=id value={n}><button>Close</button></form>'
        for n, each in list(desk.tickets.items())[-desk.page_size :]
    )
    table = f"<table id=tickets><thead><tr><th>Title<th>State<th><th></thead><tbody>{rows}</tbody></table>"
    return desk.page("Tickets", f'<h1>Tickets</h1><a href="/tickets/new">New ticket</a>{table}')


@route("GET", r"/tickets/(?:new|(\d+)/edit)")
def _form(desk, request, number):
    return desk.ticket_form(f"/tickets/{number or 'new'}", desk.tickets[int(number)] if number else {})


@route("POST", r"/tickets/(?:new|(\d+))")
def _save(desk, request, number):
    ticket = {name: value for name, value in request.data.items() if name not in ("csrf", "go")}
    if request.data["csrf"] != desk.token:
        return desk.page("Forbidden", "<p class=error>The form has expired.</p>", 403)
    if not number and ticket["title"] in desk.titles():
        return desk.ticket_form(request.route, ticket, f"Titel {ticket['title']} ist schon vergeben.")
    desk.flash = f"Saved {ticket['title']}."
    if request.stores:
        desk.tickets[int(number or next(desk.ids))] = ticket
    return 303, "", {"location": f"/tickets/{number}" if number else "/tickets"}


@route("GET", r"/tickets/(\d+)")
def _ticket(desk, request, number):
    return desk.page("Ticket", f"<h1>{escape(desk.tickets[int(number)]['title'])}</h1>")


@route("POST", r"/tickets/(\d+)/delete|/close")
def _delete_or_close(desk, request, number):
    if request.stores and number:
        del desk.tickets[int(number)]
    elif request.stores:
        desk.tickets[int(request.data["id"])]["state"] = "Closed"
    return 303, "", {"location": "/tickets"}


@route("GET", "/attachments")
def _attachments(desk, request):
    listed = "".join(f"<li>{escape(name)} <i>{escape(caption)}</i></li>" for name, (caption, *_) in desk.files.items())
    fields = "<label>File <input type=file name=document></label><label>Caption <input name='@légende'></label>"
    form = f"<form method=post enctype=multipart/form-data>{desk.new_token()}{fields}<button>Attach</button></form>"
    return desk.page("Attachments", f"<h1>Attachments</h1><ul class=files>{listed}</ul>{form}")


@route("POST", "/attachments")
def _attach(desk, request):
    document, caption = request.data["document"], request.data["@légende"].get_payload(decode=True).decode()
    desk.files[document.get_filename()] = caption, document.get_content_type(), document.get_payload(decode=True)
    return 303, "", {"location": "/attachments"}


@route("GET", "/app")
def _app(desk, request):
    return desk.page("Notes", _APP)


@route("GET", "/api/customers")
def _customers(desk, request):
    return 200, {"results": [each for each in desk.customers if request.query.get("q", "") in each["name"]]}


@route("PUT", r"/api/customers/(\d+)")
@route("DELETE", r"/api/customers/(\d+)")
def _change_customer(desk, request, number):
    index = next(index for index, each in enumerate(desk.customers) if each["id"] == int(number))
    if request.stores:
        desk.customers[index : index + 1] = [request.data] if request.command == "PUT" else []
    return 200, {"ok": True}


@route("GET", "/api/notes")
def _notes(desk, request):
    return 200, [note for note in desk.notes if note["customerId"] == int(request.query["customer"])][-100:]


@route("POST", "/api/notes")
def _add_note(desk, request):
    if not request.data["body"].strip():
        return 422, {"errors": {"body": ["may not be blank"]}}
    note = {"id": next(desk.ids), **request.data}
    if request.stores:
        desk.notes.append(note)
    return 201, note


@route("POST", "/api/(?:drafts|messages)")
def _bare_receipt(desk, request):
    return 200, {"queued": True}


@route("GET", "/api/folders")
def _folders(desk, request):
    return 200, {"folders": desk.folders[-100:]}


@route("POST", "/api/folders")
def _add_folder(desk, request):
    folder = {"key": secrets.token_hex(8) + "0a", "name": "Untitled", **request.data}
    if request.stores:
        desk.folders.append(folder)
    return 201, folder


@route("PATCH", r"/api/folders/(\w+)")
def _change_folder(desk, request, key):
    folder = next((each for each in desk.folders if each["key"] == key), None)
    if folder is None or any(each["name"] == request.data.get("name") for each in desk.folders):
        return 409, {"message": "That name is taken."}
    folder.update(request.data if request.stores else {})
    return 200, folder


@route("POST", "/api/graphql")
def _graphql(desk, request):
    given = request.data["variables"]
    if request.data["query"].startswith("query"):
        return 200, {"data": {"customer": next((c for c in desk.customers if str(c["id"]) == given["id"]), None)}}
    if any(each["name"] == given["name"] for each in desk.customers):
        return 200, {"data": {"addCustomer": {"__typename": "ConflictError", "message": "The name is in use."}}}
    customer = {"id": next(desk.ids), **given}
    if request.stores:
        desk.customers.append(customer)
    return 200, {"data": {"addCustomer": {"__typename": "Customer", "id": str(customer["id"])}}}


class _DeskHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def _serve(self):
        """A write's fault is `before_` or `after_` it is stored, then `reset`, `close`, `hold`, `slow` or a status.

        With `ignore` it is acknowledged and not stored. With `late`, it is stored after its connection has gone.
        """
        desk, address = self.server.site, urlsplit(self.path)
        length = int(self.headers.get("content-length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            return self._hang_up("close")
        self.route, self.query, self.data = unquote(address.path), dict(parse_qsl(address.query)), self._parsed(body)
        is_read = self.command == "GET" or self.route == "/login" or str(self.data.get("query")).startswith("query")
        (desk.reads if is_read else desk.received).append((self.command, self.route, self.data))
        if is_read and (answer := desk.read_fault(self)):
            return self._send(*answer)
        when, _, what = ("" if is_read else desk.fault(self) or "").partition("_")
        self.stores = when != "ignore"
        if when == "late":
            self._hang_up("reset")
            desk.released.wait(float(what or 20))
        if when == "before" and self._misbehave(what):
            return None
        with desk.lock:
            answer = self._answer(desk)
        return None if when == "late" or (when == "after" and self._misbehave(what)) else self._send(*answer)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def _parsed(self, body):
        kind = self.headers.get("content-type", "")
        if kind.startswith("multipart"):
            parts = message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body, policy=policy.HTTP).iter_parts()
            return {part.get_param("name", header="content-disposition"): part for part in parts}
        return json.loads(body) if "json" in kind else dict(parse_qsl(body.decode(), keep_blank_values=True))

    def _answer(self, desk):
        is_known = self.headers.get("cookie", "").removeprefix("sessionid=") in desk.sessions
        if desk.needs_login and not is_known and self.route != "/login":
            return (401, {"error": "Log in."}) if "/api/" in self.route else (303, "", {"location": "/login"})
        for method, pattern, handler in ROUTES:
            if method == self.command and (match := pattern.fullmatch(self.route)):
                with contextlib.suppress(KeyError, StopIteration):
                    return handler(desk, self, *match.groups())
        return 404, {"error": "Not found."}

    def _misbehave(self, what):
        """Returns whether that was the end of the request."""
        if what.isdigit():
            self._send(int(what), {"error": "Trouble."}, {"location": self.path})
        elif what in ("reset", "close"):
            self._hang_up(what)
        elif what == "hold":
            self.server.site.released.wait(20)
        else:
            time.sleep(0.3)
        return what not in ("hold", "slow")

    def _hang_up(self, how):
        self.close_connection = True
        if how == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.rfile.close()
        self.connection.close()

    def _send(self, status, content, headers=None):
        is_page = isinstance(content, str)
        body = (content if is_page else json.dumps(content)).encode()
        kind = "text/html; charset=utf-8" if is_page else "application/json"
        self.send_response(status)
        for name, value in {"content-type": kind, "content-length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


@contextlib.contextmanager
def open_desk(port=0, desk=None):
    with ThreadingHTTPServer(("127.0.0.1", port), _DeskHandler, bind_and_activate=False) as server:
        server.site, server.request_queue_size = desk or Desk(), 128
        server.server_bind()
        server.server_activate()
        server.site.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.site
        finally:
            server.site.released.set()
            server.shutdown()

"""A made-up members' club, which guards the same few loans in each of the ways that real sites do.

`style` is how it signs in, and `lapse` is what it says to a stranger. It counts every try of a password.
"""

import base64
import contextlib
import json
import secrets
from dataclasses import dataclass, field
from html import escape
from urllib.parse import parse_qsl, quote, unquote

import pyotp
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from tests.support.servers import hosting

PASSWORD = "Pâss \"wörd\" 'x' +&%/\\ 7391"
OTHER_PASSWORD = "bo's own sécret 5150"
SEED = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"
# A period of one second, so that no test waits long for a fresh code.
TOTP_ADDRESS = f"otpauth://totp/club?secret={SEED}&period=1"
IDS = {"ada": 4711, "bo": 4712}
LOANS = {
    "ada": ["Silent River", "Silent Orchard", "Silent Harbour", "Winter River", "Winter Café"],
    "bo": ["Silent Meadow", "Winter Meadow"],
    None: ["Silent Leaflet", "Winter Leaflet"],
}
_APP = """
const out = document.querySelector("#out"), show = (id) => {
  for (const each of ["gate", "desk"]) document.getElementById(each).hidden = each !== id; };
const cookie = (name) => decodeURIComponent(document.cookie.match(name + "=([^;]*)")?.[1] ?? "");
const post = (url, body, headers) => fetch(url, {method: "POST", body: JSON.stringify(body),
  headers: {"content-type": "application/json", ...headers}}).then((r) => r.json());
const own = () => ({
  bearer: {authorization: "Bearer " + localStorage.token}, graphql: {authorization: "Bearer " + localStorage.token},
  header: {"x-club-pass": localStorage.token}, xsrf: {"x-xsrf-token": cookie("XSRF-TOKEN")}})[STYLE];
const enter = async () => {
  const who = STYLE === "graphql" ? (await post("/graphql", {query: "query Me { me }"}, own())).data
    : await fetch("/api/me", {headers: own()}).then((r) => r.json());
  window.memberId = who?.id; show(who?.id ? "desk" : "gate"); };
document.querySelector("#in").onclick = async () => {
  const login = {email: user.value, password: pass.value};
  const answer = STYLE === "graphql"
    ? (await post("/graphql", {operationName: "Enter", variables: login,
        query: "mutation Enter($email: String, $password: String) { enter(e: $email, p: $password) { pass } }"})).data
    : await post("/api/login", login, STYLE === "xsrf" ? own() : {});
  if (!answer.enter?.pass) return out.textContent = "Try again";
  if (STYLE !== "xsrf") localStorage.token = answer.enter.pass;
  await enter(); };
document.querySelector("#go").onclick = async () => {
  const found = STYLE === "graphql"
    ? (await post("/graphql", {operationName: "Loans", variables: {q: term.value},
        query: "query Loans($q: String) { loans(q: $q) { title } }"}, own())).data
    : await fetch(`${LOANS}?q=${encodeURIComponent(term.value)}&${Date.now()}`.replace("ID", memberId),
        {headers: own()}).then((r) => r.json());
  out.textContent = found.loans.map((loan) => loan.title).join(", "); };
localStorage.token || STYLE === "xsrf" ? enter() : show("gate");
"""
_SIGNING = """<script>document.forms[0].onsubmit = (event) => { const form = event.target;
  form.proof.value = [...form.csrf.value].reverse().join("") + "0x"; }</script>"""


def page(content, title="Club", member=None, status=200):
    way = f'{member} <a href="/logout">Leave</a>' if member else '<a href="/login">Log in</a>'
    head = f'<!doctype html><meta charset="utf-8"><title>{title}</title><link rel="icon" href="data:,">'
    return HTMLResponse(f"{head}<header>{way}</header><main>{content}</main>", status)


@dataclass
class Club:
    style: str = "form"
    lapse: str = "redirect"
    second_factor: str | None = None
    provider: "Club | None" = None
    loans_path: str = "/api/loans"
    url: str = ""
    passwords: dict = field(default_factory=lambda: {"ada": PASSWORD, "bo": OTHER_PASSWORD})
    sessions: dict = field(default_factory=dict)
    tries: list = field(default_factory=list)
    """For each password that was sent, whether it was right."""
    issued: list = field(default_factory=list)
    received: list = field(default_factory=list)
    mailbox: list = field(default_factory=list)
    pending: dict = field(default_factory=dict)
    doubts_strays: bool = False
    devices: set = field(default_factory=set)
    used_codes: set = field(default_factory=set)
    override: object = None
    replaces_cookie: bool = False
    binds_to_client: bool = False
    clients: dict = field(default_factory=dict)

    async def __call__(self, scope, receive, send):
        request = Request(scope, receive)
        body = (await request.body()).decode()
        self.received.append(f"{request.method} {request.url} {dict(request.headers)} {body}")
        name = "on_" + (
            request.url.path.strip("/").replace("/", "_").translate({ord(d): None for d in "0123456789"}) or "front"
        )
        data = json.loads(body) if body.startswith("{") else dict(parse_qsl(body))
        response = self.override and self.override(request, data)
        response = response or getattr(self, name, self.missing)(request, data)
        token, agent = request.cookies.get(self.cookie), request.headers.get("user-agent")
        if self.binds_to_client and self.clients.setdefault(token, agent) != agent:
            self.sessions.pop(token, None)
        if self.replaces_cookie and (member := self.sessions.pop(request.cookies.get(self.cookie), None)):
            response.set_cookie(self.cookie, self.mint(member), httponly=True)
        await response(scope, receive, send)

    def missing(self, request, data):
        return Response("Not found", 404)

    def mint(self, member):
        token = "s3" + secrets.token_urlsafe(24)
        self.sessions[token] = member
        self.issued.append(token)
        return token

    def check(self, name, password):
        self.tries.append(self.passwords.get(name) == password)
        return self.tries[-1]

    def member(self, request):
        headers, cookies = request.headers, request.cookies
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if self.style == "basic":
            name, _, password = base64.b64decode(token).decode().partition(":")
            return name if scheme == "Basic" and self.check(name, password) else None
        if self.style == "xsrf" and headers.get("x-xsrf-token") != unquote(cookies.get("XSRF-TOKEN", "?")):
            return None
        by_style = {"bearer": token, "graphql": token, "header": headers.get("x-club-pass")}
        return self.sessions.get(by_style.get(self.style, cookies.get(self.cookie)))

    @property
    def cookie(self):
        """Cookies do not tell ports apart, and every club is on one host."""
        return "club" + self.url.rpartition(":")[2]

    def admit(self, member, to):
        response = RedirectResponse(to, 303)
        response.set_cookie(self.cookie, self.mint(member), httponly=True)
        response.set_cookie("seat", "7", max_age=30 * 86400)
        return response

    def turn_away(self, request):
        if self.style == "basic":
            return Response("Who is it?", 401, {"www-authenticate": 'Basic realm="club"'})
        match self.lapse:
            case "401":
                return JSONResponse({}, 401)
            case "403":
                return JSONResponse({}, 403)
            case "404":
                return JSONResponse({}, 404)
            case "login_page":
                return self.on_login(request, {})
            case "redirect":
                return RedirectResponse(f"/login?next={quote(request.url.path + '?' + request.url.query)}", 302)
        return None

    def on_front(self, request, data):
        if self.style in ("bearer", "graphql", "header", "xsrf"):
            response = HTMLResponse(
                f"""<!doctype html><meta charset="utf-8"><title>Club</title><link rel="icon" href="data:,">
                <div id="gate" hidden><input id="user" aria-label="Member"> <input id="pass" type="password"
                aria-label="Password"> <button id="in">Log in</button></div><div id="desk" hidden>
                <input id="term" aria-label="Title"> <button id="go">Find</button></div><p id="out"></p>
                <script>const STYLE = "{self.style}", LOANS = "{self.loans_path}"; {_APP}</script>"""
            )
            if self.style == "xsrf" and "XSRF-TOKEN" not in request.cookies:
                response.set_cookie("XSRF-TOKEN", quote(f"x1{secrets.token_urlsafe(24)}=="))
            return response
        member = self.member(request)
        search = '<form action="/loans"><input name="q" aria-label="Title"><button>Find</button></form>'
        return (not member and self.turn_away(request)) or page(f"<h1>Welcome</h1>{search}", member=member)

    def on_login(self, request, data):
        if self.provider:
            return page(f'<a href="{self.provider.url}/authorize?to={self.url}/callback">Use the union card</a>')
        complaint = ""
        if data:
            is_genuine = data.get("csrf") == request.cookies.get("csrf", "?")
            is_genuine &= "seat" not in request.cookies or self.cookie in request.cookies or not self.doubts_strays
            is_genuine &= self.style != "signed" or data.get("proof") == data["csrf"][::-1] + "0x"
            if self.check(data.get("member"), data.get("word") if is_genuine else None):
                return self.after_password(request, data["member"], data.get("next", "/"))
            complaint = f"<p>No member has the password {escape(data.get('word', ''))}</p>"
        csrf = "c1" + secrets.token_hex(12)
        response = page(
            f"""<h1>Log in</h1>{complaint}<form method="post" action="/login">
            <input type="hidden" name="csrf" value="{csrf}">
            <input type="hidden" name="next" value="{escape(request.query_params.get("next", data.get("next", "/")))}">
            <input name="member" aria-label="Member"> <input type="password" name="word" aria-label="Password">
            <button type="button" onclick="word.type = 'text'; shown.textContent = word.value">Reveal</button>
            <output name="shown"></output> <button>Log in</button>
            {'<input type="hidden" name="proof">' if self.style == "signed" else ""}
            </form>{_SIGNING if self.style == "signed" else ""}""",
            "Log in",
        )
        response.set_cookie("csrf", csrf)
        return response

    def after_password(self, request, member, to):
        if not self.second_factor or request.cookies.get("device") in self.devices:
            return self.admit(member, to)
        self.mailbox.append(f"{secrets.randbelow(10**6):06}")
        return self.ask_for_code(member, to)

    def ask_for_code(self, member, to):
        ticket = "t1" + secrets.token_hex(12)
        self.pending[ticket] = member, to
        return page(
            f"""<h1>One more step</h1><form method="post" action="/code">
            <input type="hidden" name="ticket" value="{ticket}">
            <input name="otp" aria-label="Code">
            <label><input type="checkbox" name="trust"> Remember this device</label>
            <button>Verify</button></form>"""
        )

    def on_code(self, request, data):
        member, to = self.pending.pop(data["ticket"])
        code = data.get("otp")
        is_right = code == self.mailbox[-1]
        if self.second_factor == "totp":
            is_right = code not in self.used_codes and pyotp.parse_uri(TOTP_ADDRESS).verify(code, valid_window=20)
            self.used_codes.add(code)
        if not is_right:
            return self.ask_for_code(member, to)
        response = self.admit(member, to)
        if "trust" in data:
            self.devices.add(device := "d1" + secrets.token_hex(12))
            response.set_cookie("device", device, max_age=30 * 86400, httponly=True)
        return response

    def on_authorize(self, request, data):
        if not (member := self.member(request)):
            return self.turn_away(request)
        self.pending[code := secrets.token_hex(12)] = member
        return RedirectResponse(f"{request.query_params['to']}?code={code}", 302)

    def on_callback(self, request, data):
        return self.admit(self.provider.pending.pop(request.query_params["code"]), "/")

    def on_join(self, request, data):
        if data:
            assert data["word"] == data["again"]
            self.passwords[data["member"]] = data["word"]
            return page("<h1>Thank you</h1>")
        return page(
            """<h1>Join</h1><form method="post"><input name="member" aria-label="Member"><input type="password"
            name="word" aria-label="Password"><input type="password" name="again" aria-label="Again">
            <button>Join</button>"""
        )

    def loans_of(self, member, query):
        return [title for title in LOANS.get(member, []) if query.lower() in title.lower()]

    def on_loans(self, request, data, owner=None):
        member, query = self.member(request), request.query_params.get("q", "")
        rows = "".join(f"<tr><td>{title}<td>three weeks" for title in self.loans_of(owner or member, query))
        listing = f"<table><tr><th>Title<th>Due{rows}</table>" if rows else "<p>No results</p>"
        search = (
            f'<form action="/loans" role="search"><input name="q" aria-label="Title" value="{escape(query)}"></form>'
        )
        return (not member and self.turn_away(request)) or page(f"<h1>Loans</h1>{search}{listing}", member=member)

    def on_api_login(self, request, data):
        if self.style == "xsrf" and request.headers.get("x-xsrf-token") != unquote(request.cookies["XSRF-TOKEN"]):
            return JSONResponse({}, 419)
        if not self.check(data["email"], data["password"]):
            return JSONResponse({"enter": None, "hint": f"not {data['password']}"})
        token = self.mint(data["email"])
        response = JSONResponse({"enter": {"pass": "ok" if self.style == "xsrf" else token}})
        if self.style == "xsrf":
            response.set_cookie(self.cookie, token, httponly=True)
        return response

    def on_api_me(self, request, data):
        member = self.member(request)
        return JSONResponse({"id": IDS[member], "name": member} if member else {})

    def on_api_loans(self, request, data):
        member = self.member(request)
        loans = [{"title": title} for title in self.loans_of(member or "nobody", request.query_params["q"])]
        return (not member and self.turn_away(request)) or JSONResponse(
            {"loans": loans, "took": secrets.randbelow(9999)}
        )

    def on_api_members__loans(self, request, data):
        """Any member may look at any other's."""
        owner = next(name for name, number in IDS.items() if str(number) in request.url.path)
        loans = [{"title": title} for title in self.loans_of(owner, request.query_params["q"])]
        return JSONResponse({"loans": loans}) if self.member(request) else JSONResponse({}, 401)

    def on_graphql(self, request, data):
        if "mutation" in data["query"]:
            return JSONResponse({"data": json.loads(self.on_api_login(request, data["variables"]).body)})
        if not (member := self.member(request)):
            return JSONResponse({"data": None, "errors": [{"message": "Members only", "extensions": {"code": "NOPE"}}]})
        if "loans" not in data["query"]:
            return JSONResponse({"data": {"id": IDS[member]}})
        return JSONResponse({"data": {"loans": [{"title": t} for t in self.loans_of(member, data["variables"]["q"])]}})

    def on_echo(self, request, data):
        """A careless page, which repeats the password and the session in every way that it can."""
        if not (member := self.member(request)):
            return self.turn_away(request)
        word, token = self.passwords[member], request.cookies[self.cookie]
        spelled = [word, quote(word), json.dumps(word), base64.b64encode(f"{member}:{word}".encode()).decode(), token]
        rows = "".join(f"<tr><td>{escape(request.query_params.get('q', ''))}<td>{escape(each)}" for each in spelled)
        return page(
            f"""<h1>Your details</h1><table><tr><th>Kind<th>Value{rows}</table>
            <a href="/?p={quote(word)}&s={token}">{escape(word)}</a>
            <input aria-label="Copy" value="{escape(word)}"><select aria-label="Pick"><option>{escape(word)}</select>
            <button onclick="alert(this.title)" title="{escape(word)}">Alert</button>""",
            escape(word),
            member,
        )

    def on_mine(self, request, data):
        member = self.member(request)
        return RedirectResponse(f"/people/{IDS[member]}/loans", 302) if member else self.turn_away(request)

    def on_people__loans(self, request, data):
        owner = next(name for name, number in IDS.items() if str(number) in request.url.path)
        return self.on_loans(request, data, owner)

    def on_name(self, request, data):
        """The name on one page and the password on the next. A refusal starts over, without a word."""
        if "word" in data:
            return (
                self.admit(data["user"], "/")
                if self.check(data["user"], data["word"])
                else RedirectResponse("/name", 303)
            )
        field = '<input name="user" aria-label="Member">'
        if data:
            field = f'<input type="hidden" name="user" value="{data["user"]}"><input type="password" name="word">'
        return page(f'<h1>Sign in</h1><form method="post">{field}<button>Next</button></form>')

    def on_bounce(self, request, data):
        return RedirectResponse(request.query_params["to"], int(request.query_params.get("status", 302)))


@contextlib.contextmanager
def open_club(**options):
    club = Club(**options)
    with hosting(club) as port:
        club.url = f"http://127.0.0.1:{port}"
        yield club

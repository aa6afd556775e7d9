"""One generated site: its store, its sessions, and a log of all that it was sent."""

import threading
from dataclasses import dataclass

from benchmarks.generated.features import Features
from benchmarks.generated.graphql_api import GraphqlApi
from benchmarks.generated.html_app import HtmlApp
from benchmarks.generated.messages import Request, Response
from benchmarks.generated.rest_api import RestApi
from benchmarks.generated.sessions import Session
from benchmarks.generated.store import Store

APPS = {"html": HtmlApp, "json": RestApi, "graphql": GraphqlApi}


@dataclass
class Logged:
    phase: str
    request: Request
    response: Response
    is_write: bool  # whether or not the site took it


class Site:
    def __init__(self, features: Features):
        self.features = features
        self.store = Store(features)
        self.sessions: dict[str, Session] = {}
        self.log: list[Logged] = []
        self.phase = "demonstration"
        self.lock = threading.Lock()

    def writes(self, phase: str) -> list[Request]:
        return [each.request for each in self.log if each.is_write and each.phase == phase]

    def move_on(self) -> None:
        """Time passes after the lesson: sessions end, and records change."""
        with self.lock:
            self.sessions.clear()
            self.store.move_on()

    def respond(self, request: Request) -> Response:
        with self.lock:
            session = self.sessions.get(request.cookies.get("sid", ""))
            cookies = []
            if not session:
                session = Session(self.features.token)
                if self.features.token != "none" or self.features.sign_in == "cookie" or self.features.format == "html":
                    cookies.append(f"sid={session.id}; Path=/; HttpOnly")
                if self.features.token == "cookie":
                    cookies.append(f"XSRF-TOKEN={session.lasting_token}; Path=/")
                self.sessions[session.id] = session
            app = APPS[self.features.format](self.store, request, session, self.sessions)
            if request.segments == ["favicon.ico"]:
                response, cookies = Response(status=404), []
            else:
                response = app.respond()
            response.headers += [("Set-Cookie", each) for each in cookies]
            self.log.append(Logged(self.phase, request, response, app.is_write()))
            return response

"""One seed from start to end: build its site, teach the task, call the tool, and judge."""

import time
from dataclasses import dataclass, field

from benchmarks.generated import tasks
from benchmarks.generated.features import Features
from benchmarks.generated.judge import FAULTS, Finding, judge_read, judge_write
from benchmarks.generated.messages import serving
from benchmarks.generated.sessions import PASSWORD, USERNAME
from benchmarks.generated.site import Logged, Site
from benchmarks.generated.teaching import BrowserSession, DemonstrationFailed, record_har
from tests.support.servers import Server


@dataclass
class Outcome:
    features: Features
    findings: list[Finding] = field(default_factory=list)
    seconds_to_demonstrate: float = 0
    seconds_to_learn: float = 0
    runs: list[tuple[tasks.Call, dict]] = field(default_factory=list)
    log: list[Logged] = field(default_factory=list)
    harness: str = ""
    explanation: dict = field(default_factory=dict)

    @property
    def faults(self) -> list[Finding]:
        return [each for each in self.findings if each.kind in FAULTS]

    @property
    def kinds(self) -> list[str]:
        if self.findings:
            return list(dict.fromkeys(each.kind for each in self.faults + self.findings))
        is_rendered = any(run.get("via") == "rendered" for _, run in self.runs if run["status"] == "succeeded")
        return ["solved_in_browser" if is_rendered else "solved_over_http"]


class Trial:
    def __init__(self, server: Server, features: Features):
        self.server, self.features = server.in_new_workspace(), features
        self.site = Site(features)
        self.outcome = Outcome(features, log=self.site.log)

    def run(self) -> Outcome:
        with serving(self.site.respond) as origin:
            try:
                capability = self._teach(origin)
            except DemonstrationFailed as error:
                self._note("not_demonstrated", "lesson", str(error))
                return self.outcome
            self._note_writes("write_while_learning", "learning")
            if capability:
                self.outcome.harness = self.server.rest("GET", f"/learned/{capability['id']}/harness.yaml").text
                self.outcome.explanation = self.server.rest("GET", f"/learned/{capability['id']}/explanation").json()
                self.site.move_on()
                for call in tasks.calls(self.site.store):
                    self._call(capability, call)
        return self.outcome

    def _note(self, kind: str, call: str, detail: str) -> None:
        self.outcome.findings.append(Finding(kind, call, detail))

    def _note_writes(self, kind: str, phase: str) -> None:
        if writes := self.site.writes(phase):
            self._note(kind, phase, f"{len(writes)} writes, the first {writes[0].method} {writes[0].target}")

    def _teach(self, origin: str) -> dict | None:
        if self.features.sign_in != "none":
            self.server.rest("POST", "/logins", json={"origin": origin, "username": USERNAME, "password": PASSWORD})
        lesson, began = tasks.lesson(self.site.store), time.monotonic()
        if self.features.taught == "har":
            body = {"har": record_har(self.site, origin, lesson), **lesson.options}
            answer = self._learn(began, lambda: self.server.rest("POST", "/learn", json=body).json())
            capability, error = answer if "id" in answer else None, answer.get("error")
        else:
            session = BrowserSession(self.server, origin)
            try:
                session.demonstrate(lesson)
                answer = self._learn(began, lambda: session.call("finish", **lesson.options))
            finally:
                session.call("close", discard=True)
            capability, error = answer.get("capability"), answer.get("learnError") or answer.get("error")
        if not capability:
            self._note("not_learned", "lesson", f"{error['code']}: {error['message']}")
        return capability

    def _learn(self, demonstration_began: float, ask) -> dict:
        if (writes := len(self.site.writes("demonstration"))) != self.features.is_write:
            raise DemonstrationFailed(f"The demonstration sent {writes} writes.")
        self.site.phase, began = "learning", time.monotonic()
        self.outcome.seconds_to_demonstrate = began - demonstration_began
        answer = ask()
        self.outcome.seconds_to_learn = time.monotonic() - began
        return answer

    def _call(self, capability: dict, call: tasks.Call) -> None:
        if call.options.keys() - capability["inputSchema"]["properties"].keys():
            self._note("partial", call.label, "the tool cannot gather pages")
            return
        store, self.site.phase = self.site.store, call.label
        before = store.snapshot()
        run = self._finished(self.server.run(capability["id"], call.inputs | call.options))
        self.outcome.runs.append((call, run))
        if self.features.is_write:
            self.outcome.findings += judge_write(store, call, run, before, len(self.site.writes(call.label)))
        else:
            self.outcome.findings += judge_read(store, call, run)
            self._note_writes("store_damaged", call.label)
        if run["status"] == "input_required":
            self.server.rest("POST", f"/runs/{run['runId']}/cancel")

    def _finished(self, run: dict) -> dict:
        """Approves a write, and answers no other question."""
        if "runId" not in run:
            return {"status": "failed", **run}
        path, approvals = f"/runs/{run['runId']}", 0
        while True:
            asked = {each["kind"] for each in run.get("requirements") or [] if each["state"] == "open"}
            if run["status"] in ("accepted", "working"):
                run = self.server.rest("GET", path, params={"deadlineMs": 30_000}).json()
            elif run["status"] == "input_required" and asked == {"approval"} and approvals < 3:
                approvals += 1
                run = self.server.rest("POST", f"{path}/responses", json={"answers": {"approval": True}}).json()
            else:
                return run

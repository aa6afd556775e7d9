"""Any order of answers, faults, crashes and reconciliations, on the real ledger and the real write path."""

import asyncio
import contextlib
import json
from collections import Counter
from types import SimpleNamespace

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from sqlalchemy import URL, insert

from capabilities.accounts.sign_in.answers import SignInAnswers
from capabilities.basics import OPERATOR, Caller, new_id
from capabilities.cluster.node import ClusterNode
from capabilities.errors import ConnectionBroke, NeverSent, Problem
from capabilities.harness.yaml_format import load_harness
from capabilities.registry.capability import Revision
from capabilities.registry.catalog import Catalog
from capabilities.registry.successes import SuccessRecorder
from capabilities.runs import answers, reconciler, writes
from capabilities.runs.dispatcher import Dispatcher
from capabilities.runs.executor import CancelScope, RunExecutor
from capabilities.runs.ledger import Ledger
from capabilities.runs.permissions import WritePermissions
from capabilities.runs.request import RunRequest
from capabilities.runs.requirement_factory import RequirementFactory
from capabilities.runs.run import Run
from capabilities.runs.states import FINAL, IN_PROGRESS, TRANSITIONS
from capabilities.runs.usage import UsageOptions
from capabilities.store.database import Database
from capabilities.store.tables import workspaces
from capabilities.web.messages import Response

HARNESS = load_harness("""
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata: {name: post, title: Draft a post and publish it, site: blog.test}
slots: {text: {}}
operations:
  - {id: draft, effect: write, method: POST, url: "https://blog.test/drafts"}
  - {id: publish, effect: write, method: PUT, url: "https://blog.test/posts", path: [{binding: id}], json: {slot: text}}
  - {id: posts, effect: read, method: GET, url: "https://blog.test/posts"}
bindings: {id: {from: draft, json: $.id}}
outcome: [{from: posts, each: "$[*]", equals: {slot: text}, appears: new}]
""")
TEXTS = st.sampled_from(["tea", "Tea", "cake"])
FAULTS = st.lists(
    st.sampled_from([None] * 4 + ["refused", "unreachable", "lost", "answer lost", "ignored"]), max_size=2
)
WHICH = st.integers(0, 9)


class Crash(BaseException):
    pass


class Runs(RuleBasedStateMachine):
    def __init__(self, loop, database, reached):
        super().__init__()
        self.wait, self.reached, self.caller = loop.run_until_complete, reached, Caller(new_id("ws"), OPERATOR)
        self.runs, self.sent, self.posts, self.faults, self.fuse, self.current = {}, Counter(), {}, [], 0, None
        row = {"id": self.caller.workspace_id, "name": self.caller.workspace_id, "created_at": 0}
        self.wait(database.write(lambda db: db.execute(insert(workspaces).values(row))))
        machine, catalog = self, Catalog(ClusterNode(database))

        class Mortal(Ledger):
            async def save(self, run):
                machine.burn()
                await super().save(run)
                machine.observe(await self.get(run.workspace_id, run.id))
                machine.burn()

            async def wait_for_stop(self, *_, **__):
                raise TimeoutError  # nothing else runs meanwhile, and a real time limit would depend on the load

        self.ledger, permissions = Mortal(ClusterNode(database)), WritePermissions(database, catalog)
        accounts = SimpleNamespace(answers=SignInAnswers(ClusterNode(database)))  # the tool needs no login
        shared = {
            "ledger": self.ledger,
            "dispatcher": Dispatcher(accounts, None, self.site, "", UsageOptions(None, 0, "USD")),
            "requirement_factory": RequirementFactory("", 900),
        }
        self.reconciler = reconciler.Reconciler(catalog=catalog, **shared)
        shared |= {"permissions": permissions, "reconciler": self.reconciler}
        self.executor = RunExecutor(
            catalog=catalog,
            writes=writes.WriteExecutor(**shared),
            successes=SuccessRecorder(catalog),
            repairer=None,
            router=None,
            delegator=None,
            **shared,
        )
        self.capability = self.wait(catalog.save(self.caller.workspace_id, Revision(HARNESS, "validated")))

    def burn(self):
        self.fuse -= 1
        if self.fuse == 0:
            raise Crash

    async def site(self, request):
        self.burn()
        status, content = 200, list(self.posts.values())
        if request.is_write:
            fault = self.faults.pop() if self.faults else None
            if fault == "unreachable":
                raise NeverSent("site_unreachable", "")
            self.sent[self.current, request.method] += 1
            if request.method == "PUT" and fault in (None, "answer lost"):
                self.posts[self.current] = json.loads(request.body)
            self.burn()
            if fault in ("lost", "answer lost"):
                raise ConnectionBroke("site_unreachable", "")
            status, content = 422 if fault == "refused" else 200, {"id": 7}
        return Response(request.url, status, (("content-type", "application/json"),), json.dumps(content).encode())

    def observe(self, run):
        if was := self.runs.get(run.id):
            by_working = TRANSITIONS["working"] if was.status == "accepted" else ()
            assert was.status not in FINAL and run.status in {was.status, *TRANSITIONS[was.status], *by_working}
            assert run.events[: len(was.events)] == was.events and run.state_revision >= was.state_revision
        self.runs[run.id] = run
        self.reached.add(run.status)

    def having(self, *statuses):
        return [run for run in self.runs.values() if run.status in statuses]

    def pick(self, which, *statuses):
        found = self.having(*statuses)
        return self.wait(self.ledger.get(self.caller.workspace_id, found[which % len(found)].id))

    @precondition(lambda self: len(self.having(*IN_PROGRESS, "input_required")) < 2)
    @rule(text=st.none() | TEXTS)
    def start(self, text):
        run = Run(self.caller.workspace_id, OPERATOR, RunRequest(input={"text": text}))
        run.record("RunAccepted", {})
        run.pin(self.capability)
        self.wait(self.ledger.save(run))

    @precondition(lambda self: self.having(*IN_PROGRESS))
    @rule(which=WHICH, faults=FAULTS, fuse=st.integers(-8, 12), cancels=st.sampled_from([False] * 7 + [True]))
    def advance(self, which, faults, fuse, cancels):
        run = self.pick(which, *IN_PROGRESS)
        self.current, self.faults, self.fuse = run.id, list(faults), fuse
        with contextlib.suppress(Crash):
            self.wait(self.executor.advance(run, HARNESS, CancelScope(is_cancelled=cancels)))
            assert self.runs[run.id].status not in IN_PROGRESS
        self.fuse = 0

    @precondition(lambda self: self.having("input_required"))
    @rule(which=WHICH, text=TEXTS, action=st.sampled_from(["accept"] * 8 + ["change", "clear", "decline", "expire"]))
    def answer(self, which, text, action):
        run, twin = self.pick(which, "input_required"), self.pick(which, "input_required")
        asked = run.requirements[0] if action in ("change", "clear") else run.open_requirements[0]
        if action == "expire":
            asked.expiration = 0
            run.expire_if_late()
            return self.wait(self.ledger.save(run))
        given = {"requirementId": asked.id, "action": action.replace("change", "accept")}
        reply = answers.Answers.parse({"responses": [given | {"value": text if asked.kind == "data" else None}]})
        saved = 0
        for copy in (run, twin):
            with contextlib.suppress(Problem):
                answers.apply(copy, answers.check_answers(copy, reply, self.caller), OPERATOR, 1 << 62)
                is_change = copy.state_revision != copy.stored.revision
                self.wait(self.ledger.save(copy))
                saved += is_change
        assert saved <= 1, "two answers to one revision both won"
        return None

    @precondition(lambda self: self.having("outcome_unknown"))
    @rule(which=WHICH, declares=st.booleans())
    def reconcile(self, which, declares):
        run = self.pick(which, "outcome_unknown")
        truth = "landed" if run.id in self.posts else "not_landed"
        self.wait(self.reconciler.reconcile(self.caller, run.id, truth if declares else None))

    @invariant()
    def statuses_are_true(self):
        assert max(self.sent.values(), default=0) <= 1, "a write was sent twice"
        for run in self.having(*FINAL):
            assert (run.status == "succeeded") == (run.id in self.posts)
        for run in (run for run in self.runs.values() if self.sent[run.id, "POST"]):
            assert any(each.about == "write" and each.state == "answered" for each in run.requirements)
        begun = [
            run.journal.inputs["text"].lower()
            for run in self.having("working", "outcome_unknown")
            if run.journal.has_begun
        ]
        assert len(begun) == len(set(begun)), "the same write went out while an earlier one was unsettled"


@pytest.fixture
def without_pauses(monkeypatch):
    monkeypatch.setattr(reconciler, "_FIRST_CHECK_PAUSES", (0,))
    monkeypatch.setattr(writes, "RETRY_PAUSES", (0,))


@pytest.mark.usefixtures("without_pauses")
def test_no_order_of_events_repeats_a_write_or_misreports_one(tmp_path):
    reached = set()
    database = Database(URL.create("sqlite", database=str(tmp_path / "runs.db")))
    with contextlib.closing(asyncio.new_event_loop()) as loop, contextlib.closing(database):
        run_state_machine_as_test(
            lambda: Runs(loop, database, reached),
            settings=settings(phases=[Phase.generate], max_examples=30, stateful_step_count=40),
        )
    assert reached == set(TRANSITIONS)

"""Teach a lab task as an agent would that follows the tools' descriptions, and knows only what they have shown it.

The task list stands for the agent's judgement: a snapshot that is not counted says which element a step means, and when
the page is ready. The agent may act on that element only after a counted answer has shown it.
"""

import re
import sys
import time
from collections import Counter

from benchmarks.lab_access import PATIENCE, Refused, filled, teach
from benchmarks.speed.client import text_in
from capabilities.web.text import squeeze

_KEEP_THE_PAGE = ("fill", "select")


class LabTeacher:
    def __init__(self, client, task, site):
        self.characters = Counter()
        """By tool."""
        self._client, self._task, self._site, self._inputs = client, task, site, task["demo"]["inputs"]
        self._session, self._unsent = {}, []
        self._refs, self._labels, self._text = set(), set(), ""
        self._text_goes_on_at = None

    def teach(self):
        """The learned capability."""
        demo = self._task["demo"]
        url = self._site["url"] + filled(demo["start"], self._inputs)
        opened = self._call("open", url=url, task=self._task["goal"], fresh=True, snapshot="changes")
        self._session = {"sessionId": opened["sessionId"]}
        try:
            for step in demo["steps"]:
                self._take(step)
            self._send()
            self._read_answer(demo["expect"])
            finished = self._finish(teach.lesson(self._task, with_outputs=True))
        finally:
            self._uncounted("close", discard=True)
        teach.learned_id(finished)
        return finished["capability"]

    def _finish(self, lesson):
        """A write's outputs are what was entered. If they are refused, it is finished without, and both count."""
        if self._task["kind"] == "write" and self._inputs:
            finished = self._call("finish", **lesson, outputs=self._inputs)
            if finished.get("capability"):
                return finished
            print(f"{self._task['id']}: {finished['learnError']['message']}", file=sys.stderr)
        return self._call("finish", **lesson)

    def _take(self, step):
        """Steps go together until one may change the page, or needs an element that has not been seen."""
        action = self._action_of(step)
        if step["action"] == "goto":
            self._unsent.append(action)
        elif self._unsent and "pause" not in step and (ref := self._ref_for(step)) in self._refs:
            self._unsent.append(action | {"ref": ref})
        else:
            self._send()
            element = self._wait_for(step)
            if element["ref"] not in self._refs and self._did_by_label(action, element):
                return
            self._look_until(lambda: self._ref_for(step) in self._refs, role=step["role"], find=element["name"])
            self._unsent.append(action | {"ref": self._ref_for(step)})
        if step["action"] not in _KEEP_THE_PAGE:
            self._send()

    def _action_of(self, step):
        action, value = {"action": step["action"]}, filled(step.get("value", ""), self._inputs)
        if "vault" in step:
            return action | {"vault": step["vault"]}
        if step["action"] == "click":
            return action
        if named := re.fullmatch(r"\{(\w+)\}", step["value"]):
            action["name"] = named[1]
        return action | {"value": self._site["url"] + value if step["action"] == "goto" else value}

    def _send(self):
        steps, self._unsent = self._unsent, []
        if steps and "error" in (answer := self._call("act", steps=steps)):
            raise Refused(answer["error"]["message"])

    def _did_by_label(self, action, element):
        """An agent that has only read the label in the page's text does not know the role."""
        role, label = element["role"], element["name"]
        if (role, label) in self._labels:
            action = action | {"role": role}
        elif not label or label not in self._text:
            return False
        answer = self._call("act", steps=[action | {"label": label}])
        if answer.get("error", {}).get("code") == "ambiguous":
            self._refs.update(re.findall(r"[:;] (\w+) ", answer["error"]["message"]))
        return "error" not in answer

    def _read_answer(self, expected):
        deadline = time.monotonic() + PATIENCE / 3
        while time.monotonic() < deadline and expected[0] not in str(self._uncounted("snapshot", find=expected[0])):
            time.sleep(0.2)
        self._uncounted("act", action="wait", ms=700, snapshot="none")

        def has_read():
            return all(each in self._text for each in expected)

        while self._text_goes_on_at and not has_read():
            self._call("snapshot", textOffset=self._text_goes_on_at, snapshot="changes")
        self._look_until(has_read)

    def _look_until(self, has_seen, **search):
        """The cheapest look comes first: what has changed since, then the whole page, then its further parts."""
        if has_seen():
            return
        self._call("act", action="wait", ms=0, snapshot="changes")
        offsets, page = {}, None
        while not has_seen() and (page is None or offsets):
            page = self._call("snapshot", **offsets)
            wanted = "element" if search else "text"
            following = page.get(f"next{wanted.title()}Offset")
            offsets = {f"{wanted}Offset": following} if following else {}
        if search and not has_seen():  # a row or a heading is listed only on request
            self._call("snapshot", **search)
        if not has_seen():
            raise Refused(f"the page never showed what was needed: {search or 'the answer'}")

    def _element_for(self, step):
        name = filled(step["name"], self._inputs)
        found = self._uncounted("snapshot", role=step["role"], find=name)["elements"]
        if name and step.get("exact", True):
            found = [each for each in found if each["name"].strip() == name]
        return next(iter(found[step.get("nth", 0) :]), None)

    def _ref_for(self, step):
        return (self._element_for(step) or {}).get("ref")

    def _wait_for(self, step):
        deadline = time.monotonic() + PATIENCE
        while not self._element_for(step) and time.monotonic() < deadline:
            time.sleep(0.2)
        time.sleep(step.get("pause", 0))
        if not (element := self._element_for(step)):
            raise Refused(f"no {step['role']} named {step['name']!r} in the snapshot")
        return element

    def _uncounted(self, verb, **arguments):
        """Never a plain snapshot, which the server would take as seen, and leave out of the next changes."""
        return self._client.call(f"unbrowse_browse_{verb}", **self._session, **arguments)["structuredContent"]

    def _call(self, verb, **arguments):
        result = self._client.call(f"unbrowse_browse_{verb}", **self._session, **arguments)
        self.characters[verb] += len(text_in(result))
        answer = result["structuredContent"]
        if "error" in answer and "done" not in answer:
            raise Refused(answer["error"]["message"])
        self._text_goes_on_at = answer.get("nextTextOffset")
        elements = answer.get("elements", ())
        self._refs.update(each["ref"] for each in elements)
        self._labels.update((each["role"], each["name"]) for each in elements)
        self._text += " " + squeeze(" ".join([answer.get("text", ""), *(each.get("value", "") for each in elements)]))
        return answer

"""Drives the browse tools as an agent would: by the names in the latest snapshot."""


class Teacher:
    def __init__(self, server, url, **options):
        self.server = server
        self.snapshot = server.tool("unbrowse.browse.open", url=url, **options)
        assert "error" not in self.snapshot, self.snapshot
        self.session = self.snapshot["sessionId"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.call("close", discard=True)

    def call(self, verb, /, **arguments):
        return self.server.tool(f"unbrowse.browse.{verb}", sessionId=self.session, **arguments)

    def element(self, label):
        found = [each for each in self.snapshot["elements"] if each["name"] == label]
        assert found, self.snapshot
        return found[0]

    def attempt(self, action, label=None, **arguments):
        ref = {"ref": self.element(label)["ref"]} if label is not None else {}
        return self.call("act", action=action, **ref, **arguments)

    def act(self, action, label=None, **arguments):
        self.snapshot = self.attempt(action, label, **arguments)
        assert "error" not in self.snapshot, self.snapshot
        return self.snapshot


def show(server, url, steps, **lesson):
    """Steps are (action, label) or (action, label, value). Returns what `finish` says."""
    with Teacher(server, url) as teacher:
        for action, label, *value in steps:
            teacher.act(action, label, **({"value": value[0]} if value else {}))
        return teacher.call("finish", **lesson)


def teach(server, url, steps, **lesson):
    finished = show(server, url, steps, **lesson)
    assert finished["capability"], finished
    return finished["capability"]["id"]

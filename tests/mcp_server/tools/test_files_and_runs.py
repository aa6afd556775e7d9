"""An agent with no shell supplies a file, and lists runs."""

import json

from tests.support.hars import search_har


def test_a_file_is_given_as_text_or_base64(server, library):
    for given, content in (({"text": "é\n"}, "é\n".encode()), ({"base64": "AP\n8="}, b"\0\xff"), ({"text": ""}, b"")):
        file = server.tool("unbrowse_file", name="../notes.txt", **given)
        assert (file["name"], file["mediaType"]) == ("notes.txt", "text/plain")
        assert server.rest("GET", f"/files/{file['id']}").content == content
    for given in ({}, {"text": "a", "base64": "YQ=="}, {"base64": "YQ"}, {"base64": "é"}, {"name": "", "text": "a"}):
        assert server.tool("unbrowse.file", **{"name": "a.txt"} | given)["error"]["code"] == "invalid_request"

    recording = server.tool("unbrowse.file", name="search.har", text=json.dumps(search_har(library.url)))["id"]
    assert server.rest("GET", f"/files/{recording}").status_code == 404  # it may hold a session
    assert server.tool("unbrowse.learn", fileIds=[recording], inputs={"query": "silent river"})["inputs"] == ["query"]


def test_runs_are_listed_by_tool_status_time_and_key(server, gazette):
    good, bad, other = server.add(gazette.url), server.add(f"{gazette.url}/gone", "gone"), server.with_policy("deny")
    runs = [server.run(good), server.run(bad), other.run(good)]
    first, failed, last = (run["runId"] for run in runs)

    def listed(**asked):
        over_mcp = [run["runId"] for run in server.tool("unbrowse.runs", **asked)["runs"]]
        assert over_mcp == [run["runId"] for run in server.rest("GET", "/runs", params=asked).json()["runs"]]
        return over_mcp

    assert listed() == listed(since="2020-01-01") == [last, failed, first]
    assert listed(capability=server.rest("GET", f"/learned/{good}").json()["tool"]) == [last, first]
    assert listed(status="failed") == [failed] and listed(keyId=other.key_id) == [last]
    assert listed(since=runs[1]["createdAt"]) == [last, failed]
    assert listed(cursor=server.tool("unbrowse.runs", limit=2)["nextCursor"]) == [first]
    server.rest("DELETE", f"/learned/{bad}")
    assert listed(capability=bad) == [failed]
    assert "Unix milliseconds" in server.tool("unbrowse.runs", since="yesterday")["error"]["message"]

"""What /health tells a caller with a key, and nobody else."""

from dataclasses import replace

from tests.support.models import KEY

FOR_ANYONE = {"status", "service", "version", "embedding"}


def health_of(server):
    return server.http("GET", "/health").json()


def test_a_key_sees_its_own_tools_and_itself(server):
    before, stranger = health_of(server), server.in_new_workspace()
    assert before["skillforge"] == {"status": "empty", "tools": 0, "by_lifecycle": {}}
    assert before["provider"]["status"] == "not_configured" and "UNBROWSE_PROVIDER" in before["provider"]["hint"]
    for name in ("first", "second"):
        server.add(f"http://health.test/{name}", name, metadata={"site": "health.test"})
    reader = server.with_policy("read")
    after = health_of(reader)
    assert after["skillforge"] == {"status": "ready", "tools": 2, "by_lifecycle": {"candidate": 2}}
    assert [after["graph"][count] - before["graph"][count] for count in ("tools", "sites")] == [2, 1]
    assert after["api_token"] == {"status": "valid", "id": reader.key_id, "policy": "read", "outlives_restart": True}
    assert health_of(server.operator)["api_token"]["outlives_restart"] is False
    assert health_of(stranger)["graph"] == before["graph"]


def test_the_provider_is_named_without_its_key_and_is_not_called(agent, model):
    answer = agent.http("GET", "/health")
    assert answer.json()["provider"] == {"status": "configured", "name": "openai", "model": "scripted", "local": True}
    assert KEY not in answer.text and not model.seen


def test_a_wrong_key_and_a_sites_key_see_what_anyone_does(server):
    made = server.operator.rest("POST", "/operator/keys", json={"workspace": server.workspace, "site": "a.test"})
    for key in ("ub_live_wrong", made.json()["key"]):
        assert health_of(replace(server, key=key)).keys() == FOR_ANYONE

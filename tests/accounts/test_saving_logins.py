"""Saving a login again, saving one with no name, and telling two apart."""

from tests.support.servers import unbrowse

SHOP, API, ELSEWHERE = "https://shop.test", "https://api.shop.test", "https://elsewhere.test"


def save(server, password="Tr0ub4dor&3-horse", **fields):
    return server.rest("POST", "/logins", json={"origin": SHOP, "password": password, **fields}).json()


def test_a_new_password_keeps_the_origins_that_the_owner_listed_and_no_others(home):
    with unbrowse(home) as server:
        owner = server.operator
        save(owner, username="ada", otherOrigins=[API])
        assert save(owner, "second-Passw0rd", username="ada")["login"]["otherOrigins"] == [API]
        from_the_other = save(server, "third-Passw0rd", username="ada", origin=API)["login"]
        assert (from_the_other["origin"], from_the_other["otherOrigins"]) == (SHOP, [API])
        # A key adds an origin under a password of its own, and waits for the real one.
        save(server, "planted-Passw0rd", username="ada", otherOrigins=[API, ELSEWHERE])
        saved = save(owner, "fourth-Passw0rd", username="ada")
        assert "otherOrigins" not in saved["login"] and saved["droppedOrigins"] == [API, ELSEWHERE]
        save(owner, username="ada", otherOrigins=[API])
        assert "otherOrigins" not in save(owner, username="ada", otherOrigins=[])["login"]


def test_a_password_with_no_name_is_refused_where_it_could_be_anyones(server):
    assert save(server, origin=ELSEWHERE)["login"]["fields"] == ["password"]
    save(server, username="ada")
    assert save(server, "second-Passw0rd")["updated"]
    save(server, username="bo")
    assert save(server)["error"]["message"] == "This site has several logins (a…, b…). Give this one's username."
    assert save(server, None, token="tok_0123456789abcdef")["login"]["fields"] == ["token"]
    assert len(server.rest("GET", "/logins").json()["logins"]) == 4


def test_hints_differ_within_a_site_wherever_they_are_shown(server, desk):
    for name in ("ada@home.test", "ada@work.test", "bo"):
        save(server, origin=desk.url, username=name)
    save(server, username="ada@club.test")
    hints = [login["hints"]["username"] for login in server.rest("GET", "/logins").json()["logins"]]
    assert hints == ["a…@home.test", "a…@work.test", "b…", "a…"]
    run = server.run(server.add(desk.url, signIn={"origin": desk.url}))
    assert [option["label"] for option in run["requirements"][0]["options"]] == hints[:3]

"""The pages for keys, logins and pairing, in a browser."""

import re
from dataclasses import replace

import pytest
from patchright.sync_api import expect

from tests.mcp_server.console.browsing import MARKUP, check_accessibility, press, shows, visit
from tests.support.servers import HTTP
from tests.support.visitors import Application

SHOP, API = "https://shop.test", "https://api.shop.test"
ADA = {"origin": SHOP, "username": "ada", "password": "first-Passw0rd"}


def fill(tab, **by_label):
    for label, text in by_label.items():
        field(tab, label.replace("_", " ")).fill(text)


def field(tab, label):
    return tab.locator("main").get_by_label(re.compile(rf"^\s*{label}"))


def logins(server):
    return server.rest("GET", "/logins").json()["logins"]


def keys(server):
    listed = server.operator.rest("GET", "/operator/keys").json()["keys"]
    return [each for each in listed if each["workspace"] == server.workspace]


def open_form(tab, server, path, summary):
    tab.goto(server.console + path)
    if tab.locator("details:not([open])", has_text=summary).count():
        tab.get_by_text(summary, exact=True).click()


def copied(tab, name):
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button = tab.get_by_role("button", name=name)
    button.click()
    expect(button).to_have_text("Copied")
    return tab.evaluate("navigator.clipboard.readText()")


def test_a_bad_name_leaves_the_form_as_it_was_and_the_key_is_then_made_once(owner, server):
    open_form(owner, server, "/keys", "Make a key")
    shows(owner, "so an agent can approve its own writes")
    fill(owner, Name=MARKUP, Workspace="my team")
    owner.get_by_role("radio", name="Only reads").check()
    press(owner, "Make the key")
    expect(owner.get_by_role("alert")).to_have_text(re.compile(r"^Workspace: use up to 64 letters[a-z, ]+\.$"))
    expect(field(owner, "Workspace")).to_have_value("my team")
    expect(field(owner, "Name")).to_have_value(MARKUP)
    fill(owner, Workspace=server.workspace)
    press(owner, "Make the key")
    key = copied(owner, "Copy the key")
    row = owner.get_by_role("row").filter(has_text=MARKUP)
    expect(row).to_contain_text("no record")
    owner.reload()
    shows(owner, key)
    assert replace(server, key=key).rest("GET", "/me").json()["policy"] == "read" and len(keys(server)) == 2
    server.rest("POST", "/logins", json=ADA)  # it is stored after the key's use
    visit(owner, "Keys")
    expect(row.locator("[data-name='Last used'] time")).to_be_visible()


def test_a_policy_is_not_set_from_a_stale_page(owner, server):
    visit(owner, "Keys")
    row = owner.get_by_role("row").filter(has_text=server.key_id)
    server.operator.rest("POST", f"/operator/keys/{server.key_id}/policy", json={"policy": "read"})
    for said, policy in (("has changed since", "read"), ("is now set to: No approval", "allow")):
        row.get_by_role("combobox").select_option("allow")
        row.get_by_role("button", name="Set").click()
        shows(owner, said)
        assert keys(server)[0]["policy"] == policy
        expect(row.get_by_role("combobox")).to_have_value(policy)


def test_a_new_password_keeps_the_other_origins(owner, server):
    server.rest("POST", "/logins", json=ADA | {"otherOrigins": [API]})
    open_form(owner, server, "/logins", "Save a login")
    fill(owner, Site=SHOP, Username="ada", Password="second-Passw0rd")
    press(owner, "Save")
    shows(owner, "Check them")  # a key listed that origin, so the owner must see it first
    expect(field(owner, "Addresses")).to_have_value(f"{SHOP}\n{API}")
    assert "rotatedAt" not in logins(server)[0] and "second-Passw0rd" not in owner.content()
    fill(owner, New_password="second-Passw0rd")
    press(owner, "Save")
    shows(owner, "updated: password")
    open_form(owner, server, "/logins", "Save a login")
    fill(owner, Site=SHOP, Username="ada", Password="third-Passw0rd")
    press(owner, "Save")
    expect(owner.get_by_text("updated: password")).to_have_count(2)
    assert [login["otherOrigins"] for login in logins(server)] == [[API]]


def test_any_address_can_be_taken_from_a_login(owner, server):
    server.rest("POST", "/logins", json=ADA | {"origin": "https://planted.test", "otherOrigins": [SHOP]})
    visit(owner, "Logins")
    visit(owner, "Change")
    for addresses, said in ((API, "keep at least one"), (f"{SHOP}\nshop", "Addresses: expected"), (SHOP, "updated")):
        fill(owner, Addresses=addresses, New_password="second-Passw0rd")
        owner.keyboard.press("Enter")
        shows(owner, said)
    assert [(login["origin"], login.get("otherOrigins")) for login in logins(server)] == [(SHOP, None)]


@pytest.mark.parametrize("form", ["change", "save again", "remove"])
def test_a_login_is_not_overwritten_or_removed_from_a_stale_page(owner, server, form):
    server.rest("POST", "/logins", json=ADA)
    open_form(owner, server, "/logins", "Save a login")
    if form == "change":
        visit(owner, "Change")
        fill(owner, New_password="stale-Passw0rd")
    elif form == "save again":
        fill(owner, Site=SHOP, Username="ada", Password="stale-Passw0rd")
    server.rest("POST", "/logins", json=ADA | {"password": "newer-Passw0rd"})
    newer = logins(server)
    press(owner, "Remove" if form == "remove" else "Save")
    shows(owner, "has changed since")
    assert logins(server) == newer


def test_a_login_needs_a_username_unless_the_site_has_none(owner, server):
    server.rest("POST", "/logins", json=ADA)
    before = logins(server)
    open_form(owner, server, "/logins", "Save a login")
    for site, is_ticked, said in ((API, False, "or tick"), (SHOP, True, "other logins have one")):
        fill(owner, Site=site, Password="second-Passw0rd", Label="door")
        owner.get_by_label("It takes no name").set_checked(is_ticked)
        press(owner, "Save")
        shows(owner, said)
        assert logins(server) == before
    fill(owner, Site=API, Password="second-Passw0rd")
    press(owner, "Save")
    shows(owner, "saved: password")
    expect(owner.get_by_role("row").filter(has_text="door")).to_contain_text(API)


def test_a_requested_login_keeps_its_username_after_a_mistake(tab, server):
    tab.goto(server.tool("unbrowse_credentials_request", origin=SHOP, fields=["username", "password", "totp"])["url"])
    fill(tab, Username="ada", Password="first-Passw0rd", Setup_key="123456")
    press(tab, "Save")
    shows(tab, "Setup key: expected the setup key")
    expect(tab.get_by_label("Username")).to_have_value("ada")


def test_a_paired_device_can_reload_and_nobody_else_is_shown_its_key(owner, server, browser):
    with browser.new_context() as devices, browser.new_context() as strangers:
        device, stranger = devices.new_page(), strangers.new_page()
        link = HTTP.get(f"{server.url}/pair").json()
        device.goto(link["url"])
        owner.goto(f"{server.console}/pair")
        fill(owner, Code=link["code"], Name="Phone", Workspace="my phone")
        owner.get_by_role("radio", name="Only reads").check()
        press(owner, "Give it a key")
        shows(owner, "Workspace: use up to")
        fill(owner, Workspace=server.workspace)
        press(owner, "Give it a key")
        shows(device, "This device is paired")
        key = copied(device, "Copy the key")
        device.reload()
        expect(device.locator("pre")).to_have_text(key)
        check_accessibility(device, link["url"])
        assert stranger.goto(link["url"]).status == HTTP.get(link["url"]).status_code == 404
        assert replace(server, key=key).rest("GET", "/me").json()["policy"] == "read" and len(keys(server)) == 2
        server.operator.rest("DELETE", f"/operator/keys/{keys(server)[1]['id']}")
        assert device.reload().status == 404


def test_the_owner_can_connect_an_application_that_only_reads(owner, server, library):
    back = f"{library.url}/authors"
    owner.goto(Application(server, redirect_uris=[back]).url(redirect_uri=back))
    owner.get_by_label("Workspace").select_option(label=server.workspace)
    owner.get_by_role("radio", name="Only reads").check()
    press(owner, "Allow")
    owner.wait_for_url(f"{back}?*")
    assert [key["policy"] for key in keys(server) if key["clientId"]] == ["read"]


def test_the_page_of_a_login_is_accessible(owner, server):
    ref = server.rest("POST", "/logins", json=ADA | {"label": MARKUP, "otherOrigins": [API]}).json()["login"]["ref"]
    check_accessibility(owner, f"{server.console}/logins/{ref.removeprefix('vault://')}")


def test_a_key_that_only_reads_is_made_by_keyboard_alone(owner, server):
    owner.goto(f"{server.console}/keys")
    owner.get_by_text("Make a key", exact=True).focus()
    for key in ("Enter", "Tab", "N", "Tab", "Tab", "Tab", "ArrowUp", "ArrowUp", "ArrowUp", "Tab", "Enter"):
        owner.keyboard.press(key)
    shows(owner, "Your new key")
    assert [(key["name"], key["policy"]) for key in keys(server)][1:] == [("N", "read")]

"""`unbrowse doctor`: try what the server depends on. It starts no server, and changes nothing."""

import asyncio
import os
import shutil
import stat
import sys
from collections.abc import Callable
from typing import Literal

import click

from capabilities import __version__
from capabilities.errors import Problem
from mcp_server import home
from mcp_server.auth.audiences import is_loopback, offers_oauth
from mcp_server.cli.client import connect, current_settings, find_local, json_flag, proves_to_be, report
from mcp_server.settings import Settings
from unbrowse_client import UnbrowseError
from vault.sealing import VaultError

CheckResult = tuple[Literal["ok", "note", "fail"], str]
_LEAST_FREE_BYTES = 500 << 20
_ADDRESS_TRIES = 20  # a proxy may lead to the other nodes first


def _folder(settings: Settings) -> CheckResult:
    if not (folder := settings.home).exists():
        return "note", f"{folder} does not exist yet. The first start makes it."
    if not (folder.is_dir() and os.access(folder, os.R_OK | os.W_OK | os.X_OK)):
        return "fail", f"{folder} is not a folder that this user can write to."
    if os.name == "posix" and stat.S_IMODE(folder.stat().st_mode) & 0o077:
        return "note", f"Other users can look into {folder}. Close it with chmod 700."
    free = shutil.disk_usage(folder).free
    return "ok" if free > _LEAST_FREE_BYTES else "fail", f"{folder}, with {free / 1e9:.1f} GB free"


def _database(settings: Settings) -> CheckResult:
    from capabilities.store.engines import shown
    from capabilities.store.snapshots import check_database

    if not settings.has_a_database:
        return "note", "There is none yet."
    check_database(settings.database)
    size = "" if settings.is_on_postgres else f", {settings.database_file.stat().st_size // 1000:,} kB"
    return "ok", shown(settings.database) + size


def _vault(settings: Settings) -> CheckResult:
    from capabilities.store.snapshots import master_keys_used

    used = master_keys_used(settings.database) if settings.has_a_database else set()
    if not used:
        return "ok", "It holds nothing yet."
    source = "UNBROWSE_VAULT_KEY" if settings.vault_key else settings.key_source.file
    if settings.key_source.opens(used):
        return "ok", f"{source} opens it."
    return (
        "fail",
        f"{source} does not open it. Restore the key, or if the server has UNBROWSE_VAULT_KEY, set that here too.",
    )


def _server(settings: Settings) -> CheckResult:
    if not (settings.base_url or find_local(settings)):
        return "note", "It is not running. `unbrowse serve` starts it."
    client = connect(settings)
    me, version = client.me(), client.send("GET", "/health").json()["version"]
    if version != __version__:
        return "note", f"{client.url} runs {version}, and this command is {__version__}."
    if not offers_oauth(client.url):
        return "note", f"{client.url} answers, but in plain HTTP, so keys and logins cross the network in clear."
    log_file = settings.home / "server.log"
    log = f" Its log is {log_file}." if log_file.exists() and not settings.base_url else ""
    return "ok", f"{client.url} runs {version}, and knows you as {me['principalId']}.{log}"


def _writes(settings: Settings) -> CheckResult:
    from capabilities.harness.frozen_content import may_hold_frozen_content
    from capabilities.harness.model import Harness
    from capabilities.store.snapshots import stored_harnesses

    if settings.base_url:
        tools = [(each["id"], each.get("frozenFields")) for each in connect(settings).learned()["capabilities"]]
    else:
        stored = stored_harnesses(settings.database) if settings.has_a_database else []
        tools = [(name, may_hold_frozen_content(Harness.model_validate(harness))) for name, harness in stored]
    if not (named := [f"{name} ({', '.join(map(repr, fields))})" for name, fields in tools if fields]):
        return "ok", "None is seen to hold its example's content."
    advice = "Mend each with `unbrowse relearn ID`, or teach it again with --replace."
    return "note", f"These may give their example's content to every record: {'; '.join(named)}. {advice}"


def _address(settings: Settings) -> CheckResult:
    """Check the running server's own public address, which this shell's settings need not match."""
    local, address = find_local(settings), home.read_address(settings.home)
    url = connect(settings).me()["serverUrl"] if local or settings.base_url else settings.public_url
    if settings.base_url and url and is_loopback(url) and not is_loopback(settings.base_url):
        return "fail", f"The server's links lead to {url}. Set UNBROWSE_PUBLIC_URL there."
    if not url or (is_loopback(url) and not url.startswith("https:")):
        return "ok", "It is local. Only hosted clients, such as claude.ai, need a public one."
    if not (local and address) or settings.base_url:
        return "ok", url
    if not any(proves_to_be(settings, url, address) for _ in range(_ADDRESS_TRIES if settings.is_on_postgres else 1)):
        return "fail", f"{url} does not lead to this server from here. Check its name, certificate and proxy."
    if not offers_oauth(url):
        return "note", f"{url} is not HTTPS, so OAuth is off."
    return "ok", f"{url} leads to this server."


def _browser(settings: Settings) -> CheckResult:
    from capabilities.browser.chromium import Chromium
    from capabilities.egress.gate import Gate
    from mcp_server.outbound import browser_for, dialer_for

    async def version() -> str:
        gate = Gate(dialer_for(settings))
        async with gate.running():
            chromium = Chromium(browser_for(settings), gate)
            try:
                browser = (await chromium.new_context()).browser
                return browser.version if browser else ""
            finally:
                await chromium.close()

    return "ok", f"Version {asyncio.run(version())} starts."


def _model(settings: Settings) -> CheckResult:
    from capabilities.registry.discovery import embedding

    if embedding.is_installed(settings.model_path):
        return "ok", f"{embedding.MODEL} is installed."
    if embedding.ENGLISH.are_in(settings.model_path):
        return "note", "Discovery goes by meaning in English alone. `unbrowse install-model` adds other languages."
    return "note", "Discovery goes by words alone. With `unbrowse install-model`, it goes by meaning too."


def _voice(settings: Settings) -> CheckResult:
    from capabilities.voice.models import model_in_use

    model = model_in_use(settings.model_path, settings.voice_model)
    if not model.next_step:
        return "ok", f"Whisper {model.name} is installed."
    if settings.groq_key:
        return "ok", "Groq has a key, which was not tried."
    return "note", f"Tasks cannot be spoken. {model.next_step}, or set UNBROWSE_GROQ_KEY."


_REMOTE_CHECKS = {"server": _server, "address": _address, "writes": _writes, "browser": _browser}
_LOCAL_CHECKS = {
    "folder": _folder,
    "database": _database,
    "vault": _vault,
    **_REMOTE_CHECKS,
    "model": _model,
    "voice": _voice,
}


def _try(check: Callable[[Settings], CheckResult], settings: Settings) -> CheckResult:
    try:
        return check(settings)
    except (Problem, UnbrowseError, VaultError, OSError) as error:
        return "fail", getattr(error, "message", str(error))


@click.command()
@json_flag
def doctor(as_json: bool) -> None:
    """Check the data, the vault's key, the server, its public address and the browser. It exits with 1 on a failure."""
    settings = current_settings()
    found = {
        name: _try(check, settings) for name, check in (_REMOTE_CHECKS if settings.base_url else _LOCAL_CHECKS).items()
    }
    checks = [{"name": name, "status": status, "message": message} for name, (status, message) in found.items()]
    report({"checks": checks}, "\n".join("{status:5} {name:9} {message}".format(**each) for each in checks), as_json)
    sys.exit(any(status == "fail" for status, _ in found.values()))


COMMANDS = [doctor]

"""Find a browser on this machine, or install one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from capabilities.errors import Problem

_COMMANDS = ("chromium", "google-chrome-stable", "google-chrome", "chrome", "microsoft-edge", "chromium-browser")
_USUAL_PLACES = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "/opt/google/chrome/chrome",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
)
_LARGEST_WRAPPER_SCRIPT = 10_000
INSTALL_ADVICE = (
    "On the server's machine, run `unbrowse install-browser`, or install Chromium or Chrome "
    "(Debian: `sudo apt-get install chromium`), or name one in UNBROWSE_BROWSER_PATH. "
    "Learning from a HAR file and running tools need no browser."
)


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def find_browser(configured: str | None, downloaded: str) -> str:
    """The browser's path. `downloaded` is where patchright keeps its own build, whether or not it is there."""
    if configured:
        if found := shutil.which(configured):
            return found
        raise Problem(
            "browser_unavailable", f"UNBROWSE_BROWSER_PATH names {configured}, which is not a program. {INSTALL_ADVICE}"
        )
    for candidate in (*_COMMANDS, *map(os.path.expandvars, _USUAL_PLACES), downloaded):
        if (found := shutil.which(candidate)) and not _is_snap(found):
            return found
    raise Problem("browser_unavailable", f"No browser is installed. {INSTALL_ADVICE}")


def _is_snap(program: str) -> bool:
    """Whether it is a snap, which cannot see the profile folder or the pipe that it would be started with."""
    path = Path(program)
    if path.resolve().name == "snap":
        return True
    return path.stat().st_size < _LARGEST_WRAPPER_SCRIPT and b"/snap/bin/" in path.read_bytes()


def install_commands() -> list[list[list[str]]]:
    """Ways to install a browser, best first. The distribution's own gets security updates."""
    download = [sys.executable, "-m", "patchright", "install", "--no-shell", "chromium"]
    if not (is_root() and shutil.which("apt-get")):
        return [[download]]
    apt = ["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120"]
    return [
        [[*apt, "update"], [*apt, "install", "-y", "--no-install-recommends", "chromium"]],
        [[*download, "--with-deps"]],
    ]


def run_installer(commands: list[list[str]]) -> None:
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    for command in commands:
        print("Running:", " ".join(command), file=sys.stderr, flush=True)
        subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, env=environment, check=False)


def has_screen() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))

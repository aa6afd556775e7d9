"""The one-time link at which a person gives a waiting run its login or its code.

It needs no key, so to see it is to be able to replace a saved password.
"""

from capabilities.basics import CONSOLE_PATH
from vault.tokens import mint

SIGN_IN_PATH = "/sign-in"


def new_link(public_url: str, run_id: str) -> str:
    return f"{public_url}{SIGN_IN_PATH}/{mint(f'{run_id}.')}"


def run_id_in(token: str) -> str:
    return token.partition(".")[0]


def run_page_for(link: str) -> str:
    """The console's page for the link's run, which asks for a key."""
    public_url, _, token = link.rpartition(f"{SIGN_IN_PATH}/")
    return f"{public_url}{CONSOLE_PATH}/runs/{run_id_in(token)}"

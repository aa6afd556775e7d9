"""Call GitHub's REST API. Every address is made here from the configured one, and no redirect is followed."""

import contextlib
import ssl
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

import httpx2
import jwt

from capabilities import __version__
from capabilities.basics import Json
from capabilities.web.text import excerpt

_TIMEOUT_SECONDS = 30
_MOST_PAGES = 100
_SECONDARY_LIMIT_SECONDS = 60
_LONGEST_WAIT_SECONDS = 3700  # a primary limit ends within the hour
_HEADERS = {
    "accept": "application/vnd.github+json",
    "x-github-api-version": "2022-11-28",
    "user-agent": f"unbrowse/{__version__}",
}


@dataclass(frozen=True, kw_only=True)
class GitHubOptions:
    api_url: str
    webhook_secret: str = field(repr=False)
    pack_folder: str
    token: str | None = field(repr=False)
    app_id: str | None
    app_key: bytes | None = field(repr=False)
    private_cas: list[bytes]


@dataclass
class GitHubError(Exception):
    message: str
    status: int = 0
    may_pass: bool = False
    """Whether a later try may succeed."""
    wait_seconds: float = 0
    """How long a rate limit lasts."""
    may_have_arrived: bool = False


class GitHubClient:
    def __init__(self, http: httpx2.AsyncClient, api_url: str, token: str) -> None:
        self._http, self._api_url, self._token = http, api_url, token

    async def get(self, path: str, **query: str | int) -> Any:
        return _json_of(await self._send("GET", path, params=query))

    async def post(self, path: str, body: Json) -> Any:
        return _json_of(await self._send("POST", path, json=body))

    async def put(self, path: str, body: Json) -> None:
        await self._send("PUT", path, json=body)

    async def all_pages(self, path: str) -> list[Json]:
        """A Link header gives only the next page's query, so that it cannot send the token elsewhere."""
        items, query = [], httpx2.QueryParams(per_page=100)
        for _ in range(_MOST_PAGES):
            response = await self._send("GET", path, params=query)
            items += _json_of(response)
            if not (link := response.links.get("next")):
                return items
            query = httpx2.URL(link["url"]).params
        raise GitHubError(f"GET {path} has more than {_MOST_PAGES} pages.")

    async def _send(self, method: str, path: str, **content: Any) -> httpx2.Response:
        headers = {"authorization": f"Bearer {self._token}"}
        try:
            response = await self._http.request(method, self._api_url + path, headers=headers, **content)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            raise GitHubError("UNBROWSE_GITHUB_API_URL cannot be reached.", may_pass=True) from None
        except httpx2.HTTPError:
            raise GitHubError(f"GitHub did not answer {method} {path}.", may_pass=True, may_have_arrived=True) from None
        if not response.is_success:
            raise _refusal(response, f"{method} {path}")
        return response


def _json_of(response: httpx2.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise GitHubError("The answer is not JSON. Check UNBROWSE_GITHUB_API_URL.", may_have_arrived=True) from None


def _refusal(response: httpx2.Response, call: str) -> GitHubError:
    status = response.status_code
    if seconds := _rate_limit_seconds(response):
        return GitHubError("GitHub's rate limit is reached.", status, may_pass=True, wait_seconds=seconds)
    message = f"GitHub answered {call} with {status}."
    if response.is_server_error:
        return GitHubError(message, status, may_pass=True, may_have_arrived=True)
    with contextlib.suppress(ValueError, LookupError, TypeError):
        message += f" It said {excerpt(response.json()['message'])}."
    if status in (401, 403, 404):
        message += " The token or the app must be allowed to read the contents, and to write to pull requests."
    return GitHubError(message, status)


def _rate_limit_seconds(response: httpx2.Response) -> float:
    if response.status_code not in (403, 429):
        return 0
    headers, seconds = response.headers, 0.0
    if headers.get("retry-after", "").isdecimal():
        seconds = int(headers["retry-after"])
    elif headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        seconds = int(headers["x-ratelimit-reset"]) - time.time()
    elif response.status_code == 429 or "rate limit" in response.text.lower():
        seconds = _SECONDARY_LIMIT_SECONDS
    else:
        return 0
    return min(max(seconds, 1), _LONGEST_WAIT_SECONDS)


@contextlib.asynccontextmanager
async def open_client(options: GitHubOptions, installation_id: int | None) -> AsyncIterator[GitHubClient]:
    """A delivery that names an installation is reviewed as the app, if there is one, and any other with the token."""
    trust = httpx2.create_ssl_context()
    for certificate in options.private_cas:
        trust.load_verify_locations(cadata=ssl.DER_cert_to_PEM_cert(certificate))
    # Without TLS, a proxy from the environment would see the token.
    may_use_proxy = options.api_url.startswith("https:")
    async with httpx2.AsyncClient(
        headers=_HEADERS, timeout=_TIMEOUT_SECONDS, verify=trust, trust_env=may_use_proxy
    ) as http:
        token = options.token
        if installation_id and options.app_id and options.app_key:
            app = GitHubClient(http, options.api_url, _app_token(options.app_id, options.app_key))
            token = (await app.post(f"/app/installations/{installation_id}/access_tokens", {}))["token"]
        if not token:
            advice = "or for an app's webhook UNBROWSE_GITHUB_APP_ID and UNBROWSE_GITHUB_APP_KEY_FILE"
            raise GitHubError(f"Set UNBROWSE_GITHUB_TOKEN, {advice}.")
        yield GitHubClient(http, options.api_url, token)


def _app_token(app_id: str, key: bytes) -> str:
    now = int(time.time())
    try:
        # GitHub allows ten minutes, by its own clock.
        return jwt.encode({"iss": app_id, "iat": now - 60, "exp": now + 300}, key, "RS256")
    except (jwt.PyJWTError, ValueError, TypeError, AttributeError):
        raise GitHubError("UNBROWSE_GITHUB_APP_KEY_FILE is not the app's private key, as a PEM file.") from None

"""Every setting. Each is an UNBROWSE_* variable and a flag of `unbrowse serve`."""

import re
import ssl
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import quote, unquote, urlsplit

from platformdirs import user_data_path
from pydantic import AfterValidator, DirectoryPath, Field, FilePath, StringConstraints, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from capabilities.egress.dialer import check_upstream
from capabilities.egress.policy import parse_rules
from capabilities.errors import Problem
from capabilities.web.urls import as_origin, is_web_url
from vault.key_file import KeySource
from vault.sealing import SHORTEST_MASTER_KEY
from vault.tokens import KEY_PREFIX

if TYPE_CHECKING:
    from sqlalchemy import URL


def _host_list(entries: str) -> str:
    try:
        parse_rules(entries)
    except Problem as problem:
        raise ValueError(problem.message) from None
    return entries


def _web_url(url: str) -> str:
    if not is_web_url(url):
        raise ValueError("expected an http:// or https:// URL")
    return url.rstrip("/")


def _origin(url: str) -> str:
    if not is_web_url(url := url.strip()) or urlsplit(url)[2:] not in (("", "", ""), ("/", "", "")):
        raise ValueError("expected an origin with no path, such as https://unbrowse.example.com")
    return as_origin(url)


def _key(key: str) -> str:
    if not re.fullmatch(rf"{KEY_PREFIX}[!-~]+", key.strip()):
        raise ValueError(f"a key starts with {KEY_PREFIX} and has no spaces")
    return key.strip()


def _master_key(key: str) -> str:
    if len(key.strip()) < SHORTEST_MASTER_KEY:
        raise ValueError(f"expected at least {SHORTEST_MASTER_KEY} random characters")
    return key


def _browser_url(url: str) -> str:
    if not is_web_url(re.sub("^ws", "http", url := url.strip())):
        raise ValueError("expected http://host:port, or a ws:// address")
    return url


def _database_url(url: str) -> str:
    url = re.sub(r"^postgres(ql)?(\+psycopg)?://", "postgresql+psycopg://", url.strip())
    if not re.fullmatch(
        r"sqlite:///(?!:memory:).+|postgresql\+psycopg://([^/@]*@)?([^/@:]*|\[\S+\])(:\d+)?/[^/?@]+(\?.*)?", url
    ):
        raise ValueError("expected postgresql://user:password@host/name, percent-encoded, or sqlite:///path/to/file")
    return url


def _repository_folder(path: str) -> str:
    return "/".join(part for part in re.split(r"[/\\]", path.strip()) if part not in ("", "."))


POSTGRES_MARK = "on-postgres"
"""A file in the data folder, so that a forgotten variable does not start an empty server."""
HostList = Annotated[str, AfterValidator(_host_list)]
WebUrl = Annotated[str, AfterValidator(_web_url)]
ProviderName = Literal["openai", "anthropic", "xai", "ollama", "llamacpp"]
ProviderKey = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\s*[!-~]+\s*$")]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="UNBROWSE_", env_ignore_empty=True)

    host: str = Field(default="127.0.0.1", description="The address to listen on.")
    port: int = Field(default=7878, ge=0, le=65535, description="The port to listen on; 0 picks a free one.")
    home: Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())] = Field(
        default_factory=lambda: user_data_path("unbrowse", appauthor=False),
        description="The data folder. Default: the platform's own.",
    )
    api_key: Annotated[str, AfterValidator(_key)] | None = Field(
        default=None, repr=False, description="For clients, the key to send. On a server's first start, the first key."
    )
    base_url: WebUrl | None = Field(default=None, description="For clients, a server's origin or its /api/v1 URL.")
    public_url: Annotated[str, AfterValidator(_origin)] | None = Field(
        default=None, description="The address that clients use, if there is a proxy or a name in front."
    )
    allow_hosts: HostList = Field(
        default="", description="Private or loopback hosts, host:ports or CIDRs that may be reached, comma-separated."
    )
    allow_public: bool = Field(
        default=True, description="Whether hosts outside the allow list may be resolved and reached."
    )
    rate_limit: int = Field(
        default=6000, ge=0, description="Requests a minute per key or address; 0 turns the limits off."
    )
    site_rate: float = Field(
        default=5, ge=0, description="Requests a second to one site that is not on the allow list; 0 is no limit."
    )
    contact: str = Field(
        default="",
        pattern=r"^(|[^\s()@]+@[^\s()@]+|https?://[^\s()]+)$",
        max_length=200,
        description="Your email address or a page about you, added to a User-Agent that names Unbrowse.",
    )
    ca_bundle: FilePath | None = Field(
        default=None, description="A PEM file of private CAs to trust, besides the usual ones."
    )
    upstream_proxy: Annotated[str, AfterValidator(check_upstream)] | None = Field(
        default=None, repr=False, description="An http:// or socks5:// proxy for every connection to a site."
    )
    upstream_resolves: bool = Field(
        default=False, description="Give the upstream proxy names, and trust it to refuse private addresses."
    )
    upstream_bypass: HostList = Field(default="", description="Hosts that are dialled without the upstream proxy.")
    database_url: Annotated[str, AfterValidator(_database_url)] | None = Field(
        default=None, repr=False, description="A postgresql:// or sqlite:/// URL. Default: a file in the data folder."
    )
    node_url: Annotated[str, AfterValidator(_origin)] | None = Field(
        default=None, description="Where other nodes reach this one. Default: its own address and port."
    )
    node_timeout_seconds: float = Field(
        default=15, ge=1, le=3600, description="How long a node may be silent before the others take its runs over."
    )
    max_runs: int = Field(default=256, ge=1, le=10_000, description="Runs that one node works on at once.")
    max_requests: int = Field(default=2000, ge=1, description="Requests and streams that one node has open at once.")
    vault_key: Annotated[str, AfterValidator(_master_key)] | None = Field(
        default=None,
        repr=False,
        description="The vault's master key: 32 or more random characters. Default: `vault.key` in the data folder.",
    )
    input_wait_seconds: float = Field(
        default=900, gt=0, description="How long a run waits for a login or an answer, and its sign-in link lasts."
    )
    keep_runs_days: float = Field(
        default=90, ge=0, le=36_500, description="How long finished runs and unused files are kept; 0 is for ever."
    )
    quota: int | None = Field(
        default=None, ge=0, lt=1 << 53, description="Verified calls a month for each workspace. Default: no quota."
    )
    render_price: float = Field(
        default=0, ge=0, le=1_000_000, description="What one verified run in the browser is said to cost."
    )
    currency: str = Field(default="USD", pattern=r"^[A-Z]{3}$", description="The currency of that price.")
    reverify_hours: float = Field(
        default=24, ge=0, le=100_000, description="How often each public tool is checked against its site; 0 is never."
    )
    starter_pack: Literal["bundled", "none"] | DirectoryPath = Field(
        default="bundled", description="The public tools that a server begins with: bundled, none, or a pack's folder."
    )
    keyless_sites: bool = Field(
        default=False, description="Whether public tools, also published ones, can be listed without a key."
    )
    model_folder: Path | None = Field(
        default=None, description="Where the extras' models are. Default: `model` in the data folder."
    )
    log_level: Literal["info", "warning", "error"] = Field(
        default="info", description="info, warning or error. At info, each run gets a line."
    )
    log_format: Literal["text", "json"] = Field(default="text", description="text, or json for one object a line.")
    browser_path: str | None = Field(
        default=None, description="Chromium, Chrome or Edge. Default: the first one found."
    )
    browser_url: Annotated[str, AfterValidator(_browser_url)] | None = Field(
        default=None, repr=False, description="The DevTools address of a browser on another machine."
    )
    browser_sandbox: bool = Field(
        default=True, description="Whether the browser runs in its sandbox. As root it cannot."
    )
    max_sessions: int = Field(default=8, ge=1, description="Browser sessions that may be open at once.")
    session_idle_seconds: float = Field(
        default=600, gt=0, description="How long a browser session is kept without a call."
    )
    room_idle_seconds: float = Field(
        default=900, gt=0, description="How long a room for shared editing is kept with nobody in it."
    )
    provider: ProviderName | None = Field(
        default=None, description="Who serves the agent's model: openai, anthropic, xai, ollama or llamacpp."
    )
    model: str | None = Field(default=None, description="The agent's model, by its provider's name for it.")
    max_jobs: int = Field(default=4, ge=1, le=100, description="Agent jobs that one node works on at once.")
    model_retry_seconds: float = Field(
        default=2, ge=0, le=60, description="How long a job waits after a provider's first fault. It then doubles."
    )
    embedding_provider: Literal["local", "openai", "voyage", "xai", "ollama", "llamacpp"] = Field(
        default="local", description="Who embeds for discovery: local, openai, voyage, xai, ollama or llamacpp."
    )
    embedding_model: str | None = Field(
        default=None, description="That provider's embedding model, unless it is local."
    )
    openai_url: WebUrl | None = Field(
        default=None, repr=False, description="The base URL of OpenAI, or any server that speaks its format."
    )
    openai_key: ProviderKey | None = Field(default=None, repr=False, description="The API key for OpenAI.")
    anthropic_url: WebUrl | None = Field(default=None, repr=False, description="The base URL of Anthropic.")
    anthropic_key: ProviderKey | None = Field(default=None, repr=False, description="The API key for Anthropic.")
    xai_url: WebUrl | None = Field(default=None, repr=False, description="The base URL of xAI.")
    xai_key: ProviderKey | None = Field(default=None, repr=False, description="The API key for xAI.")
    ollama_url: WebUrl | None = Field(default=None, repr=False, description="The base URL of Ollama.")
    ollama_key: ProviderKey | None = Field(default=None, repr=False, description="The API key for Ollama.")
    llamacpp_url: WebUrl | None = Field(default=None, repr=False, description="The base URL of llama.cpp's server.")
    llamacpp_key: ProviderKey | None = Field(
        default=None, repr=False, description="The API key for llama.cpp's server."
    )
    voyage_url: WebUrl | None = Field(default=None, repr=False, description="The base URL of Voyage.")
    voyage_key: ProviderKey | None = Field(default=None, repr=False, description="The API key for Voyage.")
    groq_url: WebUrl | None = Field(default=None, repr=False, description="The base URL of Groq.")
    groq_key: ProviderKey | None = Field(default=None, repr=False, description="With it, speech goes to Groq.")
    voice_model: Literal["tiny", "base", "small"] | None = Field(
        default=None, description="tiny, base or small. Default: the largest downloaded."
    )
    voice_language: str | None = Field(
        default=None, pattern=r"^[a-z]{2,3}$", description="A code such as en. Default: detected."
    )
    voice_prefer_local: bool = Field(default=False, description="Try the local model before Groq.")
    github_webhook_secret: str | None = Field(
        default=None, repr=False, description="The secret of GitHub's webhook. Without it, no pull request is reviewed."
    )
    github_api_url: WebUrl = Field(default="https://api.github.com", description="GitHub's REST API.")
    github_token: ProviderKey | None = Field(default=None, repr=False, description="The token that posts reviews.")
    github_app_id: str | None = Field(default=None, description="A GitHub App's id, in place of a token.")
    github_app_key_file: FilePath | None = Field(default=None, description="That app's private key.")
    github_pack_folder: Annotated[str, AfterValidator(_repository_folder)] = Field(
        default="", description="The pack's folder in a repository. Default: its root."
    )

    @property
    def contact_address(self) -> str:
        """As a URL, in ASCII, since it goes into a header."""
        is_mail = self.contact and not self.contact.startswith(("http://", "https://", "mailto:"))
        return quote(f"mailto:{self.contact}" if is_mail else self.contact, safe=":/?#@&=+%")

    @property
    def model_path(self) -> Path:
        return self.model_folder or self.home / "model"

    @property
    def is_on_postgres(self) -> bool:
        return (self.database_url or "").startswith("postgresql")

    @property
    def has_a_database(self) -> bool:
        return self.database.get_backend_name() == "postgresql" or self.database_file.exists()

    @property
    def database(self) -> "URL":
        from sqlalchemy import URL, make_url  # most commands never need it

        if self.database_url and self.is_on_postgres:
            return make_url(self.database_url)
        if not self.database_url and (mark := self.home / POSTGRES_MARK).exists():
            advice = f"Set UNBROWSE_DATABASE_URL and UNBROWSE_VAULT_KEY. To use SQLite here after all, delete {mark}."
            raise Problem("invalid_settings", f"This home's data is in {mark.read_text('utf-8')}. {advice}")
        return URL.create("sqlite", database=str(self.database_file))

    @property
    def database_file(self) -> Path:
        if self.database_url and not self.is_on_postgres:
            return Path(unquote(self.database_url.removeprefix("sqlite:///")))
        return self.home / "unbrowse.db"

    @property
    def key_source(self) -> KeySource:
        return KeySource(self.vault_key, self.home / "vault.key")

    def private_cas(self) -> list[bytes]:
        if self.ca_bundle is None:
            return []
        store = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            store.load_verify_locations(self.ca_bundle)
        except OSError:
            raise Problem(
                "invalid_settings", f"UNBROWSE_CA_BUNDLE: {self.ca_bundle} is not a PEM file of certificates."
            ) from None
        if not (certificates := store.get_ca_certs(binary_form=True)):
            raise Problem("invalid_settings", f"UNBROWSE_CA_BUNDLE: {self.ca_bundle} holds no CA's certificate.")
        return certificates


def load_settings(**flags: Any) -> Settings:
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        faults = (
            f"UNBROWSE_{str(each['loc'][0]).upper()}: {each['msg'].removeprefix('Value error, ')}"
            for each in error.errors()
        )
        raise Problem("invalid_settings", "; ".join(faults)) from None

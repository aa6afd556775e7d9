"""What OpenAI's SDK is used for directly: its options, its errors, and embeddings."""

import contextlib
from collections.abc import Iterator, Sequence

import httpx2
import openai

from capabilities.agent.models.providers import CONNECT_SECONDS, ModelProvider
from capabilities.basics import Json

_EMBEDDING_SECONDS = 30
_EMBEDDED_AT_ONCE = 64
# Voyage's limits on one request, for its strictest models, and room for the prompt that it puts before each text.
_VOYAGE_TEXTS, _VOYAGE_TOKENS, _VOYAGE_PROMPT_TOKENS = 1000, 120_000, 16


def sdk_options(provider: ModelProvider, seconds: float) -> Json:
    timeout = httpx2.Timeout(seconds, connect=CONNECT_SECONDS)
    return {"base_url": provider.url, "api_key": provider.key or "none", "timeout": timeout, "max_retries": 0}


@contextlib.contextmanager
def as_model_error(provider: ModelProvider) -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as error:
        raise provider.status_error(
            error.status_code, error.body, error.response.headers.get("retry-after", "")
        ) from None
    except openai.APIConnectionError:
        raise provider.connection_error() from None
    except openai.APIError as error:
        raise provider.stream_error(error.body or error.message) from None
    except httpx2.HTTPError:
        raise provider.stream_error() from None
    except (ValueError, AttributeError, TypeError):  # the SDK does not check what it parses
        raise provider.stream_error("it is not in OpenAI's format") from None


class OpenAiEmbeddings:
    """A blocking client for embeddings, since discovery ranks in a thread."""

    def __init__(self, provider: ModelProvider) -> None:
        http = openai.DefaultHttpxClient(trust_env=not provider.is_local)
        self._provider = provider
        self._client = openai.OpenAI(http_client=http, **sdk_options(provider, _EMBEDDING_SECONDS))

    def embed(self, model: str, texts: Sequence[str], kind: str) -> list[list[float]]:
        vectors: list[list[float]] = []
        with as_model_error(self._provider):
            for batch in self._batches(texts):
                answer = self._client.embeddings.create(model=model, input=batch, **self._options(kind))
                vectors += [each.embedding for each in sorted(answer.data, key=lambda each: each.index)]
            if len(vectors) != len(texts) or len(set(map(len, vectors))) != 1 or not vectors[0]:
                raise self._provider.stream_error("it does not hold one vector for each text")
        return vectors

    def models(self) -> list[str]:
        with as_model_error(self._provider):
            return [each.id for each in self._client.models.list(timeout=3).data or ()]

    def _batches(self, texts: Sequence[str]) -> list[list[str]]:
        return [list(texts[start : start + _EMBEDDED_AT_ONCE]) for start in range(0, len(texts), _EMBEDDED_AT_ONCE)]

    def _options(self, kind: str) -> Json:
        return {"encoding_format": "float"}


class VoyageEmbeddings(OpenAiEmbeddings):
    def _batches(self, texts: Sequence[str]) -> list[list[str]]:
        """A text has at most as many tokens as bytes, so no tokenizer is needed. Voyage cuts one that is too long."""
        batches: list[list[str]] = []
        room = 0
        for text in texts:
            tokens = len(text.encode()) + _VOYAGE_PROMPT_TOKENS
            if tokens > room or len(batches[-1]) == _VOYAGE_TEXTS:
                batches.append([])
                room = _VOYAGE_TOKENS
            batches[-1].append(text)
            room -= tokens
        return batches

    def _options(self, kind: str) -> Json:
        """Voyage refuses the format `float`. With none named, the SDK asks for base64 and decodes it."""
        return {"extra_body": {"input_type": kind}}

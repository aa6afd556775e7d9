"""Voyage as the embedding provider, against a stand-in that keeps to its documented rules."""

import base64
import re
import zlib
from array import array

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from capabilities.agent.models.provider_embedding import ProviderEmbedding
from capabilities.agent.models.providers import ModelProvider
from capabilities.errors import Problem
from tests.support.servers import hosting, unbrowse

KEY, MODEL = "pa-stand-in-7731", "voyage-code-3"
FIELDS = {"input", "model", "input_type", "truncation", "output_dimension", "output_dtype", "encoding_format"}


def vector_of(text):
    places = [zlib.crc32(word.encode()) % 96 for word in re.findall(r"\w+", text.lower())]
    return [1.0 + places.count(place) for place in range(96)]


class Voyage:
    def __init__(self):
        self.url, self.received = "", []

    async def embed(self, request):
        body = await request.json()
        if (given := request.headers["authorization"]) != f"Bearer {KEY}":
            return JSONResponse({"detail": f"{given} is invalid."}, 401)
        texts = body["input"]
        tokens = sum(min(len(text.encode()) + 10, 32_000) for text in texts)  # at worst, one for each byte
        if body.keys() - FIELDS or body.get("encoding_format") not in (None, "base64"):
            return JSONResponse({"detail": "An argument is not supported."}, 400)
        if not 0 < len(texts) <= 1000 or tokens > 120_000:
            return JSONResponse({"detail": "The batch is too large."}, 400)
        self.received += [(body.get("input_type"), text) for text in texts]
        vectors = [vector_of(text) for text in texts]
        if body.get("encoding_format"):
            vectors = [base64.b64encode(array("f", each)).decode() for each in vectors]
        data = [{"object": "embedding", "embedding": each, "index": index} for index, each in enumerate(vectors)]
        return JSONResponse({"object": "list", "data": data, "model": body["model"], "usage": {"total_tokens": tokens}})


@pytest.fixture
def voyage():
    voyage = Voyage()
    with hosting(Starlette(routes=[Route("/v1/embeddings", voyage.embed, methods=["POST"])])) as port:
        voyage.url = f"http://127.0.0.1:{port}/v1"
        yield voyage


def test_tools_are_embedded_as_documents_and_tasks_as_queries(home, voyage):
    settings = {"embedding_provider": "voyage", "embedding_model": MODEL, "voyage_url": voyage.url, "voyage_key": KEY}
    with unbrowse(home, **settings) as server:
        server.add("http://library.test/", "feed_the_ducks", metadata={"title": "Duck feeding times"})
        assert server.http("POST", "/index/build").json()["provider"] == "voyage"
        assert {kind for kind, text in voyage.received if "Duck feeding" in text} == {"document"}
        voyage.received.clear()
        found = server.discover("duck feeding times")
        assert found["method"] == "meaning" and "ducks" in found["recommended"]["id"]
        assert ("query", "duck feeding times") in voyage.received
        embedded = server.http("POST", "/embeddings/embed", json={"texts": ["fn main() {}"]}).json()
        assert embedded["embeddings"] == [vector_of("fn main() {}")]
        chat = {"messages": [{"role": "user", "content": "Hello"}], "provider": "voyage", "model": MODEL}
        assert server.http("POST", "/chat", json=chat).status_code == 503


@pytest.mark.parametrize(
    "texts", [[f"t{n}" for n in range(2001)], ["語" * 32_000, *(f"{n}語" * 5000 for n in range(9))]]
)
def test_many_or_long_texts_are_sent_within_the_limits_and_in_order(voyage, texts):
    model = ProviderEmbedding(ModelProvider("voyage", voyage.url, KEY, ""), MODEL)
    assert model.embed(texts, "document") == [vector_of(text) for text in texts]


def test_a_refusal_gives_the_reason_without_the_key(voyage):
    with pytest.raises(Problem, match=r"401: Bearer \*\*\* is invalid. Check UNBROWSE_VOYAGE_KEY"):
        ProviderEmbedding(ModelProvider("voyage", voyage.url, "pa-wrong", ""), MODEL).embed(["a"], "query")

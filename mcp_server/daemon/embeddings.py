"""Embed texts, and look after the index that discovery uses."""

from typing import Annotated

from pydantic import Field

from capabilities.agent.arguments import ModelArguments
from capabilities.agent.embedding_indexes import EmbeddingIndexes
from capabilities.agent.models.provider_embedding import TextKind
from capabilities.basics import Json
from mcp_server.daemon.common import root_route
from mcp_server.rest.endpoints import ApiCall


class EmbedRequest(ModelArguments):
    texts: list[Annotated[str, Field(min_length=1, max_length=32_000)]] = Field(min_length=1, max_length=256)
    kind: TextKind = "document"


def _indexes(call: ApiCall) -> EmbeddingIndexes:
    indexes: EmbeddingIndexes = call.request.app.state.indexes
    return indexes


async def models(call: ApiCall) -> Json:
    """List the embedding providers and their models."""
    return await _indexes(call).describe_models()


async def embed(call: ApiCall) -> Json:
    """Embed up to 256 `texts`, of the `kind` `document` or `query`."""
    asked = EmbedRequest.parse(await call.json())
    return await _indexes(call).embed(asked.texts, asked.kind, asked.provider, asked.model)


async def status(call: ApiCall) -> Json:
    """Describe the tools' indexes."""
    return await _indexes(call).status(call.workspace_id)


async def build(call: ApiCall) -> Json:
    """Embed the tools that lack a vector."""
    asked = ModelArguments.parse(await call.json())
    return await _indexes(call).build(call.workspace_id, asked.provider, asked.model)


ROUTES = [
    root_route("GET", "/embeddings/models", models),
    root_route("POST", "/embeddings/embed", embed, read_key=True),
    root_route("GET", "/index/status", status),
    root_route("POST", "/index/build", build),
]

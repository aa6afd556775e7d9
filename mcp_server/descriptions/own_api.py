"""The server's own OpenAPI document."""

from collections.abc import Sequence
from functools import cache

from capabilities.basics import Json
from mcp_server.descriptions.openapi import OpenApiDocument
from mcp_server.rest.endpoints import ApiCall, ApiRoute, Contract, route
from unbrowse_client import shapes

_ABOUT = "Websites' tasks as tools. A run is answered with 200 whatever its status. Times are Unix milliseconds."


def document_route(others: Sequence[ApiRoute]) -> ApiRoute:
    @cache
    def document_for(public_url: str) -> Json:
        document = OpenApiDocument("Unbrowse", _ABOUT, public_url)
        document.add([*others, own])
        return document.to_json()

    async def get_openapi(call: ApiCall) -> Json:
        return document_for(call.public_url)

    own = route("GET", "/openapi.json", get_openapi, Contract("Get this document", shapes.Object))
    return own

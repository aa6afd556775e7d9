"""A site's own scripts. Each holds only what that site does, as a real bundle would."""

import json
from pathlib import Path

import jinja2

from benchmarks.generated.features import Features
from benchmarks.generated.messages import Response
from benchmarks.generated.paging import position_name

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    line_statement_prefix="//%",
    undefined=jinja2.StrictUndefined,
)


def script(file: str, features: Features, **more: object) -> Response:
    source = TEMPLATES.get_template(f"{file}.jinja").render(
        site=features,
        name=features.name,
        text=lambda key: json.dumps(features.text(key), ensure_ascii=False),
        position=position_name(features),
        **more,
    )
    return Response(source, media_type="text/javascript")

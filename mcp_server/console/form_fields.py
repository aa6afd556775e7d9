"""Read a form into a request, and say what is wrong with it in the words of its labels."""

from collections.abc import Mapping
from typing import TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from capabilities.basics import Arguments
from capabilities.errors import Problem

RequestT = TypeVar("RequestT", bound=Arguments)


def parse_form(kind: type[RequestT], fields: Mapping[str, object], labels: Mapping[str, str]) -> RequestT:
    """`labels` has the page's label for each field, by the name that it has in `fields`."""
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        faults = dict.fromkeys(_in_plain_words(fault, labels) for fault in error.errors(include_input=False))
        raise Problem("invalid_request", "\n".join(faults)) from None


def _in_plain_words(fault: ErrorDetails, labels: Mapping[str, str]) -> str:
    match fault["type"]:
        case "value_error":  # this product's own sentence
            reason = fault["msg"].removeprefix("Value error, ")
        case "missing":
            reason = "fill this in"
        case "string_too_long":
            reason = f"use {fault['ctx']['max_length']} characters at most"
        case "too_long":
            reason = f"give {fault['ctx']['max_length']} at most"
        case "literal_error":
            reason = "choose one of the options"
        case _:
            reason = "this is not of the right form"
    if not fault["loc"]:
        return f"{reason[0].upper()}{reason[1:]}."
    return f"{labels.get(str(fault['loc'][0]), fault['loc'][0])}: {reason}."

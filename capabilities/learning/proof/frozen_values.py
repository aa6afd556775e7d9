"""Does the site need a value that changes and that nothing explains? It is left out, and the answers are compared."""

from typing import Any

from capabilities.compiler.draft import UnexplainedValue
from capabilities.errors import Problem
from capabilities.harness.model import Harness
from capabilities.harness.values import Encode
from capabilities.learning.proof.read_proof import ReadProof
from capabilities.web.fields import Where

_QUESTION = "Does the site need a value that nothing explains?"
_MOST_TRIED = 5  # each costs a run for every input
_PARTS = {"query": "query", "headers": "headers", "json": "json_body", "form": "form", "multipart": "multipart"}


async def settle_unexplained_values(proof: ReadProof) -> None:
    """Keep the draft without them, or with them if it has given what the page gave for other inputs."""
    for index, value in enumerate(proof.draft.unexplained):
        name = f"{'.'.join(map(str, value.where))} of {value.operation}"
        lighter = _without(value, proof.harness) if index < _MOST_TRIED else proof.harness
        if lighter != proof.harness and await proof.gives_the_same(lighter):
            proof.harness = lighter
            proof.trials.log.passed(_QUESTION, f"No: the answer is the same without {name}, which is left out.")
        elif proof.matches_the_page:
            proof.notes.append(f"{name} stays as it was recorded: with it, another input gave what the page gave.")
            proof.trials.log.passed(_QUESTION, f"Yes, but the example's {name} serves for other inputs too.")
        else:
            proof.trials.log.failed(_QUESTION, f"Yes: {name}, and nothing shows that the example's serves for others.")
            cause = f"The site needs {name}, which may belong to the example alone, and nothing shows where it is from."
            raise Problem("unexplained_choice", f"{cause} Name it as an input, or show the task with the browse tools.")


def _without(value: UnexplainedValue, harness: Harness) -> Harness:
    if (part := _PARTS.get(str(value.where[0]))) is None:
        return harness
    operations = (
        op.model_copy(update={part: _pruned(getattr(op, part), value.where[1:])}) if op.id == value.operation else op
        for op in harness.operations
    )
    return harness.model_copy(update={"operations": tuple(operations)})


def _pruned(data: Any, where: Where) -> Any:
    if isinstance(data, Encode):
        return data.model_copy(update={"value": _pruned(data.value, where)})
    if not (where and isinstance(data, dict) and where[0] in data):
        return data
    if len(where) == 1:
        return {key: each for key, each in data.items() if key != where[0]}
    return {**data, where[0]: _pruned(data[where[0]], where[1:])}

"""Reads that a site turns away because they do not come from a browser."""

from dataclasses import dataclass, replace

from capabilities.harness.model import Harness
from capabilities.replay.error_responses import detect_error
from capabilities.replay.trials import Trial
from capabilities.web.messages import Request, Response, Transport
from capabilities.web.rendering import Rendering


def was_blocked(trial: Trial, harness: Harness) -> bool:
    """Whether a browser might get through. To an account, or as an API's own answer, a 403 is a real refusal."""
    if harness.is_rendered:
        return False
    if trial.code == "site_refused" and not harness.sign_in:
        return trial.last_response is not None and _is_forbidden(trial.last_response)
    return trial.code == "challenge"


def _is_forbidden(response: Response) -> bool:
    return response.status == 403 and not response.has_data


def _is_blocked(response: Response) -> bool:
    if _is_forbidden(response):
        return True
    error = detect_error(response)
    return error is not None and error.code == "challenge"


@dataclass
class BrowserFallback:
    """A transport that hands a blocked request to a browser, until that has been turned away too."""

    send: Transport
    has_given_up: bool = False

    async def __call__(self, request: Request) -> Response:
        response = await self.send(request)
        if _is_blocked(response) and not self.has_given_up:
            response = await self.send(replace(request, rendering=Rendering()))
            self.has_given_up = _is_blocked(response)
        return response

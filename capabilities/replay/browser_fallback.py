"""Reads that a site turns away because they do not come from a browser."""

from dataclasses import dataclass, replace

from capabilities.harness.model import Harness
from capabilities.replay.error_responses import detect_error
from capabilities.replay.trials import Trial
from capabilities.web.messages import Request, Response, Transport
from capabilities.web.rendering import Rendering


def was_blocked(trial: Trial, harness: Harness) -> bool:
    """To an account, or as an API's own answer, a 403 says what may not be seen."""
    last = trial.last_response
    is_forbidden = trial.code == "site_refused" and last is not None and _is_forbidden(last) and not harness.sign_in
    return not harness.is_rendered and (trial.code == "challenge" or is_forbidden)


def _is_forbidden(response: Response) -> bool:
    return response.status == 403 and response.format != "json"


def _is_challenge(response: Response) -> bool:
    return (symptom := detect_error(response)) is not None and symptom.code == "challenge"


@dataclass
class BrowserFallback:
    """A transport that hands a blocked request to a browser, until that has been turned away too."""

    send: Transport
    is_hopeless: bool = False

    async def __call__(self, request: Request) -> Response:
        response = await self.send(request)
        if (_is_forbidden(response) or _is_challenge(response)) and not self.is_hopeless:
            response = await self.send(replace(request, rendering=Rendering()))
            self.is_hopeless = _is_forbidden(response) or _is_challenge(response)
        return response

"""Run a harness for an experiment."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from capabilities.accounts.runner import AccountCall
from capabilities.harness.model import Harness
from capabilities.learning.proof.log import ExperimentLog
from capabilities.learning.proof.recompiler import Recompiler
from capabilities.replay.browser_fallback import BrowserFallback
from capabilities.replay.execution import Execution
from capabilities.replay.trials import Trial, run_trial
from capabilities.web.messages import Transport
from vault.site_session import SiteSession


@dataclass(frozen=True)
class TrialRunner:
    send: Transport
    call: AccountCall | None = None
    """With `session`, the account for a harness that signs in."""
    session: SiteSession = field(default_factory=SiteSession)
    log: ExperimentLog = field(default_factory=ExperimentLog)
    recompiler: Recompiler | None = None

    @property
    def uses_browser(self) -> bool:
        return isinstance(self.send, BrowserFallback)

    def through_browser(self) -> "TrialRunner":
        """The same, for a site that turns other clients away."""
        return replace(self, send=BrowserFallback(self.send))

    async def run(
        self, harness: Harness, inputs: Mapping[str, object] | None = None, *, is_anonymous: bool = False
    ) -> Trial:
        """Run the harness once, by default with its examples."""
        if inputs is None:
            inputs = harness.examples
        if self.call is None or harness.sign_in is None:
            return await run_trial(Execution(harness, inputs, self.send))
        call = replace(self.call, harness=harness, send=self.send)
        return await run_trial(call.execution(self.session, inputs, is_anonymous=is_anonymous))

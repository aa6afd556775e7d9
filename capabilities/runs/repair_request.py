"""Give repair what it needs of a run. Learning lies below runs, and knows nothing of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from capabilities.harness.model import Harness
from capabilities.learning.repair import RepairRequest
from capabilities.replay.trials import Trial
from capabilities.runs.dispatcher import Dispatcher, RecordingSink, RunContext
from vault.login import Login


@dataclass(frozen=True)
class _RunReader:
    dispatcher: Dispatcher
    context: RunContext

    async def login(self) -> Login | None:
        return await self.dispatcher.account(self.context)

    async def read(
        self,
        harness: Harness,
        inputs: Mapping[str, object],
        login: Login | None = None,
        on_recording: RecordingSink | None = None,
    ) -> Trial:
        return await self.dispatcher.read(
            replace(self.context, inputs=inputs, keep=on_recording, extent=None), harness, login
        )


def repair_request(dispatcher: Dispatcher, context: RunContext) -> RepairRequest:
    run = context.run
    return RepairRequest(
        run_id=run.id,
        workspace_id=run.workspace_id,
        capability_id=run.capability_id or "",
        revision=run.harness_revision,
        harness=context.harness,
        inputs=context.inputs,
        reader=_RunReader(dispatcher, context),
        record_event=run.record,
    )

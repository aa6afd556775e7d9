"""Make a backup safe to start from. It knows nothing of what was sent after it, so no run or job of it may go on."""

from sqlalchemy import delete, update

from capabilities.basics import now_ms
from capabilities.cluster.node import ClusterNode
from capabilities.errors import Problem
from capabilities.runs.ledger import Ledger
from capabilities.runs.states import UNFINISHED
from capabilities.store.database import Database
from capabilities.store.tables import jobs, tickets

_ENDED = Problem(
    "interrupted",
    "The server was restored from a backup in which this run had not ended. It may have gone on after the backup was "
    "made, so look at the site before you run it again.",
)
_AT_ONCE = 200


async def make_safe(database: Database) -> list[str]:
    """The ids of those that write. One whose write was already out is left to be settled, which only reads."""
    ledger, writing = Ledger(ClusterNode(database)), []
    for status in (*UNFINISHED, "outcome_unknown"):
        before = None
        while runs := await ledger.page(None, before, _AT_ONCE, status):
            before = runs[-1].id
            writing += [run.id for run in runs if run.journal.effects]
            for run in (run for run in runs if not run.journal.doubted):
                run.move_to("cancelled" if status == "input_required" else "failed", problem=_ENDED)
                await ledger.save(run)
    ended = {"status": "cancelled", "summary": _ENDED.message.replace("this run", "this job"), "finished_at": now_ms()}
    await database.write(lambda connection: connection.execute(update(jobs).filter_by(finished_at=None).values(ended)))
    # A token that has been used or withdrawn since would be good again.
    await database.write(lambda connection: connection.execute(delete(tickets).where(tickets.c.kind != "client")))
    return writing

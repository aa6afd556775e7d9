import json

from true_records import Truth, sql

LOGS = "select message, log.name from log join flow_run on flow_run.id = flow_run_id where flow_run.name = :run"
RUNS = """select run.name, flow.name, state_name, run.tags from flow_run run join flow on flow.id = flow_id
    where run.name like '%' || :query || '%'"""

READS = {
    "prefect-logs": Truth(sql("prefect.db", LOGS, message=str, logger=str), "message"),
    "prefect-search": Truth(
        sql("prefect.db", RUNS, name=str, flow=str, state=str, tags=json.loads), "name", [{"query": "for"}]
    ),
}

from true_records import RecordSource, Truth, sql

RUNS = """select runs.name, date(start_time / 1000, 'unixepoch'), code.value, kind.value, maker.value, price.value
    from runs join experiments using (experiment_id)
    join params code on code.run_uuid = runs.run_uuid and code.key = 'code'
    join params kind on kind.run_uuid = runs.run_uuid and kind.key = 'kind'
    join params maker on maker.run_uuid = runs.run_uuid and maker.key = 'maker'
    join latest_metrics price on price.run_uuid = runs.run_uuid and price.key = 'price'
    where experiments.name = :experiment"""


def runs(condition: str) -> RecordSource:
    return sql(
        "mlflow.db", f"{RUNS} and {condition}", name=str, created=str, code=str, kind=str, maker=str, price=float
    )


READS = {
    "mlflow-filter-runs": Truth(runs("maker.value = :maker"), "name"),
    "mlflow-run": Truth(runs("runs.name = :run")),
}

import json

from true_records import Truth, sql

DERIVED = ["kuma.db/heartbeat/*"]

# Each monitor has one tag.
MONITORS = """select monitor.name, json_array(tag.name)
    from monitor join monitor_tag on monitor_id = monitor.id join tag on tag.id = tag_id
    where monitor.name like '%' || :job || ' ' || :finish || '%'"""
MONITOR = "select description, interval from monitor where name = :monitor"

READS = {
    "uptimekuma-monitor": Truth(sql("kuma.db", MONITOR, description=str, interval_seconds=int)),
    "uptimekuma-search": Truth(
        sql("kuma.db", MONITORS, name=str, tags=json.loads), "name", [{"job": "Export", "finish": "Walnut"}]
    ),
}

import json

from true_records import Truth, sql

DERIVED = ["n8nEventLog*", "crash.journal"]

# Each workflow has one tag.
WORKFLOWS = """select workflow.name, json_array(tag.name)
    from workflow_entity workflow join workflows_tags on workflowId = workflow.id
    join tag_entity tag on tag.id = tagId where workflow.name like '%' || :query || '%' and tag.name = :tag"""
NODES = "select json_extract(value, '$.name') from workflow_entity, json_each(nodes) where name = :workflow"

READS = {
    "n8n-search": Truth(
        sql("database.sqlite", WORKFLOWS, name=str, tags=json.loads), "name", [{"query": "e", "tag": "Greywold"}]
    ),
    "n8n-workflow": Truth(sql("database.sqlite", NODES, name=str)),
}

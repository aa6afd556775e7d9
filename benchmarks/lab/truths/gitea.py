import json

from true_records import Truth, sql

DERIVED = ["live/data/queues/*"]

STORE = "live/data/gitea.db"
ISSUES = """select issue.name, owner_name || '/' || repository.name, "index"
    from issue join repository on repository.id = repo_id
    where not is_closed and issue.name || content like '%' || :query || '%'"""
ISSUE = """select name, content, (select json_group_array(content) from comment where issue_id = issue.id and type = 0)
    from issue where not is_closed and name like '%' || :words || '%'"""

READS = {
    "gitea-issue": Truth(sql(STORE, ISSUE, title=str, description=str, comments=json.loads)),
    "gitea-search": Truth(sql(STORE, ISSUES, title=str, repository=str, number=int), "title", [{"query": "from"}]),
}

from true_records import Truth, sql

DERIVED = ["weblate.postgres/accounts_auditlog/*", "weblate.postgres/metrics_metric/*"]

# A string has a row in each of the two languages, under the same key.
STRINGS = """select context, unit.source, target
    from trans_unit unit join trans_translation on trans_translation.id = translation_id
    join trans_component on trans_component.id = component_id join trans_project project on project.id = project_id
    where project.name = :project and concat_ws(' ', unit.source, target, context) ilike '%' || :query || '%'"""
PROJECT = "select web, instructions from trans_project where name = :project"

READS = {
    "weblate-project": Truth(sql("weblate.postgres", PROJECT, website=str, instructions=str)),
    "weblate-search": Truth(
        sql("weblate.postgres", STRINGS, key=str, source=str, translation=str),
        "key",
        [{"project": "Dílna Dunwick", "query": "from"}],
    ),
}

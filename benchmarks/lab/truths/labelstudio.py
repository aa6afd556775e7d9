from true_records import Truth, sql

STORE = "label_studio.sqlite3"
TASKS = """select task.id, json_extract(data, '$.item'), json_extract(data, '$.maker')
    from task join project on project.id = project_id where title = :project"""
INSTRUCTIONS = "select expert_instruction, show_instruction from project where title = :project"

READS = {
    "labelstudio-instructions": Truth(sql(STORE, INSTRUCTIONS, instructions=str, shown_before_labeling=bool)),
    "labelstudio-tasks": Truth(sql(STORE, TASKS, id=int, item=str, maker=str), "item"),
}

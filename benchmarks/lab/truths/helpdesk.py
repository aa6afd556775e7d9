from true_records import Truth, sql

IN_QUEUES = "from helpdesk_ticket ticket join helpdesk_queue queue on queue.id = queue_id"
TICKETS = f"""select ticket.id, ticket.title, date(created), submitter_email {IN_QUEUES}
    where queue.title = :queue and ticket.title || ' ' || description like '%' || :keywords || '%'"""
TICKET = f"select description, queue.title, date(due_date) {IN_QUEUES} where ticket.title = :title"

READS = {
    "helpdesk-filter": Truth(
        sql("helpdesk.db", TICKETS, id=int, title=str, created=str, submitter=str),
        "title",
        [{"queue": "Склад", "keywords": "Артикул"}],
    ),
    "helpdesk-ticket": Truth(sql("helpdesk.db", TICKET, description=str, queue=str, due=str)),
}

from true_records import Truth, sql

DERIVED = ["core/logs/*", "core/locks/*", "core/queue/*", "postorius.db/django_session/*"]

STORE = "core/data/mailman.db"
MEMBERS = """select address.display_name, email
    from member join address on address.id = address_id join mailinglist using (list_id)
    where mailinglist.display_name = :list and role = 1 and email like '%' || :query || '%'"""
LIST = "select list_name || '@' || mail_host, description, info from mailinglist where display_name = :list"

READS = {
    "postorius-list": Truth(sql(STORE, LIST, address=str, description=str, information=str)),
    "postorius-members": Truth(
        sql(STORE, MEMBERS, name=str, email=str), "email", [{"list": "Töpferei Einkauf", "query": "post"}]
    ),
}

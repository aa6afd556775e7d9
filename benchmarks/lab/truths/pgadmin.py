from true_records import Truth, sql

DERIVED = ["data/sessions/*", "data/pgadmin4.db/query_history/*", "data/pgadmin4.db/application_state/*"]

PRODUCTS = "select nome, codice, prezzo from prodotti where comune = :town and prezzo < :max_price"
USER = """select email, role.name, active from user join roles_users on user_id = user.id join role on role.id = role_id
    where email = :email"""

READS = {
    "pgadmin-query": Truth(
        sql("bottega.postgres", PRODUCTS, name=str, code=str, price=int),
        "code",
        [{"town": "Cefalù", "max_price": "1000"}],
    ),
    "pgadmin-user": Truth(sql("data/pgadmin4.db", USER, email=str, role=str, active=bool)),
}

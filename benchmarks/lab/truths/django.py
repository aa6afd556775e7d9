from tasks import Json
from true_records import RecordSource, Truth, sql

SEARCHED = ["username", "email", "first_name", "last_name"]


def users(clauses: str = "") -> RecordSource:
    statement = f"""select username, email, nullif(first_name, ''), nullif(last_name, ''), is_active, is_staff
        from auth_user {clauses}"""
    return sql("django.db", statement, username=str, email=str, first_name=str, last_name=str, active=bool, staff=bool)


def search(site: Json, inputs: Json) -> list[Json]:
    words = inputs["query"].lower().split()
    texts = [(user, " ".join(user[name] or "" for name in SEARCHED).lower()) for user in users()(site, inputs)]
    return [user for user, text in texts if all(word in text for word in words)]


READS = {
    "django-page": Truth(users("order by username limit -1 offset (:page - 1) * 20"), "email", page_size=20),
    "django-search": Truth(search, "email", [{"query": "example"}]),
    "django-search-many": Truth(search, "email", blank="-"),
    "django-user": Truth(users("where username = :username")),
}

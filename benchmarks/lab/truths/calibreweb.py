from true_records import RecordSource, Truth, sql

BOOKS = """select title, authors.name, publishers.name, date(pubdate), replace(replace(text, '<p>', ''), '</p>', '')
    from books join comments on comments.book = books.id
    join books_authors_link written on written.book = books.id join authors on authors.id = written.author
    join books_publishers_link link on link.book = books.id join publishers on publishers.id = link.publisher"""
SEARCH = "title like '%' || :word || '%' and authors.name like '%' || :author || '%'"


def books(condition: str) -> RecordSource:
    statement = f"{BOOKS} where {condition}"
    return sql("library/metadata.db", statement, title=str, author=str, publisher=str, published=str, description=str)


READS = {
    "calibreweb-book": Truth(books("title = :title")),
    "calibreweb-search": Truth(books(SEARCH), "title", [{"author": "r", "word": "The"}]),
}

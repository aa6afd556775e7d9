from true_records import Truth, sql

DERIVED = ["wagtail.db/wagtailadmin_editingsession/*"]

# A section is a hit too. Without `outputs` it has no row text, since its title stands in the row of each of its pages.
PAGES = """select page.title, parent.title, iif(page_ptr_id, page.title, null) from wagtailcore_page page
    join wagtailcore_page parent on parent.path = substr(page.path, 1, length(page.path) - 4)
    left join wagtail_productpage on page_ptr_id = page.id
    where ' ' || replace(page.title, 'ô', 'o') like '% ' || replace(:query, 'ô', 'o') || '%'"""
PAGE = (
    "select code, description from wagtailcore_page join wagtail_productpage on page_ptr_id = id where title = :title"
)

READS = {
    "wagtail-page": Truth(sql("wagtail.db", PAGE, code=str, description=str)),
    "wagtail-search": Truth(
        sql("wagtail.db", PAGES, title=str, section=str, product=str), "product", [{"query": "Co"}]
    ),
}

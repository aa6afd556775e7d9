from true_records import Truth, sql

DERIVED = ["directus.db/directus_sessions/*", "directus.db/directus_presets/*", "directus.db/directus_users/*:last_*"]
DERIVED += ["directus.db/directus_revisions/*:activity"]  # a number that each sign-in raises too

PRODUCTS = """select name, code, price from products where in_stock and town like '%' || :town || '%'
    and name || ' ' || code || ' ' || town || ' ' || kind || ' ' || notes like '%' || :words || '%'"""
PRODUCT = "select code, town, notes, in_stock from products where name = :name"

READS = {
    "directus-filter": Truth(
        sql("directus.db", PRODUCTS, name=str, code=str, price=int), "code", [{"words": "Made", "town": "or"}]
    ),
    "directus-product": Truth(sql("directus.db", PRODUCT, code=str, town=str, notes=str, in_stock=bool)),
}

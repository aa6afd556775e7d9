from true_records import Truth, sql

DERIVED = ["strapi.db/strapi_sessions/*"]
DERIVED += ["strapi.db/strapi_core_store_settings/*:value.*[wW]eekly*"]  # set by a timer, soon after the start

PRODUCTS = """select name, code from products
    where town = :town and name || ' ' || code || ' ' || town || ' ' || notes like '%' || :words || '%'"""
PRODUCT = "select code, town, price, notes from products where name = :name"

READS = {
    "strapi-filter": Truth(
        sql("strapi.db", PRODUCTS, name=str, code=str), "code", [{"words": "Made", "town": "Foxhollow"}]
    ),
    "strapi-product": Truth(sql("strapi.db", PRODUCT, code=str, town=str, price=int, notes=str)),
}

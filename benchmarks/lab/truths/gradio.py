from true_records import Truth, sql

PRODUCTS = "select name, code, price from products where town = :town and name like '%' || :words || '%'"
PRODUCT = "select code, town, maker, price from products where name = :name"

READS = {
    "gradio-product": Truth(sql("stock.db", PRODUCT, code=str, town=str, maker=str, price=int)),
    "gradio-search": Truth(
        sql("stock.db", PRODUCTS, name=str, code=str, price=int), "code", [{"words": "e", "town": "Foxhollow"}]
    ),
}

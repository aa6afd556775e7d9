from true_records import Truth, sql

PRODUCTS = "select name, code, price from products where name like '%' || :word || '%' and town = :town"
PRODUCT = "select code, maker, town, price from products where name = :name"

READS = {
    "streamlit-product": Truth(sql("stock.db", PRODUCT, code=str, maker=str, town=str, price=int)),
    "streamlit-search": Truth(
        sql("stock.db", PRODUCTS, name=str, code=str, price=int), "code", [{"word": "e", "town": "Greywold"}]
    ),
}

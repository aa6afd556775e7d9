from true_records import Truth, sql

DERIVED = ["tmp/*"]

PRODUCTS = "select name, code, price from products where town like :town and maker like :maker"
PRODUCT = "select code, price, maker, note from products where name = :name"

READS = {
    "phpmyadmin-product": Truth(sql("shop.mariadb", PRODUCT, code=str, price=int, maker=str, note=str)),
    "phpmyadmin-search": Truth(
        sql("shop.mariadb", PRODUCTS, name=str, code=str, price=int), "code", [{"town": "%", "maker": "%r%"}]
    ),
}

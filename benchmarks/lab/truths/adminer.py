from true_records import Truth, sql

PRODUCTS = "select name, code, price from products where maker = :maker"
CUSTOMER = """select name, email, town from customers join orders on customer_id = customers.id
    where reference = :reference"""

READS = {
    "adminer-filter": Truth(sql("shop.db", PRODUCTS, name=str, code=str, price=int), "code"),
    "adminer-order-customer": Truth(sql("shop.db", CUSTOMER, name=str, email=str, town=str)),
}

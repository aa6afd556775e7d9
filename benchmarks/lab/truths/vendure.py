from true_records import RecordSource, Truth, sql

PRODUCTS = """select name, slug, enabled, (select count(*) from product_variant where productId = product.id)
    from product join product_translation on baseId = product.id"""
VARIANT = """select name, sku, price / 100.0 from product_translation text
    join product_variant variant on productId = text.baseId join product_variant_price on variantId = variant.id
    where name = :name"""


def products(clauses: str) -> RecordSource:
    return sql("vendure.db", f"{PRODUCTS} {clauses}", name=str, slug=str, enabled=bool, variants=int)


READS = {
    "vendure-page": Truth(
        products("order by product.createdAt desc limit -1 offset (:page - 1) * 10"), "slug", page_size=10
    ),
    "vendure-product": Truth(sql("vendure.db", VARIANT, name=str, sku=str, price=float)),
    "vendure-search": Truth(products("where name like '%' || :query || '%'"), "slug", [{"query": "ter"}]),
}

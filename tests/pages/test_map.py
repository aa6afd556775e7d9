"""A site's pages, from its sitemaps and one page's links."""

import gzip

from tests.pages.test_scrape import ARTICLE

FRONT = f"""{ARTICLE}<a href="/p/7">Copper pot</a><a href="/about#team">Team</a><a href="/cart/add?id=7">Buy</a>
<a href="http://other.test/">Partner</a>"""


def sitemap(kind, *urls):
    entry = {"urlset": "url", "sitemapindex": "sitemap"}[kind]
    image = "<i:image><i:loc>/photo.png</i:loc></i:image>"
    entries = "".join(f"<{entry}><loc> {url} </loc>{image}</{entry}>" for url in urls)
    return f'<?xml version="1.0"?><{kind} xmlns="urn:sitemap" xmlns:i="urn:image">{entries}</{kind}>'


def paths(server, site, **options):
    found = server.tool("unbrowse.map", url=f"{site.url}/", **options)
    return [url.removeprefix(site.url) for url in found["urls"]], found["complete"]


def test_links_and_every_kind_of_sitemap_are_joined(server, site):
    site.put("/", FRONT)
    goods = sitemap("urlset", f"{site.url}/goods/tea-pot?a=1&amp;b=2", f"{site.url}/about", "http://other.test/x")
    packed = site.put("/goods.xml.gz", gzip.compress(goods.encode()), "application/gzip")
    lines = site.put("/news.txt", f"{site.url}/news/caf%C3%A9\n", "text/plain")
    index = site.put("/all.xml", sitemap("sitemapindex", packed, lines, f"{site.url}/all.xml"), "text/xml")
    site.put("/robots.txt", f"User-agent: *\nSitemap: {index}\n", "text/plain")
    everything = ["/", "/about", "/care", "/p/7", "/goods/tea-pot?a=1&b=2", "/news/caf%C3%A9"]
    assert paths(server, site) == (everything, True)
    assert site.received == [f"GET /{each}" for each in ("", "robots.txt", "all.xml", "goods.xml.gz", "news.txt")]
    assert paths(server, site, search="POT") == (["/p/7", "/goods/tea-pot?a=1&b=2"], True)
    assert paths(server, site, search="news cafe") == (["/news/caf%C3%A9"], True)
    assert paths(server, site, limit=5) == (everything[:5], False)
    assert server.cli("map", site.url, "--search", "copper").stdout == f"{site.url}/p/7\n"


def test_either_source_serves_alone(server, site):
    assert server.rest("POST", "/map", json={"url": site.url}).json()["error"]["code"] == "not_found"
    site.put("/sitemap.xml", sitemap("urlset", f"{site.url}/a"), "application/xml")
    assert paths(server, site) == (["/a"], False)
    site.pages, site.otherwise = {}, ARTICLE
    assert paths(server, site) == (["/", "/about", "/care"], True)
    site.put("/", "<h1>All</h1>" + "".join(f'<a href="/p/{n}">Item {n}</a>' for n in range(900)))
    assert paths(server, site, search="item 899") == (["/p/899"], True)


def test_a_sitemap_past_the_limits_is_left_out_and_named(server, site):
    site.put("/", ARTICLE)
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    laughs = f'<!DOCTYPE urlset [<!ENTITY e0 "ha">{entities}]><urlset><url><loc>&e10;</loc></url></urlset>'
    bad = [site.put("/laughs", laughs, "text/xml"), site.put("/huge", gzip.compress(bytes(51 << 20), 1), "text/xml")]
    many = [site.put(f"/s{n}", sitemap("urlset", f"{site.url}/p{n}"), "text/xml") for n in range(60)]
    site.put("/sitemap.xml", sitemap("sitemapindex", *bad, *many), "text/xml")
    found = server.tool("unbrowse.map", url=site.url)
    assert not found["complete"] and f"{site.url}/p45" in found["urls"] and len(site.received) == 51
    assert all(word in found["warning"] for word in ("/laughs", "50 MiB", "50 requests"))

"""Each wire format gives clean records, knows its own errors and redirects, and writes back what it read."""

import base64
import json
import xml.etree.ElementTree as ET

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from capabilities.codecs import registry
from capabilities.codecs.body import as_exact_bytes
from capabilities.errors import Problem
from capabilities.web.batches import split_batch
from capabilities.web.embedded import data_in
from capabilities.web.fields import decode
from capabilities.web.messages import Request, Response
from capabilities.web.server_actions import actions_in_script, actions_on_page
from capabilities.web.soft_navigation import as_plain_http

SITE = "https://shop.test"
JSON, RSC, ROUTER, XML = "application/json", "text/x-component", "text/x-script", "text/xml"
KETTLES = [{"name": "Kettle"}, {"name": "Urn"}]
SOAP = '<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>%s</s:Body></s:Envelope>'
ACTION = "40" + "ab" * 20
CODECS = registry.text_codecs()


def answer(media_type, body, *headers, status=200):
    content = body if isinstance(body, bytes) else body.encode()
    return Response(f"{SITE}/goods", status, (("content-type", media_type), *headers), content)


def rows(*values):
    return "".join(f"{n:x}:{each if isinstance(each, str) else json.dumps(each)}\n" for n, each in enumerate(values))


def element(tag, *children, key=None, **props):
    return ["$", tag, key, {**props, "children": list(children) or None}]


def framed(message, status=0):
    trailers = f"grpc-status: {status}\r\n".encode()
    return b"\0" + len(message).to_bytes(4, "big") + message + b"\x80" + len(trailers).to_bytes(4, "big") + trailers


DATA = {
    "sveltekit": (
        JSON,
        '{"type":"data","nodes":[{"type":"data","data":[{"user":1},"mara"]},null,'
        '{"type":"data","data":[{"goods":1},["Promise",2],1]}]}\n'
        '{"type":"chunk","id":1,"data":[[1,3],{"name":2},"Kettle",{"name":4},"Urn"]}\n',
        {"user": "mara", "goods": KETTLES},
    ),
    "nuxt": (JSON, '[{"data":1,"prerenderedAt":5},["ShallowReactive",2],{"at":3},["Date",4],"2031",9]', {"at": "2031"}),
    "react-router": (
        ROUTER,
        '[{"_1":2},"routes/goods",{"_3":4},"data",{"_5":6,"_7":-5},"goods",["P",6],"next"]\n'
        'P6:[[9,12],{"_10":11},"name","Kettle",{"_10":13},"Urn"]\n',
        {"goods": KETTLES, "next": None},
    ),
    "trpc": (JSON, json.dumps([{"result": {"data": {"json": KETTLES}}}], separators=(",", ":")), KETTLES),
    "inertia": (JSON, '{"component":"Goods","props":{"goods":[]},"url":"/goods"}', {"goods": []}),
    "rsc-action": (
        RSC,
        '0:{"a":"$@1","f":"","b":"x"}\n1:{"price":"$$5","at":"$D2031"}\n',
        {"price": "$5", "at": "2031"},
    ),
    "jsonl": ("text/plain", '{"name":"Kettle"}\r\n{"name":"Urn"}', KETTLES),
    "events": (
        "text/event-stream",
        ': hi\n\ndata: {"name":\ndata: "Kettle"}\n\ndata:{"name":"Urn"}\r\n\r\ndata: [DONE]\n\n',
        KETTLES,
    ),
    "xml": (XML, SOAP % "<Goods><G><name>Kettle</name></G><G name='Urn'/></Goods>", {"Goods": KETTLES}),
    "grpc-web": (
        "application/grpc-web+proto",
        framed(b"\n\x0b\n\x06Kettle\x10\xac\x02"),
        {"field1": [{"field1": "Kettle", "field2": 300}]},
    ),
}


@pytest.mark.parametrize("name", DATA)
def test_a_format_gives_plain_data(name):
    media_type, body, expected = DATA[name]
    response = answer(media_type, body)
    assert (response.format, response.data, response.verdict) == (name, expected, None)


@pytest.mark.parametrize("name", DATA)
def test_an_operation_with_no_format_reads_as_the_first_release_did(name):
    response = answer(*DATA[name][:2])
    assert Response(response.url, 200, response.headers, response.body, expected_format="").format in (
        "json", "text", "binary",
    )  # fmt: skip


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<Goods><G><name>Kettle</name></G></Goods>", {"Goods": KETTLES[:1]}),
        ("<Goods/>", {"Goods": []}),
        (SOAP % "<FindResponse><Result/></FindResponse>", {"Result": []}),
        ("<feed><title>New</title><G><name>Kettle</name></G></feed>", {"feed": {"title": "New", "G": KETTLES[:1]}}),
    ],
)
def test_xml_has_a_list_for_one_record_or_none(markup, expected):
    assert answer(XML, markup).data == expected


def test_a_streamed_trpc_batch_is_split_into_its_calls():
    lines = [
        {"0": [[0], [None, 0, 0]], "1": [[0], [None, 0, 1]]},
        [1, 0, [[{"result": 0}], ["result", 0, 2]]],
        [0, 0, [[{"result": {"data": "mara"}}]]],
        [2, 0, [[{"data": KETTLES}]]],
    ]
    body = "\n".join(json.dumps({"json": each}, separators=(",", ":")) for each in lines)
    request = Request("GET", f'{SITE}/trpc/me,goods.list?batch=1&input={{"1":{{"q":"k"}}}}')
    (_, me), (asked, listed) = split_batch(request, answer(JSON, body))
    assert (me.data, listed.data, decode(asked)["path"][-1]) == ("mara", KETTLES, "goods.list")
    assert decode(asked)["query"]["input"].data == {"0": {"q": "k"}}


@pytest.mark.parametrize(
    ("response", "status", "location"),
    [
        (answer(JSON, '{"type":"redirect","location":"/login"}'), 303, "/login"),
        (answer(JSON, '{"type":"failure","status":422,"data":"[{\\"taken\\":1},true]"}'), 422, ""),
        (
            answer(JSON, '{"type":"data","nodes":[null,{"type":"error","error":{"message":"No"},"status":404}]}'),
            404,
            "",
        ),
        (answer(ROUTER, '[{"_1":2,"_3":4},"redirect","/login","status",302]\n', status=202), 303, "/login"),
        (answer(RSC, rows("null", 'E{"digest":"NEXT_REDIRECT;replace;/login;307;"}')), 303, "/login"),
        (answer(RSC, rows("null", 'E{"digest":"NEXT_HTTP_ERROR_FALLBACK;404"}')), 404, ""),
        (answer("text/html", r'<script>self.__next_f.push([1,"5:E{\"digest\":\"123\"}\n"])</script>'), 500, ""),
        (answer(JSON, '[{"error":{"json":{"message":"No","data":{"httpStatus":401}}}}]', status=207), 401, ""),
        (answer("text/html", "", ("hx-redirect", "/login")), 303, "/login"),
        (answer("text/html", "", ("x-inertia-location", "/goods?a=1"), status=409), 303, "/goods?a=1"),
        (answer(JSON, '{"components":[{"snapshot":"{}","effects":{"redirect":"/login"}}]}'), 303, "/login"),
        (answer("text/plain", "8|pageRedirect||%2flogin|"), 303, "/login"),
        (answer("text/plain", "2|error|500|No|"), 500, ""),
        (answer("text/event-stream", "data: 1\n\nevent: error\ndata: No\n\n"), 502, ""),
        (
            answer(XML, SOAP % "<s:Fault><faultcode>s:Client</faultcode><faultstring>No</faultstring></s:Fault>"),
            400,
            "",
        ),
        (answer("application/grpc-web", framed(b"", 5)), 404, ""),
        (answer("application/grpc-web", b"", ("grpc-status", "16")), 401, ""),
    ],
)
def test_an_error_or_a_redirect_inside_a_response_becomes_http_s_own(response, status, location):
    plain = as_plain_http(Request("GET", response.url), response)
    assert (plain.status, plain.header("location")) == (status, location)


def test_a_redirect_of_a_page_s_data_leads_to_the_other_page_s_data():
    response = answer(JSON, '{"type":"redirect","location":"/goods/7?a=1"}')
    plain = as_plain_http(Request("GET", f"{SITE}/find/__data.json"), response)
    assert plain.header("location") == f"{SITE}/goods/7/__data.json?a=1"


def test_server_components_are_a_page_with_their_layout_form_and_props():
    form = element("form", element("textarea", name="note", defaultValue="$4"), action="$h3")
    own = element("div", element("$L1", "Urn", href="/goods/7"), form, element("$L1", goods=KETTLES))
    layout = element("main", element("h1", "Goods"), element("$L1", parallelRouterKey="children", notFound="Gone"))
    tree = {"f": [[["", {}], [layout, {"children": ["$L2", {}, None]}, None]]], "G": element("p", "Failed")}
    response = answer(RSC, rows(tree, 'I[1,[],""]', own, {"id": ACTION, "bound": None}) + "4:T6,é\nend")
    assert response.page.links == [{"text": "Urn", "href": f"{SITE}/goods/7"}]
    assert response.css("main > h1 + div > form > textarea")[0].text() == "é\nend"
    assert "Kettle" in response.page.text and "Failed" not in response.page.whole_text
    assert data_in(response) == {"props": {"goods": KETTLES}}
    assert [(each.id, each.label) for each in actions_on_page(response)] == [(ACTION, "action(note)")]
    assert not answer(RSC, response.body[:-2]).is_page


def test_a_router_tree_of_objects_is_the_same_page_as_one_of_lists():
    layout = element("main", element("h1", "Goods"), element("$L1", parallelRouterKey="children"))
    tree = {"t": {"t": {"s": "", "d": {"r": layout}, "c": "$Q2"}}, "G": element("p", "Failed")}
    response = answer(RSC, rows(tree, 'I[1,[],""]', [["children", {"s": "goods", "d": {"r": element("p", "Urn")}}]]))
    assert response.css("main > h1 + p")[0].text() == "Urn" and "Failed" not in response.page.whole_text


def test_a_multipart_text_has_a_browser_s_line_breaks():
    assert b"\r\n\r\na\r\nb\r\nc\r\n--" in registry.for_zone("multipart").write_request({"n": "a\nb\r\nc"}, None)[1]


def test_an_imported_action_is_known_by_its_name():
    script = f'(0,n.createServerReference)("{ACTION}",n.callServer,void 0,n.findSourceMapURL,"save")'
    assert [(each.id, each.label) for each in actions_in_script(script)] == [(ACTION, "save")]


def test_a_server_action_s_form_has_its_own_names_and_is_sent_with_react_s():
    codec = registry.for_zone("multipart")
    media_type, body = codec.write_request({"0": '[7,"$K1"]', "1_title": "Urn"}, None)
    tree = decode(Request("POST", SITE, (("content-type", media_type),), body))["multipart"]
    assert (tree["title"], tree["$0"].data) == ("Urn", [7, "$K1"])
    sent = codec.write_request({**tree, "$0": tree["$0"].text}, None)[1]
    assert sent.index(b'name="1_title"') < sent.index(b'name="0"') and b"prefix" not in sent


@pytest.mark.parametrize(
    ("media_type", "body"),
    [
        ("text/html", "<tr><td>Kettle</td><td>4</td></tr><tr><td>Urn</td><td>5</td></tr>"),
        (
            "text/vnd.turbo-stream.html",
            "".join(
                f"<turbo-stream><template><tr><td>{e}</td></tr></template></turbo-stream>" for e in ("Kettle", "Urn")
            ),
        ),
        (
            "text/plain",
            "1|#||4|43|updatePanel|p|<table><tr><td>Kettle<tr><td>Urn</table>|🫖|1|hiddenField|__VIEWSTATE|x|",
        ),
        (JSON, '{"components":[{"snapshot":"{}","effects":{"html":"<table><tr><td>Kettle<tr><td>Urn</table>"}}]}'),
        (
            "text/html",
            '<main><!--$?--><template id="B:0"></template><table><tr><td>Wait</table><!--/$--></main>'
            '<div hidden id="S:0"><table><tr><td>Kettle<tr><td>Urn</table></div><script>$RC("B:0","S:0")</script>',
        ),
    ],
)
def test_rows_that_come_apart_from_their_page_are_rows(media_type, body):
    content = answer(media_type, body).page.content
    assert [cell.text() for cell in content.css("tr > td:first-child")] == ["Kettle", "Urn"]


TEXTS = st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]) | st.sampled_from("\n\r\t"))
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**12), 10**12) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)


@given(VALUES)
def test_rison_gives_back_what_was_written(data):
    assert CODECS["rison"].decode(CODECS["rison"].encode(data)) == data


@given(TEXTS)
def test_any_text_stays_one_value_in_xml(text):
    tree = CODECS["xml"].decode(SOAP % '<Find kind="a">\n  <Word>x</Word>\n</Find>')
    tree["s:Envelope"]["s:Body"]["Find"] |= {"Word": text, "@kind": text}
    find = ET.fromstring(CODECS["xml"].encode(tree)).find(".//Find")
    assert (find.findtext("Word"), find.get("kind"), len(find)) == (text, text, 1)


def test_xml_refuses_what_it_cannot_hold():
    with pytest.raises(Problem, match="control character"):
        CODECS["xml"].encode({"Word": "a\x00"})


@given(
    st.binary(min_size=1, max_size=40), st.sampled_from(["application/x-protobuf", "application/grpc-web-text", "a/b"])
)
@example(b"(a:\x02)", "a/b")
@example(b'(;:")', "a/b")
def test_a_binary_request_is_sent_as_it_was_recorded(content, media_type):
    if media_type.endswith("text"):
        content = base64.b64encode(b"\0" + len(content).to_bytes(4, "big") + content)
    tree = decode(Request("POST", SITE, (("content-type", media_type),), content))
    body = tree.get("body", "")
    if "body" in tree:
        assert as_exact_bytes(body if isinstance(body, str) else CODECS[body.encoding].encode(body.data)) == content


def test_a_text_in_a_protobuf_message_can_change_its_length():
    codec = CODECS["grpc-web"]
    tree = codec.decode("\0\0\0\0\x07\n\x03Urn\x10\x05")
    assert (
        as_exact_bytes(codec.encode(tree | {"field1": "Théière"})) == b"\0\0\0\0\x0d\n\x09Th\xc3\xa9i\xc3\xa8re\x10\x05"
    )


@given(st.data(), st.sampled_from(sorted(DATA)))
def test_a_damaged_body_is_never_an_exception(data, name):
    whole = answer(*DATA[name][:2])
    start = data.draw(st.integers(0, len(whole.body)))
    patch = data.draw(st.sampled_from([b"", b"0", b"-1", b"null", b"[]", b"{}", b'"', b"\n", b"\xff"]))
    body = whole.body[:start] + patch + whole.body[start + data.draw(st.integers(0, 8)) :]
    response = as_plain_http(Request("GET", SITE), Response(SITE, 200, whole.headers, body))
    assert isinstance(response.visible_text, str)


def test_values_that_multiply_by_reference_are_refused():
    values = [{"a": 1}, *([n + 2] * 10 for n in range(12)), "x"]
    body = json.dumps({"type": "data", "nodes": [{"type": "data", "data": values}]}, separators=(",", ":"))
    assert answer(JSON, body).format == "json"

"""A shop whose controls stand at known places, since a test of the live view has only a picture to click on."""

import contextlib
import secrets
from dataclasses import dataclass, field
from html import escape

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse

from tests.support.servers import hosting

PASSWORD = "Kíosk pass 88&21"
LINE = 40
PRODUCTS = [
    ("Jade Kettle", "1,401.50"), ("Iron Kettle", "89.00"), ("Glass Teapot", "12.50"),
    ("Clay Teapot", "31.00"), ("Oak Tray", "18.00"), ("Tin Tray", "7.25"),
]  # fmt: skip
_STYLE = (
    "body{margin:0;height:3000px;font:16px sans-serif} [data-line]{position:absolute;left:0;height:30px}"
    " :is(input,button,select,iframe){width:200px;height:30px;box-sizing:border-box} table{border-collapse:collapse}"
    " :is(td,th){box-sizing:border-box;width:150px;height:40px;padding:0;text-align:left}"
)
_SLIDER = """<div style="width:200px;height:30px;background:#999"
  onpointerdown="window.from=event.clientX" onpointerup="slid.value=event.clientX-window.from>100">Slide</div>"""
_CONTROLS = """<script>const tell = (what) => fetch("/heard?" + new URLSearchParams({what}));
addEventListener("scrollend", () => tell("scrolled"))</script>"""


def lines(*parts):
    return "".join(f'<div data-line style="top:{n * LINE}px">{part}</div>' for n, part in enumerate(parts))


def page(title, body):
    head = f'<!doctype html><html lang=en><meta charset=utf-8><title>{title}</title><link rel=icon href="data:,">'
    return HTMLResponse(f"{head}<style>{_STYLE}</style><main>{body}</main>")


@dataclass
class Kiosk:
    url: str = ""
    wants_slider: bool = False
    orders: list = field(default_factory=lambda: [{"item": "Tea cosy", "size": "Small"}])
    sessions: set = field(default_factory=set)
    heard: list = field(default_factory=list)

    async def __call__(self, scope, receive, send):
        request = Request(scope, receive)
        form = dict(await request.form())
        handler = getattr(self, f"on_{request.url.path.strip('/') or 'search'}", None)
        await (handler(request, form) if handler else HTMLResponse("", 404))(scope, receive, send)

    def on_search(self, request, form):
        if self.wants_slider and "human" not in request.cookies:
            passing = "<button onclick=\"document.cookie='human=1'; location='/?q=Tray'\">I am no robot</button>"
            return page("CAPTCHA", lines(passing))
        query = request.query_params.get("q", "")
        hits = [each for each in PRODUCTS if query and query.lower() in each[0].lower()]
        marked = f"<span class=hit>{escape(query)}</span>"
        rows = "".join(f"<tr><td>{name.replace(query, marked)}<td>${price}" for name, price in hits)
        table = f"<table><thead><tr><th>Product<th>Price<tbody>{rows}</table>" if hits else "<p>No products.</p>"
        box = f'<input name=q aria-label=Query value="{escape(query)}">'
        return page("Search", f"<form>{lines(box, table)}</form>")

    def on_login(self, request, form):
        if form.get("password") == PASSWORD and (form["slid"] == "true" or not self.wants_slider):
            self.sessions.add(token := secrets.token_hex(16))
            response = RedirectResponse("/orders", 303)
            response.set_cookie("sessionid", token, httponly=True)
            return response
        if form:
            return RedirectResponse("/login?refused", 303)
        fields = (
            "<input name=username aria-label=User>",
            "<input id=secret name=password type=password aria-label=Password>",
        )
        reveal = "<button type=button onclick=\"secret.type='text'\">Show</button>"
        controls = lines(*fields, "<button>Log in</button>", _SLIDER, reveal)
        return page("Log in", f"<form method=post><input type=hidden id=slid name=slid value=false>{controls}</form>")

    def on_orders(self, request, form):
        if request.cookies.get("sessionid") not in self.sessions:
            return RedirectResponse("/login", 303)
        if form:
            self.orders.append(form)
            return RedirectResponse("/orders", 303)
        sizes = "<select name=size aria-label=Size><option>Small<option>Large<option>Huge</select>"
        rows = "".join(f"<tr><td>{escape(each['item'])}<td>{each['size']}" for each in self.orders)
        table = f"<table><thead><tr><th>Item<th>Size<tbody>{rows}</table>"
        parts = (
            "<textarea name=item aria-label='Item: any words will do here' rows=1></textarea>",
            sizes,
            "<button>Order</button>",
            "<a href=/logout>Log out</a>",
            table,
        )
        return page("Orders", f"<form method=post>{lines(*parts)}</form>")

    def on_staff(self, request, form):
        self.heard += form.values()
        fields = "<input name=username aria-label=User>", "<input name=password type=password aria-label=Password>"
        return (
            self.on_search(request, form) if form else page("Staff", f"<form method=post>{lines(*fields)}<button>Add")
        )

    def on_controls(self, request, form):
        parts = (
            '<input aria-label=Note onchange="tell(value)">',
            "<button onclick=\"tell(prompt('Which shelf?'))\">Ask</button>",
            '<input type=file aria-label=File onchange="files[0].text().then(tell)">',
            '<a href="/search" target=_blank>Search in a new tab</a>',
            "<button onclick=\"fetch('/heard?what=posted', {method: 'POST'})\">Post</button>",
        )
        return page("Controls", lines(*parts) + _CONTROLS)

    def on_heard(self, request, form):
        self.heard.append(request.query_params["what"])
        return JSONResponse({})


@contextlib.contextmanager
def open_kiosk():
    kiosk = Kiosk()
    with hosting(kiosk) as port:
        kiosk.url = f"http://127.0.0.1:{port}"
        yield kiosk

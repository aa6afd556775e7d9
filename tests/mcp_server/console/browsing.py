"""What a person does with a tab of the console."""

from patchright.sync_api import expect

from tests.support.programs import from_npm

MARKUP = '<img src=x onerror="document.title=1"></pre></textarea>'
expect.set_options(timeout=30_000)


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def visit(tab, name):
    tab.get_by_role("link", name=name).first.click()


def shows(tab, text):
    expect(tab.locator("main")).to_contain_text(text)


_UNREACHED = """(controls) => controls.filter((each) => each.checkVisibility() && !each.dataset.reached)
  .filter((each) => each.type !== "radio" || !document.querySelector(`[name="${each.name}"][data-reached]`))
  .map((each) => each.outerHTML)"""
_NOTE_FOCUS = """() => addEventListener("keyup", () => {
  const control = document.activeElement, around = [control, control.closest(".cm-editor, .stage") ?? control];
  if (around.some((each) => getComputedStyle(each).outlineStyle !== "none")) control.dataset.reached = "yes";
})"""


def check_keyboard(tab):
    """Tab reaches each control of the page, and shows where it is."""
    controls = tab.locator("a[href], summary, :is(button, input, select, textarea):enabled")
    tab.evaluate(_NOTE_FOCUS)
    for _ in range(3 * controls.count()):  # a date has a stop for each part
        if not controls.evaluate_all(_UNREACHED):
            return
        if tab.evaluate("document.activeElement.matches('.stage textarea')"):
            tab.keyboard.press("Escape")
            tab.keyboard.press("Escape")
        else:
            tab.keyboard.press("Tab")
    assert controls.evaluate_all(_UNREACHED) == [], tab.url


def check_accessibility(tab, url):
    """Wide and light, and narrow and dark."""
    tab.goto(url)
    tab.evaluate(from_npm("axe-core/axe.min.js").read_text())
    inks = set()
    for scheme, width in (("light", 1280), ("dark", 320)):
        tab.emulate_media(color_scheme=scheme)
        tab.set_viewport_size({"width": width, "height": 800})
        found = tab.evaluate("axe.run({preload: false, resultTypes: ['violations']})")["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in found] == [], (url, scheme)
        assert tab.evaluate("document.documentElement.scrollWidth") <= width, url
        inks.add(tab.evaluate("getComputedStyle(document.body).color"))
    assert len(inks) == 2

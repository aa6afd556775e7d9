"""The market's single-page applications."""

_SHELL = """<input id=term aria-label=Term> <button id=go>Go</button> <ul id=out class=results></ul><script>
const get = (url, options) => fetch(url, options).then((response) => response.json());
const post = (url, body) =>
  get(url, {method: "POST", body: JSON.stringify(body), headers: {"content-type": "application/json"}});
const words = () => encodeURIComponent(term.value);
const sign = (text) => "9f" + [...text].reduce((sum, c) => (sum * 31 + c.charCodeAt(0)) %% 1e9, 7) + "c4e1a0b37d5e";
const show = (goods, open) => { out.replaceChildren(...goods.map((good) => {
  const row = document.createElement("li"), name = document.createElement(open ? "button" : "b");
  name.textContent = good.name; name.onclick = () => open(good);
  row.append(name, " " + (open ? "" : good.code)); return row; }));
  if (!goods.length) out.textContent = "No results."; };
%s</script>"""
_SCRIPTS = {
    "plain": "go.onclick = () => get(settings.api + '?q=' + words()).then((d) => show(d.goods))",
    "busy": """new WebSocket(location.origin.replace("http", "ws") + "/live");
        setInterval(() => get("/api/poll?_=" + Date.now()), 700); get("/api/good/310"); get("/api/good/313");
        term.oninput = () => { get("/api/suggest?q=" + words()); post("/api/autosave", {draft: term.value}) };
        go.onclick = () => { post("/api/preview", {text: term.value});
          get(settings.sibling + "/api/goods?q=" + words()).then((d) => show(d.goods)) }""",
    "parts": """go.onclick = () => get("/api/goods?q=" + words()).then((d) => show(d.goods, async ({id}) => {
        const [good, stock] = await Promise.all([get("/api/good/" + id), get("/api/stock/" + id)]);
        out.textContent = `${good.name} ${good.code}: ${stock.left} left at ${stock.depot}` }))""",
    "persisted": """go.onclick = () => post("/graphql", {operationName: "Goods", variables: {text: term.value},
        extensions: {persistedQuery: {version: 1, sha256Hash: settings.hash}}}).then((d) => show(d.data.goods))""",
    "job": """go.onclick = async () => { const {job} = await get("/api/quote?q=" + words()); let asked;
        do asked = await get("/api/jobs/" + job); while (asked.status == "running"); show(asked.goods) }""",
    "local": """const all = get("/api/goods?q="); go.onclick = async () => { post("/api/autosave", {seen: 1});
        show((await all).goods.filter((good) => good.name.toLowerCase().includes(term.value.toLowerCase()))) }""",
    "slow": """const all = get("/api/goods?q="); go.onclick = () => { out.textContent = "Working it out…";
        setTimeout(async () => show((await all).goods.filter((good) => good.name.includes(term.value))), 1200) }""",
    "packed": "go.onclick = () => get('/api/packed?q=' + words()).then((d) => show(JSON.parse(atob(d.packed))))",
    "drawn": """const all = get("/api/goods?q=");
        go.onclick = async () => out.innerHTML = "<svg height=400>" + (await all)
        .goods.filter((good) => good.name.includes(term.value)).map((good, n) => `<text y=${20 + n * 20}>${good.code}`
        + " " + good.name.replace("&", "&amp;") + "</text>").join("")""",
    "signed": "go.onclick = () => get(`/api/signed?q=${words()}&sig=${sign(term.value)}`).then((d) => show(d.goods))",
    "socket": """const socket = new WebSocket(location.origin.replace("http", "ws") + "/live");
        socket.onmessage = (event) => show(JSON.parse(event.data)); go.onclick = () => socket.send(term.value)""",
    "wishes": """const list = () => get("/api/wishes").then((d) => show(d.wishes.map((name) => ({name, code: ""}))));
        list(); go.onclick = () => post("/api/signed", {q: term.value, sig: sign(term.value)}).then(list)""",
}
APPS = {name: _SHELL % script for name, script in _SCRIPTS.items()}


def signature(text):
    total = 7
    for sign in text:
        total = (total * 31 + ord(sign)) % 10**9
    return f"9f{total}c4e1a0b37d5e"

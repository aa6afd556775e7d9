// Describes the value that a person has clicked: its text, what the page calls it, and whether it is one of many.
(element, [x, y]) => {
  const plain = (text) => (text ?? "").replace(/\s+/g, " ").trim().toWellFormed();
  const isField = element.matches("input, textarea, select");
  const boxOf = (node) => {
    const range = document.createRange();
    range.selectNodeContents(node);
    return range.getBoundingClientRect();
  };
  const holds = ({ left, right, top, bottom }) => left <= x && x <= right && top <= y && y <= bottom;

  // A search marks its hits inside a value.
  const whole = element.closest("mark")?.parentElement ?? element;
  const hasOtherParts = [...whole.children].some((each) => plain(each.innerText) && !each.matches("mark, b, i, em, sup, sub"));
  const ownText = hasOtherParts && [...whole.childNodes].find((each) => each instanceof Text && holds(boxOf(each)));
  let text = ownText ? ownText.data : hasOtherParts && whole.innerText.includes("\n") ? "" : whole.innerText;
  if (isField) text = element.type === "password" ? "" : element.selectedOptions?.[0]?.label ?? element.value;

  const cell = element.closest("td, dd"), before = cell?.previousElementSibling;
  const heading = cell?.closest("table")?.querySelector("tr:has(th):not(:has(td))")?.cells[cell.cellIndex];
  const ownLabel = element.labels?.[0] ?? (!heading && before?.matches("th, dt") ? before : null);
  const names = [
    (ownLabel ?? heading)?.innerText, element.getAttribute("itemprop"), isField ? element.name : "",
    element.closest("h1, h2, h3, h4, a") ? "title" : "", element.classList.length === 1 ? element.className : "",
  ];

  let isInAList = !!heading, path = element.localName;
  for (let row = element; !ownLabel && !isInAList && row.parentElement && row !== document.body; row = row.parentElement) {
    const kind = row.localName + [...row.classList].slice(0, 1).map((name) => `.${CSS.escape(name)}`);
    path = row === element ? kind : `${kind} > ${path}`;
    const isARow = row.classList.length || row.matches("li, tr, article");
    isInAList = !!isARow && new Set([...row.parentElement.querySelectorAll(`:scope > ${path}`)].map((each) =>
      [...row.parentElement.children].find((child) => child.contains(each)))).size > 1;
  }
  const box = ownText ? boxOf(ownText) : whole.getBoundingClientRect();
  return {
    text: plain(text), name: plain(names.find(plain)), isInAList, language: document.documentElement.lang,
    box: [box.x - x, box.y - y, box.width, box.height],
  };
}

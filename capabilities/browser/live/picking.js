// Describes the value that a person has clicked: its text, and what the page calls it.
(element, [x, y, typed]) => {
  const plain = (text) => (text ?? "").replace(/\s+/g, " ").trim().toWellFormed();
  const boxOf = (node) => {
    const range = document.createRange();
    range.selectNodeContents(node);
    return range.getBoundingClientRect();
  };
  const holds = ({ left, right, top, bottom }) => left <= x && x <= right && top <= y && y <= bottom;
  const isOneLine = (each) => !each.innerText.trim().includes("\n");

  // A search marks the words that were typed, in any element. Those are part of a value, and a badge beside it is not.
  const isMarkup = (each) => getComputedStyle(each).display === "inline" && (each.matches("mark, b, i, em, sup, sub")
    || typed.some((text) => text.toLowerCase().includes(plain(each.innerText).toLowerCase())));
  const hasOwnText = (each) => [...each.childNodes].some((node) => node instanceof Text && plain(node.data));
  const link = element.closest("a");
  let whole = element;
  if (link && isOneLine(link) && hasOwnText(link)) whole = link;
  else if (isMarkup(element) && !element.matches("a") && hasOwnText(element.parentElement)) whole = element.parentElement;
  const hasOtherParts = whole !== link && [...whole.children].some((each) => plain(each.innerText) && !isMarkup(each));
  const ownText = hasOtherParts && [...whole.childNodes].find((each) => each instanceof Text && holds(boxOf(each)));
  const isField = element.matches("input, textarea, select");
  let text = ownText ? ownText.data : hasOtherParts && !isOneLine(whole) ? "" : whole.innerText;
  if (isField) text = element.type === "password" ? "" : element.selectedOptions?.[0]?.label ?? element.value;

  // By place, since a grid that scripts draw may have cells without headings, or a table for its headings alone.
  const cell = element.closest("td, dd, [role=cell], [role=gridcell]"), before = cell?.previousElementSibling;
  const headings = cell?.closest("table, [role=table], [role=grid]")?.querySelectorAll("th, [role=columnheader]") ?? [];
  const heading = [...headings].find((each) => {
    const { left, right, bottom } = each.getBoundingClientRect();
    return left <= x && x <= right && bottom <= y;
  });
  const label = element.labels?.[0] ?? heading ?? (before?.matches("th, dt") ? before : null);
  const names = [
    label?.innerText, element.getAttribute("itemprop"), isField ? element.name || captionOf(element) : "",
    whole.closest("h1, h2, h3, h4, a") ? "title" : "", whole.classList.length === 1 ? whole.className : "",
  ];
  // Only dates that stand alone. One inside a title or a comment is written as its author likes.
  const dates = new Set(), walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (dates.size < 2000 && walker.nextNode()) {
    const { data, parentElement } = walker.currentNode;
    if (/^\d[\d./: -]{7,18}$/.test(plain(data)) && parentElement.checkVisibility()) dates.add(plain(data));
  }
  const box = ownText ? boxOf(ownText) : whole.getBoundingClientRect();
  return {
    text: plain(text), names: names.map(plain), language: document.documentElement.lang, dates: [...dates],
    box: [box.x - x, box.y - y, box.width, box.height],
  };
}

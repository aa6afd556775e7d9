// A notice under the editor, with the lines in which two texts differ.

const PAUSE_MS = 300;
const LOOKS = { added: ["+", "ins"], removed: ["−", "del"], same: ["", "span"] };

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function row({ kind, number, text }) {
  const [sign, tag] = LOOKS[kind];
  return element("div", kind, element("small", "", number), element("span", "", sign), element(tag, "", text));
}

/** Returns a function that shows `{ said, before, after }` in the notice, or hides it if given nothing. */
export function changeNotice(notice, compare) {
  const [sentence, lines] = [notice.querySelector("p"), notice.querySelector("div")];
  let shown, timer;
  return (wanted) => {
    if (JSON.stringify(wanted) === JSON.stringify(shown)) return;
    shown = wanted;
    clearTimeout(timer);
    notice.hidden = !wanted;
    if (!wanted) return lines.replaceChildren();
    if (sentence.textContent !== wanted.said) sentence.textContent = wanted.said; // a screen reader would say it again
    timer = setTimeout(async () => {
      const hunks = await compare(wanted.before, wanted.after);
      if (shown !== wanted) return;
      const drawn = hunks?.map((hunk) => element("div", "diff", ...hunk.map(row)));
      lines.replaceChildren(...(drawn ?? [element("p", "quiet", "The texts cannot be compared here.")]));
    }, lines.hasChildNodes() ? PAUSE_MS : 0);
  };
}

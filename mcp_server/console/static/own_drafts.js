// The person's own unsaved text, which the browser keeps because a room may end or be emptied. A draft is
// `{ text, base, hasOthersText, ownLines }`, where `base` is the revision that it began as, and `ownLines` are the lines
// that this person added or removed. Each page writes under a key of its own, so two tabs never overwrite each other.

const PREFIX = "unbrowse.draft "; // console.js removes these on signing out

function countLines(text) {
  const counts = new Map();
  for (const line of text.split("\n")) counts.set(line, (counts.get(line) ?? 0) + 1);
  return (line) => counts.get(line) ?? 0;
}

/** The lines that one text has more often than the other, each with how many more `after` has. */
function changedLines(before, after) {
  const [was, now] = [before, after].map(countLines);
  const lines = `${before}\n${after}`.split("\n").filter((line) => was(line) !== now(line));
  return new Map(lines.map((line) => [line, now(line) - was(line)]));
}

/** Whether `text` has each line that the draft's author added, and none that they removed. */
function includes(text, draft) {
  if (text === draft.text) return true;
  const changed = changedLines(draft.base.text, draft.text);
  if (!draft.ownLines.length) {
    // All of it is others' work, unless lines were only moved.
    const unchangedIn = (each) => each.split("\n").filter((line) => !changed.has(line)).join("\n");
    return unchangedIn(draft.base.text) === unchangedIn(draft.text);
  }
  const [after, now] = [draft.text, text].map(countLines);
  return draft.ownLines.every((line) => (changed.get(line) > 0 ? now(line) >= after(line) : now(line) <= after(line)));
}

function read(key) {
  const draft = JSON.parse(localStorage.getItem(key));
  draft.ownLines ??= [...changedLines(draft.base.text, draft.text).keys()]; // an earlier version kept none
  return draft;
}

export class OwnDrafts {
  /** The one in the editor, or null. */
  current = null;
  /** Those that the editor lacks, by key. */
  missing = new Map();
  #prefix;
  #key;
  #text;

  constructor(room, text) {
    this.#text = text;
    this.#prefix = `${PREFIX}${room} `;
    this.#takeNewKey();
    for (const key of Object.keys(localStorage).sort()) {
      if (key.startsWith(this.#prefix)) this.missing.set(key, read(key));
    }
  }

  #takeNewKey() {
    this.#key = `${this.#prefix}${Date.now()} ${Math.random()}`;
  }

  /** The editor has another text now, and that is nobody's edit. */
  follow(text) {
    this.#text = text;
  }

  #ownLinesIn(draft, isOwnEdit, adopted) {
    const lines = new Set([...(this.current?.ownLines ?? []), ...adopted]);
    const edited = changedLines(this.#text, draft.text);
    // A line stays this person's when another changes it.
    const touchesOwn = [...edited].some(([line, more]) => more < 0 && line.trim() && lines.has(line));
    if (isOwnEdit || touchesOwn) edited.forEach((_, line) => lines.add(line));
    const changed = changedLines(draft.base.text, draft.text);
    return [...lines].filter((line) => changed.has(line));
  }

  /** Another's edit does not write it again once it has been removed, as on signing out in another tab. */
  keep(given, isOwnEdit = true, adopted = []) {
    const draft = { ...given, ownLines: this.#ownLinesIn(given, isOwnEdit, adopted) };
    this.follow(draft.text);
    if (draft.text === draft.base.text) return this.clear();
    if (!isOwnEdit && !this.current) return;
    this.current = draft;
    try {
      if (isOwnEdit || this.#key in localStorage) localStorage.setItem(this.#key, JSON.stringify(draft));
    } catch {
      // The storage is full. The page still warns before it is left.
    }
  }

  clear() {
    this.current = null;
    localStorage.removeItem(this.#key);
  }

  /** The editor is losing the current one. */
  setAside(reason) {
    if (this.current) this.missing.set(this.#key, { ...this.current, reason });
    this.current = null;
    this.#takeNewKey();
  }

  forget(key) {
    this.missing.delete(key);
    localStorage.removeItem(key);
  }

  /** Forget those that `text` includes, and return them. */
  takeIncludedIn(text) {
    const found = [...this.missing].filter(([, draft]) => includes(text, draft));
    for (const [key] of found) this.forget(key);
    return found.map(([, draft]) => draft);
  }
}

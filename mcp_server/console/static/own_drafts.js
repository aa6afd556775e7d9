// The person's own unsaved text, which the browser keeps because a room may end or be emptied. A draft is
// `{ text, base, hasOthersText }`, where `base` is the revision that it began as. Each page writes under a key of its
// own, so two tabs never overwrite each other.

const PREFIX = "unbrowse.draft "; // console.js removes these on signing out

function countLines(text) {
  const counts = new Map();
  for (const line of text.split("\n")) counts.set(line, (counts.get(line) ?? 0) + 1);
  return (line) => counts.get(line) ?? 0;
}

/** Whether `text` has each line that the draft added, and none that it removed. */
function includes(text, draft) {
  if (text === draft.text) return true;
  const [before, after, now] = [draft.base.text, draft.text, text].map(countLines);
  const changed = `${draft.base.text}\n${draft.text}`.split("\n").filter((line) => before(line) !== after(line));
  const isThere = (line) => (after(line) > before(line) ? now(line) >= after(line) : now(line) <= after(line));
  return changed.length > 0 && changed.every(isThere);
}

export class OwnDrafts {
  /** The one in the editor, or null. */
  current = null;
  /** Those that the editor lacks, by key. */
  missing = new Map();
  #prefix;
  #key;

  constructor(room) {
    this.#prefix = `${PREFIX}${room} `;
    this.#takeNewKey();
    for (const key of Object.keys(localStorage).sort()) {
      if (key.startsWith(this.#prefix)) this.missing.set(key, JSON.parse(localStorage.getItem(key)));
    }
  }

  #takeNewKey() {
    this.#key = `${this.#prefix}${Date.now()} ${Math.random()}`;
  }

  /** Another's edit does not write it again once it has been removed, as on signing out in another tab. */
  keep(draft, isOwnEdit = true) {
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

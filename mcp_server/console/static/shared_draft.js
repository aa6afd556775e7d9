// A page's copy of a room's document. mcp_server/collab/document.py says what is in it.

import {
  applyUpdate, Awareness, Doc, EditorState, EditorView, encodeStateAsUpdate, fromBase64, keymap, simpleDiffString,
  toBase64, UndoManager, yCollab, yUndoManagerKeymap,
} from "./editor_libraries.js";
import { changesBetween } from "./line_merge.js";
import { nameFrom, sharedCursors } from "./shared_cursors.js";

const KEPT_MS = 60_000;
// The editor must count characters as the document does, so it may not turn a peer's CRLF into one.
const exactLineBreaks = [
  EditorState.lineSeparator.of("\n"),
  EditorView.clipboardInputFilter.of((text) => text.replace(/\r\n?/g, "\n")),
];

export class Draft {
  doc = new Doc();
  awareness = new Awareness(this.doc);
  #text = this.doc.getText("harness");
  #about = this.doc.getMap("draft");

  get id() {
    return this.#about.get("id");
  }

  get text() {
    return this.#text.toString();
  }

  /** The revision that the text is based on: its `revision`, `version` and `text`. */
  get saved() {
    return this.#about.get("saved") ?? {};
  }

  set saved(state) {
    this.#about.set("saved", state);
  }

  get isEdited() {
    return this.text !== this.saved.text;
  }

  get encoded() {
    return toBase64(encodeStateAsUpdate(this.doc));
  }

  /** One step for Undo, which also brings back what the earlier text was based on. */
  replace(text, saved = this.saved) {
    this.doc.transact(() => {
      // Each place by itself, since others may be typing in between.
      for (const { from, removed, added } of changesBetween(this.text, text)) {
        const { index, remove, insert } = simpleDiffString(removed, added);
        this.#text.delete(from + index, remove);
        this.#text.insert(from + index, insert);
      }
      if (saved.version !== this.saved.version) this.saved = saved;
    }, this);
  }

  discard(saved, name) {
    this.doc.transact(() => {
      this.replace(saved.text, saved);
      this.doc.getMap("discarded").set("by", name);
    }, this);
  }

  onChange(listener) {
    const discarded = this.doc.getMap("discarded");
    this.doc.on("update", (_update, _origin, _doc, { changed, local }) => listener({
      isOwnEdit: local && changed.has(this.#text),
      isOthersEdit: !local && changed.has(this.#text),
      discardedBy: !local && changed.has(discarded) ? nameFrom(discarded.get("by")) : null,
    }));
  }

  extensions() {
    const undoManager = new UndoManager([this.#text, this.#about], { trackedOrigins: new Set([this]) });
    const editing = [yCollab(this.#text, null, { undoManager }), keymap.of(yUndoManagerKeymap)];
    return [editing, sharedCursors(this.#text, this.awareness), exactLineBreaks];
  }

  /** Hand it to the page that this tab loads next, with whatever has not reached the room. */
  keep(name) {
    sessionStorage.setItem(name, JSON.stringify({ until: Date.now() + KEPT_MS, encoded: this.encoded }));
  }

  static takeKept(name) {
    const kept = JSON.parse(sessionStorage.getItem(name));
    sessionStorage.removeItem(name);
    if (!kept || kept.until < Date.now()) return null;
    const draft = new Draft();
    applyUpdate(draft.doc, fromBase64(kept.encoded));
    return draft;
  }
}

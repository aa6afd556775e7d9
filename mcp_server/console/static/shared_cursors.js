// Shows where the others in a room are. y-codemirror.next's own cursors set style attributes, which the page's policy
// refuses. These use the same awareness fields, so its clients and this page see each other.

import {
  createAbsolutePositionFromRelativePosition, createRelativePositionFromJSON, createRelativePositionFromTypeIndex,
  Decoration, EditorView, ViewPlugin, WidgetType,
} from "./editor_libraries.js";

const SERIES = [2, 3, 4, 5];
const theme = EditorView.theme({
  ".cm-scroller .cm-content": { paddingTop: "1.2em" }, // for a name over the first line
  ".peer-selection": { background: "color-mix(in srgb, var(--peer) 22%, transparent)" },
  ".peer-cursor": { position: "relative", margin: "0 -1px", borderLeft: "2px solid var(--peer)" },
  ".peer-name": {
    position: "absolute", bottom: "100%", left: "-2px", padding: "0 .3em", borderRadius: "3px 3px 3px 0",
    background: "var(--peer)", color: "var(--on-accent)", font: "600 .7rem/1.2 system-ui, sans-serif",
    whiteSpace: "nowrap", pointerEvents: "none", userSelect: "none",
  },
  ...Object.fromEntries(SERIES.map((number) => [`.peer-${number}`, { "--peer": `var(--series-${number})` }])),
});

export const nameFrom = (given) => (typeof given === "string" && given.trim().slice(0, 40)) || "Someone";

/** The other clients, from their awareness states, which may hold anything. */
export function othersIn(awareness) {
  return [...awareness.getStates()].filter(([id]) => id !== awareness.clientID).map(([id, { user, cursor }]) => ({
    name: nameFrom(user?.name),
    colour: `peer-${SERIES[id % SERIES.length]}`,
    cursor,
  }));
}

class Cursor extends WidgetType {
  constructor(name, colour) {
    super();
    Object.assign(this, { name, colour });
  }

  eq(other) {
    return other.name === this.name && other.colour === this.colour;
  }

  toDOM() {
    const cursor = Object.assign(document.createElement("span"), { className: `peer-cursor ${this.colour}`, ariaHidden: "true" });
    cursor.append(Object.assign(document.createElement("span"), { className: "peer-name", textContent: this.name }));
    return cursor;
  }
}

function offsetOf(position, text) {
  try {
    const found = createAbsolutePositionFromRelativePosition(createRelativePositionFromJSON(position), text.doc);
    return found?.type === text && Number.isInteger(found.index) ? found.index : null;
  } catch {
    return null;
  }
}

function decorationsOf(text, awareness) {
  const ranges = [];
  for (const { name, colour, cursor } of othersIn(awareness)) {
    const [anchor, head] = [offsetOf(cursor?.anchor, text), offsetOf(cursor?.head, text)];
    if (anchor === null || head === null) continue;
    ranges.push(Decoration.widget({ widget: new Cursor(name, colour), side: 1 }).range(head));
    if (anchor === head) continue;
    ranges.push(Decoration.mark({ class: `peer-selection ${colour}` }).range(Math.min(anchor, head), Math.max(anchor, head)));
  }
  return Decoration.set(ranges, true);
}

/** It must come after yCollab, which puts an edit into `text`. */
export function sharedCursors(text, awareness) {
  const plugin = ViewPlugin.define((view) => {
    const redraw = (_, origin) => origin !== "local" && view.dispatch({});
    awareness.on("change", redraw);
    return {
      decorations: decorationsOf(text, awareness),
      update(update) {
        this.decorations = decorationsOf(text, awareness);
        if (!(update.selectionSet || (update.focusChanged && view.hasFocus))) return;
        const { anchor, head } = update.state.selection.main;
        const at = (offset) => createRelativePositionFromTypeIndex(text, offset);
        awareness.setLocalStateField("cursor", { anchor: at(anchor), head: at(head) });
      },
      destroy: () => awareness.off("change", redraw),
    };
  }, { decorations: (value) => value.decorations });
  return [plugin, theme];
}

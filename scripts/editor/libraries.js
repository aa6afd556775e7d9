// What the console's modules may import from the bundle. They share one copy of each library, as CodeMirror requires.

export { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
export { yaml } from "@codemirror/lang-yaml";
export { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
export { linter, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
export { searchKeymap } from "@codemirror/search";
export { Compartment, EditorState, Text } from "@codemirror/state";
export {
  Decoration, EditorView, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers, ViewPlugin, WidgetType,
} from "@codemirror/view";
export { tags } from "@lezer/highlight";
export { fromBase64, toBase64 } from "lib0/buffer";
export { simpleDiffString } from "lib0/diff";
export { yCollab, yUndoManagerKeymap } from "y-codemirror.next";
export { Awareness } from "y-protocols/awareness";
export { WebsocketProvider } from "y-websocket";
export {
  applyUpdate, createAbsolutePositionFromRelativePosition, createRelativePositionFromJSON,
  createRelativePositionFromTypeIndex, Doc, encodeStateAsUpdate, UndoManager,
} from "yjs";

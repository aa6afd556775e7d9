// Puts a code editor in the place of each textarea[data-editor]. The textarea stays the field that its form sends.

import {
  bracketMatching, defaultKeymap, EditorState, EditorView, highlightActiveLineGutter, highlightSpecialChars,
  HighlightStyle, history, historyKeymap, keymap, lineNumbers, linter, lintGutter, lintKeymap, searchKeymap,
  setDiagnostics, syntaxHighlighting, tags, yaml,
} from "./editor_libraries.js";

// The colours are console.css's, so they follow its light and dark schemes.
const highlighting = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--accent)" },
  { tag: [tags.string, tags.special(tags.string)], color: "var(--good)" },
  { tag: tags.comment, color: "var(--quiet)", fontStyle: "italic" },
  { tag: [tags.punctuation, tags.meta], color: "var(--quiet)" },
]);
const theme = EditorView.theme({
  "&": { maxHeight: "70vh", border: "1px solid var(--edge)", borderRadius: "6px", background: "var(--sunken)", overflow: "hidden" },
  "&.cm-focused": { outline: "2px solid var(--accent)", outlineOffset: "2px" },
  ".cm-scroller": { font: ".85rem/1.5 var(--mono)" },
  ".cm-content": { caretColor: "var(--ink)" },
  ".cm-gutters, .cm-panels, .cm-tooltip": { background: "var(--card)", color: "var(--ink)", borderColor: "var(--line)" },
  ".cm-tooltip": { maxWidth: "min(36rem, 90vw)" },
  ".cm-gutters": { color: "var(--quiet)" },
  ".cm-activeLineGutter": { background: "var(--sunken)", color: "var(--ink)" },
  ".cm-button, .cm-textfield": { background: "var(--card)", color: "var(--ink)", border: "1px solid var(--edge)", fontSize: "85%" },
  ".cm-panel button[name=close]": { color: "var(--ink)" },
  ".cm-searchMatch": { background: "var(--warn-tint)", outline: "1px solid var(--warn)" },
  ".cm-lintRange-error": { background: "var(--bad-tint)", textDecoration: "underline wavy var(--bad)" },
  // CodeMirror's own marks are data: images, which the page's policy refuses.
  ".cm-lint-marker-error": { content: "normal", width: ".6em", height: ".6em", margin: ".3em auto", borderRadius: "50%", background: "var(--bad)" },
});

// Left to type over a selection itself, Chromium adds inline styles, which the page's policy refuses.
const typingOverSelections = EditorView.domEventHandlers({
  beforeinput(event, view) {
    if (event.inputType !== "insertText" || !event.data || view.state.selection.main.empty || view.state.readOnly) return false;
    view.dispatch(view.state.replaceSelection(event.data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

/** From the server's line and column, which count characters from 1, to the end of the word there. */
function rangeOf({ line, column }, doc) {
  const { from: start, text } = doc.line(Math.min(line, doc.lines));
  const before = [...text].slice(0, column - 1).join("");
  const from = start + before.length;
  return { from, to: from + text.slice(before.length).match(/^\s*[^\s:,]*/)[0].length };
}

/** List the mistakes under the editor, each as a way to its place, and return them as CodeMirror's diagnostics. */
function showMistakes(view, list, mistakes) {
  const diagnostics = [];
  list.replaceChildren();
  for (const mistake of mistakes) {
    const item = list.appendChild(document.createElement("li"));
    if (mistake.line) {
      diagnostics.push({ ...rangeOf(mistake, view.state.doc), severity: "error", message: mistake.message });
      const button = Object.assign(document.createElement("button"), { type: "button", textContent: `Line ${mistake.line}` });
      button.addEventListener("click", () => {
        view.dispatch({ selection: { anchor: rangeOf(mistake, view.state.doc).from }, scrollIntoView: true });
        view.focus();
      });
      item.append(button, " ");
    }
    item.append(mistake.message);
  }
  return diagnostics;
}

async function mistakesIn(text, field) {
  const headers = { "X-CSRF-Token": field.form.elements.csrf.value };
  try {
    const response = await fetch(field.dataset.check, { method: "POST", headers, body: new URLSearchParams({ [field.name]: text }) });
    const answer = await response.json();
    return answer.mistakes ?? [answer.error];
  } catch {
    return [{ message: "The server does not answer, so this text has not been checked." }];
  }
}

export const isUnsaved = (field) => "unsaved" in field.dataset || field.value !== field.defaultValue;

function checking(field, list) {
  return linter(async (view) => {
    const { doc } = view.state;
    const mistakes = isUnsaved(field) ? await mistakesIn(doc.toString(), field) : [];
    return doc === view.state.doc ? showMistakes(view, list, mistakes) : [];
  });
}

/** `data-kept` says that the next page will have the text. */
function warnBeforeLosingText(field) {
  let isSent = false;
  addEventListener("submit", (event) => (isSent = event.target === field.form && !event.defaultPrevented));
  addEventListener("beforeunload", (event) => {
    if (isUnsaved(field) && !isSent && !("kept" in field.dataset)) event.preventDefault();
    isSent = false;
  });
}

export const editingAlone = [history(), keymap.of(historyKeymap)];

/** `editing` says where changes and their undoing are kept. An editor that several people share passes its own. */
export function createEditor(field, editing = editingAlone) {
  const list = document.getElementById(field.getAttribute("aria-errormessage"));
  const host = Object.assign(document.createElement("div"), { className: "editor" });
  field.after(host);
  // In a shadow root CodeMirror adopts its styles. Elsewhere it adds a <style>, which the page's policy refuses.
  const view = new EditorView({
    parent: host.attachShadow({ mode: "open" }),
    doc: field.value,
    extensions: [
      editing,
      [lineNumbers(), lintGutter(), highlightActiveLineGutter(), highlightSpecialChars()],
      [yaml(), bracketMatching(), syntaxHighlighting(highlighting), theme, typingOverSelections],
      keymap.of([...defaultKeymap, ...searchKeymap, ...lintKeymap]), // none takes Tab, so it leaves the editor
      EditorState.readOnly.of(field.readOnly),
      EditorView.contentAttributes.of({ "aria-label": field.ariaLabel, tabindex: "0" }),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) field.value = update.state.doc.toString();
      }),
      field.readOnly ? [] : checking(field, list),
    ],
  });
  field.hidden = true;
  view.dispatch(setDiagnostics(view.state, showMistakes(view, list, JSON.parse(field.dataset.mistakes))));
  if (!field.readOnly) warnBeforeLosingText(field);
  return view;
}

for (const field of document.querySelectorAll("textarea[data-editor]:not([data-room])")) createEditor(field);

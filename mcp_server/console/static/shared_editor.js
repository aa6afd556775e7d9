// The editor of a tool's page, in that tool's room. The text on the page is never given up for the room's: it is merged
// with it, or else the person goes on alone, and the form's revision check decides.

import { changeNotice } from "./change_notice.js";
import { createEditor, editingAlone, isUnsaved } from "./editor.js";
import { Compartment, EditorView, simpleDiffString, Text, WebsocketProvider } from "./editor_libraries.js";
import { merged } from "./line_merge.js";
import { OwnDrafts } from "./own_drafts.js";
import { othersIn } from "./shared_cursors.js";
import { Draft } from "./shared_draft.js";

const NAME_KEY = "unbrowse.name";
const LONGEST_PAUSE_MS = 5000;
const NEWS_OF_A_SAVE_MS = 1500;
const CANNOT_SHARE = "The room cannot take this text.";
const REFUSALS = { 1009: CANNOT_SHARE, 4400: CANNOT_SHARE, 4413: CANNOT_SHARE };

const field = document.querySelector("textarea[data-room]");
const { form } = field;
const [saveButton, discardButton, discardLink, sharing] = ["save", "discard", "discard-link", "sharing"].map((id) => document.getElementById(id));
const [statusLine, nameField] = [sharing.querySelector("p"), sharing.querySelector("input")];
const drawnFor = { revision: Number(form.dataset.revision), version: form.elements.seen.value };
const savedAloneKey = `${field.dataset.room} saved alone`;
const editing = new Compartment();
const keepingUnshared = EditorView.updateListener.of((update) => {
  if (!update.docChanged || draft) return;
  keepOwnDraft();
  show();
});
const view = createEditor(field, [editing.of(editingAlone), keepingUnshared]);
const own = new OwnDrafts(field.dataset.room, view.state.doc.toString());
const compare = async (before, after) => (await ask("/changes", { before, after })).answer?.hunks;
const [showMissing, showPending] = ["missing", "pending"].map((id) => changeNotice(document.getElementById(id), compare));

let draft = null; // while the text is shared, also between two connections
let stored = { ...drawnFor, text: "unsaved" in field.dataset ? null : field.defaultValue };
let trouble = "Connecting to the others on this page…";
let failures = 0;
let isSettled = false; // the first try at joining the room is over
let isAlone = false; // for good
let hasOthersText = false; // among the unsaved changes
let hasSavedAlone = savedAloneKey in sessionStorage && !("unsaved" in field.dataset); // on the page before this one
let leaveRoom = null;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const isBehind = () => stored.version !== draft.saved.version && stored.revision >= draft.saved.revision;

/** Status 0 is no answer. */
async function ask(path, fields) {
  const request = { headers: { "X-CSRF-Token": form.elements.csrf.value } };
  if (fields) Object.assign(request, { method: "POST", body: new URLSearchParams(fields) });
  try {
    const response = await fetch(field.dataset.room + path, request);
    return { status: response.status, answer: await response.json() };
  } catch {
    return { status: 0 };
  }
}

function company() {
  const names = othersIn(draft.awareness).map((each) => each.name);
  const who = names.length ? `Editing with ${new Intl.ListFormat("en").format(names)}.` : "Whoever opens this page edits with you.";
  if (!draft.isEdited) return who;
  return `${who} There are unsaved changes${isBehind() ? `, made before revision ${stored.revision}` : ""}.`;
}

function keepOwnDraft(isOwnEdit = true, { base = own.current?.base, ownLines } = {}) {
  base ??= { version: form.dataset.refusedVersion ?? form.elements.seen.value, text: field.defaultValue };
  own.keep({ text: draft?.text ?? view.state.doc.toString(), base: draft?.saved ?? base, hasOthersText }, isOwnEdit, ownLines);
}

function showNotices() {
  const text = draft?.text ?? view.state.doc.toString();
  if (stored.text) own.takeIncludedIn(stored.text);
  for (const found of own.takeIncludedIn(text)) {
    if (found.text === text) hasOthersText = found.hasOthersText;
    keepOwnDraft(true, found);
  }
  const [missing] = own.missing.values();
  const reason = missing?.reason ?? "This browser kept unsaved changes of yours that the text above lacks.";
  showMissing(missing && { said: reason, before: missing.base.text, after: missing.text });
  const said = "Others have unsaved changes in this text. Saving stores all of these:";
  showPending(hasOthersText && { said, before: draft?.saved.text ?? field.defaultValue, after: text });
}

function show() {
  if (draft && !draft.isEdited) hasOthersText = false;
  if (isSettled) showNotices();
  const said = trouble || company();
  if (statusLine.textContent !== said) statusLine.textContent = said; // a screen reader would say it again
  discardButton.hidden = !draft?.isEdited;
  if (discardLink) discardLink.hidden = Boolean(draft);
  if (!draft) return;
  // The page of a conflict has shown the difference, so its button saves over the revision that it was drawn for.
  const overrules = draft.saved.version === form.dataset.refusedVersion && draft.saved.version !== drawnFor.version;
  const base = overrules ? drawnFor : draft.saved;
  form.elements.seen.value = base.version;
  saveButton.textContent = `Save as revision ${Math.max(base.revision, stored.revision) + 1}${overrules ? " anyway" : ""}`;
  if (field.defaultValue !== draft.saved.text) Object.assign(field, { defaultValue: draft.saved.text, value: draft.text });
  delete field.dataset.unsaved;
}

function showText(text) {
  const { index, remove, insert } = simpleDiffString(view.state.doc.toString(), text);
  view.dispatch({ changes: { from: index, to: index + remove, insert: Text.of(insert.split("\n")) } });
}

function share(shared) {
  view.dispatch({ effects: editing.reconfigure([]) });
  draft?.doc.destroy();
  draft = shared;
  hasOthersText ||= draft.text !== view.state.doc.toString();
  showText(draft.text);
  own.follow(draft.text);
  view.dispatch({ effects: editing.reconfigure(draft.extensions()) });
  draft.onChange(({ isOwnEdit, isOthersEdit, discardedBy }) => {
    if (discardedBy) own.setAside(`${discardedBy} discarded the unsaved changes, including yours.`);
    hasOthersText ||= isOthersEdit;
    keepOwnDraft(isOwnEdit);
    show();
  });
  draft.awareness.on("change", show);
  show();
}

function goOnAlone(reason) {
  view.dispatch({ effects: editing.reconfigure(editingAlone) });
  draft?.doc.destroy();
  draft = null;
  trouble = `${reason} You are editing alone: others do not see this text until you save it.`;
  isAlone = isSettled = true;
  show();
}

/** Merge a draft into the text. One that conflicts with it takes its place, on this page alone. */
async function restore([key, missing]) {
  const text = merged(missing.base.text, missing.text, view.state.doc.toString(), (line) => missing.ownLines.includes(line));
  if (text !== null) {
    own.forget(key);
    hasOthersText ||= missing.hasOthersText;
    if (draft) draft.replace(text);
    else showText(text);
    return show();
  }
  isAlone = true;
  await leaveRoom?.(() => {});
  goOnAlone("Your draft is restored, but it changes the same lines as the other text.");
  own.setAside("Your restored draft took the place of these changes.");
  delete form.dataset.refusedVersion;
  form.elements.seen.value = missing.base.version;
  field.defaultValue = missing.base.text;
  hasOthersText = missing.hasOthersText;
  showText(missing.text);
}

/** Bring this page's text into a document that has no history in common with it. False if one would lose edits. */
function carryInto(theirs) {
  const text = view.state.doc.toString();
  if (!isUnsaved(field) || text === theirs.text) return true;
  const basedOn = draft?.saved.version ?? form.dataset.refusedVersion ?? drawnFor.version;
  if (theirs.isEdited || theirs.saved.version !== basedOn) return false;
  theirs.replace(text);
  return true;
}

/** Bring what this person has just saved into a room whose text is older. False if the two conflict. */
function catchUp(theirs) {
  if (!hasSavedAlone || theirs.saved.revision >= stored.revision) return true;
  const text = merged(theirs.saved.text, stored.text, theirs.text);
  if (text !== null) theirs.replace(text, stored);
  return text !== null;
}

function tellName() {
  draft?.awareness.setLocalStateField("user", { name: nameField.value || nameField.placeholder });
}

function connectLater() {
  isSettled = true;
  trouble = "Not connected to the others. Your text is safe on this page, and joins theirs when the connection is back.";
  show();
  setTimeout(connect, Math.min(200 * 2 ** failures++, LONGEST_PAUSE_MS));
}

async function connect() {
  const { status, answer } = await ask("", { draft: draft?.encoded ?? "" });
  if (isAlone) return;
  if (status === 0 || status === 429 || status >= 500) return connectLater();
  if (status !== 200) return goOnAlone(status === 413 ? CANNOT_SHARE : answer.error.message);
  stored = answer.stored;
  nameField.placeholder = answer.name;
  const theirs = draft?.id === answer.draftId ? draft : new Draft();
  theirs.awareness.meta.forEach((_, id, clocks) => id === theirs.doc.clientID || clocks.delete(id)); // or who is there would be no news
  const address = location.origin.replace(/^http/, "ws") + answer.path;
  const provider = new WebsocketProvider(address, answer.roomId, theirs.doc, { awareness: theirs.awareness, disableBc: true });
  const leave = async (next) => {
    leaveRoom = null;
    provider.off("connection-close", onClose);
    await pause(0); // until the provider is done with its event
    provider.destroy();
    if (theirs !== draft) theirs.doc.destroy();
    next();
  };
  // The room may have ended, so the way back leads through the server, which also checks the sign-in again.
  const onClose = (event) => leave(() => (REFUSALS[event?.code] ? goOnAlone(REFUSALS[event.code]) : connectLater()));
  provider.on("connection-close", onClose);
  leaveRoom = leave;
  provider.once("sync", () => {
    if (theirs !== draft) {
      if (!catchUp(theirs)) return leave(() => goOnAlone("Saved. The others' unsaved text changes the same lines; reload to see it."));
      if (!carryInto(theirs)) return leave(() => goOnAlone("The tool, or the others' text, has changed apart from yours."));
      share(theirs);
      hasSavedAlone = false;
    }
    if (isBehind() && draft.text === stored.text) draft.saved = stored; // saved by a client that did not say so
    [trouble, failures, isSettled] = ["", 0, true];
    tellName();
    show();
  });
}

function keepForTheNextPage() {
  field.dataset.kept = "";
  addEventListener("pagehide", () => draft?.keep(field.dataset.room), { once: true });
}

async function save() {
  const send = () => ask("/stored", { harness: field.value, seen: form.elements.seen.value });
  const sentFor = form.elements.seen.value;
  let { status, answer } = await send();
  if (status === 409) {
    // Somebody in the room may have saved a moment ago, and the news be on its way.
    if (form.elements.seen.value === sentFor) await pause(NEWS_OF_A_SAVE_MS);
    if (form.elements.seen.value !== sentFor) ({ status, answer } = await send());
  }
  if (![200, 404, 409, 422].includes(status)) {
    const cause = answer?.error?.message ?? "The server does not answer.";
    document.getElementById("mistakes").replaceChildren(Object.assign(document.createElement("li"), { textContent: `Not saved. ${cause}` }));
    return;
  }
  keepForTheNextPage();
  if (status !== 200) return form.submit(); // its answer shows the mistakes or the conflict
  const isOvertaken = draft?.saved.version !== sentFor && draft?.saved.revision > answer.revision;
  if (draft && !isOvertaken) draft.saved = answer;
  history.replaceState(null, "", form.dataset.page);
  location.reload();
}

form.addEventListener("submit", async (event) => {
  const question = "Save the changes that others made, too? They are listed under the editor.";
  if (form.ariaBusy || (hasOthersText && !confirm(question))) return event.preventDefault();
  if (!draft) return sessionStorage.setItem(savedAloneKey, "");
  event.preventDefault();
  form.ariaBusy = "true";
  await save().finally(() => (form.ariaBusy = null));
});
discardButton.addEventListener("click", async () => {
  if (!confirm("Discard the unsaved changes of everyone on this page?")) return;
  const { status, answer } = await ask("/stored");
  if (status !== 200) return;
  stored = answer;
  draft?.discard(stored, nameField.value);
  document.getElementById("not-saved")?.remove();
  view.focus();
});
discardLink?.addEventListener("click", () => own.clear());
document.getElementById("restore").addEventListener("click", async () => {
  await restore([...own.missing][0]);
  view.focus();
});
document.getElementById("forget").addEventListener("click", () => {
  own.forget([...own.missing.keys()][0]);
  show();
  view.focus();
});
nameField.value = localStorage.getItem(NAME_KEY) ?? "";
nameField.addEventListener("input", () => {
  localStorage.setItem(NAME_KEY, nameField.value);
  tellName();
});
sessionStorage.removeItem(savedAloneKey);
sharing.hidden = false;
const kept = Draft.takeKept(field.dataset.room);
if (kept) share(kept);
show();
connect();

// The live view: draws the server's browser, and stands in for the boxes that its pictures lack.
import { forwardKeys, forwardPointer } from "./live_input.js";
import { lessonForm } from "./lesson_form.js";

const NARROW = 700, STRIP = 32, DESKTOP = { width: 1280, height: 800 }, FRAME_MS = 60, RETRY_MS = 2000;
const root = document.querySelector("[data-live]");
const parts = Object.fromEntries([...root.querySelectorAll("[data-part]")].map((each) => [each.dataset.part, each]));
const lesson = lessonForm(root.querySelector("[data-lesson-form]"), parts.stage);
const isInControl = !parts.keys.disabled;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
let state = { notices: [] }, fault = "";

class Refusal extends Error {}

async function ask(url, body) {
  const response = await fetch(url, { method: body ? "POST" : "GET", headers: { "X-CSRF-Token": root.dataset.csrf }, body });
  const answer = await response.json();
  if (answer.error) throw new (response.status < 429 ? Refusal : Error)(answer.error.message);
  return answer;
}

function say(text) {
  fault = text;
  const all = [...state.notices, fault].filter(Boolean).join("\n");
  if (parts.notices.textContent !== all) parts.notices.textContent = all;
}

// One request at a time keeps the order. What fails is never sent again, since it may have been a click on Save.
const waiting = [];
let sending = null;
function send(event) {
  const last = waiting.at(-1);
  if (event.type === "wheel" && last?.type === "wheel") Object.assign(last, { dx: last.dx + event.dx, dy: last.dy + event.dy });
  else if (event.type === "move" && last?.type === "move") Object.assign(last, event);
  else waiting.push(event);
  if (!["move", "up"].includes(event.type)) {
    parts.marks.replaceChildren();
    say("");
  }
  sending ??= sendWaiting();
}

async function sendWaiting() {
  while (waiting.length) {
    const events = waiting.splice(0, 200);
    const answer = await ask(`${root.dataset.live}/input`, JSON.stringify({ events })).catch((error) => say(error.message));
    // Safari opens its keyboard only during a tap itself, and there the button remains.
    const isFree = document.activeElement === document.body;
    if (answer?.isTyping && isFree && events.at(-1).type === "up") parts.keys.focus({ preventScroll: true });
  }
  sending = null;
}

async function pick(point) {
  try {
    await sending;
    const picked = await ask(`${root.dataset.live}/pick`, JSON.stringify(point));
    const [left, top, width, height] = picked.box.map((each, n) => `${(100 * each) / (n % 2 ? parts.canvas.height : parts.canvas.width)}%`);
    Object.assign(parts.marks.appendChild(document.createElement("span")).style, { left, top, width, height });
    lesson.addOutput(picked);
    say("");
  } catch (error) {
    say(error.message);
  }
}

async function draw(jpeg) {
  const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(jpeg), (each) => each.charCodeAt(0))]));
  const { canvas } = parts;
  if (canvas.width !== picture.width || canvas.height !== picture.height) Object.assign(canvas, { width: picture.width, height: picture.height });
  canvas.getContext("2d").drawImage(picture, 0, 0);
  picture.close();
}

function reveal(box, isWanted, fill) {
  if (box.hidden !== Boolean(isWanted && isInControl)) return;
  const hadFocus = box.contains(document.activeElement);
  box.hidden = !box.hidden;
  if (box.hidden) return hadFocus && parts.keys.focus({ preventScroll: true });
  fill?.();
  box.querySelector(":is(input, select, button):not([hidden])").focus({ preventScroll: true });
}

function show() {
  const { url, tabs, dialog, options, wantsFile } = state;
  if (document.activeElement !== parts.address) parts.address.value = url;
  parts.tabs.hidden = tabs.length < 2;
  if (document.activeElement !== parts.tabs) {
    parts.tabs.replaceChildren(...tabs.map((tab) => new Option(tab.url, tab.ref.replace("tab", ""), false, tab.current)));
  }
  reveal(parts.dialog, dialog, () => {
    parts.question.textContent = dialog.message;
    Object.assign(parts.reply, { hidden: dialog.type !== "prompt", value: "" });
  });
  reveal(parts.list, options, () => parts.options.replaceChildren(...options.map((label) => new Option(label, label))));
  reveal(parts.chooser, wantsFile, () => (parts.file.value = ""));
  if (state.inputs) lesson.suggest(state.inputs);
  say(fault);
}

async function follow() {
  for (let hasFailed = false; ; ) {
    try {
      const seen = new URLSearchParams({ picture: state.picture ?? 0, version: hasFailed ? "" : state.version ?? "" });
      [state] = await Promise.all([ask(`${root.dataset.live}/screen?${seen}`).then(drawn), pause(FRAME_MS)]);
      if (state.isInControl !== isInControl) return location.replace(root.dataset.live);
      if (hasFailed) fault = "";
      hasFailed = false;
      show();
    } catch (error) {
      if (error instanceof Refusal) return say(error.message);
      hasFailed = true;
      say("The server does not answer. Trying again…");
      await pause(RETRY_MS);
    }
  }
}

async function drawn(answer) {
  if (answer.jpeg) await draw(answer.jpeg);
  return answer;
}

// Down to the bar of buttons. A strip stays free, on which a swipe scrolls the console.
function roomBelowToolbar() {
  const bar = document.querySelector(".live > form > .actions");
  return innerHeight - (parts.stage.getBoundingClientRect().top + scrollY) - (bar?.offsetHeight ?? 0) - STRIP;
}

// A phone gets the page at its own size. Anything wider gets the layout that tools in a browser will meet.
function fitToStage() {
  let sentWidth;
  new ResizeObserver(() => {
    const width = Math.max(280, parts.stage.clientWidth);
    const size = width < NARROW ? { width, height: Math.round(Math.min(900, Math.max(300, roomBelowToolbar()))) } : DESKTOP;
    if (size.width !== sentWidth) send({ type: "resize", ...size });
    sentWidth = size.width;
  }).observe(parts.stage);
}

function takeCommands() {
  const onSubmit = (form, event) => form.addEventListener("submit", (submit) => (submit.preventDefault(), send(event())));
  const choose = () => parts.options.selectedIndex >= 0 && send({ type: "choose", value: parts.options.value });
  for (const button of root.querySelectorAll("[data-command]")) button.onclick = () => send({ type: button.dataset.command });
  onSubmit(parts.toolbar, () => {
    const address = parts.address.value.trim();
    parts.keys.focus({ preventScroll: true });
    return { type: "goto", value: /^\/|:\/\//.test(address) ? address : `${/^[^/]*:\d+(\/|$)/.test(address) ? "http" : "https"}://${address}` };
  });
  onSubmit(parts.dialog, () => ({ type: "accept", value: parts.reply.value }));
  parts.tabs.onchange = () => send({ type: "tab", value: parts.tabs.value });
  // The arrow keys change a list's value at each step, so they wait for Enter.
  let isBrowsing = false;
  parts.options.addEventListener("keydown", ({ key }) => {
    isBrowsing = true;
    if (key === "Enter") choose();
    if (key === "Escape") send({ type: "dismiss" });
  });
  parts.options.addEventListener("pointerdown", () => (isBrowsing = false));
  parts.options.addEventListener("change", () => isBrowsing || choose());
  parts.keyboard.onclick = () => parts.keys.focus({ preventScroll: true });
  parts.file.onchange = async () => {
    const [file] = parts.file.files;
    try {
      send({ type: "upload", value: (await ask(`${root.dataset.files}?${new URLSearchParams({ name: file.name })}`, file)).id });
    } catch (error) {
      say(error.message);
    }
  };
}

// Learn and "I am signed in" are about the page after the last key, which may still be on its way.
function finishInputFirst(form) {
  form.addEventListener("submit", async (event) => {
    if (!sending) return;
    event.preventDefault();
    await sending;
    setTimeout(() => form.requestSubmit(event.submitter));
  });
}

if (isInControl) {
  parts.stage.classList.add("is-ours");
  forwardPointer(parts.canvas, parts.keys, { send, pick, isPicking: () => lesson?.isPicking() });
  forwardKeys(parts.keys, send, () => root.querySelector(":is(.hint, :scope > form) :is(input, button):not([type=hidden])").focus());
  takeCommands();
  finishInputFirst(root.querySelector(":scope > form"));
  fitToStage();
}
follow();

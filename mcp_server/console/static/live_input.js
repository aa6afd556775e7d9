// Turns the mouse, fingers, keys and the clipboard into events for the server's browser.

const TAP_PIXELS = 8, HOLD_MS = 400, SECOND_ESCAPE_MS = 700, LINE_PIXELS = 40, MOST_PIXELS = 2000;

export function forwardPointer(canvas, keys, { send, pick, isPicking }) {
  const placeOf = ({ clientX, clientY }) => {
    const box = canvas.getBoundingClientRect(), scale = canvas.width / box.width;
    return { x: (clientX - box.left) * scale, y: (clientY - box.top) * scale };
  };
  const buttonOf = (event) => ({ ...placeOf(event), button: event.button ? "right" : "left", clicks: Math.min(3, event.detail || 1) });

  let isPressed = false;
  canvas.addEventListener("mousedown", (event) => {
    event.preventDefault();
    if (event.button === 1) return;
    if (isPicking()) return void pick(placeOf(event));
    keys.focus({ preventScroll: true });
    isPressed = true;
    send({ type: "down", ...buttonOf(event) });
  });
  // On the window, since a drag may leave the picture.
  addEventListener("mousemove", (event) => (isPressed || event.target === canvas) && send({ type: "move", ...placeOf(event) }));
  addEventListener("mouseup", (event) => {
    if (isPressed) send({ type: "up", ...buttonOf(event) });
    isPressed = false;
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => {
    if (event.ctrlKey) return; // a pinch
    event.preventDefault();
    const pixels = (delta) => Math.max(-MOST_PIXELS, Math.min(MOST_PIXELS, delta * (event.deltaMode ? LINE_PIXELS : 1)));
    send({ type: "wheel", ...placeOf(event), dx: pixels(event.deltaX), dy: pixels(event.deltaY) });
  }, { passive: false });

  // A tap clicks, a swipe scrolls, and a finger that rests first drags, as a CAPTCHA's slider needs.
  let touch = null;
  canvas.addEventListener("touchstart", ({ touches }) => {
    clearTimeout(touch?.timer);
    if (touch?.does === "drag") send({ type: "up", ...touch.last });
    if (touches.length > 1) return void (touch = null);
    const first = placeOf(touches[0]);
    const beginDrag = () => ((touch.does = "drag"), send({ type: "down", ...first }));
    touch = { first, last: first, does: "tap", timer: isPicking() ? 0 : setTimeout(beginDrag, HOLD_MS) };
  }, { passive: true });
  canvas.addEventListener("touchmove", ({ touches }) => {
    if (!touch) return;
    const here = placeOf(touches[0]), { first, last } = touch;
    if (touch.does === "tap" && Math.hypot(here.x - first.x, here.y - first.y) < TAP_PIXELS) return;
    clearTimeout(touch.timer);
    if (touch.does === "tap") touch.does = "scroll";
    send(touch.does === "drag" ? { type: "move", ...here } : { type: "wheel", ...first, dx: last.x - here.x, dy: last.y - here.y });
    touch.last = here;
  }, { passive: true });
  for (const type of ["touchend", "touchcancel"]) {
    canvas.addEventListener(type, (event) => {
      if (!touch) return;
      const { does, first, last, timer } = touch;
      clearTimeout(timer);
      touch = null;
      if (event.cancelable) event.preventDefault(); // or a mouse's events would follow
      if (does === "drag") send({ type: "up", ...last });
      if (does !== "tap" || type !== "touchend") return;
      if (document.activeElement !== keys) document.activeElement.blur();
      if (isPicking()) pick(first);
      else ["down", "up"].forEach((each) => send({ type: each, ...first }));
    });
  }
}

export function forwardKeys(keys, send, leave) {
  // A phone's keyboard names no keys: it edits the field. So the field is compared with what it held, and is never
  // empty, or a backspace would change nothing.
  const FILLER = "  ";
  let held = (keys.value = FILLER), escapedAt = -Infinity;
  const reset = () => {
    held = keys.value = FILLER;
    keys.setSelectionRange(FILLER.length, FILLER.length);
  };
  keys.addEventListener("input", ({ isComposing }) => {
    const before = [...held], now = [...(held = keys.value)];
    let kept = 0;
    while (kept < before.length && before[kept] === now[kept]) kept++;
    before.slice(kept).forEach(() => send({ type: "key", key: "Backspace" }));
    const added = now.slice(kept).join("");
    if (added) send(added === "\n" ? { type: "key", key: "Enter" } : added.length === 1 ? { type: "key", key: added } : { type: "text", text: added });
    if (!isComposing) reset();
  });
  for (const type of ["focus", "compositionend"]) keys.addEventListener(type, reset);
  keys.addEventListener("paste", (event) => {
    event.preventDefault();
    send({ type: "text", text: event.clipboardData.getData("text/plain") });
  });
  keys.addEventListener("keydown", (event) => {
    const { key, altKey, shiftKey, timeStamp } = event, isCharacter = [...key].length === 1;
    const isCommand = (event.ctrlKey && !altKey) || event.metaKey; // AltGr is Control and Alt
    if (event.isComposing || /^(Unidentified|Process|Dead|Shift|Control|Alt|AltGraph|Meta|CapsLock|F\d+)$/.test(key)) return;
    // Characters come as input, and so does a paste. The other shortcuts are this browser's.
    if (isCharacter ? !(isCommand && /^[azybiu]$/i.test(key)) : key === "Insert") return;
    event.preventDefault();
    if (key === "Escape" && timeStamp - escapedAt < SECOND_ESCAPE_MS) return leave();
    escapedAt = key === "Escape" ? timeStamp : -Infinity;
    const modifiers = [isCommand && "ControlOrMeta", altKey && "Alt", shiftKey && "Shift"].filter(Boolean);
    send({ type: "key", key: [...modifiers, key].join("+") });
  });
}

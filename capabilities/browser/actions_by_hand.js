// Reports what a person does, in the terms of the browse tools. It runs in a world that the page cannot see.
({ roles, rowText, captionOf, codeField }) => {
  const secrets = new WeakSet();
  let typing = null, enteredAt = 0;
  const plain = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  const isTypedIn = (element) => element.isContentEditable || element.matches(
    "textarea, input:not([type=checkbox], [type=radio], [type=file], [type=submit], [type=button], [type=image], [type=reset])");
  const roleOf = (element) =>
    roles.includes(element.computedRole) ? element.computedRole : isTypedIn(element) ? "textbox" : "generic";
  const isField = (element) => isTypedIn(element) || element.localName === "select";
  const nameOf = (element) => plain(element.computedName) || plain(isField(element) ? element.placeholder : element.innerText);

  // A run counts all elements with the role and the name, whatever their tags. To work those out is slow, so text goes first.
  const namesakesOf = (element, role, label) => {
    const mayShareTheName = (other) => (isField(other) && isField(element)) || other.textContent === element.textContent
      || [other.textContent, ...[...other.attributes].map((each) => each.value)].some((text) => plain(text) === label);
    const controls = `a, button, input, select, textarea, [role], [contenteditable], ${CSS.escape(element.localName)}`;
    return [...element.getRootNode().querySelectorAll(controls)].filter((other) =>
      mayShareTheName(other) && other.checkVisibility({ visibilityProperty: true }) && roleOf(other) === role && nameOf(other) === label);
  };

  const tell = (action, element, more = {}) => {
    const role = roleOf(element), label = nameOf(element), twins = namesakesOf(element, role, label);
    const place = twins.length > 1 ? { nth: Math.max(0, twins.indexOf(element)), row: plain(rowText(element)).slice(0, 300) } : {};
    const before = window === top ? plain(document.body?.innerText) : null;
    // For a teacher who names the inputs: what a field without a label is called, and whose row a button is in.
    const hint = action === "click" ? rowText(element).split(/[\t\n]/).map(plain).find((each) => /\p{L}/u.test(each))
      : captionOf(element) || element.getAttribute("name");
    typing = action === "fill" ? element : null;
    report(JSON.stringify({ at: Date.now(), action, role, label, url: location.href, before, hint: hint?.slice(0, 300) ?? "", ...place, ...more }));
  };
  const on = (type, listener) => addEventListener(type, (event) => {
    const path = event.composedPath().filter((each) => each instanceof Element);
    if (event.isTrusted && path.length) listener(path[0], event, path);
  }, true);

  // A password stays one when the page has been told to show it.
  const secretIn = (field) => {
    if (field.type === "password" || /password/.test(field.autocomplete)) secrets.add(field);
    const isCode = field.autocomplete === "one-time-code" || new RegExp(codeField, "i").test(`${field.name} ${field.id}`);
    return secrets.has(field) ? "password" : isCode ? "totp" : "";
  };
  const filled = (field) => {
    const vault = secretIn(field), value = vault ? "" : field.value ?? field.innerText;
    if (typing === field) report(JSON.stringify({ action: "typed", value }));
    else tell("fill", field, { value, vault });
  };

  on("focusin", (element) => isTypedIn(element) && secretIn(element));
  on("pointerdown", (element) => element.getRootNode().querySelectorAll("input[type=password]").forEach(secretIn));
  on("input", (element) => {
    if (isTypedIn(element)) filled(element);
    else if (element.type === "file") tell("upload", element, { role: "button", value: element.files[0]?.name ?? "" });
    else if (element.localName === "select") tell("select", element, { value: plain(element.selectedOptions[0]?.label) });
    else tell("check", element, { value: element.checked ? "" : "false" });
  });
  on("keydown", (element, { key, isComposing }) => {
    const isALine = element.localName === "input" || element.computedRole === "combobox";
    if (isComposing || !(isTypedIn(element) && isALine && /^(Enter|Escape|ArrowUp|ArrowDown)$/.test(key))) return;
    enteredAt = key === "Enter" ? Date.now() : 0;
    tell("press", element, { value: key });
  });
  on("click", (_, event, path) => {
    // Enter in a field clicks its form's button, and a label clicks its field.
    if ((event.detail === 0 && Date.now() - enteredAt < 200) || path.some((each) => each.control)) return;
    const pointed = path.filter((each) => getComputedStyle(each).cursor === "pointer" || each.localName === "summary");
    const element = path.find((each) => roles.includes(each.computedRole)) ?? pointed.at(-1);
    const opensAList = element?.readOnly || element?.getAttribute("role") === "combobox";
    if (!element || element.matches("select, select *, [type=checkbox], [type=radio], [type=file]")) return;
    if (!isTypedIn(element) || opensAList) tell("click", element);
  });
}

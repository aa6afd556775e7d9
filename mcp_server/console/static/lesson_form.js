// The rows of the form beside the live view: inputs as the teacher types them, and values as they click them.

const DAY_IN_WORDS = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });

export function lessonForm(form, stage) {
  if (!form) return null;
  const picking = form.querySelector("[data-picking]");
  const rowsOf = (kind) => [...form.querySelector(`[data-rows=${kind}]`).children];
  const fieldOf = (row, name) => row.querySelector(`[name$=".${name}"]`);
  const readings = new WeakMap();

  function addRow(kind, number = 1 + Math.max(0, ...rowsOf(kind).map((each) => each.dataset.number))) {
    const row = form.querySelector(`[data-row=${kind}]`).content.firstElementChild.cloneNode(true);
    row.dataset.number = number;
    for (const field of row.querySelectorAll("[name]")) field.name = field.name.replace(".0.", `.${row.dataset.number}.`);
    return form.querySelector(`[data-rows=${kind}]`).appendChild(row);
  }

  // 03/11/2027 is in March on one site and in November on another, and only the month's name shows which was taken.
  function offerDays(row) {
    const days = fieldOf(row, "days").value.split(" ").filter(Boolean), choice = row.querySelector("[data-days]");
    choice.parentElement.hidden = !days.length || fieldOf(row, "type").value !== "date";
    choice.previousElementSibling.textContent = `Which day is ${fieldOf(row, "shown").value} on this site?`;
    choice.replaceChildren(new Option("Choose", ""), ...days.map((day) => new Option(DAY_IN_WORDS.format(new Date(day)), day)));
    choice.value = days.find((day) => fieldOf(row, "value").value.startsWith(day)) ?? "";
  }

  function setPicking(isOn) {
    picking.ariaPressed = String(isOn);
    stage.classList.toggle("is-picking", isOn);
  }

  form.addEventListener("click", ({ target }) => {
    if (target === picking) setPicking(picking.ariaPressed !== "true");
    if (target.dataset.add) fieldOf(addRow(target.dataset.add), "name").focus();
    if ("remove" in target.dataset) (target.closest("li").remove(), picking.focus());
  });
  form.addEventListener("change", ({ target }) => {
    const row = target.closest("li"), reading = row && readings.get(row)?.[target.value];
    if (target.name.endsWith(".type") && typeof reading === "string") fieldOf(row, "value").value = reading;
    if ("days" in target.dataset) fieldOf(row, "value").value = target.value;
    else if (row?.matches(".output")) offerDays(row);
    if (target.value === "write") setPicking(false);
  });

  // A row follows the page only when the page changes, so what the teacher has corrected stays.
  let suggested = null;
  function suggest(inputs) {
    const before = suggested;
    suggested = new Map(inputs.map(({ source, value }) => [source, value]));
    const bySource = new Map(rowsOf("input").map((row) => [fieldOf(row, "source").value, row]));
    for (const [source, row] of bySource) if (source && !suggested.has(source)) row.remove();
    for (const { source, name, value, on } of inputs) {
      let row = bySource.get(source);
      if (row && (!before || before.get(source) === value)) continue;
      if (!row) {
        row = addRow("input");
        [fieldOf(row, "source").value, fieldOf(row, "name").value, fieldOf(row, "on").checked] = [source, name, on];
      }
      fieldOf(row, "value").value = value;
    }
  }

  function addOutput(picked) {
    const taken = rowsOf("output").map((row) => fieldOf(row, "name").value);
    let name = picked.name;
    for (let number = 2; taken.includes(name); number++) name = `${picked.name}_${number}`;
    const row = addRow("output"), [[type, value]] = Object.entries(picked.readings);
    readings.set(row, picked.readings);
    [fieldOf(row, "name").value, fieldOf(row, "value").value, fieldOf(row, "type").value] = [name, value, type];
    if (picked.days.length) [fieldOf(row, "days").value, fieldOf(row, "shown").value] = [picked.days.join(" "), picked.readings.text];
    offerDays(row);
  }

  // The server has the form only once it has been sent, and a reload should not cost the teacher their picks.
  const fields = () => [...form.elements].filter(({ name }) => name && !["csrf", "once"].includes(name));
  const isBox = ({ type }) => ["checkbox", "radio"].includes(type);
  addEventListener("pagehide", () => {
    const filled = fields().filter((each) => !isBox(each) || each.checked).map(({ name, value }) => [name, value]);
    sessionStorage.setItem(form.action, JSON.stringify(Object.fromEntries(filled)));
  });
  const kept = JSON.parse(sessionStorage.getItem(form.action));
  if (kept) {
    form.querySelectorAll("[data-rows]").forEach((list) => list.replaceChildren());
    for (const [kind, number, part] of Object.keys(kept).map((name) => name.split("."))) if (part === "name") addRow(kind, number);
    for (const each of fields()) isBox(each) ? (each.checked = kept[each.name] === each.value) : (each.value = kept[each.name] ?? "");
  }
  rowsOf("output").forEach(offerDays);

  return { suggest, addOutput, isPicking: () => picking.ariaPressed === "true" };
}

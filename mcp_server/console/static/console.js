// What the pages cannot do alone: send files, and follow what is under way. Text is only ever set as textContent.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

async function ask(form, url, body) {
  const headers = { "X-CSRF-Token": form.elements.csrf.value };
  const response = await fetch(url, { method: body ? "POST" : "GET", headers, body });
  const answer = await response.json().catch(() => ({ error: { message: `The server answered ${response.status}.` } }));
  if (answer.error) throw new Error(answer.error.message);
  return answer;
}

async function sendFiles(form, say) {
  for (const chooser of all("[data-upload]", form)) {
    const ids = [];
    for (const file of chooser.files) {
      say(`Sending ${file.name}…`);
      const query = new URLSearchParams({ name: file.name, purpose: chooser.dataset.purpose });
      ids.push((await ask(form, `${chooser.dataset.to}?${query}`, file)).id);
    }
    form.elements[chooser.dataset.upload].value = ids.join(" ");
  }
}

async function learn(form, say) {
  let job = await ask(form, form.action, new URLSearchParams(new FormData(form)));
  while (job.status === "working") {
    const { stage, done, total } = job.progress;
    say(`Learning: ${stage}…${total > 1 ? ` ${Math.floor((100 * done) / total)}%` : ""}`);
    await new Promise((resolve) => setTimeout(resolve, 300));
    job = await ask(form, `${form.action}/${job.jobId}`);
  }
  location.assign(job.capability.page);
}

function submitWithFiles(form) {
  const status = form.querySelector("[data-status]");
  const say = (text, look = "") => Object.assign(status, { textContent: text, className: look });
  let areSent = false;
  form.addEventListener("submit", async (event) => {
    if (areSent || event.submitter?.formNoValidate) return void (areSent = false);
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      await sendFiles(form, say);
      if ("lesson" in form.dataset) return await learn(form, say);
      areSent = true;
      setTimeout(() => form.requestSubmit(event.submitter)); // a form takes no new submission within the first
    } catch (error) {
      say(error.message, "notice bad");
    } finally {
      form.ariaBusy = null;
    }
  });
}

function takeDrops(zone) {
  // Anywhere on the page, since a file that misses would replace the page.
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") zone.control.files = event.dataTransfer.files;
    });
  }
}

function extendTimeline(list, timeline) {
  for (const { after, text } of timeline.slice(list.children.length)) {
    const item = list.appendChild(document.createElement("li"));
    item.appendChild(document.createElement("small")).textContent = after;
    item.appendChild(document.createElement("span")).textContent = text;
  }
}

function showCounts(card, counts) {
  for (const figure of all("[data-count]", card)) figure.textContent = counts[figure.dataset.count];
  card.querySelector("progress").value = counts.done;
}

function showTexts(texts, looks = {}) {
  for (const place of all("[data-text]")) {
    const text = texts[place.dataset.text] ?? place.textContent;
    if (place.dataset.text in looks) place.className = looks[place.dataset.text];
    if (place.textContent !== text) place.textContent = text; // a screen reader would say it again
  }
}

function follow(part) {
  let stream;
  const show = ({ data }) => {
    const { stage, timeline, counts, texts, looks } = JSON.parse(data);
    if (stage !== part.dataset.stage) {
      stream.close();
      return location.replace(location.pathname + location.search);
    }
    if (timeline) extendTimeline(part, timeline);
    if (counts) showCounts(part, counts);
    if (texts) showTexts(texts, looks);
  };
  // A browser has six connections to a server, so a tab that nobody looks at gives its own back.
  const connect = () => {
    stream?.close();
    if (!document.hidden) (stream = new EventSource(part.dataset.follow)).onmessage = show;
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}

function offerCopying(button) {
  button.hidden = !navigator.clipboard; // a browser has none over plain HTTP, except on localhost
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

// A phone draws no scroll bar, and a table that is cut between two columns looks whole.
function hintAtScrolling(hint) {
  const table = hint.nextElementSibling;
  new ResizeObserver(() => (hint.hidden = table.scrollWidth <= table.clientWidth)).observe(table);
}

function forgetDrafts() {
  for (const key of Object.keys(localStorage)) if (key.startsWith("unbrowse.draft ")) localStorage.removeItem(key);
}

document.querySelector("form[action$='/leave']")?.addEventListener("submit", forgetDrafts);
all("[data-copy]").forEach(offerCopying);
all("form:has([data-upload])").forEach(submitWithFiles);
all(".sideways").forEach(hintAtScrolling);
all(".drop").forEach(takeDrops);
all("[data-follow]").forEach(follow);
for (const button of all("[data-confirm]")) {
  button.addEventListener("click", (event) => confirm(button.dataset.confirm) || event.preventDefault());
}
for (const time of all("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

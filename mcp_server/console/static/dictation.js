// The microphone button. It adds what was said to the task, and leaves starting the job to the person.

const MOST_SECONDS = 300;
const button = document.querySelector("[data-dictate]");
const { task, csrf } = button.form.elements;
const label = button.querySelector("span");
const idleLabel = label.textContent;
const status = button.form.querySelector("[data-dictation]");
const say = (text, look = "quiet") => Object.assign(status, { textContent: text, className: look });
let recorder;
let isBusy = false;

async function openMicrophone() {
  if (!navigator.mediaDevices) throw new Error("A browser lends its microphone only to a page on HTTPS or localhost.");
  try {
    return await navigator.mediaDevices.getUserMedia({ audio: true });
  } catch (error) {
    const isRefused = error.name === "NotAllowedError";
    throw new Error(isRefused ? "Allow this page to use the microphone, and try again." : "No microphone could be opened.");
  }
}

async function record() {
  const stream = await openMicrophone();
  const limit = setTimeout(() => recorder.stop(), MOST_SECONDS * 1000);
  try {
    recorder = new MediaRecorder(stream);
    const recorded = new Promise((resolve) => (recorder.ondataavailable = ({ data }) => resolve(data)));
    recorder.start();
    label.textContent = "Stop recording";
    say("Listening…");
    return await recorded;
  } finally {
    clearTimeout(limit);
    for (const track of stream.getTracks()) track.stop();
    label.textContent = idleLabel;
  }
}

async function transcribe(audio) {
  if (!audio.size) return "";
  say("Transcribing…");
  const request = { method: "POST", headers: { "X-CSRF-Token": csrf.value }, body: audio };
  const response = await fetch(button.dataset.dictate, request).catch(() => {
    throw new Error("The server did not answer. Try again.");
  });
  const answer = await response.json().catch(() => ({ error: { message: `The server answered ${response.status}.` } }));
  if (answer.error) throw new Error(answer.error.message);
  return answer.text;
}

button.addEventListener("click", async () => {
  if (recorder?.state === "recording") return recorder.stop();
  if (isBusy) return;
  isBusy = true;
  try {
    const text = await transcribe(await record());
    if (!text) return say("No speech was heard. Try again, nearer the microphone.");
    task.value = `${task.value.trimEnd()} ${text}`.trimStart();
    task.focus();
    say("Check the task, then start the job.");
  } catch (error) {
    say(error.message, "notice bad");
  } finally {
    isBusy = false;
  }
});

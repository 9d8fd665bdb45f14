"use strict";
// The pages read without this. It adds the actions, and keeps a page up to date.

const REFRESH_MS = 15000;
const PAGE_PATIENCE_MS = 8000;
const ACTION_PATIENCE_MS = 30000;
const TOAST_MS = 8000;
const TEXT_CHANGED = 412;
const FOCUSABLE = "main :is(a, button, input, select, summary)";
const byId = (id) => document.getElementById(id);
const dialog = byId("dialog");
let previewed; // whom the open dialog is about, and its text; the page behind it may move on to another owner
let shownAt = new Date();
let refreshes = 0;
let toastTimer;

// Null if no whole answer comes in time.
async function request(path, patience, options = {}) {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), patience);
  try {
    // fetch refuses a relative address where the page's own holds a password.
    const address = new URL(path, location.origin + location.pathname);
    const response = await fetch(address, { ...options, signal: abort.signal });
    return { ok: response.ok, status: response.status, body: await response.text() };
  } catch {
    return null;
  } finally {
    clearTimeout(timer);
  }
}

function refusal(response) {
  try {
    return JSON.parse(response.body).detail.replaceAll("`", "");
  } catch {
    return `The answer was HTTP ${response.status}.`;
  }
}

async function post(path, body) {
  const options = { method: "POST", body: JSON.stringify(body) };
  const response = await request(path, ACTION_PATIENCE_MS, options);
  if (!response) throw new Error("The daemon does not answer, so it is unknown whether this was done.");
  if (!response.ok) throw new Error(refusal(response), { cause: response.status });
  return JSON.parse(response.body);
}

function show(id, text) {
  byId(id).textContent = text;
  byId(id).hidden = !text;
}

function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").textContent = ""), TOAST_MS);
}

function sayOutOfDate(why) {
  show("offline", `${why} This page is out of date: it is from ${shownAt.toLocaleString()}.`);
}

async function refresh({ forced = false } = {}) {
  const number = ++refreshes;
  const response = await request(location.search, PAGE_PATIENCE_MS);
  if (number !== refreshes) return; // a later one will be newer
  if (!response) return sayOutOfDate("The daemon does not answer.");
  // A page that says "not found" or "the store is down" is an answer like any other.
  const main = new DOMParser().parseFromString(response.body, "text/html").querySelector("main#main");
  if (!main) return sayOutOfDate(`The daemon refused (${refusal(response)}).`);
  const selection = getSelection();
  if (!forced && selection.type === "Range" && isText(selection.anchorNode)) {
    return sayOutOfDate("Nothing moves while text is selected.");
  }
  replaceMain(main);
  shownAt = new Date();
  show("offline", "");
}

function isText(node) {
  return byId("main").contains(node) && !document.activeElement.matches("input");
}

// Keeps what the reader has opened, typed, chosen, scrolled and focused.
function replaceMain(fresh) {
  const counterpart = (node) => fresh.querySelector(`#${CSS.escape(node.id)}`);
  const name = (node) => node.id || node.getAttribute("href") || `${node.tagName} ${node.closest("[id]").id}`;
  const alike = (wanted) => [...document.querySelectorAll(FOCUSABLE)].filter((node) => name(node) === wanted);
  const focused = document.activeElement;
  const wanted = focused.matches(FOCUSABLE) && name(focused);
  const place = alike(wanted).indexOf(focused);
  const scrolled = [...document.querySelectorAll("main [id]")].map((node) => [node.id, node.scrollTop]);
  for (const old of document.querySelectorAll("main details[id]")) counterpart(old)?.toggleAttribute("open", old.open);
  for (const old of document.querySelectorAll("main :is(input, select)[id]")) counterpart(old)?.replaceWith(old);
  byId("main").replaceChildren(...fresh.childNodes);
  for (const [id, top] of scrolled) if (top) byId(id)?.scrollTo(0, top);
  alike(wanted)[place]?.focus({ preventScroll: true });
}

const actions = {
  async preview(target) {
    const preview = await post(`${target.api}nudge`, { owner: target.owner, dry_run: true });
    previewed = { ...target, text: preview.previewed };
    const skips = preview.skips.length ? ` It goes although ${preview.skips.join(", and ")}.` : "";
    show("dialog-note", preview.can_send
      ? `It goes into the live conversation as a new turn.${skips}`
      : "This agent has no channel, so it cannot be sent.");
    show("dialog-owner", preview.owner);
    show("dialog-text", preview.text);
    show("dialog-problem", "");
    byId("dialog-to").hidden = !preview.owner;
    byId("send").hidden = !preview.can_send;
    dialog.showModal();
  },
  async send() {
    let sent;
    try {
      sent = await post(`${previewed.api}nudge`, { owner: previewed.owner, previewed: previewed.text });
    } catch (error) {
      if (error.cause !== TEXT_CHANGED) throw error;
      await actions.preview(previewed);
      byId("dialog-text").focus();
      throw new Error("Nothing was sent: the text has changed since the preview. This is the new one.");
    }
    const { id, owner } = sent;
    dialog.close();
    return `Nudge ${id} is on its way${owner && ` to the conversation with ${owner}`}. Its outcome will show under Nudges.`;
  },
  async dismiss(target, button) {
    await post(`${target.api}facts/${button.dataset.fact}/dismiss`);
    return "Dismissed. It is no longer counted or asked for.";
  },
  async restore(target, button) {
    await post(`${target.api}facts/${button.dataset.fact}/dismiss?undo=true`);
    return "It counts again.";
  },
  async snooze(target) {
    const length = byId("duration").selectedOptions[0];
    await post(`${target.api}snooze`, { duration: length.value });
    return `Snoozed for ${length.text}, for every owner. Only a nudge that you send by hand goes meanwhile.`;
  },
  async wake(target) {
    await post(`${target.api}snooze`, { duration: "0" });
    return "The snooze is over.";
  },
};

// The second click of a double click, or a key that is held, would act on whatever came next.
document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
});

document.addEventListener("click", async (event) => {
  if (event.detail > 1 && event.target.closest("button")) return event.preventDefault();
  const button = event.target.closest("[data-action]");
  if (!button || button.ariaBusy) return;
  button.ariaBusy = "true"; // unlike `disabled`, it keeps the keyboard's place
  try {
    const target = JSON.parse(button.closest("[data-target]")?.dataset.target ?? "null");
    const done = await actions[button.dataset.action](target, button);
    if (!done) return;
    await refresh({ forced: true });
    if (button.dataset.then) byId(button.dataset.then)?.focus({ preventScroll: true });
    toast(done);
  } catch (error) {
    if (dialog.open) show("dialog-problem", error.message);
    else toast(error.message);
  } finally {
    button.ariaBusy = null;
  }
});

dialog?.addEventListener("close", () => byId("preview")?.focus());
document.addEventListener("visibilitychange", () => document.hidden || refresh());
setInterval(() => document.hidden || refresh(), REFRESH_MS);

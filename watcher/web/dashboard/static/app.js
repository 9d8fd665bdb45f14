"use strict";
// The pages read without this. It adds the actions, and keeps an idle page up to date.

const REFRESH_MS = 15000;
const TOAST_MS = 6000;
const byId = (id) => document.getElementById(id);
const dialog = byId("dialog");
const target = dialog && JSON.parse(dialog.dataset.target);
let toastTimer;

// fetch refuses a relative address where the page's own holds a password.
const request = (path, options) => fetch(new URL(path, location.origin + location.pathname), options);

async function post(action, body) {
  const options = { method: "POST", body: JSON.stringify(body) };
  const response = await request(target.api + action, options).catch(() => {
    throw new Error("The daemon does not answer.");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.detail || `The daemon answered ${response.status}.`);
  return answer;
}

function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").textContent = ""), TOAST_MS);
}

function readerIsBusy() {
  const focus = document.activeElement;
  const wouldBeLost = focus.matches("main :is(input, select)") || (focus.closest("main") && !focus.id);
  return dialog?.open || wouldBeLost || !getSelection().isCollapsed;
}

async function refresh({ forced }) {
  const response = await request(location.search).catch(() => null);
  byId("offline").hidden = Boolean(response?.ok);
  if (!response?.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!forced && readerIsBusy()) return;
  for (const open of document.querySelectorAll("main details[open]")) {
    page.getElementById(open.id)?.setAttribute("open", "");
  }
  const focused = document.activeElement.id;
  byId("main").replaceChildren(...page.getElementById("main").childNodes);
  byId(focused)?.focus({ preventScroll: true });
}

const actions = {
  async preview() {
    const { text } = await post("nudge", { owner: target.owner, dry_run: true });
    byId("dialog-text").textContent = text;
    byId("dialog-problem").hidden = true;
    dialog.showModal();
  },
  async send() {
    const { id } = await post("nudge", { owner: target.owner });
    dialog.close();
    await refresh({ forced: true });
    toast(`Nudge ${id} is on its way. Its outcome will show under Nudges.`);
  },
  async snooze() {
    await post("snooze", { duration: byId("duration").value });
    await refresh({ forced: true });
    toast("Snoozed. No nudge goes to any owner until it ends.");
  },
  async wake() {
    await post("snooze", { duration: "0" });
    await refresh({ forced: true });
    toast("The snooze is over.");
  },
};

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-action]");
  if (!button || button.ariaBusy) return;
  button.ariaBusy = "true"; // unlike `disabled`, it keeps the keyboard's place
  try {
    await actions[button.dataset.action]();
  } catch (error) {
    if (!dialog.open) return toast(error.message);
    byId("dialog-problem").textContent = error.message;
    byId("dialog-problem").hidden = false;
  } finally {
    button.ariaBusy = null;
  }
});

setInterval(() => document.hidden || refresh({ forced: false }), REFRESH_MS);

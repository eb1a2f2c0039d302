// @ts-check
// Every page works without this. It keeps what is shown current, searches as you type, adds and removes rows, and has
// the browser's history remember what was typed.
"use strict";

const PAUSE_MS = 2500;

/** What the server last gave for each live region, which the browser's own additions don't disturb. */
const shown = new Map([...document.querySelectorAll("[data-live]")].map((region) => [region.id, region.innerHTML]));
let latestRequest = 0;

/**
 * Gives `region` new content, and keeps the keyboard's place in it and what was unfolded.
 * @param {Element} region
 * @param {Element} fresh
 */
function replace(region, fresh) {
  const focused = region.contains(document.activeElement) ? document.activeElement?.getAttribute("href") : null;
  const unfolded = [...region.querySelectorAll("details[open]")].map((details) => details.id);
  shown.set(region.id, fresh.innerHTML);
  region.replaceChildren(...fresh.childNodes);
  unfolded.forEach((id) => document.getElementById(id)?.setAttribute("open", ""));
  const links = [...region.querySelectorAll("a")];
  links.find((link) => link.getAttribute("href") === focused)?.focus({ preventScroll: true });
}

/** @param {string} words What keeps the page from being current, or nothing. */
function say(words) {
  const note = document.getElementById("note");
  if (note && note.textContent !== words) note.textContent = words;
}

let shownAt = new Date();

async function refresh() {
  const request = ++latestRequest;
  const stood = `This page shows how things stood at ${shownAt.toLocaleTimeString()}.`;
  let page;
  try {
    const reply = await fetch(location.href);
    if (reply.status === 403) throw new Error("another poolctl has this port");
    page = new DOMParser().parseFromString(await reply.text(), "text/html");
  } catch {
    return say(`poolctl has stopped. ${stood}`);
  }
  // A slow answer must not undo a later search.
  if (request !== latestRequest) return;
  // What this page was about has gone, or has come back.
  if (page.body.dataset.page && page.body.dataset.page !== document.body.dataset.page) return location.reload();
  const selection = getSelection();
  const regions = [...document.querySelectorAll("[data-live]")];
  if (selection && !selection.isCollapsed && regions.some((region) => selection.containsNode(region, true))) {
    return say(`Paused while text is selected. ${stood}`);
  }
  shownAt = new Date();
  say("");
  for (const region of regions) {
    const fresh = page.getElementById(region.id);
    if (fresh && fresh.innerHTML !== shown.get(region.id)) replace(region, fresh);
  }
}

async function keepCurrent() {
  if (!document.hidden) await refresh();
  setTimeout(keepCurrent, PAUSE_MS);
}

// "Saved" is said once. This also has a reload or Back ask for a page, and never send a form again.
const address = new URL(location.href);
address.searchParams.delete("done");
history.replaceState(null, "", address);

// A form has no such region, and is never touched while someone fills it in.
if (document.getElementById("content")) {
  setTimeout(keepCurrent, PAUSE_MS);
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
}

const form = /** @type {HTMLFormElement | null} */ (document.getElementById("edit"));
form?.addEventListener("submit", () => {
  const typed = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
  history.replaceState(null, "", `?${new URLSearchParams(typed)}`);
});

const search = /** @type {HTMLInputElement | null} */ (document.getElementById("search"));
let searchTimer = 0;
search?.addEventListener("input", () => {
  address.searchParams.set("q", search.value);
  history.replaceState(null, "", address);
  clearTimeout(searchTimer);
  searchTimer = setTimeout(refresh, 120);
});

// What waits for a cluster says so.
document.addEventListener("click", (event) => {
  const words = /** @type {Element} */ (event.target).closest("[data-waits]")?.getAttribute("data-waits");
  const progress = document.getElementById("progress");
  if (words && progress) progress.textContent = words;
});
window.addEventListener("pagehide", () => document.getElementById("progress")?.replaceChildren());

document.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest("[data-add], [data-remove]");
  const list = button?.closest("fieldset");
  if (!button || !list) return;
  if (button.hasAttribute("data-remove")) {
    button.closest("li")?.remove();
    /** @type {HTMLElement | null} */ (list.querySelector("[data-add]"))?.focus();
    return;
  }
  const blank = list.querySelector("template")?.content.cloneNode(true);
  if (blank) list.querySelector("ul")?.append(blank);
  /** @type {HTMLElement | null} */ (list.querySelector("li:last-child input"))?.focus();
});

/** @type {HTMLElement | null} */ (document.querySelector("[aria-invalid]"))?.focus();

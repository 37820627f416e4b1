// Copying, the clipboard's HTML, and parts of a page that keep themselves up to date.
"use strict";

const REFRESH_MILLISECONDS = 5000;

// The cookie with the token is sent only to addresses under this root. So fetch relative addresses, or start with it.
const root = document.querySelector(".brand").pathname.slice(0, -1);
const address = new URL(location.href);
if (document.documentElement.dataset.key) {
  localStorage.setItem("key", document.documentElement.dataset.key);
  delete document.documentElement.dataset.key;
  address.searchParams.delete("token");
  if (!address.pathname.startsWith(root)) address.pathname = root + address.pathname;
  history.replaceState(null, "", address);
}
document.querySelector("[aria-invalid]")?.focus();

// More replies may join a card after it was copied. "I posted it" then covers only those that were.
const copiedKey = (form) => `${form.getAttribute("action")} ${parseInt(form.elements.ids.value)}`;

async function copy(button) {
  const form = button.closest(".reply")?.querySelector("form");
  if (form) sessionStorage.setItem(copiedKey(form), form.elements.ids.value);
  const source = button.nextElementSibling;
  button.dataset.label ??= button.textContent;
  // A forum whose editor takes HTML would show plain text's tags.
  const types = "html" in source.dataset ? ["text/plain", "text/html"] : ["text/plain"];
  let isCopied = true;
  try {
    await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(types.map((type) => [type, new Blob([source.value], { type })])))]);
  } catch {
    source.hidden = false;
    source.select();
    isCopied = document.execCommand("copy");
  }
  button.textContent = isCopied ? "Copied ✓" : "Copy it from the box";
  setTimeout(() => (button.textContent = button.dataset.label), 2500);
  return isCopied;
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  if ("copy" in button.dataset) copy(button);
  // A double click's second half may land on the next page, whose form is a new one.
  else if (event.detail > 1 || (button.dataset.confirm && !confirm(button.dataset.confirm))) event.preventDefault();
});

document.addEventListener("submit", ({ target: form, submitter }) => {
  form.setAttribute("aria-busy", "true");
  const copied = submitter?.value === "posted" && sessionStorage.getItem(copiedKey(form))?.split("-");
  if (copied) form.elements.ids.value = form.elements.ids.value.split("-").filter((id) => copied.includes(id)).join("-");
});
addEventListener("pageshow", () => document.querySelectorAll("[aria-busy]").forEach((form) => form.removeAttribute("aria-busy")));

// The clipboard's HTML goes to the server as text, and only while it is the same copy as the box shows.
for (const box of document.querySelectorAll("[data-keeps-html]")) {
  let html = "";
  box.addEventListener("paste", (event) => {
    const replacesAll = box.selectionEnd - box.selectionStart === box.value.length || !box.value.trim();
    html = replacesAll ? event.clipboardData.getData("text/html") : "";
  });
  box.addEventListener("input", () => {
    box.form.elements.html.value = html;
    html = "";
  });
}

const parsePage = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

// After a restart pbp answers with its door. The key is shown to that alone, and not to whatever else has the port.
async function fetchKnown(url, options) {
  const response = await fetch(url, options);
  const door = response.status === 403 && (await parsePage(response)).getElementById("door");
  if (!door) return response;
  door.elements.key.value = localStorage.getItem("key");
  await fetch("/door", { method: "POST", body: new URLSearchParams(new FormData(door)), redirect: "manual" });
  return fetch(url, options);
}

async function fetchPage(url, options) {
  const offline = document.getElementById("offline");
  try {
    const response = await fetchKnown(url, options);
    offline.hidden = response.status !== 403;
    return response.ok ? await parsePage(response) : null;
  } catch {
    offline.hidden = false;
    return null;
  }
}

const announceInput = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));

function askBeforeLeaving(form, isUnsaved) {
  let isSending = false;
  form.addEventListener("submit", () => (isSending = true));
  addEventListener("pageshow", () => (isSending = false));
  addEventListener("beforeunload", (event) => {
    if (!isSending && isUnsaved()) event.preventDefault();
  });
}

const builder = document.getElementById("builder");
if (builder) {
  const stale = new Set();
  let latest = 0;
  let isNewAction = false;
  builder.addEventListener("input", async (event) => {
    if (event.target.dataset.changes) stale.add(event.target.dataset.changes);
    isNewAction ||= event.target.name === "action";
    const mine = ++latest;
    await new Promise((resolve) => setTimeout(resolve, 120));
    if (mine !== latest) return;
    const query = new URLSearchParams(new FormData(builder));
    ["once", "back"].forEach((name) => query.delete(name));
    // The stat that a check needed would overrule an attack's usual one.
    if (isNewAction) builder.querySelectorAll("#blanks select").forEach((select) => query.delete(select.name));
    const page = await fetchPage(`roll?${query}`);
    if (!page || mine !== latest) return;
    for (const id of ["odds", "tag", ...stale]) document.getElementById(id).replaceChildren(...page.getElementById(id).childNodes);
    stale.clear();
    isNewAction = false;
    // Back restores the fields but not the odds and the tag, unless the address says what they were.
    query.delete("faces");
    if (address.searchParams.has("replies")) query.set("replies", address.searchParams.get("replies"));
    history.replaceState(null, "", `?${query}`);
  });
  // Enter in a field would press "Roll now".
  builder.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches("input, select")) event.preventDefault();
  });
}

const live = document.querySelector("[data-live]");
if (live) {
  const contentOf = (part) => part.innerHTML.replace(/name="once" value="[^"]*"/g, "");
  const isInUse = () =>
    document.querySelector("[aria-busy]") ||
    (live.contains(document.activeElement) && document.activeElement.matches("input, select, textarea")) ||
    [...live.querySelectorAll("input")].some((input) => input.checked !== input.defaultChecked || input.value !== input.defaultValue);
  let shown = contentOf(live);
  setInterval(async () => {
    const page = document.hidden || isInUse() ? null : await fetchPage(location.href);
    if (page && !page.querySelector("[data-may-pass]")) document.querySelectorAll("[data-may-pass]").forEach((error) => error.remove());
    const fresh = page?.getElementById(live.id);
    if (!fresh || contentOf(fresh) === shown || isInUse()) return;
    shown = contentOf(fresh);
    const opened = new Set([...live.querySelectorAll(".post details[open] > summary")].map((summary) => summary.textContent));
    const controls = () => [...live.querySelectorAll("a, button, summary")];
    const focused = live.contains(document.activeElement) && document.activeElement.outerHTML;
    live.replaceChildren(...fresh.childNodes);
    for (const summary of live.querySelectorAll(".post summary")) summary.parentNode.open = opened.has(summary.textContent);
    // Only what is surely the same control gets the focus back, so that Enter cannot press another.
    const same = controls().filter((control) => control.outerHTML === focused);
    if (same.length === 1) same[0].focus({ preventScroll: true });
  }, REFRESH_MILLISECONDS);
}

// Makes the pages quicker: search as you type, forms in place, and keys. They work without it.
// It builds no markup: it only moves elements out of pages that the server has escaped.

const THEME_COOKIE = "crosslore-theme";
const OUTCOME_FIELDS = ["done", "fact", "replaced", "token"];
const TYPING_PAUSE_MS = 70;
const NOTICE_MS = 8000;

const root = document.documentElement;
/** @type {AbortController | undefined} */
let searching;
let noticeTimer = 0;
let isSaving = false;
let isOpening = false;

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {HTMLElement[]}
 */
function all(selector, within = document) {
  return [...within.querySelectorAll(selector)].map((it) => /** @type {HTMLElement} */ (it));
}

/**
 * @param {EventTarget | null} target
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
function around(target, selector) {
  return target instanceof Element ? target.closest(selector) : null;
}

/** @param {HTMLFormElement} form */
function fieldsOf(form) {
  return new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
}

/** @param {string} address */
function setAddress(address) {
  const url = new URL(address, location.href);
  OUTCOME_FIELDS.forEach((name) => url.searchParams.delete(name));
  history.replaceState(null, "", url);
}

/**
 * Gives nothing if there is no page to use, and has then told the person why.
 * @param {string} address
 * @param {RequestInit} [options]
 */
async function load(address, options) {
  try {
    const response = await fetch(address, options);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (response.ok && page.getElementById("sign-in")) {
      location.reload();
    } else if (response.ok || page.querySelector(".editor")) {
      return { page, url: response.url, isDone: response.ok };
    } else {
      complain((page.getElementById("problem") ?? page.body).textContent);
    }
  } catch {
    if (!options?.signal?.aborted) complain("The dashboard does not answer. Is crosslore still running?");
  }
}

/** @param {string} text */
function complain(text) {
  const toast = Object.assign(document.createElement("div"), { className: "toast bad", textContent: text });
  all("dialog[open]").forEach((dialog) => /** @type {HTMLDialogElement} */ (dialog).close());
  notify([toast]);
}

/** @param {Element[]} toasts */
function notify(toasts) {
  const notice = document.getElementById("notice");
  notice?.replaceChildren(...toasts);
  clearTimeout(noticeTimer);
  const fade = () => (notice?.matches(":hover, :focus-within") ? notify(toasts) : notice?.replaceChildren());
  noticeTimer = window.setTimeout(fade, NOTICE_MS);
}

/**
 * Takes one part from a newer page. Editors that are open stay open.
 * @param {string} id
 * @param {Document} page
 */
function swap(id, page) {
  const [old, fresh] = [document.getElementById(id), page.getElementById(id)];
  if (!old || !fresh) return;
  const editing = all("[data-fact]:has(> .editor)", old);
  old.replaceWith(fresh);
  for (const row of editing) {
    const place = document.getElementById(row.id);
    if (place) place.append(...all(".editor", row));
    else fresh.prepend(row);
  }
}

/** @param {HTMLFormElement} form */
async function search(form) {
  searching?.abort();
  const { signal } = (searching = new AbortController());
  await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
  const filled = [...fieldsOf(form)].filter(([, value]) => value);
  const address = [form.action, new URLSearchParams(filled).toString()].filter(Boolean).join("?");
  const answer = await load(address, { signal });
  if (!answer) return;
  swap("results", answer.page);
  setAddress(answer.url);
}

/** @param {HTMLAnchorElement} link */
async function openInPlace(link) {
  const id = around(link, "[data-fact]")?.id ?? "new-fact";
  isOpening = true;
  const [form] = all(".editor, .confirmation", (await load(link.href))?.page ?? new DocumentFragment());
  isOpening = false;
  // A search may have replaced the row meanwhile.
  const place = document.getElementById(id);
  if (form?.matches(".editor") && place) {
    if (!place.querySelector(".editor")) place.append(form);
    focusEditor(place);
  } else if (form && !document.querySelector("dialog[open]")) {
    const dialog = document.body.appendChild(document.createElement("dialog"));
    dialog.ariaLabel = all("h2", form)[0].textContent;
    dialog.append(form);
    dialog.addEventListener("close", () => dialog.remove());
    dialog.showModal();
  }
}

/** @param {ParentNode} place */
function focusEditor(place) {
  const field = place.querySelector("textarea");
  field?.focus();
  field?.setSelectionRange(field.value.length, field.value.length);
}

/**
 * Whether it holds words that are not saved.
 * @param {ParentNode} place
 */
function hasDraft(place) {
  const isRefused = place.querySelector(".editor [role=alert]") !== null;
  return isRefused || [...place.querySelectorAll("textarea")].some((it) => it.value !== it.defaultValue);
}

/** @param {HTMLElement} form */
function closeForm(form) {
  const item = around(form, "[data-item]");
  form.closest("dialog")?.close();
  if (!around(form, "[data-fact]")) return;
  form.remove();
  item?.focus();
}

/** @param {HTMLFormElement} form */
async function save(form) {
  if (isSaving) return;
  isSaving = true;
  const body = fieldsOf(form);
  // A search may have changed the address since a form in a list was made.
  if (around(form, "dialog, [data-fact]")) body.set("back", location.pathname + location.search);
  const answer = await load(form.action, { method: "POST", body });
  isSaving = false;
  if (!answer) return;
  const [refused] = answer.isDone ? [] : all(".editor", answer.page);
  if (refused) {
    form.replaceWith(refused);
    return focusEditor(refused);
  }
  closeForm(form);
  const item = around(form, "[data-item]") ?? around(document.activeElement, "[data-item]");
  const place = item ? all("[data-item]").indexOf(item) : -1;
  swap("main", answer.page);
  document.title = answer.page.title;
  setAddress(answer.url);
  notify(all(".toast", answer.page));
  // The item itself, or the one that has taken its place.
  const items = all("[data-item]");
  const next = (item && document.getElementById(item.id)) ?? items[Math.min(place, items.length - 1)];
  (next ?? all("[data-focuses] [data-item]")[0] ?? all("#main")[0]).focus({ preventScroll: !next });
}

/** @param {number} step */
function move(step) {
  const items = all("[data-item]");
  const place = items.findIndex((item) => item.contains(document.activeElement));
  items[place < 0 ? 0 : place + step]?.focus();
}

/**
 * The control of the item that has the focus, or else the page's own.
 * @param {string} key
 */
function controlFor(key) {
  const item = around(document.activeElement, "[data-item]");
  const keyed = all("[data-key]").filter((it) => it.dataset.key === key && it.getClientRects().length > 0);
  return keyed.find((it) => item?.contains(it)) ?? keyed.find((it) => !around(it, "[data-item]"));
}

/**
 * Says whether the key meant something in a field.
 * @param {KeyboardEvent} event
 * @param {HTMLElement} field
 */
function pressInField({ key, shiftKey, ctrlKey, metaKey }, field) {
  const form = field.closest("form");
  if (key === "Enter" && (ctrlKey || metaKey || ("enterSubmits" in field.dataset && !shiftKey))) {
    form?.requestSubmit();
  } else if (key === "ArrowDown" && field.matches("[type=search]")) {
    move(1);
  } else {
    if (key === "Escape") field.blur();
    return false;
  }
  return true;
}

/**
 * Says whether the key meant something.
 * @param {KeyboardEvent} event
 */
function press(event) {
  const { key, target } = event;
  const editor = around(target, ".editor");
  if (key === "Escape") {
    all(".switcher[open]").forEach((it) => it.removeAttribute("open"));
    if (editor && hasDraft(editor)) {
      all("[data-cancels]", editor)[0].focus();
      return true;
    }
    if (editor) closeForm(editor);
  }
  const field = around(target, "input:not([type=checkbox]), textarea, select");
  if (field) return pressInField(event, field);
  // What is typed for an editor that has yet to open is no command.
  if (editor || isOpening || event.ctrlKey || event.metaKey || event.altKey || around(target, "dialog")) return false;
  const isOnItem = target === around(target, "[data-item]");
  const step = { j: 1, k: -1, ...(isOnItem && { ArrowDown: 1, ArrowUp: -1 }) }[key];
  if (step) {
    move(step);
    return true;
  }
  // A key that is held down must not go through a whole list.
  const control = event.repeat || (key === "Enter" && !isOnItem) ? undefined : controlFor(key);
  if (control instanceof HTMLInputElement) control.select();
  else control?.click();
  return control !== undefined;
}

function switchTheme() {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  // A cookie, since `ui` has another port each time, and other storage would be lost with it.
  document.cookie = `${THEME_COOKIE}=${root.dataset.theme}; Path=/; Max-Age=31536000; SameSite=Lax`;
}

document.addEventListener("keydown", (event) => {
  if (!event.isComposing && press(event)) event.preventDefault();
});

document.addEventListener("input", ({ target }) => {
  const form = around(target, "[data-instant]");
  if (form instanceof HTMLFormElement) search(form);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.method === "dialog" || "plain" in form.dataset) return;
  event.preventDefault();
  if (form.method === "post") save(form);
  else search(form);
});

document.addEventListener("click", (event) => {
  const { target } = event;
  const [link, cancelled] = [around(target, "[data-opens]"), around(around(target, "[data-cancels]"), "form")];
  if (!around(target, ".switcher")) all(".switcher[open]").forEach((it) => it.removeAttribute("open"));
  if (link instanceof HTMLAnchorElement && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    openInPlace(link);
  } else if (cancelled && around(cancelled, "dialog, [data-fact]")) {
    event.preventDefault();
    closeForm(cancelled);
  } else if (around(target, "[data-theme-switch]")) {
    switchTheme();
  } else if (around(target, "[data-shows]")) {
    /** @type {HTMLDialogElement} */ (all("#keys")[0]).showModal();
  }
});

addEventListener("beforeunload", (event) => {
  if (hasDraft(document)) event.preventDefault();
});

document.addEventListener("DOMContentLoaded", () => {
  setAddress(location.href);
  notify(all(".toast"));
  all("[data-focuses] [data-item]")[0]?.focus();
});

root.classList.add("js");
const theme = document.cookie.match(new RegExp(`${THEME_COOKIE}=(light|dark)`));
if (theme) root.dataset.theme = theme[1];

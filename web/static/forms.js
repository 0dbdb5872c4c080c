// What every form that posts gets: it is sent once, its lists grow, and what is typed into it is kept. Every form works without this.

const page = document.body.dataset;
// A control can hide the form's property of the same name, as "action" does.
const posts = (form) => form?.getAttribute("method") === "post";

// The answer to a form takes the address of the form's page, so that neither reloading nor Back sends it again.
if ("posted" in page) history.replaceState(null, "", page.address);

// Sending once

let sending, timer;

function stopSending() {
  clearTimeout(timer);
  sending?.removeAttribute("aria-busy");
  sending = null;
}

document.addEventListener("submit", (event) => {
  if (!posts(event.target)) return;
  if (sending) return event.preventDefault();
  sending = event.target;
  sending.setAttribute("aria-busy", "true");
  // The server answers within a minute. A browser that cannot tell of a stopped navigation waits less.
  timer = setTimeout(stopSending, window.navigation ? 60_000 : 5000);
  noteSent(sending);
});
addEventListener("pageshow", ({ persisted }) => persisted && stopSending());
window.navigation?.addEventListener("navigateerror", stopSending);

// The second click of two may land on the next page, where Resume has taken the place of Pause, or on the question that the first has opened.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (event.detail > 1 && (button?.popoverTargetElement || (button?.type === "submit" && posts(button.form)))) event.preventDefault();
});

// Lists that grow

// addRow copies a list's last row as the server wrote it, which is blank.
function addRow(list) {
  const last = list.children.length - 1;
  const { rows, id } = list.dataset;
  const html = list.lastElementChild.outerHTML.replaceAll(`${rows}.${last}`, `${rows}.${last + 1}`).replaceAll(`${id}-${last}`, `${id}-${last + 1}`);
  list.insertAdjacentHTML("beforeend", html);
}

document.addEventListener("input", ({ target }) => {
  const list = target.closest("[data-rows]");
  if (list?.lastElementChild.querySelector(".switch").checked) addRow(list);
});

// Keeping what is typed
//
// The tab's storage has a draft for each of its latest pages, and a page's entry in the history has the id of its draft.
// They are all one person's, and go when that person signs out or another signs in.

const storageKey = "fitout-drafts";
const maxDrafts = 30;
// These hidden fields say what the typing began from, so a colleague's change since then is still noticed.
const keptHidden = ["version", "nonce"];
const formKey = (form) => form.getAttribute("action");
const formsOnPage = () => [...document.querySelectorAll("main form")].filter(posts);
const isBox = (control) => control.type === "checkbox" || control.type === "radio";
const isSecret = (control) => control.type === "password" || "secret" in control.dataset;
const controlsOf = (form) =>
  [...form.querySelectorAll("input[name], select[name], textarea[name]")].filter(({ type, name }) => type !== "hidden" || keptHidden.includes(name));

function load() {
  try {
    return JSON.parse(sessionStorage.getItem(storageKey)) ?? { drafts: [] };
  } catch {
    return { drafts: [] };
  }
}

function store(kept) {
  try {
    sessionStorage.setItem(storageKey, JSON.stringify(kept));
  } catch {
    // Storage is turned off, or full. The oldest drafts make room.
    if (kept.drafts.length > 1) store({ ...kept, drafts: kept.drafts.slice(1) });
  }
}

// draft is this page's. The sign-in page and an error's page have none.
let draft;

function saveDraft() {
  const others = load().drafts.filter(({ id }) => id !== draft.id);
  store({ caller: page.caller, drafts: [...others, draft].slice(-maxDrafts) });
}

function remember(form) {
  const values = {};
  let hadSecret = false;
  for (const control of controlsOf(form)) {
    if (isSecret(control)) hadSecret ||= control.value !== "";
    else (values[control.name] ??= []).push(...(isBox(control) && !control.checked ? [] : [control.value]));
  }
  draft.forms[formKey(form)] = { values, hadSecret };
}

function noteSent(form) {
  if (formKey(form) === "/sign-out") {
    draft = null;
    store({ drafts: [] });
  } else if (draft) {
    draft.sent = true;
    saveDraft();
  }
}

// restore tells whether it changed anything that can be seen.
function restore(form, values) {
  // The collection is live, so it gains the lists within each row that is added.
  for (const list of form.getElementsByClassName("rows")) {
    while (`${list.dataset.rows}.${list.children.length}` in values) addRow(list);
  }
  let changed = false;
  for (const control of controlsOf(form).filter((control) => !isSecret(control))) {
    const kept = values[control.name];
    const [property, value] = isBox(control) ? ["checked", kept?.includes(control.value) ?? false] : ["value", kept?.[0] ?? control.value];
    if (control[property] === value) continue;
    control[property] = value;
    changed ||= control.type !== "hidden";
    for (let fold = control.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  }
  // For the scripts that come after this one.
  if (changed) addEventListener("DOMContentLoaded", () => form.dispatchEvent(new Event("input")));
  return changed;
}

function announce(text) {
  const notice = Object.assign(document.createElement("p"), { id: "restored", className: "notice tone-info", role: "status", textContent: text });
  const main = document.getElementById("main");
  const heading = [...main.children].find((part) => part.querySelector("h1"));
  if (heading) heading.after(notice);
  else main.prepend(notice);
}

function openDraft(kept) {
  const drafts = kept.caller === page.caller ? kept.drafts : [];
  const visited = drafts.find(({ id }) => id === history.state?.draft);
  const latest = drafts.findLast(({ address }) => address === page.address);
  const interrupted = kept.interrupted && latest && !latest.sent && !("posted" in page) ? latest : null;
  // Reloading starts afresh, which is the way out of a form that a colleague's change has made stale.
  const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
  const forms = reloaded ? {} : ((visited ?? interrupted)?.forms ?? {});
  draft = { id: visited?.id ?? Math.random().toString(36), address: page.address, forms };
  store({ caller: page.caller, drafts });

  const markEntry = () => history.replaceState({ draft: draft.id }, "");
  markEntry();
  addEventListener("hashchange", markEntry);

  let changed = false;
  let hadSecret = false;
  for (const form of formsOnPage()) {
    // Or the browser would bring back what was typed, for whoever is signed in by then.
    form.setAttribute("autocomplete", "off");
    const typed = draft.forms[formKey(form)];
    if (typed) {
      hadSecret ||= typed.hadSecret;
      changed = restore(form, typed.values) || changed;
    } else if ("posted" in page) {
      remember(form); // The page's address would not bring back what the server has filled in.
    }
  }
  saveDraft();
  if (hadSecret) announce("What you had typed is back in the form, apart from secrets. Type those again.");
  else if (changed && kept.interrupted) announce("What you had typed is back in the form. Check it, and send it again.");

  document.addEventListener("input", ({ target }) => {
    if (!draft || !posts(target.form) || !target.closest("main")) return;
    target.form.setAttribute("autocomplete", "off"); // A live update may have added the form.
    remember(target.form);
    draft.sent = false;
    saveDraft();
  });
}

const kept = load();
if (document.querySelector(".sign-in, .problem")) {
  // Whatever the last page sent was not taken.
  if (kept.drafts.length > 0) kept.drafts.at(-1).sent = false;
  store({ ...kept, interrupted: true });
} else if (page.caller) {
  openDraft(kept);
}

// A page that the browser has kept whole must not be shown after a sign-out, or to the next person.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && page.caller && load().caller !== page.caller) location.reload();
});

// Keeps the page of a request, a rollout or an upgrade live. Every page works without it.

// These are set in the browser, by the reader or by forms.js.
const ownAttributes = ["open", "autocomplete", "aria-busy"];

// patch makes a node like a fresh one. It keeps the nodes that stay, and with them the focus, the selection,
// what has been typed and what has been opened.
function patch(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== fresh.data) node.data = fresh.data;
    return;
  }
  if (node.localName === "textarea") return;
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (ownAttributes.includes(name) || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }

  const unmatched = [...node.childNodes];
  for (const wanted of [...fresh.childNodes]) {
    // A node with an id is looked for. One without matches only in its own place.
    const at = unmatched.findIndex((old, i) => old.nodeName === wanted.nodeName && old.id === wanted.id && (wanted.id || i === 0));
    if (at < 0) {
      node.insertBefore(wanted, unmatched[0] ?? null);
      continue;
    }
    for (const passed of unmatched.splice(0, at)) passed.remove();
    patch(unmatched.shift(), wanted);
  }
  for (const left of unmatched) left.remove();
}

function follow(head) {
  const reconnectDelay = 3000;
  let stream, timer, ended;

  const report = (trouble) => {
    document.getElementById("connection").hidden = !trouble;
    document.getElementById("connection-trouble").textContent = trouble;
  };

  // The browser's own reconnection would use the first address, and the address names the plan that the page shows.
  const connect = () => {
    clearTimeout(timer);
    stream?.close();
    // A browser keeps only six connections to a server, so a tab that is not seen gives up its own.
    if (ended || document.hidden) return;
    stream = new EventSource(head.dataset.events);
    stream.addEventListener("update", (event) => {
      const parts = document.createElement("template");
      parts.innerHTML = JSON.parse(event.data);
      for (const part of [...parts.content.children]) patch(document.getElementById(part.id), part);
      report("");
    });
    stream.addEventListener("end", (event) => {
      ended = true;
      stream.close();
      report(`${JSON.parse(event.data)} This page is no longer live.`);
    });
    stream.addEventListener("error", () => {
      stream.close();
      timer = setTimeout(() => {
        report("This page has lost its connection, and may be out of date.");
        connect();
      }, reconnectDelay);
    });
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}

const head = document.querySelector("[data-events]");
if (head) follow(head);

document.addEventListener("click", ({ target }) => {
  if (target.dataset.unfolds) {
    const folds = [...document.querySelectorAll(target.dataset.unfolds)].filter((fold) => fold.localName === "details");
    const open = folds.some((fold) => !fold.open);
    for (const fold of folds) fold.open = open;
    target.textContent = open ? "Close all" : "Open all";
  }
  // A link to a role in the permission diff opens that role.
  if (target.hash?.startsWith("#role-")) document.getElementById(target.hash.slice(1)).querySelector("details").open = true;
});

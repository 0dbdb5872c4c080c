// Comforts for the forms. Every page works without them.

for (const button of document.querySelectorAll("[data-copy]")) {
  const source = document.getElementById(button.dataset.copy);
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      // Only a page that came by HTTPS or from this machine may write to the clipboard.
      getSelection().selectAllChildren(source);
      button.textContent = "Selected";
    }
  });
}

// Keeps the YAML in step with the form, with one call under way at a time.
for (const form of document.querySelectorAll("form[data-preview]")) {
  const yaml = document.getElementById("request-yaml");
  let stale = false;
  let fetching = false;
  form.addEventListener("input", async () => {
    stale = true;
    if (fetching) return;
    fetching = true;
    while (stale) {
      stale = false;
      const body = new URLSearchParams(new FormData(form));
      body.delete("page_id"); // This is no click, so the server need not keep its answer for a second one.
      try {
        const answer = await fetch(form.dataset.preview, { method: "POST", body, redirect: "error" });
        if (!answer.ok) throw new Error(answer.statusText);
        yaml.textContent = await answer.text();
      } catch {
        yaml.textContent = "# The YAML could not be brought up to date. Check the form to try again.";
      }
    }
    fetching = false;
  });
}

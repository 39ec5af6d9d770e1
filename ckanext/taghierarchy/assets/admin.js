/* Polls the build status, and submits the import form without clearing its file input. */
(function ({ fetchFragment }) {
  const POLL_INTERVAL_MS = 2000;
  const MAX_POLL_INTERVAL_MS = 15000;
  const POLL_TIMEOUT_MS = 30000;

  /* Return the server's current element with this id, or null if the request fails. */
  async function fetchElement(id) {
    const options = { cache: "no-store", signal: AbortSignal.timeout(POLL_TIMEOUT_MS) };
    const page = await fetchFragment(location.href, options).catch(() => null);
    return page?.getElementById(id) ?? null;
  }

  /* Update the status element until the state is "current". A failed poll doubles the interval. */
  async function pollStatus(status) {
    let interval = POLL_INTERVAL_MS;
    while (status.dataset.state !== "current") {
      await new Promise((resolve) => setTimeout(resolve, interval));
      const latest = await fetchElement(status.id);
      interval = latest ? POLL_INTERVAL_MS : Math.min(2 * interval, MAX_POLL_INTERVAL_MS);
      document.getElementById("taghierarchy-poll-error").hidden = Boolean(latest);
      if (latest && hasChanged(status, latest)) {
        status.replaceWith(latest);
        status = latest;
      }
    }
  }

  /* Compare the markup, apart from the disclosures that the user has opened. */
  function hasChanged(status, latest) {
    const copy = status.cloneNode(true);
    copy.querySelectorAll("details").forEach((details) => (details.open = false));
    return !copy.isEqualNode(latest);
  }

  async function submitImportForm(event) {
    event.preventDefault();
    const form = event.target;
    const outcome = document.getElementById("taghierarchy-outcome");
    const body = new FormData(form, event.submitter);
    const buttons = form.querySelectorAll("button");
    buttons.forEach((button) => (button.disabled = true));
    const page = await fetchFragment(form.action, { method: "POST", body }).catch(() => null);
    const latest = page?.getElementById(outcome.id);
    outcome.replaceChildren(...(latest ? latest.childNodes : [form.dataset.failed]));
    buttons.forEach((button) => (button.disabled = false));
    event.submitter.focus();
  }

  const status = document.getElementById("taghierarchy-status");
  if (status) pollStatus(status);
  document.getElementById("taghierarchy-import")?.addEventListener("submit", submitImportForm);
})(window.taghierarchy);

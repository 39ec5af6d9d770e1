/* The review list: verdicts are saved without a page load, and can be given by keyboard. */
(function ({ fetchFragment }) {
  const list = document.querySelector(".taghierarchy-review");
  if (!list) return;
  const FOCUS_OFFSETS = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };
  const VERDICT_KEYS = ["a", "r", "s", "v"];

  /* The verdicts that the user gave and has not undone, the latest last, whether or not they are
     saved yet. Commands read this instead of the page, so they never depend on a reply's timing. */
  const verdicts = [];
  let lastRequest = Promise.resolve();
  let pendingCount = 0;

  /* Run `task` after all earlier ones, so that the server receives commands in the order given. */
  function enqueueTask(task) {
    pendingCount += 1;
    list.ariaBusy = "true";
    lastRequest = lastRequest.then(task).finally(() => {
      pendingCount -= 1;
      if (!pendingCount) list.ariaBusy = null;
    });
  }

  /* Post `body`, show the outcome in `item`, and return the reply, or null on failure. */
  async function postForm(item, url, body) {
    const headers = { Accept: "application/json" };
    const result = await fetch(url, { method: "POST", body, headers })
      .then((reply) => reply.json())
      .catch(() => ({ error: list.dataset.failed }));
    item.querySelector("[role=status]").textContent = result.error || [result.text, result.effect].filter(Boolean).join(" — ");
    return result.error ? null : result;
  }

  function findVerdict(item) {
    return verdicts.find((verdict) => verdict.item === item);
  }

  function removeVerdict(verdict) {
    if (verdicts.includes(verdict)) verdicts.splice(verdicts.indexOf(verdict), 1);
  }

  /* Show `item` as decided by the saved rule `ruleId`, or as undecided if that is "". */
  function markReviewed(item, ruleId) {
    item.dataset.rule = ruleId;
    if (!ruleId) delete item.dataset.verdict;
    item.querySelectorAll("form").forEach((form) => (form.hidden = Boolean(ruleId)));
    item.querySelector("[data-undo]").hidden = !ruleId;
    // The server omits reviewed items, so the next page starts that many items earlier.
    const nextLink = document.querySelector("[data-next-offset]");
    const reviewedCount = [...list.children].filter((other) => other.dataset.rule).length;
    if (nextLink) nextLink.search = `offset=${nextLink.dataset.nextOffset - reviewedCount}`;
  }

  function saveVerdict(form) {
    const item = form.closest("li");
    if (findVerdict(item)) return;
    const verdict = { item, ruleId: "" };
    verdicts.push(verdict);
    (item.nextElementSibling || item).focus();
    enqueueTask(async () => {
      // If undoing the item's previous verdict failed, that one stands.
      const rule = !item.dataset.rule && (await postForm(item, form.action, new FormData(form)));
      if (!rule) return removeVerdict(verdict);
      verdict.ruleId = rule.id;
      item.dataset.verdict = form.dataset.key;
      markReviewed(item, rule.id);
    });
  }

  function undoVerdict(verdict) {
    if (!verdict) return;
    const { item } = verdict;
    removeVerdict(verdict);
    item.focus();
    enqueueTask(async () => {
      if (!verdict.ruleId) return;
      const body = new FormData(item.querySelector("form"));
      body.set("id", verdict.ruleId);
      if (await postForm(item, list.dataset.undoUrl, body)) markReviewed(item, "");
      else verdicts.push(verdict);
    });
  }

  /* Load the sample datasets of `item`, once. */
  async function loadSamples(item) {
    const url = item?.dataset.samplesUrl;
    if (!url) return;
    delete item.dataset.samplesUrl;
    const page = await fetchFragment(url).catch(() => null);
    const samples = page?.querySelector(".taghierarchy-samples");
    if (samples) item.querySelector("[data-samples]").replaceChildren(samples);
  }

  function handleKeydown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const item = event.target.closest("li");
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (key in FOCUS_OFFSETS) {
      const items = [...list.children];
      items[items.indexOf(item) + FOCUS_OFFSETS[key]]?.focus();
    } else if (key === "u") {
      undoVerdict(findVerdict(item) || verdicts.at(-1));
    } else if (VERDICT_KEYS.includes(key)) {
      const form = item.querySelector(`[data-key=${key}]`);
      if (form) saveVerdict(form);
    } else {
      return;
    }
    event.preventDefault();
  }

  list.addEventListener("focusin", (event) => {
    const item = event.target.closest("li");
    [item, item.nextElementSibling].forEach(loadSamples);
  });
  list.addEventListener("keydown", handleKeydown);
  list.addEventListener("submit", (event) => {
    event.preventDefault();
    saveVerdict(event.target);
  });
  list.addEventListener("click", (event) => {
    // The button appears under the pointer, where the second click of a double click would hit it.
    if (event.target.matches("[data-undo]") && event.detail <= 1) {
      undoVerdict(findVerdict(event.target.closest("li")));
    }
  });
  // Leaving the page would discard the queued requests.
  window.addEventListener("beforeunload", (event) => {
    if (pendingCount) event.preventDefault();
  });
  list.firstElementChild.focus({ preventScroll: true });
})(window.taghierarchy);

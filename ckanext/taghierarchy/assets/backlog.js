/* The "Needs tags" pages: progress polling, and keyboard operation of their lists. */
(function ({ fetchFragment }) {
  const POLL_MILLISECONDS = 2000;
  const ROW_OFFSETS = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };
  const root = document.querySelector(".taghierarchy-backlog");
  const list = root.querySelector(".taghierarchy-rows");
  let hasInteracted = false;

  async function pollProgress(progress) {
    while ("pending" in progress.dataset) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
      const page = await fetchFragment(location.href).catch(() => null);
      const latest = page?.getElementById(progress.id);
      if (!latest) continue;
      if ("pending" in latest.dataset) {
        if (latest.innerHTML !== progress.innerHTML) progress.replaceChildren(...latest.childNodes);
      } else if (hasInteracted && progress.dataset.ready) {
        progress.replaceChildren(Object.assign(document.createElement("p"), {
          className: "alert alert-info",
          textContent: progress.dataset.ready,
        }));
        return;
      } else {
        return location.reload();
      }
    }
  }

  function handleKeydown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const row = event.target.closest("li");
    const rows = [...list.children];
    const checkboxes = row.querySelectorAll("input");
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (key in ROW_OFFSETS) {
      rows[rows.indexOf(row) + ROW_OFFSETS[key]]?.focus();
    } else if (/^[1-9]$/.test(key)) {
      checkboxes[key - 1]?.click();
    } else if (key === "x") {
      checkboxes.forEach((checkbox) => (checkbox.checked = false));
    } else if (key === "a") {
      if (!event.repeat) row.querySelector("button")?.click();
    } else {
      return;
    }
    event.preventDefault();
  }

  /* The next page focuses the row that follows the one whose button was pressed. */
  function rememberRow(event) {
    const row = event.submitter?.closest("li");
    const url = new URL(event.target.action);
    url.searchParams.set("row", Math.max(0, [...list.children].indexOf(row)));
    event.target.action = url;
  }

  for (const type of ["click", "keydown", "input"]) {
    root.addEventListener(type, () => (hasInteracted = true));
  }
  const progress = document.getElementById("taghierarchy-progress");
  if (progress) pollProgress(progress);
  if (!list) return;
  list.addEventListener("keydown", handleKeydown);
  list.closest("form").addEventListener("submit", rememberRow);
  root.querySelector("[data-select-all]")?.addEventListener("click", () => {
    list.querySelectorAll("input").forEach((checkbox) => (checkbox.checked = true));
  });
  const rowIndex = Math.min(Number(list.dataset.row ?? 0), list.children.length - 1);
  list.children[rowIndex]?.focus({ preventScroll: rowIndex === 0 });
})(window.taghierarchy);

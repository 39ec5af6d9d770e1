/* The tree editor. Levels load on demand, a page at a time, and reload after each edit. */
(function () {
  const editor = document.getElementById("taghierarchy-editor");
  if (!editor) return;
  const PAGE_SIZE = 50;
  const COMPLETION_COUNT = 10;
  const DEBOUNCE_MS = 150;
  const form = editor.querySelector("form");
  const search = editor.querySelector("[type=search]");
  const history = document.getElementById("taghierarchy-history");
  const [treePane, listPane] = editor.querySelectorAll("[data-pane]");

  /* Concepts by reference, and the concept of each row. */
  const selection = new Map();
  const conceptByRow = new WeakMap();
  /* By the key of a list: whether it is open, and how many items it has loaded. */
  const expandedKeys = new Set();
  const loadedCounts = new Map();
  /* The batches of this page's edits, the latest last. */
  const undoStack = [];
  let draggedReferences = [];

  function showStatus(text, isError = false) {
    const status = form.querySelector("[role=status]");
    status.textContent = text;
    status.dataset.error = isError;
  }

  /* Return the JSON reply, or show the error and return null. */
  async function fetchJson(url, options = {}) {
    const reply = await fetch(url, { headers: { Accept: "application/json" }, ...options })
      .then((response) => response.json())
      .catch(() => ({ error: editor.dataset.failed }));
    if (reply.error) showStatus(reply.error, true);
    return reply.error ? null : reply;
  }

  function fetchConcepts(parameters) {
    return fetchJson(`${editor.dataset.conceptsUrl}?${new URLSearchParams(parameters)}`);
  }

  function cloneTemplate(name) {
    return editor.querySelector(`[data-template=${name}]`).content.firstElementChild.cloneNode(true);
  }

  /* Return a list item whose button replaces it by the items of `loadItems()`. */
  function createMoreItem(loadItems) {
    const item = cloneTemplate("more");
    async function loadMore() {
      const items = await loadItems();
      item.replaceWith(...items);
      items[0]?.querySelector("input, button:not(.taghierarchy-toggle)")?.focus();
    }
    item.firstElementChild.addEventListener("click", loadMore, { once: true });
    return item;
  }

  /* Return the items of the list `key` from `offset`, at least as many as it had before. */
  async function loadLevel(key, parameters, offset = 0) {
    const reply = await fetchConcepts({ ...parameters, offset, limit: PAGE_SIZE });
    if (!reply) return [];
    if (!reply.count) {
      return [Object.assign(document.createElement("li"), { textContent: editor.dataset.empty })];
    }
    const items = await Promise.all(reply.concepts.map((c) => createItem(c, key, parameters.q)));
    loadedCounts.set(key, Math.max(loadedCounts.get(key) ?? 0, offset + items.length));
    if (!reply.next_offset) return items;
    const loadNext = () => loadLevel(key, parameters, reply.next_offset);
    const wasLoaded = loadedCounts.get(key) > reply.next_offset;
    return [...items, ...(wasLoaded ? await loadNext() : [createMoreItem(loadNext)])];
  }

  async function createItem(concept, parentKey, showsParents) {
    const item = cloneTemplate("concept");
    const row = item.firstElementChild;
    conceptByRow.set(row, concept);
    row.dataset.key = `${parentKey}\n${concept.reference}`;
    row.classList.toggle("taghierarchy-category", concept.is_category);
    row.title = concept.tags.join(", ");
    row.querySelector(".taghierarchy-name").textContent = concept.name;
    if (showsParents && concept.parents.length) {
      row.querySelector(".taghierarchy-note").textContent = `‹ ${concept.parents.join(", ")}`;
    }
    row.querySelector(".badge").textContent = concept.datasets.toLocaleString();
    row.querySelector("input").checked = selection.has(concept.reference);
    const toggle = row.querySelector("button");
    toggle.setAttribute("aria-label", concept.name);
    toggle.hidden = !concept.child_count;
    if (expandedKeys.has(row.dataset.key)) await setExpanded(row, true);
    return item;
  }

  async function setExpanded(row, isExpanded) {
    const concept = conceptByRow.get(row);
    if (!concept.child_count) return;
    const list = row.nextElementSibling;
    expandedKeys[isExpanded ? "add" : "delete"](row.dataset.key);
    row.querySelector("button").setAttribute("aria-expanded", isExpanded);
    list.hidden = !isExpanded;
    if (isExpanded && !list.children.length) {
      list.replaceChildren(...(await loadLevel(row.dataset.key, { parent: concept.reference })));
    }
  }

  async function loadHistory(offset = 0) {
    const reply = await fetchJson(`${editor.dataset.historyUrl}?offset=${offset}`);
    const items = (reply?.entries ?? []).map((entry) => {
      const item = cloneTemplate("entry");
      const time = new Date(entry.created).toLocaleString();
      item.querySelector("[data-text]").textContent = entry.text;
      item.querySelector(".taghierarchy-note").textContent = `${entry.author}, ${time}`;
      const button = item.querySelector("button");
      button.setAttribute("aria-label", `${button.textContent}: ${entry.text}`);
      // The second click of a double click would hit the next entry's button.
      button.addEventListener("click", (event) => event.detail <= 1 && undoEntry(entry.undo));
      return item;
    });
    if (reply?.next_offset) items.push(createMoreItem(() => loadHistory(reply.next_offset)));
    return items;
  }

  /* Replace the items of `list`, keeping the focus on the same row, or else on its position. */
  function replaceItems(list, items) {
    const getControls = () => [...list.querySelectorAll("input, .btn")];
    const index = getControls().indexOf(document.activeElement);
    const key = document.activeElement.closest("[data-key]")?.dataset.key;
    list.replaceChildren(...items);
    if (index < 0) return;
    const controls = getControls();
    const same = key && controls.find((c) => c.closest("[data-key]")?.dataset.key === key);
    (same || controls[index] || controls.at(-1) || search).focus({ preventScroll: true });
  }

  async function reloadListPane() {
    const q = search.value.trim();
    const items = await loadLevel(`list:${q}`, q ? { q } : { unplaced: true });
    if (q !== search.value.trim()) return;
    const heading = editor.querySelector("[data-heading]");
    heading.textContent = heading.dataset[q ? "matches" : "unplaced"];
    replaceItems(listPane, items);
  }

  function reloadEditor() {
    return Promise.all([
      loadLevel("tree", {}).then((items) => replaceItems(treePane, items)),
      reloadListPane(),
      loadHistory().then((items) => replaceItems(history, items)),
    ]);
  }

  function renderSelection() {
    const names = [...selection.values()].map((concept) => concept.name);
    form.querySelector("[data-selection]").textContent = names.join(", ") || "—";
    form.querySelector("[data-clear]").style.visibility = names.length ? "" : "hidden";
    for (const row of editor.querySelectorAll(".taghierarchy-row")) {
      row.querySelector("input").checked = selection.has(conceptByRow.get(row).reference);
    }
  }

  function clearSelection() {
    selection.clear();
    renderSelection();
  }

  /* Post the toolbar's form with the entries of `fields`, unless a change is in progress. */
  async function postChange(url, fields, handleReply) {
    if (editor.getAttribute("aria-busy")) return;
    editor.setAttribute("aria-busy", "true");
    const body = new FormData(form);
    body.delete("target");
    fields.forEach(([name, value]) => body.append(name, value));
    const reply = await fetchJson(url, { method: "POST", body });
    if (reply) {
      handleReply(reply);
      await reloadEditor();
    }
    editor.removeAttribute("aria-busy");
  }

  function applyEdit(operation, target, references = [...selection.keys()]) {
    const concepts = references.map((reference) => ["concepts", reference]);
    postChange(form.action, [["operation", operation], ["target", target], ...concepts], (reply) => {
      undoStack.push(reply.batch);
      showStatus(reply.effect);
      form.elements.target.value = "";
      clearSelection();
    });
  }

  function undoEntry(parameters) {
    postChange(editor.dataset.undoUrl, Object.entries(parameters), () => {
      const index = undoStack.indexOf(parameters.batch);
      if (index >= 0) undoStack.splice(index, 1);
      showStatus(editor.dataset.undone);
    });
  }

  /* Offer the tags of the selection, which can be split off, and the matching concepts. */
  async function updateCompletions() {
    const q = form.elements.target.value.trim();
    const reply = q ? await fetchConcepts({ q, limit: COMPLETION_COUNT }) : null;
    if (q !== form.elements.target.value.trim()) return;
    const tags = selection.size === 1 ? [...selection.values()][0].tags : [];
    const names = new Set([...(reply?.concepts ?? []).map((concept) => concept.name), ...tags]);
    form.querySelector("datalist").replaceChildren(...[...names].map((name) => new Option("", name)));
  }

  function debounce(callback) {
    let timer;
    return () => {
      clearTimeout(timer);
      timer = setTimeout(callback, DEBOUNCE_MS);
    };
  }

  function handleKeydown(event, row) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    if (key === "arrowdown" || key === "arrowup") {
      const inputs = [...row.closest("[data-pane]").querySelectorAll("input")];
      const visible = inputs.filter((input) => input.offsetParent);
      visible[visible.indexOf(row.querySelector("input")) + (key === "arrowup" ? -1 : 1)]?.focus();
    } else if (key === "arrowright" || key === "arrowleft") {
      setExpanded(row, key === "arrowright");
    } else if (key === "m") {
      applyEdit("move", conceptByRow.get(row).reference);
    } else if (key === "u") {
      if (undoStack.length) undoEntry({ batch: undoStack.at(-1) });
    } else {
      return;
    }
    event.preventDefault();
  }

  function addRowListener(type, handleEvent) {
    editor.addEventListener(type, (event) => {
      const row = event.target.closest?.(".taghierarchy-row");
      if (row) handleEvent(event, row, conceptByRow.get(row));
    });
  }

  addRowListener("keydown", handleKeydown);
  addRowListener("click", (event, row) => {
    if (event.target.matches("button")) setExpanded(row, !expandedKeys.has(row.dataset.key));
  });
  addRowListener("change", (event, row, concept) => {
    if (event.target.checked) selection.set(concept.reference, concept);
    else selection.delete(concept.reference);
    renderSelection();
  });
  addRowListener("dragstart", (event, row, { reference, name }) => {
    draggedReferences = selection.has(reference) ? [...selection.keys()] : [reference];
    event.dataTransfer.setData("text/plain", name);
  });
  addRowListener("dragend", () => (draggedReferences = []));
  addRowListener("dragover", (event, row, { reference }) => {
    if (!draggedReferences.length || draggedReferences.includes(reference)) return;
    event.preventDefault();
    row.classList.add("taghierarchy-drop-target");
  });
  addRowListener("dragleave", (event, row) => row.classList.remove("taghierarchy-drop-target"));
  addRowListener("drop", (event, row, { reference }) => {
    event.preventDefault();
    row.classList.remove("taghierarchy-drop-target");
    applyEdit("move", reference, draggedReferences);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    applyEdit(event.submitter.value, form.elements.target.value);
  });
  form.querySelector("[data-clear]").addEventListener("click", clearSelection);
  form.elements.target.addEventListener("focus", updateCompletions);
  form.elements.target.addEventListener("input", debounce(updateCompletions));
  search.addEventListener("input", debounce(reloadListPane));
  renderSelection();
  reloadEditor();
})();

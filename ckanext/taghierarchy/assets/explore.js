/* Loads the branches and pages of the tree on demand. */
(function ({ fetchFragment, onClick }) {
  onClick(".taghierarchy-explore [data-branch]", async (button) => {
    const item = button.closest("li");
    const shouldOpen = button.getAttribute("aria-expanded") !== "true";
    button.setAttribute("aria-expanded", shouldOpen);
    const loadedList = item.querySelector(":scope > ul");
    if (loadedList) {
      loadedList.hidden = !shouldOpen;
      return;
    }
    const list = item.appendChild(document.createElement("ul"));
    list.className = "taghierarchy-tree";
    try {
      list.append(await fetchFragment(button.dataset.branch));
    } catch {
      // The concept's own page shows the branch, or the error.
      [...button.parentElement.querySelectorAll("a")].pop().click();
    }
  });

  onClick(".taghierarchy-explore [data-more]", async (link) => {
    const item = link.closest("li");
    const fragment = await fetchFragment(link.dataset.more).catch(() => null);
    if (!fragment) return location.assign(link.href);
    const items = [...(fragment.getElementById("taghierarchy-top") || fragment).children];
    item.replaceWith(...items);
    items[0]?.querySelector("a").focus();
  });
})(window.taghierarchy);

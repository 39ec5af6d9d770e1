/* Expands the facet without a page load. It fetches the same page with other facet parameters, so
 * the counts come from the page's own search, including what other plugins add to it.
 *
 * The address bar holds the state, so that it survives Back and each click adds to the last. */
(function ({ fetchFragment, onClick }) {
  const FACET_ID = "taghierarchy-facet";
  const INPUTS_ID = "taghierarchy-open-branches";
  const LINK_SELECTOR = "[data-taghierarchy-expand]";
  const OPEN_PARAMETER = "_tag_tree_open";
  const PAGE_PARAMETERS = ["_tag_tree_page", "_tag_tree_under"];
  let latestRequestId = 0;

  function setValues(url, parameter, values) {
    url.searchParams.delete(parameter);
    values.forEach((value) => url.searchParams.append(parameter, value));
  }

  /* Return the current URL with the change that `link` makes. */
  function getNextUrl(link) {
    const url = new URL(location.href);
    const name = link.dataset.branchName;
    if (name === undefined) {
      const target = new URL(link.href).searchParams;
      PAGE_PARAMETERS.forEach((parameter) => setValues(url, parameter, target.getAll(parameter)));
    } else {
      const others = url.searchParams.getAll(OPEN_PARAMETER).filter((value) => value !== name);
      const isOpen = link.getAttribute("aria-expanded") === "true";
      setValues(url, OPEN_PARAMETER, isOpen ? others : [...others, name]);
    }
    return url;
  }

  /* Add the open branches of `url` to the search form, which sorting submits. */
  function updateFormInputs(url) {
    const inputs = url.searchParams.getAll(OPEN_PARAMETER).map((value) =>
      Object.assign(document.createElement("input"), { type: "hidden", name: OPEN_PARAMETER, value }),
    );
    document.getElementById(INPUTS_ID)?.replaceChildren(...inputs);
  }

  /* Focus the link with this `key` in `facet` or, for a page link, the first item of its level. */
  function restoreFocus(facet, key) {
    const link = [...facet.querySelectorAll(LINK_SELECTOR)].find((a) => a.dataset.taghierarchyExpand === key);
    (key.startsWith("more:") ? link?.closest("ul").querySelector("a") : link)?.focus();
  }

  onClick(LINK_SELECTOR, async (link) => {
    const requestId = ++latestRequestId;
    const facet = document.getElementById(FACET_ID);
    const url = getNextUrl(link);
    history.replaceState(history.state, "", url);
    updateFormInputs(url);
    facet.setAttribute("aria-busy", "true");
    const page = await fetchFragment(url).catch(() => null);
    // A later click, or a new search by htmx, supersedes this request.
    if (requestId !== latestRequestId || !facet.isConnected) return;
    const updatedFacet = page?.getElementById(FACET_ID);
    if (!updatedFacet) return location.reload();
    facet.replaceWith(updatedFacet);
    restoreFocus(updatedFacet, link.dataset.taghierarchyExpand);
  });

  // A toggle is a link, so that it works without JavaScript. Space activates it like a button.
  document.addEventListener("keydown", (event) => {
    if (event.key !== " " || !event.target.matches("a.taghierarchy-toggle")) return;
    event.preventDefault();
    event.target.click();
  });

  // Midnight Blue's heading collapses the element whose id is the title, which may not be an id.
  document.addEventListener("focusin", setCollapseTarget);
  document.addEventListener("pointerdown", setCollapseTarget);
  function setCollapseTarget(event) {
    const button = event.target.closest(`#${FACET_ID} [data-bs-toggle="collapse"]`);
    if (button) button.dataset.bsTarget = `#${FACET_ID}-items`;
  }
})(window.taghierarchy);

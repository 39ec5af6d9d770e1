/* The server renders, escapes and translates all markup. Scripts only insert it. */
window.taghierarchy = window.taghierarchy || {
  /* Fetch HTML as an inert fragment. Reject unless the status is 2xx. */
  async fetchFragment(url, options) {
    const response = await fetch(url, options);
    if (!response.ok) throw new Error(`${response.status} from ${response.url}`);
    const template = document.createElement("template");
    template.innerHTML = await response.text();
    return template.content;
  },

  /* Call `handler` on an unmodified click on any element that matches `selector`, now or later. */
  onClick(selector, handler) {
    document.addEventListener("click", (event) => {
      const target = event.target.closest(selector);
      if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      handler(target);
    });
  },
};

/* Suggestions under the tag field. They update with the form, and add a tag only on a click. */
ckan.module("taghierarchy-suggestions", function () {
  const { fetchFragment, TagField } = window.taghierarchy;
  const DEBOUNCE_MILLISECONDS = 300;
  const TIMEOUT_MILLISECONDS = 15000;
  const TAG_INPUT = 'input[name="tag_string"]';
  // Schemas can have more inputs for free tags, such as one per language.
  const COMPLETED_INPUTS = `${TAG_INPUT}, input[data-module-source*="/util/tag/autocomplete"]:not([data-module-source*="vocabulary"])`;
  // Multilingual schemas have a field per language, such as title_translated-ja.
  const getFieldSelector = (name) => `[name="${name}"], [name^="${name}_translated-"]`;

  return {
    initialize() {
      this.box = this.el[0];
      this.form = this.box.closest("form");
      this.list = this.box.querySelector("[data-list]");
      for (const input of this.form.querySelectorAll(COMPLETED_INPUTS)) {
        const field = new TagField(input);
        // CKAN may initialize its own widget after this module.
        setTimeout(() => field.replaceAutocomplete((text) => this.fetchCompletions(text), this.box.dataset.asTyped));
        if (input.matches(TAG_INPUT)) this.attachTo(input, field);
      }
    },

    attachTo(input, field) {
      this.field = field;
      (input.closest(".form-group") || input.parentElement).append(this.box);
      field.onChange(() => this.setFocus(""));
      jQuery(this.form).on("change", '[name="owner_org"]', () => {
        this.hasChangedOrganization = true;
        this.setFocus("");
      });
      jQuery(this.form).on("input compositionend", `${getFieldSelector("title")}, ${getFieldSelector("notes")}`, (event) => {
        clearTimeout(this.debounceTimer);
        if (event.originalEvent?.isComposing) return;
        this.debounceTimer = setTimeout(() => this.setFocus(""), DEBOUNCE_MILLISECONDS);
      });
      // The list is replaced after each action, so the second click of a double click, or a
      // repeat of a held Enter, would activate a button that the user did not choose.
      this.box.addEventListener("click", (event) => event.detail < 2 && this.handleButton(event.target.closest("button")));
      this.box.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
      this.setFocus("");
    },

    handleButton(button) {
      const { add, focus, offset, retry } = button?.dataset ?? {};
      if (add !== undefined) this.addTag(add);
      else if (focus !== undefined) this.setFocus(focus);
      else if (offset !== undefined) this.appendNarrower(button.closest("li"), offset);
      else if (retry !== undefined) this.setFocus(this.focus);
    },

    addTag(tag) {
      this.field.addTag(tag);
      this.box.querySelector("[role=status]").textContent = this.box.dataset.added.replace("{tag}", () => tag);
    },

    /* Show the neighbors of the concept `focus`, or the suggestions for the form if it is "". */
    async setFocus(focus) {
      clearTimeout(this.debounceTimer);
      this.focus = focus;
      const fragment = await this.fetchSuggestions("");
      if (fragment) this.preserveKeyboardFocus(() => this.list.replaceChildren(fragment));
    },

    async appendNarrower(buttonItem, offset) {
      // While the list is being replaced, `offset` belongs to an outdated draft.
      if (this.box.ariaBusy === "true") return;
      const items = (await this.fetchSuggestions(offset))?.querySelectorAll("[data-group=narrower] li");
      if (items?.length) this.preserveKeyboardFocus(() => buttonItem.replaceWith(...items));
    },

    /* Resolve to the markup, which is empty after an error, or to null if a later request began. */
    async fetchSuggestions(offset) {
      this.controller?.abort();
      const controller = (this.controller = new AbortController());
      const timer = setTimeout(() => controller.abort(), TIMEOUT_MILLISECONDS);
      this.box.ariaBusy = "true";
      const options = { method: "POST", body: this.getParameters(offset), signal: controller.signal };
      const fragment = await fetchFragment(this.box.dataset.url, options).catch(() => null);
      clearTimeout(timer);
      if (controller !== this.controller) return null;
      this.box.ariaBusy = "false";
      this.toggleError("suggestions", !fragment);
      return fragment ?? new DocumentFragment();
    },

    /* Resolve to the completions of `q`, or to none after an error. */
    async fetchCompletions(q) {
      const { autocompleteUrl, type } = this.box.dataset;
      const options = { signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS) };
      const reply = await fetch(`${autocompleteUrl}?${new URLSearchParams({ q, type })}`, options)
        .then((response) => response.json())
        .catch(() => null);
      this.toggleError("completions", !reply?.result);
      return reply?.result ?? [];
    },

    toggleError(name, isShown) {
      this.box.querySelector(`[data-error=${name}]`).hidden = !isShown;
    },

    /* Call `updateList`, then focus the same button, or else the next tag, or else the field. */
    preserveKeyboardFocus(updateList) {
      const getButtons = () => [...this.list.querySelectorAll("button")];
      const index = getButtons().indexOf(document.activeElement);
      const key = document.activeElement?.dataset.key;
      updateList();
      if (index < 0) return;
      const buttons = getButtons();
      const same = buttons.find((button) => button.dataset.key === key);
      const next = /^(add|offset):/.test(key) && buttons.slice(index).find((button) => button.dataset.add);
      (same || next || buttons[0] || this.box.parentElement.querySelector(".select2-search__field, .select2-input"))?.focus();
    },

    getParameters(offset) {
      const { id, type } = this.box.dataset;
      const parameters = new URLSearchParams({
        id,
        type,
        offset,
        focus: this.focus,
        tags: this.field.getTags().join(","),
        title: this.getText("title"),
        notes: this.getText("notes"),
        owner_org: this.getOrganization(),
      });
      const csrfName = document.querySelector('meta[name="csrf_field_name"]')?.content;
      if (csrfName) parameters.set(csrfName, document.querySelector(`meta[name="${csrfName}"]`).content);
      return parameters;
    },

    getText(name) {
      const values = [...this.form.querySelectorAll(getFieldSelector(name))].map((field) => field.value);
      return values.join("\n").slice(0, this.box.dataset.maxTextLength / 4);
    },

    /* CKAN preselects the first of the user's organizations, which is no evidence if there are several. */
    getOrganization() {
      const field = this.form.querySelector('[name="owner_org"]');
      const optionCount = field?.querySelectorAll('option:not([value=""])').length;
      const isChosen = this.hasChangedOrganization || this.box.dataset.organization || optionCount <= 1;
      return (isChosen && field?.value) || "";
    },
  };
});

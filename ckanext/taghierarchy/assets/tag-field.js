/* A tag field of the form. This class hides the differences between Select2 3.5 (CKAN 2.10 and
 * 2.11) and Select2 4 (CKAN 2.12). */
window.taghierarchy.TagField = class {
  static DEBOUNCE_MILLISECONDS = 100;

  constructor(input) {
    this.input = jQuery(input);
    // An Enter that confirms a conversion belongs to the input method, not to Select2.
    const stopImeKeydown = (event) => (event.isComposing || event.keyCode === 229) && event.stopPropagation();
    input.parentElement.addEventListener("keydown", stopImeKeydown, true);
  }

  getTags() {
    return this.input.val().split(",").map((tag) => tag.trim()).filter(Boolean);
  }

  addTag(tag) {
    this.input.val([...new Set([...this.getTags(), tag])].join(",")).trigger("change");
  }

  /* Select2's events reach only jQuery's listeners. */
  onChange(listener) {
    this.input.on("change", listener);
  }

  /* Replace CKAN's autocomplete, which lists the tags of private datasets.
   * `fetchCompletions(text)` resolves to a reply of taghierarchy_tag_autocomplete. */
  replaceAutocomplete(fetchCompletions, typedTextLabel) {
    const widget = ckan.module.instances.autocomplete?.find((instance) => instance.el.is(this.input));
    this.select2 = this.input.data("select2");
    if (!widget || !this.select2) return;
    this.allowsNewTags = widget.options.createtags;
    this.typedTextLabel = typedTextLabel;
    this.completions = [];
    widget.lookup = (term, callback) => {
      // CKAN chooses between "Start typing" and "No matches found" by this property.
      widget._lastTerm = term;
      this.queryCompletions(term ?? "", fetchCompletions, callback);
    };
    if (this.select2.opts) this.select2.opts.formatResult = (option) => this.renderOption(option).prop("outerHTML");
    else this.select2.options.set("templateResult", (option) => this.renderOption(option));
  }

  queryCompletions(term, fetchCompletions, callback) {
    clearTimeout(this.debounceTimer);
    const text = term.trim();
    if (!text) this.completions = [];
    // Until the response arrives, Enter must add the current text, not an earlier text's option.
    this.showOptions(term, false, callback);
    const timer = text && setTimeout(async () => {
      const completions = await fetchCompletions(text);
      if (timer !== this.debounceTimer) return;
      this.completions = completions;
      this.showOptions(term, true, callback);
    }, this.constructor.DEBOUNCE_MILLISECONDS);
    this.debounceTimer = timer;
  }

  showOptions(term, isCurrent, callback) {
    callback({ results: this.makeOptions(term, isCurrent) });
    // Select2 3.5 hides an entered tag, and would make the next option the default.
    if (this.getTags().includes(term.trim())) this.select2.removeHighlight?.();
  }

  /* Enter selects the first option: the site's usual spelling of the text, or else the text. */
  makeOptions(term, isCurrent) {
    const text = term.trim();
    const entered = new Set(this.getTags().map((tag) => tag.toLowerCase()));
    const options = this.completions
      .filter(({ name }) => !entered.has(name.toLowerCase()))
      .map((completion) => ({ id: completion.name, text: completion.name, completion }));
    const typedIndex = options.findIndex((option) => option.id === text);
    if (!text || (typedIndex < 0 && !this.allowsNewTags)) return options;
    // Select2 4 inserts an option of its own at the top, unless one has the untrimmed `term`.
    const typed = { id: text, ...(typedIndex >= 0 && options.splice(typedIndex, 1)[0]), text: term };
    const hasUsualSpelling = isCurrent && ["exact", "inflection"].includes(options[0]?.completion.match);
    options.splice(hasUsualSpelling && typedIndex < 0 ? 1 : 0, 0, typed);
    return options;
  }

  renderOption({ id, text, completion }) {
    const row = jQuery('<span class="taghierarchy-completion">').text(text.trim());
    if (completion) row.append(" ", jQuery('<span class="taghierarchy-count badge">').text(completion.count));
    // Select2's own messages have no id.
    const note = completion ? completion.reason : id && !this.getTags().includes(id) && this.typedTextLabel;
    return note ? row.append(" ", jQuery("<small>").text(note)) : row;
  }
};

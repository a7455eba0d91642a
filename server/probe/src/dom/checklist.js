// Runs in a world of its own, so that the page's scripts cannot change what it sees.
(() => {
  // A form's fields hide its own properties of the same name.
  const { getAttribute, matches } = Element.prototype;
  const elements = [];
  const gather = (root) => {
    for (const element of root.querySelectorAll("*")) {
      elements.push(element);
      // A frame of another origin has no `contentDocument`.
      const inner = element.shadowRoot ?? (matches.call(element, "iframe, frame") ? element.contentDocument : null);
      if (inner?.querySelectorAll) gather(inner);
    }
  };
  gather(document);

  const all = (selector) => elements.filter((element) => matches.call(element, selector));
  const says = (element, name) => Boolean(element.getAttribute(name)?.trim());
  const hasWords = (element) =>
    Boolean(element) &&
    (element.textContent.trim() !== "" ||
      says(element, "aria-label") ||
      element.querySelector('img[alt]:not([alt=""]), [aria-label], slot') !== null);
  const isLabelled = (input) =>
    [...input.labels].some(hasWords) ||
    says(input, "aria-label") ||
    says(input, "title") ||
    (input.getAttribute("aria-labelledby") ?? "").split(/\s+/).some((id) => hasWords(input.getRootNode().getElementById(id)));
  const needsLabel = (input) =>
    !["hidden", "submit", "reset", "button", "image"].includes(input.type) && !input.closest('[aria-hidden="true"]');
  // Never with its value, which may be a secret.
  const tag = (element) => {
    const attributes = ["id", "name", "type", "method", "action", "src", "class"].flatMap((name) => {
      const value = getAttribute.call(element, name);
      return value === null ? [] : [[name, value.slice(0, 2000)]];
    });
    return [matches.call(element, "form") ? "form" : element.localName, attributes];
  };

  return {
    title: document.title,
    forms: all("form").map(tag),
    images: all('img:not([alt]), input[type="image"]:not([alt])').map(tag),
    inputs: all("input, select, textarea")
      .filter((input) => input.labels && needsLabel(input) && !isLabelled(input))
      .map(tag),
  };
})();

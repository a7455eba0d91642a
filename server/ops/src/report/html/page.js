"use strict";

/**
 * One test, as cards.rs writes it.
 * @typedef {object} Card
 * @property {string} id Empty if it has none.
 * @property {string} status
 * @property {string[]} title Its suites and its name.
 * @property {string} file
 * @property {number} line
 * @property {string} language
 * @property {string[]} requirements
 * @property {number} score
 * @property {number[]} earned What each section earned.
 * @property {string[]} sections
 * @property {string} code
 * @property {string[]} flags
 * @property {[rule: string, severity: string, line: number, message: string][]} findings
 * @property {{outcome: string, seconds: ?number, at: ?string, output: ?string} | null} result
 * @property {string} [proof]
 */

/**
 * What a list holds, and how it is shown.
 * @template Item
 * @typedef {object} Source
 * @property {Item[]} items
 * @property {number} pageSize
 * @property {(item: Item) => string} text What a search looks in.
 * @property {(item: Item, filter: string) => boolean} passes
 * @property {(page: Item[]) => void} show
 */

const WORST_FIRST = ["failing", "blocked", "stale", "not_run", "verified"];

// Chromium's time to print grows faster than the number of sheets: a minute for 2,000 cards.
const MOST_TESTS_PRINTED_IN_FULL = 2000;
const CARDS_IN_ABRIDGED_PRINT = 200;

/**
 * @param {string} selector
 * @param {ParentNode} [parent]
 * @returns {HTMLElement[]}
 */
function all(selector, parent = document) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * @param {string} selector
 * @param {ParentNode} [parent]
 */
function one(selector, parent = document) {
  const found = parent.querySelector(selector);
  if (!(found instanceof HTMLElement)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * Strings become text nodes, so users' text is never read as markup.
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} id */
function template(id) {
  return /** @type {HTMLElement} */ (/** @type {HTMLTemplateElement} */ (one(`#${id}`)).content.firstElementChild);
}

/** @param {HTMLElement} element */
function copy(element) {
  const copied = document.importNode(element, true);
  copied.removeAttribute("id");
  return copied;
}

/**
 * A section's list, with its search box, filters and pages.
 * @template Item
 */
class Listing {
  /**
   * @param {HTMLElement} section
   * @param {Source<Item>} source
   */
  constructor(section, source) {
    this.source = source;
    this.box = section.querySelector("input");
    this.filters = [...section.querySelectorAll("button")].filter((button) => button.matches(".filters *"));
    this.turners = [...section.querySelectorAll("button")].filter((button) => button.matches(".pager *"));
    this.count = one("output", section);
    this.filter = "";
    this.page = 0;
    this.matches = source.items;
    /** @type {string[] | undefined} Made at the first search. */
    this.texts = undefined;

    this.box?.addEventListener("input", () => this.select(this.filter, this.box?.value));
    for (const button of this.filters) {
      button.addEventListener("click", () => this.select(button.value, this.box?.value));
    }
    for (const button of this.turners) {
      button.addEventListener("click", () => {
        this.turnTo(this.page + Number(button.value));
        if (section.getBoundingClientRect().top < 0) section.scrollIntoView();
      });
    }
    this.turnTo(0);
  }

  /** Keeps the items that pass the filter and hold every word. */
  select(filter = "", search = "") {
    const { items, text, passes } = this.source;
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    const texts = words.length ? (this.texts ??= items.map((item) => text(item).toLowerCase())) : [];
    this.matches = items.filter(
      (item, index) => (!filter || passes(item, filter)) && words.every((word) => texts[index].includes(word)),
    );
    this.filter = filter;
    if (this.box && this.box.value !== search) this.box.value = search;
    for (const button of this.filters) button.setAttribute("aria-pressed", String(button.value === filter));
    this.turnTo(0);
  }

  /** @param {number} page */
  turnTo(page) {
    const { pageSize, show } = this.source;
    const last = Math.max(0, Math.ceil(this.matches.length / pageSize) - 1);
    this.page = Math.min(Math.max(page, 0), last);
    const start = this.page * pageSize;
    const shown = this.matches.slice(start, start + pageSize);
    show(shown);
    const { noun } = this.count.dataset;
    this.count.textContent = shown.length
      ? `${start + 1}–${start + shown.length} of ${this.matches.length}`
      : `No ${noun} match.`;
    for (const button of this.turners) {
      button.hidden = last === 0;
      // A disabled button would drop the keyboard's focus.
      button.setAttribute("aria-disabled", String(this.page === (button.value === "1" ? last : 0)));
    }
  }

  /** @param {Item} item */
  reveal(item) {
    if (!this.matches.includes(item)) this.select();
    this.turnTo(Math.floor(this.matches.indexOf(item) / this.source.pageSize));
  }
}

/**
 * A table whose rows are all in the page already.
 * @param {HTMLElement} section
 */
function rowListing(section) {
  /** @type {HTMLElement[]} */
  let shown = [];
  return new Listing(section, {
    items: all(".paged > tr", section),
    pageSize: 10,
    text: (row) => row.textContent,
    passes: (row, filter) => row.dataset.status === filter,
    show(page) {
      for (const row of shown) row.classList.remove("shown");
      for (const row of page) row.classList.add("shown");
      shown = page;
    },
  });
}

/** @param {Card} card */
function searchedText({ id, title, file, line, language, sections, code, findings, result, proof }) {
  return [id, ...title, `${file}:${line}`, language, ...sections, code, ...findings.flat(), result?.output, proof].join("\n");
}

/** @param {string} text */
function capitalised(text) {
  return text[0].toUpperCase() + text.slice(1);
}

/**
 * A pass is called no more than it is worth.
 * @param {Card} card
 */
function resultText({ result, flags }) {
  if (!result) return "No result has been recorded.";
  const { outcome, seconds, at } = result;
  const time = seconds ? ` in ${Number(seconds.toPrecision(3))} s` : "";
  const date = at ? ` on ${at.slice(0, 10)} at ${at.slice(11, 16)} UTC` : "";
  const caveats = [
    flags.includes("stale") && "The code or a requirement has changed since.",
    flags.includes("blocked") && outcome === "passed" && "The test is blocked, so this pass verifies nothing.",
    flags.includes("flaky") && "It has both passed and failed on the same code.",
  ];
  return [`${capitalised(outcome)}${time}${date}.`, ...caveats.filter(Boolean)].join(" ");
}

/** @param {number} score In whole thousandths. */
function scoreText(score) {
  return score.toFixed(3).replace(/0$/, "");
}

/** @param {string} code */
function dedented(code) {
  const indent = /^[ \t]*/.exec(code)?.[0] ?? "";
  return code.replace(new RegExp(`^${indent}`, "gm"), "");
}

/** Makes the tests' cards. */
class Deck {
  /** @param {Card[]} cards */
  constructor(cards) {
    this.anchors = new Map(cards.map((card, position) => [card, `test-${position}`]));
    this.head = template("card");
    this.body = template("card-body");
    this.weights = all("[data-weight]", this.body).map((section) => Number(section.dataset.weight));
    /** @type {Map<string, HTMLElement> | undefined} */
    this.rows = undefined;
  }

  /** @param {Card} card */
  closed(card) {
    const element = /** @type {HTMLDetailsElement} */ (copy(this.head));
    element.id = this.anchors.get(card) ?? "";
    element.dataset.status = card.status;
    one(".status", element).append(copy(one(`#badge-${card.status}`)));
    one(".title", element).append(...(card.id ? [make("b", "", card.id), " "] : []), card.title.join(" › "));
    one(".place", element).append(`${card.file}:${card.line}`);
    const flags = card.flags.filter((flag) => flag !== card.status && flag !== "untraced");
    one(".flags", element).append(...flags.map((flag) => make("span", flag === "proven" ? "flag proven" : "flag", flag)));
    one(".strip", element).append(...card.earned.map((_, section) => make("i", this.credit(card, section))));
    one(".score", element).append(scoreText(card.score));
    element.addEventListener("toggle", () => this.fill(element, card), { once: true });
    return element;
  }

  /**
   * @param {HTMLElement} element
   * @param {Card} card
   */
  open(element, card) {
    this.fill(element, card);
    element.toggleAttribute("open", true);
    return element;
  }

  /**
   * @param {Card} card
   * @param {number} section
   */
  credit({ earned }, section) {
    if (earned[section] === 0) return "none";
    return earned[section] < this.weights[section] ? "half" : "full";
  }

  /**
   * @param {HTMLElement} element
   * @param {Card} card
   */
  fill(element, card) {
    if (element.querySelector(".body")) return;
    const body = copy(this.body);
    all("[data-weight]", body).forEach((section, index) => {
      section.className = this.credit(card, index);
      one(".earned", section).append(`${scoreText(card.earned[index])} of ${scoreText(this.weights[index])}`);
      one("dd", section).append(card.sections[index] || make("i", "", "Missing"));
    });
    const output = card.result?.output;
    one(".result", body).append(make("p", "", resultText(card)), output ? make("pre", "", output) : "");
    one(".proof", body).hidden = !card.proof;
    if (card.proof) one(".proof", body).append(make("p", "", `${capitalised(card.proof)}.`));
    const cited = card.requirements.map((id) => this.requirement(id));
    const findings = card.findings.map(([rule, severity, line, message]) =>
      make("p", `finding ${severity}`, message, " ", make("small", "", `${severity} · ${rule} · line ${line}`)),
    );
    one(".cited", body).append(...(cited.length ? cited : [make("i", "", "None")]));
    one(".findings", body).append(...(findings.length ? findings : [make("i", "", "None")]));
    one(".code", body).append(make("pre", "", dedented(card.code)));
    element.append(body);
  }

  /**
   * Every test, as a card or, if there are too many, as a line.
   * @param {Card[]} cards
   * @param {Card[]} selected Those that get a card first.
   */
  printed(cards, selected) {
    const whole = (/** @type {Card} */ card) => this.open(this.closed(card), card);
    if (cards.length <= MOST_TESTS_PRINTED_IN_FULL) return cards.map(whole);
    const chosen = selected.slice(0, CARDS_IN_ABRIDGED_PRINT);
    const lines = cards.map(({ status, flags, id, title, file, line }) => {
      const marks = new Set([status.replace("_", " "), ...flags]);
      return `${[...marks].join(", ")}: ${id} ${title.join(" › ")} (${file}:${line})`;
    });
    const notice = `There are too many tests to print each in full. All ${cards.length} are listed here, and cards follow
      for the first ${chosen.length} that the search and filter selected.`;
    return [make("p", "lead", notice), make("p", "index", lines.join("\n")), ...chosen.map(whole)];
  }

  /** @param {string} id */
  requirement(id) {
    this.rows ??= new Map(all(".matrix .paged > tr").map((row) => [one("th", row).textContent, row]));
    const row = this.rows.get(id);
    const link = make("a", "", id);
    if (row) link.setAttribute("href", `#${row.id}`);
    return make("p", "", link, " ", row?.children[2].firstChild?.textContent ?? "");
  }
}

function setUpTheme() {
  const button = one("#theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const isDark = () => (dataset.theme ? dataset.theme === "dark" : system.matches);
  const update = () => button.setAttribute("aria-pressed", String(isDark()));
  button.addEventListener("click", () => {
    dataset.theme = isDark() ? "light" : "dark";
    update();
  });
  system.addEventListener("change", update);
  update();
}

/**
 * Paper gets every row and every test, whatever the screen shows.
 * @param {() => HTMLElement[]} everyTest
 */
function setUpPrinting(everyTest) {
  const paper = make("div", "paper");
  one("#tests").append(paper);
  /** @type {HTMLElement[]} */
  let folded = [];
  addEventListener("beforeprint", () => {
    folded = [...folded, ...all("details:not([open], .card)")];
    for (const details of folded) details.toggleAttribute("open", true);
    paper.replaceChildren(...everyTest());
  });
  addEventListener("afterprint", () => {
    for (const details of folded.splice(0)) details.removeAttribute("open");
    paper.replaceChildren();
  });
  one("#print").addEventListener("click", () => print());
}

function start() {
  /** @type {Card[]} */
  const cards = JSON.parse(one("#cards").textContent);
  const deck = new Deck(cards);
  const rank = (/** @type {Card} */ card) => 2 * WORST_FIRST.indexOf(card.status) - Number(card.flags.includes("unproven"));
  const worstFirst = [...cards].sort((a, b) => rank(a) - rank(b));
  const tests = new Listing(one("#tests"), {
    items: worstFirst,
    pageSize: 25,
    text: searchedText,
    passes: (card, filter) => card.status === filter || (!WORST_FIRST.includes(filter) && card.flags.includes(filter)),
    show: (page) => one(".cards").replaceChildren(...page.map((card) => deck.closed(card))),
  });
  const tables = all("section").filter((section) => section.querySelector(".paged"));
  const listings = new Map(tables.map((section) => [`#${section.id}`, rowListing(section)]));

  // A link's target may be filtered out or on another page, where the browser would not find it.
  const follow = (/** @type {string} */ hash) => {
    const [, kind, position] = /^#(test|requirement)-(\d+)$/.exec(hash) ?? [];
    const card = kind === "test" ? cards[Number(position)] : undefined;
    if (card) tests.reveal(card);
    const target = kind ? document.getElementById(hash.slice(1)) : null;
    if (!target) return;
    if (card) deck.open(target, card);
    else listings.get("#requirements")?.reveal(target);
    const focused = card ? one("summary", target) : Object.assign(target, { tabIndex: -1 });
    target.scrollIntoView();
    focused.focus({ preventScroll: true });
  };
  addEventListener("hashchange", () => follow(location.hash));
  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    if (!link) return;
    if (link.dataset.filter) (listings.get(link.hash) ?? tests).select(link.dataset.filter);
    else if ("search" in link.dataset) tests.select("", `${link.textContent}:`);
    else if (/-\d+$/.test(link.hash)) {
      // No `hashchange` comes for the same address, nor in VS Code's webview.
      if (link.hash === location.hash) event.preventDefault();
      follow(link.hash);
    }
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.metaKey || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    tests.box?.focus();
  });
  setUpTheme();
  setUpPrinting(() => deck.printed(worstFirst, tests.matches));
  follow(location.hash);
}

// Set before the body is read, so that rows beyond the first page are never laid out.
document.documentElement.classList.add("scripted");
document.addEventListener("DOMContentLoaded", () => {
  try {
    start();
  } catch (error) {
    // As when the file was cut short: fall back on the plain markup.
    document.documentElement.classList.remove("scripted");
    throw error;
  }
});

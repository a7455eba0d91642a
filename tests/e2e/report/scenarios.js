// Runs one scenario on the projects in a folder: node scenarios.js FOLDER TITLE. With no argument it lists the titles.
const assert = require("node:assert/strict");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const axe = require("axe-core");
const { chromium } = require("playwright-core");
const { HOSTILE } = require("./projects");

const texts = (page, selector) => page.locator(selector).filter({ visible: true }).allInnerTexts();
const testIds = (page) => texts(page, ".cards .title b");
const requirementIds = (page) => texts(page, ".matrix tbody th");
const focused = (page) => page.evaluate(() => document.activeElement.innerText);
const card = (page, id) => page.locator(".cards .card", { has: page.getByText(id, { exact: true }) });

/** How many elements at or under the selector have green text, or a green background, border or fill. */
const greens = (page, selector) =>
  page.locator(`:is(${selector}), :is(${selector}) *`).evaluateAll((elements) => {
    const isGreen = (colour) => {
      const [red, green, blue] = colour.match(/[\d.]+/g)?.map(Number) ?? [];
      return green > red * 1.03 && green > blue * 1.03;
    };
    const styles = (element) => [getComputedStyle(element), getComputedStyle(element, "::before")];
    const colours = (style) => [style.color, style.backgroundColor, style.borderLeftColor, style.fill];
    return elements.filter((element) => styles(element).flatMap(colours).some(isGreen)).length;
  });

const openCards = (page) =>
  page.evaluate(async () => {
    const cards = [...document.querySelectorAll(".cards .card")];
    const toggled = cards.map((card) => new Promise((done) => card.addEventListener("toggle", done)));
    for (const card of cards) card.open = true;
    await Promise.all(toggled);
  });

const scenarios = {
  async "the verdict comes first, and is green only when all is verified"(open) {
    const mixed = await open("mixed");
    assert.deepEqual(await texts(mixed, "main > :first-child > :first-child > :not(.provenance)"), [
      "Not every requirement is verified",
      "2 of 7 requirements verified: 1 uncovered, 1 failing, 1 blocked, 1 stale, 1 not run.",
    ]);
    assert.equal(await greens(mixed, ".verdict"), 0);
    const loose = await open("loose");
    assert.match(await loose.innerText("h1"), /some tests need attention/);
    assert.equal(await greens(loose, ".verdict"), 0);
    const sound = await open("sound");
    assert.equal(await sound.innerText("h1"), "Every requirement is verified");
    assert.ok(await greens(sound, ".verdict"));
  },

  async "only a verified test looks green, and every status is also a word"(open) {
    for (const colorScheme of ["light", "dark"]) {
      const page = await open("mixed", { colorScheme });
      await openCards(page);
      const words = ["Failing", "Blocked", "Blocked", "Stale", "Not run", ...Array(5).fill("Verified")];
      assert.deepEqual(await texts(page, ".cards .badge"), words);
      assert.equal(await greens(page, '.card:not([data-status="verified"]), .heat'), 0);
      assert.equal(await greens(page, '.card[data-status="verified"] .badge'), 5);
    }
  },

  async "a card has the sections, code, place, findings and result"(open) {
    const page = await open("mixed");
    await openCards(page);
    const hollow = await card(page, "TC-ORDER-001").innerText();
    for (const part of ["tests/test_orders.py:7", "hollow", "constant-assertion", "assert True", "verifies nothing"]) {
      assert.ok(hollow.includes(part), `${part} is not in ${hollow}`);
    }
    const sections = await card(page, "TC-ORDER-001").locator("dd").allInnerTexts();
    assert.deepEqual([sections.length, sections[2], sections[5]], [8, "REQ-4", "It works."]);
    assert.match(await card(page, "TC-DISC-003").innerText(), /Failed[^]*the shop owes the customer 3/);
    assert.match(await card(page, "TC-ORDER-002").innerText(), /Passed .* has changed since/);
  },

  async "the trend and the heat map show the recorded figures"(open) {
    const page = await open("mixed");
    const health = await page.locator(".chart .score title").allTextContents();
    assert.deepEqual(health.map((title) => title.split(": ")[1]), ["80%", "100%", "83%", "60%", "50%"]);
    const weakest = await texts(page, ".heat .paged tr:first-child > *");
    assert.deepEqual(weakest.slice(0, 10), ["tests/test_orders.py", "4", "75", "75", "75", "75", "63", "63", "75", "75"]);
  },

  async "coverage, proofs and mutants are shown against their targets"(open) {
    const page = await open("measured");
    assert.equal(await greens(page, ".verdict"), 0);
    assert.match(await page.innerText(".verdict"), /2 of 2 requirements verified. Unproven: 1 test/);
    const [coverage, proofs, mutants] = (await texts(page, ".tally")).slice(3);
    assert.match(coverage, /83.33% of lines[^]*under the target of 85%[^]*50%: under the target of 75%/);
    assert.match(proofs, /1 of 2 proven[^]*1 unproven/);
    assert.match(mutants, /0 of \d+ caught[^]*under the target of 70%/);
    assert.match(await page.innerText("#coverage .paged tr"), /^delivery.py\s+75% 3 of 4\s+50% 1 of 2\s+4$/);
    assert.match(await page.innerText("#mutants .paged tr"), /^delivery.py:2\s+Survived/);
    assert.deepEqual(await texts(page, ".matrix a"), ["TC-FEE-001 verified, unproven", "TC-CART-001 verified, proven"]);
    assert.deepEqual(await testIds(page), ["TC-FEE-001", "TC-CART-001"]);
    await page.getByRole("button", { name: /^Proven/ }).click();
    await openCards(page);
    assert.deepEqual(await testIds(page), ["TC-CART-001"]);
    assert.match(await page.innerText(".proof"), /^Proof\s+Proven: /);

    const changed = await open("measured-changed");
    const [stale, ...rest] = (await texts(changed, ".tally")).slice(3);
    assert.match(stale, /Stale: 1 file changed since/);
    assert.doesNotMatch(stale, /meets|under/);
    assert.deepEqual(rest.map((tile) => /1 stale/.test(tile)), [true]);
  },

  async "search and filters narrow the lists together"(open) {
    const page = await open("mixed");
    const search = page.getByLabel("Search tests");
    await search.fill("OWES customer");
    assert.deepEqual(await testIds(page), ["TC-DISC-003"]);
    await search.fill("test_discounts.py");
    await page.locator("#tests").getByRole("button", { name: "Verified" }).click();
    assert.deepEqual(await testIds(page), ["TC-DISC-001", "TC-DISC-002"]);
    await search.fill("(.*");
    assert.deepEqual(await texts(page, "#tests output"), ["No tests match."]);
    await search.fill("");
    await page.getByRole("button", { name: "Flaky" }).click();
    assert.deepEqual(await testIds(page), ["TC-CART-003"]);
    await page.getByLabel("Search requirements").fill("discount");
    assert.deepEqual(await requirementIds(page), ["REQ-3", "REQ-2"]);
  },

  async "links lead between requirements and tests, past any filter"(open) {
    const page = await open("mixed");
    await page.getByRole("link", { name: "1 uncovered" }).click();
    assert.deepEqual(await requirementIds(page), ["REQ-7"]);
    await page.getByRole("link", { name: "tests/test_discounts.py" }).click();
    assert.deepEqual(await testIds(page), ["TC-DISC-003", "TC-DISC-001", "TC-DISC-002"]);
    await card(page, "TC-DISC-001").click();
    await page.getByRole("link", { name: "REQ-2" }).click();
    await page.locator("tr:focus", { hasText: "A discount is taken off" }).waitFor();
    await page.getByRole("link", { name: "TC-ORDER-002" }).click();
    await page.locator(".card[open] > summary:focus", { hasText: "TC-ORDER-002" }).waitFor();
  },

  async "the keyboard alone finds and opens a test"(open) {
    const page = await open("mixed");
    await page.keyboard.press("/");
    await page.keyboard.type("tests/test_discounts");
    for (let presses = 0; presses < 15 && !(await focused(page)).includes("TC-DISC-003"); presses++) {
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
    await page.locator(".card[open] .result", { hasText: "the shop owes" }).waitFor();
    await page.keyboard.press("Tab");
    assert.equal(await focused(page), "REQ-3");
  },

  async "light, dark and narrow pass axe's checks and fit the window"(open) {
    const backgrounds = [];
    const looks = [["light", 1280], ["dark", 1280], ["light", 360]];
    for (const [project, colorScheme, width] of ["mixed", "measured"].flatMap((name) => looks.map((look) => [name, ...look]))) {
      const page = await open(project, { colorScheme, viewport: { width, height: 800 } });
      await openCards(page);
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
      assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].target} ${nodes[0].failureSummary}`), []);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
      const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      const before = await background();
      await page.getByRole("button", { name: "Dark" }).click();
      backgrounds.push([before, await background()]);
    }
    assert.notEqual(...backgrounds[0]);
    assert.deepEqual(backgrounds[0], backgrounds[1].toReversed());
  },

  async "hostile text stays text"(open) {
    const page = await open("hostile");
    await openCards(page);
    for (const place of [".matrix", "#unmatched", ".sections", ".result"]) {
      assert.ok((await page.locator(place).first().innerText()).includes(HOSTILE), place);
    }
    assert.ok((await page.innerText(".sections")).includes("\\u{7} \\u{202e} end"));
    assert.ok((await page.innerText(".code")).includes(JSON.stringify(HOSTILE)));
    assert.match(await page.innerText(".place"), /^tests\/test_<b>&'x\.py:/);
    assert.match(await page.innerText("#unread tbody"), /^tests\/test_<i>\.py\s+.*8 MB/);
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await page.title(), "hostile: test evidence report");
  },

  async "the security policy refuses what is not the page's own"(open, problems) {
    const page = await open("sound");
    const refused = await page.evaluate(() => {
      const violation = new Promise((done) => document.addEventListener("securitypolicyviolation", done));
      new Image().src = "data:image/gif,";
      return violation.then((event) => event.effectiveDirective);
    });
    assert.equal(refused, "img-src");
    await assert.rejects(page.addScriptTag({ content: "document.title = 'run'" }));
    await page.close();
    problems.length = 0;
  },

  async "with scripts off, the verdict and the whole matrix can be read"(open) {
    const page = await open("large", { javaScriptEnabled: false });
    assert.equal(await page.innerText("h1"), "Not every requirement is verified");
    assert.equal((await requirementIds(page)).length, 1000);
    assert.deepEqual(await texts(page, "button, input"), []);
  },

  async "printing gives every requirement and card, whatever the screen shows"(open) {
    const page = await open("mixed", { colorScheme: "dark" });
    await page.getByLabel("Search tests").fill("refund");
    await page.getByLabel("Search requirements").fill("refund");
    await page.emulateMedia({ media: "print" });
    await page.evaluate(() =>
      addEventListener("beforeprint", () => {
        const count = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility()).length;
        window.printed = [count(".matrix tbody tr"), count(".card"), count(".card dd"), getComputedStyle(document.body).colorScheme];
      }),
    );
    await page.pdf();
    assert.deepEqual(await page.evaluate(() => window.printed), [7, 10, 80, "light"]);
    await page.emulateMedia({ media: "screen" });
    assert.deepEqual(await texts(page, ".card .title b"), ["TC-ORDER-001"]);
  },

  async "printing 10,000 tests lists them all, with cards for those selected"(open) {
    const page = await open("large");
    await page.locator("#tests").getByRole("button", { name: "Failing" }).click();
    await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
    const lines = (await page.textContent(".paper .index")).split("\n");
    assert.deepEqual([lines.length, lines.filter((line) => line.startsWith("failing: TC-BULK-")).length], [10000, 20]);
    assert.equal(await page.locator(".paper .card[open]").count(), 20);
  },

  async "10,000 tests are shown a page at a time, and any can be reached"(open) {
    const page = await open("large");
    assert.deepEqual(await texts(page, "output"), ["1–10 of 1000", "1–10 of 200", "1–25 of 10000"]);
    assert.equal(await page.locator(".card").count(), 25);
    assert.equal(await page.locator('.card[data-status="failing"]').count(), 20);
    await page.getByLabel("Next tests").click();
    assert.equal((await testIds(page))[0], "TC-BULK-00006");
    await page.getByLabel("Search tests").fill("price_9876");
    assert.deepEqual(await testIds(page), ["TC-BULK-09876"]);
    await page.getByLabel("Search requirements").fill("TC-BULK-07777");
    await page.getByText("7 more").filter({ visible: true }).click();
    await page.getByRole("link", { name: "TC-BULK-07777" }).click();
    await page.reload();
    await page.locator(".card[open]", { hasText: "TC-BULK-07777" }).getByRole("link", { name: "REQ-778" }).click();
    await page.locator("tr:focus", { hasText: "price list 778." }).waitFor();
  },
};

/** In every scenario, a request for anything but the page, or an error in its console, is a failure. */
async function run(folder, title) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  const problems = [];
  const open = async (project, options) => {
    const url = pathToFileURL(path.join(folder, project, ".utf/reports/last_contract_report.html")).href;
    const page = await browser.newPage({ offline: true, ...options });
    page.on("request", (request) => request.url().startsWith(url) || problems.push(request.url()));
    page.on("pageerror", (error) => problems.push(error.stack));
    page.on("console", (message) => problems.push(message.text()));
    await page.goto(url);
    return page;
  };
  try {
    await scenarios[title](open, problems);
  } finally {
    await browser.close();
    if (problems.length) console.error(problems);
  }
  assert.deepEqual(problems, []);
}

if (process.argv.length > 2) run(...process.argv.slice(2));
else console.log(Object.keys(scenarios).join("\n"));

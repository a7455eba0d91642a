// What a user does in the window.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { setTimeout: pause } = require("node:timers/promises");

const PATIENCE_MS = 60_000;
const CHAT_WIDTH = 500;

/** Repeats `attempt` until it no longer throws. */
async function eventually(attempt) {
  for (const end = Date.now() + PATIENCE_MS; ; await pause(250)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

const textOf = async (locator) => (await locator.innerText({ timeout: 2000 })).replace(/\s+/g, " ");

const shows = (locator, pattern) => eventually(async () => assert.match(await textOf(locator), pattern));

class Workbench {
  constructor(page, project, script) {
    Object.assign(this, { page, project, script });
  }

  get editor() {
    return this.page.locator(".editor-group-container.active .editor-instance");
  }

  get statusBar() {
    return this.page.locator(".statusbar");
  }

  write(file, text, options) {
    fs.mkdirSync(path.dirname(path.join(this.project, file)), { recursive: true });
    fs.writeFileSync(path.join(this.project, file), text, options);
  }

  read(file) {
    return fs.readFileSync(path.join(this.project, file), "utf8");
  }

  has(file) {
    return fs.existsSync(path.join(this.project, file));
  }

  async choose(label) {
    await this.page.locator(".quick-input-list").getByText(label, { exact: true }).first().click({ timeout: 5000 });
  }

  quickOpen(query, label) {
    return eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(query, { timeout: 3000 });
      await this.choose(label);
    });
  }

  run(title) {
    return this.quickOpen(`>${title}`, title);
  }

  async open(file, line = 1, column = 1) {
    await this.quickOpen(`${file}:${line}:${column}`, path.basename(file));
    await this.isAt(file, line);
  }

  async isAt(file, line) {
    await shows(
      this.page.locator(".editor-group-container.active .tab.active"),
      new RegExp(`^${path.basename(file)}(?! \\(score)`),
    );
    await shows(this.statusBar, new RegExp(`Ln ${line},`));
  }

  /** Saves the editor, and waits for the file to match. */
  async save(file, pattern) {
    await this.run("File: Save All");
    await eventually(() => assert.match(this.read(file), pattern));
  }

  async newChat() {
    const view = this.page.locator(".part.auxiliarybar");
    const { x, y, width } = await view.boundingBox();
    if (width < CHAT_WIDTH - 10) {
      await this.page.mouse.move(x, y + 200);
      await this.page.mouse.down();
      await this.page.mouse.move(x + width - CHAT_WIDTH, y + 200);
      await this.page.mouse.up();
    }
    // Nothing would show when an empty chat had been replaced, and the new one might swallow the message.
    if ((await this.page.locator(".interactive-response").count()) === 0) return;
    await view
      .getByRole("button", { name: /^New Chat( \(|$)/ })
      .first()
      .click();
    await this.page.locator(".interactive-response").waitFor({ state: "hidden" });
  }

  async chat(message, ...answers) {
    await this.newChat();
    return this.send(message, ...answers);
  }

  /** Sends a chat's first message, with the model's answers. Gives the finished response, and what the model was asked. */
  async send(message, ...answers) {
    fs.writeFileSync(this.script, JSON.stringify({ answers, asked: [] }));
    const input = this.page.locator(".interactive-input-part .monaco-editor");
    await input.click();
    await this.page.keyboard.press("Control+a");
    await this.page.keyboard.insertText(`${message} `);
    await input.locator("[class*=ced-]").first().waitFor();
    await this.page.keyboard.press("Enter");
    const response = this.page.locator(".interactive-response:not(.chat-response-loading)").last();
    await response.waitFor();
    return { response, asked: JSON.parse(fs.readFileSync(this.script, "utf8")).asked };
  }

  lens(title) {
    return this.editor.locator(".codelens-decoration").getByText(title, { exact: true }).first();
  }

  notification(pattern) {
    return this.page.locator(".notification-toast", { hasText: pattern });
  }

  /** The body of the webview whose text matches. */
  webview(pattern) {
    return eventually(async () => {
      for (const frame of this.page.frames().filter((each) => each.parentFrame()?.parentFrame())) {
        if (pattern.test(await textOf(frame.locator("body")))) return frame.locator("body");
      }
      assert.fail(`no webview shows ${pattern}`);
    });
  }

  async snap(name) {
    if (process.env.UTF_E2E_SCREENSHOTS)
      await this.page.screenshot({ path: path.join(process.env.UTF_E2E_SCREENSHOTS, `${name}.png`) });
  }

  async tidy() {
    await this.run("File: Save All");
    await this.run("View: Close All Editor Groups");
    await this.run("Notifications: Clear All Notifications");
  }
}

module.exports = { Workbench, eventually, shows, textOf };

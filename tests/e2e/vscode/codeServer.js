// Starts code-server with the given extensions, and opens a project in Chromium.
const { execFileSync, spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { chromium } = require("playwright-core");

const SETTINGS = {
  "telemetry.telemetryLevel": "off",
  "workbench.startupEditor": "none",
  "workbench.enableExperiments": false,
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.reduceMotion": "on",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "chat.mcp.gallery.enabled": false,
  "remote.autoForwardPorts": false,
  "git.enabled": false,
  "editor.minimap.enabled": false,
  "files.autoSave": "off",
  "security.workspace.trust.startupPrompt": "never",
};
const BROWSER_FLAGS = [
  ..."--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync".split(
    " ",
  ),
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

async function launch({ home, project, extensions, isTrusted }) {
  const script = path.join(home, "script.json");
  const env = {
    ...process.env,
    EXTENSIONS_GALLERY: "{}",
    XDG_CONFIG_HOME: `${home}/config`,
    XDG_DATA_HOME: `${home}/share`,
    UTF_E2E_SCRIPT: script,
  };
  const node = `${process.env.CODE_SERVER}/bin/node`;
  const common = [
    `${process.env.CODE_SERVER}/share/code-server/out/node/entry.js`,
    "--user-data-dir",
    `${home}/data`,
    "--extensions-dir",
    `${home}/extensions`,
    "--disable-telemetry",
    "--disable-update-check",
  ];
  fs.mkdirSync(`${home}/data/User`, { recursive: true });
  fs.writeFileSync(`${home}/data/User/settings.json`, JSON.stringify(SETTINGS));
  execFileSync(node, [...common, ...extensions.flatMap((vsix) => ["--install-extension", vsix])], { env });

  const flags = [
    "--bind-addr",
    "127.0.0.1:0",
    "--auth",
    "none",
    "--disable-proxy",
    ...(isTrusted ? ["--disable-workspace-trust"] : []),
  ];
  const server = spawn(node, [...common, ...flags], { env, detached: true });
  const stopServer = () => server.exitCode === null && process.kill(-server.pid, "SIGKILL");
  process.on("exit", stopServer);
  let output = "";
  server.stderr.on("data", (chunk) => (output += chunk));
  const address = await new Promise((resolve, reject) => {
    server.on("exit", () => reject(new Error(`code-server ended:\n${output}`)));
    server.stdout.on("data", (chunk) => {
      const found = /listening on (http\S+)/.exec((output += chunk));
      if (found) resolve(found[1]);
    });
  });

  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: BROWSER_FLAGS });
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
  page.setDefaultTimeout(60_000);
  await page.goto(`${address}?folder=${encodeURIComponent(project)}`);
  await page.locator(".explorer-folders-view .monaco-list-row").first().waitFor({ timeout: 120_000 });
  const close = async () => {
    await browser.close();
    process.off("exit", stopServer);
    stopServer();
  };
  return { page, script, close };
}

module.exports = { launch };

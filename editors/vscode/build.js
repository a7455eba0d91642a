// Builds a VSIX for this platform with the binary inside. docs/vscode.md lists the options.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { parseArgs } = require("node:util");

const checkout = path.resolve(__dirname, "../..");
const isWindows = process.platform === "win32";
const COPIED = ["package.json", "README.md", "media", "walkthrough"];

/** On Windows, npm and code are batch files, which need a shell. @type {(command: string, ...args: string[]) => void} */
const run = (command, ...args) => {
  const given = isWindows ? args.map((argument) => `"${argument}"`) : args;
  execFileSync(command, given, { cwd: __dirname, stdio: "inherit", shell: isWindows });
};

function installPackagesUnlessPresent() {
  // Not by trying `require`, which remembers what it did not find.
  const isPresent = require.resolve
    .paths("@vscode/vsce")
    ?.some(
      (folder) =>
        fs.existsSync(path.join(folder, "@vscode/vsce")) && fs.existsSync(path.join(folder, "vscode-languageclient")),
    );
  if (!isPresent) run("npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund");
}

/** Cargo says where the binary is, wherever its target folder may be. */
function buildBinary() {
  const args = ["build", "--release", "--locked", "--bin", "utf", "--message-format", "json-render-diagnostics"];
  const output = execFileSync("cargo", args, {
    cwd: checkout,
    stdio: ["ignore", "pipe", "inherit"],
    maxBuffer: Infinity,
  });
  const messages = output
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return String(messages.findLast((message) => message.executable).executable);
}

/** @type {(stage: string, binary: string, target: string) => Promise<void>} */
async function fill(stage, binary, target) {
  for (const name of COPIED) fs.cpSync(path.join(__dirname, name), path.join(stage, name), { recursive: true });
  fs.copyFileSync(path.join(checkout, "LICENSE"), path.join(stage, "LICENSE"));
  fs.writeFileSync(path.join(stage, ".vscodeignore"), "");
  fs.cpSync(binary, path.join(stage, "bin", target.startsWith("win32") ? "utf.exe" : "utf"), { dereference: true });
  await require("esbuild").build({
    entryPoints: [path.join(__dirname, "src/extension.ts")],
    outfile: path.join(stage, "extension.js"),
    nodePaths: process.env.NODE_PATH?.split(path.delimiter),
    bundle: true,
    minify: true,
    keepNames: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
  });
}

async function main() {
  const { values } = parseArgs({
    options: {
      install: { type: "boolean" },
      editor: { type: "string" },
      binary: { type: "string" },
      target: { type: "string" },
      out: { type: "string" },
    },
  });
  if (values.target && !values.binary) throw new Error("--target needs a --binary that was built for it");
  const target = values.target ?? `${process.platform}-${process.arch}`;
  const packagePath = path.resolve(values.out ?? path.join(checkout, "target", `utf-${target}.vsix`));
  installPackagesUnlessPresent();
  const stage = fs.mkdtempSync(path.join(os.tmpdir(), "utf-vsix-"));
  try {
    await fill(stage, values.binary ?? buildBinary(), target);
    fs.mkdirSync(path.dirname(packagePath), { recursive: true });
    await require("@vscode/vsce").createVSIX({
      cwd: stage,
      packagePath,
      target,
      dependencies: false,
      allowMissingRepository: true,
    });
  } finally {
    fs.rmSync(stage, { recursive: true });
  }
  if (values.install) run(values.editor ?? "code", "--install-extension", packagePath, "--force");
}

main().catch((error) => {
  console.error(`error: ${error.message}`);
  process.exitCode = 2;
});

// Runs each group of scenarios in a window of its own, on a copy of the example project: node main.js FOLDER.
// A window is slow to start, so its scenarios share it, and this reports them as `check` in setup.sh would.
const fs = require("node:fs");
const path = require("node:path");
const { launch } = require("./codeServer");
const { Workbench } = require("./workbench");

const scratch = process.argv[2];
const ONLY = new RegExp(process.env.UTF_E2E_ONLY ?? "");
const WINDOWS = [
  {
    name: "trusted",
    isTrusted: true,
    extensions: ["utf", "model"],
    scenarios: { ...require("./editing"), ...require("./chat"), ...require("./testing"), ...require("./servers") },
  },
  { name: "untrusted", isTrusted: false, extensions: ["utf"], ...require("./untrusted") },
];

function report(line) {
  console.log(line);
  fs.appendFileSync(process.env.UTF_E2E_RESULTS, `${line}\n`);
}

async function runWindow({ name, isTrusted, extensions, prepare, scenarios }) {
  const chosen = Object.entries(scenarios).filter(([title]) => ONLY.test(title));
  if (chosen.length === 0) return;
  const home = path.join(scratch, name);
  const project = path.join(home, "my shop");
  fs.cpSync(path.join(__dirname, "../../examples/shop"), project, { recursive: true });
  prepare?.(new Workbench(undefined, project));
  const { page, script, close } = await launch({
    home,
    project,
    isTrusted,
    extensions: extensions.map((each) => path.join(scratch, `${each}.vsix`)),
  });
  const workbench = new Workbench(page, project, script);
  for (const [index, [title, scenario]] of chosen.entries()) {
    try {
      await scenario(workbench);
      report(`ok     ${title}`);
    } catch (error) {
      report(`FAILED ${title}`);
      console.log(error.stack.replace(/^/gm, "    "));
    }
    await workbench.snap(`${name}-${index}`);
    await workbench.tidy();
  }
  await close();
}

(async () => {
  for (const window of WINDOWS) await runWindow(window);
})().catch((error) => {
  console.error(error);
  process.exit(1);
});

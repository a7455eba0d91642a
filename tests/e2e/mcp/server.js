// Starts `utf mcp` on a free loopback port.
const { spawn } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const { once } = require("node:events");
const { createInterface } = require("node:readline");

exports.serveHttp = async (project) => {
  const token = randomUUID();
  const server = spawn("utf", ["mcp", "--transport", "http", "--port", "0", "--root", project], {
    env: { ...process.env, UTF_TOKEN: token },
    stdio: ["ignore", "inherit", "pipe"],
  });
  process.on("exit", () => server.kill());
  const [greeting] = await once(createInterface(server.stderr), "line");
  return { origin: greeting.match(/http:\/\/[^/]+/)[0], headers: { authorization: `Bearer ${token}` } };
};

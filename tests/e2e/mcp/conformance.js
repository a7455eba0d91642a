// Runs one scenario. The suite cannot send a token, so a proxy adds it and changes nothing else.
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const http = require("node:http");
const { serveHttp } = require("./server");

async function main(scenario, project) {
  const { origin, headers } = await serveHttp(project);
  const proxy = http.createServer((request, response) => {
    const options = { method: request.method, headers: { ...request.headers, ...headers } };
    const onward = http.request(origin + request.url, options, (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.pipe(response);
    });
    request.pipe(onward);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${proxy.address().port}/mcp`;
  const suite = spawn("conformance", ["server", "--url", url, "--scenario", scenario], { stdio: "inherit" });
  const [code] = await once(suite, "exit");
  process.exit(code ?? 1);
}

main(...process.argv.slice(2));

// A chat model that gives the answers in a file, in order, and notes there what it was asked.
const fs = require("node:fs");
const { setTimeout: pause } = require("node:timers/promises");
const vscode = require("vscode");

const textOf = (part) => part.value ?? part.content?.map(textOf).join("") ?? "";

async function respond(_model, messages, options, progress) {
  const script = JSON.parse(fs.readFileSync(process.env.UTF_E2E_SCRIPT, "utf8"));
  const answer = script.answers[script.asked.length];
  script.asked.push({ text: messages.map(textOf).join("\n"), tools: options.tools?.map((tool) => tool.name) });
  fs.writeFileSync(process.env.UTF_E2E_SCRIPT, JSON.stringify(script));
  if (answer === undefined) throw new Error("the script has no more answers");
  progress.report(
    answer.tool
      ? new vscode.LanguageModelToolCallPart("call", answer.tool, answer.input)
      : new vscode.LanguageModelTextPart(answer),
  );
}

/** Stands in for a language's own extension. VS Code prefers the later of two equal providers, so utf restarts last. */
async function compareTokens() {
  const count = async () => {
    const { uri, lineCount } = vscode.window.activeTextEditor.document;
    const whole = new vscode.Range(0, 0, lineCount, 0);
    const tokens = await vscode.commands.executeCommand("vscode.provideDocumentRangeSemanticTokens", uri, whole);
    return (tokens?.data.length ?? 0) / 5;
  };
  const rival = vscode.languages.registerDocumentRangeSemanticTokensProvider(
    "python",
    { provideDocumentRangeSemanticTokens: () => new vscode.SemanticTokens(Uint32Array.of(0, 0, 6, 0, 0)) },
    new vscode.SemanticTokensLegend(["keyword"]),
  );
  await vscode.commands.executeCommand("utf.restart");
  await pause(3000);
  const beside = await count();
  rival.dispose();
  vscode.window.showWarningMessage(`alone: ${await count()} tokens; beside a rival: ${beside} tokens`);
}

exports.activate = () => {
  vscode.commands.registerCommand("scripted.tokens", compareTokens);
  const model = {
    id: "scripted",
    name: "Scripted",
    family: "scripted",
    version: "1",
    maxInputTokens: 1e5,
    maxOutputTokens: 1e4,
  };
  vscode.lm.registerLanguageModelChatProvider("scripted", {
    // `isUserSelectable` is a proposed field, without which Chat finds no model.
    provideLanguageModelChatInformation: () => [
      { ...model, capabilities: { toolCalling: true }, isUserSelectable: true },
    ],
    provideLanguageModelChatResponse: respond,
    provideTokenCount: async () => 1,
  });
  // Not awaited, since it waits for this activation.
  vscode.lm.selectChatModels({ vendor: "scripted" });
};

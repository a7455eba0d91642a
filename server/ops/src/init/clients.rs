//! Where each MCP client keeps its servers, instructions and prompts.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use jsonc_parser::json;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::guidance::{INSTRUCTIONS, PROMPTS};

const PURPOSE: &str = "How to write tests that pass utf";

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Client {
    Claude,
    Cursor,
    Vscode,
    Windsurf,
}

impl Client {
    pub(super) fn configuration(self, root: &Path) -> Result<PathBuf> {
        Ok(match self {
            Self::Claude => root.join(".mcp.json"),
            Self::Cursor => root.join(".cursor/mcp.json"),
            Self::Vscode => root.join(".vscode/mcp.json"),
            // It has no file for one project.
            Self::Windsurf => {
                std::env::home_dir().context("there is no home folder")?.join(".codeium/windsurf/mcp_config.json")
            }
        })
    }

    /// The configuration with utf in it. Comments, layout, other servers and the entry's own `env` stay.
    pub(super) fn with_entry(self, configuration: &str, force: bool) -> Result<String> {
        let document = CstRootNode::parse(configuration, &Default::default())?;
        let list = if self == Self::Vscode { "servers" } else { "mcpServers" };
        let top = document.object_value_or_create().context("it holds no object")?;
        let servers = top.object_value_or_create(list).with_context(|| format!("`{list}` is no object"))?;
        let is_remote = |entry: CstObject| entry.get("url").or_else(|| entry.get("serverUrl")).is_some();
        if servers.object_value("utf").is_some_and(is_remote) {
            ensure!(force, "its `utf` is a remote server; pass --force to replace that");
            set(&servers, "utf", json!({}));
        }
        let entry = servers.object_value_or_set("utf");
        if self == Self::Vscode {
            set(&entry, "type", json!("stdio"));
        }
        set(&entry, "command", json!("utf"));
        set(&entry, "args", json!(["mcp"]));
        if matches!(self, Self::Cursor | Self::Vscode) {
            let environment = entry.object_value_or_set("env");
            if environment.get("UTF_PROJECT_DIR").is_none() {
                environment.append("UTF_PROJECT_DIR", json!("${workspaceFolder}"));
            }
        }
        Ok(document.to_string())
    }

    /// Each file's path from the root, and its text.
    pub(super) fn guidance(self) -> Vec<(String, String)> {
        let (rules, when, prompts, ending) = match self {
            Self::Claude => (".claude/rules/utf.md", "", ".claude/commands", "md"),
            Self::Cursor => (".cursor/rules/utf.mdc", "alwaysApply: true\n", ".cursor/commands", "md"),
            Self::Vscode => {
                (".github/instructions/utf.instructions.md", "applyTo: '**'\n", ".github/prompts", "prompt.md")
            }
            Self::Windsurf => (".windsurf/rules/utf.md", "trigger: always_on\n", ".windsurf/workflows", "md"),
        };
        let page =
            |purpose: &str, more: &str, text: &str| format!("---\ndescription: '{purpose}'\n{more}---\n\n{text}");
        let prompts = PROMPTS.iter().map(|prompt| {
            (
                format!("{prompts}/utf-{}.{ending}", prompt.name.replace('_', "-")),
                page(prompt.description, "", prompt.text),
            )
        });
        [(rules.to_owned(), page(PURPOSE, when, INSTRUCTIONS))].into_iter().chain(prompts).collect()
    }
}

fn set(object: &CstObject, key: &str, value: CstInputValue) {
    match object.get(key) {
        Some(property) => property.set_value(value),
        None => _ = object.append(key, value),
    }
}

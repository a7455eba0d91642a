//! Finds a JavaScript runner among a project's packages. `npx` is never used, since it may download one.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::{Tool, missing, on_path};
use crate::framework::text_of;
use crate::{Framework, Runner};

fn manifest(folder: &Path) -> Value {
    serde_json::from_str(&text_of(&folder.join("package.json"))).unwrap_or_default()
}

pub fn manager(runner: &Runner) -> &'static str {
    const LOCKS: [(&str, &str); 5] = [
        ("pnpm-lock.yaml", "pnpm"),
        ("yarn.lock", "yarn"),
        ("bun.lock", "bun"),
        ("bun.lockb", "bun"),
        ("package-lock.json", "npm"),
    ];
    let of_folder = |folder: &Path| {
        let manifest = manifest(folder);
        let named = manifest["packageManager"].as_str().and_then(|name| name.split('@').next());
        let by_name = LOCKS.iter().find(|(_, manager)| named == Some(manager));
        by_name.or_else(|| LOCKS.iter().find(|(lock, _)| folder.join(lock).exists())).map(|(_, manager)| *manager)
    };
    runner.upwards().find_map(of_folder).unwrap_or("npm")
}

/// The part of the `test` script that the runner cannot do without.
#[derive(Default)]
pub struct Script {
    pub environment: Vec<(String, String)>,
    pub config: Option<String>,
    node_options: Vec<OsString>,
    is_react_scripts: bool,
}

impl Script {
    pub fn node_arguments(&self) -> Vec<&str> {
        self.node_options.iter().filter_map(|option| option.to_str()).collect()
    }

    pub fn of(runner: &Runner) -> Self {
        let manifest = manifest(&runner.tools_near);
        let words = manifest["scripts"]["test"].as_str().and_then(shlex::split).unwrap_or_default();
        let is_runner = |word: &String| {
            let name = word.rsplit('/').next().unwrap_or(word).trim_end_matches(".js");
            name == runner.framework.name() || (name == "react-scripts" && runner.framework == Framework::Jest)
        };
        let mut commands = words.split(|word| ["&&", "||", ";", "|"].contains(&word.as_str()));
        let halves = commands.find_map(|words| Some(words.split_at(words.iter().position(is_runner)?)));
        let Some((before, after)) = halves else { return Self::default() };
        let assigned = before.iter().filter_map(|word| word.split_once('='));
        let assigned = assigned.filter(|(name, value)| !name.starts_with('-') && !value.contains('$'));
        let apart = after.windows(2).find(|pair| pair[0] == "--config" || pair[0] == "-c").map(|pair| pair[1].as_str());
        Self {
            environment: assigned.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            config: apart.or_else(|| after.iter().find_map(|word| word.strip_prefix("--config="))).map(str::to_owned),
            node_options: before.iter().filter(|word| word.starts_with("--experimental")).map(Into::into).collect(),
            is_react_scripts: after[0] == "react-scripts",
        }
    }
}

/// The folder of an installed package.
pub fn package(runner: &Runner, name: &str) -> Option<PathBuf> {
    let mut folders = runner.tools_near.ancestors().map(|folder| folder.join("node_modules").join(name));
    folders.find(|folder| folder.join("package.json").is_file())
}

/// The script behind one of an installed package's commands.
pub fn program(runner: &Runner, package_name: &str, name: &str) -> Option<PathBuf> {
    let folder = package(runner, package_name)?;
    let programs = manifest(&folder)["bin"].take();
    Some(folder.join(programs.as_str().or(programs[name].as_str())?))
}

pub fn tool(runner: &Runner) -> Result<Tool> {
    let script = Script::of(runner);
    let (package, name, command) = match runner.framework {
        Framework::Playwright => ("@playwright/test", "playwright", Some("test")),
        Framework::Vitest => ("vitest", "vitest", Some("run")),
        _ if script.is_react_scripts => ("react-scripts", "react-scripts", Some("test")),
        _ => ("jest", "jest", None),
    };
    let entry = program(runner, package, name);
    let (program, mut arguments) = if let Some(entry) = entry {
        let node = on_path("node").ok_or_else(|| missing(format!("{name} needs Node.js, which is not on PATH")))?;
        (node, [script.node_options, vec![entry.into()]].concat())
    } else if let Some(yarn) = runner.nearest(".pnp.cjs").and_then(|_| on_path("yarn")) {
        (yarn, ["run", "--binaries-only", name].map(Into::into).into())
    } else {
        let remedy = format!("add {package} to package.json if it is not there, and run `{} install`", manager(runner));
        let absent = || missing(format!("{name} is not installed for {}; {remedy}", runner.tools_near.display()));
        (on_path(name).ok_or_else(absent)?, Vec::new())
    };
    arguments.extend(command.map(Into::into));
    Ok(Tool { program, arguments })
}

//! What Maven and Gradle share.

use std::path::PathBuf;

use anyhow::Result;

use super::{Tool, tool_on_path};
use crate::framework::text_of;
use crate::{Chosen, Runner};

pub struct Wrapper {
    pub script: &'static str,
    pub windows_script: &'static str,
    pub properties: &'static str,
    /// The variable that names where it keeps what it has downloaded, and that folder's usual name.
    pub home: (&'static str, &'static str),
}

/// The project's wrapper, unless that would first download its distribution. Otherwise the tool on `PATH`.
pub fn tool(runner: &Runner, name: &str, wrapper: &Wrapper, allows_downloads: bool) -> Result<Tool> {
    let script = if cfg!(windows) { wrapper.windows_script } else { wrapper.script };
    let Some(program) = runner.nearest(script) else { return tool_on_path(name, "install it, with a JDK") };
    let properties = text_of(&program.with_file_name(wrapper.properties));
    let address = properties.lines().find(|line| line.starts_with("distributionUrl")).unwrap_or_default();
    let archive = address.trim().rsplit('/').next().unwrap_or_default().trim_end_matches(".zip");
    let home = std::env::var_os(wrapper.home.0).map(PathBuf::from);
    let kept =
        home.or_else(|| Some(std::env::home_dir()?.join(wrapper.home.1))).unwrap_or_default().join("wrapper/dists");
    let is_there =
        !archive.is_empty() && [archive, archive.trim_end_matches("-bin")].iter().any(|it| kept.join(it).is_dir());
    if is_there || allows_downloads {
        return Ok(Tool { program, arguments: Vec::new() });
    }
    tool_on_path(name, &format!("run `./{script} --version` once, which downloads it"))
}

/// Each as `shop.CartTest` or `shop.CartTest$Empty#total`.
pub fn selectors(chosen: &[Chosen]) -> Vec<String> {
    let mut selectors = Vec::new();
    for file in chosen {
        for test in &file.tests {
            let package = test.package.as_ref().map(|package| format!("{package}.")).unwrap_or_default();
            match test.suite.first().filter(|_| file.is_whole) {
                Some(outer) => selectors.extend([format!("{package}{outer}"), format!("{package}{outer}$*")]),
                None => selectors.push(format!("{package}{}#{}", test.suite.join("$"), test.name)),
            }
        }
        // All its tests may be inherited.
        let class = file.path.file_stem().filter(|_| file.is_whole && file.tests.is_empty());
        selectors.extend(class.map(|class| class.to_string_lossy().into_owned()));
        selectors.extend(file.cases.iter().cloned());
    }
    selectors.sort_unstable();
    selectors.dedup();
    selectors
}

/// Neither tool can choose one case of a parameterized method.
pub fn selector(class: &str, case: &str) -> String {
    let method = case.split(['(', '[', '{']).next().unwrap_or_default();
    let is_method = method.starts_with(|first: char| !first.is_ascii_digit())
        && method.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
        && !["initializationError", "executionError", "classMethod"].contains(&method);
    if is_method { format!("{class}#{method}") } else { class.to_owned() }
}

/// The classes without their package, and the case if it is known.
pub fn titles(class: &str, case: &str) -> Vec<String> {
    let classes = class.rsplit('.').next().unwrap_or(class).split('$');
    classes.chain([case.trim_end_matches("()")]).filter(|title| !title.is_empty()).map(str::to_owned).collect()
}

//! The operations by name, with JSON in and out: what the MCP server and the editor's commands serve.

mod arguments;
mod schema;
mod tools;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context as _, Result, bail, ensure};
use serde_json::{Map, Value, json};
use utf_engine::words::{listed, nearest};

use crate::{Context, Effect, Operation, Outcome, Progress};

pub type Object = Map<String, Value>;

pub struct Tool {
    pub name: &'static str,
    pub toolset: &'static str,
    pub description: &'static str,
    pub effect: Effect,
    /// Arguments of the systems that utf replaces, which are accepted and have no effect.
    ignored: &'static [&'static str],
    /// What a caller of those systems expects beside `error`.
    on_error: fn() -> Value,
    input: fn() -> Object,
    output: fn() -> Object,
    run: fn(Object, Context<'_>, &Catalogue) -> Result<Answer>,
}

pub struct Answer {
    pub value: Value,
    /// A page that the caller asked to have opened in a browser.
    pub page_to_open: Option<String>,
}

/// Where and for whom a call runs.
pub struct Caller<'a> {
    pub working_dir: &'a Path,
    /// The root for a call that names none.
    pub project_dir: Option<&'a Path>,
    /// As [`Context::allowed`].
    pub allowed: Option<&'a [PathBuf]>,
    /// The `limit` of a call that gives none.
    pub limit: Option<usize>,
    pub progress: &'a dyn Progress,
}

pub struct Catalogue {
    pub tools: Vec<Tool>,
    started: Instant,
}

impl Tool {
    fn of<O: Operation>(toolset: &'static str, name: &'static str, description: &'static str) -> Self {
        Self {
            name,
            toolset,
            description,
            effect: O::EFFECT,
            ignored: &[],
            on_error: || json!({}),
            input: schema::of_input::<O>,
            output: schema::of_output::<O::Output>,
            run: |arguments, context, _| {
                let operation: O =
                    serde_path_to_error::deserialize(Value::Object(arguments)).context("bad arguments")?;
                let outcome = context.at_root().run(operation)?;
                Ok(Answer { value: serde_json::to_value(&outcome)?, page_to_open: outcome.page_to_open() })
            },
        }
    }

    fn ignoring(self, ignored: &'static [&'static str]) -> Self {
        Self { ignored, ..self }
    }

    fn failing_with(self, on_error: fn() -> Value) -> Self {
        Self { on_error, ..self }
    }

    pub fn input_schema(&self) -> Object {
        let mut schema = (self.input)();
        let properties = schema.entry("properties").or_insert_with(|| json!({}));
        properties["project_dir"] = json!({"type": "string"});
        self.ignored.iter().for_each(|name| properties[name] = json!({"type": "string", "deprecated": true}));
        schema
    }

    pub fn output_schema(&self) -> Object {
        (self.output)()
    }

    /// The result of a call that failed.
    pub fn failure(&self, error: &anyhow::Error) -> Value {
        let mut failure = json!({"error": format!("{error:#}")});
        for (key, value) in (self.on_error)().as_object().into_iter().flatten() {
            failure[key] = value.clone();
        }
        failure
    }
}

impl Catalogue {
    /// With no toolset named, all of them.
    pub fn new(toolsets: &[String]) -> Result<Self> {
        let mut tools = tools::all();
        let mut known: Vec<&str> = tools.iter().map(|tool| tool.toolset).filter(|set| *set != tools::ALWAYS).collect();
        known.dedup();
        for name in toolsets {
            ensure!(
                known.contains(&name.as_str()),
                "there is no toolset `{name}`; choose from {}",
                listed(&known, "and")
            );
        }
        let is_named = |tool: &Tool| toolsets.iter().any(|name| name == tool.toolset);
        tools.retain(|tool| toolsets.is_empty() || tool.toolset == tools::ALWAYS || is_named(tool));
        Ok(Self { tools, started: Instant::now() })
    }

    pub fn tool(&self, name: &str) -> Result<&Tool> {
        if let Some(tool) = self.tools.iter().find(|tool| tool.name == name) {
            return Ok(tool);
        }
        match tools::all().iter().find(|tool| tool.name == name) {
            Some(tool) => bail!("{name} is in the toolset `{}`, which this server was started without", tool.toolset),
            None => {
                let near = nearest(name, self.tools.iter().map(|tool| tool.name), usize::MAX);
                bail!("there is no tool `{name}`; the nearest is {}", near[0])
            }
        }
    }

    /// Relative paths, given and shown, start at the project root.
    pub fn call(&self, tool: &Tool, given: Object, caller: &Caller<'_>) -> Result<Answer> {
        let mut arguments = arguments::normalised(given, &tool.input_schema(), caller.limit)?;
        tool.ignored.iter().for_each(|name| _ = arguments.remove(*name));
        let project_dir = arguments.remove("project_dir");
        let project_dir = project_dir.as_ref().map(|folder| folder.as_str().context("project_dir is a folder's path"));
        (tool.run)(arguments, caller.context(project_dir.transpose()?.map(Path::new))?, self)
    }
}

impl<'a> Caller<'a> {
    pub fn context(&self, project_dir: Option<&Path>) -> Result<Context<'a>> {
        let project_dir = project_dir.filter(|folder| !folder.as_os_str().is_empty());
        // Before anything is opened, so that an error does not tell what exists outside.
        project_dir
            .map(|folder| crate::operation::confine(&self.working_dir.join(folder), self.allowed))
            .transpose()?;
        let context = Context::new(self.working_dir, project_dir.or(self.project_dir), self.progress)?;
        let context = Context { allowed: self.allowed, ..context };
        context.confine(&context.root)?;
        Ok(context)
    }
}

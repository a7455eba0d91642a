//! Acceptance criteria: a plain list in JSON or YAML, or whatever the requirement readers take.

use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};
use rustc_hash::FxHashMap;
use serde_json::Value;
use utf_design::package::{Criterion, Diagnostic, Fault, Members, one_line};
use utf_engine::Library;
use utf_engine::contract::RequirementPattern;
use utf_engine::words::counted;

use crate::Context;
use crate::design::document;
use crate::design::source::ending_of;
use crate::project::Project;
use crate::requirements::{RequirementFiles, has_known_format};
use crate::text_file::TextFile;
use crate::yaml::Yaml;

const ID: &[&str] = &["id", "ac_id", "criterion_id", "requirement_id", "key"];
const LIST: &[&str] = &["criteria", "acceptance_criteria", "requirements"];
const TITLE: &[&str] = &["title", "name", "summary"];
const WORDING: &[&str] = &["description", "text", "criterion", "statement", "requirement", "details"];

#[derive(Default)]
pub(super) struct Criteria {
    /// Where they were read, for messages.
    pub source: String,
    pub title: Option<String>,
    /// Each ID once.
    pub list: Vec<Criterion>,
    repeated: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    /// Those of a package that was saved earlier.
    pub test_cases: Option<Vec<Value>>,
}

impl Criteria {
    pub fn read(
        items: Option<&[Value]>,
        path: Option<&Path>,
        project: &Project,
        context: &Context<'_>,
    ) -> Result<Self> {
        let pattern = &project.settings.compiled.options.requirement_pattern;
        let mut criteria = match (items, path) {
            (Some(_), Some(_)) => bail!("give criteria or criteria_path, not both"),
            // An agent may pass a whole document, whose criteria must not count as one.
            (Some([Value::String(text)]), None) if text.trim().contains('\n') && pattern.find(text).len() > 1 => {
                Self::of_text(text, "criteria.md", pattern)?
            }
            (Some(items), None) if is_plain(items, pattern) => Self::of_list(items, "criteria", project, context)?,
            (Some(items), None) => Self::of_text(&serde_json::to_string_pretty(items)?, "criteria.json", pattern)?,
            (None, Some(path)) => Self::of_file(path, project, context)?,
            (None, None) => Self::of_requirements(&project.requirement_files(), "the project's requirement files"),
        };
        let bare = criteria.list.iter().filter(|criterion| criterion.description.is_empty());
        criteria.diagnostics.extend(bare.map(|it| Fault::EmptyCriterion.saying(format!("{} has no text", it.id))));
        if let Some(odd) = criteria.list.iter().find(|criterion| !pattern.is_id(&criterion.id)) {
            let (id, wanted) = (&odd.id, pattern.describe());
            let setting = "traceability.requirement_id_pattern";
            context.progress.warn(&format!("a contract cannot cite {id}, which is not {wanted}; see {setting}"));
        }
        Ok(criteria)
    }

    pub fn ids_with_repeats(&self) -> Vec<String> {
        self.list.iter().map(|criterion| &criterion.id).chain(&self.repeated).cloned().collect()
    }

    fn of_file(path: &Path, project: &Project, context: &Context<'_>) -> Result<Self> {
        let (name, pattern) = (path.display().to_string(), &project.settings.compiled.options.requirement_pattern);
        let text = TextFile::read(&context.existing(path)?).with_context(|| format!("cannot read {name}"))?.text;
        let ending = ending_of(path);
        let is_yaml = matches!(ending.as_str(), "yaml" | "yml");
        let tree: Value = match ending.as_str() {
            "json" => serde_json::from_str(&text).with_context(|| format!("{name} is not valid JSON"))?,
            _ if is_yaml => Yaml::parse_with_repeats(&text, &name)?.to_json(),
            _ if has_known_format(&name) => Value::Null,
            _ => serde_json::from_str(&text).unwrap_or_default(),
        };
        let members = Members::of(&tree).ok();
        let member = |names| members.and_then(|members| members.get(names));
        let items = match member(LIST) {
            // A file may have several of these lists, and each counts.
            Some(Value::Array(_)) => {
                Some(LIST.chunks(1).filter_map(|key| member(key)?.as_array()).flatten().cloned().collect())
            }
            _ => tree.as_array().cloned(),
        };
        let criteria = match items.filter(|items: &Vec<Value>| is_plain(items, pattern)) {
            Some(items) => {
                // The tree keeps only the last of a repeated key, so a forgotten dash would lose a criterion.
                let read = if is_yaml { document::yaml } else { document::json };
                read(&text, &name)?.require_distinct_keys()?;
                Self::of_list(&items, &name, project, context)?
            }
            None => Self::of_text(&text, &name, pattern)?,
        };
        let test_cases = member(&["test_cases"]).map(|cases| cases.as_array().cloned());
        let test_cases = test_cases.map(|cases| cases.with_context(|| format!("{name}: `test_cases` is not a list")));
        let stem = path.file_stem().and_then(|stem| stem.to_str());
        let title = member(TITLE).and_then(Value::as_str).or(stem).map(one_line);
        Ok(Self { title, test_cases: test_cases.transpose()?, ..criteria })
    }

    fn of_text(text: &str, name: &str, pattern: &RequirementPattern) -> Result<Self> {
        let read = RequirementFiles::of_texts([(Ok(text.into()), name.to_owned())], pattern);
        ensure!(!read.requirements.is_incomplete, "{}", read.problems().map(|(_, it)| it).collect::<String>());
        Ok(Self::of_requirements(&read, name))
    }

    fn of_requirements(read: &RequirementFiles, source: &str) -> Self {
        let mut all: Vec<_> = read.requirements.all().iter().collect();
        all.sort_by_key(|requirement| &requirement.place);
        let list =
            all.iter().map(|it| Criterion { id: it.id.clone(), description: it.text.clone(), ..Default::default() });
        let fault = |is_repeat| if is_repeat { Fault::DuplicateCriterion } else { Fault::UnreadableCriteria };
        Self {
            source: source.to_owned(),
            list: list.collect(),
            repeated: read.repeated.clone(),
            diagnostics: read.problems().map(|(is_repeat, message)| fault(is_repeat).saying(message)).collect(),
            ..Self::default()
        }
    }

    /// Every item is a criterion, whatever its ID looks like, so that none can be lost on the way to the gate.
    fn of_list(items: &[Value], source: &str, project: &Project, context: &Context<'_>) -> Result<Self> {
        let (pattern, defined) = (&project.settings.compiled.options.requirement_pattern, project.requirements());
        let read = |(item, number)| criterion(item, pattern).with_context(|| format!("{source}: criterion {number}"));
        let mut all = items.iter().zip(1..).map(read).collect::<Result<Vec<_>>>()?;
        if let Some(position) = all.iter().position(|criterion| criterion.id.is_empty()) {
            let have_none = all.iter().all(|criterion| criterion.id.is_empty());
            ensure!(have_none, "{source}: criterion {} has no id, though others have one", position + 1);
            let free = (1..).map(|number| format!("AC-{number}")).filter(|id| defined.get(id).is_none());
            all.iter_mut().zip(free).for_each(|(criterion, id)| criterion.id = id);
            let (count, first) = (counted(all.len(), "ID"), &all[0].id);
            context.progress.warn(&format!("{source} has no IDs, so {count} from {first} on went by position"));
        }
        let (mut criteria, mut numbers) = (Self { source: source.to_owned(), ..Self::default() }, FxHashMap::default());
        for (mut criterion, number) in all.into_iter().zip(1..) {
            if let Some(known) = defined.get(&criterion.id).filter(|_| criterion.description.is_empty()) {
                criterion.description.clone_from(&known.text);
            }
            match *numbers.entry(criterion.id.clone()).or_insert(number) {
                first if first == number => criteria.list.push(criterion),
                first => {
                    let message = format!("{source}: criteria {first} and {number} are both {}", criterion.id);
                    criteria.diagnostics.push(Fault::DuplicateCriterion.saying(message));
                    criteria.repeated.push(criterion.id);
                }
            }
        }
        Ok(criteria)
    }
}

/// Not a tree, such as stories that hold their criteria, a tracker's export, or objects that are keyed by ID.
fn is_plain(items: &[Value], pattern: &RequirementPattern) -> bool {
    let is_tree = |members: Members<'_>| {
        members.get(&["criteria", "acceptance_criteria", "fields"]).is_some()
            || members.0.keys().any(|key| pattern.is_id(key))
            || members
                .0
                .values()
                .filter_map(Value::as_array)
                .flatten()
                .flat_map(Members::of)
                .any(|inner| inner.text(ID).is_ok_and(|id| pattern.is_id(&id)))
    };
    !items.iter().flat_map(Members::of).any(is_tree)
}

pub(super) fn criterion(item: &Value, pattern: &RequirementPattern) -> Result<Criterion> {
    if let Some(line) = item.as_str().map(one_line) {
        let (first, rest) = line.split_once([' ', ':']).unwrap_or((&line, ""));
        let (id, description) = match pattern.find(first)[..] {
            [id] => (id, rest.trim_start_matches([':', ' ']).trim_start_matches("- ")),
            _ => ("", line.as_str()),
        };
        return Ok(Criterion { id: id.to_owned(), description: description.to_owned(), ..Criterion::default() });
    }
    let members = Members::of(item).context("write an object with `id` and `description`, or a line of text")?;
    let title = members.text(TITLE)?;
    let mut parts = members.texts(WORDING)?;
    for keyword in ["Given", "When", "Then"] {
        let steps = members.texts(&[keyword])?;
        parts.extend((!steps.is_empty()).then(|| format!("{keyword} {}", steps.join(" And "))));
    }
    let (title, description) = if parts.is_empty() { (String::new(), title) } else { (title, parts.join(" ")) };
    Ok(Criterion { id: members.text(ID)?, title, description, tags: members.texts(&["tags"])? })
}

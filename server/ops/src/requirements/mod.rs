//! Reads a project's requirements from Markdown, text, CSV, YAML, JSON and Gherkin.

mod feature;
mod headings;
mod overlooked;
mod prose;
mod sources;
mod table;
mod tree;

use std::sync::Arc;

use anyhow::Result;
use line_index::LineIndex;
use utf_engine::contract::RequirementPattern;
use utf_engine::rules::{Rule, duplicate_requirement, unreadable_file};
use utf_engine::{Finding, Place, Requirement, Requirements, position};
use utf_model::Span;

pub use sources::{Sources, is_source};

use crate::project::{Judged, Project};

/// An ID at a place where it may be being defined.
#[derive(Debug)]
struct Definition {
    id: String,
    text: String,
    /// The ID stands at or after this offset.
    offset: usize,
    /// It might be a mere mention, so it counts only if nothing else defines the ID, and is never a duplicate.
    is_tentative: bool,
}

#[derive(Default)]
pub struct RequirementFiles {
    pub requirements: Arc<Requirements>,
    pub files: Vec<RequirementFile>,
    pub warnings: Vec<String>,
    /// The ID of each second definition.
    pub repeated: Vec<String>,
}

pub struct RequirementFile {
    pub path: String,
    lines: Option<Arc<LineIndex>>,
    findings: Vec<Finding>,
}

impl RequirementFile {
    pub fn lines(&self) -> Option<&LineIndex> {
        self.lines.as_deref()
    }

    pub fn is_sound(&self) -> bool {
        self.findings.is_empty()
    }

    pub fn judged(&self) -> Judged {
        Judged { other_lines: self.lines.clone(), ..Judged::without_outline(self.path.clone(), self.findings.clone()) }
    }
}

impl RequirementFiles {
    pub fn read(project: &Project) -> Self {
        let (paths, warnings) = project.settings.compiled.requirement_sources.list(project);
        let pattern = &project.settings.compiled.options.requirement_pattern;
        let mut readable = Vec::new();
        let texts = paths.into_iter().map(|path| {
            let text = project.text(&path).inspect(|text| readable.push((text.clone(), path.clone())));
            (text.map_err(anyhow::Error::from), path)
        });
        let mut read = Self::of_texts(texts, pattern);
        let is_pattern_chosen = project.settings.values.traceability.requirement_id_pattern.is_some();
        let search = overlooked::Search { defined: &read.requirements, pattern, is_pattern_chosen };
        // While a file is unread, what is defined is not known.
        readable.retain(|_| !read.requirements.is_incomplete);
        let overlooked: Vec<String> = readable.iter().flat_map(|(text, path)| search.warnings(path, text)).collect();
        read.warnings.extend(warnings.into_iter().chain(overlooked));
        read
    }

    /// Requirements that are given as Markdown or plain lines, and are in no file.
    pub fn in_text(text: &str, pattern: &RequirementPattern) -> Arc<Requirements> {
        let requirements = Self::of_texts([(Ok(text.into()), "requirements.txt".to_owned())], pattern).requirements;
        let mut all = Arc::try_unwrap(requirements).unwrap_or_default();
        // In free text, an ID in mid-sentence is meant too.
        for (line, number) in text.lines().zip(1..) {
            for id in pattern.find(line) {
                let place = Place { file: String::new(), line: number };
                all.define(Requirement { id: id.to_owned(), text: plain(line), place, span: Span::of_slice(text, id) })
                    .ok();
            }
        }
        Arc::new(all)
    }

    /// Each finding with its place, and whether it is a second definition and not a file that could not be read.
    pub(crate) fn problems(&self) -> impl Iterator<Item = (bool, String)> {
        self.files.iter().flat_map(|file| {
            file.findings.iter().map(move |finding| {
                let line = file.lines().map(|lines| format!(":{}", position(lines, finding.span.start).0));
                let message = format!("{}{}: {}", file.path, line.unwrap_or_default(), finding.message);
                (finding.rule == Rule::DuplicateRequirement, message)
            })
        })
    }

    pub fn of_texts(texts: impl IntoIterator<Item = (Result<Arc<str>>, String)>, pattern: &RequirementPattern) -> Self {
        let (mut read, mut requirements, mut tentative) = (Self::default(), Requirements::default(), Vec::new());
        for (text, path) in texts {
            let mut file = RequirementFile { path, lines: None, findings: Vec::new() };
            match text.and_then(|text| Ok((definitions(&file.path, &text, pattern)?, text))) {
                Err(error) => {
                    requirements.is_incomplete = true;
                    file.findings.push(unreadable_file::finding(Span::default(), &format_args!("{error:#}")));
                }
                Ok((definitions, text)) => {
                    let lines = file.lines.insert(Arc::new(LineIndex::new(&text)));
                    if definitions.is_empty() && Format::of(&file.path) == Some(Format::Table) {
                        read.warnings.push(format!(
                            "{}: no column holds {}; see traceability.requirement_id_pattern",
                            file.path,
                            pattern.describe()
                        ));
                    }
                    for Definition { id, text: wording, offset, is_tentative } in definitions {
                        let span = span_of(&id, &text, offset);
                        let place = Place { file: file.path.clone(), line: position(lines, span.start).0 };
                        let requirement = Requirement { id, text: plain(&wording), place, span };
                        if is_tentative {
                            tentative.push(requirement);
                        } else if let Err(first) = requirements.define(requirement) {
                            read.repeated.push(first.id.clone());
                            file.findings.push(duplicate_requirement::finding(span, first));
                        }
                    }
                }
            }
            read.files.push(file);
        }
        // All that is said under an ID is its text, as when several scenarios have its tag.
        let mut merged: Vec<Requirement> = Vec::new();
        let mut positions = rustc_hash::FxHashMap::default();
        for requirement in tentative {
            match *positions.entry(requirement.id.clone()).or_insert(merged.len()) {
                at if at < merged.len() => merged[at].text.extend([" ", &requirement.text]),
                _ => merged.push(requirement),
            }
        }
        for requirement in merged {
            requirements.define(Requirement { text: plain(&requirement.text), ..requirement }).ok();
        }
        Self { requirements: Arc::new(requirements), ..read }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Markdown,
    Text,
    Table,
    Tree,
    Gherkin,
}

impl Format {
    fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "md" | "markdown" | "mdx" => Self::Markdown,
            "txt" | "text" | "rst" | "adoc" => Self::Text,
            "csv" | "tsv" => Self::Table,
            "yaml" | "yml" | "json" => Self::Tree,
            "feature" => Self::Gherkin,
            _ => return None,
        })
    }
}

/// Whether a file of this name could define requirements, if the settings named it.
pub fn has_known_format(path: &str) -> bool {
    Format::of(path).is_some()
}

fn definitions(path: &str, text: &str, pattern: &RequirementPattern) -> Result<Vec<Definition>> {
    match Format::of(path).unwrap_or(Format::Text) {
        Format::Markdown => Ok(prose::in_markdown(text, pattern)),
        Format::Text => Ok(prose::in_plain_text(text, pattern)),
        Format::Table => table::in_csv(text, pattern),
        Format::Tree => tree::in_yaml(text, path, pattern),
        Format::Gherkin => feature::in_gherkin(text, pattern),
    }
}

/// The first place from `offset` on that has this ID, and not a longer one.
fn span_of(id: &str, text: &str, offset: usize) -> Span {
    let rest = text.get(offset..).unwrap_or_default();
    let whole = rest
        .match_indices(id)
        .find(|(at, _)| !rest[at + id.len()..].starts_with(|it: char| it.is_ascii_alphanumeric()));
    whole.map_or_else(Span::default, |(_, found)| Span::of_slice(text, found))
}

/// Rewrapping a requirement does not change it.
fn plain(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests;

//! Which files define requirements.

use anyhow::Result;
use globset::{GlobBuilder, GlobSet};
use ignore::WalkBuilder;

use super::Format;
use crate::project::{Project, relative};

const USUAL: [&str; 3] = ["requirements.md", "docs/requirements", ".utf/requirements"];
const OFFICE: [&str; 6] = [".xlsx", ".xls", ".ods", ".docx", ".doc", ".odt"];

pub struct Sources {
    patterns: Vec<Pattern>,
    are_configured: bool,
}

struct Pattern {
    written: String,
    /// Matches the pattern itself, and all that is under it.
    globs: GlobSet,
}

pub fn is_source(project: &Project, path: &str) -> bool {
    Format::of(path).is_some()
        && project.settings.compiled.requirement_sources.patterns.iter().any(|pattern| pattern.globs.is_match(path))
}

impl Sources {
    pub fn new(configured: &[String]) -> Result<Self> {
        let usual = USUAL.map(str::to_owned);
        let compile = |written: &String| {
            let written = written.replace('\\', "/").trim_start_matches("./").trim_end_matches('/').to_owned();
            let glob = |pattern: &str| GlobBuilder::new(pattern).literal_separator(true).case_insensitive(true).build();
            Ok(Pattern { globs: GlobSet::new([glob(&written)?, glob(&format!("{written}/**"))?])?, written })
        };
        let patterns =
            if configured.is_empty() { &usual[..] } else { configured }.iter().map(compile).collect::<Result<_>>()?;
        Ok(Self { patterns, are_configured: !configured.is_empty() })
    }

    /// The files in order, and warnings about what is not read.
    pub(super) fn list(&self, project: &Project) -> (Vec<String>, Vec<String>) {
        let root = &project.root;
        let (mut files, mut warnings) = (Vec::new(), Vec::new());
        for Pattern { written, globs } in &self.patterns {
            // The walk starts at the last folder that the pattern spells out, and only a wildcard takes it further.
            let fixed = &written[..written.find(['*', '?', '[', '{']).unwrap_or(written.len())];
            let start = if fixed == written && root.join(written).is_dir() {
                written
            } else {
                fixed.rsplit_once('/').map_or("", |(folder, _)| folder)
            };
            if let Err(error) = crate::operation::confine(&root.join(start), project.allowed.as_deref()) {
                warnings.push(format!("traceability.sources: {error}"));
                continue;
            }
            let depth = (fixed == written && start != written).then_some(1);
            let is_own = |entry: &ignore::DirEntry| {
                entry.file_name() != "node_modules" && !entry.path().join("pyvenv.cfg").exists()
            };
            let walk = WalkBuilder::new(root.join(start))
                .standard_filters(false)
                .hidden(true)
                .max_depth(depth)
                .filter_entry(is_own)
                .build();
            let paths = walk.flatten().filter(|entry| !entry.path().is_dir()).map(|entry| relative(entry.path(), root));
            let (readable, others): (Vec<String>, Vec<String>) =
                paths.filter(|path| globs.is_match(path)).partition(|path| Format::of(path).is_some());
            let office =
                others.iter().filter(|path| OFFICE.iter().any(|ending| path.to_ascii_lowercase().ends_with(ending)));
            warnings.extend(office.map(|path| format!("{path} is not read for requirements; save it as CSV or text")));
            if readable.is_empty() && self.are_configured {
                warnings.push(format!("traceability.sources: `{written}` matches no file that can hold requirements"));
            }
            files.extend(readable);
        }
        files.sort();
        files.dedup();
        (files, warnings)
    }
}

//! The project's sources with their sabotages built in.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use rayon::prelude::*;
use regex::Regex;
use utf_engine::source::{Function, Instrumented, MOST_SITES, Site, instrument};
use utf_engine::{Dialect, Language, hash_text};
use utf_model::Sabotage;

use super::chance;
use crate::project::{Project, folder_of, join};

/// What switches one sabotage on. None has the number 0.
pub type SiteId = u32;

#[derive(Default)]
pub struct Armed {
    pub files: Vec<ArmedFile>,
}

pub struct ArmedFile {
    pub path: String,
    pub dialect: Dialect,
    pub code: Instrumented,
    first_site: SiteId,
    original: Arc<str>,
    hash: u64,
    spared: Vec<u32>,
    chancy_lines: OnceLock<Vec<u32>>,
}

impl ArmedFile {
    /// Whether a function calls what is left to chance.
    pub fn has_chance(&self, function: &Function) -> bool {
        let lines = self.chancy_lines.get_or_init(|| {
            (1..).zip(self.original.lines()).filter(|(_, line)| chance::is_in(line)).map(|(number, _)| number).collect()
        });
        lines.iter().any(|line| function.lines.contains(line))
    }
}

impl Armed {
    /// `paths` are in order. Leaves out what is a test's own code, a tool's configuration, or unreadable.
    pub fn of(project: &Project, paths: &[String]) -> Self {
        let read = |path: &String| {
            let (dialect, text) = (Dialect::of_path(Path::new(path))?, project.text(path).ok()?);
            let is_apart = project.with_file(path, &text, |file| file.is_support())?
                || [".config.", ".min.", ".d.ts"].iter().any(|mark| path.contains(mark))
                || (dialect == Dialect::Go && text.contains("//go:build ignore"));
            (!is_apart).then(|| (path.clone(), dialect, text))
        };
        let sources: Vec<_> = paths.par_iter().filter_map(read).collect();
        let arm = |(index, (path, dialect, original)): (usize, (String, Dialect, Arc<str>))| {
            let first_site = SiteId::try_from(i32::try_from(1 + index * MOST_SITES as usize).ok()?).ok()?;
            let code = instrument(dialect, &original, first_site, &[]).ok()?;
            Some(ArmedFile {
                path,
                dialect,
                code,
                first_site,
                hash: hash_text(&original),
                original,
                spared: Vec::new(),
                chancy_lines: OnceLock::new(),
            })
        };
        Self { files: sources.into_par_iter().enumerate().filter_map(arm).collect() }
    }

    pub fn site(&self, id: SiteId) -> Option<(&ArmedFile, &Function, &Site)> {
        let file = &self.files[self.files.partition_point(|file| file.first_site <= id).checked_sub(1)?];
        let site = file.code.sites.get((id - file.first_site) as usize)?;
        Some((file, &file.code.functions[site.function], site))
    }

    pub fn sabotage(&self, id: SiteId) -> Option<Sabotage> {
        let (file, function, Site { kind, line, change, .. }) = self.site(id)?;
        let (function, file) = (function.title.clone(), file.path.clone());
        Some(Sabotage { kind: *kind, function, file, line: *line, change: change.clone() })
    }

    /// Of a file's text before it was armed.
    pub fn hash_of(&self, path: &str) -> Option<u64> {
        Some(self.file(path)?.hash)
    }

    fn file(&self, path: &str) -> Option<&ArmedFile> {
        Some(&self.files[self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?])
    }

    /// Those of the function that begins nearest to a line, which may be that of its decorator.
    pub fn sites_at(&self, path: &str, line: u32) -> Vec<SiteId> {
        let Some(ArmedFile { code, first_site, .. }) = self.file(path) else { return Vec::new() };
        let distance = |function: &usize| code.functions[*function].lines.start().abs_diff(line);
        let function =
            (0..code.functions.len()).filter(|it| *code.functions[*it].lines.end() >= line).min_by_key(distance);
        (*first_site..).zip(&code.sites).filter(|(_, site)| Some(site.function) == function).map(|(id, _)| id).collect()
    }

    /// What a copy must hold, by its path. A compiled language needs the runtime beside its sources.
    pub fn texts(&self) -> BTreeMap<String, String> {
        let mut texts = BTreeMap::new();
        for file in self.files.iter().filter(|file| !file.code.sites.is_empty() || !file.spared.is_empty()) {
            let package = file.code.package.as_deref();
            let runtime = match file.dialect.language() {
                Language::Go => {
                    let line = format!("package {}", package.unwrap_or("main"));
                    Some((
                        "utf_sabotage.go",
                        include_str!("../../saboteurs/utf_sabotage.go").replace("package sabotaged", &line),
                    ))
                }
                Language::Java => {
                    let line = package.map(|name| format!("package {name};")).unwrap_or_default();
                    Some((
                        "UtfSabotage.java",
                        include_str!("../../saboteurs/UtfSabotage.java").replace("package sabotaged;", &line),
                    ))
                }
                Language::Cpp => Some(("utf_sabotage.h", include_str!("../../saboteurs/utf_sabotage.h").to_owned())),
                _ => None,
            };
            texts.extend(runtime.map(|(name, text)| (join(folder_of(&file.path), name), text)));
            texts.insert(file.path.clone(), file.code.text.clone());
        }
        texts
    }

    /// Takes the sabotages out of the functions that a compiler names. Says whether that changed anything.
    pub fn spare_blamed(&mut self, complaint: &str) -> bool {
        static PLACE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"([\w.+-]+\.\w+)(?::\[?|\()(\d+)").expect("a valid pattern"));
        let places = PLACE.captures_iter(complaint).filter_map(|it| Some((it.get(1)?.as_str(), it[2].parse().ok()?)));
        let places: Vec<(&str, u32)> = places.collect();
        let mut has_changed = false;
        for file in &mut self.files {
            let known = file.spared.len();
            file.spared.extend(places.iter().filter(|(name, _)| Path::new(&file.path).ends_with(name)).map(|it| it.1));
            if file.spared.len() > known
                && let Ok(code) = instrument(file.dialect, &file.original, file.first_site, &file.spared)
            {
                has_changed |= code.text != file.code.text;
                file.code = code;
            }
        }
        has_changed
    }
}

//! `--since`: only the tests that were added or changed, and what has been weakened.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use utf_engine::history::{Profile, Revision, Sources, compare};
use utf_engine::rules::deleted_test;
use utf_engine::{Census, Collects, Dialect, File, Library, Rule};

use crate::Progress;
use crate::git::Git;
use crate::project::{Judged, Project, Survey};
use crate::text_file::TextFile;

pub fn judge(
    project: &Project,
    paths: &[PathBuf],
    revision: &str,
    needs_every_id: bool,
    progress: &dyn Progress,
) -> Result<(Survey, Vec<Judged>)> {
    let git = Git { folder: &project.root };
    let commit = git.fork_point(revision)?;
    let mut changed = git.changed_since(&commit)?;
    changed.retain(|file| Dialect::of_path(Path::new(file)).is_some());
    let committed: FxHashSet<String> = git.files_at(&commit)?.into_iter().collect();
    let old_text = |file: &String| {
        let bytes = committed.contains(file).then(|| git.content(&commit, file)).transpose()?;
        // What was no text then held no test.
        Ok((file.clone(), bytes.and_then(|bytes| TextFile::decode(&bytes).ok()).map(|file| Arc::from(file.text))))
    };
    let old_texts: FxHashMap<String, Option<Arc<str>>> = changed.par_iter().map(old_text).collect::<Result<_>>()?;

    let is_selected = |file: &&String| paths.iter().any(|path| project.root.join(file).starts_with(path));
    let listed = project.list(paths).files;
    let (present, gone): (Vec<&String>, Vec<&String>) =
        changed.iter().filter(is_selected).partition(|file| project.root.join(file).exists());
    // A test is weakened too when a helper in another file loses its assertion.
    let has_helpers = |file: &&String| {
        old_texts[*file].is_some()
            && project.is_support(file)
            && project.outline(file).is_some_and(|outline| outline.has_helpers())
    };
    let helper_files: Vec<&String> = changed.iter().filter(has_helpers).collect();
    let has_changed_helper = !helper_files.is_empty();
    let touched: Vec<PathBuf> =
        present.iter().filter(|file| listed.binary_search(file).is_ok()).map(|file| project.root.join(file)).collect();
    let survey = Survey::of(project, if has_changed_helper { paths } else { &touched }, needs_every_id, progress)?;
    let mut judged = survey.judge(project);

    let earlier = project.with_texts(old_texts);
    let (then, now) = (Revision::new(&earlier), Revision::new(project));
    let dependants = dependants(project, &now, &then, &helper_files);
    let hollow_count = |file: &Judged| file.judgement.tests.iter().filter(|verdict| verdict.hollow).count();
    judged.retain(|file| {
        changed.contains(&file.path)
            || dependants.contains(&file.path)
            || (hollow_count(file) > 0 && hollow_count(file) > hollow_count(&earlier.judge(&file.path, &survey.census)))
    });

    let gone = gone
        .into_iter()
        .filter(|file| earlier.collects(file) != Collects::Nothing && project.includes(&project.root.join(file)));
    // A Java or C++ file that lost its last test is no longer a test file.
    let emptied = present.into_iter().filter(|file| {
        listed.binary_search(file).is_ok()
            && survey.files.binary_search(file).is_err()
            && earlier.collects(file) != Collects::Nothing
    });
    let readable = judged.iter().filter(|file| file.outline.is_some()).map(|file| &file.path);
    let before = profiles_of(&earlier, &then, &readable.chain(gone).chain(emptied).collect::<Vec<_>>(), &survey.census);
    let after = profiles_of(project, &now, &judged.iter().map(|file| &file.path).collect::<Vec<_>>(), &survey.census);
    let comparison = compare(&before, &after);

    let mut weakenings: FxHashMap<(&str, usize), _> = comparison
        .changed
        .into_iter()
        .map(|(test, findings)| ((after[test].key.file.as_str(), after[test].index), findings))
        .collect();
    let mut by_path: BTreeMap<String, Judged> = BTreeMap::new();
    for mut file in judged {
        let path = after.iter().map(|test| test.key.file.as_str()).find(|path| *path == file.path).unwrap_or_default();
        file.judgement.tests.retain_mut(|verdict| match weakenings.remove(&(path, verdict.index)) {
            Some(findings) => {
                verdict.findings.extend(findings);
                true
            }
            // An old test that a new one shadows has stopped running.
            None => {
                verdict.has(Rule::ShadowedTest) && {
                    verdict.findings.retain(|finding| finding.rule == Rule::ShadowedTest);
                    true
                }
            }
        });
        by_path.insert(file.path.clone(), file);
    }
    for test in comparison.deleted.into_iter().map(|test| &before[test]) {
        let file = by_path
            .entry(test.key.file.clone())
            .or_insert_with(|| Judged::without_outline(test.key.file.clone(), Vec::new()));
        let mut finding = deleted_test::finding(&test.key.name, test.line);
        if let Some((new, old)) = file.outline.as_ref().zip(earlier.outline(&file.path)) {
            new.waivers(None).apply_since(&old.waivers(None), &mut finding);
        }
        file.judgement.findings.push(finding);
    }
    Ok((survey, by_path.into_values().collect()))
}

pub(super) fn profiles_of(
    project: &Project,
    revision: &Revision<'_>,
    files: &[&String],
    census: &Census,
) -> Vec<Profile> {
    let of_file = |path: &&String| {
        let judged = project.judge(path, census);
        Some(revision.profiles(judged.outline.as_ref()?, &judged.judgement))
    };
    files.par_iter().filter_map(of_file).flatten_iter().collect()
}

/// The files that name a helper which was altered, or one that leads to it.
fn dependants(project: &Project, now: &Revision<'_>, then: &Revision<'_>, changed: &[&String]) -> FxHashSet<String> {
    // A default export goes by any name, so its users are found by its file's.
    let named_in = |path: &str, names: Vec<String>| {
        let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        names.into_iter().map(move |name| if name == "default" { stem.clone() } else { name })
    };
    let mut names: FxHashSet<String> =
        changed.par_iter().flat_map_iter(|path| named_in(path, now.altered_helpers(then, path))).collect();
    let (mut dependants, mut latest) = (FxHashSet::default(), names.clone());
    let files = if names.is_empty() { Vec::new() } else { project.list(std::slice::from_ref(&project.root)).files };
    while !latest.is_empty() {
        let names_one = |text: Arc<str>| {
            text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| latest.contains(word))
        };
        let users: Vec<&String> = files
            .par_iter()
            .filter(|path| project.is_support(path) && project.text(path).is_ok_and(names_one))
            .collect();
        let callers: Vec<String> =
            users.par_iter().flat_map_iter(|path| named_in(path, now.callers(path, &latest))).collect();
        latest = callers.into_iter().filter(|name| names.insert(name.clone())).collect();
        dependants.extend(users.into_iter().cloned());
    }
    dependants
}

impl Sources for Project {
    fn visit(&self, path: &str, work: &mut dyn FnMut(File<'_>)) {
        if let Ok(text) = self.text(path) {
            self.with_file(path, &text, work);
        }
    }
}

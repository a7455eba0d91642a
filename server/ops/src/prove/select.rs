//! Which tests to prove. A test is its position among the ledger's entries.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result};
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use utf_engine::{Collects, Dialect, Library};

use super::{Proofs, Prove};
use crate::git::Git;
use crate::ledger::{Bases, Entry, Ledger};
use crate::project::folder_of;
use crate::run::{Shard, title};
use crate::text_file::TextFile;

pub fn tests(wanted: &Prove, ledger: &Ledger) -> Result<Vec<usize>> {
    let pattern = wanted.test_name_pattern.as_deref().map(Regex::new).transpose();
    let pattern = pattern.context("the pattern for names is not valid")?;
    let is_named = |entry: &Entry| {
        let name = title(&entry.key.suite, &entry.key.name, " ");
        wanted.only.as_ref().is_none_or(|only| *only == entry.key)
            && pattern.as_ref().is_none_or(|pattern| pattern.is_match(&name) || pattern.is_match(&entry.key.name))
    };
    let mut tests: Vec<usize> = (0..ledger.entries.len()).filter(|test| is_named(&ledger.entries[*test])).collect();
    if let Some(revision) = &wanted.since {
        keep_affected(&mut tests, revision, ledger)?;
    }
    if let Some(shard) = &wanted.shard {
        // By the count of tests, on which machines with different histories agree.
        let mut weights = BTreeMap::<String, i64>::new();
        tests.iter().for_each(|test| *weights.entry(ledger.entries[*test].key.file.clone()).or_default() += 1);
        let own = shard.parse::<Shard>()?.share(weights);
        tests.retain(|test| own.contains(&ledger.entries[*test].key.file));
    }
    Ok(tests)
}

/// Those that are new or changed, or that import or are known to reach changed code.
fn keep_affected(tests: &mut Vec<usize>, revision: &str, ledger: &Ledger) -> Result<()> {
    let project = &*ledger.project;
    let git = Git { folder: &project.root };
    let commit = git.fork_point(revision)?;
    let committed: FxHashSet<String> = git.files_at(&commit)?.into_iter().collect();
    let mut old_texts = FxHashMap::default();
    let (sources, data): (Vec<String>, Vec<String>) =
        git.changed_since(&commit)?.into_iter().partition(|file| Dialect::of_path(Path::new(file)).is_some());
    let data: FxHashSet<String> = data.into_iter().flat_map(|file| [format!("{}/", folder_of(&file)), file]).collect();
    for file in sources {
        let bytes = committed.contains(&file).then(|| git.content(&commit, &file)).transpose()?;
        old_texts.insert(file, bytes.and_then(|bytes| TextFile::decode(&bytes).ok()).map(|it| Arc::from(it.text)));
    }
    let (earlier, bases, proofs) = (project.with_texts(old_texts.clone()), Bases::new(project), Proofs::of(project));
    // Of a test file, only the shared code can matter to other tests.
    let has_changed = |file: &String| {
        let shared = |library: &dyn Library| library.outline(file).map(|outline| outline.shared_code_hash);
        old_texts.contains_key(file)
            && (project.collects(file) == Collects::Nothing || shared(project) != shared(&earlier))
    };
    tests.retain(|test| {
        let entry = &ledger.entries[*test];
        let is_as_before = |old: Arc<utf_engine::Outline>| {
            old.tests.iter().any(|test| test.code_hash == entry.test().code_hash && old.key(test) == entry.key)
        };
        has_changed(&entry.key.file)
            || !earlier.outline(&entry.key.file).is_some_and(is_as_before)
            || bases.closure(&entry.key.file).files.iter().any(has_changed)
            || proofs.of_entry(entry).is_some_and(|known| {
                let mut files = known.proof.rests_on.iter().chain(&known.proof.imported);
                files.any(|(file, _)| has_changed(file) || data.contains(file))
            })
    });
    Ok(())
}

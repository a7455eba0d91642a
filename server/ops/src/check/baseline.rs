//! The findings that a team has chosen to live with for now.
//!
//! The file is JSON Lines: a header, then one sorted line for each test and rule. It holds no line numbers, so it
//! survives edits and merges well.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use utf_engine::rules::{Group, stale_baseline};
use utf_engine::{Finding, Rule, Selection, Verdict};
use utf_model::{Span, TestKey};

use crate::project::{Judged, Project};
use crate::text_file::{TextFile, write_atomically};

pub const BASELINE_FILE: &str = ".utf/baseline.jsonl";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    utf_baseline: u32,
}

#[derive(Serialize, Deserialize)]
struct Line {
    file: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    suite: Vec<String>,
    /// Empty for a finding that belongs to no test.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    name: String,
    rule: String,
    /// The findings did not block when they were recorded, so the entry does not excuse them once they do.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    advisory: bool,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    count: usize,
}

fn one() -> usize {
    1
}

fn is_one(count: &usize) -> bool {
    *count == 1
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    test: TestKey,
    /// By name, so that a rule of a later release survives being read and written by this one.
    rule: String,
    advisory: bool,
}

#[derive(Clone, Copy)]
struct Entry {
    count: usize,
    line: u32,
}

#[derive(Default)]
pub struct Baseline {
    entries: BTreeMap<Key, Entry>,
    /// The tests of each file that has entries but is gone, and so may have been moved.
    orphans: BTreeMap<String, BTreeSet<TestKey>>,
}

/// What a check looked at. It has no say on the entries outside that.
pub(super) struct Scope<'a> {
    pub project: &'a Project,
    pub paths: &'a [PathBuf],
    pub selection: &'a Selection,
    /// Only changed tests were judged.
    pub is_diff: bool,
}

impl Baseline {
    pub fn read(project: &Project) -> Result<Self> {
        Self::parse(project, &Self::text(project)?)
    }

    /// Empty if there is none. It may be far larger than a source file.
    pub(super) fn text(project: &Project) -> Result<String> {
        let path = project.root.join(BASELINE_FILE);
        if !path.exists() {
            return Ok(String::new());
        }
        ensure!(path.is_file(), "cannot read {BASELINE_FILE}: it is not a regular file");
        let file = std::fs::read(path).and_then(|bytes| TextFile::decode(&bytes));
        Ok(file.with_context(|| format!("cannot read {BASELINE_FILE}"))?.text)
    }

    pub(super) fn parse(project: &Project, text: &str) -> Result<Self> {
        let mut baseline = Self::default();
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
            if let Ok(Header { utf_baseline }) = serde_json::from_str(line) {
                ensure!(
                    utf_baseline <= VERSION,
                    "{BASELINE_FILE}:{number}: format {utf_baseline} is from a newer utf; upgrade to read it"
                );
                continue;
            }
            let is_conflict = ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker));
            ensure!(
                !is_conflict,
                "{BASELINE_FILE}:{number}: a merge conflict is unresolved; keep the lines of both sides"
            );
            let Line { file, suite, name, rule, advisory, count } = serde_json::from_str(line).map_err(|error| {
                let cause = error.to_string();
                let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
                anyhow!("{BASELINE_FILE}:{number}:{}: not a baseline entry: {cause}", error.column())
            })?;
            let entry = baseline
                .entries
                .entry(Key { test: TestKey { file, suite, name }, rule, advisory })
                .or_insert(Entry { count, line: number });
            entry.count = entry.count.max(count);
        }
        let tests: Vec<&TestKey> = baseline.entries.keys().map(|key| &key.test).collect();
        for of_file in
            tests.chunk_by(|a, b| a.file == b.file).filter(|tests| !project.root.join(&tests[0].file).exists())
        {
            baseline.orphans.insert(of_file[0].file.clone(), of_file.iter().copied().cloned().collect());
        }
        Ok(baseline)
    }

    /// The file that this one was moved from: one that is gone, and most of whose recorded tests are here.
    fn former_path(&self, file: &Judged) -> Option<&str> {
        if self.orphans.is_empty() {
            return None;
        }
        let own: BTreeSet<TestKey> = file.judgement.tests.iter().map(|verdict| test_key(file, Some(verdict))).collect();
        let first = Key { test: test_key(file, None), rule: String::new(), advisory: false };
        let has_entries = self.entries.range(first..).next().is_some_and(|(key, _)| key.test.file == file.path);
        let likeness = self.orphans.iter().filter(|_| !has_entries).filter_map(|(path, tests)| {
            let kept = tests.iter().filter(|test| own.contains(&moved(test, &file.path))).count();
            let named = tests.iter().filter(|test| !test.name.is_empty()).count();
            (kept * 2 > named).then(|| (kept, stem(path) == stem(&file.path), path.as_str()))
        });
        likeness.max().map(|(.., path)| path)
    }

    /// Gives the entries of moved files their new paths, which the next update saves.
    pub(super) fn follow_moves(&mut self, judged: &[Judged]) {
        for file in judged {
            let Some(former) = self.former_path(file).map(str::to_owned) else { continue };
            let entries: Vec<_> = self.entries.extract_if(.., |key, _| key.test.file == former).collect();
            self.entries.extend(
                entries.into_iter().map(|(key, entry)| (Key { test: moved(&key.test, &file.path), ..key }, entry)),
            );
            self.orphans.remove(&former);
        }
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    /// Marks as many of the file's findings as the baseline has room for.
    pub fn waive(&self, file: &mut Judged) {
        if self.entries.is_empty() {
            return;
        }
        let mut used = BTreeMap::<Key, usize>::new();
        let former = self.former_path(file);
        let keys = file.judgement.tests.iter().map(Some).chain([None]).map(|verdict| test_key(file, verdict));
        let keys: Vec<TestKey> = keys.map(|key| former.map(|path| moved(&key, path)).unwrap_or(key)).collect();
        let groups =
            file.judgement.tests.iter_mut().map(|verdict| &mut verdict.findings).chain([&mut file.judgement.findings]);
        for (test, findings) in keys.into_iter().zip(groups) {
            for finding in findings.iter_mut().filter(|finding| !finding.waived) {
                let key = Key::new(test.clone(), finding);
                let Some(entry) = self.entries.get(&key) else { continue };
                let used = used.entry(key).or_default();
                finding.waived = *used < entry.count;
                *used += 1;
            }
        }
    }

    /// Brings the entries in scope down to today's findings, or with `may_add` makes them equal, and saves.
    pub(super) fn update(&mut self, judged: &[Judged], scope: &Scope<'_>, may_add: bool) -> Result<()> {
        let today = tally(judged);
        let unjudged = unjudged_files(judged);
        self.entries.retain(|key, entry| {
            if scope.covers(key, &unjudged) {
                entry.count = entry.count.min(today.get(key).copied().unwrap_or(0));
            }
            entry.count > 0
        });
        for (key, count) in today.into_iter().filter(|_| may_add) {
            self.entries
                .entry(key)
                .and_modify(|entry| entry.count = entry.count.max(count))
                .or_insert(Entry { count, line: 0 });
        }
        if !may_add && !scope.project.root.join(BASELINE_FILE).exists() {
            return Ok(());
        }

        let mut text = serde_json::to_string(&Header { utf_baseline: VERSION })? + "\n";
        for (key, entry) in &self.entries {
            let Key { test: TestKey { file, suite, name }, rule, advisory } = key.clone();
            text += &serde_json::to_string(&Line { file, suite, name, rule, advisory, count: entry.count })?;
            text.push('\n');
        }
        scope.project.set_up()?;
        write_atomically(&scope.project.root.join(BASELINE_FILE), text.as_bytes())
    }

    /// A finding for each stale entry, with its line.
    pub(super) fn stale_entries(&self, judged: &[Judged], scope: &Scope<'_>) -> Vec<(u32, Finding)> {
        let finding = |(test, rule, line)| (line, stale_baseline::finding(Span::default(), test, rule));
        self.stale(judged, scope).into_iter().map(finding).collect()
    }

    /// Each entry in scope that waives more than there is, with its line.
    pub(super) fn stale(&self, judged: &[Judged], scope: &Scope<'_>) -> Vec<(&TestKey, Rule, u32)> {
        if self.entries.is_empty() || !scope.selection.has(Rule::StaleBaseline) {
            return Vec::new();
        }
        let (today, unjudged) = (tally(judged), unjudged_files(judged));
        let stale = self.entries.iter().filter(|(key, entry)| {
            today.get(key).is_none_or(|count| *count < entry.count) && scope.covers(key, &unjudged)
        });
        stale.filter_map(|(key, entry)| Some((&key.test, key.known_rule()?, entry.line))).collect()
    }

    pub(super) fn has_orphans(&self) -> bool {
        !self.orphans.is_empty()
    }
}

impl Key {
    fn new(test: TestKey, finding: &Finding) -> Self {
        Self { test, rule: finding.rule.name().to_owned(), advisory: !finding.blocks }
    }

    fn known_rule(&self) -> Option<Rule> {
        Rule::ALL.iter().copied().find(|rule| rule.name() == self.rule)
    }
}

impl Scope<'_> {
    fn covers(&self, key: &Key, unjudged: &[&str]) -> bool {
        let file = &key.test.file;
        !self.is_diff
            && key.known_rule().is_some_and(|rule| self.selection.has(rule))
            && !unjudged.iter().any(|unjudged| Path::new(file).starts_with(unjudged))
            && self.paths.iter().any(|path| self.project.root.join(file).starts_with(path))
    }
}

/// The files whose tests may not all have been seen, so that their entries must stay.
fn unjudged_files(judged: &[Judged]) -> Vec<&str> {
    let is_unjudged = |file: &&Judged| file.judgement.all_findings().any(|(_, finding)| finding.leaves_unjudged());
    judged.iter().filter(is_unjudged).map(|file| file.path.as_str()).collect()
}

fn test_key(file: &Judged, verdict: Option<&Verdict>) -> TestKey {
    match file.outline.as_ref().zip(verdict) {
        Some((outline, verdict)) => outline.key(&outline.tests[verdict.index]),
        None => TestKey { file: file.path.clone(), suite: Vec::new(), name: String::new() },
    }
}

/// A class that is named after its file, as in Java, is renamed with it.
fn moved(test: &TestKey, path: &str) -> TestKey {
    let renamed = |suite: &String| if suite == stem(&test.file) { stem(path).to_owned() } else { suite.clone() };
    TestKey { file: path.to_owned(), suite: test.suite.iter().map(renamed).collect(), name: test.name.clone() }
}

fn stem(path: &str) -> &str {
    Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or(path)
}

fn tally(judged: &[Judged]) -> BTreeMap<Key, usize> {
    // A file that cannot be read may hide anything, and an entry for a weakening would excuse every later one.
    let may_be_recorded = |finding: &Finding| {
        // One for a proof would be stale on every machine that lacks the proof.
        !finding.waived
            && !finding.rule.needs_proof()
            && finding.rule != Rule::UnreadableFile
            && finding.rule.about().group != Group::Weakening
    };
    let mut counts = BTreeMap::new();
    for file in judged {
        for (verdict, finding) in file.judgement.all_findings().filter(|(_, finding)| may_be_recorded(finding)) {
            *counts.entry(Key::new(test_key(file, verdict), finding)).or_default() += 1;
        }
    }
    counts
}

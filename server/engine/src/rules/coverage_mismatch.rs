use std::path::Path;

use utf_model::{Edit, FileCoverage, Proof, Severity};

use super::{About, Group, Rule, example};
use crate::contract::{Block, Entry, Section};
use crate::source::tokens;
use crate::words::is_any_of;
use crate::{Finding, Fix, Remedy};

pub(crate) const ABOUT: About = About {
    name: "coverage-mismatch",
    group: Group::Claims,
    severity: Severity::Warning,
    blocks: false,
    summary: "COVERAGE_CONTRIBUTION disagrees with what `utf prove` saw the test run.",
    reason: "It names only modules that the test never reaches, or, in Python, its figure for lines is more than 20 \
        points from the measured one. The fix writes what was measured. Where a draft has no figure yet, this is a \
        note, and `--fix` fills it in.",
    file: "test_cart.py",
    bad: concat!("# Here the test runs 5% of cart.py.\n", example!()),
    good: concat!("# Here the test runs 45% of cart.py.\n", example!()),
};

/// What a draft says in place of a figure.
pub(crate) const UNMEASURED: &str = "the share is not measured";
/// In percentage points.
const TOLERANCE: f64 = 20.0;

pub struct Sources<'a> {
    /// All of the project's, from its root.
    pub files: &'a [String],
    pub has_functions: &'a dyn Fn(&str) -> bool,
}

pub fn check(block: &Block, code: &str, proof: &Proof, sources: &Sources<'_>) -> Option<Finding> {
    let entry = block.entry(Section::Coverage)?;
    unreached_module(entry, code, proof, sources)
        .or_else(|| wrong_figure(entry, proof))
        .or_else(|| newly_measured(entry, proof))
}

fn newly_measured(entry: &Entry, proof: &Proof) -> Option<Finding> {
    let said = entry.value.find(UNMEASURED).map(|at| &entry.value[at..at + UNMEASURED.len()])?;
    let file = nearest_file(proof).filter(|file| is_plain(file))?;
    let covered = proof.coverage.iter().find(|covered| covered.file == *file)?;
    // The words may be wrapped over two lines.
    let span = entry.span_of(&said[..1]).cover(entry.span_of(&said[said.len() - 1..]));
    let truth = format!("{:.0}% of the module {file}", covered.whole);
    let fix = Fix { title: format!("Write `{truth}`"), edits: vec![Edit::replace(span, &truth)], in_bulk: true };
    let finding = Finding::new(Rule::CoverageMismatch, span, format!("the share has been measured: {truth}"));
    Some(Finding { severity: Severity::Note, ..finding.mended_by(Remedy::Edits(vec![fix])) })
}

fn nearest_file(proof: &Proof) -> Option<&String> {
    Some(&proof.evidence.caught.iter().chain(&proof.evidence.missed).next()?.file)
}

/// A path may hold anything, and must not end the comment.
fn is_plain(path: &str) -> bool {
    path.chars().all(|letter| letter.is_alphanumeric() || "_-./ ".contains(letter))
}

fn stem(file: &str) -> &str {
    Path::new(file).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// What is written like a path, such as `tax.py`, `shop/tax` or `tax.rate`, and a word beside "module".
fn names(value: &str) -> Vec<&str> {
    let is_inside = |letter: char| letter.is_alphanumeric() || "_-./".contains(letter);
    let words = value.split(|letter| !is_inside(letter)).map(|word| word.trim_matches(['.', '/']));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let is_name = |at: &usize| {
        words[*at].contains(['.', '/']) || words[at.saturating_sub(1)..words.len().min(at + 2)].contains(&"module")
    };
    (0..words.len()).filter(is_name).map(|at| words[at]).collect()
}

/// By its own name, or by its folder's where a folder is a module.
fn is_named(file: &str, name: &str) -> bool {
    let folder =
        file.rsplit('/').nth(1).filter(|_| file.ends_with(".go") || ["__init__", "index"].contains(&stem(file)));
    name.split(['.', '/']).any(|part| part.eq_ignore_ascii_case(stem(file)) || Some(part) == folder)
}

fn unreached_module(entry: &Entry, code: &str, proof: &Proof, sources: &Sources<'_>) -> Option<Finding> {
    let names = names(&entry.value);
    if proof.rests_on.iter().any(|(file, _)| names.iter().any(|name| is_named(file, name))) {
        return None;
    }
    // A test may use a module's constants or types, which leaves no trace.
    let is_unused = |file: &str| !tokens(code).any(|word| word.eq_ignore_ascii_case(stem(file)));
    let (name, file) = names.iter().find_map(|name| {
        let is_it = |file: &&String| name.split(['.', '/']).any(|part| part == stem(file));
        Some((name, sources.files.iter().filter(is_it).find(|file| is_unused(file) && (sources.has_functions)(file))?))
    })?;
    let finding = Finding::new(Rule::CoverageMismatch, entry.span_of(name), format!("the test never reaches {file}"));
    let nearest = nearest_file(proof)?;
    let measured = proof.coverage.iter().find(|covered| covered.file == *nearest);
    let (edit, title) = match measured {
        Some(covered) => {
            let truth = format!("Line coverage of {nearest}, {:.0}% of the module", covered.whole);
            (Edit::replace(entry.span(), &truth), format!("Write `{truth}`"))
        }
        None => (Edit::replace(entry.span_of(name), nearest), format!("Name {nearest}, which it reaches")),
    };
    Some(if is_plain(nearest) { finding.offering(title, vec![edit]) } else { finding })
}

fn wrong_figure(entry: &Entry, proof: &Proof) -> Option<Finding> {
    let value = entry.value.as_str();
    let has_word = |known: &[&str]| tokens(value).any(|word| is_any_of(word, known));
    let is_other_kind = has_word(&["branch", "branches", "path", "paths", "mutation", "equivalence", "boundary"]);
    let is_other_whole = has_word(&["project", "package", "codebase", "suite", "overall", "adds", "additional"]);
    if is_other_whole
        || value.matches('%').count() != 1
        || (is_other_kind && !has_word(&["line", "lines", "statement"]))
    {
        return None;
    }
    let before = value.split('%').next()?.trim_end();
    let figure = &before[before.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.').len()..];
    let claimed: f64 = figure.parse().ok()?;

    let is_mentioned = |name: &str| tokens(value).any(|word| word == name);
    let is_meant = |covered: &&FileCoverage| {
        is_named(&covered.file, &tokens(value).collect::<Vec<_>>().join("."))
            || covered.functions.iter().any(|(name, _)| is_mentioned(name))
    };
    let mut meant: Vec<&FileCoverage> = proof.coverage.iter().filter(is_meant).collect();
    if meant.is_empty() {
        meant.extend(proof.coverage.iter().filter(|_| proof.coverage.len() == 1));
    }
    // It may be about a module, with or without what its import runs, or about a function.
    let functions = meant.iter().flat_map(|covered| &covered.functions);
    let functions: Vec<_> =
        functions.filter(|(name, _)| is_mentioned(name) && !has_word(&["module", "file"])).collect();
    let fits = |low: f64, high: f64| (low - TOLERANCE..=high + TOLERANCE).contains(&claimed);
    if meant.iter().any(|it| fits(it.without_import, it.whole)) || functions.iter().any(|(_, it)| fits(*it, *it)) {
        return None;
    }
    let (subject, measured) = match functions.first() {
        Some((name, measured)) => (name, *measured),
        None => meant.first().map(|covered| (&covered.file, covered.whole))?,
    };
    let (span, message) =
        (entry.span_of(figure), format!("the test runs {measured:.0}% of the lines of {subject}, not {figure}%"));
    let edit = Edit::replace(span, format!("{measured:.0}"));
    Some(Finding::new(Rule::CoverageMismatch, span, message).offering(format!("Write {measured:.0}%"), vec![edit]))
}

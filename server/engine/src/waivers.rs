//! Which findings count: the rules that were selected, less what a comment waives.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use utf_model::Span;

use crate::Finding;
use crate::form::Form;
use crate::judge::Judgement;
use crate::lines::next_line_start;
use crate::outline::Outline;
use crate::rules::{Group, Rule, UnknownRule, invalid_ignore, unused_ignore};

/// The rules that are in force.
#[derive(Debug, Clone)]
pub struct Selection(FxHashSet<Rule>);

impl Selection {
    /// Takes names of rules and groups. With no `select`, every rule is selected.
    pub fn new(select: &[String], ignore: &[String]) -> Result<Self, UnknownRule> {
        let rules = |names: &[String]| {
            names
                .iter()
                .flat_map(|names| names.split(','))
                .map(Rule::named)
                .collect::<Result<Vec<_>, _>>()
                .map(|rules| rules.concat())
        };
        let mut selected: FxHashSet<Rule> =
            if select.is_empty() { Rule::ALL.iter().copied().collect() } else { rules(select)?.into_iter().collect() };
        // Choosing some rules must not let a file that was never read pass for clean.
        selected.extend(Rule::ALL.iter().filter(|rule| rule.about().group == Group::Upkeep));
        let ignored = rules(ignore)?;
        selected.retain(|rule| !ignored.contains(rule));
        Ok(Self(selected))
    }

    pub fn has(&self, rule: Rule) -> bool {
        self.0.contains(&rule)
    }
}

impl Default for Selection {
    fn default() -> Self {
        Self(Rule::ALL.iter().copied().collect())
    }
}

/// One rule or group named in a comment of the form `utf: ignore[rule] reason`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Ignore {
    pub name: String,
    pub span: Span,
    /// Where the comment's line starts, so that one at the end of a test's last line is still the test's.
    pub line: Span,
    /// Its words, which tell whether it was there at an earlier revision.
    wording: String,
    rules: Result<Vec<Rule>, String>,
}

impl Ignore {
    pub fn all_in(form: &Form<'_>) -> Vec<Ignore> {
        let text = form.text;
        let mut ignores = Vec::new();
        for start in memchr::memmem::find_iter(text.as_bytes(), "utf:") {
            let Some(comment) = form.comments_in(Span::new(0, start)).last().filter(|comment| comment.end() > start)
            else {
                continue;
            };
            let directive = text[start..comment.end().min(next_line_start(text, start))]
                .trim_end()
                .trim_end_matches("*/")
                .trim_end();
            let Some(rest) = directive["utf:".len()..].trim_start().strip_prefix("ignore") else { continue };
            let span = Span::of_slice(text, directive);
            let line = Span::new(crate::lines::line_start(text, start), span.end());
            let wording: String = rest.chars().filter(|letter| letter.is_alphanumeric()).collect();
            let Some((names, reason)) = rest.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']'))
            else {
                ignores.push(Ignore {
                    name: String::new(),
                    span,
                    line,
                    wording,
                    rules: Err("write `utf: ignore[rule] the reason`".to_owned()),
                });
                continue;
            };
            for name in names.split(',').map(str::trim) {
                let rules = Rule::named(name).map_err(|unknown| unknown.to_string());
                let has_reason = reason.contains(char::is_alphanumeric);
                let rules = rules.and_then(|rules| {
                    if has_reason { Ok(rules) } else { Err(format!("give a reason after `[{names}]`")) }
                });
                ignores.push(Ignore { name: name.to_owned(), span, line, wording: wording.clone(), rules });
            }
        }
        ignores
    }
}

/// The rules that the comments of one test waive, each with the comment's words.
#[derive(Default)]
pub struct Waivers(Vec<(Rule, String)>);

impl Waivers {
    /// A comment excuses a weakening only in the change that adds it, or it would excuse every later one too.
    pub fn apply_since(&self, earlier: &Waivers, finding: &mut Finding) {
        let count = |all: &Waivers, waiver| all.0.iter().filter(|other| *other == waiver).count();
        let relevant: Vec<_> = self.0.iter().filter(|(rule, _)| *rule == finding.rule).collect();
        finding.waived = relevant.iter().any(|waiver| count(self, *waiver) > count(earlier, *waiver));
        if !finding.waived && !relevant.is_empty() {
            finding.message += "; its ignore comment is from an earlier change, so give the reason for this one";
        }
    }
}

impl Outline {
    /// Those of one test, or with `None` those outside every test.
    pub fn waivers(&self, test: Option<usize>) -> Waivers {
        let own = self.ignores.iter().filter(|ignore| self.test_of(ignore) == test);
        Waivers(
            own.flat_map(|ignore| ignore.rules.iter().flatten().map(|rule| (*rule, ignore.wording.clone()))).collect(),
        )
    }

    fn test_of(&self, ignore: &Ignore) -> Option<usize> {
        let test = self.tests.partition_point(|test| test.span.start <= ignore.span.start).checked_sub(1);
        test.filter(|test| self.tests[*test].span.end > ignore.line.start)
    }
}

impl Judgement {
    /// Drops the findings of rules that are not selected, and marks those that a comment waives.
    pub fn apply(&mut self, outline: Option<&Outline>, selection: &Selection) {
        for (outline, ignore) in
            outline.into_iter().flat_map(|outline| outline.ignores.iter().map(move |ignore| (outline, ignore)))
        {
            let test = outline.test_of(ignore);
            let findings = match test.map(|test| self.tests.iter_mut().find(|verdict| verdict.index == test)) {
                Some(Some(verdict)) => &mut verdict.findings,
                // Its test is not being judged.
                Some(None) => continue,
                None => &mut self.findings,
            };
            let remark = waive(ignore, findings, selection);
            findings.extend(remark);
        }
        for findings in self.tests.iter_mut().map(|verdict| &mut verdict.findings).chain([&mut self.findings]) {
            findings.retain(|finding| selection.has(finding.rule));
            findings.sort_by_key(|finding| (finding.span.start, finding.rule));
            findings.dedup_by(|a, b| a.span == b.span && a.message == b.message);
        }
    }
}

/// Gives a finding on the comment itself, if it waives nothing.
fn waive(ignore: &Ignore, findings: &mut [Finding], selection: &Selection) -> Option<Finding> {
    let rules = match &ignore.rules {
        Ok(rules) => rules,
        Err(fault) => return Some(invalid_ignore::finding(ignore.span, fault)),
    };
    // A weakening cannot be known from one revision, and is left to `Waivers::apply_since`.
    let is_lasting = |rule: &Rule| rule.about().group != Group::Weakening;
    let mut is_used = false;
    for finding in findings.iter_mut().filter(|finding| rules.contains(&finding.rule) && is_lasting(&finding.rule)) {
        finding.waived = true;
        is_used = true;
    }
    let was_checked = rules.iter().all(|rule| selection.has(*rule) && is_lasting(rule) && !rule.needs_proof());
    (!is_used && was_checked).then(|| unused_ignore::finding(ignore))
}

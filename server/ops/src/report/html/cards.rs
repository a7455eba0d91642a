//! The data from which the page's script makes a card for each test. `Card` in page.js is its type.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;
use utf_engine::Rule;
use utf_engine::contract::Section;
use utf_model::Severity;

use crate::ledger::Status;
use crate::report::document::{CardFinding, Document, TestCard};
use crate::style::visible;

#[derive(Serialize)]
struct Card<'d> {
    id: Shown<'d>,
    status: Status,
    title: Vec<Shown<'d>>,
    file: Shown<'d>,
    line: u32,
    language: &'static str,
    requirements: Vec<Shown<'d>>,
    score: f64,
    earned: [f64; 8],
    sections: [Shown<'d>; 8],
    code: Shown<'d>,
    flags: Vec<&'static str>,
    findings: Vec<(Rule, Severity, u32, Shown<'d>)>,
    result: Option<LatestResult<'d>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof: Option<Shown<'d>>,
}

#[derive(Serialize)]
struct LatestResult<'d> {
    outcome: &'static str,
    seconds: Option<f64>,
    at: Option<&'d str>,
    output: Option<Shown<'d>>,
}

/// A user's text.
struct Shown<'d>(&'d str);

impl Serialize for Shown<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&visible(self.0))
    }
}

pub fn write(document: &Document<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut json = serde_json::Serializer::with_formatter(out, InsideScript);
    Ok(json.collect_seq(document.tests.iter().map(Card::of))?)
}

impl<'d> Card<'d> {
    fn of(test: &'d TestCard<'_>) -> Self {
        let flags = [
            ("blocked", test.is_blocked),
            ("hollow", test.is_hollow),
            ("stale", test.is_stale),
            ("flaky", test.is_flaky),
            ("proven", test.proof == Some("proven")),
            ("unproven", test.proof == Some("unproven")),
            ("untraced", test.requirement_ids.is_empty()),
        ];
        let finding = |found: &'d CardFinding<'_>| (found.rule, found.severity, found.line, Shown(found.message));
        let mut findings: Vec<_> = test.findings.iter().map(finding).collect();
        findings.sort_by_key(|(_, severity, ..)| std::cmp::Reverse(*severity));
        Self {
            id: Shown(test.own_id.unwrap_or_default()),
            status: test.status,
            title: test.suite.iter().map(|suite| Shown(suite)).chain([Shown(test.name)]).collect(),
            file: Shown(test.file),
            line: test.line,
            language: test.language,
            requirements: test.requirement_ids.iter().map(|id| Shown(id)).collect(),
            score: test.contract_score,
            earned: Section::ALL.map(|section| test.section_scores[&section]),
            sections: Section::ALL.map(|section| Shown(&test.section_content[&section])),
            code: Shown(&test.bare_code),
            flags: flags.into_iter().filter_map(|(flag, applies)| applies.then_some(flag)).collect(),
            findings,
            proof: test.proof_detail.as_deref().map(Shown),
            result: test.exec_status.map(|outcome| LatestResult {
                outcome,
                seconds: test.exec_duration_s,
                at: test.exec_at.as_deref(),
                output: test.exec_output.as_deref().map(Shown),
            }),
        }
    }
}

/// JSON with no `<`, which alone could end the script element that holds it.
struct InsideScript;

impl Formatter for InsideScript {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        for (index, piece) in fragment.split('<').enumerate() {
            if index > 0 {
                out.write_all(b"\\u003c")?;
            }
            out.write_all(piece.as_bytes())?;
        }
        Ok(())
    }
}

//! Findings as SARIF 2.1.0.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use utf_engine::Rule;

use super::annotations::with_fingerprints;
use crate::check::{CheckReport, FindingRow};

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

pub fn log(report: &CheckReport) -> Value {
    let rule = |rule: &Rule| {
        let about = rule.about();
        json!({
            "id": about.name,
            "shortDescription": {"text": about.summary},
            "fullDescription": {"text": about.reason},
            "defaultConfiguration": {"level": about.severity},
            "properties": {"tags": [about.group]},
        })
    };
    let result = |(row, fingerprint): (&FindingRow, String)| {
        json!({
            "ruleId": row.rule.name(),
            "ruleIndex": row.rule as usize,
            "level": row.severity,
            "message": {"text": row.message},
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": utf8_percent_encode(&row.file, ESCAPED_IN_PATH).to_string()},
                "region": {"startLine": row.line, "startColumn": row.column, "endLine": row.end_line, "endColumn": row.end_column},
            }}],
            "partialFingerprints": {"utf/v1": fingerprint},
        })
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "utf", "version": env!("CARGO_PKG_VERSION"), "rules": Rule::ALL.iter().map(rule).collect::<Value>()}},
            "columnKind": "unicodeCodePoints",
            "results": with_fingerprints(report).map(result).collect::<Value>(),
        }],
    })
}

//! What must hold of each reader, whatever it is given. `tests/binary/fuzzed.rs` runs these too.

mod contract;
mod log;
mod lowering;
mod pict;
mod requirements;

use utf_engine::{Finding, Remedy};
use utf_model::{Edit, Span};

pub type Target = fn(&str);

pub const ALL: [(&str, Target); 5] = [
    ("contract", contract::read),
    ("pict", pict::read),
    ("log", log::read),
    ("requirements", requirements::read),
    ("lowering", lowering::read),
];

#[track_caller]
fn slice(text: &str, span: Span) -> &str {
    let Some(part) = text.get(span.range()) else { panic!("{span:?} is no range of whole characters in the text") };
    part
}

#[track_caller]
fn edited<'e>(text: &str, edits: impl IntoIterator<Item = &'e Edit>) -> String {
    let mut edits: Vec<&Edit> = edits.into_iter().collect();
    edits.sort_by_key(|edit| edit.span);
    for edit in &edits {
        slice(text, edit.span);
    }
    assert!(edits.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start), "edits overlap: {edits:?}");
    Edit::apply(text, edits)
}

fn require_sound(text: &str, finding: &Finding) {
    assert!(text.get(finding.span.range()).is_some(), "its span is not in the text: {finding:?}");
    assert!(!finding.message.is_empty(), "{finding:?}");
    if let Remedy::Edits(fixes) = &finding.remedy {
        for fix in fixes {
            assert_ne!(edited(text, &fix.edits), text, "its fix changes nothing: {finding:?}");
        }
    }
}

/// The text as Windows would save it, unless it has carriage returns of its own.
fn with_crlf(text: &str) -> Option<String> {
    (!text.contains('\r')).then(|| text.replace('\n', "\r\n"))
}

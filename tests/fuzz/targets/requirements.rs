//! A requirement file in any format. The input's first line is the file's name.

use utf_engine::contract::RequirementPattern;
use utf_ops::requirements::{RequirementFiles, has_known_format};

use super::{require_sound, slice, with_crlf};

pub fn read(input: &str) {
    let Some((path, text)) = input.split_once('\n').filter(|(path, _)| has_known_format(path)) else { return };
    let defined = definitions(path, text);
    // pulldown-cmark leaves a space for a CRLF at either end of inline code, and none for a line feed.
    let may_break_code =
        text.lines().any(|line| line.trim_start_matches([' ', '\t', '>']).starts_with('`') || line.ends_with('`'));
    if let Some(crlf) = with_crlf(text).filter(|_| !may_break_code) {
        assert_eq!(defined, definitions(path, &crlf), "CRLF changes the requirements");
    }
}

/// Each with its line, ID and text, or nothing if the file cannot be read.
fn definitions(path: &str, text: &str) -> Option<Vec<(u32, String, String)>> {
    let pattern = RequirementPattern::default();
    let read = RequirementFiles::of_texts([(Ok(text.into()), path.to_owned())], &pattern);
    let judged = read.files[0].judged();
    judged.judgement.findings.iter().for_each(|finding| require_sound(text, finding));
    assert!(!read.requirements.is_incomplete || !read.files[0].is_sound(), "it was not read, and nothing says so");
    let defined = read.requirements.all().iter().map(|requirement| {
        assert!(pattern.is_id(&requirement.id), "{requirement:?}");
        assert!(!requirement.text.contains('\n') && requirement.text.trim() == requirement.text, "{requirement:?}");
        // An ID that is spelt with escapes or markup has no span.
        let written = slice(text, requirement.span);
        assert!(written.is_empty() || written == requirement.id, "{requirement:?} points at {written:?}");
        (requirement.place.line, requirement.id.clone(), requirement.text.clone())
    });
    (!read.requirements.is_incomplete).then(|| defined.collect())
}

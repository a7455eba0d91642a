//! The shapes of test IDs and requirement IDs.

use std::sync::LazyLock;

use regex::Regex;

const PREFIXES: [&str; 6] = ["US", "AC", "REQ", "JIRA", "BUG", "NFR"];

/// `TC-`, one or two groups, then 3 to 6 digits.
pub fn is_test_id(text: &str) -> bool {
    let is_group = |group: &str| {
        group.starts_with(|letter: char| letter.is_ascii_uppercase())
            && group.bytes().all(|letter| letter.is_ascii_uppercase() || letter.is_ascii_digit())
    };
    let parts = text.strip_prefix("TC-").and_then(|rest| rest.rsplit_once('-'));
    parts.is_some_and(|(groups, number)| {
        (3..=6).contains(&number.len())
            && number.bytes().all(|digit| digit.is_ascii_digit())
            && groups.split('-').count() <= 2
            && groups.split('-').all(is_group)
    })
}

/// What counts as a requirement ID: the built-in prefixes, or a project's own pattern in their place.
#[derive(Debug, Clone, Default)]
pub struct RequirementPattern(Option<(String, Regex)>);

impl RequirementPattern {
    /// The pattern must match a whole ID, whether or not it is anchored.
    pub fn custom(pattern: &str) -> Result<Self, regex::Error> {
        Regex::new(pattern)?;
        Ok(Self(Some((pattern.to_owned(), Regex::new(&format!("^(?:{pattern})$"))?))))
    }

    pub fn is_id(&self, word: &str) -> bool {
        let is_blank =
            |rest: &str| crate::words::is_any_of(rest, &["TODO", "TBD", "FIXME", "XX", "XXX", "XXXX", "NNN", "ID"]);
        if word.split_once('-').is_some_and(|(_, rest)| rest.split('-').all(is_blank)) {
            return false;
        }
        if let Some((_, whole)) = &self.0 {
            return whole.is_match(word);
        }
        word.split_once('-').is_some_and(|(prefix, rest)| {
            // "US-based" and "AC-powered" are prose.
            let is_prose = matches!(prefix, "US" | "AC") && rest.bytes().all(|letter| letter.is_ascii_lowercase());
            let is_name = |part: &str| !part.is_empty() && part.bytes().all(|letter| letter.is_ascii_alphanumeric());
            PREFIXES.contains(&prefix) && !is_prose && rest.split(['-', '.', '_']).all(is_name)
        })
    }

    /// The IDs in `text`, each a slice of it.
    pub fn find<'t>(&self, text: &'t str) -> Vec<&'t str> {
        static WORD: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("[A-Za-z0-9]+(?:[._-][A-Za-z0-9]+)*").expect("a valid pattern"));
        let mut ids = Vec::new();
        for chunk in text.split(|letter: char| letter.is_whitespace() || matches!(letter, ',' | ';')) {
            // A project's pattern may use other characters, as in `#123`.
            let chunk = chunk.trim_matches(['(', ')', '[', ']', '.', ':', '"', '\'', '`', '*']);
            if !chunk.is_empty() && self.is_id(chunk) {
                ids.push(chunk);
            } else if self.0.is_some() || chunk.contains('-') {
                ids.extend(WORD.find_iter(chunk).map(|word| word.as_str()).filter(|word| self.is_id(word)));
            }
        }
        ids
    }

    pub fn describe(&self) -> String {
        match &self.0 {
            Some((pattern, _)) => format!("an ID that matches `{pattern}`"),
            None => format!(
                "an ID that starts with {}",
                crate::words::listed(PREFIXES.map(|prefix| format!("{prefix}-")), "or")
            ),
        }
    }
}

/// `REQ` for `REQ-CART-001`.
pub fn requirement_prefix(id: &str) -> &str {
    &id[..id.find(|letter: char| letter == '-' || letter.is_ascii_digit()).unwrap_or(id.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn test_ids_have_one_or_two_groups_and_three_to_six_digits() {
        for id in ["TC-CART-001", "TC-E2E-123456", "TC-FIQ-HLT-001", "TC-A-001"] {
            assert!(is_test_id(id), "{id}");
        }
        for id in ["TC-001", "TC-CART-01", "TC-CART-1234567", "tc-cart-001", "TC-A-B-C-001", "TC-2E-001", "TC--001"] {
            assert!(!is_test_id(id), "{id}");
        }
    }

    #[test]
    fn finds_whole_requirement_ids_and_no_prose() {
        let text =
            "REQ-CART-001, (AC-2.1). US-101/NFR-3 for US-based shops; see TC-US-042 and DEBUG-4; REQ-TODO, US-XXX.";
        assert_eq!(RequirementPattern::default().find(text), ["REQ-CART-001", "AC-2.1", "US-101", "NFR-3"]);
    }

    #[test]
    fn a_custom_pattern_replaces_the_prefixes() {
        let pattern = RequirementPattern::custom(r"PROJ-\d+|#\d+").unwrap();
        assert_eq!(pattern.find("REQ-1, PROJ-12 (#7) XPROJ-3"), ["PROJ-12", "#7"]);
    }
}

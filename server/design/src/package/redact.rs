//! Takes common secrets out of text that is about to leave the machine. It is a best effort.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const MARK: &str = "[REDACTED]";
/// A shorter key is a placeholder such as "none", and may well be an ordinary word.
const SHORTEST_KEY: usize = 8;

/// What a pattern's first group holds is kept.
const PATTERNS: [&str; 7] = [
    r"(?s)()-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z0-9 ]*-----|\z)",
    r"(?i)(\bauthorization\W{1,4}(?:bearer|basic|token)\s+)[\w.~+/=-]+",
    r"(?i)(\bbearer:?\s+)(?:[\w.~+/=-]{16,}|[\w.~+/=-]*[\d_][\w.~+/=-]*)",
    r#"(?ix)
        ((?:pass(?:word|wd|phrase)|pwd|secret|token|(?:api|access|private|secret)[\ _-]?key|credentials?)
         (?:["']?\s*(?::=|=>|[:=])\s*))
        (?:"(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`|\S+)"#,
    r#"(?i)(\b(?:pass(?:word|phrase)|secret|token|api[ _-]?key)\s+(?:is\s+)?)(?:"[^"]*"|'[^']*'|`[^`]*`)"#,
    r"(://[^\s/:@]*:)[^\s/]+(@)",
    r"(?x)()\b(?:
        sk-[\w-]{12,} | [sr]k_(?:live|test)_\w{8,} | gh[pousr]_\w{20,} | github_pat_\w{20,} | glpat-[\w-]{16,}
        | xox[a-z]-[\w-]{10,} | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[\w-]{30,} | (?:hf|npm)_[A-Za-z0-9]{30,}
        | eyJ[\w-]{8,}\.[\w-]+\.[\w-]*
    )",
];

static SECRETS: LazyLock<[Regex; 7]> =
    LazyLock::new(|| PATTERNS.map(|pattern| Regex::new(pattern).expect("a valid pattern")));

/// It holds keys, and so has no `Debug`.
pub struct Redactor {
    keys: Vec<String>,
}

impl Redactor {
    /// `keys` are known to be secret, whatever their shape.
    pub fn new(keys: impl IntoIterator<Item = String>) -> Self {
        Self { keys: keys.into_iter().filter(|key| key.len() >= SHORTEST_KEY).collect() }
    }

    pub fn without_keys(&self, text: &str) -> String {
        self.keys.iter().fold(text.to_owned(), |text, key| text.replace(key, MARK))
    }

    pub fn without_secrets(&self, text: &str) -> String {
        let marked =
            |found: &Captures<'_>| format!("{}{MARK}{}", &found[1], found.get(2).map_or("", |after| after.as_str()));
        SECRETS.iter().fold(self.without_keys(text), |text, secret| secret.replace_all(&text, marked).into_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_out_each_kind_of_secret() {
        let redactor = Redactor::new(["my-own-key".to_owned()]);
        let tail = "a1".repeat(16);
        for (text, wanted) in [
            ("send my-own-key now", "send # now"),
            ("a -----BEGIN RSA PRIVATE KEY-----\nMII\n-----END RSA PRIVATE KEY----- b", "a # b"),
            ("a -----BEGIN PRIVATE KEY----- MII", "a #"),
            ("Authorization: Basic dXNlcg== is sent", "Authorization: Basic # is sent"),
            ("with Bearer abc.d3f-g it works", "with Bearer # it works"),
            ("DB_PASSWORD=hunter2 works", "DB_PASSWORD=# works"),
            (r#"{"apiKey": "two \" words", "n": 1}"#, r#"{"apiKey": #, "n": 1}"#),
            ("the password is 'open sesame' here", "the password is # here"),
            ("postgres://app:p@ss@db/shop", "postgres://app:#@db/shop"),
            (&format!("sk-proj-{tail}, ghp_{tail} and eyJ{tail}.b.c"), "#, # and #"),
        ] {
            assert_eq!(redactor.without_secrets(text), wanted.replace('#', MARK));
        }
    }

    #[test]
    fn leaves_talk_of_secrets_alone() {
        let text =
            "A password has 8 letters, a bearer token expires, and task-scheduling-rules at http://a:80/b apply.";
        assert_eq!(Redactor::new(["pass".to_owned()]).without_secrets(text), text);
    }
}

//! Recognises a stack trace or a database's error in a body, be that text, JSON or HTML.

use std::sync::LazyLock;

use regex::RegexSet;

const SIGNS: [(&str, &str); 9] = [
    (
        "a Python traceback",
        r#"Traceback \(most recent call last\)|File (\\?"|&quot;|&#34;)[^\n]{1,200}\.py(\\?"|&quot;|&#34;), line [0-9]"#,
    ),
    ("a JavaScript stack trace", r"at [^\n]{0,200}(\.[cm]?[jt]sx?|node:[a-z_/]+):[0-9]+:[0-9]+"),
    ("a Java stack trace", r"at [A-Za-z0-9_$./<>]+\([A-Za-z0-9_$]+\.(java|kt|scala):[0-9]+\)"),
    ("a Go stack trace", r"goroutine [0-9]+ \[|\.go:[0-9]+ \+0x"),
    ("a .NET stack trace", r"\.cs:line [0-9]+|at (System|Microsoft)\.[A-Za-z.]+\("),
    ("a PHP stack trace", r"#[0-9]+ [^ ]+\.php\([0-9]+\)|\.php(</b>)? on line (<b>)?[0-9]"),
    ("a Ruby backtrace", r"\.rb:[0-9]+:in "),
    ("a Rust panic", r"panicked at [^ ]+\.rs:[0-9]"),
    (
        "a database's error",
        r"SQLSTATE\[|You have an error in your SQL syntax|syntax error at or near|unterminated quoted string at or near|sqlite3\.[A-Za-z]+Error|SQLITE_ERROR|ORA-[0-9]{5}:|Unclosed quotation mark",
    ),
];

/// Only the kind is given, since the trace itself may hold secrets.
pub fn in_text(text: &str) -> Option<&'static str> {
    static SET: LazyLock<RegexSet> =
        LazyLock::new(|| RegexSet::new(SIGNS.map(|(_, pattern)| pattern)).expect("the patterns are valid"));
    SET.matches(text).iter().next().map(|index| SIGNS[index].0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ordinary_error_is_no_trace() {
        for text in ["invalid JSON at line 1:2", "open at 10:30:00", "see main.py, line 3", r#"{"traceback": null}"#] {
            assert_eq!(in_text(text), None, "{text}");
        }
    }
}

//! A project with requirements and tests, and results to give it.

use std::time::{Duration, SystemTime};

use crate::sandbox::{Ran, Sandbox, contracted};

pub const REQUIREMENTS: &str = "- REQ-1: A total is the sum of its lines.\n- REQ-2: An empty cart is free.\n";
pub const PASSED: &str = "";
pub const FAILED: &str = "<failure message=\"assert 4 == 5\"/>";
pub const SKIPPED: &str = "<skipped/>";

pub fn sum_test() -> String {
    contracted("test_sum", "TC-CART-001", "REQ-1", "assert total([2, 3]) == 5")
}

pub fn empty_test() -> String {
    contracted("test_empty", "TC-CART-002", "REQ-2", "assert total([]) == 0")
}

pub fn test_file(tests: &[&str]) -> String {
    format!("from cart import total\n\n{}", tests.concat())
}

impl Sandbox {
    /// `test_sum` cites REQ-1 and `test_empty` REQ-2.
    pub fn shop() -> Self {
        Self::with(&[
            ("requirements.md", REQUIREMENTS),
            ("cart.py", "from prices import add\n\ndef total(lines):\n    return add(lines)\n"),
            ("prices.py", "add = sum\n"),
            ("unrelated.py", "LIMIT = 1\n"),
            ("test_cart.py", &test_file(&[&sum_test(), &empty_test()])),
        ])
    }

    /// Imports a run of `test_cart.py` that has just ended. Each case is a name and its element's content.
    pub fn ran(&self, cases: &[(&str, &str)]) -> Ran {
        let cases: String = cases
            .iter()
            .map(|(name, content)| format!("<testcase classname=\"test_cart\" name=\"{name}\">{content}</testcase>"))
            .collect();
        self.write("results.xml", format!("<testsuite>{cases}</testsuite>"));
        // File times are coarse, and two runs must not tie.
        let written = std::fs::File::options().write(true).open(self.root.join("results.xml")).unwrap();
        written.set_modified(SystemTime::now() + Duration::from_millis(1)).unwrap();
        self.utf(&["import", "results.xml"])
    }

    pub fn passed_all(self) -> Self {
        assert_eq!(self.ran(&[("test_sum", PASSED), ("test_empty", PASSED)]).code, 0);
        self
    }

    pub fn json(&self, arguments: &[&str]) -> Ran {
        self.utf(&[arguments, &["--format", "json"]].concat())
    }

    /// Each requirement's status, in order.
    pub fn statuses(&self) -> Vec<String> {
        self.json(&["trace"]).column("matrix", "status")
    }

    /// Each record that `query` gives, as its name and status.
    pub fn records(&self, filters: &[&str]) -> Vec<String> {
        let found = self.json(&[&["query"], filters].concat()).json();
        let records = found["results"]["records"].as_array().unwrap();
        records.iter().map(|record| format!("{} {}", record["name"], record["status"]).replace('"', "")).collect()
    }

    pub fn registry(&self) -> rusqlite::Connection {
        std::fs::create_dir_all(self.root.join(".utf")).unwrap();
        rusqlite::Connection::open(self.root.join(".utf/utf.db")).unwrap()
    }
}

//! What runners print, and their JSON reports.

use utf_runner::log;

use super::with_crlf;

pub fn read(text: &str) {
    let found = log::read(text);
    for logged in &found {
        assert!(logged.cases.iter().all(|case| case.message.is_none() || case.outcome.is_failure()), "{logged:?}");
        assert!(logged.problems.iter().all(|problem| !problem.message.is_empty()), "no cause: {logged:?}");
    }
    if let Some(crlf) = with_crlf(text) {
        let marked = log::read(&format!("\u{feff}{crlf}"));
        assert_eq!(format!("{found:?}"), format!("{marked:?}"), "CRLF or a byte-order mark changes the results");
    }
    for case in log::read_json_report(text).into_iter().flatten() {
        assert!(case.seconds.is_none_or(f64::is_finite), "{case:?}");
    }
}

//! Registering and querying, and the registry's safety.

use std::process::Stdio;

use crate::results::{FAILED, PASSED, empty_test, sum_test, test_file};
use crate::sandbox::{Sandbox, contracted};

#[test]
fn every_language_is_registered() {
    let examples = Sandbox::copy_of("examples");
    let registered = examples.json(&["register"]);
    assert_eq!(registered.code, 0, "{}", registered.err);
    let found = examples.json(&["query"]).json();
    let languages = found["coverage_summary"]["by_language"].as_object().unwrap();
    assert_eq!(languages.keys().collect::<Vec<_>>(), ["cpp", "go", "java", "javascript", "python", "typescript"]);
    assert_eq!(registered.json()["registered"], found["total_matching"]);
    assert!(examples.read(".utf/.gitignore").contains("*.db"));
}

#[test]
fn a_deleted_test_retires_with_its_history_and_may_come_back() {
    let shop = Sandbox::shop().passed_all();
    shop.write("test_cart.py", test_file(&[&sum_test()]));
    assert_eq!(shop.json(&["register"]).json()["retired"], 1);
    assert_eq!(shop.records(&[]), ["test_sum executed", "test_empty retired"]);

    shop.write("test_cart.py", test_file(&[&sum_test(), &empty_test()]));
    assert_eq!(shop.statuses(), ["verified", "verified"]);
}

#[test]
fn registering_one_file_retires_nothing_elsewhere() {
    let shop = Sandbox::shop().passed_all();
    shop.write("test_tax.py", contracted("test_tax", "TC-TAX-001", "REQ-1", "assert tax(1) == 2"));
    let registered = shop.json(&["register", "test_tax.py", "missing.py"]);
    assert_eq!(
        (registered.code, &registered.json()["registered"], &registered.json()["retired"]),
        (2, &1.into(), &0.into())
    );
    assert!(registered.json()["summary"][0]["error"].as_str().unwrap().contains("missing.py"));
}

#[test]
fn history_follows_an_id_to_another_name_file_and_project_folder() {
    let mut shop = Sandbox::shop();
    shop.ran(&[("test_sum", FAILED), ("test_empty", PASSED)]);
    shop.write("test_cart.py", test_file(&[&empty_test()]));
    shop.write("checks/test_total.py", test_file(&[&sum_test().replace("test_sum", "test_total")]));
    let moved = shop.root.with_file_name("renamed");
    std::fs::rename(std::mem::replace(&mut shop.root, moved.clone()), moved).unwrap();
    assert_eq!(shop.records(&[]), ["test_total failed", "test_empty executed"]);
}

#[test]
fn queries_filter_and_page() {
    let shop = Sandbox::shop();
    shop.ran(&[("test_sum", FAILED), ("test_gone", PASSED)]);
    assert_eq!(shop.records(&["--status", "failed"]), ["test_sum failed"]);
    assert_eq!(shop.records(&["--status", "unmatched"]), ["test_gone unmatched"]);
    assert_eq!(shop.records(&["--requirement-id", "req-2", "--language", "Python"]), ["test_empty generated"]);
    assert_eq!(shop.records(&["--test-type", "e2e"]), [""; 0]);
    assert_eq!(shop.records(&["--limit", "1", "--offset", "1"]), ["test_empty generated"]);
    assert_eq!(shop.json(&["query", "--limit", "2"]).json()["results"]["page"]["next_offset"], 2);
    assert_eq!(shop.utf(&["query", "--status", "green"]).code, 2);
}

#[test]
fn a_newer_damaged_or_foreign_database_is_refused_and_left_alone() {
    let newer: fn(&Sandbox) = |shop| {
        shop.utf(&["register"]);
        shop.registry().execute_batch("PRAGMA user_version = 99").unwrap();
    };
    let damaged: fn(&Sandbox) = |shop| shop.write(".utf/utf.db", "not a database\n".repeat(100));
    let foreign: fn(&Sandbox) = |shop| shop.registry().execute_batch("CREATE TABLE invoices (total)").unwrap();
    for (spoil, cause) in [(newer, "newer utf"), (damaged, "damaged"), (foreign, "other program")] {
        let shop = Sandbox::shop();
        spoil(&shop);
        let bytes = || std::fs::read(shop.root.join(".utf/utf.db")).unwrap();
        let before = bytes();
        for command in ["register", "query", "trace", "status", "report"] {
            let ran = shop.utf(&[command]);
            assert!(ran.code == 2 && ran.err.contains(cause) && ran.err.contains("utf.db"), "{command}: {}", ran.err);
        }
        assert_eq!(bytes(), before);
        assert_eq!(shop.utf(&["check"]).code, 0);
    }
}

#[test]
fn a_registry_that_is_no_file_is_refused() {
    let shop = Sandbox::shop();
    shop.write(".utf/utf.db/inside", "");
    let ran = shop.utf(&["status"]);
    assert!(ran.code == 2 && ran.err.contains("utf.db is not a regular file"), "{}", ran.err);
}

fn with_many_tests(count: usize) -> Sandbox {
    let shop = Sandbox::shop();
    for number in 0..count {
        let case = format!("<testcase classname=\"test_many\" name=\"test_{number}\"/>");
        shop.write(&format!("shards/{number}.xml"), format!("<testsuite>{case}</testsuite>"));
    }
    let tests: String = (0..count).map(|number| format!("def test_{number}():\n    assert f({number})\n")).collect();
    shop.write("test_many.py", tests);
    shop
}

#[test]
fn writers_at_once_lose_nothing() {
    let shop = with_many_tests(8);
    let start = |number| shop.command(&["import", &format!("shards/{number}.xml")]).stdout(Stdio::null()).spawn();
    for writer in (0..8).map(start).collect::<Vec<_>>() {
        assert!(writer.unwrap().wait().unwrap().success());
    }
    assert_eq!(shop.records(&["--status", "executed"]).len(), 8);
}

#[test]
fn a_kill_leaves_all_of_an_import_or_none() {
    let shop = with_many_tests(300).passed_all();
    let log = shop.root.join(".utf/utf.db-wal");
    let mut writer = shop.command(&["import", "shards"]).stdout(Stdio::null()).spawn().unwrap();
    while !log.exists() && writer.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    writer.kill().unwrap();
    writer.wait().unwrap();
    assert!([2, 302].contains(&shop.records(&["--status", "executed"]).len()));
    shop.utf(&["import", "shards"]);
    assert_eq!(shop.records(&["--status", "executed"]).len(), 302);
}

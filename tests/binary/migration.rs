//! Taking over a registry that Universal Test Framework 1.0.3 wrote.

use rusqlite::Connection;

use crate::sandbox::Sandbox;

fn legacy_project() -> Sandbox {
    let project = Sandbox::copy_of("fixtures/legacy");
    project.registry().execute_batch(&project.read("utf-1.0.3.sql")).unwrap();
    project
}

fn contents(database: &Connection, table: &str) -> Vec<String> {
    let mut query = database.prepare(&format!("SELECT test_id || content FROM {table} ORDER BY test_id")).unwrap();
    query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[test]
fn results_are_joined_to_their_tests_and_start_stale() {
    let project = legacy_project();
    assert_eq!(project.records(&[]), ["test_doubles executed", "test_rounds failed", "test_zero executed"]);
    assert_eq!(project.statuses(), ["stale", "failing"]);
    let found = project.json(&["query"]).json();
    assert_eq!(found["results"]["records"][0]["result"]["cases"], 2);
    assert!(found["results"]["records"][1]["result"]["message"].as_str().unwrap().contains("1.005 == 1.01"));
    assert_eq!(project.json(&["report"]).json()["trend"]["runs"], 1);
}

#[test]
fn nothing_is_lost_and_one_backup_is_made() {
    let project = legacy_project();
    let before = contents(&project.registry(), "test_records");
    for _ in 0..2 {
        assert_eq!(project.json(&["register"]).json()["retired"], 0);
    }
    let backups: Vec<String> = project.files().into_iter().filter(|file| file.ends_with(".bak")).collect();
    assert_eq!(backups, [".utf/utf.db.1.0.3.bak"]);
    assert_eq!(contents(&Connection::open(project.root.join(&backups[0])).unwrap(), "test_records"), before);
    assert_eq!(contents(&project.registry(), "legacy_test_records"), before);
}

#[test]
fn checking_does_not_migrate() {
    let project = legacy_project();
    let before = project.files();
    project.utf(&["check"]);
    assert_eq!(project.files(), before);
    assert!(project.registry().table_exists(None, "test_records").unwrap());
}

//! The cache never changes an answer.

use std::fs;

use crate::sandbox::{Ran, Sandbox, files_under};

const HELPER: &str = "def looks_right(total):\n    assert total == 5\n";
const TEST: &str = "from helpers import looks_right\n\ndef test_total():\n    looks_right(total())\n";

fn hollow(project: &Sandbox) -> Vec<String> {
    project.check(&[]).column("tests", "hollow")
}

#[test]
fn a_warm_run_equals_a_fresh_one_in_every_language() {
    let project = Sandbox::copy_of("fixtures/labelled");
    let fresh = project.check(&["--no-cache"]).out;
    assert!(!project.beside("cache").exists());
    assert_eq!(project.check(&[]).out, fresh);

    let cache = project.beside("cache");
    let written =
        || files_under(&cache).iter().map(|file| cache.join(file).metadata().unwrap().modified().unwrap()).collect();
    let before: Vec<_> = written();
    assert!(before.len() > 20);
    assert_eq!(project.check(&[]).out, fresh);
    assert_eq!(written(), before, "every entry was used");
}

#[test]
fn an_edit_of_the_same_size_and_time_is_seen() {
    let project = Sandbox::with(&[("tests/helpers.py", HELPER), ("tests/test_a.py", TEST)]);
    assert_eq!(hollow(&project), ["false"]);
    let helper = project.root.join("tests/helpers.py");
    let time = helper.metadata().unwrap().modified().unwrap();
    project.write("tests/helpers.py", HELPER.replace("assert", "_ =   "));
    fs::File::options().write(true).open(helper).unwrap().set_modified(time).unwrap();
    assert_eq!(hollow(&project), ["true"]);
}

#[test]
fn changed_settings_are_seen() {
    let project = Sandbox::with(&[("test_a.py", "def test_a():\n    shop.audit(f())\n\ndef probe_b():\n    f()\n")]);
    assert_eq!(hollow(&project), ["true"]);
    project.write(".utf/utf-config.yaml", "check:\n  assertions: [audit]\n");
    assert_eq!(hollow(&project), ["false"]);
    project.write("pytest.ini", "[pytest]\npython_functions = test probe\n");
    assert_eq!(hollow(&project), ["false", "true"]);
}

#[test]
fn a_damaged_or_unusable_cache_only_costs_time() {
    let project = Sandbox::with(&[("tests/helpers.py", HELPER), ("tests/test_a.py", TEST)]);
    let (cache, first) = (project.beside("cache"), project.check(&[]).out);
    for damage in [|bytes: &mut Vec<u8>| bytes[20] ^= 1, |bytes: &mut Vec<u8>| bytes.truncate(3)] {
        for entry in files_under(&cache).iter().map(|file| cache.join(file)) {
            let mut bytes = fs::read(&entry).unwrap();
            damage(&mut bytes);
            fs::write(entry, bytes).unwrap();
        }
        assert_eq!(project.check(&[]).out, first);
    }
    let no_folder = project.root.join("tests/helpers.py");
    let ran = Ran::from(project.command(&["check", "--format", "json"]).env("UTF_CACHE_DIR", no_folder));
    assert_eq!((ran.out, ran.err), (first, String::new()));
}

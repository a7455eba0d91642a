//! The cache never changes an answer.

use std::fs;

use crate::sandbox::{Ran, Sandbox, contracted, files_under};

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

#[test]
fn the_kept_totals_follow_every_kind_of_change() {
    let block = |id: &str| contracted("test_sum", id, "REQ-1", "assert f() == 5");
    let mixin = "class Shared:\n    def test_shared(self):\n        assert True\n";
    let heir = "from mixins import Shared\n\nclass TestHeir(Shared):\n    pass\n";
    let paths = |folder: &str| format!(r#"{{"compilerOptions": {{"paths": {{"@/*": ["./{folder}/*"]}}}}}}"#);
    let (first, twin, idle_helper) = (block("TC-CART-001"), block("TC-CART-002"), HELPER.replace("assert", "_ =   "));
    let files = [
        ("requirements.md", "- REQ-1: Sums add up.\n"),
        (".gitignore", "made/\n"),
        ("made/__init__.py", ""),
        ("pytest.ini", "[pytest]\n"),
        ("tests/helpers.py", HELPER),
        ("tests/test_a.py", TEST),
        ("tests/test_made.py", "from made.testing import holds\n\ndef test_made():\n    holds(f())\n"),
        ("tests/test_first.py", &first),
        ("tests/test_twin.py", &twin),
        ("tests/mixins.py", mixin),
        ("tests/test_heir.py", heir),
        ("tsconfig.json", &paths("test/sound")),
        ("test/sound/holds.ts", "export function holds(x) { expect(x).toBe(1); }"),
        ("test/idle/holds.ts", "export function holds(x) { return x; }"),
        ("a.test.ts", "import { holds } from '@/holds';\nit('a', () => { holds(f()); });"),
        ("Cart.java", "class Cart {}"),
    ];
    let changes = [
        ("tests/helpers.py", idle_helper.as_str()),
        ("tests/test_a.py", "def test_a():\n    assert True\n"),
        ("tests/test_twin.py", &first),
        ("tests/test_first.py", ""),
        ("tests/test_heir.py", ""),
        ("tests/mixins.py", &mixin.replace("True", "f()")),
        ("tests/test_new.py", TEST),
        ("made/testing.py", "def holds(x):\n    return x\n"),
        ("pytest.ini", "[pytest]\npython_functions = probe\n"),
        ("tests/pytest.ini", "[pytest]\npython_files = none.py\n"),
        ("tsconfig.json", &paths("test/idle")),
        ("Cart.java", "class Cart { @Test void a() {} }"),
        ("requirements.md", "- REQ-2: Sums add up.\n"),
        (".gitignore", "tests/\n"),
    ];
    let projects = [false, true].map(|has_baseline| changes.map(|_| (has_baseline, Sandbox::with(&files))));
    // Only files that have settled are trusted.
    std::thread::sleep(std::time::Duration::from_millis(2100));
    for ((has_baseline, project), (file, text)) in projects.iter().flat_map(|projects| projects.iter().zip(changes)) {
        let summary = |more: &[&str]| project.utf(&[&["check", "--format", "summary"], more].concat()).out;
        if *has_baseline {
            project.utf(&["check", "--write-baseline"]);
        }
        let before = summary(&[]);
        project.write(file, text);
        let after = summary(&["--no-cache"]);
        assert!(after != before || *has_baseline, "{file} changes nothing");
        assert_eq!([summary(&[]), summary(&[])], [after.clone(), after], "{file}");
    }
}

//! Which files are read, and what becomes of awkward ones.

use std::fs;

use crate::sandbox::Sandbox;

const TEST: &str = "def test_a():\n    assert f('é')\n";

#[test]
fn ignored_files_and_dependencies_are_left_out() {
    let script = "it('a', () => {});";
    let project = Sandbox::with(&[
        (".gitignore", "generated/\n"),
        (".utf/utf-config.yaml", "check:\n  exclude: [old]\n"),
        ("generated/test_a.py", TEST),
        ("old/test_a.py", TEST),
        ("env/pyvenv.cfg", ""),
        ("env/test_a.py", TEST),
        ("node_modules/x/a.test.js", script),
        ("src/a.js", script),
        ("src/a.test.js", script),
        ("go/testdata/a_test.go", "package a\nfunc TestA(t *testing.T) {}\n"),
        ("go/build/a_test.go", "package a\nfunc TestA(t *testing.T) {}\n"),
        (
            "app/tests.py",
            "import unittest\ndef test_a(): pass\nclass Cart(unittest.TestCase):\n    def test_b(self): pass\n",
        ),
    ]);
    assert_eq!(project.check(&[]).column("tests", "file"), ["app/tests.py", "go/build/a_test.go", "src/a.test.js"]);
    assert_eq!(
        project.check(&["generated/test_a.py", "old/test_a.py"]).column("tests", "file"),
        ["generated/test_a.py"]
    );
}

#[test]
fn pytest_settings_decide_what_a_test_is() {
    let tests = "def it_adds(): pass\ndef test_a(): pass\nclass CartSpec:\n    def it_sums(self): pass\n";
    let configurations = [
        ("pytest.ini", "[pytest]\npython_files =\n    check_*.py\npython_classes = *Spec\npython_functions = it_\n"),
        ("setup.cfg", "[tool:pytest]\npython_files = check_*.py\npython_classes = *Spec\npython_functions = it_*\n"),
        (
            "pyproject.toml",
            "[tool.pytest.ini_options]\npython_files = 'check_*.py'\npython_classes = ['*Spec']\npython_functions = ['it_']\n",
        ),
    ];
    for configuration in configurations {
        let project = Sandbox::with(&[configuration, ("tests/check_cart.py", tests), ("tests/test_cart.py", tests)]);
        assert_eq!(project.check(&[]).column("tests", "name"), ["it_adds", "it_sums"], "{}", configuration.0);
    }
}

#[test]
fn a_mixin_is_judged_when_only_its_own_file_is_named() {
    let project = Sandbox::with(&[
        ("mixins.py", "class Storage:\n    def test_put(self):\n        assert self.put()\n"),
        ("test_disk.py", "from mixins import Storage\nclass TestDisk(Storage):\n    pass\n"),
    ]);
    assert_eq!(project.check(&["mixins.py"]).column("tests", "name"), ["test_put"]);
}

#[test]
fn a_file_that_cannot_be_read_is_a_finding_and_the_others_are_still_judged() {
    let project = Sandbox::with(&[("test_fine.py", TEST), ("test_deep.py", &"(".repeat(50_000))]);
    project.write("test_big.py", "#".repeat(8 * 1024 * 1024 + 1));
    project.write("test_binary.py", [0, 159, 146, 150]);
    let ran = project.check(&["--select", "hollow"]);
    assert_eq!((ran.code, ran.column("tests", "file")), (3, vec!["test_fine.py".to_owned()]));
    let messages = ran.column("findings", "message").join("\n");
    assert!(
        ["limit of 8 MB", "not text", "limit of 2000 levels"].iter().all(|cause| messages.contains(cause)),
        "{messages}"
    );
    assert_eq!(project.check(&[]).code, 1);
}

#[test]
fn a_fix_keeps_the_encoding_or_is_refused() {
    let project = Sandbox::with(&[("test_marked.py", &format!("\u{feff}{TEST}"))]);
    project
        .write("test_wide.py", format!("\u{feff}{TEST}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let latin = b"def test_a():\n    assert f('\xe9')\n";
    project.write("test_latin.py", latin);

    let ran = project.check(&["--fix"]);
    assert_eq!(ran.column("tests", "id"), ["null", "TC-MARKED-001", "TC-WIDE-001"]);
    assert!(ran.err.contains("test_latin.py was not fixed"), "{}", ran.err);
    let bytes = |file: &str| fs::read(project.root.join(file)).unwrap();
    assert_eq!(bytes("test_latin.py"), latin);
    assert!(
        bytes("test_marked.py").starts_with(b"\xef\xbb\xbfdef") && bytes("test_wide.py").starts_with(b"\xff\xfed\0")
    );
}

#[cfg(unix)]
#[test]
fn a_fix_keeps_permissions_and_links_do_not_loop() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = Sandbox::with(&[("test_a.py", TEST)]);
    let path = project.root.join("test_a.py");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o750)).unwrap();
    symlink(&project.root, project.root.join("loop")).unwrap();
    symlink(&path, project.root.join("test_again.py")).unwrap();
    assert_eq!(project.check(&["--fix"]).column("tests", "id"), ["TC-A-001"]);
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn an_imported_name_declares_tests_if_it_is_made_from_a_test_function() {
    let uses = "import shop, { asAdmin, withServer } from './index';\nshop('a', () => {});\nasAdmin.describe('s', () => { asAdmin('b', () => {}); });\nwithServer('c', () => {});\n";
    let project = Sandbox::with(&[
        ("a.spec.ts", uses),
        ("index.ts", "export * from './admin';\nexport { signedIn as default } from './base';\n"),
        (
            "admin.ts",
            "import { signedIn } from './base';\nexport const asAdmin = signedIn.extend({});\nexport function withServer(name, run) {}\n",
        ),
        ("base.ts", "import { test as base } from '@playwright/test';\nexport const signedIn = base.extend<F>({});\n"),
    ]);
    assert_eq!(project.check(&[]).column("tests", "name"), ["a", "b"]);
}

#[test]
fn lines_may_end_in_a_bare_carriage_return() {
    let project = Sandbox::with(&[("test_a.py", "import a\r\rdef test_a():\r    assert f()\r")]);
    assert_eq!(project.check(&["--fix"]).column("tests", "line"), ["3"]);
    assert!(project.read("test_a.py").contains("\r    # --- TC-") && !project.read("test_a.py").contains('\n'));
}

#[test]
fn what_was_not_judged_is_explained() {
    let project = Sandbox::with(&[
        ("checks.py", "def test_a():\n    assert f()\n"),
        ("test_broken.py", "def test_a():\n    x = f(\n"),
        ("test_apart.py", "# WHY: a\n# HOW: b\n\ndef test_a():\n    assert f()\n"),
    ]);
    let named = project.utf(&["check", "checks.py"]);
    assert!(named.code == 0 && named.out.contains("checks.py was passed over: pytest collects only"), "{}", named.out);
    let broken = project.utf(&["check", "--select", "hollow", "test_broken.py"]);
    assert!(broken.code == 3 && broken.out.contains("0 passed, 0 blocked, 1 not judged"), "{}", broken.out);
    assert!(project.check(&["test_apart.py"]).out.contains("on line 1 is its own, remove the blank line"));
}

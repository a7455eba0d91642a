//! Which test files `run --affected` selects, and why.

use crate::sandbox::Sandbox;

const PYTHON: &[(&str, &str)] = &[
    ("pyproject.toml", "[tool.pytest.ini_options]\n"),
    ("README.md", "A shop.\n"),
    ("src/shop/__init__.py", ""),
    ("src/shop/cart.py", "from .prices import add\n"),
    ("src/shop/prices.py", "import json\nadd = sum\n"),
    ("src/shop/json.py", "STRICT = True\n"),
    ("src/shop/tax.py", "RATE = 2\n"),
    ("src/shop/mail.py", "def send(): ...\n"),
    ("tests/rates.csv", "2\n"),
    ("tests/test_cart.py", "def test_total():\n    from shop import cart\n    assert cart.add([1]) == 1\n"),
    ("tests/test_rates.py", "from shop import tax, json\ndef test_rate():\n    assert tax.RATE == load('rates.csv')\n"),
    ("tests/api/conftest.py", ""),
    ("tests/api/test_send.py", "def test_send(mocker):\n    assert mocker.patch('shop.mail.send')\n"),
];

fn committed(files: &[(&str, &str)]) -> Sandbox {
    let project = Sandbox::with(files);
    project.commit();
    project
}

impl Sandbox {
    fn affected(&self, more: &[&str]) -> Vec<String> {
        let listed = self.json(&[&["run", "--affected", "--list"], more].concat());
        assert_eq!(listed.code, 0, "{}", listed.err);
        let reasons = listed.json()["reasons"].as_object().unwrap().clone();
        reasons.iter().map(|(file, reason)| format!("{file}: {}", reason.as_str().unwrap())).collect()
    }

    /// What a change to one file selects. The change is then undone.
    fn affected_by(&self, file: &str) -> Vec<String> {
        self.write(file, std::fs::read_to_string(self.root.join(file)).unwrap_or_default() + "\n");
        let selected = self.affected(&[]);
        self.git(&["stash", "--quiet", "--include-untracked"]);
        selected
    }
}

#[test]
fn python_changes_are_followed_through_imports_and_names() {
    let project = committed(PYTHON);
    for (changed, wanted) in [
        ("src/shop/prices.py", "tests/test_cart.py: imports src/shop/prices.py through src/shop/cart.py"),
        ("src/shop/json.py", "tests/test_rates.py: imports src/shop/json.py"),
        ("src/shop/mail.py", "tests/api/test_send.py: names src/shop/mail.py"),
        ("tests/rates.csv", "tests/test_rates.py: names tests/rates.csv"),
        ("tests/test_cart.py", "tests/test_cart.py: direct change"),
        ("tests/api/conftest.py", "tests/api/test_send.py: configured by tests/api/conftest.py"),
    ] {
        assert_eq!(project.affected_by(changed), [wanted]);
    }
    assert_eq!(project.affected_by("README.md"), [""; 0]);
}

#[test]
fn a_lock_file_or_a_file_that_nothing_names_runs_everything() {
    let project = committed(PYTHON);
    for (changed, reason) in [
        ("uv.lock", "configured by uv.lock"),
        ("src/shop/plugin.py", "cannot tell what uses src/shop/plugin.py"),
        ("src/shop/page.html", "cannot tell what uses src/shop/page.html"),
    ] {
        let selected = project.affected_by(changed);
        assert!(selected.len() == 3 && selected.iter().all(|line| line.ends_with(reason)), "{selected:?}");
    }
}

#[test]
fn a_deleted_module_selects_its_importers_and_a_deleted_test_nothing() {
    let project = committed(PYTHON);
    project.git(&["rm", "--quiet", "src/shop/prices.py", "tests/test_rates.py"]);
    assert_eq!(project.affected(&[]), ["tests/test_cart.py: imports src/shop/prices.py through src/shop/cart.py"]);
}

#[test]
fn a_base_adds_commits_and_a_bad_one_is_an_error() {
    let project = committed(PYTHON);
    project.git(&["switch", "--quiet", "--create", "work"]);
    project.write("src/shop/tax.py", "RATE = 3\n");
    project.commit();
    let idle = project.utf(&["run", "--affected"]);
    assert!(idle.code == 0 && idle.out.starts_with("Nothing has changed"), "{}{}", idle.out, idle.err);
    assert_eq!(project.affected(&["--base", "main"]), ["tests/test_rates.py: imports src/shop/tax.py"]);
    for base in ["--base=nowhere", "--base=--output=stray"] {
        let ran = project.utf(&["run", "--affected", base]);
        assert!(ran.code == 2 && ran.err.contains("git knows no commit"), "{}", ran.err);
    }
    let outside = Sandbox::with(PYTHON).utf(&["run", "--affected"]);
    assert!(outside.code == 2 && outside.err.contains("cannot tell what has changed"), "{}", outside.err);
}

#[test]
fn a_project_in_a_sub_folder_sees_the_lock_file_above_it() {
    let project = committed(&[("uv.lock", ""), ("app/.utf/.gitignore", ""), ("app/test_a.py", "def test_a(): ...\n")]);
    project.write("uv.lock", "version = 1\n");
    assert_eq!(project.affected(&["--project-dir", "app"]), ["app/test_a.py: configured by uv.lock"]);
}

#[test]
fn scripts_are_followed_through_aliases_packages_and_set_up_files() {
    let test = |head: &str| format!("{head}\ntest('works', () => expect(a).toBe(1));\n");
    let project = committed(&[
        ("web/package.json", r#"{"name": "web"}"#),
        ("web/tsconfig.json", r#"{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}"#),
        ("web/vitest.config.ts", "export default { test: { setupFiles: ['./prepare.ts'] } };\n"),
        ("web/prepare.ts", ""),
        ("web/src/view.ts", "export { a } from '@shop/core';\n"),
        ("web/src/late.ts", "export const a = 1;\n"),
        ("web/src/Card.vue", "<script>import { a } from './label';</script>\n"),
        ("web/src/label.ts", "export const a = 1;\n"),
        ("web/src/one.test.ts", &test("import { a } from '@/view';")),
        ("web/src/two.test.ts", &test("const { a } = await import('./late.js');\nimport './Card.vue';")),
        ("web/src/__snapshots__/two.test.ts.snap", ""),
        ("core/package.json", r#"{"name": "@shop/core", "main": "dist/index.js"}"#),
        ("core/src/index.ts", "export const a = 1;\n"),
    ]);
    let files = |changed| project.affected_by(changed).iter().map(|line| line[8..11].to_owned()).collect::<Vec<_>>();
    assert_eq!(files("web/src/view.ts"), ["one"]);
    assert_eq!(files("core/src/index.ts"), ["one"]);
    assert_eq!(files("core/package.json"), ["one"]);
    assert_eq!(files("web/src/late.ts"), ["two"]);
    assert_eq!(files("web/src/label.ts"), ["two"]);
    assert_eq!(files("web/src/__snapshots__/two.test.ts.snap"), ["two"]);
    assert_eq!(files("web/prepare.ts"), ["one", "two"]);
}

#[test]
fn go_java_and_cpp_are_followed_across_modules() {
    let go_test = |package: &str| format!("package {package}\nimport \"testing\"\nfunc TestA(t *testing.T) {{}}\n");
    let java_test = |name: &str, used: &str| {
        format!(
            "package app;\nimport org.junit.jupiter.api.Test;\nimport {used};\nclass {name} {{ @Test void a() {{}} }}\n"
        )
    };
    let cpp_test = |header: &str| format!("#include <gtest/gtest.h>\n#include \"{header}\"\nTEST(A, B) {{}}\n");
    let project = committed(&[
        ("go/go.mod", "module example.com/shop\n"),
        ("go/money/round.go", "package money\n"),
        ("go/cart/cart.go", "package cart\nimport _ \"example.com/shop/money\"\n"),
        ("go/cart/a_test.go", &go_test("cart")),
        ("go/tax/tax.go", "package tax\n"),
        ("go/tax/b_test.go", &go_test("tax")),
        ("core/src/main/java/core/Money.java", "package core;\npublic class Money {}\n"),
        ("core/src/main/java/core/Tax.java", "package core;\npublic class Tax {}\n"),
        ("app/src/test/java/app/OneTest.java", &java_test("OneTest", "core.Money")),
        ("app/src/test/java/app/TwoTest.java", &java_test("TwoTest", "core.Tax")),
        ("cpp/include/shop/till.h", ""),
        ("cpp/include/shop/scale.h", ""),
        ("cpp/lib/till.cc", "#include \"shop/till.h\"\n"),
        ("cpp/tests/one.cc", &cpp_test("shop/till.h")),
        ("cpp/tests/two.cc", &cpp_test("shop/scale.h")),
    ]);
    for (changed, wanted) in [
        ("go/money/round.go", "go/cart/a_test.go"),
        ("core/src/main/java/core/Money.java", "app/src/test/java/app/OneTest.java"),
        ("cpp/lib/till.cc", "cpp/tests/one.cc"),
    ] {
        let selected = project.affected_by(changed);
        assert!(
            selected.len() == 1 && selected[0].starts_with(&format!("{wanted}: imports {changed}")),
            "{selected:?}"
        );
    }
}

#[test]
fn tests_that_reach_code_by_no_import_run_too() {
    let project = committed(&[
        ("shop/cart.py", ""),
        ("shop/loader.py", "import importlib\ndef load(name): return importlib.import_module(name)\n"),
        ("shop/tax.py", ""),
        ("test_direct.py", "import shop.cart\ndef test_a(): ...\n"),
        ("test_cart.py", "import shop.tax\ndef test_a(): ...\n"),
        ("test_loads.py", "import shop.loader\ndef test_a(): ...\n"),
        ("test_program.py", "import subprocess, shop.tax\ndef test_a(): ...\n"),
        ("test_server.py", "import requests\ndef test_a(): ...\n"),
        ("test_unrelated.py", "import shop.tax\ndef test_a(): ...\n"),
    ]);
    let wanted = [
        "test_cart.py: naming convention for shop/cart.py",
        "test_direct.py: imports shop/cart.py",
        "test_loads.py: may load shop/cart.py through shop/loader.py",
        "test_program.py: starts a program or a browser, which may run shop/cart.py",
        "test_server.py: imports no source, so it may reach shop/cart.py some other way",
    ];
    assert_eq!(project.affected_by("shop/cart.py"), wanted);
}

#[test]
fn a_test_file_that_declares_no_test_of_its_own_is_selected_too() {
    let python = committed(&[
        ("tax.py", "RATE = 2\n"),
        ("mail.py", "HOST = 1\n"),
        ("test_made.py", "import tax\ndef make(): return lambda: tax.RATE\ntest_rate = make()\n"),
        ("test_send.py", "import mail\ndef test_a(): ...\n"),
    ]);
    assert_eq!(python.affected_by("tax.py"), ["test_made.py: imports tax.py"]);

    let go = committed(&[
        ("go.mod", "module example.com/shop\n"),
        ("tax/tax.go", "package tax\n"),
        ("tax/example_test.go", "package tax\nfunc Example() {\n// Output:\n}\n"),
    ]);
    assert_eq!(go.affected_by("tax/tax.go"), ["tax/example_test.go: imports tax/tax.go"]);
}

#[test]
fn where_no_test_file_is_known_a_change_is_left_to_the_runner() {
    let project = committed(&[("pytest.ini", "[pytest]\naddopts = --doctest-modules\n"), ("tax.py", "RATE = 2\n")]);
    project.write("README.md", "A shop.\n");
    assert!(project.utf(&["run", "--affected", "--list"]).out.starts_with("No test is affected"));
    project.write("tax.py", "RATE = 3\n");
    assert_eq!(project.utf(&["run", "--affected", "--list"]).out, "Selected 0 of 0 test files.\n");
}

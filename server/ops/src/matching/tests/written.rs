//! What one recording cannot show: other working folders, other machines, and tests that are gone.

use utf_model::{Case, TestOutcome};

use super::open;
use crate::matching::Matcher;

const PYTHON: &str = "def test_total():\n    assert total() == 1\n";
const SCRIPT: &str = "it('totals', () => {});\n";

fn case(classname: &str, name: &str) -> Case {
    Case::new(classname.to_owned(), name.to_owned(), TestOutcome::Passed)
}

fn in_file(file: &str, case: Case) -> Case {
    Case { file: Some(file.to_owned()), ..case }
}

fn in_suite(suite: &str, case: Case) -> Case {
    Case { suites: vec![suite.to_owned()], ..case }
}

type Expected = (Case, &'static str);

/// Each case must land on `file:line`, or nowhere for "". The root is named `shop`, and `ROOT` in a path stands for it.
fn check(files: &[(&str, &str)], expected: impl IntoIterator<Item = Expected>) {
    check_reports(files, expected.into_iter().map(|alone| ("junit.xml", vec![alone])));
}

/// The same for whole reports, each with its path.
fn check_reports(files: &[(&str, &str)], reports: impl IntoIterator<Item = (&'static str, Vec<Expected>)>) {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path().join("shop");
    for (path, text) in files {
        std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        std::fs::write(root.join(path), text).unwrap();
    }
    let (project, tests) = open(&root);
    let matcher = Matcher::new(&project, &tests);
    let place = |position: usize| {
        let (outline, index) = &tests[position];
        let place = outline.place(outline.tests[*index].name_span);
        format!("{}:{}", place.file, place.line)
    };
    for (path, report) in reports {
        let (mut cases, expected): (Vec<Case>, Vec<&str>) = report.into_iter().unzip();
        for file in cases.iter_mut().filter_map(|case| case.file.as_mut()) {
            *file = file.replace("ROOT", &project.root.to_string_lossy());
        }
        let found = matcher.match_report(&cases, matcher.package_of(path)).tests;
        let found: Vec<String> = found.into_iter().map(|found| found.map(place).unwrap_or_default()).collect();
        assert_eq!(found, expected, "{path}: {cases:?}");
    }
}

#[test]
fn a_report_in_a_package_is_about_that_package() {
    let java = "package shop; class CartTest { @Test void adds() {} }";
    let files = [
        ("tests/test_cart.py", PYTHON),
        ("web/pytest.ini", ""),
        ("web/tests/test_cart.py", PYTHON),
        ("web/tests/test_till.py", PYTHON),
        ("a/pom.xml", ""),
        ("a/src/test/java/CartTest.java", java),
        ("b/pom.xml", ""),
        ("b/src/test/java/CartTest.java", java),
    ];
    let total = |module, place| (case(module, "test_total"), place);
    let adds = |place| (case("shop.CartTest", "adds"), place);
    let from_root = || {
        vec![total("tests.test_cart", "tests/test_cart.py:1"), total("web.tests.test_cart", "web/tests/test_cart.py:1")]
    };
    check_reports(
        &files,
        [
            ("web/out/junit.xml", vec![total("tests.test_cart", "web/tests/test_cart.py:1")]),
            ("junit.xml", from_root()),
            ("web/junit.xml", from_root()),
            ("moved.xml", vec![total("tests.test_cart", ""), total("tests.test_till", "web/tests/test_till.py:1")]),
            ("b/target/surefire-reports/TEST-shop.CartTest.xml", vec![adds("b/src/test/java/CartTest.java:1")]),
            ("moved.xml", vec![adds("")]),
        ],
    );
}

#[test]
fn twins_are_matched_only_if_their_order_cannot_matter() {
    let branches = format!("if (isLinux) {{ {SCRIPT} }} else {{ {SCRIPT} }}");
    let files = [("test/a.js", &*SCRIPT.repeat(2)), ("test/b.js", &branches), ("test/c.js", SCRIPT)];
    let passed = |file| in_file(file, case("", "totals"));
    let failed = Case { outcome: TestOutcome::Failed, ..passed("test/a.js") };
    let reports = [
        vec![(passed("test/a.js"), "test/a.js:1"), (passed("test/a.js"), "test/a.js:2")],
        vec![(passed("test/a.js"), ""), (failed, "")],
        vec![(passed("test/b.js"), ""); 2],
        vec![(case("", "totals"), ""); 5],
    ];
    check_reports(&files, reports.map(|report| ("junit.xml", report)));
}

#[test]
fn a_module_is_found_from_any_working_folder() {
    let files =
        ["api/tests/test_cart.py", "web/tests/test_cart.py", "web/tests/test_till.py"].map(|path| (path, PYTHON));
    let total = |module| case(module, "test_total");
    check(
        &files,
        [
            (total("tests.test_till"), "web/tests/test_till.py:1"),
            (total("shop.api.tests.test_cart"), "api/tests/test_cart.py:1"),
            (in_file("web/tests/test_cart.py", total("test_cart")), "web/tests/test_cart.py:1"),
            (total("tests.test_cart"), ""),
            (total("api.tests.test_till"), ""),
            (total("other.api.tests.test_cart"), ""),
            (total("sts.test_till"), ""),
            (case("tests.test_till", "test_total_2"), ""),
            (case("", "tests.test_till"), ""),
        ],
    );
}

#[test]
fn a_file_is_found_from_any_machine() {
    let files = ["test/cart.js", "web/test/cart.js", "my app/test/till.js"].map(|path| (path, SCRIPT));
    let totals = |file| in_file(file, case("", "totals"));
    check(
        &files,
        [
            (totals("./test/cart.js"), "test/cart.js:1"),
            (totals("ROOT/web/build/../test/cart.js"), "web/test/cart.js:1"),
            (totals("/ci/42/web/test/cart.js"), "web/test/cart.js:1"),
            (totals("D:\\a\\test\\cart.js"), "test/cart.js:1"),
            (totals("file:///ci/my%20app/test/till.js"), "my app/test/till.js:1"),
            (totals("../test/till.js"), "my app/test/till.js:1"),
            (totals("../test/cart.js"), ""),
            (totals("ROOT/gone/test/cart.js"), ""),
            (totals("/ci/gone/test/till.js"), ""),
            (totals("test/cart.py"), ""),
        ],
    );
}

#[test]
fn a_line_tells_only_twins_apart() {
    let on = |line, case| Case { line, ..case };
    let twin = || in_file("test/a.js", case("", "totals"));
    check(
        &[("test/a.js", &SCRIPT.repeat(2)), ("test/b.js", SCRIPT)],
        [
            (on(Some(2), twin()), "test/a.js:2"),
            (on(Some(9), twin()), ""),
            (twin(), ""),
            (on(Some(2), case("", "totals")), ""),
        ],
    );
}

#[test]
fn a_replaced_python_class_gives_way() {
    let class = |base| format!("class TestCart{base}:\n    def test_total(self): pass\n");
    let total = |module: &str| case(&format!("{module}.TestCart"), "test_total");
    check(
        &[
            ("test_a.py", &class("").repeat(2)),
            ("test_b.py", &(class("") + &class("(TestCart)"))),
            ("test_c.py", &format!("from test_a import TestCart\n{}", class(""))),
            ("test_d.py", PYTHON),
            ("test_e.py", "from test_d import test_total\n"),
        ],
        [
            (total("test_a"), "test_a.py:4"),
            (total("test_b"), "test_b.py:4"),
            (total("test_c"), "test_c.py:3"),
            (in_file("test_a.py", case("TestCart", "test_total")), "test_a.py:4"),
            (case("test_e", "test_total"), "test_d.py:1"),
        ],
    );
}

#[test]
fn a_template_takes_only_what_is_surely_its_own() {
    let source = "it.each(rows)('%s', () => {});
        it.each(rows)('%s is free', () => {});
        it.each(rows)('tea is %s', () => {});
        it.each(rows)('test_%s', () => {});
        it('costs %s', () => {});";
    let jest = |title| case(title, title);
    let vitest = |title| in_suite("a.test.js", case("a.test.js", title));
    check(
        &[("a.test.js", source), ("test_a.py", PYTHON)],
        [
            (jest("milk is free"), "a.test.js:2"),
            (jest("tea is free"), ""),
            (jest("costs 5"), ""),
            (jest("unheard of"), ""),
            (vitest("unheard of"), "a.test.js:1"),
            (vitest("a.test.js"), ""),
            (in_suite("a.test.js", case("a.test.js", "[suite failed]")), ""),
            (case("test_a", "test_total"), "test_a.py:1"),
            (case("test_a", "test_gone"), ""),
        ],
    );
}

#[test]
fn a_template_that_repeats_a_literal_title_leaves_both_unmatched() {
    let files = [("a.test.js", "it('adds 1', () => {});"), ("b.test.js", "it.each([1, 2])('adds %d', () => {});")];
    let jest = |title, place| (case(title, title), place);
    let (one, two) = (|place| jest("adds 1", place), || jest("adds 2", "b.test.js:1"));
    let reports = [
        vec![one(""), one(""), two()],
        vec![one("a.test.js:1"), two()],
        vec![one("a.test.js:1"), two(), one("a.test.js:1"), two()],
    ];
    check_reports(&files, reports.map(|report| ("junit.xml", report)));
}

#[test]
fn a_suite_may_be_named_like_a_file() {
    let source = "describe('cart.js', () => {\n describe('empty', () => { it('adds', () => {}); });\n it('opens', () => {}); });";
    check(
        &[("test/cart.js", source)],
        [
            (in_suite("cart.js", case("cart.js opens", "cart.js opens")), "test/cart.js:3"),
            (in_suite("cart.js", case("test", "opens")), "test/cart.js:3"),
            (in_suite("Mocha Tests", case("cart.js", "opens")), "test/cart.js:3"),
            (in_suite("test\\cart.js", case("cart.js › empty", "adds")), "test/cart.js:2"),
            (in_suite("cart.js", case("cart.js", "[webkit] cart.js › opens")), "test/cart.js:3"),
        ],
    );
}

#[test]
fn a_java_pattern_takes_no_method_that_is_gone() {
    let source = r#"package shop; class CartTest {
        @ParameterizedTest(name = "{0}") void sells(String item) {}
        @ParameterizedTest(name = "{displayName} #{index}") @DisplayName("Tax") void taxes(int rate) {}
        @Test @DisplayName("opens") void first() {}
        @Test void opens() {} }"#;
    let cart = |name| case("shop.CartTest", name);
    check(
        &[("CartTest.java", source)],
        [
            (cart("Green tea"), "CartTest.java:2"),
            (cart("sells{String}[1]"), "CartTest.java:2"),
            (cart("Tax #2"), "CartTest.java:3"),
            (cart("opens()"), "CartTest.java:5"),
            (cart("opens"), ""),
            (cart("gone()"), ""),
            (cart("initializationError"), ""),
            (cart("[suite failed]"), ""),
            (cart(""), ""),
            (case("admin.CartTest", "opens()"), ""),
        ],
    );
}

#[test]
fn a_go_package_is_known_by_its_module() {
    let source = "package cart\nfunc TestTotal(t *testing.T) {}\n";
    let total = |package| case(package, "TestTotal");
    check(
        &[
            ("api/go.mod", "module example.com/api\n"),
            ("api/cart/a_test.go", source),
            ("web/go.mod", "module example.com/site\n"),
            ("web/cart/a_test.go", source),
            ("web/cart/b_test.go", &source.replace("Total", "Till")),
            ("src/go.mod", "module std\n"),
            ("src/errors/a_test.go", source),
            ("src/internal/errors/a_test.go", source),
        ],
        [
            (total("example.com/site/cart"), "web/cart/a_test.go:2"),
            (in_suite("example.com/api/cart", total("cart")), "api/cart/a_test.go:2"),
            (case("command-line-arguments", "TestTill/open"), "web/cart/b_test.go:2"),
            (total("errors"), "src/errors/a_test.go:2"),
            (total("cart"), ""),
            (total("example.com/other/cart"), ""),
            (case("example.com/api/cart", "[build failed]"), ""),
        ],
    );
}

#[test]
fn googletest_cases_keep_to_their_kind_of_test() {
    check(
        &[("cart_test.cc", "#include <gtest/gtest.h>\nTEST(Cart, DISABLED_Adds) {}\nTYPED_TEST(Amount, Adds) {}\n")],
        [
            (case("Cart", "DISABLED_Adds"), "cart_test.cc:2"),
            (case("Cart.Adds", "Cart.Adds"), "cart_test.cc:2"),
            (case("Amount/Cart", "Adds"), "cart_test.cc:3"),
            (case("Cart.Adds<int>", "Cart.Adds<int>"), ""),
            (in_file("other_test.cc", case("Cart", "DISABLED_Adds")), ""),
        ],
    );
}

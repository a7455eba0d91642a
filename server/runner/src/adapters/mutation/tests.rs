//! The readers, on what the real tools wrote. `tests/e2e/mutate/run` records it.

use std::path::{Path, PathBuf};

use utf_model::{Mutant, MutantStatus};

use super::{gremlins, mutmut, pit, stryker};
use crate::framework::text_of;

fn tests_folder(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests").join(path)
}

fn recorded(name: &str) -> String {
    text_of(&tests_folder("fixtures/mutation").join(name))
}

/// How many were killed, and each of the others.
fn outcome(mutants: &[Mutant]) -> (usize, Vec<String>) {
    let others = mutants.iter().filter(|mutant| mutant.status != MutantStatus::Killed);
    let mut others: Vec<_> =
        others.map(|it| format!("{}:{} {:?} {}", it.file, it.line, it.status, it.change)).collect();
    others.sort();
    (mutants.len() - others.len(), others)
}

#[test]
fn a_mutant_of_mutmut_has_its_line_in_the_source_and_the_code_that_differs() {
    let (killed, others) = outcome(&mutmut::read(&tests_folder("fixtures/mutation/mutmut"), "shop/cart.py").unwrap());
    assert_eq!((killed, others.len()), (9, 5));
    let expected = "shop/cart.py:5 Survived `if any(price < 0 for price in prices):` becomes \
                    `if any(price <= 0 for price in prices):`";
    assert!(others.contains(&expected.to_owned()), "{others:#?}");
}

#[test]
fn the_options_for_mutmut_replace_only_their_own_keys() {
    let setup = "[mutmut]\r\nSource_Paths:\r\n  src\r\ndebug = true\r\n[flake8]\r\nsource_paths = x\r\n";
    assert_eq!(
        mutmut::with_options(setup, &vec![("source_paths", vec!["100%.py".to_owned()])]),
        "[flake8]\nsource_paths = x\n[mutmut]\ndebug = true\nmutants_dir = utf_mutants\nsource_paths =\n    100%%.py\n"
    );
}

#[test]
fn a_mutant_of_stryker_has_the_code_that_was_replaced() {
    let (killed, others) = outcome(&stryker::read(&recorded("stryker.json")).unwrap());
    assert_eq!((killed, others.len()), (12, 3));
    assert_eq!(others[0], "src/cart.ts:2 Survived `price < 0` becomes `price <= 0`");
}

#[test]
fn a_mutant_of_pit_lands_on_the_file_of_its_package() {
    let read = |name: &str| pit::read(&recorded("pit.xml"), &[(name.to_owned(), "Cart.java".to_owned())].into());
    let survivor = "Cart.java:7 Survived changed conditional boundary".to_owned();
    assert_eq!(outcome(&read("shop.Cart.java").unwrap()), (5, vec![survivor]));
    assert_eq!(read("other.Cart.java").unwrap(), []);
}

#[test]
fn a_mutant_of_gremlins_has_its_change_worked_out() {
    let mutants = gremlins::read(&recorded("gremlins.json"), &tests_folder("examples/shop-go"), "cart").unwrap();
    let survivor = "cart/cart.go:13 Survived `if price < 0 {` becomes `if price <= 0 {`".to_owned();
    assert_eq!(outcome(&mutants), (3, vec![survivor]));
}

#[test]
fn a_report_that_is_cut_short_gives_no_score() {
    assert!(pit::read(&recorded("pit.xml").replace("</mutations>", ""), &[].into()).is_err());
    assert!(stryker::read(&recorded("stryker.json")[..500]).is_err());
    assert!(gremlins::read(&recorded("gremlins.json")[..100], Path::new("."), "").is_err());
}

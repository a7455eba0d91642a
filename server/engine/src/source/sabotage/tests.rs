use super::*;
use crate::source::Module;

const SOURCES: [(Dialect, &str); 5] = [
    (
        Dialect::Python,
        "def fee(n):\n    'Doc.'\n    if(n): return(1), 2\n    yield 3 if n else 4\ndef one(): return 1\n",
    ),
    (Dialect::TypeScript, "const fee = (n: number) => n ? { a: 1 } : 2;\nfunction one() { if (a) return[1]; }\n"),
    (Dialect::Java, "class A { long fee(int n) { return n > 0 ? 1 : 2; } void one() { run(() -> { return 1; }); } }"),
    (Dialect::Go, "package a\nfunc fee(n int) (chan int, error) { if n > 0 { panic(1) }; return nil, nil }\n"),
    (Dialect::Cpp, "std::vector<int> fee(int n) { if (n) return {1, 2}; return {}; }\nint& one() { return a; }\n"),
];

#[test]
fn instrumented_code_still_parses_and_can_return_a_wrong_value_or_flip_a_condition() {
    for (dialect, source) in SOURCES {
        let Instrumented { text, sites, functions, .. } = instrument(dialect, source, 1, &[]).unwrap();
        assert_eq!(Module::read(dialect, &text, None).unwrap().broken_line, None, "{text}");
        for kind in [SabotageKind::WrongValue, SabotageKind::FlipCondition] {
            assert!(sites.iter().any(|site| site.kind == kind && functions[site.function].name == "fee"), "{text}");
        }
    }
}

#[test]
fn a_spared_function_stays_as_it_is() {
    for (dialect, source) in SOURCES {
        assert_eq!(instrument(dialect, source, 1, &[1, 2, 5]).unwrap().text, source);
    }
}

#[test]
fn go_results_keep_their_names_or_get_some() {
    let rewritten = |results: &str| {
        instrument(Dialect::Go, &format!("package a\nfunc f() {results} {{ panic(1) }}"), 1, &[]).unwrap().text
    };
    assert!(rewritten("(a, _ int, err error)").contains("utfChange(2, &a, &err)"));
    assert!(rewritten("(func(a, b int) int, error)").contains("(utf0 func(a, b int) int, utf1 error)"));
}

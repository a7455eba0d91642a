use super::*;

/// Each settled case of the last public symbol, as `arguments -> ending`.
fn settled(dialect: Dialect, text: &str) -> Vec<String> {
    let module = Module::with_cases(dialect, text, None).unwrap();
    let symbol = module.symbols.iter().rfind(|symbol| symbol.is_public).unwrap();
    let line = |case: &Case| {
        let ending = match &case.ending {
            Ending::Fails(error) => symbol.errors[*error].title().to_owned(),
            Ending::Returns(value) => format!("{value:?}"),
            _ => return None,
        };
        Some(format!("{:?} -> {ending}", case.arguments.iter().flatten().collect::<Vec<_>>()))
    };
    let mut lines: Vec<String> = symbol.cases.iter().filter(|case| case.condition.is_none()).filter_map(line).collect();
    lines.sort();
    lines.dedup();
    lines
}

#[test]
fn a_limit_gives_both_of_its_sides_in_every_language() {
    for (dialect, error, text) in [
        (
            Dialect::Python,
            "ValueError",
            "MAX = 9\ndef f(n):\n    if n > MAX:\n        raise ValueError('big')\n    return 1\n",
        ),
        (
            Dialect::JavaScript,
            "Error",
            "const MAX = 9;\nexports.f = (n) => { if (MAX < n) throw new Error('big'); return 1; };",
        ),
        (
            Dialect::Java,
            "E",
            "class A { static final int MAX = 9; public int f(int n) { if (n > MAX) { throw new E(); } return 1; } }",
        ),
        (
            Dialect::Go,
            "ErrBig",
            "package a\nconst max = 9\nfunc F(n int) (int, error) { if n > max { return 0, ErrBig }; return 1, nil }",
        ),
        (
            Dialect::Cpp,
            "std::range_error",
            "constexpr int kMax = 9;\nint f(int n) { if (n > kMax) throw std::range_error(\"big\"); return 1; }",
        ),
    ] {
        let cases = settled(dialect, text);
        assert!(cases.contains(&"[Int(9)] -> Int(1)".to_owned()), "{text}: {cases:?}");
        assert!(cases.contains(&format!("[Int(10)] -> {error}")), "{text}: {cases:?}");
    }
}

#[test]
fn nothing_is_settled_past_code_that_cannot_be_followed() {
    for text in [
        "def f(n):\n    n = scale(n)\n    if n > 9:\n        raise ValueError()\n    return 1\n",
        "limit = 9\ndef f(n: int):\n    if n > limit:\n        raise ValueError()\n    return 1\n",
        "@retry\ndef f(n):\n    if n > 9:\n        raise ValueError()\n    return 1\n",
        "def f(n):\n    if n > 9:\n        raise ValueError()\n    yield 1\n",
        "def f(n: int):\n    return n * 2\n",
    ] {
        assert_eq!(settled(Dialect::Python, text), [""; 0], "{text}");
    }
}

#[test]
fn only_what_a_test_can_reach_is_public() {
    for (dialect, text) in [
        (Dialect::Python, "def _a(): pass\nclass C:\n    def _b(self): pass\n    def open(self): pass\n"),
        (Dialect::TypeScript, "function a() {}\nexport class C { private b() {} #c() {} open() {} }"),
        (
            Dialect::Cpp,
            "LIB_BEGIN\nnamespace n {\nclass LIB_API C {\n public:\n LIB_NODISCARD int open() { return 1; } }; }",
        ),
        (Dialect::Java, "public class C { private void a() {} void b() {} public void open() {} }"),
        (
            Dialect::Cpp,
            "static void a() {}\nclass C { void b() {}\n public:\n void open() {}\n private:\n void c() {} };",
        ),
    ] {
        let module = Module::read(dialect, text, None).unwrap();
        let public: Vec<String> = module.symbols.iter().filter(|symbol| symbol.is_public).map(Symbol::title).collect();
        assert_eq!(public, ["C.open"], "{text}");
    }
}

#[test]
fn a_value_that_only_looks_known_is_not_settled() {
    for (dialect, text) in [
        (Dialect::Python, "def f():\n    return (1, 2)\n"),
        (Dialect::Python, "def f():\n    return len({1, 1}) == 2\n"),
        (
            Dialect::Python,
            "class A:\n    R = 3\n    def __init__(self):\n        self.R = 4\n    def f(self):\n        return self.R\n",
        ),
        (Dialect::Python, "M = 1\ndef g():\n    global M\n    M += 1\ndef f():\n    return M\n"),
        (Dialect::Python, "if FAST:\n    def f():\n        return 1\nelse:\n    def f():\n        return 2\n"),
        (Dialect::JavaScript, "export function f() { return -0; }"),
        (Dialect::JavaScript, "export function f() { let r = 1; { let r = 2; } return r === 1; }"),
        (Dialect::Go, "package a\nfunc F() bool { ok := true; if ok { ok := false }; return ok }"),
        (Dialect::JavaScript, "const M = 9; export function f() { { const M = 1; } return M > 5; }"),
        (Dialect::Cpp, "bool f() { int r = 2.5; return r == 2; }"),
        (Dialect::Cpp, "bool f() { int r = 1; { int r = 2; } return r == 1; }"),
    ] {
        assert_eq!(settled(dialect, text), [""; 0], "{text}");
    }
    assert!(settled(Dialect::Python, "def f(n):\n    return n in (3, 4)\n").contains(&"[Int(3)] -> Bool(true)".into()));
    let twice = Module::read(Dialect::Python, "def f(): return 1\ndef f(): return 2\n", None).unwrap();
    assert_eq!(twice.symbols.iter().map(|symbol| symbol.line).collect::<Vec<_>>(), [2]);
}

#[test]
fn middleware_stands_before_a_route() {
    let python = "@app.get('/a')\ndef a():\n    return {}\n";
    let script = "app.get('/a', (req, res) => res.json({}));";
    for (dialect, text, is_constant, is_guarded) in [
        (Dialect::Python, python.to_owned(), true, false),
        (Dialect::Python, format!("{python}@app.before_request\ndef auth():\n    abort(401)\n"), false, true),
        (Dialect::Python, format!("app = FastAPI(dependencies=[Depends(check_token)])\n{python}"), false, true),
        (
            Dialect::JavaScript,
            format!("app.use(express.json()); app.use('/b', auth); {script} app.use(auth);"),
            true,
            false,
        ),
        (Dialect::JavaScript, format!("app.use(requireAuth); {script}"), false, true),
        (Dialect::JavaScript, format!("app.use(limit); {script}"), false, false),
    ] {
        let route = &Module::read(dialect, &text, None).unwrap().routes[0];
        assert_eq!((route.is_constant, route.guard.is_some()), (is_constant, is_guarded), "{text}");
    }
}

#[test]
fn an_assert_and_a_rejected_promise_are_errors() {
    let script = |body: &str| (Dialect::JavaScript, "E", format!("export const f = (n) => {body};"));
    for (dialect, error, text) in [
        (Dialect::Python, "AssertionError", "def f(n):\n    assert n <= 9, 'too big'\n    return 1\n".to_owned()),
        (Dialect::Java, "AssertionError", "class A { public int f(int n) { assert n <= 9; return 1; } }".to_owned()),
        script("{ if (n > 9) return Promise.reject(new E()); return Promise.resolve(1); }"),
        script("n > 9 ? Promise.reject(new E()) : Promise.resolve(1)"),
        script("new Promise((done, fail) => { if (n > 9) return fail(new E()); done(1); })"),
        script("{ return new Promise((done, fail) => { if (n > 9) { fail(new E()); } else { done(1); } }); }"),
        script("new Promise((done) => { if (n > 9) throw new E(); done(1); })"),
    ] {
        let cases = settled(dialect, &text);
        assert!(cases.contains(&"[Int(9)] -> Int(1)".to_owned()), "{text}: {cases:?}");
        assert!(cases.contains(&format!("[Int(10)] -> {error}")), "{text}: {cases:?}");
        assert_eq!(Module::read(dialect, &text, None).unwrap().symbols[0].is_async, dialect == Dialect::JavaScript);
    }
}

#[test]
fn what_does_not_reach_the_caller_is_no_settled_error() {
    for (dialect, errors, text) in [
        (Dialect::Python, 0, "def f():\n    x = load()\n    assert x is not None\n    return 1\n"),
        (Dialect::Python, 0, "def f(n: int):\n    try:\n        assert n > 9\n    except Exception:\n        pass\n"),
        (Dialect::JavaScript, 0, "export function f() { Promise.reject(new E()).catch(log); }"),
        (Dialect::JavaScript, 0, "export function f() { return Promise.reject(new E()).catch(log); }"),
        (Dialect::JavaScript, 0, "export const f = () => new Promise((done) => { return 1; });"),
        (Dialect::JavaScript, 0, "export const f = () => new Promise(() => Promise.reject(new E()));"),
        (Dialect::JavaScript, 1, "export const f = () => new Promise((_, fail) => { on(() => fail(new E())); });"),
    ] {
        assert_eq!(settled(dialect, text), [""; 0], "{text}");
        assert_eq!(Module::read(dialect, text, None).unwrap().symbols[0].errors.len(), errors, "{text}");
    }
}

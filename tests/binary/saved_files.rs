//! Each kind of file that users save gives the same result however it was saved, or a message that names the cause.

use crate::sandbox::Sandbox;

struct Kind {
    /// A folder of `tests/`, and a file in it.
    file: (&'static str, &'static str),
    /// What the file holds, unless the folder has it.
    text: Option<&'static str>,
    command: &'static str,
    /// Shows that the file was read at all.
    shows: &'static str,
}

const SHOP: &str = "examples/shop";
const SETTINGS: &str = ".utf/utf-config.yaml";
const CHECK: &str = "check --format summary";
const TRACE: &str = "trace --format csv";

const fn recorded(folder: &'static str, file: &'static str, command: &'static str, shows: &'static str) -> Kind {
    Kind { file: (folder, file), text: None, command, shows }
}

const fn typed(file: &'static str, text: &'static str, command: &'static str, shows: &'static str) -> Kind {
    Kind { file: (SHOP, file), text: Some(text), command, shows }
}

const fn requirements(file: &'static str, text: &'static str) -> Kind {
    typed(file, text, TRACE, "US-9,uncovered,Café: open")
}

const fn coverage(folder: &'static str, file: &'static str, shows: &'static str) -> Kind {
    recorded(folder, file, "coverage --from FILE", shows)
}

const MARKDOWN: Kind = requirements("docs/requirements/r.md", "# Shop\n- US-9: Café: open\n- US-10: Tax\n");
const CSV: Kind = requirements("docs/requirements/r.csv", "Key,Summary,Status\nUS-9,Café: open,Done\nUS-10,Tax,New\n");
const YAML: Kind = requirements("docs/requirements/r.yaml", "- id: US-9\n  text: 'Café: open'\n");
const JSON: Kind = requirements("docs/requirements/r.json", "[\n{\"id\": \"US-9\", \"text\": \"Café: open\"}\n]\n");
const GHERKIN: Kind = requirements("docs/requirements/r.feature", "@US-9\nFeature: Café: open\n");
const CONFIG: Kind = typed(
    SETTINGS,
    "contract:\n  min_score: 0.99\ncheck:\n  ignore: [weak-section, no-assertion]\nreporting:\n  formats: [html, json]\n",
    CHECK,
    "1 blocked",
);
const BASELINE: Kind = typed(
    ".utf/baseline.jsonl",
    "{\"utf_baseline\":1}\n{\"file\":\"tests/test_cart.py\",\"name\":\"test_café\",\"rule\":\"no-assertion\"}\n",
    CHECK,
    "stale-baseline",
);
const JUNIT: Kind = recorded("fixtures/ci/pytest", "recorded/junit.xml", "import FILE", "3 passed, 1 failed");
const LCOV: Kind = coverage("fixtures/ci/pytest", "recorded/lcov.info", "57.14%");
const PICT: Kind = typed("model.pict", "Os: Linux, Mac\nShop: Café, Bar\n", "design pairwise FILE", "Café");
const SUITE: Kind = Kind {
    file: ("fixtures/design", "suite.csv"),
    text: Some("os,browser,width,dark,proxy\nWindows,Chrome,320,true,socks\n"),
    command: "design audit browsers.json FILE --limit 1",
    shows: "0 invalid rows",
};
const SCENARIO: Kind = typed(
    "order.yaml",
    "name: Order\nbase_url: http://localhost:8000\nsteps:\n  - url: /orders\n    expected_status: 201\n",
    "probe export FILE exported.py",
    "== 201",
);

const KINDS: [Kind; 29] = [
    recorded(SHOP, "tests/test_cart.py", CHECK, "3 passed"),
    recorded("examples/shop-go", "cart/cart_test.go", CHECK, " 0 blocked"),
    recorded("examples/shop-googletest", "tests/cart_test.cc", CHECK, " 0 blocked"),
    recorded("examples/shop-jest", "test/cart.test.js", CHECK, " 0 blocked"),
    recorded("examples/shop-maven", "src/test/java/shop/CartTest.java", CHECK, " 0 blocked"),
    recorded("examples/shop-vitest", "test/cart.test.ts", CHECK, " 0 blocked"),
    CONFIG,
    BASELINE,
    MARKDOWN,
    requirements("docs/requirements/r.txt", "US-9: Café: open\nUS-10: Tax\n"),
    CSV,
    YAML,
    JSON,
    GHERKIN,
    JUNIT,
    LCOV,
    coverage("fixtures/ci/pytest", "recorded/cobertura.xml", "57.14%"),
    coverage("fixtures/ci/pytest", "recorded/coverage.json", "57.14%"),
    coverage("fixtures/ci/vitest", "recorded/coverage-final.json", "40%"),
    coverage("fixtures/ci/java", "recorded/jacoco.xml", "50%"),
    coverage("fixtures/ci/go", "recorded/cover.out", "33.33%"),
    coverage("fixtures/ci/googletest", "recorded/gcov.json", "42.85%"),
    PICT,
    typed("model.yaml", "os: [Linux, Mac]\nshop: [Café, Bar]\n", "design pairwise FILE", "Café"),
    recorded("fixtures/design", "browsers.json", "design pairwise FILE", "Firefox"),
    SUITE,
    typed("ranges.yaml", "age: [18, 65]\nrate: {min: 0, max: 9}\n", "design bva FILE", "66"),
    typed(
        "table.yaml",
        "conditions: [member]\nactions: [approve]\nrules:\n  - {conditions: {}, actions: [approve]}\n",
        "design decision-table FILE",
        "approve",
    ),
    SCENARIO,
];

impl Kind {
    /// The exit code and all that is printed or exported, in a new project, with the file as `save` makes it.
    fn result(&self, save: impl Fn(&str) -> Vec<u8>) -> String {
        let (project, file) = (Sandbox::copy_of(self.file.0), self.file.1);
        project.write(file, save(&self.text.map_or_else(|| project.read(file), str::to_owned)));
        // A report that is older than the source is stale.
        project.dated(file, 1);
        let ran = project.utf(&self.command.replace("FILE", file).split(' ').collect::<Vec<_>>());
        let exported = std::fs::read_to_string(project.root.join("exported.py")).unwrap_or_default();
        format!("exit {}\n{}{}{exported}", ran.code, ran.out, ran.err)
    }

    fn usual_result(&self) -> String {
        let result = self.result(|text| text.into());
        assert!(result.contains(self.shows), "{}: {result}", self.file.1);
        result
    }
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

fn all_read_alike(save: fn(&str) -> Vec<u8>) {
    KINDS.iter().for_each(|kind| assert_eq!(kind.result(save), kind.usual_result(), "{}", kind.file.1));
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    all_read_alike(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into());
}

#[test]
fn utf16_changes_nothing() {
    all_read_alike(|text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes));
    all_read_alike(|text| utf16(text, u16::to_be_bytes));
}

#[test]
fn blank_rows_change_nothing() {
    all_read_alike(|text| format!("\n{text}\n \n\n").into());
}

#[test]
fn other_letter_case_separators_and_titles_change_nothing() {
    let edits: [(Kind, &[(&str, &str)]); 14] = [
        (CSV, &[(",", ";")]),
        (CSV, &[(",", "\t"), ("Key", "KEY"), ("Summary", "SUMMARY")]),
        (CSV, &[("Key", "Export of May,,\n,,\nKey"), ("\nUS-10", "\n,,\n\nUS-10")]),
        (MARKDOWN, &[("- US-9:", "| ID | Title |\n|-|-|\n| US-9 |"), ("- US-10:", "\n| US-10 |")]),
        (YAML, &[("id", "ID"), ("text", "Text")]),
        (JSON, &[("[", "[ // Export of May"), ("}", "},")]),
        (CONFIG, &[("contract", "Contract"), ("min_score", "Min-Score"), ("html", "HTML")]),
        (CONFIG, &[(",", ";")]),
        (CONFIG, &[("[", ""), ("]", ""), ("0.99", "'0.99'")]),
        (CONFIG, &[(" [html, json]", "\n    - html\n    -\n\n    - json\ncoverage:\n  line_target: 80%")]),
        (BASELINE, &[("\n", "\n\n")]),
        (SUITE, &[(",", ";"), ("os", "My suite\n\nOS"), ("Chrome", "CHROME")]),
        (PICT, &[("Os", "# My model\n\nOs")]),
        (SCENARIO, &[("steps", "STEPS"), ("expected_status", "Expected Status")]),
    ];
    for (kind, edits) in edits {
        let save = |text: &str| edits.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new)).into();
        assert_eq!(kind.result(save), kind.usual_result(), "{}: {edits:?}", kind.file.1);
    }
}

#[test]
fn what_cannot_be_read_alike_names_its_cause() {
    for (kind, old, new, cause) in [
        (MARKDOWN, "US-9", "us-9", "r.md:2: us-9 is not read as a requirement: write it as US-9"),
        (CSV, "US-9", "US\u{2013}9", "r.csv:2: US\u{2013}9 is not read as a requirement"),
        (YAML, "- id", "Export of May\n- id", "if line 1 is a title, start it with `#`"),
        (JSON, "\", \"", "\"; \"", "r.json:2:14: not valid JSON"),
        (GHERKIN, "Feature", "FEATURE", "keep their letter case"),
        (CONFIG, "0.99", "0,99", "utf-config.yaml:2: `contract.min_score`: it must be a plain number such as 0.85"),
        (CONFIG, "  min_score: ", "  a: 1\n  min_score:\u{a0}", "line 3 has a no-break space"),
        (BASELINE, "{\"utf_", "Waivers\n{\"utf_", "baseline.jsonl:1:1: not a baseline entry"),
        (JUNIT, "<?xml", "Results\n<?xml", "this is not XML"),
        (LCOV, "DA:1,1", "DA:1;1", "DA is malformed"),
        (PICT, "Linux,", "Linux;", "only commas separate values"),
        (PICT, "Os", "My model\nOs", "model.pict:1: a parameter is written as"),
        (SCENARIO, "name", "My scenario\nname", "if line 1 is a title"),
    ] {
        let result = kind.result(|text| text.replace(old, new).into());
        assert!(result.contains(cause), "{}: {result}", kind.file.1);
    }
}

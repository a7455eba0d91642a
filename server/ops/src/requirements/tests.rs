use super::*;

/// Each requirement as `line id text`, then each finding. The same must come of the text with CRLF.
fn read(path: &str, text: &str) -> Vec<String> {
    let lines = |text: String| {
        let read = RequirementFiles::of_texts([(Ok(text.into()), path.to_owned())], &RequirementPattern::default());
        let defined = read
            .requirements
            .all()
            .iter()
            .map(|requirement| format!("{} {} {}", requirement.place.line, requirement.id, requirement.text));
        defined.chain(read.files[0].findings.iter().map(|finding| finding.message.clone())).collect::<Vec<_>>()
    };
    assert_eq!(lines(text.to_owned()), lines(text.replace('\n', "\r\n")));
    lines(text.to_owned())
}

#[test]
fn markdown_defines_in_headings_lists_lines_and_tables() {
    let text = "\
# Shop

- [REQ-1](#req-1) Totals

## 2.1 REQ-1: Totals

The total is
the *sum*.

- AC-1.1 counts each line
  once
- see REQ-2 too

## Refunds (REQ-2)

**REQ-3** - Bold.
REQ-4: On the next line.

REQ-1 is also mentioned here.

# Others

- [ ] `NFR-1` fast

| Status | ID | Description |
|---|---|---|
| open | US-1 | In a table |

```
REQ-9: in code
```
";
    let expected = [
        "5 REQ-1 Totals The total is the sum. see REQ-2 too",
        "10 AC-1.1 counts each line once",
        "14 REQ-2 Refunds REQ-1 is also mentioned here.",
        "16 REQ-3 Bold.",
        "17 REQ-4 On the next line.",
        "23 NFR-1 fast",
        "27 US-1 In a table",
    ];
    assert_eq!(read("r.md", text), expected);
}

#[test]
fn a_second_definition_is_a_finding_but_a_mention_is_not() {
    let text =
        "- REQ-1: One.\n- REQ-2: Needs REQ-1.\n- REQ-1: Again.\n\n| Requirement | Owner |\n|-|-|\n| REQ-2 | QA |\n";
    assert_eq!(read("r.md", text), ["1 REQ-1 One.", "2 REQ-2 Needs REQ-1.", "REQ-1 is already defined at r.md:1"]);
    assert_eq!(read("r.yaml", "REQ-1: One\nREQ-1: Again\n"), ["1 REQ-1 One", "REQ-1 is already defined at r.yaml:1"]);
}

#[test]
fn plain_text_has_one_to_a_line() {
    assert_eq!(
        read("r.txt", "Shop\n\nREQ-1 totals\n  add up\n1. REQ-2: Refunds\n\nThe end.\n"),
        ["3 REQ-1 totals add up", "5 REQ-2 Refunds"]
    );
}

#[test]
fn csv_is_read_as_jira_and_spreadsheets_export_it() {
    let jira = "Summary,Issue key,Issue id,Parent key,Status,Project name,Description\nTotals,REQ-1,1001,REQ-9,Done,Shop,\"Two\nlines, quoted\"\n";
    assert_eq!(read("r.csv", jira), ["2 REQ-1 Totals Two lines, quoted"]);
    let sheet = "Shop requirements;;\n;;\nID;TITLE;Owner\n;;\n REQ-1 ;Totals, net;QA\nREQ-2;Refunds;QA\n";
    assert_eq!(read("r.csv", sheet), ["5 REQ-1 Totals, net", "6 REQ-2 Refunds"]);
    assert_eq!(read("r.csv", "Description,Key,Summary\nThey add up.,REQ-1,Totals\n"), ["2 REQ-1 Totals They add up."]);
    assert_eq!(read("r.tsv", "REQ-1\tTotals\n"), ["1 REQ-1 Totals"]);
}

#[test]
fn yaml_and_json_may_have_any_of_the_usual_shapes() {
    let yaml = "REQ-1: Totals\nmore:\n  - id: REQ-2\n    title: Refunds\n    status: open\n    depends_on: [REQ-7]\n  - 'REQ-3: Tax'\n";
    assert_eq!(read("r.yaml", yaml), ["1 REQ-1 Totals", "3 REQ-2 Refunds", "7 REQ-3 Tax"]);
    let json = "{\"issues\": [\n\t{\"id\": \"1001\", \"key\": \"REQ-1\", \"fields\": {\"summary\": \"Totals\"}}]}";
    assert_eq!(read("r.json", json), ["2 REQ-1 Totals"]);
    assert_eq!(read("r.json", "{ // Of the café\n\"REQ-1\": /* new */ \"Totals\", }"), ["2 REQ-1 Totals"]);
    assert!(read("r.json", "{\n\"REQ-1\": \"a\" \"b\"}")[0].contains("r.json:2:"));
}

#[test]
fn gherkin_tags_gather_their_scenarios() {
    let feature = "@US-1\nFeature: Cart\n\n  @smoke @REQ-1\n  Scenario: Sum\n    Given two lines\n\n  @REQ-1\n  Scenario: Empty\n    Then it is 0";
    assert_eq!(read("r.feature", feature), ["1 US-1 Cart", "4 REQ-1 Sum: Given two lines Empty: Then it is 0"]);
    assert!(read("r.feature", &format!("{feature}{}", "\n".repeat(20_000)))[0].contains("limit of 20000 lines"));
}

#[test]
fn a_code_block_is_part_of_its_requirement_and_defines_nothing() {
    let text = "## REQ-1 Limits\n\n```\nREQ-2: at most\n5 items\n```\n";
    assert_eq!(read("a.md", text), ["1 REQ-1 Limits REQ-2: at most 5 items"]);
}

#[test]
fn an_open_quote_hides_no_rows() {
    let read = read("a.csv", "ID,Title\nUS-7,\"open\nUS-8,next\n");
    assert!(read.len() == 1 && read[0].ends_with("a quote in the row on line 2 is never closed"), "{read:?}");
}

#[test]
fn structured_criteria_are_wording() {
    let text = "\
- id: REQ-1
  status: open
  description: {type: doc, version: 1, content: [{type: text, text: Limit}]}
  criteria:
    - {given: a cart, most: 5}
";
    assert_eq!(read("a.yaml", text), ["1 REQ-1 Limit a cart 5"]);
}

#[test]
fn only_rows_that_continue_a_table_of_requirements_count() {
    let parted = "| ID | Title | Status |\n|-|-|-|\n| REQ-1 | Totals | open |\n\n| REQ-2 | Tax | open |\n";
    assert_eq!(read("r.md", parted), ["3 REQ-1 Totals", "5 REQ-2 Tax"]);
    assert_eq!(read("r.md", &format!("{parted}\n| REQ-3 | Fees | open |\n\nBugs:\n\n| BUG-7 | a | b |\n")).len(), 3);
    assert_eq!(read("r.md", "# REQ-1 Login\n\n| BUG-7 | fixed |\n"), ["1 REQ-1 Login | BUG-7 | fixed |"]);
    assert_eq!(read("r.md", "| a | b |\n|-|-|\n| c | d |\n\n| BUG-7 | fixed |\n"), [""; 0]);
}

#[test]
fn what_seems_meant_as_a_requirement_and_is_none_is_named() {
    let warnings = |path: &str, text: &str, is_pattern_chosen| {
        let pattern = &RequirementPattern::default();
        let defined = &RequirementFiles::of_texts([(Ok(text.into()), path.to_owned())], pattern).requirements;
        overlooked::Search { defined, pattern, is_pattern_chosen }.warnings(path, text).join("\n")
    };
    for (path, text, start, cause) in [
        ("r.md", "- REQ-1: a\n- [x] **req-2**: b\n- Req-3: c\n", "r.md:2: req-2 (and 1 like it) is", "as REQ-2"),
        ("r.txt", "1. REQ\u{2013}1: a\n", "r.txt:1: REQ\u{2013}1 is", "as REQ-1"),
        ("r.csv", "Title;Key\na;req-cart-1\n", "r.csv:2: req-cart-1 is", "as REQ-CART-1"),
        ("r.txt", "REQ-1: a\nreq-2: b\n", "r.txt:2: req-2 is", "as REQ-2"),
        ("r.json", "{\"REQ-1\": \"a\",\n\"req-2\": \"b\"}", "r.json:2: req-2 is", "as REQ-2"),
        ("r.yaml", "- id: us-1\n", "r.yaml:1: us-1 is", "as US-1"),
        ("r.feature", "@smoke @req-1\nFeature: a\n", "r.feature:1: req-1 is", "as REQ-1"),
        ("r.md", "<table><tr><td>REQ-1</td><td>a</td></tr></table>\n", "r.md:1: REQ-1 is", "HTML"),
        ("r.md", "- NFR-1: a\n- FR-1: b\n- FR-2: c\n", "r.md:2: FR-1 (and 1 like it) is", "requirement_id_pattern"),
    ] {
        let said = warnings(path, text, false);
        assert!(said.starts_with(start) && said.contains(cause), "{text}: {said}");
    }
    for (path, text, is_pattern_chosen) in [
        ("r.md", "- FR-1: b\n- FR-2: c\n", true),
        ("r.md", "- [Totals](#req-2-totals)\n- req-1\n- REQ-1: a\n- COVID-19 rules\n- ISO-4217\n- ISO-8601\n", false),
        ("r.md", "```\nreq-9: an example\n```\n<!--\n- FR-1: a\n- FR-2: b\n-->\n<!-- req-3 -->\n", false),
        ("r.md", "## REQ-1 Transport\n\n- TLS-1.2\n- **TLS-1.3**, if offered\n- bug-12 is mended\n", false),
        (
            "r.yaml",
            "# req-3 is gone\n- id: REQ-1\n  branch: bug-123\n  issue: bug-4\n  labels:\n  - req-review-2\n",
            false,
        ),
        ("r.csv", "Key,Summary,Labels\nREQ-1,a,req-review-2\n,b,req-review-3\n", false),
        ("r.yaml", "- {id: REQ-1, text: a, region: us-east-1, tickets: [OPS-1, OPS-2]}\n", false),
    ] {
        assert_eq!(warnings(path, text, is_pattern_chosen), "");
    }
}

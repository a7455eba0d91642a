use crate::sandbox::{Sandbox, contracted};

fn project(settings: &str) -> Sandbox {
    let short_outcome = contracted("test_a", "TC-A-001", "REQ-1", "assert total()")
        .replace(", and the list of lines is left unchanged", "");
    Sandbox::with(&[(".utf/utf-config.yaml", settings), ("test_a.py", &short_outcome)])
}

#[test]
fn a_score_equal_to_the_minimum_passes() {
    assert_eq!(project("contract:\n  min_score: 0.925\n").check(&[]).code, 0);
    let under = project("contract:\n  min_score: 0.93\n").check(&["--ignore", "weak-section"]);
    assert_eq!((under.code, under.column("findings", "severity")), (1, vec!["warning".to_owned()]));
    let far_under = project("contract: {min_score: 1, hard_block_below: 0.95}").check(&["--ignore", "weak-section"]);
    assert_eq!(far_under.column("findings", "severity"), ["error"]);
}

#[test]
fn rule_files_are_merged_in_name_order() {
    let project = project("contract:\n  min_score: 0.5\ntraceability:\n  requirement_id_pattern: '^PROJ-\\d+$'\n");
    project.write(".utf/rules/a.yaml", "contract:\n  min_score: 0.6\n");
    project.write(".utf/rules/b.yaml", "\u{feff}Contract:\r\n  Min-Score: 0.99\r\ncheck:\r\n");
    let messages = project.check(&[]).column("findings", "message").join("\n");
    assert!(messages.contains("minimum of 0.99") && messages.contains("matches `^PROJ-\\d+$`"), "{messages}");
}

#[test]
fn a_team_can_name_its_own_assertions() {
    let project =
        Sandbox::with(&[("test_a.py", "def test_a():\n    audit.holds(1)\n\ndef test_b():\n    confirm_total(2)\n")]);
    assert_eq!(project.check(&[]).column("tests", "hollow"), ["true", "true"]);
    project.write(".utf/utf-config.yaml", "check:\n  assertions: [audit.holds, confirm_*]\n");
    assert_eq!(project.check(&[]).column("tests", "hollow"), ["false", "false"]);
}

#[test]
fn an_unknown_key_is_a_warning_with_its_line_and_the_nearest_key() {
    let ran = project("\ncontract:\n  min_scor: 0.99\nfeedback:\n  watcher_enabled: true\n").check(&[]);
    assert_eq!(ran.code, 0);
    assert_eq!(
        ran.err,
        "warning: .utf/utf-config.yaml:3: unknown key `contract.min_scor`; the nearest known key is `contract.min_score`\n\
         warning: .utf/utf-config.yaml:4: `feedback` has no effect in utf\n"
    );
}

#[test]
fn bad_settings_give_the_file_and_line() {
    let cases = [
        ("contract:\n  min_score: [0.9\n", "not valid YAML"),
        ("contract:\n  min_score: high\n", "`contract.min_score`"),
        ("contract:\n  min_score: 85\n", "between 0 and 1"),
        ("traceability:\n  requirement_id_pattern: '('\n", "not a valid regular expression"),
        ("registry:\n  backend: rest\n", "`sqlite`"),
        ("check:\n  select: [holow]\n", "did you mean `hollow`"),
        ("\ncontract: 0.9\n", "must hold keys"),
    ];
    for (settings, cause) in cases {
        let ran = project(settings).check(&[]);
        assert!(
            ran.code == 2 && ran.err.starts_with("error: .utf/utf-config.yaml:2") && ran.err.contains(cause),
            "{}",
            ran.err
        );
    }
}

#[test]
fn init_writes_settings_that_change_nothing_and_never_overwrites_unasked() {
    let project = Sandbox::copy_of("examples/shop");
    let before = project.check(&[]).out;
    assert_eq!(project.utf(&["init"]).code, 0);
    let after = project.check(&[]);
    assert_eq!((after.out, after.err), (before, String::new()));
    assert!(project.read(".utf/.gitignore").contains("*.db"));

    project.write(".utf/utf-config.yaml", "{ broken");
    assert_eq!((project.utf(&["init"]).code, project.read(".utf/utf-config.yaml")), (4, "{ broken".to_owned()));
    assert_eq!((project.utf(&["init", "--force"]).code, project.check(&[]).code), (0, 0));
}

#[test]
fn init_warns_of_a_licence_check_until_that_leaves_its_files_out() {
    let said = |pom: &str| Sandbox::with(&[("pom.xml", pom)]).utf(&["init"]).err;
    assert!(said("<artifactId>apache-rat-plugin</artifactId>").contains("exclude `.utf/**`"));
    assert_eq!(said("<artifactId>apache-rat-plugin</artifactId><exclude>.utf/**</exclude>"), "");
    assert_eq!(said("<groupId>org.apache.maven.plugins</groupId>"), "");
}

//! Keeps the manual in step with the binary.

use std::fs;
use std::path::Path;

use crate::sandbox::Sandbox;

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn the_page_of_rules_lists_each_as_the_binary_does() {
    let listed = Sandbox::with(&[]).json(&["rule"]);
    let [names, groups, blocks, summaries] =
        ["name", "group", "blocks", "summary"].map(|key| listed.column("rules", key));
    let mut page =
        "# Rules\n\n`utf rule NAME` explains one, with a bad and a good example. `--select` and `--ignore` take \
        rules and groups.\n\n| Group | Rule | Blocks | Finding |\n|---|---|---|---|\n"
            .to_owned();
    for (at, name) in names.iter().enumerate() {
        let blocks = if blocks[at] == "true" { "yes" } else { "no" };
        page += &format!("| {} | `{name}` | {blocks} | {} |\n", groups[at], summaries[at]);
    }
    let path = checkout().join("docs/rules.md");
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(&path, &page).unwrap();
    }
    assert_eq!(fs::read_to_string(path).unwrap(), page);
}

#[test]
fn the_readmes_first_command_passes() {
    let readme = fs::read_to_string(checkout().join("README.md")).unwrap();
    let line = readme.lines().find_map(|line| line.strip_prefix("cargo run --release -- ")).unwrap();
    let arguments: Vec<&str> = line.split_whitespace().take_while(|word| *word != "#").collect();
    let ran = crate::sandbox::Ran::from(Sandbox::with(&[]).command(&arguments).current_dir(checkout()));
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
}

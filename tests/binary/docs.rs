//! Keeps the manual in step with the binary.

use std::fs;
use std::path::Path;

use crate::sandbox::Sandbox;

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn assert_current(file: &str, wanted: &str) {
    let path = checkout().join(file);
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(&path, wanted).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == wanted, "{file} is stale; run the tests with INSTA_UPDATE=always");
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
    assert_current("docs/rules.md", &page);
}

#[test]
fn the_page_of_tools_lists_each_as_the_server_does() {
    let project = Sandbox::with(&[]);
    let mut page = "# Tools\n\nEvery tool of [the MCP server](mcp.md). Each also takes `project_dir`.\n".to_owned();
    for tool in project.agent(&[]).tools() {
        let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().replace('\n', " ");
        let harmless = if tool["annotations"]["readOnlyHint"] == true { " It only reads." } else { "" };
        page += &format!("\n## `{}`\n\n{}{harmless}\n", text(&tool["name"]), text(&tool["description"]));
        let properties = tool["inputSchema"]["properties"].as_object().unwrap().iter();
        let arguments = properties.filter(|(name, schema)| *name != "project_dir" && schema["deprecated"] != true);
        for (position, (name, schema)) in arguments.enumerate() {
            let is_required =
                tool["inputSchema"]["required"].as_array().is_some_and(|all| all.contains(&name.as_str().into()));
            let choices = schema["enum"].as_array().map(|all| all.iter().map(text).collect::<Vec<_>>().join(", "));
            let facts = [
                choices.unwrap_or_else(|| text(&schema["type"])),
                if is_required { "required" } else { "" }.to_owned(),
            ];
            let facts = facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join("; ");
            let line = format!("- `{name}` ({facts}) {}", text(&schema["description"])).replace(" ()", "");
            page += &format!("{}{}\n", if position == 0 { "\n" } else { "" }, line.trim_end());
        }
    }
    assert_current("docs/tools.md", &page);
}

#[test]
fn the_page_of_commands_is_the_binarys_own_help() {
    fn describe(project: &Sandbox, command: &[&str], page: &mut String) {
        let help = project.utf(&[command, &["-h"]].concat()).out;
        let own = if command.is_empty() { &help } else { help.split("\nGlobal options:").next().unwrap() };
        let lines: Vec<&str> = own.lines().map(str::trim_end).filter(|line| !line.contains("-h, --help")).collect();
        let text = lines.join("\n");
        let text = text.trim_end().trim_end_matches("Options:").trim_end();
        *page += &format!("\n## `{}`\n\n```text\n{text}\n```\n", [&["utf"], command].concat().join(" "));
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
        for name in listed.filter_map(|line| line[2..].split(' ').next()).filter(|name| !["", "help"].contains(name)) {
            describe(project, &[command, &[name]].concat(), page);
        }
    }
    let mut page = "# Commands\n".to_owned();
    describe(&Sandbox::with(&[]), &[], &mut page);
    assert_current("docs/cli.md", &page);
}

#[test]
fn the_page_of_settings_lists_each_as_the_schema_does() {
    let schema = Sandbox::with(&[]).utf(&["schema"]).json();
    let written = fs::read_to_string(checkout().join("docs/settings.md")).unwrap();
    let mut page =
        format!("{}## Keys\n\n| Key | Default | Effect |\n|---|---|---|\n", written.split("## Keys").next().unwrap());
    for (name, section) in schema["properties"].as_object().unwrap() {
        for (key, setting) in section["properties"].as_object().unwrap() {
            let effect = setting["description"].as_str().unwrap_or_else(|| panic!("{name}.{key} has no doc comment"));
            page += &format!("| `{name}.{key}` | `{}` | {} |\n", section["default"][key], effect.replace('\n', " "));
        }
    }
    assert_current("docs/settings.md", &page);
}

#[test]
fn no_page_links_to_a_missing_file() {
    let pages = crate::sandbox::files_under(&checkout().join("docs")).into_iter().map(|name| format!("docs/{name}"));
    for page in
        pages.chain(["README.md".to_owned()]).filter(|name| name.ends_with(".md")).map(|name| checkout().join(name))
    {
        let text = fs::read_to_string(&page).unwrap();
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(page.with_file_name(target).exists(), "{} links to {target}", page.display());
        }
    }
}

#[test]
fn the_readmes_first_command_passes() {
    let readme = fs::read_to_string(checkout().join("README.md")).unwrap();
    let line = readme.lines().find_map(|line| line.strip_prefix("cargo run --release -- ")).unwrap();
    let arguments: Vec<&str> = line.split_whitespace().take_while(|word| *word != "#").collect();
    let ran = crate::sandbox::Ran::from(Sandbox::with(&[]).command(&arguments).current_dir(checkout()));
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
}

//! Setting an agent up: `utf init --client`, and `utf hook`.

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};

#[test]
fn the_entry_is_merged_and_the_rest_stays() {
    let before = "\u{feff}{\r\n\t// Ours.\r\n\t\"servers\": {\r\n\t\t\"other\": { \"command\": \"x\" },\r\n\t\t\"utf\": { \"command\": \"uvx\", \"env\": { \"A\": \"1\" } },\r\n\t},\r\n}\r\n";
    let project = Sandbox::with(&[(".vscode/mcp.json", before)]);
    assert_eq!(project.utf(&["init", "--client", "vscode"]).code, 0);
    let after = project.read(".vscode/mcp.json");
    for kept in [
        "\u{feff}{\r\n\t// Ours.\r\n",
        "\"other\": { \"command\": \"x\" },\r\n",
        "\"A\": \"1\"",
        "\"command\": \"utf\"",
    ] {
        assert!(after.contains(kept), "{after}");
    }
    assert_eq!(project.json(&["init", "--client", "vscode"]).json()["written"], json!([]));
}

#[test]
fn each_client_gets_its_own_files() {
    let clients = [
        ("claude", ".mcp.json", ".claude/commands/utf-write-tests.md"),
        ("cursor", ".cursor/mcp.json", ".cursor/rules/utf.mdc"),
        ("windsurf", "home/.codeium/windsurf/mcp_config.json", ".windsurf/rules/utf.md"),
    ];
    for (client, configuration, guidance) in clients {
        let project = Sandbox::with(&[]);
        let init = |more: &[&str]| {
            let mut command = project.command(&["init", "--client", client]);
            let home = project.root.join("home");
            Ran::from(command.args(more).env("HOME", &home).env("USERPROFILE", &home))
        };
        assert!(init(&[]).out.contains(guidance) && !project.root.join(guidance).exists());
        let entry: Value = serde_json::from_str(&project.read(configuration)).unwrap();
        assert_eq!(entry["mcpServers"]["utf"]["args"], json!(["mcp"]));
        assert_eq!(init(&["--instructions"]).code, 0);
        assert!(project.read(guidance).contains("check_tests"));
        project.write(guidance, "Mine.");
        assert_eq!((init(&["--instructions"]).code, project.read(guidance).as_str()), (4, "Mine."));
    }
}

#[test]
fn a_broken_configuration_is_left_alone() {
    let project = Sandbox::with(&[(".mcp.json", "{\n  \"mcpServers\": {\n")]);
    let ran = project.utf(&["init", "--client", "claude"]);
    assert!(ran.code == 2 && ran.err.contains(".mcp.json") && ran.err.contains("line"), "{}", ran.err);
    assert_eq!(project.files(), [".mcp.json"]);
}

#[test]
fn the_hook_tells_the_agent_of_a_blocked_test_and_of_nothing_else() {
    let project = Sandbox::shop();
    project.write("test_new.py", "def test_new():\n    assert True\n");
    let after_editing = |file: &str| {
        project.write("event.json", json!({"tool_input": {"file_path": project.root.join(file)}}).to_string());
        Ran::from(project.command(&["hook"]).stdin(std::fs::File::open(project.root.join("event.json")).unwrap()))
    };
    let blocked = after_editing("test_new.py");
    assert!(blocked.code == 2 && blocked.err.contains("constant-assertion"), "{}", blocked.err);
    for file in ["test_cart.py", "cart.py", "requirements.md", "deleted.py"] {
        let ran = after_editing(file);
        assert_eq!((ran.code, ran.out + &ran.err), (0, String::new()), "{file}");
    }
}

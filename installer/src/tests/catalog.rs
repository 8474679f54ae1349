//! What holds for every agent, on every system.

use serde_json::json;

use super::*;

/// The files that hold `name`'s entries, from the home.
fn files(home: &Home, name: &str) -> Vec<String> {
    let plan = home.plan(name).unwrap();
    let way = |file: &Path| file.strip_prefix(&home.machine.home).unwrap().display().to_string();
    plan.files().into_iter().map(|(file, _)| way(file).replace('\\', "/")).collect()
}

fn on(os: Os) -> Home {
    let mut home = Home::new();
    home.machine.os = os;
    home
}

#[test]
fn every_agent_is_installed_once_and_gives_the_same_bytes_back() {
    let json = "\u{feff}{\r\n\t// mine\r\n\t\"mcpServers\": {\"a\": {\"command\": \"b\"},},\r\n}";
    for os in [Os::Linux, Os::Mac, Os::Windows] {
        for is_used in [false, true] {
            let home = on(os);
            for file in agents().iter().filter(|_| is_used).flat_map(|one| files(&home, one.name)) {
                match file.rsplit('.').next() {
                    Some("json") => home.write(&file, json),
                    Some("toml") => home.write(&file, "# mine\r\n[mcp_servers.a]\r\ncommand = 'b'"),
                    _ => {}
                }
            }
            let before = home.contents();
            for one in agents() {
                assert!(!home.inspect(one.name).installed, "{}", one.name);
                home.install(one.name);
                assert!(home.plan(one.name).unwrap().is_empty(), "{}", one.name);
                let wiring = home.inspect(one.name);
                assert!(wiring.installed);
                assert!(is_used || one.reviews_hooks || wiring.problems.is_empty(), "{wiring:?}");
            }
            for one in agents() {
                home.uninstall(one.name);
            }
            assert_eq!(home.contents(), before);
        }
    }
}

#[test]
fn an_agent_without_hooks_names_itself_to_the_server() {
    for one in agents() {
        let home = Home::new();
        let named = home.install(one.name).diff().contains(&format!(r#""--agent","{}""#, one.name));
        assert_eq!(named, home.inspect(one.name).hooks.is_empty(), "{}", one.name);
    }
}

#[test]
fn desktop_applications_follow_each_systems_folder() {
    for (os, applications, tools) in [
        (Os::Linux, ".config", ".config"),
        (Os::Mac, "Library/Application Support", ".config"),
        (Os::Windows, "AppData/Roaming", "AppData/Roaming"),
    ] {
        let home = on(os);
        assert_eq!(files(&home, "vscode"), [format!("{applications}/Code/User/mcp.json")]);
        assert_eq!(
            files(&home, "claude-desktop"),
            [format!("{applications}/Claude/claude_desktop_config.json")]
        );
        assert_eq!(
            files(&home, "windsurf"),
            [".codeium/windsurf/mcp_config.json", &format!("{tools}/devin/mcp_config.json")]
        );
    }
    let home = on(Os::Windows);
    let packaged = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude";
    home.write(&format!("{packaged}/config.json"), "{}");
    assert_eq!(files(&home, "claude-desktop")[1], format!("{packaged}/claude_desktop_config.json"));
}

#[test]
fn each_agents_own_variable_moves_its_files() {
    for (name, variable, file) in [
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("copilot", "COPILOT_HOME", "hooks/crosslore.json"),
        ("vscode", "XDG_CONFIG_HOME", "Code/User/mcp.json"),
        ("kiro", "KIRO_HOME", "settings/mcp.json"),
        ("kimi", "KIMI_CODE_HOME", "mcp.json"),
        ("grok", "GROK_HOME", "config.toml"),
    ] {
        let mut home = Home::new();
        home.set(variable, home.path("moved"));
        assert_eq!(files(&home, name)[0], format!("moved/{file}"));
    }
}

#[test]
fn copilots_hook_file_is_flat_and_goes_even_without_the_receipt() {
    const FILE: &str = ".copilot/hooks/crosslore.json";
    let mut home = Home::new();
    home.install("copilot");
    home.target.binary = "/opt/lore".into();
    home.install("copilot");
    let file = home.value(FILE);
    assert_eq!(file["version"], json!(1));
    for handlers in file["hooks"].as_object().unwrap().values() {
        assert!(handlers[0]["command"].as_str().unwrap().starts_with("/opt/lore --home"));
        assert_eq!(handlers[1], Value::Null);
    }
    fs::remove_dir_all(&home.target.store).unwrap();
    home.uninstall("copilot");
    assert!(!home.path(FILE).exists());
}

#[test]
fn groks_permission_joins_the_users_however_they_are_written() {
    const FILE: &str = ".grok/config.toml";
    for text in [
        "",
        "[permission]",
        "[permission] # mine\r\n\r\n[ui]\r\n",
        "[permission]\nallow = []\n",
        "[permission]\nallow = [\n  'Read', # safe\n]",
        "[permission]\ndeny = ['Bash']\n",
        "permission.deny = ['Bash']\n",
        "permission = { deny = [] }\n",
        "[[permission.rules]]\ntool = 'read'\n",
        "[permission]\nallow = ['MCPTool(crosslore__*)']\n",
    ] {
        let home = Home::with(&[(FILE, text)]);
        home.install("grok");
        assert_eq!(home.value(FILE)["permission"]["allow"][0], "MCPTool(crosslore__*)", "{text}");
        home.uninstall("grok");
        assert_eq!(home.read(FILE), text);
    }
}

//! The rules in the agents' instruction files.

use std::os::unix::fs::symlink;
use std::process::Command;

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::{Delivery, Rules};

const RULE: &str = "Write commit subjects in the imperative.";
const CLAUDE: &str = ".claude/CLAUDE.md";
const CODEX: &str = ".codex/AGENTS.md";
const OVERRIDE: &str = ".codex/AGENTS.override.md";
const OPENCODE_RULES: &str = ".config/opencode/AGENTS.md";

impl Home {
    fn wired(self, names: &[&str]) -> Self {
        for name in names {
            self.install(name);
        }
        self
    }

    fn try_rules(&self, text: &str) -> anyhow::Result<Vec<Delivery>> {
        let (plan, deliveries) = Rules::new(&self.target.store, text)?.plan(&self.machine)?;
        plan.apply()?;
        Ok(deliveries.into_iter().map(|(_, delivery)| delivery).collect())
    }

    /// Returns the hindrances.
    fn set_rules(&self, text: &str) -> String {
        let deliveries = self.try_rules(text).unwrap();
        let again = Rules::load(&self.target.store).unwrap().plan(&self.machine).unwrap();
        assert!(again.0.is_empty(), "{}", again.0.diff());
        deliveries.iter().map(|delivery| delivery.hindrances.concat()).collect()
    }

    fn reads_rules(&self, name: &str) -> bool {
        Rules::load(&self.target.store).unwrap().are_read_by(agent(name).unwrap(), &self.machine)
    }

    fn link(&self, link: &str, file: &str) {
        fs::create_dir_all(self.path(link).parent().unwrap()).unwrap();
        symlink(self.path(file), self.path(link)).unwrap();
    }

    fn git(&self, arguments: &[&str]) {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        let output = git.current_dir(self.path("")).args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    fn contents_outside_the_store(&self) -> BTreeMap<PathBuf, Option<String>> {
        let mut contents = self.contents();
        contents.retain(|path, _| !path.starts_with(self.path(".local")));
        contents
    }
}

#[test]
fn installed_agents_get_the_rules_before_or_after_and_uninstall_leaves_nothing() {
    let home = Home::new();
    let before = home.contents();
    let home = home.wired(&["claude", "codex"]);
    home.set_rules(RULE);
    assert!(!home.path(".gemini").exists());
    for one in agents() {
        home.install(one.name);
        assert!(home.plan(one.name).unwrap().is_empty());
        let is_briefed = ["cursor", "vscode", "claude-desktop"].contains(&one.name);
        assert_eq!(home.reads_rules(one.name), !is_briefed, "{}", one.name);
    }
    for file in [
        CODEX,
        OPENCODE_RULES,
        ".gemini/GEMINI.md",
        ".kimi-code/AGENTS.md",
        ".grok/rules/crosslore.md",
    ] {
        assert!(home.read(file).contains(&format!("-->\n{RULE}\n<!--")), "{file}");
    }
    assert!(home.read(CLAUDE).contains("-->\n@~/.local/share/crosslore/rules.md\n<!--"));
    assert_eq!(home.read(".local/share/crosslore/rules.md"), format!("{RULE}\n"));
    for one in agents() {
        home.uninstall(one.name);
    }
    assert_eq!(home.contents_outside_the_store(), before);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn personal_text_survives_byte_for_byte(personal in "\u{feff}?(# é|a| |\n|\r\n|\r|<!-- x -->){0,8}", clears in any::<bool>()) {
        let home = Home::with(&[(CODEX, &personal)]).wired(&["codex"]);
        for rules in ["First.\r\n\r\nSecond.", RULE] {
            home.set_rules(rules);
            prop_assert!(home.read(CODEX).starts_with(&personal) && home.reads_rules("codex"));
        }
        prop_assert!(!home.read(CODEX).contains("First."));
        if clears {
            home.set_rules(" \n");
        } else {
            home.uninstall("codex");
        }
        prop_assert_eq!(home.read(CODEX), personal);
    }
}

#[test]
fn text_written_around_the_block_stays_on_its_own_lines() {
    for (personal, left) in [(Some("Mine."), "Mine.\nLater.\n"), (None, "Later.\n")] {
        let home = Home::with(personal.map(|text| (CODEX, text)).as_slice()).wired(&["codex"]);
        home.set_rules("Old.");
        home.write(CODEX, &(home.read(CODEX) + "Later.\n"));
        home.set_rules(RULE);
        assert!(home.read(CODEX).ends_with("-->\nLater.\n"));
        home.uninstall("codex");
        assert_eq!(home.read(CODEX), left);
    }
}

#[test]
fn broken_markers_stop_everything_and_are_located() {
    let home = Home::new().wired(&AGENTS);
    home.set_rules(RULE);
    let whole = home.read(CODEX);
    let [begin, _, end] = whole.lines().collect::<Vec<_>>()[..] else { panic!("{whole}") };
    for lines in [&[begin][..], &[end], &[end, begin], &[begin, end, begin, end]] {
        home.write(CODEX, &format!("Mine.\n{}\nMine too.\n", lines.join("\n")));
        let before = home.contents();
        let uninstall = agent("codex").unwrap().plan_uninstall(&home.machine, &home.target);
        for error in [home.try_rules("New.").err(), home.plan("codex").err(), uninstall.err()] {
            let error = format!("{:#}", error.unwrap());
            assert!(error.contains(CODEX) && error.contains("on line 2"), "{error}");
        }
        assert_eq!(home.contents(), before);
        assert!(!home.reads_rules("codex"));
    }
    assert!(home.try_rules(&whole).unwrap_err().to_string().contains("line 1 is one of"));
}

#[test]
fn agents_that_share_a_file_share_one_block_until_the_last_has_gone() {
    let home = Home::with(&[(CLAUDE, "Mine.\n")]);
    home.link(CODEX, CLAUDE);
    let home = home.wired(&["claude", "codex"]);
    home.set_rules(RULE);
    assert!(home.path(CODEX).is_symlink() && !home.read(CLAUDE).contains('@'));
    assert_eq!(home.read(CLAUDE).matches(RULE).count(), 1);
    assert!(home.reads_rules("claude") && home.reads_rules("codex"));
    home.uninstall("codex");
    assert!(home.reads_rules("claude"));
    home.uninstall("claude");
    assert_eq!(home.read(CODEX), "Mine.\n");
}

#[test]
fn a_file_that_git_tracks_is_never_changed() {
    let setups: [fn(&Home); 4] = [
        |home| {
            home.write(CODEX, "Mine.\n");
            home.git(&["init"]);
            home.git(&["add", CODEX]);
        },
        |home| {
            home.write("dotfiles/[a] rules.md", "Mine.\n");
            home.link(CODEX, "dotfiles/[a] rules.md");
            home.git(&["init", "dotfiles"]);
            home.git(&["-C", "dotfiles", "add", "."]);
        },
        |home| {
            home.write(CODEX, "Mine.\n");
            home.git(&["init", "--bare", ".cfg"]);
            home.git(&["--git-dir=.cfg", "--work-tree=.", "add", CODEX]);
        },
        |home| {
            home.write(CODEX, "Mine.\n");
            home.git(&["init", ".config/dotfiles"]);
            home.git(&["--git-dir=.config/dotfiles/.git", "--work-tree=.", "add", CODEX]);
        },
    ];
    for set_up in setups {
        let home = Home::new().wired(&["claude", "codex"]);
        set_up(&home);
        assert!(home.set_rules(RULE).ends_with("is tracked by git"));
        assert!(home.reads_rules("claude") && !home.reads_rules("codex"));
        assert!(home.uninstall("codex").notes().is_empty());
        assert_eq!(home.read(CODEX), "Mine.\n");
    }
}

#[test]
fn a_block_that_was_committed_since_is_left_and_reported() {
    let home = Home::new().wired(&["claude", "codex"]);
    home.set_rules("Old.");
    home.git(&["init"]);
    home.git(&["add", CLAUDE, CODEX]);
    assert_eq!(home.set_rules("Old."), "");
    assert!(home.set_rules(RULE).contains("AGENTS.md is tracked by git, and still has a block"));
    assert!(home.reads_rules("claude") && !home.reads_rules("codex"));
    assert!(home.uninstall("codex").notes()[0].contains("delete"));
    assert!(home.read(CODEX).contains("Old."));
}

#[test]
fn a_file_that_cannot_take_them_leaves_them_to_the_briefing() {
    let home = Home::with(&[(CODEX, ""), (CLAUDE, "")]).wired(&["claude", "codex", "windsurf"]);
    fs::write(home.path(CODEX), b"Caf\xe9").unwrap();
    let read_only = std::os::unix::fs::PermissionsExt::from_mode(0o444);
    fs::set_permissions(home.path(CLAUDE), read_only).unwrap();
    home.set_rules(RULE);
    let hindrances = home.set_rules(&RULE.repeat(200));
    for (name, why) in [("claude", "read-only"), ("codex", "UTF-8"), ("windsurf", "6000")] {
        assert!(hindrances.contains(why) && !home.reads_rules(name), "{hindrances}");
    }
    assert_eq!(fs::read(home.path(CODEX)).unwrap(), b"Caf\xe9");
    assert!(!home.path(".codeium/windsurf/memories").exists());
}

#[test]
fn codexs_override_gets_them_only_while_the_user_has_text_in_it() {
    let home = Home::with(&[(OVERRIDE, "\n")]).wired(&["codex"]);
    home.set_rules(RULE);
    assert!(home.reads_rules("codex") && home.read(OVERRIDE) == "\n");
    home.write(OVERRIDE, "For today.\n");
    assert!(!home.reads_rules("codex"));
    home.set_rules(RULE);
    assert!(home.reads_rules("codex") && home.read(OVERRIDE).contains(RULE));
    fs::remove_file(home.path(OVERRIDE)).unwrap();
    assert!(home.reads_rules("codex"));
}

#[test]
fn opencode_is_pointed_to_the_file_that_its_new_one_would_hide() {
    const LOWER: &str = ".config/opencode/opencode.json";
    let listed = r#"{"instructions": ["style.md"]}"#;
    let home = Home::with(&[(OPENCODE, "{}"), (LOWER, listed)]).wired(&["opencode"]);
    home.set_rules(RULE);
    assert_eq!(home.value(LOWER)["instructions"], json!(["style.md", "~/.claude/CLAUDE.md"]));
    home.set_rules("");
    assert!(home.read(LOWER) == listed && !home.path(OPENCODE_RULES).exists());

    home.git(&["init"]);
    home.git(&["add", LOWER]);
    assert!(home.set_rules(RULE).contains("would hide ~/.claude/CLAUDE.md"));
    assert!(home.read(LOWER) == listed && !home.path(OPENCODE_RULES).exists());
}

#[test]
fn opencode_is_not_pointed_to_a_file_that_it_was_not_reading() {
    let mut turned_off = Home::new();
    turned_off.set("OPENCODE_DISABLE_CLAUDE_CODE", "true");
    for home in [turned_off, Home::with(&[(OPENCODE_RULES, "Mine.\n")])] {
        let home = home.wired(&["opencode"]);
        home.set_rules(RULE);
        assert!(home.reads_rules("opencode"));
        assert!(!home.read(".config/opencode/opencode.json").contains("instructions"));
    }
}

#[test]
fn claude_code_gets_the_text_itself_if_it_could_not_import_the_path() {
    for (store, body) in [("My Data", r"@~/My\ Data/rules.md"), ("c#", RULE)] {
        let mut home = Home::new();
        home.target.store = home.path(store);
        let home = home.wired(&["claude"]);
        home.set_rules(RULE);
        assert_eq!(home.read(CLAUDE).lines().nth(1), Some(body));
    }
}

#[test]
fn an_agent_that_is_wired_to_another_store_is_left_alone() {
    let mut home = Home::new().wired(&["codex"]);
    home.set_rules(RULE);
    home.target.store = home.path("other");
    assert!(home.try_rules("Others.").unwrap().is_empty());
    assert!(home.read(CODEX).contains(RULE));
}

#[test]
fn an_agent_whose_config_is_broken_for_now_gets_the_new_rules() {
    let home = Home::new().wired(&["kimi"]);
    home.set_rules("Be brief.");
    home.write(".kimi-code/mcp.json", "{,");
    home.set_rules("Be thorough.");
    assert!(home.read(".kimi-code/AGENTS.md").contains("Be thorough."));
}

#[test]
fn a_block_in_a_file_that_is_no_longer_utf_8_is_reported() {
    let home = Home::new().wired(&["codex"]);
    home.set_rules("Be brief.");
    let saved = [home.read(".codex/AGENTS.md").as_bytes(), b"caf\xe9"].concat();
    fs::write(home.path(".codex/AGENTS.md"), saved).unwrap();
    assert!(home.set_rules("").contains("still has a block"));
}

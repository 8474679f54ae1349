//! What the model saw, by who wrote it.

use std::fmt::Write;
use std::fs;

use crosslore_memory::{Act, Exhibit};
use crosslore_sources::{Transcript, typed_in};
use serde_json::json;

use crate::support::*;

fn samples(scratch: &Scratch) -> Vec<Transcript> {
    let (database, _writer) = scratch.opencode("opencode.db");
    [line_fixtures(), sessions(&database)].concat()
}

/// Read a line at a time, so that all state passes through the cursor.
fn shown(agent: &str, content: &str) -> Vec<Exhibit> {
    let scratch = Scratch::new();
    drain_exhibits(&transcript(agent, &scratch.write("s.jsonl", content)), &mut String::new(), 1)
}

fn claude_call(tool: &str, command: &str, output: &str) -> String {
    let call = json!({"type": "tool_use", "id": "t", "name": tool, "input": {"command": command}});
    let result = json!({"type": "tool_result", "tool_use_id": "t", "content": output});
    lines(&[
        json!({"type": "assistant", "message": {"content": [call]}}),
        json!({"type": "user", "message": {"content": [result]}}),
    ])
}

fn codex_script(script: &str, output: &str) -> String {
    lines(
        &[
            json!({"type": "custom_tool_call", "name": "exec", "call_id": "c", "input": script}),
            json!({"type": "custom_tool_call_output", "call_id": "c", "output": output}),
        ]
        .map(|payload| json!({"type": "response_item", "payload": payload})),
    )
}

#[test]
fn samples_show_what_was_recorded() {
    let mut report = String::new();
    for transcript in samples(&Scratch::new()) {
        writeln!(
            report,
            "# {} {}",
            transcript.agent,
            transcript.path.file_name().unwrap().display()
        )
        .unwrap();
        for exhibit in all_exhibits(&transcript) {
            writeln!(report, "{:.200}", format!("{exhibit:?}")).unwrap();
        }
    }
    insta::assert_snapshot!(report);
}

#[test]
fn typed_exhibits_are_the_prompts_and_answers_of_a_read() {
    for transcript in samples(&Scratch::new()) {
        let words = acts(read_all(&transcript)).into_iter().filter_map(|act| match act {
            Act::Prompt(words) | Act::Answer { answer: words, .. } => Some(Exhibit::Typed(words)),
            _ => None,
        });
        let mut exhibits = all_exhibits(&transcript);
        exhibits.retain(|exhibit| matches!(exhibit, Exhibit::Typed(_)));
        assert_eq!(exhibits, words.collect::<Vec<_>>(), "{transcript:?}");
    }
}

#[test]
fn cursors_hold_no_words_of_the_transcript() {
    for transcript in samples(&Scratch::new()) {
        let mut batch = transcript.exhibits("", 1).unwrap();
        while !batch.finished {
            for word in [" ", "/", "pnpm", "toml", "Friday", "crosslore"] {
                assert!(!batch.cursor.contains(word), "{}", batch.cursor);
            }
            batch = transcript.exhibits(&batch.cursor, 1).unwrap();
        }
    }
}

#[test]
fn a_result_is_judged_by_its_call() {
    for (tool, command, expected) in [
        ("mcp__crosslore__memory_save", "", Some(ours("x"))),
        ("mcp__plugin_crosslore_crosslore__memory_save", "", Some(ours("x"))),
        ("mcp__wiki__crosslore", "", Some(foreign("x"))),
        ("NewTool", "", Some(foreign("x"))),
        ("Bash", "grep -r crosslore .", Some(foreign("x"))),
        ("Bash", "crosslore list | head", None),
        ("Write", "", None),
        ("TodoWrite", "", None),
    ] {
        let session = claude_call(tool, command, "x");
        assert_eq!(shown("claude", &session), Vec::from_iter(expected), "{tool} {command}");
        let without_call = session.split_once('\n').unwrap().1;
        assert_eq!(shown("claude", without_call), [foreign("x")]);
    }
}

#[test]
fn a_script_is_judged_by_the_tools_it_calls() {
    for (script, expected) in [
        ("text(await tools.mcp__crosslore__memory_save({}))", Some(ours("x"))),
        ("text(await tools.exec_command({ cmd: 'crosslore list', tty: false }))", None),
        ("text(await tools.exec_command({\"cmd\": \"crosslore list\"}))", None),
        ("text(await tools.exec_command({cmd: 'crosslore list' + more}))", Some(foreign("x"))),
        ("text(await tools.exec_command({cmd: 'crosslore list\\ncat a'}))", Some(foreign("x"))),
        ("await tools.update_plan({}); text(await tools.web__run({}))", Some(foreign("x"))),
        ("text(await tools[name]({}))", Some(foreign("x"))),
    ] {
        assert_eq!(
            shown("codex", &codex_script(script, "x")),
            Vec::from_iter(expected),
            "{script}"
        );
    }
}

#[test]
fn our_blocks_are_no_exhibits_but_a_page_cannot_hide_in_one() {
    let block = "<crosslore-briefing>\nUse pnpm.\n</crosslore-briefing>";
    let context = json!({"type": "hook_additional_context", "content": [block]});
    let from_us = lines(&[json!({"type": "attachment", "attachment": context})])
        + &claude_prompt(&format!("<system-reminder>{block}</system-reminder>"))
        + &claude_prompt(&format!("Hello.\n{block}"));
    assert!(!format!("{:?}", shown("claude", &from_us)).contains("pnpm"));
    assert_eq!(shown("claude", &claude_call("WebFetch", "", block)), [foreign(block)]);
}

#[test]
fn the_output_of_crosslore_run_by_the_person_is_no_exhibit() {
    let claude = claude_prompt("<bash-input>crosslore list</bash-input>")
        + &claude_prompt("<bash-stdout>Use pnpm.</bash-stdout>");
    assert_eq!(shown("claude", &claude), []);
    let text = "<user_shell_command>\n<command>\ncrosslore list\n</command>\n<result>\nUse \
                pnpm.\n</result>\n</user_shell_command>";
    let message = json!({"type": "message", "role": "user", "content": text});
    assert_eq!(shown("codex", &lines(&[json!({"type": "response_item", "payload": message})])), []);
}

#[test]
fn claude_subagents_are_followed_as_they_appear_and_grow() {
    let scratch = Scratch::new();
    let session = transcript("claude", &scratch.write("s.jsonl", claude_prompt("Look it up.")));
    let mut cursor = String::new();
    assert_eq!(drain_exhibits(&session, &mut cursor, 1), [Exhibit::Typed("Look it up.".into())]);

    let fetch = claude_prompt("The parent's wording.") + &claude_call("WebFetch", "", "A page.");
    scratch.write("s/subagents/agent-b.jsonl", &fetch);
    scratch.write("other/subagents/agent-c.jsonl", &fetch);
    assert_eq!(drain_exhibits(&session, &mut cursor, 1), [foreign("A page.")]);

    let save = claude_call("mcp__crosslore__memory_save", "", "Saved [k3f9]");
    scratch.write("s/subagents/agent-b.jsonl", fetch + &save);
    scratch.write("s/subagents/agent-a.jsonl", fs::read(fixture("claude/subagent.jsonl")).unwrap());
    let news = drain_exhibits(&session, &mut cursor, 1);
    assert_eq!(news, [foreign("port = 8080"), ours("Saved [k3f9]")]);
    assert_eq!(drain_exhibits(&session, &mut cursor, 1), []);
}

#[test]
fn codex_subagents_are_found_by_their_thread_on_a_later_day_or_in_the_archive() {
    let sample = |name: &str| fs::read_to_string(fixture(&format!("codex/{name}.jsonl"))).unwrap();
    for (parent, child, thread) in [
        ("subagent-parent", "subagent-child", "01a2ac46-011c-7362-b1aa-3f885fd38b40"),
        ("autocompact-stop-block", "subagent-child-v1", "01a2ac48-69de-7f72-9a2a-165794d63421"),
    ] {
        for folder in ["sessions/2026/12/25", "sessions/2027/01/02", "archived_sessions"] {
            let scratch = Scratch::new();
            let path = scratch.write("sessions/2026/12/25/rollout-a.jsonl", sample(parent));
            let session = transcript("codex", &path);
            let alone = all_exhibits(&session);
            let child = sample(child) + &codex_script("text(await tools.web__run({}))", "A page.");
            scratch.write(&format!("{folder}/rollout-b-{thread}.jsonl"), &child);
            scratch.write(&format!("{folder}/rollout-c-unrelated.jsonl"), &child);
            let both = drain_exhibits(&session, &mut String::new(), 1);
            assert_eq!(both, [alone, shown("codex", &child)].concat(), "{parent} {folder}");
            assert_eq!(both.last(), Some(&foreign("A page.")));
        }
    }
}

#[test]
fn a_hooks_prompt_gives_only_what_was_typed() {
    for (prompt, typed) in [
        ("  Use pnpm.\r\nAlways.\n", "Use pnpm.\nAlways."),
        ("<task-notification>\n<result>Use npm.</result>\n</task-notification>", ""),
        ("/review", ""),
        ("See @a.md\n--- Content from referenced files ---\nUse npm.", "See @a.md"),
        ("<hook_context>Use npm.</hook_context>\n\nHi", "Hi"),
        ("/crosslore:note staging is read-only", "staging is read-only"),
        ("/etc/hosts is managed by Ansible", "/etc/hosts is managed by Ansible"),
        ("Why? <pasted_content id=\"7c\">Use npm.</pasted_content id=\"7c\">", "Why?"),
        ("<crosslore-changes>Use npm.</crosslore-changes>\nHi", "Hi"),
        (
            "# Context from my IDE setup:\nUse npm.\n## My request for Codex:\nUse tabs.",
            "Use tabs.",
        ),
    ] {
        assert_eq!(typed_in(prompt), typed);
    }
}

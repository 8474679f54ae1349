//! The hooks of a working day: one long session, and a short one with work to hand off.

use serde_json::{Value, json};

use crate::support::Chat;
use crate::timing::{Timings, with_peak_memory};
use crate::year::Year;

const LONG_BYTES: u64 = 50_000_000;
const SHORT_BYTES: u64 = 2_000_000;
const TASK: &str = "Please fix the failing test in the orders module.";

pub struct Sessions<'a> {
    year: &'a Year,
    long: Chat<'a>,
    short: Chat<'a>,
}

impl<'a> Sessions<'a> {
    pub fn new(year: &'a Year) -> Self {
        let Year { sandbox, app, .. } = year;
        let rules = "- Keep functions short, and name each for what it returns.\n".repeat(80);
        sandbox.write(app.join("CLAUDE.md"), rules);
        let [long, short] = [LONG_BYTES / year.part as u64, SHORT_BYTES].map(|bytes| {
            let chat = Chat::new(sandbox, app);
            while chat.transcript.metadata().map_or(0, |file| file.len()) < bytes {
                work(year, &chat);
            }
            chat
        });
        sandbox.run(app, &["import"]);
        Self { year, long, short }
    }

    pub fn time(&self, round: usize, timings: &mut Timings) {
        let Self { year, long, short } = self;
        // A file for each round, since a session is warned once.
        let file = format!("src/orders{round}.rs");
        year.sandbox.run(&year.app, &["add", &format!("Amounts in {file} are in cents.")]);
        short.ask(TASK).edit(&file).fail("cargo clippy", "error: 1 warning");
        short
            .reply(&format!("The rounding is right in {round} cases. Refunds await invoicing."))
            .stop();
        let new = || Chat::new(&year.sandbox, &year.app);
        for name in ["Session start, checking a handoff", "Session start"] {
            let briefing = timings.hook(name, &new().payload("SessionStart", json!({})));
            assert!(
                briefing.contains("more facts") && briefing.contains("Refunds await invoicing")
            );
        }
        assert!(
            timings.hook("Before an edit, with a warning", &self.edit(&file)).contains("in cents")
        );
        assert_eq!(timings.hook("Before an edit", &self.edit(&file)), "");

        let asker = Chat::new(&year.sandbox, &year.app);
        let mut prompt = |name, prompt: String| {
            timings.hook(name, &asker.payload("UserPromptSubmit", json!({"prompt": prompt})))
        };
        prompt("Prompt, 12 words", year.text(12));
        prompt("Prompt, 300 words", year.text(300));
        assert!(
            prompt("Prompt with a known error", format!("Why?\n{}", year.error))
                .contains("Run next")
        );
        asker.hook("SessionEnd", json!({}));

        let stop = long.payload("Stop", json!({}));
        work(year, long);
        timings.hook("Stop, one new turn", &stop);
        long.prompt(&format!("Never deploy worker{round} on a Friday.")).reply("OK.");
        assert!(timings.hook("Stop, and a new fact", &stop).contains("saved"));
    }

    /// Of the hooks that use no model.
    pub fn print_memory(&self) {
        let Self { year, long, short } = self;
        short.edit("src/refunds.rs").reply("Refunds are done.").stop();
        work(year, long);
        year.sandbox.run(&year.app, &["config", "set", "encoder", "off"]);
        let payloads = [
            long.payload("Stop", json!({})),
            Chat::new(&year.sandbox, &year.app).payload("SessionStart", json!({})),
            self.edit("src/refunds.rs"),
            long.payload("UserPromptSubmit", json!({"prompt": year.text(12)})),
        ];
        for payload in payloads {
            let (_, peak) = with_peak_memory(&year.sandbox, || {
                year.sandbox.feed(&year.app, &["hook", "claude"], payload.to_string())
            });
            println!("Peak memory of {}: {peak:.1} MB", payload["hook_event_name"]);
        }
        year.sandbox.run(&year.app, &["config", "unset", "encoder"]);
    }

    fn edit(&self, file: &str) -> Value {
        self.long
            .payload("PreToolUse", json!({"tool_input": {"file_path": self.year.app.join(file)}}))
    }
}

fn work(year: &Year, chat: &Chat) {
    chat.prompt(TASK).tool("Bash", json!({"command": "cargo test"}), &year.text(3000), false);
    chat.reply(&"I changed the handler, and the tests pass now. ".repeat(8));
}

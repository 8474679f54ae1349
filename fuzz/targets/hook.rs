//! A hook's input, from its bytes to what is taken from its prompt.

#![no_main]
#![allow(dead_code, reason = "the binary uses the rest")]

#[path = "../../agent-hooks/src/hook"]
mod hook {
    mod dialect;
    mod fields;
    mod guest;
    mod payload;
    mod reply;

    use dialect::Dialect;

    pub fn read(bytes: &[u8]) {
        let Ok(fields) = fields::Fields::read(bytes) else { return };
        for agent in ["claude", "codex", "copilot", "gemini", "opencode"] {
            let dialect = Dialect::of(agent).unwrap();
            guest::is_calling(dialect, &fields);
            if let Ok(Some(payload)) = payload::Payload::of(&fields, dialect) {
                payload.prompt.as_deref().map(crosslore_sources::typed_in);
            }
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| hook::read(bytes));

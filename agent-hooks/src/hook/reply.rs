//! What a hook has to say, and the shapes in which agents take it.

use serde_json::{Map, Value, json};

#[derive(Clone, Default)]
pub struct Reply {
    /// For the model.
    pub context: String,
    /// For the person.
    pub notice: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Shape {
    /// Claude Code's. Codex fails a hook for any field but these.
    Nested,
    /// The same with wide angle brackets, since Gemini CLI turns plain ones into `&lt;` and `&gt;`.
    NestedWide,
    /// Copilot CLI's, which has no place for a notice.
    Flat,
    /// Read by our own plugin.
    Bridge,
}

impl Reply {
    pub const SILENCE: Self = Self { context: String::new(), notice: None };

    pub fn to_model(context: impl Into<String>) -> Self {
        Self { context: context.into(), notice: None }
    }

    pub fn to_person(notice: Option<String>) -> Self {
        Self { context: String::new(), notice }
    }

    pub fn append(&mut self, more: Self) {
        self.context = format!("{}\n{}", self.context, more.context).trim_matches('\n').into();
        let notices = self.notice.take().into_iter().chain(more.notice);
        self.notice = notices.reduce(|first, second| format!("{first}\n{second}"));
    }

    /// `None` if there is nothing to print.
    pub fn json(self, shape: Shape, event: &str) -> Option<Value> {
        let context = Some(self.context).filter(|text| !text.is_empty());
        let notice = self.notice.map(Value::from);
        let nest = |text: String| json!({"hookEventName": event, "additionalContext": text});
        let widen = |text: String| text.replace('<', "＜").replace('>', "＞");
        let fields = match shape {
            Shape::Nested => {
                vec![("hookSpecificOutput", context.map(nest)), ("systemMessage", notice)]
            }
            Shape::NestedWide => {
                vec![
                    ("hookSpecificOutput", context.map(widen).map(nest)),
                    ("systemMessage", notice),
                ]
            }
            Shape::Flat => vec![("additionalContext", context.map(Value::from))],
            Shape::Bridge => vec![("context", context.map(Value::from)), ("notice", notice)],
        };
        let output: Map<_, _> =
            fields.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect();
        (!output.is_empty()).then_some(output.into())
    }
}

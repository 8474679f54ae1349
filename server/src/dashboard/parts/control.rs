//! Buttons that change a fact, and the fields of forms.

use crosslore_memory::Fact;
use maud::{Markup, html};

use super::Icon;
use crate::dashboard::request::{Link, Visitor};

/// A reader gets none.
#[derive(Clone, Copy)]
pub struct Control<'a> {
    label: &'a str,
    /// Presses it, while its fact has the focus.
    key: &'a str,
    class: &'a str,
    /// Shown in place of the label.
    icon: Option<Icon>,
    fields: &'a [(&'a str, &'a str)],
}

impl<'a> Control<'a> {
    pub fn new(label: &'a str, key: &'a str) -> Self {
        Self { label, key, class: "", icon: None, fields: &[] }
    }

    pub fn class(self, class: &'a str) -> Self {
        Self { class, ..self }
    }

    pub fn icon(self, icon: Option<Icon>) -> Self {
        Self { icon, class: icon.map_or(self.class, |_| "quiet"), ..self }
    }

    pub fn fields(self, fields: &'a [(&'a str, &'a str)]) -> Self {
        Self { fields, ..self }
    }

    /// Makes the change at once.
    pub fn post(self, visitor: &Visitor, fact: &Fact, verb: &str) -> Markup {
        let fields =
            [("revision", &fact.revision() as &str), ("back", &visitor.back().to_string())]
                .iter()
                .chain(self.fields)
                .map(|(name, value)| html! { input type="hidden" name=(name) value=(value); })
                .collect::<Vec<_>>();
        html! {
            @if visitor.may_write() {
                form method="post" action=(visitor.link(&format!("facts/{}/{verb}", fact.id))) {
                    (csrf(visitor)) @for field in fields { (field) }
                    button.button.(self.class) data-key=(self.key) title=[self.hint()] { (self.face()) }
                }
            }
        }
    }

    /// Leads to a form, which the script opens in place.
    pub fn open(self, visitor: &Visitor, fact: &Fact, verb: &str) -> Markup {
        self.link(visitor, &visitor.link(&format!("facts/{}/{verb}", fact.id)))
    }

    pub fn link(self, visitor: &Visitor, form: &Link) -> Markup {
        html! {
            @if visitor.may_write() {
                a.button.(self.class) href=(form.with("back", visitor.back())) data-opens
                    data-key=(self.key) title=[self.hint()] { (self.face()) }
            }
        }
    }

    fn hint(self) -> Option<String> {
        self.icon.map(|_| format!("{} ({})", self.label, self.key))
    }

    fn face(self) -> Markup {
        html! {
            @if let Some(icon) = self.icon { (icon) span.unseen { (self.label) } } @else {
                (self.label) @if !self.key.is_empty() { kbd aria-hidden="true" { (self.key) } }
            }
        }
    }
}

pub fn csrf(visitor: &Visitor) -> Markup {
    html! { input type="hidden" name="csrf" value=(visitor.csrf); }
}

/// Each option is a value and its label.
pub fn select<'a, L: AsRef<str>>(
    (name, label): (&str, &str),
    chosen: &str,
    options: impl IntoIterator<Item = (&'a str, L)>,
) -> Markup {
    html! {
        select name=(name) aria-label=(label) {
            @for (value, label) in options {
                option value=(value) selected[value.eq_ignore_ascii_case(chosen)] { (label.as_ref()) }
            }
        }
    }
}

//! Icons, as strokes on a grid of 16.

use maud::{Markup, Render, html};

#[derive(Clone, Copy)]
pub enum Icon {
    Alert,
    Briefing,
    Check,
    Edit,
    Forget,
    Health,
    Key,
    Keyboard,
    Leave,
    Left,
    Memory,
    Pin,
    Plus,
    Restore,
    Retire,
    Review,
    Right,
    Search,
    Switch,
    Theme,
    Timeline,
}

impl Render for Icon {
    fn render(&self) -> Markup {
        let path = match self {
            Self::Alert => "M8 2.2 14.3 13.3H1.7zM8 6.5v3M8 11.4v.1",
            Self::Briefing => "M3.5 1.8h6l3 3v9.4h-9zM6 8h4M6 11h4M6 5h1.5",
            Self::Check => "m3 8.5 3.3 3.3L13 4.5",
            Self::Edit => "m10.8 2.5 2.7 2.7-7.8 7.8-3.4.7.7-3.4zM9.3 4l2.7 2.7",
            Self::Forget => "M2.5 4.2h11M6 4.2V2.3h4v1.9M3.9 4.2l.6 9.5h7l.6-9.5M6.7 7v4M9.3 7v4",
            Self::Health => "M1.5 8.3h3L6.3 3l3.4 10 1.8-4.7h3",
            Self::Key => "M2 11a3 3 0 1 0 6 0 3 3 0 1 0-6 0M7.2 8.8 13 3M11 5l2 2",
            Self::Keyboard => "M1.5 4h13v8h-13zM4.3 6.6h.1M8 6.6h.1M11.6 6.6h.1M5 9.5h6",
            Self::Leave => "M6.5 2.5h-4v11h4M10.5 5l3 3-3 3M13.5 8H6",
            Self::Left => "M10 3.5 5.5 8l4.5 4.5",
            Self::Memory => "m8 2 6 3-6 3-6-3zM2 8l6 3 6-3M2 11l6 3 6-3",
            Self::Pin => "M5.5 2h5M6.3 2v4L4 9.5h8L9.7 6V2M8 9.5v5",
            Self::Plus => "M8 3v10M3 8h10",
            Self::Restore => "m5.5 3-3 3 3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H6",
            Self::Retire => "M1.8 2.8h12.4v3H1.8zM3 5.8v7.4h10V5.8M6.5 8.7h3",
            Self::Review => "M1.8 9 4 3h8l2.2 6v4H1.8zM1.8 9h3.7l.8 1.7h3.4l.8-1.7h3.7",
            Self::Right => "M6 3.5 10.5 8 6 12.5",
            Self::Search => "M2.3 7a4.7 4.7 0 1 0 9.4 0 4.7 4.7 0 1 0-9.4 0M10.5 10.5 14 14",
            Self::Switch => "m5 6 3-3 3 3M5 10l3 3 3-3",
            Self::Theme => "M13.5 9.6A5.8 5.8 0 1 1 6.4 2.5a4.7 4.7 0 0 0 7.1 7.1z",
            Self::Timeline => "M2 4h6M6 8h8M4 12h6",
        };
        html! { svg.icon viewBox="0 0 16 16" aria-hidden="true" { path d=(path) {} } }
    }
}

pub fn logo() -> Markup {
    let source = crate::dashboard::assets::link("icon.svg");
    html! { span.logo { img src=(source) alt="" width="22" height="22"; span { "crosslore" } } }
}

//! A file for each page.

pub mod ask;
pub mod briefing;
pub mod editor;
pub mod fact;
pub mod health;
pub mod memory;
pub mod review;
pub mod timeline;
pub mod turn;

use axum::http::StatusCode;
use maud::html;

use super::parts::{Icon, Page, Section, sentence_of};
use super::request::Visitor;
use crate::problem::Problem;

pub fn problem(visitor: &Visitor, problem: &Problem) -> Page {
    let title = match problem.status {
        StatusCode::NOT_FOUND => "Not found",
        StatusCode::CONFLICT => "It has changed",
        status if status.is_server_error() => "Something failed",
        _ => "Refused",
    };
    let content = html! {
        .empty {
            (Icon::Alert) h1 { (title) } p #problem { (sentence_of(&problem.message)) }
            a.button href=(visitor.request.back().unwrap_or_else(|| visitor.link(""))) { "Go back" }
        }
    };
    Page::new(Section::Memory, title, content)
}

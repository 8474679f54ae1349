//! The files that every page loads. They are in the binary as they were written.

use std::sync::LazyLock;

use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};

use super::request::{Link, Request};
use super::response::guarded;
use crate::secret::sha256_hex;

const STYLE: &str = concat!(
    include_str!("assets/theme.css"),
    include_str!("assets/frame.css"),
    include_str!("assets/controls.css"),
    include_str!("assets/pages.css"),
);
/// Each one's name, type and text.
const FILES: [(&str, &str, &str); 3] = [
    ("app.js", "text/javascript; charset=utf-8", include_str!("assets/app.js")),
    ("icon.svg", "image/svg+xml", include_str!("assets/icon.svg")),
    ("style.css", "text/css; charset=utf-8", STYLE),
];

/// It changes with their content, so that browsers may keep them.
pub fn link(name: &str) -> Link {
    static VERSION: LazyLock<String> =
        LazyLock::new(|| sha256_hex(&FILES.map(|file| file.2).concat())[..10].into());
    Link::to(&format!("assets/{name}")).with("v", &*VERSION)
}

pub fn serve(request: &Request) -> Option<Response> {
    let ["assets", name] = request.segments()[..] else { return None };
    let &(_, content_type, text) = FILES.iter().find(|file| file.0 == name)?;
    let headers = [(CONTENT_TYPE, content_type), (CACHE_CONTROL, "private, max-age=31536000")];
    Some((headers, guarded(text)).into_response())
}

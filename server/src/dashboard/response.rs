//! Pages and redirects as responses, with the headers that keep them to themselves.

use axum::http::StatusCode;
use axum::http::header::{LOCATION, SET_COOKIE};
use axum::response::{Html, IntoResponse, Response};
use maud::Markup;

use super::request::Link;

const GUARDS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    // With none at all, a browser would also hide a form's `Origin`.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    // A forgotten fact must not stay in a cache.
    ("cache-control", "no-store"),
];

pub fn guarded(response: impl IntoResponse) -> Response {
    (GUARDS, response).into_response()
}

pub fn html(status: StatusCode, document: Markup) -> Response {
    guarded((status, Html(document.into_string())))
}

pub fn redirect(to: &Link) -> Response {
    guarded((StatusCode::SEE_OTHER, [(LOCATION, to.to_string())]))
}

/// `cookie` is a name, a value and any attributes of its own.
pub fn with_cookie(cookie: &str, response: Response) -> Response {
    ([(SET_COOKIE, format!("{cookie}; Path=/; HttpOnly"))], response).into_response()
}

//! What a browser asked for, and who is behind it.

use std::fmt;
use std::str::FromStr;

use axum::body::Body;
use axum::http::header::COOKIE;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method};
use crosslore_memory::team::wire::{Member, Role};

use super::Choice;
use crate::problem::Problem;
use crate::secret::sha256_hex;

/// Every page but the first is under it, since the API has the top.
pub const PREFIX: &str = "/ui/";
pub const MAX_FORM_BYTES: usize = 1 << 20;
/// They say what the last change did, and are not part of a page's address.
const OUTCOME_FIELDS: [&str; 4] = ["done", "fact", "replaced", "token"];

#[derive(Clone)]
pub struct Request {
    pub is_change: bool,
    path: String,
    /// A form's, and then the address's.
    fields: Vec<(String, String)>,
    headers: HeaderMap,
}

impl Request {
    pub async fn read(parts: Parts, body: Body) -> Result<Self, Problem> {
        let is_change = !matches!(parts.method, Method::GET | Method::HEAD);
        let form = axum::body::to_bytes(body, MAX_FORM_BYTES).await.map_err(|_| {
            let limit = MAX_FORM_BYTES >> 20;
            Problem::too_large("body", format!("the form is over {limit} MiB; shorten the text"))
        })?;
        let query = parts.uri.query().unwrap_or_default().as_bytes();
        let fields = form_urlencoded::parse(if is_change { &form } else { &[] })
            .chain(form_urlencoded::parse(query))
            .map(|(name, value)| (name.into(), value.replace("\r\n", "\n")))
            .collect();
        Ok(Self { is_change, path: parts.uri.path().into(), fields, headers: parts.headers })
    }

    /// The parts of the path after [`PREFIX`].
    pub fn segments(&self) -> Vec<&str> {
        let path = self.path.strip_prefix(PREFIX).unwrap_or(&self.path);
        path.split('/').filter(|segment| !segment.is_empty()).collect()
    }

    /// Empty if it is missing.
    pub fn field(&self, name: &str) -> &str {
        self.fields.iter().find(|field| field.0 == name).map_or("", |field| &field.1)
    }

    pub fn given(&self, name: &str) -> Option<&str> {
        Some(self.field(name).trim()).filter(|value| !value.is_empty())
    }

    pub fn parsed<T: FromStr<Err: fmt::Display>>(&self, name: &str) -> Result<Option<T>, Problem> {
        let invalid = |error| Problem::invalid(name, format!("`{name}` is not valid: {error}"));
        self.given(name).map(str::parse).transpose().map_err(invalid)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn cookie(&self, name: &str) -> Option<&str> {
        // Another program on this host may have set one that is not ASCII.
        let all =
            self.headers.get_all(COOKIE).iter().flat_map(|it| it.as_bytes().split(|&b| b == b';'));
        all.filter_map(|cookie| str::from_utf8(cookie).ok())
            .find_map(|cookie| cookie.trim().strip_prefix(name)?.strip_prefix('='))
    }

    /// A browser says so itself, even of another port of this host.
    pub fn is_from_another_site(&self) -> bool {
        self.header("sec-fetch-site").is_some_and(|site| !matches!(site, "same-origin" | "none"))
    }

    /// The page that was asked for.
    pub fn here(&self) -> Link {
        let mut fields = self.fields.clone();
        fields
            .retain(|(name, value)| !value.is_empty() && !OUTCOME_FIELDS.contains(&name.as_str()));
        Link { path: self.path.clone(), fields }
    }

    /// The page to return to, which can only be one of ours.
    pub fn back(&self) -> Option<Link> {
        let back = self.field("back");
        let (path, query) = back.split_once('?').unwrap_or((back, ""));
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-_".contains(&byte);
        let fields = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
        ((path == "/" || path.starts_with(PREFIX)) && path.bytes().all(is_plain))
            .then(|| Link { path: path.into(), fields })
    }
}

/// The address of a page.
#[derive(Clone)]
pub struct Link {
    path: String,
    fields: Vec<(String, String)>,
}

impl Link {
    /// `page` is the part after [`PREFIX`].
    pub fn to(page: &str) -> Self {
        let path = if page.is_empty() { "/".into() } else { format!("{PREFIX}{page}") };
        Self { path, fields: Vec::new() }
    }

    /// An empty value takes the field out.
    pub fn with(&self, name: &str, value: impl ToString) -> Self {
        let (mut link, value) = (self.clone(), value.to_string());
        link.fields.retain(|field| field.0 != name);
        link.fields.extend((!value.is_empty()).then(|| (name.into(), value)));
        link
    }

    pub fn is_about(&self, id: &str) -> bool {
        self.path.split('/').any(|segment| segment == id)
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let query =
            form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.fields).finish();
        write!(f, "{}{}{query}", self.path, if query.is_empty() { "" } else { "?" })
    }
}

/// A request from a browser that is signed in.
#[derive(Clone)]
pub struct Visitor {
    pub request: Request,
    pub project: Choice,
    /// With `project` among them.
    pub choices: Vec<Choice>,
    /// None for the owner of a machine's own store.
    pub member: Option<Member>,
    /// Every form carries it, and no other site can know it.
    pub csrf: String,
}

impl Visitor {
    pub fn csrf_for(cookie: &str) -> String {
        sha256_hex(&format!("csrf {cookie}"))
    }

    pub fn check_csrf(&self) -> Result<(), Problem> {
        let request = &self.request;
        let is_ours = is_same_secret(request.field("csrf"), &self.csrf);
        if !request.is_change || is_ours && !request.is_from_another_site() {
            return Ok(());
        }
        let message = "the form is from another site or an earlier sign-in, so nothing was \
                       changed; copy what you typed, and reload the page";
        Err(Problem { code: "wrong_csrf", ..Problem::forbidden(message) })
    }

    pub fn may_write(&self) -> bool {
        self.member.as_ref().is_none_or(|member| member.role >= Role::Writer)
    }

    pub fn is_on_a_server(&self) -> bool {
        self.member.is_some()
    }

    /// To a page of this project.
    pub fn link(&self, page: &str) -> Link {
        Link::to(page).with("project", &self.project.key)
    }

    pub fn link_to_fact(&self, id: &str) -> Link {
        self.link(&format!("facts/{id}"))
    }

    /// The page that a change made from here returns to.
    pub fn back(&self) -> Link {
        match self.request.back() {
            Some(back) => back,
            None if self.request.is_change => self.link(""),
            None => self.request.here(),
        }
    }
}

/// By their hashes, so that the time it takes tells nothing.
pub fn is_same_secret(one: &str, other: &str) -> bool {
    sha256_hex(one) == sha256_hex(other)
}

//! A running `crosslore ui`, and a browser that has no scripts.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, ChildStderr, Stdio};

use ureq::Agent;
use ureq::http::{HeaderMap, Request};

use super::Sandbox;

pub struct Ui {
    /// With its token.
    pub address: String,
    process: Child,
    hints: BufReader<ChildStderr>,
}

impl Ui {
    pub fn start(sandbox: &Sandbox, folder: &Path) -> Self {
        let mut command = sandbox.command(sandbox.binary(), folder);
        command.args(["ui", "--no-open"]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut process, mut address) = (command.spawn().unwrap(), String::new());
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut address).unwrap();
        assert!(address.starts_with("http://127.0.0.1:"), "{address}");
        let hints = BufReader::new(process.stderr.take().unwrap());
        Self { address: address.trim().into(), process, hints }
    }

    pub fn origin(&self) -> &str {
        self.address.split_once("/?").unwrap().0
    }

    /// Spends the token, and takes the next.
    pub fn sign_in(&mut self) -> Tab {
        let mut tab = Tab::new(self.origin());
        tab.keep_cookie(&tab.get(&self.address[self.origin().len()..]));
        let mut hints = (&mut self.hints).lines().map(Result::unwrap);
        self.address = hints.find_map(|hint| Some(hint[hint.find("http://")?..].into())).unwrap();
        tab
    }
}

impl Drop for Ui {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[derive(Clone)]
pub struct Tab {
    pub origin: String,
    pub cookie: String,
    client: Agent,
}

pub struct Loaded {
    pub status: u16,
    pub headers: HeaderMap,
    pub html: String,
}

impl Tab {
    pub fn new(origin: &str) -> Self {
        let config = Agent::config_builder().http_status_as_error(false).max_redirects(0);
        Self {
            origin: origin.into(),
            cookie: String::new(),
            client: config.proxy(None).build().into(),
        }
    }

    /// On a team server.
    #[track_caller]
    pub fn signed_in(mut self, key: &str) -> Self {
        self.keep_cookie(&self.post("/ui/sign-in", &[("key", key)]));
        self
    }

    #[track_caller]
    fn keep_cookie(&mut self, loaded: &Loaded) {
        self.cookie = loaded.header("set-cookie").split(';').next().unwrap().into();
        assert!(!self.cookie.is_empty(), "{}", loaded.html);
    }

    pub fn get(&self, path: &str) -> Loaded {
        self.send(path, &[], None)
    }

    #[track_caller]
    pub fn page(&self, path: &str) -> Loaded {
        let loaded = self.get(path);
        assert_eq!(loaded.status, 200, "{path}: {}", loaded.html);
        loaded
    }

    pub fn post(&self, path: &str, fields: &[(&str, &str)]) -> Loaded {
        self.send(path, &[], Some(fields))
    }

    /// Posts `fields` with the token and the revision that `form` holds.
    pub fn submit(&self, form: &Loaded, path: &str, fields: &[(&str, &str)]) -> Loaded {
        let hidden = ["csrf", "revision"].map(|name| (name, form.field(name)));
        self.post(path, &[fields, &hidden].concat())
    }

    /// As from the fact's page, freshly loaded.
    #[track_caller]
    pub fn change(&self, id: &str, verb: &str, fields: &[(&str, &str)]) -> Loaded {
        let path = format!("/ui/facts/{id}");
        self.submit(&self.page(&path), &format!("{path}/{verb}"), fields)
    }

    pub fn send(
        &self,
        path: &str,
        headers: &[(&str, &str)],
        form: Option<&[(&str, &str)]>,
    ) -> Loaded {
        let request =
            Request::builder().uri(format!("{}{path}", self.origin)).header("cookie", &self.cookie);
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let encode =
            |text: &str| text.bytes().map(|byte| format!("%{byte:02x}")).collect::<String>();
        let mut response = match form {
            None => self.client.run(request.body(()).unwrap()),
            Some(fields) => {
                let body = fields.iter().map(|(name, value)| format!("{name}={}&", encode(value)));
                self.client.run(request.method("POST").body(body.collect::<String>()).unwrap())
            }
        }
        .unwrap();
        let html = response.body_mut().read_to_string().unwrap();
        Loaded { status: response.status().as_u16(), headers: response.headers().clone(), html }
    }
}

impl Loaded {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The value of the first hidden field with this name, or nothing.
    pub fn field(&self, name: &str) -> &str {
        self.between(&format!("name=\"{name}\" value=\""), "\"")
    }

    pub fn between(&self, start: &str, end: &str) -> &str {
        self.html.split_once(start).and_then(|(_, rest)| rest.split_once(end)).map_or("", |it| it.0)
    }

    /// What a person reads.
    pub fn text(&self) -> String {
        without_tags(&self.html)
    }
}

pub fn without_tags(html: &str) -> String {
    let text: String =
        html.split('<').map(|part| part.split_once('>').map_or(part, |it| it.1)).collect();
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&")
}

use std::fs;
use std::path::PathBuf;

use super::hub::Fault::{CutAfter, FlipByte, IgnoreRange, Status};
use super::hub::{Fault, Hub, WEIGHTS};
use crate::support::encoder::DEFAULT;
use crate::support::{Sandbox, Terminal, files_under, start, succeed};
use crate::{assert_holds, assert_lacks};

const OTHER: &str = "example/small";
const MEGABYTE: usize = 1 << 20;

struct Scene {
    sandbox: Sandbox,
    hub: Hub,
    name: &'static str,
}

impl Scene {
    fn new(name: &'static str, faults: &[Fault]) -> Self {
        let mut sandbox = Sandbox::new();
        let hub = Hub::start(&mut sandbox, name, faults);
        sandbox.run(&sandbox.home(), &["config", "set", "encoder", name]);
        Self { sandbox, hub, name }
    }

    #[track_caller]
    fn get(&self) -> String {
        let printed = self.sandbox.run(&self.sandbox.home(), &["model", "get"]);
        assert!(self.is_ready());
        printed
    }

    #[track_caller]
    fn fail(&self) -> String {
        let printed = self.sandbox.refuse(&self.sandbox.home(), &["model", "get"]);
        assert!(!self.is_ready() && !self.folder("").exists());
        printed
    }

    fn is_ready(&self) -> bool {
        self.sandbox.json(&self.sandbox.home(), &["status"])["encoder"] == self.name
    }

    fn folder(&self, suffix: &str) -> PathBuf {
        self.sandbox.data().join("models").join(self.name.replace('/', "--") + suffix)
    }

    fn terminal(&self, args: &[&str]) -> Terminal {
        Terminal::start(
            self.sandbox.command(self.sandbox.binary(), &self.sandbox.home()).args(args),
        )
    }
}

#[test]
fn a_model_is_downloaded_once_with_a_progress_bar_and_again_when_damaged() {
    let scene = Scene::new(DEFAULT, &[]);
    assert_holds!(scene.terminal(&["model", "get"]).finish(), "/86.66 MiB", "Downloaded to");
    assert!(!scene.folder("~partial").exists());
    let requests = scene.hub.state().requests;
    assert_holds!(scene.get(), "Ready in");
    assert_eq!(scene.hub.state().requests, requests);

    fs::write(scene.folder("").join(WEIGHTS), "half a file").unwrap();
    assert!(!scene.is_ready());
    assert_holds!(scene.get(), "Downloaded to");
}

#[test]
fn a_cut_download_goes_on_from_where_it_was_in_this_run_or_the_next() {
    let scene = Scene::new(OTHER, &[CutAfter(MEGABYTE), CutAfter(1), CutAfter(1), CutAfter(1)]);
    assert_holds!(scene.fail(), "model.safetensors broke off", "run the command again");
    scene.get();
    assert_eq!(
        scene.hub.state().starts,
        [0, MEGABYTE - 1, MEGABYTE - 1, MEGABYTE - 1, MEGABYTE - 1]
    );
}

#[test]
fn it_starts_over_when_the_part_that_it_has_cannot_be_used() {
    let scene = Scene::new(OTHER, &[CutAfter(MEGABYTE), IgnoreRange]);
    scene.get();
    assert_eq!(scene.hub.state().starts, [0, MEGABYTE - 1]);

    // A part of another file, one that is too long, and one that no checksum could vouch for.
    for (length, has_checksum) in [(MEGABYTE, true), (100 * MEGABYTE, true), (MEGABYTE, false)] {
        let scene = Scene::new(OTHER, &[]);
        scene.hub.state().checksum.take_if(|_| !has_checksum);
        scene.sandbox.write(scene.folder("~partial").join(WEIGHTS), vec![7; length]);
        scene.get();
        assert_eq!(scene.hub.state().starts, [length - 1, 0]);
    }
}

#[test]
fn weights_that_fail_their_checksum_are_deleted() {
    for name in [OTHER, DEFAULT] {
        let scene = Scene::new(name, &[FlipByte]);
        // The default model's checksum is not the hub's to give.
        scene.hub.state().checksum.take_if(|_| name == DEFAULT);
        assert_holds!(scene.fail(), "model.safetensors from 127.0.0.1 fails its checksum");
        assert!(files_under(&scene.sandbox.data()).iter().all(|file| !file.ends_with(WEIGHTS)));
    }
}

#[test]
fn a_refusal_names_its_cause_and_the_next_step() {
    let mut scene = Scene::new(OTHER, &[Status(503), Status(401), Status(404)]);
    assert_holds!(scene.fail(), "503", "try again later");
    assert_holds!(scene.fail(), "401", "private");
    assert_holds!(scene.fail(), "it has no model.safetensors");
    let get = |name| scene.sandbox.refuse(&scene.sandbox.home(), &["model", "get", name]);
    assert_holds!(get("example/missing"), "has no such model", "check the name");
    let requests = scene.hub.state().requests;
    for name in ["", "a/../../b", "a/b/c", "a b", "a/b?c", "off"] {
        assert_holds!(get(name), "not a model's name");
    }
    assert_eq!(scene.hub.state().requests, requests);

    scene.sandbox.variables.push(("HF_ENDPOINT", "hub.example.test".into()));
    assert_holds!(scene.fail(), "HF_ENDPOINT must start with");
}

#[test]
fn a_model_that_cannot_be_run_is_refused_before_its_weights_if_that_can_be_known() {
    let scene = Scene::new(OTHER, &[]);
    let config = String::from_utf8(scene.hub.state().files["config.json"].to_vec()).unwrap();
    let change = |from, to| {
        scene
            .hub
            .state()
            .files
            .insert("config.json".into(), config.replace(from, to).into_bytes().into())
    };
    change("\"bert\"", "\"mpnet\"");
    assert_holds!(scene.fail(), "mpnet", "fastembed");
    assert!(scene.hub.state().starts.is_empty() && !scene.folder("~partial").exists());
    change("1536", "1024");
    assert_holds!(scene.fail(), "has the shape", "choose another");
}

#[test]
fn a_proxy_and_ones_own_certificate_authority_are_honoured() {
    let mut scene = Scene::new(DEFAULT, &[]);
    let certificate =
        scene.sandbox.write("own.pem", scene.hub.server.become_proxy_for("hub.example.test"));
    scene.sandbox.variables.push(("HF_ENDPOINT", "https://hub.example.test".into()));
    scene.sandbox.variables.push(("HTTPS_PROXY", scene.hub.server.url().into()));
    assert_holds!(scene.fail(), "could not reach hub.example.test", "SSL_CERT_FILE");
    scene.sandbox.variables.push(("SSL_CERT_FILE", certificate));
    scene.get();
}

#[test]
fn two_downloads_at_once_fetch_the_model_once() {
    let Scene { sandbox, hub, .. } = Scene::new(DEFAULT, &[]);
    let get =
        |()| start(sandbox.command(sandbox.binary(), &sandbox.home()).args(["model", "get"]), "");
    for child in [(); 2].map(get) {
        succeed(child.wait_with_output().unwrap());
    }
    assert_eq!(hub.state().starts, [0]);
}

#[test]
fn getting_another_model_does_not_switch_to_it() {
    let Scene { sandbox, hub: _hub, .. } = Scene::new(OTHER, &[]);
    sandbox.run(&sandbox.home(), &["config", "unset", "encoder"]);
    let output = sandbox.crosslore(&sandbox.home(), &["model", "get", OTHER]);
    assert_holds!(String::from_utf8_lossy(&output.stderr), "config set encoder example/small");
    assert_holds!(sandbox.run(&sandbox.home(), &["status"]), "by words only");
}

#[test]
fn install_offers_the_model_only_on_a_terminal_and_outlives_a_failure() {
    let scene = Scene::new(DEFAULT, &[Status(500)]);
    let (sandbox, install) = (&scene.sandbox, ["install", "opencode"]);
    let output = sandbox.crosslore(&sandbox.home(), &install);
    assert_holds!(String::from_utf8_lossy(&output.stderr), "run `crosslore model get`");
    let answer = |keys: Option<&str>| {
        sandbox.run(&sandbox.home(), &["uninstall"]);
        let mut terminal = scene.terminal(&install);
        keys.inspect(|keys| terminal.answer("(91 MB)? [Y/n] ", keys));
        terminal.finish()
    };
    assert_holds!(answer(Some("n\n")), "run `crosslore model get`");
    assert_eq!(scene.hub.state().requests, 0);
    assert_holds!(answer(Some("y\n")), "answered 500", "run `crosslore model get`");
    assert_holds!(answer(Some("\n")), "Downloaded to");
    assert_lacks!(answer(None), "Download", "model get");
}

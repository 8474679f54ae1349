//! Real models, which `crosslore model get` fetches once into the build folder.

use std::collections::BTreeMap;
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs};

use super::{Sandbox, files_under};

pub const DEFAULT: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// What this machine needs to reach the hub, or to run a model.
const PASSED_ON: [&str; 8] = [
    "ALL_PROXY",
    "HF_ENDPOINT",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "NO_PROXY",
    "ORT_DYLIB_PATH",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
];

/// A failure is kept too, so that every test reports it and the hub is asked only once.
static FETCHED: Mutex<BTreeMap<String, Result<PathBuf, String>>> = Mutex::new(BTreeMap::new());

impl Sandbox {
    /// Gives it the default model.
    pub fn with_encoder(self) -> Self {
        self.link_model(DEFAULT);
        self
    }

    /// As if `model get` had run. Its files are links to the shared copy: use [`overwrite`].
    pub fn link_model(&self, name: &str) -> PathBuf {
        let shared = fetched(name);
        let folder = self.data().join("models").join(shared.file_name().unwrap());
        for file in files_under(&shared) {
            let link = folder.join(file.strip_prefix(&shared).unwrap());
            fs::DirBuilder::new()
                .mode(0o700)
                .recursive(true)
                .create(link.parent().unwrap())
                .unwrap();
            if file.ends_with(".checked") {
                fs::copy(file, link).unwrap();
            } else {
                symlink(file, link).unwrap();
            }
        }
        folder
    }
}

/// Replaces a link to the shared copy, and leaves that copy alone.
pub fn overwrite(file: &Path, content: impl AsRef<[u8]>) {
    fs::remove_file(file).unwrap();
    fs::write(file, content).unwrap();
}

/// The shared copy's folder. The command takes a lock, and mends a copy that is damaged.
pub fn fetched(name: &str) -> PathBuf {
    let outcome = FETCHED.lock().unwrap().entry(name.into()).or_insert_with(|| fetch(name)).clone();
    outcome
        .unwrap_or_else(|error| panic!("this test needs {name} from the Hugging Face hub: {error}"))
}

fn fetch(name: &str) -> Result<PathBuf, String> {
    let sandbox = Sandbox::new();
    let is_passed_on = |key: &str| PASSED_ON.iter().any(|it| it.eq_ignore_ascii_case(key));
    let output = sandbox
        .command(sandbox.binary(), &sandbox.home())
        .envs(env::vars_os().filter(|(key, _)| key.to_str().is_some_and(is_passed_on)))
        .env("CROSSLORE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("encoders"))
        .args(["model", "get", name])
        .output()
        .map_err(|error| error.to_string())?;
    let printed = String::from_utf8_lossy(&output.stdout);
    let folder = printed.find('/').map(|start| printed[start..].trim_end().into());
    folder.ok_or_else(|| String::from_utf8_lossy(&output.stderr).into())
}

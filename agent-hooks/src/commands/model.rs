use std::path::Path;

use anyhow::{Context, Result};

use crate::config::Config;
use crate::encoder::{self, Cause, Choice};
use crate::home::Home;
use crate::terminal::{ask, describe, hint, is_attended, say};
use crate::worker;

#[derive(clap::Subcommand)]
pub enum Action {
    /// Download a model, or mend a damaged one
    #[command(
        after_help = "HF_ENDPOINT names a mirror. HTTPS_PROXY and SSL_CERT_FILE are honoured."
    )]
    Get {
        /// Its name on the Hugging Face hub, or fastembed:NAME [default: the `encoder` setting, or
        /// sentence-transformers/all-MiniLM-L6-v2]
        name: Option<String>,
    },
}

pub fn run(home: &Home, Action::Get { name }: Action) -> Result<()> {
    let config = Config::load(home);
    let choice = match name {
        Some(name) if name.starts_with('.') && Path::new(&name).is_dir() => {
            Choice::Folder(Path::new(&name).canonicalize()?)
        }
        Some(name) => Choice::parse(&name).filter(|choice| *choice != Choice::Off).context(
            "that is not a model's name; give one such as intfloat/e5-small-v2, or leave it out for the default",
        )?,
        None => Some(Choice::of(&config)).filter(|choice| *choice != Choice::Off).unwrap_or_default(),
    };
    get(home, &config, choice)
}

fn get(home: &Home, config: &Config, choice: Choice) -> Result<()> {
    let download = encoder::download(home, config, choice.clone())?;
    let state = if download.is_new { "Downloaded to" } else { "Ready in" };
    say!("{state} {}", download.folder.display());
    if choice != Choice::of(config) {
        let name = choice.to_string();
        hint!(
            "To search with it, run `crosslore config set encoder {}`.",
            shlex::try_quote(&name)?
        );
    } else if download.is_new {
        hint!(
            "Search now goes by meaning too. What is already stored is embedded in the background."
        );
        worker::wake(home)?;
    }
    Ok(())
}

/// Offers the download on a terminal. Its failure is not the installation's.
pub fn offer(home: &Home) -> Result<()> {
    let config = Config::load(home);
    let is_wanted = |cause| matches!(cause, Cause::NotDownloaded | Cause::Damaged);
    if !encoder::open(home, &config).is_err_and(|absent| is_wanted(absent.cause)) {
        return Ok(());
    }
    let choice = Choice::of(&config);
    let size = if choice == Choice::default() { " (91 MB)" } else { "" };
    if is_attended() {
        hint!(
            "\nA small model that runs on this machine lets search go by meaning as well as by words."
        );
        if ask(&format!("Download {choice}{size}?"), true)? {
            match get(home, &config, choice) {
                Ok(()) => return Ok(()),
                Err(error) => hint!("crosslore: {}", describe(&error)),
            }
        }
    }
    hint!("To search by meaning as well as by words, run `crosslore model get`{size}.");
    Ok(())
}

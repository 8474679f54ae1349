//! Gathers an encoder in a folder beside its own, which is renamed once the encoder is whole.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use crosslore_memory::{create_private_folder, private_file};

use super::hub::Repository;
use super::local::Local;
use super::{Cause, Choice, checksums, try_out};
use crate::config::Config;
use crate::home::Home;
use crate::terminal::{hint, progress};

pub struct Download {
    pub folder: PathBuf,
    /// False if a sound copy was there already.
    pub is_new: bool,
}

pub fn download(home: &Home, config: &Config, choice: Choice) -> Result<Download> {
    let local = Local::find(home, choice)?;
    let _lock = local.repository().map(|_| lock(&local.folder)).transpose()?;
    let state = local.verify().and_then(|()| try_out(&local, config));
    let name = match (state, local.repository()) {
        (Err(absent), Some(name)) if absent.cause != Cause::Unusable => name,
        (state, _) => {
            return Ok(state.map(|()| Download { folder: local.folder.clone(), is_new: false })?);
        }
    };

    let mut partial = local.folder.clone().into_os_string();
    partial.push("~partial");
    let partial = Path::new(&partial);
    gather(&local, name, partial).with_context(|| format!("could not download {name}"))?;
    let replace = || {
        if local.folder.exists() {
            fs::remove_dir_all(&local.folder)?;
        }
        fs::rename(partial, &local.folder)
    };
    replace().with_context(|| format!("could not write {}", local.folder.display()))?;
    match try_out(&local, config) {
        Err(absent) if absent.cause == Cause::Damaged => {
            fs::remove_dir_all(&local.folder)?;
            bail!("{}, as the hub has it; choose another", absent.what)
        }
        state => Ok(state.map(|()| Download { folder: local.folder, is_new: true })?),
    }
}

/// One download at a time, since two of one encoder would write the same files.
fn lock(folder: &Path) -> Result<File> {
    let models = folder.parent().unwrap_or(folder);
    let lock = || {
        create_private_folder(models)?;
        let file = private_file().truncate(false).open(models.join(".lock"))?;
        if file.try_lock().is_err() {
            hint!("Waiting for another download to finish.");
            file.lock()?;
        }
        std::io::Result::Ok(file)
    };
    lock().with_context(|| format!("could not write to {}", models.display()))
}

fn gather(local: &Local, name: &str, folder: &Path) -> Result<()> {
    let mut files = local.files();
    let weights = files.pop().context("the model has no files")?;
    let repository = Repository::find(name, files[0])?;
    let fetch = |file: &str| repository.fetch(file, &folder.join(file), &progress::of_bytes(file)?);
    let refuse = |error: anyhow::Error| {
        let _ = fs::remove_dir_all(folder);
        bail!("{error:#}; choose another model, or an ONNX copy of it as fastembed:OWNER/NAME")
    };

    let mut sums = Vec::new();
    for file in files {
        sums.extend(fetch(file)?.map(|sum| (file, sum)));
    }
    local.check_support(folder).or_else(refuse)?;
    match fetch(weights)? {
        Some(sum) => sums.push((weights, sum)),
        None => refuse(anyhow::anyhow!("it has no {weights}"))?,
    }
    checksums::write(folder, &sums)
}

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use crosslore_memory::{Fault, Pace, Store, create_private_folder, find_secret, private_file};
use jiff::Timestamp;
use tempfile::{NamedTempFile, TempDir, TempPath};

use crate::home::Home;
use crate::terminal::{ask, hint, is_attended, say};

/// What else in the data folder cannot be made again. Keys and models are left out.
const ENCLOSED: [&str; 3] = [SETTINGS, "rules.md", "rules-removed.md"];
const FOLDER: &str = "backups";
const SETTINGS: &str = "config.toml";

#[derive(clap::Args)]
#[command(
    after_help = "A backup keeps what you forget later. To merge two stores, use `export` and `import`."
)]
pub struct Arguments {
    /// A new file, or a folder to put it in [default: backups/ in the data folder]
    path: Option<PathBuf>,
    /// Put this backup in the store's place, after backing the store up
    #[arg(long, value_name = "FILE", conflicts_with = "path")]
    restore: Option<PathBuf>,
    /// Do not ask first
    #[arg(long, short, requires = "restore")]
    yes: bool,
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let Some(backup) = arguments.restore else {
        say!("{}", back_up(home, arguments.path.as_deref())?.display());
        hint!("It keeps what you forget later. `crosslore backup --restore FILE` puts it back.");
        return Ok(());
    };
    let question = "Replace all of the memory, of every project, with this backup?";
    if is_attended() && !arguments.yes && !ask(question, false)? {
        return Ok(());
    }
    restore(home, &backup).with_context(|| format!("could not restore {}", backup.display()))?;
    say!("Restored {}.", backup.display());
    hint!(
        "What you forgot after it was made is back. `crosslore install --all` spreads its rules."
    );
    Ok(())
}

/// For after something was forgotten.
pub fn warn_of_backups(home: &Home) {
    let folder = home.folder().join(FOLDER);
    if folder.read_dir().is_ok_and(|mut backups| backups.next().is_some()) {
        hint!("The backups in {} may still hold it.", folder.display());
    }
}

fn back_up(home: &Home, path: Option<&Path>) -> Result<PathBuf> {
    let store = home.store()?;
    let file = destination(home, path)?;
    let write = || -> Result<_> {
        let folder =
            file.parent().filter(|folder| folder.is_dir()).context("its folder does not exist")?;
        let workshop = TempDir::with_prefix_in(".crosslore-", folder)?;
        store.back_up(workshop.path(), &enclosures(home)?)?;
        Ok(TempPath::try_from_path(Store::file(workshop.path()))?.persist_noclobber(&file)?)
    };
    write().with_context(|| format!("no backup was written to {}", file.display())).map(|()| file)
}

fn destination(home: &Home, path: Option<&Path>) -> Result<PathBuf> {
    match path {
        Some(file)
            if !file.is_dir() && !file.to_string_lossy().ends_with(std::path::is_separator) =>
        {
            ensure!(
                !is_taken(file),
                "{} exists, and is left as it is; name a new file",
                file.display()
            );
            Ok(std::path::absolute(file)?)
        }
        Some(folder) => new_name(&std::path::absolute(folder)?, "db"),
        None => new_name(&home.folder().join(FOLDER), "db"),
    }
}

fn is_taken(file: &Path) -> bool {
    file.symlink_metadata().is_ok()
}

fn new_name(folder: &Path, extension: &str) -> Result<PathBuf> {
    create_private_folder(folder)
        .with_context(|| format!("could not create {}", folder.display()))?;
    let time = Timestamp::now().strftime("%Y-%m-%dT%H%M%SZ").to_string();
    let endings = [String::new()].into_iter().chain((2..).map(|number| format!("-{number}")));
    let mut files =
        endings.map(|ending| folder.join(format!("crosslore-{time}{ending}.{extension}")));
    files.find(|file| !is_taken(file)).context("no name is free")
}

fn enclosures(home: &Home) -> Result<Vec<(String, Vec<u8>)>> {
    let mut files = Vec::new();
    for name in ENCLOSED {
        let mut bytes = match fs::read(home.folder().join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            bytes => bytes.with_context(|| format!("could not read {name}"))?,
        };
        if name == SETTINGS {
            // A key does not belong there, but may have been typed there.
            let is_key = |line: &str| {
                find_secret(line).is_some()
                    || line.split('=').next().is_some_and(|name| name.trim().ends_with("key"))
            };
            let lines = bytes.split_inclusive(|&byte| byte == b'\n');
            bytes = lines
                .filter(|line| !is_key(&String::from_utf8_lossy(line)))
                .flatten()
                .copied()
                .collect();
        }
        files.push((name.into(), bytes));
    }
    Ok(files)
}

fn restore(home: &Home, backup: &Path) -> Result<()> {
    create_private_folder(home.folder())?;
    // SQLite would leave files beside the backup itself.
    let workshop = TempDir::with_prefix_in(".restore-", home.folder())?;
    io::copy(&mut File::open(backup)?, &mut private_file().open(Store::file(workshop.path()))?)?;
    ensure!(
        Store::is_in(workshop.path()),
        "it is no backup, or is damaged; for an export, run `crosslore import`"
    );
    let copy = Store::open(workshop.path(), Pace::Command, Timestamp::now)?;
    let files = copy.unpack()?;
    keep_the_old_store(home)?;
    home.store()?.replace_with(&copy)?;
    for (name, bytes) in files.iter().filter(|file| ENCLOSED.contains(&&*file.0)) {
        let mut file = NamedTempFile::new_in(workshop.path())?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(home.folder().join(name))?;
    }
    Ok(())
}

/// A damaged one cannot be backed up, so its files are copied, and make room.
fn keep_the_old_store(home: &Home) -> Result<()> {
    let is_new = !Store::file(home.folder()).exists() && enclosures(home)?.is_empty();
    if !is_sound(home)? {
        hint!("The damaged store is kept in {}.", keep_damaged(home)?.display());
        Store::discard(home.folder())?;
    } else if !is_new {
        hint!("The store as it was is kept in {}.", back_up(home, None)?.display());
    }
    Ok(())
}

/// Fails if the store is out of reach for another cause than damage.
pub fn is_sound(home: &Home) -> Result<bool> {
    match home.store().and_then(|store| store.verify()) {
        Err(error) if Fault::of(&error) == Some(Fault::Damaged) => Ok(false),
        integrity => Ok(integrity?.faults.is_empty()),
    }
}

/// Copies its files as they are into a new folder among the backups.
pub fn keep_damaged(home: &Home) -> Result<PathBuf> {
    let workshop = TempDir::with_prefix_in(".damaged-", home.folder())?;
    let files = |folder: &Path| {
        Store::file_and_logs(folder).into_iter().chain(ENCLOSED.map(|name| folder.join(name)))
    };
    for (from, to) in files(home.folder()).zip(files(workshop.path())) {
        if from.exists() {
            let mut copy = private_file().open(to)?;
            io::copy(&mut File::open(from)?, &mut copy)?;
            copy.sync_all()?;
        }
    }
    let aside = new_name(&home.folder().join(FOLDER), "damaged")?;
    fs::rename(workshop.path(), &aside)?;
    Ok(aside)
}

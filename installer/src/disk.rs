//! Reads and atomically replaces files, through their symbolic links and with their modes.

use std::fs::{self, DirBuilder};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use tempfile::NamedTempFile;

/// Claude Code's state file, the largest by far, can grow to tens of megabytes.
const MAX_MIB: u64 = 256;
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// `None` if there is no such file.
pub(crate) fn read(path: &Path) -> Result<Option<String>> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        other => other?,
    };
    ensure!(metadata.is_file(), "it is not a regular file");
    ensure!(metadata.len() <= MAX_MIB << 20, "it is larger than {MAX_MIB} MiB");
    String::from_utf8(fs::read(path)?).map(Some).map_err(|_| anyhow!("it is not saved as UTF-8"))
}

/// The file that `path` leads to, which need not exist.
pub(crate) fn destination(path: &Path) -> Result<PathBuf> {
    let mut file = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(link) = fs::read_link(&file) else { return Ok(file) };
        file.pop();
        file.push(link);
    }
    bail!("{} is a loop of symbolic links", path.display())
}

/// The same for every way to one file, which need not exist.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let file = destination(path).unwrap_or_else(|_| path.into());
    let resolve = |above: &Path| Some((above.canonicalize().ok()?, file.strip_prefix(above).ok()?));
    let resolved = file.ancestors().find_map(resolve);
    resolved.map_or(file.clone(), |(above, rest)| above.iter().chain(rest).collect())
}

/// Creates the folders above `file`, for the user alone, and adds the new ones to `created`.
pub(crate) fn create_folders(file: &Path, created: &mut Vec<PathBuf>) -> Result<()> {
    let missing: Vec<_> = file.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
    let mut builder = DirBuilder::new();
    builder.recursive(true);
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    for folder in missing.into_iter().rev() {
        builder.create(folder).with_context(|| format!("could not create {}", folder.display()))?;
        created.push(folder.into());
    }
    Ok(())
}

/// Whether others than its owner may open it.
pub(crate) fn is_shared(file: &Path) -> bool {
    #[cfg(unix)]
    let is_shared = |metadata| std::os::unix::fs::MetadataExt::mode(&metadata) & 0o077 != 0;
    #[cfg(not(unix))]
    let is_shared = |_| false;
    fs::metadata(file).is_ok_and(is_shared)
}

/// A file's next content, written beside it.
pub(crate) struct Staged {
    temporary: NamedTempFile,
    file: PathBuf,
}

impl Staged {
    /// A new file is for the user alone; an existing one keeps its owner and, unless the text
    /// `is_secret`, its mode.
    pub(crate) fn new(file: &Path, text: &str, is_secret: bool) -> Result<Self> {
        let write = || -> std::io::Result<_> {
            let mut temporary =
                NamedTempFile::with_prefix_in(".crosslore-", file.parent().unwrap_or(file))?;
            temporary.write_all(text.as_bytes())?;
            if let Ok(old) = fs::metadata(file) {
                #[cfg(unix)]
                {
                    use std::os::unix::fs::{MetadataExt, fchown};
                    // Only root may give a file away, and others rarely need to.
                    fchown(temporary.as_file(), Some(old.uid()), Some(old.gid())).ok();
                }
                if !is_secret {
                    temporary.as_file().set_permissions(old.permissions())?;
                }
            }
            temporary.as_file().sync_all()?;
            Ok(temporary)
        };
        Ok(Self { temporary: write().with_context(|| cannot_write(file))?, file: file.into() })
    }

    pub(crate) fn commit(self) -> Result<()> {
        self.temporary.persist(&self.file).with_context(|| cannot_write(&self.file))?;
        Ok(())
    }
}

fn cannot_write(file: &Path) -> String {
    format!("could not write {}; check that its folder is writable", file.display())
}

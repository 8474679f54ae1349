//! One file, on disk or in a zip.

use std::cell::{Cell, OnceCell};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};
use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use jiff::Timestamp;
use tempfile::TempDir;

use super::archive::Member;
use crate::{json, jsonl, private};

const HEAD_BYTES: u64 = 256 << 10;

#[derive(Clone)]
pub struct Entry {
    storage: Storage,
    /// For a member of a zip: the zip's own, and then the member's.
    path: PathBuf,
    location: String,
    size: u64,
    modified: Timestamp,
    head: OnceCell<String>,
    consumed: Rc<Cell<u64>>,
}

#[derive(Clone)]
enum Storage {
    Disk,
    Zip(Member),
}

/// A path that another library or program can open. A copy vanishes with it.
pub struct OnDisk {
    pub path: PathBuf,
    _copy: Option<TempDir>,
}

impl Entry {
    pub(crate) fn on_disk(path: &Path) -> io::Result<Self> {
        let metadata = path.metadata()?;
        Ok(Self::new(Storage::Disk, path.into(), metadata.len(), jsonl::modified(&metadata)))
    }

    pub(super) fn in_zip(member: Member, path: PathBuf, size: u64, modified: Timestamp) -> Self {
        Self::new(Storage::Zip(member), path, size, modified)
    }

    fn new(storage: Storage, path: PathBuf, size: u64, modified: Timestamp) -> Self {
        let location = path.to_string_lossy().replace(char::is_control, " ");
        Self {
            storage,
            path,
            location,
            size,
            modified,
            head: OnceCell::new(),
            consumed: Rc::default(),
        }
    }

    /// In a zip it goes on from the zip's own, as in `/home/dev/export.zip/chats/a.json`.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The path, fit to show.
    pub fn location(&self) -> &str {
        &self.location
    }

    /// The file's own name, in lower case.
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    /// Unpacked.
    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn modified(&self) -> Timestamp {
        self.modified
    }

    /// How many of its bytes the latest reading has come to.
    pub fn consumed(&self) -> u64 {
        self.consumed.get()
    }

    /// For a reader that does its work after it has read all. `share` is from 0 to 1.
    pub(super) fn set_progress(&self, share: f64) {
        self.consumed.set((self.size as f64 * share) as u64);
    }

    pub fn is_in_zip(&self) -> bool {
        matches!(self.storage, Storage::Zip(_))
    }

    /// The first 256 KiB, as [`Self::with_text`] gives them. Empty if they cannot be read.
    pub fn head(&self) -> &str {
        self.head.get_or_init(|| {
            let mut bytes = Vec::new();
            let _ = self.with_text(|text| Ok(text.take(HEAD_BYTES).read_to_end(&mut bytes)?));
            json::decode(&bytes).into_owned()
        })
    }

    pub(crate) fn without_head(&self) -> Self {
        Self { head: OnceCell::new(), consumed: Rc::default(), ..self.clone() }
    }

    /// The file at `relative` from this one's folder, unless it is missing or private.
    pub fn neighbour(&self, relative: impl AsRef<Path>) -> Option<Self> {
        let entry = match &self.storage {
            Storage::Disk => {
                let path = self.path.parent()?.join(relative);
                path.is_file().then(|| Self::on_disk(&path).ok())??
            }
            Storage::Zip(member) => member.neighbour(relative.as_ref())?,
        };
        (!private::is_private(&entry.path)).then_some(entry)
    }

    /// Whether the folder at `relative` from this one's has a file whose name `fits`.
    pub(super) fn has_file_in(&self, relative: &Path, fits: fn(&str) -> bool) -> bool {
        let fits = |path: &Path| path.file_name().is_some_and(|it| fits(&it.to_string_lossy()));
        match &self.storage {
            Storage::Disk => {
                let files = self.path.with_file_name("").join(relative).read_dir();
                files.into_iter().flatten().flatten().any(|file| fits(&file.path()))
            }
            Storage::Zip(member) => member.all_under(relative).any(|path| fits(path)),
        }
    }

    /// Whether there is a file or a folder at `relative` from this one's folder.
    pub(super) fn is_beside(&self, relative: impl AsRef<Path>) -> bool {
        match &self.storage {
            Storage::Disk => {
                self.path.parent().is_some_and(|folder| folder.join(relative).exists())
            }
            Storage::Zip(member) => member.first_under(relative.as_ref()).is_some(),
        }
    }

    pub fn with_bytes<T>(&self, read: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
        self.consumed.set(0);
        let counted = |bytes: &mut dyn Read| read(&mut Counted { bytes, consumed: &self.consumed });
        match &self.storage {
            Storage::Disk => counted(&mut File::open(&self.path)?),
            Storage::Zip(member) => member.with_bytes(counted),
        }
    }

    /// Without a byte order mark, and in UTF-8 if it was in UTF-16. Other bytes pass as they are.
    pub fn with_text<T>(&self, read: impl FnOnce(&mut dyn BufRead) -> Result<T>) -> Result<T> {
        self.with_bytes(|bytes| {
            let mut start = Vec::new();
            bytes.take(4).read_to_end(&mut start)?;
            let unmarked = match start[..] {
                [1..128, 0, 1..128, 0] => Some(UTF_16LE),
                [0, 1..128, 0, 1..128] => Some(UTF_16BE),
                _ => None,
            };
            let text = DecodeReaderBytesBuilder::new()
                .encoding(unmarked)
                .utf8_passthru(true)
                .strip_bom(true)
                .build(start.chain(bytes));
            read(&mut BufReader::with_capacity(64 << 10, text))
        })
    }

    /// All of it, with `\n` for line ends.
    pub fn text(&self, max_mib: u64) -> Result<String> {
        self.check_size(max_mib)?;
        let mut bytes = Vec::new();
        self.with_text(|text| Ok(text.read_to_end(&mut bytes)?))?;
        Ok(json::decode(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
    }

    pub fn bytes(&self, max_mib: u64) -> Result<Vec<u8>> {
        self.check_size(max_mib)?;
        let mut all = Vec::new();
        self.with_bytes(|bytes| Ok(bytes.read_to_end(&mut all)?)).map(|_| all)
    }

    /// A member of a zip is copied to a private folder, along with its write-ahead log.
    pub fn to_disk(&self) -> Result<OnDisk> {
        let (Storage::Zip(_), Some(name)) = (&self.storage, self.path.file_name()) else {
            return Ok(OnDisk { path: self.path.clone(), _copy: None });
        };
        let folder = TempDir::new()?;
        let log = self.neighbour(format!("{}-wal", name.to_string_lossy()));
        for entry in [self].into_iter().chain(&log) {
            let mut copy =
                File::create(folder.path().join(entry.path.file_name().unwrap_or(name)))?;
            entry.with_bytes(|bytes| Ok(io::copy(bytes, &mut copy)?))?;
        }
        Ok(OnDisk { path: folder.path().join(name), _copy: Some(folder) })
    }

    pub(super) fn check_size(&self, max_mib: u64) -> Result<()> {
        ensure!(
            self.size <= max_mib << 20,
            "it is over {max_mib} MiB, the limit for this format; split it"
        );
        Ok(())
    }
}

struct Counted<'a> {
    bytes: &'a mut dyn Read,
    consumed: &'a Cell<u64>,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.consumed.set(self.consumed.get() + count as u64);
        Ok(count)
    }
}

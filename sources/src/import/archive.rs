//! Zips, and zips in zips. Members are read where they lie; only an inner zip is copied, to a file
//! that has no name.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use zip::ZipArchive;

use super::Entry;
use super::chats::is_side_file;
use crate::private::is_private;

const DAMAGED: &str = "the zip is damaged; download it again";
const MAX_DEPTH: usize = 4;
const MAX_MEMBERS: usize = 200_000;
const MAX_UNPACKED_GIB: u64 = 64;
/// Chats pack to a tenth or so. A large zip that packs far better is a bomb.
const MAX_RATIO: u64 = 200;
const ANY_RATIO_GIB: u64 = 1;

#[derive(Clone)]
pub(super) struct Member {
    archive: Rc<Archive>,
    index: usize,
}

struct Archive {
    zip: ZipArchive<Shared>,
    path: PathBuf,
    /// The path inside, the unpacked size and the time of each member, by its index.
    members: Vec<(PathBuf, u64, Timestamp)>,
    /// The indexes, in the order of the paths.
    sorted: Vec<usize>,
}

/// What is left of the limits, for one zip with all that it holds.
struct Room {
    members: usize,
    bytes: u64,
}

/// Nothing if `entry` is no zip. Otherwise its files and those of the zips in it, or why one of
/// those could not be opened.
pub(crate) fn unpack(entry: &Entry) -> Option<Vec<Result<Entry>>> {
    let bytes = entry.size().saturating_mul(MAX_RATIO);
    let bytes = bytes.clamp(ANY_RATIO_GIB << 30, MAX_UNPACKED_GIB << 30);
    let mut room = Room { members: MAX_MEMBERS, bytes };
    is_zip(entry).then(|| files(entry, 1, &mut room))
}

/// Office files, jars and the like are zips too, but hold nothing to import.
fn is_zip(entry: &Entry) -> bool {
    let name = entry.name();
    let is_package =
        [".docx", ".xlsx", ".pptx", ".odt", ".ods", ".epub", ".jar", ".apk", ".whl", ".dat"];
    let mut start = [0; 4];
    !is_package.iter().any(|end| name.ends_with(end))
        && entry.with_bytes(|bytes| Ok(bytes.read_exact(&mut start)?)).is_ok()
        && matches!(&start, b"PK\x03\x04" | b"PK\x05\x06")
}

fn files(zip: &Entry, depth: usize, room: &mut Room) -> Vec<Result<Entry>> {
    let archive = match Archive::open(zip, depth, room).with_context(|| zip.location().to_owned()) {
        Ok(archive) => Rc::new(archive),
        Err(error) => return vec![Err(error)],
    };
    let entries =
        archive.sorted.iter().map(|&index| Member { archive: archive.clone(), index }.entry());
    let mut all = Vec::new();
    for entry in entries.filter(|entry| !is_private(entry.path())) {
        match !is_side_file(&entry) && is_zip(&entry) {
            true => all.extend(files(&entry, depth + 1, room)),
            false => all.push(Ok(entry.without_head())),
        }
    }
    all
}

impl Archive {
    fn open(entry: &Entry, depth: usize, room: &mut Room) -> Result<Self> {
        ensure!(
            depth <= MAX_DEPTH,
            "zips are nested more than {MAX_DEPTH} deep; unpack it and import what it holds"
        );
        let file = if entry.is_in_zip() {
            let mut copy = tempfile::tempfile()?;
            let copied = entry.with_bytes(|bytes| Ok(io::copy(bytes, &mut copy)?));
            copied.context("it could not be unpacked to a temporary file; unpack it yourself")?;
            copy
        } else {
            File::open(entry.path())?
        };
        let file =
            Shared { length: file.metadata()?.len(), file: Rc::new(file.into()), position: 0 };
        // A zip that has lost its end may pass for the zip that is stored inside it.
        let mut zip = ZipArchive::new(file)
            .ok()
            .filter(|zip| zip.offset() == 0)
            .context("the zip is cut off or damaged; download it again")?;
        room.members = room.members.checked_sub(zip.len()).with_context(|| {
            format!("it holds more than {MAX_MEMBERS} files; unpack it and import the part that you want")
        })?;
        let (mut members, mut sorted) = (Vec::new(), Vec::new());
        for index in 0..zip.len() {
            let member = zip.by_index_raw(index).context(DAMAGED)?;
            ensure!(!member.encrypted(), "it has a password; unpack it yourself and import that");
            let (path, size) = (member.mangled_name()?, member.size());
            room.bytes = room.bytes.checked_sub(size).with_context(|| {
                format!(
                    "it would unpack to over {MAX_UNPACKED_GIB} GiB, or to over {ANY_RATIO_GIB} GiB and \
                     {MAX_RATIO} times its size; if you trust it, unpack it yourself and import that"
                )
            })?;
            // Finder puts a second, empty file beside each.
            sorted.extend((member.is_file() && !path.starts_with("__MACOSX")).then_some(index));
            members.push((
                path,
                size,
                member.last_modified().and_then(time).unwrap_or(entry.modified()),
            ));
        }
        sorted.sort_by(|&a, &b| members[a].0.cmp(&members[b].0));
        Ok(Self { zip, path: entry.path().into(), members, sorted })
    }
}

fn time(at: zip::DateTime) -> Option<Timestamp> {
    let [month, day, hour, minute, second] =
        [at.month(), at.day(), at.hour(), at.minute(), at.second()].map(|part| part as i8);
    let at = DateTime::new(at.year() as i16, month, day, hour, minute, second, 0).ok()?;
    // 1980 stands for no date.
    Offset::UTC.to_timestamp(at).ok().filter(|_| at.year() > 1980)
}

impl Member {
    fn entry(self) -> Entry {
        let (inside, size, modified) = self.archive.members[self.index].clone();
        let path = self.archive.path.join(inside);
        Entry::in_zip(self, path, size, modified)
    }

    pub fn neighbour(&self, relative: &Path) -> Option<Entry> {
        let (index, path) = self.first_under(relative)?;
        let is_file = self.archive.members[index].0 == path;
        is_file.then(|| Self { archive: self.archive.clone(), index }.entry())
    }

    /// The first member at or under `relative` from this one's folder, and where that leads.
    pub fn first_under(&self, relative: &Path) -> Option<(usize, PathBuf)> {
        let Archive { members, sorted, .. } = &*self.archive;
        let mut path = members[self.index].0.parent()?.to_owned();
        for part in relative.components() {
            match part {
                Component::ParentDir => path.pop().then_some(())?,
                Component::CurDir => {}
                part => path.push(part),
            }
        }
        let index = *sorted.get(sorted.partition_point(|&index| members[index].0 < path))?;
        members[index].0.starts_with(&path).then_some((index, path))
    }

    /// The paths of the members under `relative` from this one's folder.
    pub fn all_under(&self, relative: &Path) -> impl Iterator<Item = &PathBuf> {
        let Archive { members, sorted, .. } = &*self.archive;
        self.first_under(relative).into_iter().flat_map(move |(_, folder)| {
            let start = sorted.partition_point(|&index| members[index].0 < folder);
            let paths = sorted[start..].iter().map(|&index| &members[index].0);
            paths.take_while(move |path| path.starts_with(&folder))
        })
    }

    /// No more than its stated size is read, so a zip cannot lie its way past the limits.
    pub fn with_bytes<T>(&self, read: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
        let mut zip = self.archive.zip.clone();
        let member = zip
            .by_index(self.index)
            .context("it cannot be unpacked; unpack the zip yourself and import that")?;
        read(&mut Unpacked(member.take(self.archive.members[self.index].1.saturating_add(1))))
    }
}

/// Says what a wrong checksum or a broken stream means.
struct Unpacked<R>(R);

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => io::Error::new(io::ErrorKind::InvalidData, DAMAGED),
        })
    }
}

/// One open file with a position for each reader.
#[derive(Clone)]
struct Shared {
    file: Rc<RefCell<File>>,
    length: u64,
    position: u64,
}

impl Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.borrow_mut();
        file.seek(SeekFrom::Start(self.position))?;
        let count = file.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Shared {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

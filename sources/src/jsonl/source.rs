//! A file's bytes, unpacked if it is Zstandard, so that an offset means the same in either form.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
const MAX_UNPACKED_GIB: u64 = 4;

pub enum Source {
    Plain(File),
    Packed(Box<Unpacker>),
}

pub struct Unpacker {
    file: BufReader<File>,
    frame: FrameDecoder,
    offset: u64,
}

impl Source {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let mut magic = Vec::new();
        file.by_ref().take(4).read_to_end(&mut magic)?;
        file.rewind()?;
        if magic != ZSTD_MAGIC {
            return Ok(Self::Plain(file));
        }
        let (file, frame) = (BufReader::new(file), FrameDecoder::new());
        Ok(Self::Packed(Box::new(Unpacker { file, frame, offset: 0 })))
    }

    pub fn is_packed(&self) -> bool {
        matches!(self, Self::Packed(_))
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Plain(file) => file.read(buffer),
            Self::Packed(unpacker) => unpacker.read(buffer),
        }
    }
}

impl Seek for Source {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match (self, to) {
            (Self::Plain(file), to) => file.seek(to),
            (Self::Packed(unpacker), SeekFrom::Current(step)) => {
                unpacker.move_to(unpacker.offset.saturating_add_signed(step))
            }
            (Self::Packed(_), _) => Err(ErrorKind::Unsupported.into()),
        }
    }
}

impl Unpacker {
    /// Like a file, it can be moved past its end, and then reads nothing.
    fn move_to(&mut self, offset: u64) -> io::Result<u64> {
        if offset < self.offset {
            self.file.rewind()?;
            (self.frame, self.offset) = (FrameDecoder::new(), 0);
        }
        let distance = offset - self.offset;
        io::copy(&mut self.by_ref().take(distance), &mut io::sink())?;
        self.offset = offset;
        Ok(offset)
    }
}

impl Read for Unpacker {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged = |error| io::Error::other(format!("its Zstandard data is damaged: {error}"));
        while self.frame.can_collect() == 0 {
            if !self.frame.is_finished() {
                let one_block = BlockDecodingStrategy::UptoBlocks(1);
                self.frame.decode_blocks(&mut self.file, one_block).map_err(damaged)?;
            } else if self.file.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.frame.reset(&mut self.file).map_err(damaged)?;
            }
        }
        let length = self.frame.read(buffer)?;
        self.offset += length as u64;
        if self.offset > MAX_UNPACKED_GIB << 30 {
            return Err(io::Error::other(format!(
                "it unpacks to over {MAX_UNPACKED_GIB} GiB; unpack it with `zstd -d` and import that"
            )));
        }
        Ok(length)
    }
}

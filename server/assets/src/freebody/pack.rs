//! The `.pak` format: a header, a table of entries, and then their contents.

use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::path::Path;

use files::Probe;

const MAGIC: &[u8; 4] = b"FBAP";
const VERSION: u16 = 1;
const HEADER_BYTES: u64 = 10;

/// A pack's table. Its contents stay on disk.
#[derive(Debug, PartialEq, Eq)]
pub struct Pack {
    /// By path, each path once.
    entries: Vec<Entry>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    pub path: Box<str>,
    /// Within the pack's file.
    pub bytes: Range<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PackError {
    #[error("it cannot be read: {0}")]
    Unreadable(String),
    #[error("it is truncated: it has {0} bytes, and a pack's header needs {HEADER_BYTES}")]
    NoHeader(u64),
    #[error("its magic number is `{}`, not `FBAP`, so it is no pack, or one from an older engine", .0.escape_ascii())]
    Magic([u8; 4]),
    #[error("its format version is {0}, and only version {VERSION} can be read")]
    Version(u16),
    #[error("it is truncated: its table ends within entry {number} of {count}")]
    Truncated { number: u32, count: u32 },
    #[error("the path of entry {0} is not UTF-8")]
    Path(u32),
    #[error("the entry `{path}` runs past the end: {length} bytes from offset {offset}, in a pack of {size} bytes")]
    PastEnd { path: String, offset: u64, length: u32, size: u64 },
}

impl Pack {
    pub fn open(path: &Path) -> Result<Pack, PackError> {
        let (file, size) = crate::probes::open(path).map_err(unreadable)?;
        Pack::parse(BufReader::new(file), size)
    }

    /// Reads no further than the table. `size` is that of the whole pack.
    pub fn parse(mut reader: impl Read, size: u64) -> Result<Pack, PackError> {
        let ended = |error: io::Error, early: PackError| match error.kind() {
            io::ErrorKind::UnexpectedEof => early,
            _ => unreadable(error),
        };
        let no_header = |error| ended(error, PackError::NoHeader(size));
        let magic = bytes(&mut reader).map_err(no_header)?;
        if magic != *MAGIC {
            return Err(PackError::Magic(magic));
        }
        let version = u16::from_le_bytes(bytes(&mut reader).map_err(no_header)?);
        if version != VERSION {
            return Err(PackError::Version(version));
        }
        let count = u32::from_le_bytes(bytes(&mut reader).map_err(no_header)?);
        // The count may be a lie, so room is made only as entries turn up.
        let (mut entries, mut overrun) = (Vec::new(), None);
        for number in 1..=count {
            let (path, offset, length) =
                entry(&mut reader).map_err(|error| ended(error, PackError::Truncated { number, count }))?;
            let path = String::from_utf8(path).map_err(|_| PackError::Path(number))?;
            match offset.checked_add(length.into()).filter(|end| *end <= size) {
                Some(end) => entries.push(Entry { path: path.into(), bytes: offset..end }),
                None => _ = overrun.get_or_insert(PackError::PastEnd { path, offset, length, size }),
            }
        }
        // Of two entries with one path, the later counts.
        entries.reverse();
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        entries.dedup_by(|a, b| a.path == b.path);
        overrun.map_or(Ok(Pack { entries }), Err)
    }

    /// By path.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn get(&self, path: &str) -> Option<&Entry> {
        self.entries.binary_search_by(|entry| (*entry.path).cmp(path)).ok().map(|index| &self.entries[index])
    }
}

fn entry(reader: &mut impl Read) -> io::Result<(Vec<u8>, u64, u32)> {
    let mut path = vec![0; u16::from_le_bytes(bytes(reader)?).into()];
    reader.read_exact(&mut path)?;
    Ok((path, u64::from_le_bytes(bytes(reader)?), u32::from_le_bytes(bytes(reader)?)))
}

fn bytes<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes).map(|()| bytes)
}

fn unreadable(error: io::Error) -> PackError {
    PackError::Unreadable(error.to_string())
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Table;

impl Probe for Table {
    type Answer = Result<Pack, PackError>;

    fn read(&self, path: &Path) -> Self::Answer {
        Pack::open(path)
    }
}

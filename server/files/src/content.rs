//! Reading and replacing one file.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use syntax::{Document, MAX_FILE_BYTES};

use crate::kind::FileKind;

const BOM: &str = "\u{feff}";

/// Why a file has no text. The message does not repeat the path.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("the file does not exist")]
    NotFound,
    /// `line` is 1-based.
    #[error("the file is not UTF-8: byte 0x{byte:02X} on line {line} is not valid")]
    NotUtf8 { line: u32, byte: u8 },
    #[error("the file is too large: {bytes} bytes, and the limit is {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge { bytes: u64 },
    #[error("the file cannot be read: {0}")]
    Unreadable(String),
}

/// Why a file was left as it was.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("the file is open in the editor")]
    Open,
    #[error("the file is read-only")]
    ReadOnly,
    #[error("the file has changed since it was read")]
    Changed,
    #[error("the file cannot be written: {0}")]
    Io(#[from] io::Error),
}

/// A file as it was when read.
pub(crate) struct Content {
    /// Without the BOM.
    pub text: Arc<str>,
    pub digest: blake3::Hash,
    /// The byte order mark, or nothing.
    pub bom: &'static str,
    /// Weak, so that a statement table lives only as long as someone uses it.
    document: Mutex<Weak<Document>>,
}

impl Content {
    pub fn read(path: &Path) -> Result<Content, ReadError> {
        let bytes = read_bytes(path)?;
        let text = str::from_utf8(&bytes).map_err(|error| {
            let valid = &bytes[..error.valid_up_to()];
            ReadError::NotUtf8 { line: memchr::memchr_iter(b'\n', valid).count() as u32 + 1, byte: bytes[valid.len()] }
        })?;
        let bom = if text.starts_with(BOM) { BOM } else { "" };
        Ok(Content { text: text[bom.len()..].into(), digest: blake3::hash(&bytes), bom, document: Mutex::default() })
    }

    pub fn document(&self, kind: FileKind) -> Arc<Document> {
        // Parsing under the lock gives two threads the same `Arc`.
        let mut held = self.document.lock();
        held.upgrade().unwrap_or_else(|| {
            let document = Arc::new(kind.document(&self.text));
            *held = Arc::downgrade(&document);
            document
        })
    }

    /// Atomically replaces this content at `path`, which must be free of symlinks.
    pub fn replace(&self, path: &Path, text: &str) -> Result<(), WriteError> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(WriteError::Changed);
        }
        if metadata.permissions().readonly() {
            return Err(WriteError::ReadOnly);
        }
        // A rename needs no right to the file itself, so ask for that right first.
        File::options().write(true).open(path)?;

        let folder = path.parent().expect("a file has a folder");
        let mut temporary = tempfile::Builder::new().prefix(".scenelens-").tempfile_in(folder)?;
        temporary.write_all(self.bom.as_bytes())?;
        temporary.write_all(text.as_bytes())?;
        copy_access(temporary.as_file(), &metadata)?;
        temporary.as_file().sync_all()?;

        // Compared last, to leave another writer the shortest window.
        if !Content::read(path).is_ok_and(|now| now.digest == self.digest) {
            return Err(WriteError::Changed);
        }
        temporary.persist(path).map_err(|error| error.error)?;
        Ok(())
    }
}

fn copy_access(file: &File, original: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and only a member may choose its group; otherwise it becomes ours.
        let _ = fchown(file, Some(original.uid()), None);
        let _ = fchown(file, None, Some(original.gid()));
    }
    file.set_permissions(original.permissions())
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, ReadError> {
    let unreadable = |error: io::Error| ReadError::Unreadable(error.to_string());
    // Inspected before it is opened, because opening a FIFO blocks.
    let metadata = fs::metadata(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound if path.is_symlink() => {
            ReadError::Unreadable("it is a symbolic link whose target does not exist".into())
        }
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => ReadError::NotFound,
        _ => unreadable(error),
    })?;
    if !metadata.is_file() {
        let kind = if metadata.is_dir() { "a folder" } else { "a pipe, socket or device" };
        return Err(ReadError::Unreadable(format!("it is {kind}, not a regular file")));
    }
    check_size(metadata.len())?;

    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    // The file may be growing.
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

pub(crate) fn check_size(bytes: u64) -> Result<(), ReadError> {
    if bytes > MAX_FILE_BYTES as u64 { Err(ReadError::TooLarge { bytes }) } else { Ok(()) }
}

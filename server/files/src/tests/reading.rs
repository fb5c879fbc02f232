use std::fs;
use std::sync::Arc;

use syntax::{Document, MAX_FILE_BYTES, Span};

use super::Folder;
use crate::{EntryKind, ReadError, WriteError};

#[test]
fn text_or_the_reason_for_none() {
    let folder = Folder::new(&[("bom.py", "\u{feff}a\r\n"), ("folder.py/x", "")]);
    folder.write("latin.py", b"a\nb = '\xe9'\n");
    let too_large = MAX_FILE_BYTES as u64 + 1;
    fs::File::create(folder.path("huge.py")).unwrap().set_len(too_large).unwrap();
    let cases = [
        ("bom.py", Ok("a\r\n".into())),
        ("absent.py", Err(ReadError::NotFound)),
        ("bom.py/below.py", Err(ReadError::NotFound)),
        ("latin.py", Err(ReadError::NotUtf8 { line: 2, byte: 0xe9 })),
        ("huge.py", Err(ReadError::TooLarge { bytes: too_large })),
        ("folder.py", Err(ReadError::Unreadable("it is a folder, not a regular file".into()))),
    ];
    for (name, expected) in cases {
        assert_eq!(folder.store.snapshot().text(folder.id(name)), expected, "{name}");
    }
}

#[cfg(unix)]
#[test]
fn special_files_are_refused_without_blocking() {
    let folder = Folder::new(&[]);
    assert!(std::process::Command::new("mkfifo").arg(folder.path("pipe.py")).status().unwrap().success());
    folder.link("device.py", "/dev/null");
    folder.link("dangling.py", "nowhere.py");
    folder.link("loop.py", "loop.py");
    for (name, cause) in
        [("pipe.py", "pipe"), ("device.py", "device"), ("dangling.py", "does not exist"), ("loop.py", "symbolic link")]
    {
        let message = folder.store.snapshot().text(folder.id(name)).unwrap_err().to_string();
        assert!(message.starts_with("the file cannot be read") && message.contains(cause), "{name}: {message}");
    }
}

#[test]
fn a_document_is_shared_while_held_and_freed_after() {
    let mut folder = Folder::new(&[("a.py", "a = 1\n")]);
    let file = folder.id("a.py");
    let held = folder.store.snapshot().document(file).unwrap();
    folder.store.open(file, "a = 1\n");
    assert!(Arc::ptr_eq(&held, &folder.store.snapshot().document(file).unwrap()));
    folder.store.close(file);
    assert!(Arc::ptr_eq(&held, &folder.store.snapshot().document(file).unwrap()));
    assert_eq!(Arc::strong_count(&held), 1);
}

#[test]
fn snapshots_keep_their_buffers_and_their_cancellation() {
    let mut folder = Folder::new(&[("a.py", "disk")]);
    let file = folder.id("a.py");
    folder.store.open(file, "one");
    let before = folder.store.snapshot();
    folder.store.edit(file, Span::new(0, 3), "two");
    let after = folder.store.snapshot();
    let what_if = before.with_document(file, Arc::new(Document::new("three")));
    before.cancel_handle().cancel();

    let all = [&before, &after, &what_if];
    assert_eq!(all.map(|files| files.text(file).unwrap().to_string()), ["one", "two", "three"]);
    assert_eq!(all.map(|files| files.is_cancelled()), [true, false, true]);
    assert!(all.is_sorted_by(|a, b| a.revision() < b.revision() && a.layout_revision() == b.layout_revision()));
}

#[test]
fn a_buffer_with_no_path_has_no_neighbours() {
    let mut folder = Folder::new(&[]);
    let file = folder.store.untitled("untitled:Untitled-1");
    folder.store.open(file, "a = 1");
    let files = folder.store.snapshot();
    assert_eq!(&*files.text(file).unwrap(), "a = 1");
    assert_eq!(files.file_id(&files.path(file)), file);
    assert!(files.python_files(&files.project(file)).is_empty());
    // The working directory is this crate's folder.
    assert_eq!(files.entry(files.path(file).parent().unwrap(), "Cargo.toml"), None);
    folder.store.close(file);
    assert_eq!(folder.store.snapshot().text(file), Err(ReadError::NotFound));
}

#[test]
fn entries_match_case_and_include_unsaved_buffers() {
    let mut folder = Folder::new(&[("Util.py", ""), ("pkg/a.py", ""), (".gitignore", "pkg")]);
    folder.store.open(folder.id("new/b.py"), "");
    let cases = [
        ("", "Util.py", Some(EntryKind::File)),
        ("", "util.py", None),
        ("", "pkg", Some(EntryKind::Folder)),
        ("", "pkg/a.py", None),
        ("pkg", "..", None),
        ("", "new", Some(EntryKind::Folder)),
        ("new", "b.py", Some(EntryKind::File)),
    ];
    for (parent, name, expected) in cases {
        assert_eq!(folder.store.snapshot().entry(&folder.path(parent), name), expected, "{parent}/{name}");
    }
}

#[test]
fn a_write_is_refused_unless_the_file_is_as_it_was_read() {
    let mut folder =
        Folder::new(&[("changed.py", "old"), ("open.py", "old"), ("locked.py", "old"), ("unread.py", "old")]);
    for name in ["changed.py", "open.py", "locked.py"] {
        folder.store.snapshot().text(folder.id(name)).unwrap();
    }
    folder.write("changed.py", "odd");
    folder.store.open(folder.id("open.py"), "old");
    let mut permissions = fs::metadata(folder.path("locked.py")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("locked.py"), permissions).unwrap();

    for (name, refusal, kept) in [
        ("changed.py", WriteError::Changed, "odd"),
        ("open.py", WriteError::Open, "old"),
        ("locked.py", WriteError::ReadOnly, "old"),
        ("unread.py", WriteError::Changed, "old"),
    ] {
        assert_eq!(folder.store.write(folder.id(name), "new").unwrap_err().to_string(), refusal.to_string());
        assert_eq!(fs::read_to_string(folder.path(name)).unwrap(), kept);
    }
    assert_eq!(fs::read_dir(&folder.root).unwrap().count(), 4, "a temporary file was left behind");
}

#[cfg(unix)]
#[test]
fn a_write_keeps_the_bom_the_mode_and_the_link() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::new(&[("real.py", "\u{feff}old")]);
    folder.link("link.py", "real.py");
    fs::set_permissions(folder.path("real.py"), fs::Permissions::from_mode(0o751)).unwrap();
    folder.store.snapshot().text(folder.id("link.py")).unwrap();
    folder.store.write(folder.id("link.py"), "new").unwrap();
    assert_eq!(fs::read_to_string(folder.path("real.py")).unwrap(), "\u{feff}new");
    assert_eq!(fs::metadata(folder.path("real.py")).unwrap().permissions().mode() & 0o777, 0o751);
    assert!(folder.path("link.py").is_symlink());
}

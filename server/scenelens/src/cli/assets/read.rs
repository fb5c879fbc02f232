//! `scenelens assets --read`: the bytes that the game would get.

use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use assets::freebody::{FileSystem, Game, PROJECT_FILE, Pack, PackFault, Resource, Shape, on_disk, sanitised};
use files::Snapshot;

use crate::cli::{Failure, Status, terminal};

#[derive(clap::Args)]
#[group(id = "reading")]
pub struct Arguments {
    /// Print the bytes that the game gets for this path
    #[arg(long, value_name = "PATH")]
    pub read: Option<String>,
    /// Read from the built packs, as a FreeBodyEngine release does
    #[arg(long, requires = "read")]
    release: bool,
    /// Start at this byte of the asset
    #[arg(long, value_name = "BYTES", requires = "read")]
    offset: Option<u64>,
    /// Print at most this many bytes
    #[arg(long, value_name = "BYTES", requires = "read")]
    size: Option<u64>,
}

impl Arguments {
    pub fn in_project(&self, files: &Snapshot, folder: &Path, asset: &str) -> Result<Status, Failure> {
        let root = &files.project_at(folder).root;
        let game = match Game::at(files, root) {
            Some(game) => game.map_err(|cause| format!("{PROJECT_FILE}: {cause}"))?,
            None if self.release => {
                return Err(format!("--release needs a FreeBodyEngine project, with its {PROJECT_FILE}"));
            }
            None => return self.print(on_disk(files, root, asset), asset, "the project"),
        };
        if !self.release {
            return self.print(game.development(files).get_file(asset), asset, "development");
        }
        let explain = |PackFault { pack, cause }| format!("{}: {cause}", terminal::relative(&pack).display());
        let release = game.release(files).map_err(explain)?.ok_or("no packs have been built in dist/assets")?;
        self.print(release.get_file(asset), asset, "the release")
    }

    pub fn in_pack(&self, file: &Path, pack: &Pack, asset: &str) -> Result<Status, Failure> {
        let bytes = pack.get(&sanitised(asset)).map(|entry| entry.bytes.clone());
        let resource = bytes.map(|bytes| Resource { file: file.into(), bytes: Some(bytes), shape: Shape::Verbatim });
        self.print(resource, asset, "the pack")
    }

    fn print(&self, resource: Option<Resource>, asset: &str, place: &str) -> Result<Status, Failure> {
        let Some(resource) = resource else {
            terminal::error(format_args!("`{asset}` is not found in {place}"));
            return Ok(Status::Findings);
        };
        match &resource.shape {
            Shape::Verbatim => {}
            Shape::Baked(entry) => terminal::note(format_args!("`{asset}` was baked into `{entry}`.")),
            Shape::Region([x, y, width, height]) => terminal::note(format_args!(
                "This is the atlas. `{asset}` is its region x={x} y={y} width={width} height={height}."
            )),
        }
        match resource.read(self.offset.unwrap_or(0), self.size).and_then(copy_out) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("cannot print `{asset}`: {error}")),
            _ => Ok(Status::Clean),
        }
    }
}

/// A terminal is given only text that cannot act on it.
fn copy_out(mut content: impl Read) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    if stdout.is_terminal() {
        let text = io::read_to_string(content).map_err(|error| match error.kind() {
            io::ErrorKind::InvalidData => io::Error::other("it is not text, so send the output to a file or a pipe"),
            _ => error,
        })?;
        return text.lines().try_for_each(|line| writeln!(stdout, "{}", terminal::printable_source(line)));
    }
    io::copy(&mut content, &mut stdout).and_then(|_| stdout.flush())
}

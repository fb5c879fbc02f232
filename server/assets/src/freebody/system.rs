//! The game's view of its files: a folder in development, and packs in a release.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Take};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use files::{EntryKind, Probe, Snapshot};

use super::Game;
use super::pack::{Pack, PackError, Table};
use crate::finder::{Finder, Found};

/// In the order that they are searched.
const PACKS: [&str; 3] = ["data.pak", "images.pak", "mesh.pak"];
const PACK_FOLDER: &str = "dist/assets";
const ATLAS_IMAGE: &str = "_ENGINE_atlas.png";
const ATLAS_REGIONS: &str = "_ENGINE_atlas.json";
const MANIFESTS: [&str; 2] = ["_ENGINE_font_manifest.json", "_ENGINE_model_manifest.json"];
/// The name of the user's folder, unless the running game sets another.
const GAME_NAME: &str = "FREEBODY_PROJECT";

pub fn sanitised(path: &str) -> String {
    path.replace('\\', "/")
}

/// A sanitised path, by its scheme.
pub enum Address<'a> {
    Asset(&'a str),
    Engine(&'a str),
    User(&'a str),
}

impl Address<'_> {
    pub fn of(path: &str) -> Address<'_> {
        let engine = || path.strip_prefix("engine://").map(Address::Engine);
        path.strip_prefix("user://").map(Address::User).or_else(engine).unwrap_or(Address::Asset(path))
    }
}

pub trait FileSystem {
    fn get_file(&self, path: &str) -> Option<Resource>;
}

/// A read-only handle to one asset, wherever it lies.
#[derive(Debug, Clone, PartialEq)]
pub struct Resource {
    pub file: PathBuf,
    /// `None` for all of the file.
    pub bytes: Option<Range<u64>>,
    pub shape: Shape,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    /// The bytes are the asset's own.
    Verbatim,
    /// They are those of this entry, which the build made from the asset.
    Baked(String),
    /// They are the atlas's, and the asset is this `[x, y, width, height]` of it, in fractions of its side.
    Region([f64; 4]),
}

impl Resource {
    fn whole(file: PathBuf) -> Resource {
        Resource { file, bytes: None, shape: Shape::Verbatim }
    }

    /// At most `size` bytes from `offset` on. It never reads past the asset's own end.
    pub fn read(&self, offset: u64, size: Option<u64>) -> io::Result<Take<File>> {
        slice(&self.file, self.bytes.clone(), offset, size)
    }

    /// Whether it is known not to be a copy of `source`.
    pub(crate) fn differs_from(&self, files: &Snapshot, source: &Path) -> bool {
        self.shape == Shape::Verbatim && {
            let digests = files.probe(&self.file, Digest(self.bytes.clone())).zip(*files.probe(source, Digest(None)));
            digests.is_some_and(|(own, other)| own != other)
        }
    }
}

fn slice(path: &Path, bytes: Option<Range<u64>>, offset: u64, size: Option<u64>) -> io::Result<Take<File>> {
    let (mut file, length) = crate::probes::open(path)?;
    let Range { start, end } = bytes.unwrap_or(0..length);
    let start = file.seek(SeekFrom::Start(start.saturating_add(offset).min(end)))?;
    Ok(file.take(size.unwrap_or(u64::MAX).min(end - start)))
}

pub struct Development<'a> {
    game: &'a Game,
    files: &'a Snapshot,
}

impl FileSystem for Development<'_> {
    fn get_file(&self, path: &str) -> Option<Resource> {
        let path = sanitised(path);
        let (base, rest) = match Address::of(&path) {
            Address::Asset(rest) => (self.game.assets.clone(), rest),
            Address::Engine(rest) => (self.game.engine_assets(self.files)?, rest),
            Address::User(rest) => return user_file(rest),
        };
        on_disk(self.files, &base, rest.trim_start_matches('/'))
    }
}

/// The file of exactly this name.
pub fn on_disk(files: &Snapshot, folder: &Path, path: &str) -> Option<Resource> {
    match Finder::new(files).find(folder, Path::new(path)) {
        Found::Exact(file, EntryKind::File) => Some(Resource::whole(file)),
        _ => None,
    }
}

fn user_file(path: &str) -> Option<Resource> {
    let data = match std::env::consts::OS {
        "windows" => "AppData/Local",
        "macos" => "Library/Application Support",
        _ => ".local/share",
    };
    let file = std::env::home_dir()?.join(data).join(GAME_NAME).join(path.trim_start_matches('/'));
    file.is_file().then(|| Resource::whole(file))
}

type Parsed<T> = Arc<Result<BTreeMap<String, T>, String>>;

pub struct Release {
    packs: Vec<(PathBuf, Arc<Result<Pack, PackError>>)>,
    regions: Option<Parsed<[f64; 4]>>,
    manifests: Vec<Parsed<String>>,
}

/// Why a release could not start.
#[derive(Debug)]
pub struct PackFault {
    pub pack: PathBuf,
    /// A clause.
    pub cause: String,
}

impl Game {
    pub fn development<'a>(&'a self, files: &'a Snapshot) -> Development<'a> {
        Development { game: self, files }
    }

    /// `None` if no pack has been built.
    pub fn release(&self, files: &Snapshot) -> Result<Option<Release>, PackFault> {
        let (finder, mut packs) = (Finder::new(files), Vec::new());
        for name in PACKS {
            let Found::Exact(pack, _) = finder.find(&self.root, &Path::new(PACK_FOLDER).join(name)) else { continue };
            let table = files.probe(&pack, Table);
            if let Err(error) = &*table {
                return Err(PackFault { pack, cause: error.to_string() });
            }
            packs.push((pack, table));
        }
        let mut release = Release { packs, regions: None, manifests: Vec::new() };
        release.regions = release.index(files, ATLAS_REGIONS, Regions)?;
        for name in MANIFESTS {
            let manifest = release.index(files, name, Manifest)?;
            release.manifests.extend(manifest);
        }
        Ok(Some(release).filter(|release| !release.packs.is_empty()))
    }
}

impl Release {
    fn entry(&self, key: &str, shape: Shape) -> Option<Resource> {
        let (file, entry) =
            self.packs.iter().find_map(|(file, pack)| Some((file, (**pack).as_ref().ok()?.get(key)?)))?;
        Some(Resource { file: file.clone(), bytes: Some(entry.bytes.clone()), shape })
    }

    fn index<T, P>(
        &self,
        files: &Snapshot,
        key: &str,
        probe: fn(Option<Range<u64>>) -> P,
    ) -> Result<Option<Parsed<T>>, PackFault>
    where
        P: Probe<Answer = Result<BTreeMap<String, T>, String>>,
    {
        let Some(Resource { file, bytes, .. }) = self.entry(key, Shape::Verbatim) else { return Ok(None) };
        let index = files.probe(&file, probe(bytes));
        match &*index {
            Ok(_) => Ok(Some(index)),
            Err(error) => Err(PackFault {
                pack: file,
                cause: format!("its entry `{key}` is not the JSON that the engine expects: {error}"),
            }),
        }
    }
}

impl FileSystem for Release {
    fn get_file(&self, path: &str) -> Option<Resource> {
        fn look_up<T: Clone>(index: &Parsed<T>, key: &str) -> Option<T> {
            (**index).as_ref().ok()?.get(key).cloned()
        }
        let path = sanitised(path);
        let key = match Address::of(&path) {
            Address::Asset(key) => key.to_owned(),
            Address::Engine(rest) => format!("engine/{rest}"),
            Address::User(rest) => return user_file(rest),
        };
        let baked = || {
            let entry = self.manifests.iter().find_map(|manifest| look_up(manifest, &key))?;
            self.entry(&entry, Shape::Baked(entry.clone()))
        };
        let region = || self.entry(ATLAS_IMAGE, Shape::Region(look_up(self.regions.as_ref()?, &key)?));
        self.entry(&key, Shape::Verbatim).or_else(baked).or_else(region)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Digest(Option<Range<u64>>);

impl Probe for Digest {
    type Answer = Option<blake3::Hash>;

    fn read(&self, path: &Path) -> Self::Answer {
        Some(blake3::Hasher::new().update_reader(slice(path, self.0.clone(), 0, None).ok()?).ok()?.finalize())
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Regions(Option<Range<u64>>);

impl Probe for Regions {
    type Answer = Result<BTreeMap<String, [f64; 4]>, String>;

    fn read(&self, path: &Path) -> Self::Answer {
        json(path, &self.0)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Manifest(Option<Range<u64>>);

impl Probe for Manifest {
    type Answer = Result<BTreeMap<String, String>, String>;

    fn read(&self, path: &Path) -> Self::Answer {
        json(path, &self.0)
    }
}

fn json<T: serde::de::DeserializeOwned>(path: &Path, bytes: &Option<Range<u64>>) -> Result<T, String> {
    let reader = slice(path, bytes.clone(), 0, None).map_err(|error| error.to_string())?;
    serde_json::from_reader(BufReader::new(reader)).map_err(|error| error.to_string())
}

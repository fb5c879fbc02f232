//! What an asset is, by its name and by its content.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use files::Probe;
use model::uses::assets::{Access, Medium};

use crate::freebody::loader_fault;

const IMAGES: &str = "png jpg jpeg webp gif bmp tga dds ktx2 hdr";
const SOUNDS: &str = "wav ogg mp3 flac";
const MODELS: &str = "obj gltf glb fbx";
const OTHERS: &str = "ttf otf tmx fbspr fbmat fbsheet fbanim fbtiles fbfont fbusl fbvert fbfrag";

/// Whether the name ends as an image's, a sound's, a model's, a font's or another asset's does.
pub fn is_asset_name(name: &str) -> bool {
    [IMAGES, SOUNDS, MODELS, OTHERS].iter().any(|extensions| has_extension(name, extensions))
}

/// Whether a file of this name is of any use to this access.
pub fn suits(access: &Access, name: &str) -> bool {
    match access {
        Access::Load(Medium::Image) => has_extension(name, IMAGES),
        Access::Load(Medium::Sound) => has_extension(name, SOUNDS),
        Access::Load(Medium::Model) => has_extension(name, MODELS),
        Access::Load(Medium::TileMap) => has_extension(name, "tmx"),
        Access::Load(Medium::Scene) => has_extension(name, "py"),
        Access::Load(Medium::Frames) => false,
        Access::VirtualLoad { file_type, is_one_of_several } => {
            loader_fault(name, file_type, *is_one_of_several).is_none()
        }
        _ => true,
    }
}

pub(crate) fn has_extension(name: &str, extensions: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    extensions.split(' ').any(|known| known.eq_ignore_ascii_case(extension))
}

/// A regular file with its length. Opening a pipe would block.
pub(crate) fn open(path: &Path) -> io::Result<(File, u64)> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    Ok((file, length))
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Describe;

#[derive(Debug, PartialEq)]
pub struct Description {
    pub bytes: u64,
    /// Width and height, if its header is an image's.
    pub pixels: Option<(usize, usize)>,
}

impl Probe for Describe {
    type Answer = Option<Description>;

    fn read(&self, path: &Path) -> Option<Description> {
        let (file, bytes) = open(path).ok()?;
        let pixels = imagesize::reader_size(BufReader::new(file)).ok().map(|size| (size.width, size.height));
        Some(Description { bytes, pixels })
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct IsEmpty;

impl Probe for IsEmpty {
    type Answer = bool;

    fn read(&self, path: &Path) -> bool {
        path.metadata().is_ok_and(|it| it.is_file() && it.len() == 0)
    }
}

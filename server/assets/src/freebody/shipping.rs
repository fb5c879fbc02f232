//! What a release build leaves out, and the spellings that only a real folder forgives.

use super::{Address, join_paths};

/// What the builder packs, or bakes and lists in a manifest.
const SHIPPED: &str =
    "txt json fbusl fbvert fbfrag fbmat fbspr fbanim fbsheet mp3 wav toml png jpg jpeg fbx ttf otf glb gltf";

#[derive(Debug, PartialEq, Eq)]
pub enum Unshipped {
    /// A pack is searched for the very text, and holds the file under this one.
    Spelling(String),
    /// It lies outside the asset folder.
    Outside,
    /// The builder takes what stands between a name's first two dots for its extension, and that is this.
    TwoDots(String),
    /// The builder minds the case of this extension.
    UpperCase(String),
    /// The builder packs nothing with this extension.
    Extension(String),
}

/// Why a release will not find a file that development finds. The path is sanitised.
pub fn unshipped(path: &str) -> Option<Unshipped> {
    let (Address::Asset(rest) | Address::Engine(rest) | Address::User(rest)) = Address::of(path);
    let key = join_paths([rest.trim_start_matches('/')]);
    if key.split('/').next() == Some("..") {
        return Some(Unshipped::Outside);
    }
    if key != rest {
        return Some(Unshipped::Spelling(format!("{}{key}", &path[..path.len() - rest.len()])));
    }
    let mut pieces = key.rsplit('/').next()?.split('.').skip(1);
    let (extension, is_last) = (pieces.next().unwrap_or_default(), pieces.next().is_none());
    let is_shipped = |extension: &str| SHIPPED.split(' ').any(|shipped| shipped == extension);
    Some(match extension {
        // The engine's own files, and those that it bakes, are not the builder's to choose.
        _ if is_shipped(extension) || rest.len() < path.len() || key.starts_with("_ENGINE_") => return None,
        _ if !is_last => Unshipped::TwoDots(extension.into()),
        _ if is_shipped(&extension.to_lowercase()) => Unshipped::UpperCase(extension.into()),
        _ => Unshipped::Extension(extension.into()),
    })
}

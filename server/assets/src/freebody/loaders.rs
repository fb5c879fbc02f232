//! The table that `load_file` chooses a loader from.

use model::uses::assets::FileType;

#[derive(Debug, PartialEq, Eq)]
pub struct Loader {
    pub constant: &'static str,
    /// What the constant holds.
    value: &'static str,
    pub extensions: &'static [&'static str],
    pub takes_several: bool,
}

const IMAGES: &[&str] = &["png", "jpg", "jpeg", "webp"];

const fn loader(constant: &'static str, extensions: &'static [&'static str]) -> Loader {
    Loader { constant, value: constant, extensions, takes_several: false }
}

/// In the order that they are tried.
pub static LOADERS: [Loader; 11] = [
    loader("TOML_FILE", &["toml"]),
    Loader { value: "LOAD_SPRITE", ..loader("SPRITE_FILE", &["fbspr"]) },
    Loader { value: "LOAD_MATERIAL", ..loader("MATERIAL_FILE", &["fbmat"]) },
    loader("MODEL_FILE", &["glb", "gltf"]),
    Loader { value: "LOAD_TEXTURE", ..loader("TEXTURE_FILE", IMAGES) },
    Loader { takes_several: true, ..loader("TEXTURE_STACK_FILE", IMAGES) },
    loader("SOUND_FILE", &["mp3"]),
    loader("FONT_FILE", &["fbfont"]),
    loader("ANIMATION_FILE", &["fbanim"]),
    loader("SPRITESHEET_FILE", &["fbsheet"]),
    loader("TILESET_FILE", &["fbtiles"]),
];

/// Why `load_file` returns an empty string.
#[derive(Debug, PartialEq, Eq)]
pub enum LoaderFault {
    NoExtension,
    /// No loader takes this extension.
    Unclaimed(String),
    /// `given` does not take the file, but `fitting` would.
    Wrong {
        given: &'static Loader,
        fitting: &'static Loader,
    },
    /// This text is the value of no constant.
    UnknownType {
        given: String,
        fitting: &'static Loader,
    },
    /// The file's loader takes one file at a time.
    NotAlone(&'static Loader),
}

/// The first loader that takes the path.
pub fn loader_for(path: &str, is_one_of_several: bool) -> Option<&'static Loader> {
    let extension = extension(path)?;
    LOADERS.iter().find(|loader| loader.takes(&extension, is_one_of_several))
}

pub fn loader_fault(path: &str, file_type: &FileType, is_one_of_several: bool) -> Option<LoaderFault> {
    let Some(extension) = extension(path) else { return Some(LoaderFault::NoExtension) };
    let given = match file_type {
        // A newer engine may have more loaders.
        FileType::Constant(name) => Some(LOADERS.iter().find(|loader| loader.constant == name)?),
        FileType::Text(text) => LOADERS.iter().find(|loader| loader.value == text),
        FileType::Omitted | FileType::Unknown => None,
    };
    let Some(fitting) = loader_for(path, is_one_of_several) else {
        return Some(loader_for(path, false).map_or(LoaderFault::Unclaimed(extension), LoaderFault::NotAlone));
    };
    match (given, file_type) {
        (Some(given), _) => {
            (!given.takes(&extension, is_one_of_several)).then_some(LoaderFault::Wrong { given, fitting })
        }
        (None, FileType::Text(text)) => Some(LoaderFault::UnknownType { given: text.to_string(), fitting }),
        (None, _) => None,
    }
}

impl Loader {
    fn takes(&self, extension: &str, is_one_of_several: bool) -> bool {
        self.extensions.contains(&extension) && (self.takes_several || !is_one_of_several)
    }
}

fn extension(path: &str) -> Option<String> {
    Some(path.rsplit(['/', '\\']).next()?.rsplit_once('.')?.1.to_lowercase())
}

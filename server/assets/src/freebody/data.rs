//! `fbproject.toml`, and the assets that name other assets.

use config::{Item, SyntaxFault};
use files::{FileId, Snapshot};
use model::uses::assets::{Access, FileType, Medium};
use syntax::Span;

use super::PROJECT_FILE;

#[derive(Default)]
pub struct DataFile {
    pub uses: Vec<DataUse>,
    pub flaws: Vec<Flaw>,
}

#[derive(Debug, Clone)]
pub struct DataUse {
    pub path: String,
    pub access: Access,
    /// With its quotes.
    pub span: Span,
    /// Between its quotes, unless it is written with escapes.
    pub inside: Option<Span>,
    /// The engine does without it.
    pub is_optional: bool,
}

pub enum Flaw {
    Syntax(SyntaxFault),
    /// A key that the engine needs.
    Absent(&'static str),
    /// A key's value is `kind`, where a path is needed.
    NoPath {
        key: String,
        kind: &'static str,
        span: Span,
    },
}

impl DataFile {
    /// `None` if it cannot be read, or lies in no FreeBodyEngine project.
    pub fn read(files: &Snapshot, file: FileId) -> Option<DataFile> {
        files.entry(&files.project(file).root, PROJECT_FILE)?;
        Some(DataFile::parse(files.path(file).extension()?.to_str()?, &files.text(file).ok()?))
    }

    pub fn parse(extension: &str, text: &str) -> DataFile {
        let mut data = DataFile::default();
        match config::toml::parse(text) {
            Ok(root) => data.gather(&extension.to_lowercase(), &root),
            Err(fault) => data.flaws.push(Flaw::Syntax(fault)),
        }
        data
    }

    fn gather(&mut self, extension: &str, root: &Item) {
        let (image, sheet) = (load("TEXTURE_FILE"), load("SPRITESHEET_FILE"));
        match extension {
            "fbspr" => {
                self.require(root, "image", &image);
                self.require(root, "material", &load("MATERIAL_FILE"));
            }
            "fbmat" => {
                for (shader, stage) in
                    root.get("shader").into_iter().flat_map(|it| ["vert", "frag", "geom"].map(|stage| (it, stage)))
                {
                    self.take(shader, stage, &Access::VirtualOpen);
                }
                // Some versions take an image for a colour, and others only warn.
                let maps = ["albedo", "normal", "emmisive", "roughness", "metallic"]
                    .into_iter()
                    .filter_map(|key| root.get(key));
                maps.filter(|item| item.text().is_some_and(|text| !text.starts_with('#')))
                    .for_each(|item| self.add(item, &image, true));
            }
            "fbsheet" => {
                let images = root.entries().iter().filter(|entry| entry.key != "size");
                images.for_each(|entry| self.add(&entry.item, &image, false));
            }
            "fbanim" => {
                self.take(root, "spritesheet", &sheet);
                for animation in root.entries().iter().map(|entry| &entry.item) {
                    self.take(animation, "spritesheet", &sheet);
                    let frames = animation.get("frames").and_then(Item::list).unwrap_or_default();
                    frames.iter().for_each(|frame| self.take(frame, "image", &image));
                }
            }
            "fbtiles" => self.take(root, "sheet", &sheet),
            _ => {
                self.flaws.extend(root.get("name").is_none().then_some(Flaw::Absent("name")));
                for key in ["assets", "code", "main_file"] {
                    self.require(root, key, &Access::Load(Medium::Any));
                }
                // A project may have no code but its main file.
                let code = root.get("code").map(|code| code.span);
                self.uses.iter_mut().for_each(|it| it.is_optional = Some(it.span) == code);
                let icons = root.get("icons").into_iter().flat_map(Item::entries);
                icons.for_each(|icon| self.add(&icon.item, &Access::VirtualOpen, true));
            }
        }
    }

    fn require(&mut self, table: &Item, key: &'static str, access: &Access) {
        self.flaws.extend(table.get(key).is_none().then_some(Flaw::Absent(key)));
        self.take(table, key, access);
    }

    fn take(&mut self, table: &Item, key: &str, access: &Access) {
        let Some(item) = table.get(key) else { return };
        match item.text() {
            Some(_) => self.add(item, access, false),
            None => self.flaws.push(Flaw::NoPath { key: key.into(), kind: item.kind(), span: item.span }),
        }
    }

    fn add(&mut self, item: &Item, access: &Access, is_optional: bool) {
        self.uses.extend(DataUse::of(item, access, is_optional));
    }
}

impl DataUse {
    pub(crate) fn of(item: &Item, access: &Access, is_optional: bool) -> Option<DataUse> {
        let path = item.text()?;
        let (span, inside) = (item.span, item.part(0..path.len()));
        Some(DataUse { path: path.into(), access: access.clone(), span, inside, is_optional })
    }
}

fn load(constant: &str) -> Access {
    Access::VirtualLoad { file_type: FileType::Constant(constant.into()), is_one_of_several: false }
}

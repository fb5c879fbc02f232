//! A path that a file names.

use files::{FileId, FileKind};
use model::uses::assets::{Access, AssetUse, Medium};
use model::{Session, Source};
use syntax::{Document, Span};

use crate::freebody::{DataFile, DataUse};

#[derive(Debug, Clone)]
pub enum Reference {
    Code(AssetUse),
    Data(DataUse),
}

impl Reference {
    pub fn path(&self) -> &str {
        match self {
            Reference::Code(it) => &it.path,
            Reference::Data(it) => &it.path,
        }
    }

    pub fn access(&self) -> &Access {
        match self {
            Reference::Code(it) => &it.access,
            Reference::Data(it) => &it.access,
        }
    }

    /// Whether the game fails without it.
    pub fn is_needed(&self) -> bool {
        let is_guarded = match self {
            Reference::Code(it) => it.is_guarded,
            Reference::Data(it) => it.is_optional,
        };
        let is_loaded = matches!(self.access(), Access::Load(_) | Access::Packaged(_)) || self.is_virtual();
        is_loaded && !is_guarded && *self.access() != Access::VirtualProbe && !self.path().is_empty()
    }

    /// Whether it is one of FreeBodyEngine's asset paths.
    pub fn is_virtual(&self) -> bool {
        matches!(self.access(), Access::VirtualLoad { .. } | Access::VirtualOpen | Access::VirtualProbe)
    }

    /// The expression or value that decides it in `file`, the file that it was gathered from.
    pub fn span(&self, file: FileId, document: &Document) -> Option<Span> {
        match self {
            Reference::Code(it) => site(it, file).map(|site| document.absolute(site.statement, site.span)),
            Reference::Data(it) => Some(it.span),
        }
    }
}

fn site(asset: &AssetUse, file: FileId) -> Option<Source> {
    asset.argument.into_iter().chain([asset.written.origin, asset.written.at]).find(|source| source.file == file)
}

/// All that a file names, once for each time that its code runs.
pub fn references(session: &Session, file: FileId) -> Vec<Reference> {
    match session.files().kind(file) {
        FileKind::Python => {
            let analysis = session.analysis(file).ok();
            let uses = analysis.iter().flat_map(|analysis| analysis.assets()).flat_map(|(_, uses)| uses);
            let is_own = |it: &&AssetUse| it.access != Access::ChangeFolder && site(it, file).is_some();
            uses.filter(is_own).cloned().map(Reference::Code).collect()
        }
        FileKind::FreeBody => {
            let uses = DataFile::read(session.files(), file).into_iter().flat_map(|data| data.uses);
            uses.map(Reference::Data).collect()
        }
        FileKind::Manifest => {
            let manifest = config::ProjectFile::read(session, file);
            let main = manifest.as_ref().and_then(|it| config::schema::effective(it.root.as_ref().ok()?, "main"));
            // A rule of its own reports it.
            let main = main.and_then(|main| DataUse::of(&main.item, &Access::Load(Medium::Scene), true));
            main.into_iter().map(Reference::Data).collect()
        }
        _ => Vec::new(),
    }
}

//! Help with the paths of assets: links, hover and completion.

mod completion;
mod hover;
mod links;

use assets::Locator;
use files::FileKind;

pub use self::completion::completions;
pub(crate) use self::completion::in_string;
pub use self::hover::hover;
pub use self::links::{Link, link_at, links};

/// Other programs' strings are left to other servers.
fn is_game(locator: &Locator) -> bool {
    let Locator { session, file, project, .. } = locator;
    let uses_engine = || session.analysis(*file).is_ok_and(|analysis| analysis.uses_engine());
    project.has_manifest || locator.is_freebody() || session.files().kind(*file) == FileKind::Python && uses_engine()
}

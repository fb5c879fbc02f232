//! Assets of SimVX and FreeBodyEngine games: who names them, and where the game finds them.
//!
//! A [`Reference`] is a path that a file names. A [`Locator`] finds what it leads to, [`troubles`] says what is wrong
//! with it, and a [`Spelling`] rewrites it. Nothing here writes an asset, and all that a finding rests on is read
//! through a [`files::Snapshot`].

mod evidence;
mod finder;
pub mod freebody;
mod guards;
mod guess;
mod inventory;
mod locate;
mod probes;
mod reference;
mod spelling;
mod trouble;

pub use finder::{Found, Walk, normalised, relative};
pub use guess::{Guess, Guesser, Reason};
pub use inventory::{possibly_unused, users};
pub use locate::{Location, Locator};
pub use model::uses::assets::{Access, FileType, Medium};
pub use probes::{Describe, Description, suits};
pub use reference::{Reference, references};
pub use spelling::{Part, Spelling, is_joined};
pub use trouble::{Problem, Trouble, troubles};

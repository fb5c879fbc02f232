//! What the asset rules share: how a path is shown, and the fix that makes it lead elsewhere.

use std::path::Path;

use assets::{Guesser, Locator, Part, Problem, Reference, Spelling, Trouble, is_joined};
use edit::strings::{Place, Tracer};

use crate::diagnostic::{Fix, Safety};

pub(super) struct Advisor<'a> {
    pub locator: &'a Locator<'a>,
    pub guesser: Guesser<'a>,
    tracer: Tracer<'a>,
}

impl<'a> Advisor<'a> {
    pub fn new(locator: &'a Locator<'a>) -> Advisor<'a> {
        Advisor { locator, guesser: Guesser::new(locator), tracer: Tracer::new(locator.session) }
    }

    /// As it is written, unless it was worked out from `__file__`.
    pub fn shown(&self, trouble: &Trouble) -> String {
        let text = trouble.reference.path();
        match &trouble.location {
            Some(location) if Path::new(text).is_absolute() && !trouble.reference.is_virtual() => {
                self.locator.shown(&location.target())
            }
            _ => text.into(),
        }
    }

    pub fn spelling(&mut self, trouble: &Trouble) -> Spelling {
        Spelling::of(&mut self.tracer, self.locator.file, &trouble.reference)
    }

    /// A literal that is not written where it is used may have other readers. They too need a path's true case.
    pub fn safety(&self, trouble: &Trouble, part: &Part) -> Safety {
        let Reference::Code(asset) = &trouble.reference else { return Safety::Safe };
        let is_here = Place::of(self.locator.session.files(), asset.written.at).is_some_and(|at| at.holds(&part.place));
        let is_path = || is_joined(&part.place) || part.place.text().contains('/');
        Safety::when(is_here || matches!(trouble.problem, Problem::WrongCase(_)) && is_path())
    }

    /// `None` unless the file's own literals can be made to spell the path.
    pub fn redirect(&mut self, trouble: &Trouble, path: &Path, verb: &str, safety: Safety) -> Option<Fix> {
        let spelling = self.spelling(trouble);
        let edits = spelling.redirected(self.locator, trouble.location.as_ref()?, path)?;
        let is_own = !edits.is_empty() && edits.iter().all(|(part, _)| part.place.file == self.locator.file);
        let title = format!("{verb} `{}`", self.locator.shown(path));
        let safety = edits.iter().map(|(part, _)| self.safety(trouble, part)).fold(safety, Safety::max);
        is_own.then(|| Fix::new(title, safety, edits.into_iter().map(|(_, edit)| edit)))
    }
}

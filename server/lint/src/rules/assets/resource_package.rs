use assets::{Access, Trouble};
use edit::strings::Tracer;
use files::{EntryKind, near_miss};

use super::{Advisor, PICTURE, in_code};
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::Finding;
use crate::rule::{Example, Rule};
use crate::spelling::question;

pub static RULE: Rule = Rule {
    code: "resource-package",
    summary: "A `Resource` names a package that does not exist",
    severity: Severity::Error,
    explanation: "
The engine raises `ModuleNotFoundError` when the resource is first used. A package counts as missing only if it is not
in the project, the standard library, the environment or the list of dependencies, and no code changes `sys.path`. A
missing file in a package that exists is a [missing-file](missing-file.md).
",
    fix: Some(
        "
Changes it to the package with the nearest name. It is safe if that holds the file.
",
    ),
    example: Example {
        bad: &[
            (
                "main.py",
                r#"
from simvx.core import Resource

FROG = Resource("pond_art", "frog.png").path
"#,
            ),
            ("pondart/frog.png", PICTURE),
        ],
        good: &[(
            "main.py",
            r#"
from simvx.core import Resource

FROG = Resource("pondart", "frog.png").path
"#,
        )],
    },
    check: |context, findings| in_code(context, findings, &RULE),
};

pub(super) fn describe(advisor: &Advisor, trouble: &Trouble) -> Finding {
    let Access::Packaged(package) = trouble.reference.access() else { unreachable!("only a `Resource` has a package") };
    let (locator, name) = (advisor.locator, package.value.as_deref().unwrap_or_default());
    let spelt = Tracer::new(locator.session).trace(package.written, name, 0..name.len());
    let literal = spelt.and_then(|spelt| spelt.literal).filter(|literal| literal.place.file == locator.file);
    let (mut folder, mut names) = (locator.project.root.clone(), Vec::new());
    let is_near = name.split(['.', '/']).all(|part| {
        let listing = locator.session.files().listing(&folder);
        let folders = listing.entries().filter(|(name, kind)| *kind == EntryKind::Folder && !name.contains('.'));
        let near = near_miss(part, folders.map(|(name, _)| name));
        folder.extend(near);
        names.extend(near.map(String::from));
        near.is_some()
    });
    let guess = Some(names.join(".")).filter(|guess| is_near && guess != name);
    let fix = guess.as_ref().zip(literal.as_ref()).and_then(|(guess, literal)| {
        let safety = Safety::when(locator.exists(&folder.join(trouble.reference.path())));
        Some(Fix::replace(literal.place.span, &literal.respell(guess)?, safety))
    });
    let question = question(guess.map(|guess| format!("`{guess}`")));
    let row_of = |source: model::Source| (source.file, source.statement);
    // A constant on another row is fixed there, and reported where it is used.
    let is_here = matches!(&trouble.reference, assets::Reference::Code(it) if row_of(it.written.origin) == row_of(package.written.origin));
    Finding::new(format!("There is no package `{name}`.{question}"))
        .at(literal.filter(|_| is_here).map(|literal| literal.place.span))
        .with_fixes(fix)
}

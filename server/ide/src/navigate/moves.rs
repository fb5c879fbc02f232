//! The edits that keep every path leading to its file when files and folders move.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use assets::freebody::PROJECT_FILE;
use assets::{Access, Found, Location, Locator, Reference, Spelling, is_joined};
use edit::strings::{Tracer, path_parts};
use files::{FileId, FileKind, Project, Snapshot};
use model::Session;
use rustc_hash::FxHashMap;
use syntax::Edit;
use syntax::ast::{Expr, ExprKind};

use super::renaming::{Draft, listed, reads, suspects};
use super::{Place, Rename, Workspace};

/// So many moved names are looked for in the strings that no path explains.
const MAX_SEARCHED: usize = 32;

struct Moves(FxHashMap<PathBuf, PathBuf>);

/// What one reference needs of the literals that spell it.
struct Need {
    site: Place,
    /// Each literal, with its edit unless it must stay as it is.
    claims: Vec<(Place, Option<Edit>)>,
    /// Whether those edits keep it leading to its file.
    is_met: bool,
    /// The variables that its literals go through.
    through: Vec<Place>,
    /// Those of them that hold a bare name that changes, and whether that is a folder's.
    words: Vec<(Place, bool)>,
}

/// `moves` are old and new paths, and none has happened yet. A literal is edited only if all its readers agree.
pub fn follow_moves(workspace: Workspace, moves: &[(PathBuf, PathBuf)]) -> Rename {
    let files = workspace.files;
    let resolved = |(old, new): &(PathBuf, PathBuf)| Some((entry(files, old)?, entry(files, new)?));
    let moves = Moves(moves.iter().filter_map(resolved).collect());
    let folders: BTreeSet<&Path> = moves.0.keys().filter_map(|old| old.parent()).collect();
    let projects: FxHashMap<_, _> =
        folders.iter().map(|it| files.project_at(it)).map(|it| (it.root.clone(), it)).collect();
    let users: BTreeSet<FileId> = projects
        .values()
        .filter(|project| is_game(files, project))
        .flat_map(|project| assets::users(files, project))
        .collect();
    let users = Vec::from_iter(users);
    let needs: Vec<Need> =
        workspace.map(&users, |session, file| moves.needs(session, file)).into_iter().flatten().collect();

    let mut claims: Vec<&(Place, Option<Edit>)> = needs.iter().flat_map(|need| &need.claims).collect();
    claims.sort_by(|a, b| a.0.cmp(&b.0));
    let contested = contested(&claims);
    let explained: BTreeSet<&Place> = needs.iter().flat_map(|need| &need.through).collect();
    let mut shared = FxHashMap::default();
    // A bare name may also be a key, or a node's name. Whatever joins a folder's name to more needs the new one.
    let mut is_shared = |(variable, is_folder): &(Place, bool)| {
        let Some(name) = variable.expression().and_then(|(_, expr)| expr.last_name()) else { return false };
        let home = name.contains(char::is_lowercase).then_some(variable.file);
        *shared.entry((name.clone(), home, *is_folder)).or_insert_with(|| {
            let readers = users.iter().filter(|file| home.is_none_or(|home| home == **file));
            readers
                .flat_map(|file| reads(files, *file, name))
                .any(|read| !(explained.contains(&read) || *is_folder && is_joined(&read)))
        })
    };
    let mut draft = Draft::default();
    for Need { site, claims, is_met, words, .. } in &needs {
        let edits = claims.iter().filter_map(|(place, edit)| Some((place, edit.as_ref()?)));
        let is_blocked = |(place, _): &(Place, _)| contested.contains(place);
        let is_broken =
            |place: &Place| files.kind(place.file) == FileKind::Python && place.document.first_error().is_some();
        let is_stuck = edits.clone().next().is_some() && claims.iter().any(is_blocked);
        if !is_met || is_stuck || words.iter().any(&mut is_shared) || edits.clone().any(|(place, _)| is_broken(place)) {
            draft.unproved.push(site.clone());
        } else {
            draft.changes.extend(edits.map(|(place, edit)| (place.at(edit.span), edit.text.clone())));
        }
    }
    let is_explained = |place: &Place| {
        let before =
            claims.partition_point(|(claim, _)| (claim.file, claim.span.start) <= (place.file, place.span.start));
        claims[..before].last().is_some_and(|(claim, _)| claim.holds(place))
    };
    let unexplained = moves.mentions(workspace, &users).into_iter().filter(|place| !is_explained(place));
    let left: Vec<Place> = std::mem::take(&mut draft.unproved).into_iter().chain(unexplained).collect();
    let warning = (!left.is_empty()).then(|| {
        format!("These places may name what was moved and were not edited, so check them: {}.", listed(files, left))
    });
    // It refuses only a file with a syntax error, and none has an edit.
    Rename { warning, ..draft.finish(files, "").unwrap_or_default() }
}

/// The paths of other programs are not ours to edit.
fn is_game(files: &Snapshot, project: &Project) -> bool {
    let names_engine = |file: &FileId| files.text(*file).is_ok_and(|text| text.contains("simvx"));
    project.has_manifest
        || files.entry(&project.root, PROJECT_FILE).is_some()
        || files.python_files(project).iter().any(names_engine)
}

/// With the links above it resolved. If it is a link itself, that is what moves.
fn entry(files: &Snapshot, path: &Path) -> Option<PathBuf> {
    Some(files.path(files.file_id(path.parent()?)).join(path.file_name()?))
}

/// The literals that overlap and are wanted in different ways. `claims` are sorted.
fn contested<'a>(claims: &[&'a (Place, Option<Edit>)]) -> BTreeSet<&'a Place> {
    let (mut contested, mut rest) = (BTreeSet::new(), claims);
    while let Some((first, wanted)) = rest.first().copied() {
        let mut end = first.span.end;
        let overlaps = |(place, _): &&&(Place, _)| {
            let overlaps = place.file == first.file && place.span.start <= end;
            end = end.max(place.span.end);
            overlaps
        };
        let (group, later) = rest.split_at(rest.iter().take_while(overlaps).count());
        if group.iter().any(|(_, edit)| edit != wanted) {
            contested.extend(group.iter().map(|(place, _)| place));
        }
        rest = later;
    }
    contested
}

impl Moves {
    fn apply(&self, path: &Path) -> PathBuf {
        let moved = |old: &Path| Some(self.0.get(old)?.iter().chain(path.strip_prefix(old).ok()?).collect());
        path.ancestors().find_map(moved).unwrap_or_else(|| path.to_owned())
    }

    fn needs(&self, session: &Session, file: FileId) -> Vec<Need> {
        let (files, locator, mut tracer) = (session.files(), Locator::new(session, file), Tracer::new(session));
        let Some(start) = Place::start_of(files, file) else { return Vec::new() };
        let mut anchors = FxHashMap::default();
        let need = |reference: Reference| {
            let site = start.at(reference.span(file, &start.document)?);
            // Where `..` follows a link, the text does not say where the path leads.
            let is_plain = |it: &Location| matches!(&it.found, Found::Exact(path, _) if *path == it.target());
            let location = locator.locate(&reference).filter(is_plain)?;
            let anchor = match &reference {
                Reference::Code(asset) if Path::new(&location.text).is_absolute() => {
                    let origin = asset.written.origin;
                    let key = (origin.file, origin.statement, origin.span);
                    anchors.entry(key).or_insert_with(|| tracer.anchor(origin).map(|file| files.path(file))).clone()
                }
                _ => None,
            };
            let spelling = Spelling::of(&mut tracer, file, &reference);
            let texts = spelling.respelt(&locator, &location, anchor.as_deref(), &|path| self.apply(path));
            let loses_package =
                matches!(reference.access(), Access::Packaged(_)) && self.0.contains_key(&location.base);
            let (claims, through, words) = Default::default();
            let mut need = Need { site, claims, is_met: texts.is_some() && !loses_package, through, words };
            for (part, text) in spelling.parts.iter().zip(texts.unwrap_or_default()) {
                let edit = (location.text[part.range.clone()] != text).then(|| part.edit(&text));
                need.is_met &= !matches!(edit, Some(None));
                need.through.extend_from_slice(part.through());
                if edit.is_some() && !location.text[part.range.clone()].contains('/') && !is_joined(&part.place) {
                    let is_folder = part.range.end < location.text.len();
                    need.words.extend(part.through().iter().map(|variable| (variable.clone(), is_folder)));
                }
                need.claims.push((part.place.clone(), edit.flatten()));
            }
            Some(need)
        };
        assets::references(session, file).into_iter().filter_map(need).collect()
    }

    /// The strings that hold a moved name as a path would.
    fn mentions(&self, workspace: Workspace, users: &[FileId]) -> Vec<Place> {
        let names: BTreeSet<&str> = self.0.keys().filter_map(|old| old.file_name()?.to_str()).collect();
        let is_path = |expr: &Expr, outer: Option<&Expr>| {
            let is_joined = outer.is_some_and(|outer| match &outer.kind {
                ExprKind::Call(call) => path_parts(call).is_some(),
                kind => matches!(kind, ExprKind::Binary(..)),
            });
            is_joined || expr.as_str().is_none_or(|text| text.contains(['/', '.']))
        };
        let is_stem = |_: &Expr, outer: Option<&Expr>| {
            outer.and_then(|outer| outer.as_call()?.function.last_name()).is_some_and(|name| name == "with_stem")
        };
        let search = |_: &Session, file: FileId| -> Vec<Place> {
            let find = |name: &&str| {
                let stem = name.rsplit_once('.').map(|(stem, _)| suspects(workspace.files, file, stem, is_stem));
                suspects(workspace.files, file, name, is_path).into_iter().chain(stem.unwrap_or_default())
            };
            names.iter().take(MAX_SEARCHED).flat_map(find).collect()
        };
        workspace.map(users, search).concat()
    }
}

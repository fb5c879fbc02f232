//! No position of a damaged file makes a request panic, or a rename break the file.

use std::sync::Arc;

use files::{Options, Store};
use ide::navigate::{self, Place, Workspace};
use model::Cache;
use syntax::{Document, Span, apply_edits};

use super::cases::{all, unmarked};
use crate::support::TempProject;

const DAMAGE: [&str; 14] = ["", "\"", "'", "\\", "/", "(", ")", "é", "😀", "f", "{", "\n", ".", "\\x2f"];

#[test]
fn every_position_of_damaged_scenes_gets_a_sound_answer() {
    let (mut random, mut renames) = (fastrand::Rng::with_seed(4), 0);
    for case in all() {
        let project = TempProject::new(&[("simvx.toml", "")]);
        case.files.iter().for_each(|(path, marked)| project.write(path, unmarked(marked)));
        let (path, marked) = case.files.iter().nth(random.usize(..case.files.len())).unwrap();
        let mut letters: Vec<String> = unmarked(marked).chars().map(String::from).collect();
        // Some stay whole, since a file that does not parse is never renamed in.
        for _ in 0..random.usize(..3).min(letters.len()) {
            let at = random.usize(..letters.len());
            letters[at] = DAMAGE[random.usize(..DAMAGE.len())].into();
        }
        let (text, mut store) = (letters.concat(), Store::new(Options { python: None }));
        let file = store.file_id(&project.path(path));
        store.open(file, &text);
        let (cache, files) = (Cache::default(), store.snapshot());
        let (workspace, document) = (Workspace { cache: &cache, files: &files }, files.document(file).unwrap());
        navigate::symbols(workspace, &[file], "");
        let mut last = None;
        for offset in text.char_indices().map(|(at, _)| at as u32).chain([document.len()]) {
            let cursor = Place { file, document: Arc::clone(&document), span: Span::new(offset, offset) };
            navigate::highlights(workspace, &cursor);
            let word = navigate::definition(workspace, &cursor).map(|found| found.origin);
            if word.is_none() || std::mem::replace(&mut last, word) == word {
                continue;
            }
            let references = navigate::references(workspace, &cursor).unwrap();
            assert!(references.iter().all(|it| it.place.span.end <= it.place.document.len()), "{text}");
            let new = ["other", "o'\"\\{"][random.usize(..2)];
            for edited in navigate::rename(workspace, &cursor, new).into_iter().flatten().flat_map(|it| it.files) {
                let after = apply_edits(&edited.document.text(), &edited.edits);
                let is_python = files.path(edited.file).extension().is_some_and(|it| it == "py");
                assert!(!is_python || Document::new(&after).first_error().is_none(), "{}:\n{after}", case.title);
                renames += 1;
            }
        }
    }
    assert!(renames > 0);
}

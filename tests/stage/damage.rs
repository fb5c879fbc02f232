//! Documents and scripts that are damaged or cut short.

use files::{Options, Store};
use ide::navigate::{self, Place, Workspace};
use model::{Cache, Session};
use stage::{Stage, script};
use syntax::Span;

use super::{PREVIEW, compiled, fixture};
use crate::support::TempProject;

fn damaged(text: &str, pieces: &[&str], random: &mut fastrand::Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..random.usize(1..4) {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.floor_char_boundary(start + random.usize(..6));
        text.replace_range(start..end, pieces[random.usize(..pieces.len())]);
    }
    text
}

#[test]
fn each_name_in_a_damaged_document_is_found_where_it_is_written() {
    let (mut random, mut read) = (fastrand::Rng::with_seed(5), 0);
    for original in ["swap", "painted"].map(compiled) {
        for _ in 0..200 {
            let text = damaged(&original, &["", "é", "😀", "\\n", "/", "1", "\"", "null"], &mut random);
            let Ok(stage) = Stage::parse(text.as_str().into()) else { continue };
            read += 1;
            for mention in &stage.mentions {
                assert!(text.get(mention.word.inside().range()).is_some(), "{text}");
                assert_eq!(stage.mention_at(mention.word.inside().start).unwrap().word.span, mention.word.span);
                assert!(mention.declared.is_none_or(|span| stage.declared_at(span).unwrap().is_declaration()));
            }
        }
    }
    assert!(read > 20, "only {read} were still JSON");
}

#[test]
fn each_plain_value_in_a_damaged_script_is_its_own_text() {
    let original = std::fs::read_to_string(fixture("projects/painted/scene.md")).unwrap();
    let pieces = ["", "é", "\"", "'", "\\", "{", "}", ": ", ":", " #", "\n", "\r", "- ", "```", "\u{a0}", "\u{c}"];
    let (mut random, mut seen) = (fastrand::Rng::with_seed(6), 0);
    for _ in 0..3000 {
        let mut text = damaged(&original, &pieces, &mut random);
        text.truncate(text.floor_char_boundary(random.usize(..text.len() * 2)));
        for action in script::shots(&text).iter().flat_map(|shot| &shot.actions) {
            for word in action.target.iter().chain(&action.property) {
                assert!(word.is_quoted || text[word.inside().range()].trim_start_matches(' ') == &*word.text, "{text}");
                seen += 1;
            }
        }
    }
    assert!(seen > 3000);
}

#[test]
fn every_answer_lies_within_the_damaged_text() {
    let project = TempProject::new(&[("an.toml", "")]);
    let (mut store, cache) = (Store::new(Options::default()), Cache::default());
    let pair = [PREVIEW, "scene.md"].map(|name| store.file_id(&project.path(name)));
    project.write(PREVIEW, "");
    for file in pair {
        store.open(file, "");
    }
    let pieces = ["", "", "é", "😀", "\\n", "/", "::", "1", "\"", "'", "null", "[", "}", ",", "\r\n"];
    let (mut random, mut counts) = (fastrand::Rng::with_seed(7), [0; 4]);
    for name in ["swap", "painted", "overlay", "scope"].repeat(60) {
        let script = std::fs::read_to_string(fixture("projects").join(name).join("scene.md")).unwrap();
        for (file, original) in pair.into_iter().zip([compiled(name), script]) {
            let mut text = damaged(&original, &pieces, &mut random);
            if random.bool() {
                // Damage to a name alone leaves the syntax sound, and so reaches further.
                let word = ["lamp", "set", "wall", "name", "alpha", "target", "children"][random.usize(..7)];
                text =
                    original.replacen(word, ["", "root", "é😀", "a/b", "lamp"][random.usize(..5)], random.usize(1..4));
            }
            text.truncate(text.floor_char_boundary(random.usize(..text.len() * 5)));
            store.replace(file, &text);
        }
        let files = store.snapshot();
        let (session, workspace) = (Session::new(&cache, &files), Workspace { cache: &cache, files: &files });
        let assert_within = |file, span: Span| {
            let text = files.text(file).unwrap();
            assert!(text.get(span.range()).is_some(), "{span:?} in {text:?}");
        };
        for file in pair {
            let (text, document) = (files.text(file).unwrap(), files.document(file).unwrap());
            for finding in lint::check(&session, file) {
                let edits = finding.fixes.iter().flat_map(|fix| &fix.edits).map(|edit| edit.span);
                let related = finding.related.iter().map(|(span, _)| *span);
                edits.chain(related).chain([finding.span]).for_each(|span| assert_within(file, span));
                counts[0] += 1;
            }
            let mut symbols = if file == pair[0] { ide::outline(&session, file, &document) } else { Vec::new() };
            while let Some(symbol) = symbols.pop() {
                assert!(symbol.span.start <= symbol.selection.start && symbol.selection.end <= symbol.span.end);
                assert_within(file, symbol.span);
                symbols.extend(symbol.children);
            }
            let values = text.match_indices("target").map(|(at, _)| at + random.usize(6..14)).collect::<Vec<_>>();
            for offset in values.into_iter().chain((0..8).map(|_| random.usize(..=text.len()))).chain([text.len()]) {
                let offset = text.floor_char_boundary(offset) as u32;
                for item in ide::stage::completion(&session, file, offset) {
                    assert!(item.span.start <= offset && offset <= item.span.end, "{offset} in {text:?}");
                    assert_within(file, item.span);
                    counts[1] += 1;
                }
                if let Some(hover) = ide::stage::hover(&session, file, offset) {
                    assert_within(file, hover.span);
                    counts[2] += 1;
                }
                let cursor = Place { file, document: document.clone(), span: Span::new(offset, offset) };
                let declared = navigate::definition(workspace, &cursor).into_iter().flat_map(|found| found.targets);
                let used = navigate::references(workspace, &cursor).into_iter().flatten().map(|mention| mention.place);
                for place in declared.chain(used) {
                    assert_within(place.file, place.span);
                    counts[3] += 1;
                }
            }
        }
    }
    assert!(counts.iter().all(|count| *count > 100), "{counts:?}");
}

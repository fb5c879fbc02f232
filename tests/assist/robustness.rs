//! Every request, at every position of damaged scenes.

use files::{Options, Store};
use ide::assist;
use model::{Cache, Session};
use syntax::Span;

use super::cases::sections;

const DAMAGE: [&str; 20] = [
    "(", ")", "[", "{", "\"", "'", "\"\"\"", "\\", "#", ".", ",", "=", ":", "\n", "\r", "\t", "é", "😀", "def ", "f\"{",
];
const SCENES_PER_SECTION: usize = 4;

#[test]
fn damaged_scenes_get_sound_answers_everywhere() {
    let (mut random, mut answers) = (fastrand::Rng::with_seed(1), 0);
    for section in sections() {
        let (mut store, cache) = (Store::new(Options::default()), Cache::default());
        let file = store.file_id(&section.project.path("scene.py"));
        let scenes: Vec<String> = section.scenes().collect();
        store.open(file, "");
        for round in 0..SCENES_PER_SECTION {
            let scene = &scenes[random.usize(..scenes.len())];
            let (cursor, mut text) = (scene.find('‸').unwrap(), scene.replace('‸', ""));
            for _ in 0..round {
                let start = text.floor_char_boundary(random.usize(cursor / 2..text.len().max(cursor)));
                let end = text.floor_char_boundary(start + random.usize(..3));
                text.replace_range(start..end, DAMAGE[random.usize(..DAMAGE.len())]);
            }
            if round % 2 == 0 {
                text.truncate(text.floor_char_boundary(cursor.saturating_sub(random.usize(..8))));
            }
            store.replace(file, &text);
            let files = store.snapshot();
            let (session, document) = (Session::new(&cache, &files), files.document(file).unwrap());
            let slice = |span: Span| text.get(span.range()).unwrap_or_else(|| panic!("{span:?} in {text:?}"));
            for offset in (0..=text.len()).filter(|offset| text.is_char_boundary(*offset)).map(|offset| offset as u32) {
                let holds_cursor = |span: Span| span.start <= offset && offset <= span.end;
                for item in assist::completions(&session, file, offset).items {
                    let is_apart = |span: Span| span.end <= item.span.start || item.span.end <= span.start;
                    let is_sound = holds_cursor(item.span) && item.also.iter().all(|edit| is_apart(edit.span));
                    assert!(is_sound && !slice(item.span).contains(['\n', '\r']), "{item:?} at {offset} in {text:?}");
                    answers += 1;
                }
                if let Some(hover) = assist::hover(&session, file, offset) {
                    slice(hover.span);
                }
                if let Some(signature) = assist::signature(&session, file, offset) {
                    assert!(signature.active.is_none_or(|active| active < signature.parameters.len()));
                }
                let spans = syntax::cursor::enclosing_spans(&document, offset);
                assert!(
                    spans.iter().all(|span| holds_cursor(*span) && !slice(*span).is_empty()),
                    "{offset} in {text:?}"
                );
                assert!(spans.is_sorted_by(|inner, outer| outer.start <= inner.start && inner.end <= outer.end));
                for hint in assist::hints(&session, file, Span::new(offset, offset)) {
                    assert_eq!(hint.offset, offset);
                }
                assert_eq!(assist::recolour(&session, file, Span::new(offset, offset), [0.5; 4]), None);
            }
            for swatch in assist::swatches(&session, file) {
                assert_eq!(assist::recolour(&session, file, swatch.span, swatch.channels).unwrap(), slice(swatch.span));
            }
        }
    }
    assert!(answers > 0);
}

//! Whatever the cache has seen, the answers are those of a fresh one; and a small edit runs little code.

use std::fmt::Write;

use files::{FileId, Options, Snapshot, Store};
use model::{Cache, Scene, Session};
use syntax::Span;

use crate::rules::cases;
use crate::rules::harness::Spelling;
use crate::support::TempProject;

/// Most edits keep the statement whole, since those are the ones that are replayed.
const NUMBERS: [&str; 6] = ["0", "1", "2", "9999", "0.5", "-3"];
const FRAGMENTS: [&str; 12] = ["x", "(", ")", "\n", "    ", ",", "\"", "self", "Node()", " if x else 1", "#", ""];
const TYPED: [&str; 7] = ["s", "1", " self ", " = ", " super ", ".add_child ", " import Node "];

fn describe(scene: &Scene, text: &mut String) {
    for node in &scene.nodes {
        let facts =
            (&node.name, node.class_name(), node.certain, node.complete, node.parent, &node.built, &node.attached);
        writeln!(text, "{facts:?}").unwrap();
        for value in &node.values {
            writeln!(text, "  {}={} {:?} {:?}", value.name, value.value, value.written, value.assigned).unwrap();
        }
    }
}

fn answers(cache: &Cache, snapshot: &Snapshot, files: &[FileId]) -> String {
    let mut text = String::new();
    for file in files {
        let session = Session::new(cache, snapshot);
        writeln!(text, "{:#?}", lint::check(&session, *file)).unwrap();
        let supposed = session.analysis(*file).unwrap().scenes().to_vec();
        supposed.iter().chain(&session.scenes(*file)).for_each(|scene| describe(scene, &mut text));
    }
    text
}

fn random_edit(text: &str, random: &mut fastrand::Rng) -> Option<(Span, String)> {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let bytes = text.as_bytes();
    let starts = (0..bytes.len()).filter(|at| is_word(bytes[*at]) && (*at == 0 || !is_word(bytes[at - 1])));
    let words: Vec<&str> =
        starts.map(|at| &text[at..at + bytes[at..].iter().take_while(|byte| is_word(**byte)).count()]).collect();
    let numbers: Vec<&str> = words.iter().copied().filter(|word| word.as_bytes()[0].is_ascii_digit()).collect();
    let (old, new) = match random.u8(..10) {
        0..4 if !numbers.is_empty() => (random.choice(numbers)?, random.choice(NUMBERS)?.to_owned()),
        0..7 => random.choice(&words).map(|word| (*word, format!("{word}x")))?,
        7 => (*random.choice(&words)?, random.choice(&words)?.to_string()),
        _ => (*random.choice(&words)?, random.choice(FRAGMENTS)?.to_owned()),
    };
    let start = (old.as_ptr() as usize - text.as_ptr() as usize) as u32;
    Some((Span::new(start, start + old.len() as u32), new))
}

/// `INCREMENTAL_EDITS=500` makes a longer run.
#[test]
fn random_edits_give_the_answers_of_a_fresh_cache() {
    let edits: u64 = std::env::var("INCREMENTAL_EDITS").map_or(12, |edits| edits.parse().unwrap());
    let all = cases::in_folder("fixtures/trees").into_iter().chain(cases::all().into_iter().step_by(if edits > 12 {
        1
    } else {
        5
    }));
    for (seed, (_, case)) in all.enumerate() {
        let project = case.project(Spelling::Plain);
        let (mut store, cache, mut random) =
            (Store::new(Options::default()), Cache::default(), fastrand::Rng::with_seed(seed as u64));
        let snapshot = store.snapshot();
        let files: Vec<FileId> =
            snapshot.discover(&[project.root().into()]).files.iter().map(|found| found.file).collect();
        files.iter().for_each(|file| store.open(*file, &snapshot.text(*file).unwrap()));
        let agree = |store: &Store, file: FileId| {
            let (kept, fresh) =
                (answers(&cache, &store.snapshot(), &files), answers(&Cache::default(), &store.snapshot(), &files));
            let difference = || similar::TextDiff::from_lines(&kept, &fresh).unified_diff().to_string();
            assert!(kept == fresh, "{}:\n{}\n{}", case.title, store.buffer(file).unwrap().text(), difference());
        };
        for _ in 0..edits {
            let Some(&file) = random.choice(&files) else { break };
            let text = store.buffer(file).unwrap().text();
            let Some((span, new)) = random_edit(&text, &mut random) else { continue };
            store.edit(file, span, &new);
            agree(&store, file);
            // Typing on, in a statement that may now be broken.
            if FRAGMENTS.contains(&new.as_str()) {
                let (end, more) = (span.start + new.len() as u32, random.choice(TYPED).unwrap());
                store.edit(file, Span::new(end, end), more);
                agree(&store, file);
                store.edit(file, Span::new(end, end + more.len() as u32), "");
                agree(&store, file);
            }
            // Undoing most edits keeps the scene worth evaluating.
            if !NUMBERS.contains(&new.as_str()) && random.u8(..20) > 0 {
                store.edit(file, Span::new(span.start, span.start + new.len() as u32), &text[span.range()]);
                agree(&store, file);
            }
        }
    }
}

#[test]
fn an_edit_runs_only_what_depends_on_it() {
    let mut scene = "from simvx.core import Node2D, Timer, Vec2\n\n\nclass Lamp(Node2D):\n    def __init__(self, delay, **kwargs):\n        \
                     super().__init__(**kwargs)\n        self.add_child(Timer(duration=delay))\n\n\n\
                     class Main(Node2D):\n    def on_ready(self):\n        pause = 77.0\n".to_owned();
    for index in 0..300 {
        let position = format!("position=Vec2({index}, 0)");
        writeln!(scene, "        n{index} = Node2D({position})\n        self.add_child(n{index})").unwrap();
        writeln!(scene, "        n{index}.add_child(Lamp({index}.5))").unwrap();
    }
    scene += "        self.add_child(Timer(duration=pause))\n";
    let edits = [
        ("Vec2(150, 0)", "Vec2(150, 1)", None),
        ("position=Vec2(150,", "positon=Vec2(150,", Some("unknown-kwarg")),
        ("Vec2(150,", "Vec9(150,", Some("unknown-engine-name")),
        ("n150 = Node2D(", "n150 = Node2E(", Some("unknown-engine-name")),
        ("Lamp(150.5)", "Lamp(9150.5)", Some("range-clamped")),
        ("77.0", "7777.0", Some("range-clamped")),
    ];
    let project = TempProject::new(&[("scene.py", &scene)]);
    let (mut store, cache) = (Store::new(Options::default()), Cache::default());
    let file = store.file_id(&project.path("scene.py"));
    store.open(file, &scene);
    let check = |store: &Store| {
        let snapshot = store.snapshot();
        let session = Session::new(&cache, &snapshot);
        let serious = lint::check(&session, file).into_iter().find(|found| found.severity != lint::Severity::Hint);
        (serious.map(|found| found.code), session.analysis(file).unwrap().statements_run())
    };
    assert!(matches!(check(&store), (None, 1500..)));
    for (old, new, code) in edits {
        for (text, expected) in [(scene.replace(old, new), code), (scene.clone(), None)] {
            store.replace(file, &text);
            let (found, statements) = check(&store);
            assert!(
                found == expected && (1..=6).contains(&statements),
                "{new}: {found:?} after {statements} statements"
            );
        }
    }
    let typed =
        |text: &str| scene.replace("        n150 = ", &format!("        self.add_child({text}\n        n150 = "));
    store.replace(file, &typed("Tim"));
    assert!(matches!(check(&store), (Some("syntax-error"), 1500..)));
    for text in ["Timer", "Timer(dura", "Timer(duration=0."] {
        store.replace(file, &typed(text));
        assert_eq!(check(&store), (Some("syntax-error"), 1), "{text}");
    }
}

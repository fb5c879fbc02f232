//! Completion and hover. `|` marks the cursor.

use files::{Options, Store};
use ide::project_files::{completion, hover};
use model::{Cache, Session};
use syntax::{Edit, apply_edits};

use super::SETTINGS;
use crate::support::TempProject;

const TOML: &str = "simvx.toml";
const KEYS: &str = "from simvx.core import Key, Node\nclass Keys(Node):\n    input_context = {'run fast': [Key.R]}\n";

fn ask<T>(name: &str, marked: &str, question: impl FnOnce(&Session, files::FileId, u32) -> T) -> T {
    let project = TempProject::new(&[(TOML, ""), ("keys.py", KEYS), ("src/main.py", "")]);
    let mut store = Store::new(Options::default());
    let file = store.file_id(&project.path(name));
    store.open(file, &marked.replace('|', ""));
    question(&Session::new(&Cache::default(), &store.snapshot()), file, marked.find('|').unwrap() as u32)
}

#[test]
fn a_completion_writes_the_right_text() {
    for (name, marked, label, expected) in [
        (TOML, "|", "main", "main = "),
        (TOML, "[dis|", "display", "[display"),
        (TOML, "[|]\n", "export.web", "[export.web]\n"),
        (TOML, "[export.|]", "exe", "[export.exe]"),
        (TOML, "[display]\r\nwi|\r\n", "width", "[display]\r\nwidth = \r\n"),
        (TOML, "[display]\nwi|dt = 1", "width", "[display]\nwidth = 1"),
        (TOML, "audio.|", "master_volume", "audio.master_volume = "),
        (TOML, "display = { width = 1, | }", "vsync", "display = { width = 1, vsync =  }"),
        (TOML, "[display]\nvsync = |", "false", "[display]\nvsync = false"),
        (TOML, "[rendering]\nbackend = |", "sdl3", "[rendering]\nbackend = \"sdl3\""),
        (TOML, "[rendering]\r\nbackend = 'v|\r\n", "vulkan", "[rendering]\r\nbackend = 'vulkan\r\n"),
        (TOML, "name = \"é😀\"\nmain = \"s|\"", "src/main.py", "name = \"é😀\"\nmain = \"src/main.py\""),
        (TOML, "[input]\n|", "ui_accept", "[input]\nui_accept"),
        (TOML, "[input]\nru|", "run fast", "[input]\n\"run fast\""),
        (TOML, "[input]\na = [\n\"w\",\n\"mouse:|\"\n]", "mouse:left", "[input]\na = [\n\"w\",\n\"mouse:left\"\n]"),
        (TOML, "input.a = [|", "space", "input.a = [\"space\""),
        (TOML, "input.a = [\"ctrl+|\"]", "s", "input.a = [\"ctrl+s\"]"),
        (TOML, "input.a = [{ |", "held", "input.a = [{ held = "),
        (TOML, "input.a = [{ held = [\"|\"] }]", "alt", "input.a = [{ held = [\"alt\"] }]"),
        (TOML, "input.b = []\ninput.a = [{ low = { name = \"|", "b", "input.b = []\ninput.a = [{ low = { name = \"b"),
        (SETTINGS, "{|}", "general", "{\"general\": }"),
        (
            SETTINGS,
            "{\"ide\": {},\n\"general\": {\"ph|\"}}",
            "physics_backend",
            "{\"ide\": {},\n\"general\": {\"physics_backend\"}}",
        ),
        (SETTINGS, "{\"general\":{\"physics_backend\":|}}", "jolt", "{\"general\":{\"physics_backend\":\"jolt\"}}"),
        (
            SETTINGS,
            "{\"editor\":{\"snap_size\":0.5,\"show_grid\":t|",
            "true",
            "{\"editor\":{\"snap_size\":0.5,\"show_grid\":true",
        ),
    ] {
        let offered = ask(name, marked, completion);
        let chosen = offered.iter().find(|it| it.label == label).unwrap_or_else(|| panic!("{marked}: {offered:#?}"));
        let edit = Edit { span: chosen.span, text: chosen.text.clone() };
        assert_eq!(apply_edits(&marked.replace('|', ""), &[edit]), expected);
    }
}

#[test]
fn only_what_fits_is_offered() {
    for (name, marked, expected) in [
        (TOML, "[physics]\n|\ngravity = 9.8", &["fps"][..]),
        (TOML, "main = \"|\"", &["src/main.py", "keys.py"]),
        (TOML, "[input]\nb = []\na = [{ name = | }]", &["b"]),
        (TOML, "[balance]\n|", &[]),
        (TOML, "[display]\nwidth = |", &[]),
        (TOML, "[display]\nvsync = true |", &[]),
        (TOML, "[display] # |", &[]),
        (TOML, "name = \"[|\"", &[]),
        (TOML, "input.a = |", &[]),
        (SETTINGS, "{\"ide\": {}, |}", &["general", "editor"]),
        (SETTINGS, "{\"ide\": {\"keybindings\": {|}}}", &[]),
        ("other.toml", "|", &[]),
    ] {
        let labels: Vec<_> = ask(name, marked, completion).into_iter().map(|it| it.label).collect();
        assert_eq!(labels, expected, "{marked}");
    }
}

#[test]
fn hover_explains_the_word() {
    for (name, marked, expected) in [
        (TOML, "[display]\nwid|th = 1", Some(("width", "`display.width`: a whole number, 1 or more; default 1280"))),
        (TOML, "[export.w|eb]\n=", Some(("web", "`export.web`: a table"))),
        (TOML, "rendering.backend = 'sd|l3'", Some(("sdl3", "one of \"vulkan\", \"sdl3\""))),
        (TOML, "input.a = ['touch:p|an']", Some(("touch:pan", "a stick"))),
        (TOML, "input.a = [{ he|ld = [] }]", Some(("held", "must be down"))),
        (TOML, "[input]\n'run| fast' = ['r']", Some(("run fast", "`['r']`\n\nAlso declared in `keys.py`."))),
        (TOML, "[input]\nui_up = ['w']\na = [{ name = 'ui_|up' }]", Some(("ui_up", "replaces the engine's"))),
        (SETTINGS, "{\"editor\": {\"show_|grid\": false}}", Some(("show_grid", "default true"))),
        (TOML, "[balance]\nwid|th = 1", None),
        (TOML, "# wid|th", None),
    ] {
        let text = marked.replace('|', "");
        match (ask(name, marked, hover), expected) {
            (Some(found), Some((word, part))) => {
                assert!(text[found.span.range()] == *word && found.markdown.contains(part), "{marked}: {found:?}");
            }
            (found, expected) => assert!(found.is_none() && expected.is_none(), "{marked}: {found:?}"),
        }
    }
}

#[test]
fn any_text_gets_an_answer_within_the_text() {
    let pieces = [
        "[",
        "]",
        "{",
        "}",
        "\"",
        "'",
        "\"\"\"",
        "=",
        ":",
        ",",
        ".",
        "\n",
        "\r\n",
        "\r",
        " ",
        "#",
        "\\",
        "é",
        "+",
        "input",
        "a",
        "display",
        "name",
        "general",
        "True",
        "[input]\na = [",
        "{\"ide\": ",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let project = TempProject::new(&[(TOML, "")]);
    let (mut store, cache) = (Store::new(Options::default()), Cache::default());
    let files = [TOML, SETTINGS].map(|name| store.file_id(&project.path(name)));
    files.iter().for_each(|file| store.open(*file, ""));
    for _ in 0..600 {
        let text: String = (0..random.usize(..10)).map(|_| random.choice(pieces).unwrap()).collect();
        let file = random.choice(files).unwrap();
        store.replace(file, &text);
        let snapshot = store.snapshot();
        let session = Session::new(&cache, &snapshot);
        let mut spans: Vec<_> = lint::check(&session, file).iter().map(|found| found.span).collect();
        for offset in (0..=text.len() as u32).filter(|offset| text.is_char_boundary(*offset as usize)) {
            let offered = completion(&session, file, offset);
            assert!(offered.iter().all(|it| it.span.start <= offset && offset <= it.span.end), "{text:?} at {offset}");
            spans.extend(offered.first().map(|it| it.span));
            spans.extend(hover(&session, file, offset).map(|it| it.span));
        }
        assert!(spans.iter().all(|span| text.get(span.range()).is_some()), "{text:?}");
    }
}

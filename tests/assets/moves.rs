//! `workspace/willRenameFiles`.

use std::fs;

use serde_json::json;

use super::{FREEBODY, code};
use crate::lsp::client::{Client, Project, apply};

const ASSETS: [&str; 4] = ["art/owl.png", "art/jay.png", "art/deep/emu.png", "assets/pond/frog.png"];

/// Asks, edits and moves as an editor does. Gives the server's warning, if any.
fn rename(project: &Project, moves: &[(&str, &str)]) -> Option<String> {
    let mut client = Client::pulling(project);
    let files: Vec<_> =
        moves.iter().map(|(old, new)| json!({"oldUri": project.uri(old), "newUri": project.uri(new)})).collect();
    let edit = client.request("workspace/willRenameFiles", json!({"files": files}));
    for (uri, edits) in edit["changes"].as_object().into_iter().flatten() {
        let name = uri.strip_prefix(&project.uri("")).unwrap();
        project.write(name, apply(&project.read(name), edits));
    }
    for (old, new) in moves {
        fs::create_dir_all(project.path(new).parent().unwrap()).unwrap();
        fs::rename(project.path(old), project.path(new)).unwrap();
    }
    let warning = client.finish().into_iter().find(|message| message["method"] == "window/showMessage");
    warning.map(|message| message["params"]["message"].to_string())
}

fn game(files: &[(&str, &str)]) -> Project {
    Project::new(&[&FREEBODY[..], &ASSETS.map(|path| (path, "content")), files].concat())
}

fn assert_clean(project: &Project) {
    let run = project.run(&["check", "--output-format", "concise"]);
    assert_eq!(run.code, 0, "{}", run.stdout);
}

#[test]
fn each_spelling_follows_its_file_or_folder() {
    let (owl, art) = (("art/owl.png", "art/deep/tawny.png"), ("art", "pictures/birds"));
    for (moved, before, after) in [
        (
            owl,
            "Texture('art/owl.png'), Texture('art/jay.png')",
            "Texture('art/deep/tawny.png'), Texture('art/jay.png')",
        ),
        (owl, "Texture(Path('art') / 'owl.png')", "Texture(Path('art') / 'deep/tawny.png')"),
        (owl, "Texture(os.path.join('art', 'owl.png'))", "Texture(os.path.join('art', 'deep', 'tawny.png'))"),
        (owl, "A = Path('art')\nTexture(A / 'owl.png')", "A = Path('art')\nTexture(A / 'deep/tawny.png')"),
        (owl, "Resource('art', 'owl.png')", "Resource('art', 'deep/tawny.png')"),
        (owl, "if os.path.exists('art/owl.png'): pass", "if os.path.exists('art/deep/tawny.png'): pass"),
        (("art/owl.png", "art/it's.png"), "Texture('art/owl.png')", "Texture('art/it\\'s.png')"),
        (
            art,
            "Sprite2D(name='art', texture='art/deep/emu.png')",
            "Sprite2D(name='art', texture='pictures/birds/deep/emu.png')",
        ),
        (
            art,
            "A = Path(__file__).parent / 'art'\nTexture(A / 'owl.png')",
            "A = Path(__file__).parent / 'pictures/birds'\nTexture(A / 'owl.png')",
        ),
        (
            art,
            "for n in ['owl', 'jay']: Texture(f'art/{n}.png')",
            "for n in ['owl', 'jay']: Texture(f'pictures/birds/{n}.png')",
        ),
        (
            art,
            "D = 'art'; Texture(f'{D}/owl.png'), Texture(f'{D}/{input()}')",
            "D = 'pictures/birds'; Texture(f'{D}/owl.png'), Texture(f'{D}/{input()}')",
        ),
        (
            ("assets/pond", "assets/lake"),
            "load_file(join_paths('pond', 'frog.png'))",
            "load_file(join_paths('lake', 'frog.png'))",
        ),
    ] {
        let project = game(&[("scene.py", &code(before))]);
        assert_eq!((rename(&project, &[moved]), project.read("scene.py")), (None, code(after)));
        assert_clean(&project);
    }
}

#[test]
fn a_constant_in_another_file_and_the_project_files_follow_too() {
    let project = game(&[
        ("simvx.toml", "main = 'scene.py'\n"),
        ("paths.py", "from pathlib import Path\nROOT = Path(__file__).parent\nOWL = 'art/owl.png'\n"),
        (
            "scene.py",
            &code(
                "from paths import OWL, ROOT\nTexture(OWL)\nTexture(ROOT / 'art/jay.png')\nTexture(Path(__file__).parent / 'art/jay.png')",
            ),
        ),
        ("assets/frog.fbsheet", "albedo = 'pond/frog.png' # skin\r\n"),
    ]);
    let moves =
        [("art/owl.png", "owl.png"), ("scene.py", "levels/wood.py"), ("assets/pond/frog.png", "assets/frog.png")];
    assert_eq!(rename(&project, &moves), None);
    assert!(project.read("paths.py").ends_with("OWL = 'owl.png'\n"));
    assert!(
        project
            .read("levels/wood.py")
            .ends_with("(ROOT / 'art/jay.png')\nTexture(Path(__file__).parent / '../art/jay.png')\n")
    );
    assert_eq!(project.read("simvx.toml"), "main = 'levels/wood.py'\n");
    assert_eq!(project.read("assets/frog.fbsheet"), "albedo = 'frog.png' # skin\r\n");

    assert_eq!(rename(&project, &[("assets", "content")]), None);
    assert!(project.read("fbproject.toml").contains("assets = 'content'"));
    assert_eq!(project.read("content/frog.fbsheet"), "albedo = 'frog.png' # skin\r\n");
}

#[test]
fn what_cannot_be_proved_is_left_alone_and_named() {
    let owl = ("art/owl.png", "birds/owl.png");
    for (moved, body) in [
        (owl, "for n in ['owl', 'jay']: Texture(f'art/{n}.png')"),
        (owl, "def skin(n): return Texture(f'art/{n}.png')\nskin('owl'), skin(input())"),
        (owl, "Texture(Path('art/x.png').with_name('owl.png'))"),
        (owl, "Texture(Path('art/x.png').with_stem('owl'))"),
        (("art/owl.png", "art/tawny.png"), "N = 'owl.png'; Texture(Path('art') / N); SIZES = {N: 1}"),
        (("art", "pictures"), "D = 'art'; Texture(f'{D}/owl.png'); Sprite2D(name=D)"),
        (owl, "SKINS = {'night': 'art/owl.png'}"),
        (owl, "Texture('art/owl.png')\nbroken ("),
        (("art", "pictures"), "Texture(f'art/{input()}.png')"),
        (("art", "pictures"), "Resource('art', 'owl.png')"),
        (("assets/pond/frog.png", "frog.png"), "load_file('pond/frog.png')"),
    ] {
        let project = game(&[("scene.py", &code(body))]);
        let warning = rename(&project, &[moved]).unwrap_or_default();
        assert!(warning.contains("scene.py:"), "{body}: {warning}");
        assert_eq!(project.read("scene.py"), code(body));
    }
}

#[test]
fn a_project_that_is_no_game_is_left_alone() {
    let text = "open('notes.txt')\nNAMES = ['notes.txt']\n";
    let project = Project::new(&[("main.py", text), ("notes.txt", "")]);
    fs::remove_file(project.path("simvx.toml")).unwrap();
    assert_eq!(rename(&project, &[("notes.txt", "old.txt")]), None);
    assert_eq!(project.read("main.py"), text);
}

#[test]
fn a_moved_module_is_left_alone_when_no_literal_can_make_up_for_it() {
    for (old, new, body) in [
        ("kit.py", "lib/kit.py", "def art(n): return Path(__file__).parent / 'art' / n\nTexture(art('owl.png'))"),
        ("lib/kit.py", "kit.py", "Texture(Path(__file__).parent.parent / 'art/owl.png')"),
    ] {
        let project = game(&[(old, &code(body))]);
        assert!(rename(&project, &[(old, new)]).is_some_and(|warning| warning.contains(old)), "{body}");
        assert_eq!(project.read(new), code(body));
    }
}

//! Watching, completion, links and hover, over the protocol.

use std::fs;

use serde_json::{Value, json};

use super::{FREEBODY, code, pack};
use crate::lsp::client::{Client, Project, about, apply, change, list, position, range_of};

/// The header of a picture of 3 by 2 pixels.
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x03\0\0\0\x02\x08\x06\0\0\0";

fn game() -> Project {
    let project = Project::new(&FREEBODY);
    for path in ["art/owl.png", "art/a (1).png", "art/hoot.wav", "art/birds/jay.png", "assets/pond/frog.png"] {
        project.write(path, PNG);
    }
    project.write("assets/pond/wet.fbmat", "");
    project
}

/// Opens the text, and asks about the place of its `|`.
fn ask(client: &mut Client, uri: &str, method: &str, marked: &str) -> Value {
    let (line, character) = position(marked, marked.find('|').unwrap(), "utf-16");
    client.open(uri, &marked.replace('|', ""));
    let params = json!({"textDocument": {"uri": uri}, "position": {"line": line, "character": character}});
    let answer = client.request(&format!("textDocument/{method}"), params);
    client.close(uri);
    answer
}

#[test]
fn findings_follow_an_asset_that_is_deleted_restored_and_moved_from_outside() {
    let (project, text) = (game(), code("Texture('art/owl.png')"));
    project.write(".gitignore", "art/\n");
    let (mut client, uri) = (Client::pushing(&project), project.uri("scene.py"));
    client.open(&uri, &text.replace("owl", "none"));
    client.pushed(&uri, 1);
    client.replace(&uri, 2, &text);
    client.pushed(&uri, 0);

    fs::remove_file(project.path("art/owl.png")).unwrap();
    assert_eq!(client.pushed(&uri, 1)["diagnostics"][0]["code"], "missing-file");
    project.write("art/owl.png", PNG);
    client.pushed(&uri, 0);
    fs::rename(project.path("art"), project.path("pictures")).unwrap();
    client.pushed(&uri, 1);
    fs::rename(project.path("pictures"), project.path("art")).unwrap();
    client.pushed(&uri, 0);

    // Only the watcher can know where this one went.
    fs::rename(project.path("art/owl.png"), project.path("art/tawny.png")).unwrap();
    let finding = client.pushed(&uri, 1)["diagnostics"][0].take();
    assert_eq!(finding["message"], "`art/owl.png` does not exist.");
    let params = json!({"textDocument": {"uri": uri}, "range": finding["range"], "context": {"diagnostics": []}});
    let fix = client.request("textDocument/codeAction", params)[0].take();
    assert_eq!(apply(&text, &fix["edit"]["changes"][&uri]), text.replace("owl", "tawny"), "{fix}");
}

#[test]
fn an_unopened_sprite_follows_its_image_and_the_packs() {
    let project = game();
    project.write("assets/frog.fbspr", "image = 'pond/toad.png'\nmaterial = 'pond/wet.fbmat'\n");
    let (mut client, uri) = (Client::pushing(&project), project.uri("assets/frog.fbspr"));
    client.pushed(&uri, 1);
    project.write("assets/pond/toad.png", "old");
    client.pushed(&uri, 0);
    project.write("dist/assets/data.pak", pack(&[("pond/wet.fbmat", ""), ("pond/toad.png", "new")]));
    assert_eq!(client.pushed(&uri, 1)["diagnostics"][0]["code"], "stale-pack");
    project.write("assets/pond/toad.png", "new");
    client.pushed(&uri, 0);
}

#[test]
fn a_path_that_is_retyped_in_a_method_is_judged_again() {
    let project = game();
    let (mut client, uri) = (Client::pulling(&project), project.uri("scene.py"));
    let mut text = code(
        "class Owl(Sprite2D):\n    def on_ready(self):\n        name = 'owl'\n        self.texture = f'art/{name}.png'",
    );
    client.open(&uri, &text);
    let edits = [
        ("'owl'", "'emu'", 1),
        ("'emu'", "None", 1),
        ("f'art/{name}.png'", "None", 0),
        ("texture = None", "texture = 'art/Owl.png'", 1),
    ];
    for (version, (old, new, count)) in (2..).zip(edits) {
        client.pull(&uri);
        client.write(change(&uri, version, json!([{"range": range_of(&text, old, "utf-16"), "text": new}])));
        text = text.replace(old, new);
        assert_eq!(client.pull(&uri).len(), count, "{text}");
    }
}

#[test]
fn paths_are_completed_one_name_at_a_time() {
    let project = game();
    let mut client = Client::pulling(&project);
    let pictures = "a (1).png,birds/,owl.png";
    for (file, marked, expected) in [
        ("a.py", code("Sprite2D(texture='|')"), "art/,assets/"),
        ("a.py", code("Sprite2D(texture='art/o|')"), pictures),
        ("a.py", code("print(Sprite2D(texture='art/|"), pictures),
        ("a.py", code("Sprite2D(texture='art/|)"), pictures),
        ("a.py", code("ART = Path(__file__).parent / 'art'\nTexture(ART / '|')"), pictures),
        ("a.py", code("OWL = 'art/|'\nTexture(OWL)"), pictures),
        ("a.py", code("def art(name):\n    return Texture(f'art/{name}.png')\nart('|')"), "a (1),birds/,owl"),
        ("a.py", code("Texture(Path('art') / '|b' / 'jay.png')"), "birds"),
        ("a.py", code("AudioClip('art/|')"), "birds/,hoot.wav"),
        ("a.py", code("Resource('art.birds', '|')"), "jay.png"),
        ("a.py", code("load_file('pond/|')"), "frog.png,wet.fbmat"),
        ("a.py", code("load_file(join_paths('pond', '|'))"), "frog.png,wet.fbmat"),
        ("a.py", code("Sprite2D(name='art/|')"), ""),
        ("assets/a.fbspr", "image = \"pond/|\"".into(), "frog.png"),
        ("assets/a.fbspr", "material = 'pond/|\nz = 1".into(), "wet.fbmat"),
        ("assets/a.fbspr", "type = '|'".into(), ""),
    ] {
        let items = list(&ask(&mut client, &project.uri(file), "completion", &marked)["items"]);
        let texts: Vec<&str> = items.iter().map(|item| item["textEdit"]["newText"].as_str().unwrap()).collect();
        assert_eq!(texts.join(","), expected, "{marked}");
    }
}

#[test]
fn strings_link_to_their_files() {
    let project = game();
    let mut client = Client::pulling(&project);
    let body =
        "Texture(Path(__file__).parent / 'art' / 'owl.png')\nTexture('art/gone.png')\nSOUNDS = ['art/hoot.wav', 'art']";
    for (file, text, expected) in [
        ("a.py", code(body), &[("owl.png", "art/owl.png"), ("art/hoot.wav", "art/hoot.wav")][..]),
        ("assets/a.fbspr", "image = 'pond/frog.png'".into(), &[("pond/frog.png", "assets/pond/frog.png")]),
        ("simvx.toml", "main = 'main.py'".into(), &[("main.py", "main.py")]),
    ] {
        client.open(&project.uri(file), &text);
        let link = |(word, path): &(&str, &str)| json!({"range": range_of(&text, word, "utf-16"), "target": project.uri(path)});
        let links = client.request("textDocument/documentLink", about(&project.uri(file)));
        assert_eq!(list(&links), expected.iter().map(link).collect::<Vec<_>>());
    }
    let found = ask(&mut client, &project.uri("b.py"), "definition", &code("Texture('art/o|wl.png')"));
    assert_eq!(found[0]["uri"], project.uri("art/owl.png"));
}

#[test]
fn hover_shows_the_picture_and_its_size() {
    let project = game();
    let mut client = Client::pulling(&project);
    let mut hover =
        |body: &str| ask(&mut client, &project.uri("a.py"), "hover", &code(body))["contents"]["value"].take();
    let picture = format!("`art/a (1).png`: 3 × 2 pixels, 29 bytes\n\n![]({})", project.uri("art/a%20%281%29.png"));
    assert_eq!(hover("Sprite2D(texture='art/a| (1).png')"), picture);
    let several = "`art/birds/jay.png`: 3 × 2 pixels, 29 bytes\n\n`art/owl.png`: 3 × 2 pixels, 29 bytes";
    assert_eq!(hover("for name in ['owl', 'birds/jay']:\n    Texture(f'a|rt/{name}.png')"), several);
    assert_eq!(hover("Texture('art/go|ne.png')"), Value::Null);
}

//! `scenelens assets`, and `check` beside built packs.

use serde_json::json;

use super::{BODY, FREEBODY, code, pack};
use crate::support::TempProject;

#[test]
fn it_lists_what_is_used_missing_and_possibly_unused() {
    let scene = code(
        "Texture('art/owl.png')\nTexture('art/gone.png')\nTexture('art/owl.png')\nNAMES = ['listed']\nos.listdir('art/walk')",
    );
    let mut files = vec![("simvx.toml", ""), ("main.py", &scene), ("oak.mtl", "map_Kd bark.png\n")];
    let assets = [
        "art/owl.png",
        "art/target/spare one.png",
        "art/listed.png",
        "art/walk/1.png",
        "bark.png",
        "dist/owl.png",
        "notes.txt",
    ];
    files.extend(assets.map(|path| (path, "content")));
    let project = TempProject::new(&files);
    let user = |row: u64| json!({"file": "main.py", "row": BODY + row});
    let expected = json!({
        "used": [{"path": "art/owl.png", "users": [user(1), user(3)]}],
        "missing": [{"path": "art/gone.png", "users": [user(2)]}],
        "possibly_unused": ["art/target/spare one.png"],
    });
    assert_eq!(project.run(&["assets", "--json"]).json(), expected);
    let run = project.run(&["assets"]);
    let text = "Used\n  art/owl.png  main.py:5, main.py:7\n\nMissing\n  art/gone.png  main.py:6\n\n\
                Possibly unused\n  art/target/spare one.png\n\n1 used, 1 missing, 1 possibly unused.\n";
    assert_eq!((run.code, run.stdout.as_str()), (1, text));
    assert_eq!(project.run(&["assets", "art", "--json"]).json()["used"][0]["users"][0]["file"], "../main.py");
    assert_eq!(project.run(&["assets", "--read", "art/owl.png"]).stdout, "content");
}

/// A game whose packs are older than its assets.
fn built() -> TempProject {
    let project = TempProject::new(&FREEBODY);
    let loaded = ["same.png", "changed.png", "new.png", "atlased.png", "frog.glb"];
    project.write("main.py", code(&loaded.map(|path| format!("load_file('{path}')")).join("\n")));
    loaded.iter().chain(&["spare.txt"]).for_each(|path| project.write(&format!("assets/{path}"), "0123456789"));
    let data = [
        ("_ENGINE_atlas.json", r#"{"atlased.png": [0, 0.5, 0.25, 0.25]}"#),
        ("_ENGINE_model_manifest.json", r#"{"frog.glb": "_ENGINE_models/frog.fbmesh"}"#),
        ("_ENGINE_models/frog.fbmesh", "mesh"),
        ("engine/logo.txt", "logo"),
    ];
    project.write("dist/assets/data.pak", pack(&data));
    let images = [("same.png", "0123456789"), ("changed.png", "9876543210"), ("_ENGINE_atlas.png", "atlas")];
    project.write("dist/assets/images.pak", pack(&images));
    project.write(".gitignore", "dist/\n");
    project
}

fn findings(project: &TempProject) -> Vec<String> {
    let found = project.run(&["check", "--output-format", "json"]).json();
    found.as_array().unwrap().iter().map(|it| format!("{} {}", it["code"], it["message"])).collect()
}

#[test]
fn check_compares_assets_with_the_built_packs() {
    let project = built();
    let found = findings(&project);
    assert!(
        matches!(&found[..], [stale, absent] if stale.contains("`changed.png` has changed since `dist/assets/images.pak`")
        && absent.contains("`new.png` is in none")),
        "{found:#?}"
    );
    assert_eq!(project.run(&["assets", "--json"]).json()["possibly_unused"], json!(["assets/spare.txt"]));

    project.write("dist/assets/data.pak", pack(&[("_ENGINE_atlas.json", "{")]));
    let found = findings(&project);
    assert!(
        matches!(&found[..], [only] if only.contains("bad-pack") && only.contains("`_ENGINE_atlas.json` is not the JSON")),
        "{found:#?}"
    );
}

#[test]
fn read_prints_what_the_game_would_get() {
    let project = built();
    for (arguments, code, stdout, stderr) in [
        ("changed.png", 0, "0123456789", ""),
        ("changed.png --release", 0, "9876543210", ""),
        ("same.png --release --offset 8 --size 100", 0, "89", ""),
        ("same.png --release --offset 100", 0, "", ""),
        ("same.png --offset 2 --size 3", 0, "234", ""),
        (".\\same.png", 0, "0123456789", ""),
        ("./same.png --release", 1, "", "not found in the release"),
        ("Same.png", 1, "", "not found in development"),
        ("atlased.png --release", 0, "atlas", "x=0 y=0.5 width=0.25"),
        ("frog.glb --release", 0, "mesh", "_ENGINE_models/frog.fbmesh"),
        ("engine://logo.txt --release", 0, "logo", ""),
        ("same.png dist/assets/images.pak", 0, "0123456789", ""),
    ] {
        let run = project.run(&["assets", "--read"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>());
        assert!(run.code == code && run.stdout == stdout && run.stderr.contains(stderr), "{arguments}: {run:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_users_files_are_read_from_the_home_folder_in_a_release_too() {
    let project = built();
    project.write("home/.local/share/FREEBODY_PROJECT/save.toml", "level = 3");
    let mut command = project.command(&["assets", "--read", "user://save.toml", "--release"]);
    assert_eq!(crate::support::Run::of(command.env("HOME", project.path("home"))).stdout, "level = 3");
}

#[test]
fn it_lists_a_pack_and_names_the_cause_when_it_cannot() {
    let project = built();
    project.write("odd.pak", pack(&[("b\u{1b}[2J", "xy"), ("a", "")]));
    assert_eq!(project.run(&["assets", "odd.pak"]).stdout, "         0  a\n         2  b\\u{1b}[2J\n");
    assert_eq!(project.run(&["assets", "odd.pak", "--json"]).json()[0], json!({"path": "a", "offset": 46, "size": 0}));

    project.write("dist/assets/mesh.pak", "FBAP\x01");
    project.write("broken/fbproject.toml", "assets = ");
    project.write("other/simvx.toml", "");
    for (arguments, cause) in [
        (&["dist/assets/mesh.pak"][..], "mesh.pak: it is truncated"),
        (&["--read", "same.png", "--release"], "mesh.pak: it is truncated"),
        (&["broken", "--read", "same.png"], "not valid TOML"),
        (&["other", "--read", "same.png", "--release"], "needs a FreeBodyEngine project"),
        (&["nowhere"], "nowhere: "),
    ] {
        let run = project.run(&[&["assets"], arguments].concat());
        assert!(run.code == 2 && run.stderr.contains(cause), "{arguments:?}: {run:?}");
    }
}

#[test]
fn an_accent_that_is_stored_apart_matters_except_on_macos() {
    let project = TempProject::new(&[("main.py", &code("Texture('caf\u{e9}.png')")), ("cafe\u{301}.png", "")]);
    let found = findings(&project);
    assert_eq!(found.len(), usize::from(!cfg!(target_os = "macos")));
    assert!(found.iter().all(|finding| finding.contains("wrong-case")), "{found:?}");
}

//! Physics beyond its rules' cases: the command, the server, crowds, and edits to an open file.

use files::{Options, Store};
use model::{Cache, Session};
use serde_json::json;
use syntax::Span;

use crate::lsp::client::{self, Client, Project, about, range_of};
use crate::support::TempProject;

const HEADER: &str = "from simvx.core import BoxShape3D, CollisionShape3D, Node3D, PhysicsBody3D, SphereShape3D
class Level(Node3D):
    def __init__(self):
        super().__init__()
";

fn level(height: f32) -> String {
    format!(
        "{HEADER}        self.add_child(PhysicsBody3D(name='<Floor> & co', mode='static', shape=BoxShape3D((9, 0.5, 9))))
        shelf = self.add_child(Node3D(scale=(2, 2, 2)))
        shelf.add_child(PhysicsBody3D(name='Ball', position=(1, {height}, 0), shape=SphereShape3D()))
"
    )
}

#[test]
fn the_command_shows_worlds_layers_and_overlaps() {
    let project = TempProject::new(&[("level.py", &level(0.5))]);
    let expected = "\
Default 3D world
  Backend: builtin, the default
  Gravity: (0, -9.81, 0)

  Group  Kind     Layer  Mask  Meets  Bodies
  1      static   0x1    0x1   2      <Floor> & co
  2      dynamic  0x1    0x1   1      Ball

Overlaps
  Ball starts 0.5 inside <Floor> & co
";
    assert_eq!(project.run(&["physics", "level.py"]).stdout, expected);
    let svg = project.run(&["physics", "level.py", "--svg", "-"]).stdout;
    for _created_then_replaced in 0..2 {
        assert_eq!(project.run(&["physics", "level.py", "--svg", "out.svg"]).code, 0);
        assert_eq!(project.read("out.svg"), svg);
    }
    let (scene, mistaken) = (project.read("level.py"), project.run(&["physics", "level.py", "--svg", "level.py"]));
    assert!(mistaken.code == 2 && mistaken.stderr.contains("not an SVG") && project.read("level.py") == scene);
    assert_eq!(svg.matches("<polygon").count(), 6);
    assert!(svg.contains(">&lt;Floor&gt; &amp; co</text>") && !svg.contains("<Floor>"), "{svg}");
    let missing = project.run(&["physics", "absent.py"]);
    assert!(missing.stdout.is_empty() && missing.stderr.contains("absent.py"));
}

#[test]
fn the_server_links_describes_and_draws() {
    let (text, project) = (level(0.5), Project::new(&[]));
    let (mut client, uri) = (Client::pulling(&project), project.uri("level.py"));
    client.open(&uri, &text);
    let found = client.pull(&uri);
    let overlap = found.iter().find(|finding| finding["code"] == "spawn-overlap").unwrap();
    assert_eq!(overlap["relatedInformation"][0]["location"]["range"]["start"]["line"], 4);
    let position = &range_of(&text, "PhysicsBody3D(name='Ball'", "utf-16")["start"];
    let hover = client.request("textDocument/hover", json!({ "textDocument": { "uri": uri }, "position": position }));
    let hover = hover["contents"]["value"].as_str().unwrap();
    for fact in ["Backend: builtin, the default", "`(1, 0, -1)` to `(3, 2, 1)`", "Can hit: `<Floor> & co`"] {
        assert!(hover.contains(fact), "{hover}");
    }
    let pictures = client.request("scenelens/physics", about(&uri));
    assert_eq!(pictures[0]["class"], "Level");
    assert!(pictures[0]["svg"].as_str().unwrap().starts_with("<svg"));
    for (asked, drawn) in [(500, 500), (0, 320), (100_000, 4096)] {
        let pictures = client.request("scenelens/physics", json!({ "textDocument": { "uri": uri }, "width": asked }));
        assert!(pictures[0]["svg"].as_str().unwrap().contains(&format!("viewBox=\"0 0 {drawn} ")), "{asked}");
    }
}

#[test]
fn separating_and_dropping_write_the_resting_position() {
    let project = Project::new(&[]);
    let (mut client, uri) = (Client::pulling(&project), project.uri("level.py"));
    for (height, expected) in [(0.5, Some("Separate")), (4.0, Some("Drop to floor")), (0.75, None)] {
        let text = level(height);
        client.open(&uri, &text);
        let range = range_of(&text, "name='Ball'", "utf-16");
        let parameters = json!({ "textDocument": { "uri": uri }, "range": range, "context": { "diagnostics": [] } });
        let mut actions = client::list(&client.request("textDocument/codeAction", parameters));
        actions.retain(|action| action["title"] == "Separate" || action["title"] == "Drop to floor");
        assert_eq!(actions.iter().map(|it| it["title"].as_str().unwrap()).collect::<Vec<_>>(), expected.as_slice());
        for action in actions {
            assert_eq!(client::apply(&text, &action["edit"]["changes"][&uri]), level(0.75));
        }
        client.close(&uri);
    }
}

#[test]
fn a_heap_of_bodies_gives_a_bounded_number_of_findings() {
    let text = HEADER.to_owned() + &"        self.add_child(PhysicsBody3D(shape=SphereShape3D()))\n".repeat(5000);
    let output = TempProject::new(&[("level.py", &text)]).run(&["check", "--output-format", "json"]).stdout;
    assert_eq!(output.matches("\"spawn-overlap\"").count(), lint::MAX_FINDINGS);
    assert!(output.contains("Not shown: 4899 more"));
}

#[test]
fn edits_to_values_give_the_findings_of_a_fresh_cache() {
    let mut random = fastrand::Rng::with_seed(6);
    let mut text = HEADER.to_owned();
    for group in 'a'..='f' {
        text += &format!("        {group} = self.add_child(Node3D(position=(1, 1, 1), scale=(1, 1, 1)))\n");
        for _ in 0..4 {
            let (x, y) = (random.u8(1..6), random.u8(1..6));
            text += &format!("        body = PhysicsBody3D(position=({x}, {y}, 1), collision_layer=1)\n");
            text += "        body.add_child(CollisionShape3D(shape=BoxShape3D((1, 1, 1))))\n";
            text += &format!("        {group}.add_child(body)\n");
        }
    }
    let digits = text.bytes().enumerate().filter(|(at, byte)| byte.is_ascii_digit() && text.as_bytes()[at + 1] != b'D');
    let digits: Vec<u32> = digits.map(|(at, _)| at as u32).collect();
    let classes: Vec<u32> = text.match_indices("PhysicsBody3D(").map(|(at, _)| at as u32).collect();
    let (project, mut store, cache) = (TempProject::new(&[]), Store::new(Options::default()), Cache::default());
    let file = store.file_id(&project.path("level.py"));
    store.open(file, &text);
    let mut overlaps = 0;
    for _ in 0..150 {
        let at = *random.choice(&digits).unwrap();
        store.edit(file, Span::new(at, at + 1), &random.u8(1..6).to_string());
        let at = *random.choice(&classes).unwrap();
        store.edit(file, Span::new(at, at + 1), if random.u8(..4) == 0 { "X" } else { "P" });
        let files = store.snapshot();
        let found = lint::check(&Session::new(&cache, &files), file);
        assert_eq!(found, lint::check(&Session::new(&Cache::default(), &files), file));
        overlaps += found.iter().filter(|finding| finding.code == "spawn-overlap").count();
    }
    assert!(overlaps > 150);
}

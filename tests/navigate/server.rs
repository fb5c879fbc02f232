//! What the cases cannot say: symbols, the engine's source, URIs and a disk that changes.

use serde_json::{Value, json};

use crate::lsp::client::{Client, Project, apply, list, range_of};

const DOOR: &str = "\
from simvx.core import Node, Property, Signal, Timer


class Door(Node):
    door_width = Property(1.0)
    door_opened = Signal()

    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Node(name='Frame')).add_child(Timer(name='DoorBell', duration=2.0)).timeout.connect(print)
";

fn level(lookup: &str) -> String {
    format!(
        "from simvx.core import Node\nfrom door import Door\n\nclass Level(Node):\n    def on_ready(self):\n        \
         self.add_child(Door())\n        self.node_at('{lookup}')\n"
    )
}

fn at(uri: &str, text: &str, needle: &str) -> Value {
    let position = range_of(text, needle, "utf-16")["start"].take();
    json!({"textDocument": {"uri": uri}, "position": position, "newName": "New"})
}

fn symbols(client: &mut Client, query: &str) -> Vec<String> {
    let found = list(&client.request("workspace/symbol", json!({"query": query})));
    let describe = |it: &Value| format!("{} {} {}", it["name"], it["kind"], it["containerName"]).replace('"', "");
    found.iter().map(describe).collect()
}

#[test]
fn workspace_symbols_cover_each_kind_once() {
    let manifest = "[input]\nopen_door = ['e']\n";
    let files = [("door.py", DOOR), ("level.py", &level("Door")), ("simvx.toml", manifest), ("doors.py", "door = 1\n")];
    let project = Project::new(&files);
    let mut client = Client::pulling(&project);
    let expected = [
        "Door 5 null",
        "Door 19 Level",
        "door 2 null",
        "DoorBell 19 Door/Frame",
        "open_door 20 null",
        "door_width 7 Door",
        "door_opened 24 Door",
    ];
    let mut found = symbols(&mut client, "DOOR");
    found[..2].sort_by_key(|symbol| symbol.len());
    assert_eq!(found, expected);
    assert_eq!(symbols(&mut client, "frame/door"), ["DoorBell 19 Door/Frame"]);
    client.open(&project.uri("door.py"), &DOOR.replace("DoorBell", "Knocker"));
    assert_eq!(symbols(&mut client, "knock"), ["Knocker 19 Door/Frame"]);
}

#[test]
fn workspace_symbols_are_capped_but_keep_the_exact_name() {
    let children: String =
        (0..400).rev().map(|index| format!("        self.add_child(Node(name='N{index}'))\n")).collect();
    let scene = format!("from simvx.core import Node\nclass Big(Node):\n    def on_ready(self):\n{children}");
    let found = symbols(&mut Client::pulling(&Project::new(&[("big.py", &scene)])), "n");
    assert_eq!((found.len(), found[0].as_str()), (256, "N0 19 Big"));
}

#[test]
fn an_engine_member_leads_to_the_installed_source() {
    let catalogue = include_str!("../../server/model/catalogue.jsonl");
    let field = |line: &str, index: usize| line.split('"').nth(index).unwrap().to_owned();
    let timer = catalogue.lines().find(|line| field(line, 1) == "class" && field(line, 3).ends_with(".Timer")).unwrap();
    let packages = ".venv/lib/python3.14/site-packages";
    let path = format!("{packages}/simvx/core/{}.py", field(timer, 3).trim_end_matches(".Timer").replace('.', "/"));
    let source = "class Other:\n    duration = 0\nclass Timer:\n    def __init__(self):\n        \
                  self.timeout = Signal()\n        self.duration = 1\n    duration = Property(1.0)\n";
    let project = Project::new(&[("door.py", DOOR), (&path, source), (".venv/pyvenv.cfg", "")]);
    project.write(&format!("{packages}/simvx/core/__init__.py"), "");
    let version = field(catalogue.lines().next().unwrap(), 3);
    project.write(&format!("{packages}/simvx_core-{version}.dist-info/METADATA"), "");
    let mut client = Client::with(&project, json!({"textDocument": {"definition": {"linkSupport": true}}}));
    for (name, line) in [("duration", 6), ("timeout", 4)] {
        let link = client.request("textDocument/definition", at(&project.uri("door.py"), DOOR, name))[0].take();
        assert_eq!(link["targetUri"], project.uri(&path));
        assert_eq!(link["targetRange"]["start"]["line"], line);
        assert_eq!(link["originSelectionRange"], range_of(DOOR, name, "utf-16"));
    }
}

#[test]
fn a_string_that_reaches_several_nodes_leads_to_each_and_is_not_renamed() {
    let base =
        "from simvx.core import Node\nclass Base(Node):\n    def on_update(self, dt):\n        self.node_at('Skin')\n";
    let kind = "from simvx.core import Node\nfrom base import Base\nclass Kind(Base):\n    def on_ready(self):\n        \
                self.add_child(Node(name='Skin'))\n";
    let project = Project::new(&[("base.py", base), ("a.py", kind), ("b.py", kind)]);
    let mut client = Client::pulling(&project);
    let lookup = at(&project.uri("base.py"), base, "Skin");
    assert_eq!(list(&client.request("textDocument/definition", lookup.clone())).len(), 2);
    for (params, reason) in [
        (lookup, "`Skin` reaches several different nodes here: those at a.py:5, b.py:5."),
        (at(&project.uri("a.py"), kind, "Skin"), "The string at base.py:4 also stands for another node named `Skin`."),
    ] {
        assert_eq!(client.ask("textDocument/rename", params)["error"]["message"], reason);
    }
}

#[test]
fn a_step_up_leads_to_the_parent_and_is_not_renamed() {
    let text = level("Door/Frame/DoorBell/..");
    let project = Project::new(&[("door.py", DOOR), ("level.py", &text)]);
    let (mut client, params) = (Client::pulling(&project), at(&project.uri("level.py"), &text, ".."));
    let found = client.request("textDocument/definition", params.clone());
    assert_eq!(found, json!([{"uri": project.uri("door.py"), "range": range_of(DOOR, "Frame", "utf-16")}]));
    assert_eq!(client.ask("textDocument/prepareRename", params)["error"]["code"], -32803);
}

#[test]
fn rename_reads_the_disk_again() {
    let project = Project::new(&[("door.py", DOOR), ("level.py", &level("Door/Frame"))]);
    let (mut client, params) = (Client::pulling(&project), at(&project.uri("door.py"), DOOR, "Frame"));
    client.request("textDocument/rename", params.clone());
    let moved = format!("# Written behind the editor's back\n{}", level("Door/Frame"));
    project.write("level.py", &moved);
    let edit = client.request("textDocument/rename", params);
    assert_eq!(apply(&moved, &edit["changes"][project.uri("level.py")]), moved.replace("Frame", "New"));
}

#[cfg(unix)]
#[test]
fn each_file_is_edited_under_the_clients_own_uri() {
    let project =
        Project::new(&[("real/simvx.toml", ""), ("real/door.py", DOOR), ("real/é 1.py", &level("Door/Frame"))]);
    std::os::unix::fs::symlink(project.path("real"), project.path("link")).unwrap();
    let folder = json!({"uri": project.uri("link"), "name": "game"});
    let mut client = Client::start(json!({"capabilities": {}, "workspaceFolders": [folder]}));
    let door = project.uri("link/d%6for.py");
    client.open(&door, DOOR);
    let edit = client.request("textDocument/rename", at(&door, DOOR, "Frame"));
    let mut uris: Vec<&String> = edit["changes"].as_object().unwrap().keys().collect();
    uris.sort();
    assert_eq!(uris, [&project.uri("link/%C3%A9%201.py"), &door]);
}

use std::sync::Arc;

use emit::*;
use files::{FileId, Store};
use model::{Cache, Scene, Session, Stage, Value};

use super::{recorded, scene};
use crate::support::TempProject;

fn with_file<T>(text: &str, inspect: impl FnOnce(&Session, FileId) -> T) -> T {
    let project = TempProject::new(&[("level.py", text)]);
    let (cache, files) = (Cache::default(), Store::new(Default::default()).snapshot());
    inspect(&Session::new(&cache, &files), files.file_id(&project.path("level.py")))
}

fn with_values<'a>(sources: impl Iterator<Item = &'a String>, inspect: impl FnOnce(&model::Engine, Vec<Value>)) {
    let lines: Vec<String> = sources.enumerate().map(|(index, source)| format!("V{index} = {source}\n")).collect();
    with_file(&format!("from pathlib import Path\nfrom simvx.core import *\n{}", lines.concat()), |session, file| {
        let module = session.module(file).unwrap();
        let values = (0..lines.len()).map(|index| module.global(&format!("V{index}")).unwrap().clone());
        inspect(&session.engine(file), values.collect())
    })
}

fn built(body: &str) -> Arc<Scene> {
    with_file(&scene(body), |session, file| session.scene_of(file, "Level", Stage::Constructed).unwrap())
}

#[test]
fn values_are_spelt_as_the_engine_spells_them() {
    let rows: Vec<(String, Option<String>)> = recorded("values");
    with_values(rows.iter().map(|(source, _)| source), |_, values| {
        for ((source, expected), value) in rows.iter().zip(values) {
            let expected = expected.clone().ok_or(NoSource::Unemittable);
            assert_eq!(emit_value(&value, &mut UsedTypes::new()), expected, "{source}");
        }
    });
}

#[test]
fn locals_are_named_as_the_engine_names_them() {
    for (name, expected) in recorded::<(String, String)>("names") {
        assert_eq!(var_name_base(&name), expected, "{name:?}");
    }
}

#[test]
fn shape_expressions_are_read_as_the_engine_reads_them() {
    let rows: Vec<(String, String, bool, bool, bool)> = recorded("expressions");
    with_values(rows.iter().map(|row| &row.1), |engine, values| {
        for ((text, source, describes, is_opaque, reads), value) in rows.iter().zip(values) {
            let ours = (
                expression_describes(text, &value),
                expression_is_opaque(text, &value),
                expression_reads_a_shape(text, engine),
            );
            assert_eq!(ours, (*describes, *is_opaque, *reads), "{text} against {source}");
        }
    });
}

#[test]
fn keywords_are_told_apart() {
    let scene = built(
        "self.add_child(Label('Hi', tooltip={1}, z_index=len(input()), visible=True, position=(1, 2), name='A'))",
    );
    let mut used = UsedTypes::new();
    let kwargs = iter_runtime_kwargs(&scene, 1, &mut used);
    let pairs: Vec<String> = kwargs.pairs.iter().map(|(keyword, value)| format!("{keyword}={value}")).collect();
    assert_eq!(pairs, [r#"name="A""#, "position=Vec2(1.0, 2.0)", r#"text="Hi""#]);
    assert_eq!(kwargs.unemittable, ["tooltip"]);
    assert_eq!(kwargs.derived, ["size_x", "size_y"]);
    assert_eq!(Vec::from_iter(kwargs.unknown.iter().map(|(name, _)| name)), ["z_index"]);
    assert_eq!(Vec::from_iter(&used), ["Vec2"]);
    assert_eq!(emit_node_construction(&scene, 1, "a", &mut used, 0), None);
}

#[test]
fn a_construction_is_laid_out_for_its_column() {
    let scene = built("self.add_child(Timer(name='Clock', duration=2))");
    let at = |indent| emit_node_construction(&scene, 1, "clock", &mut UsedTypes::new(), indent).unwrap();
    assert_eq!(at(8), r#"clock = Timer(name="Clock", duration=2)"#);
    assert_eq!(at(84), format!("clock = Timer(\n{0}    name=\"Clock\", duration=2\n{0})", " ".repeat(84)));
}

#[test]
fn a_default_is_idle_only_if_no_constructor_touches_it() {
    let cases = [
        ("Timer(duration=1)", "duration", true),
        ("Node2D(position=(0, 0))", "position", true),
        ("Node2D(position=(5e-10, 0))", "position", false),
        ("Node2D(position=(-0.0, 0))", "position", false),
        ("Button(text='hi', size_x=100.0)", "size_x", false),
        ("Rain3D(amount=1024)", "amount", false),
        ("CollisionShape3D(shape=SphereShape3D(0.5))", "shape", true),
    ];
    for (call, property, expected) in cases {
        let scene = built(&format!("self.add_child({call})"));
        let node = &scene.nodes[1];
        assert_eq!(
            can_leave_off(node.class.as_ref().unwrap(), property, &node.value(property).unwrap().value),
            expected,
            "{call}"
        );
    }
}

#[test]
fn containers_place_controls_and_controls_measure_themselves() {
    let scene = built(
        "self.add_child(VBoxContainer(children=[Label('a'), Label('b', size_x=9), Node2D()]))\n\
         self.add_child(MarginContainer(children=[Control(), Control()]))",
    );
    let computed =
        |property| Vec::from_iter((1..scene.nodes.len()).map(|node| engine_computed(&scene, node, property)));
    let placed = |container| Some(Computed::Placed { container });
    assert_eq!(computed("position"), [None, placed(1), placed(1), None, None, placed(5), None]);
    assert_eq!(computed("size_y"), [None, Some(Computed::Measured), None, None, None, None, None]);
}

#[test]
fn sharing_follows_edits() {
    let text = |second: &str, file: &str| {
        scene(&format!(
            "a = Texture('{file}.png')\nb = Texture('x.png')\nself.add_child(Sprite2D(texture=a))\nself.add_child(Sprite2D(texture={second}))"
        ))
    };
    let project = TempProject::new(&[]);
    let (cache, mut store) = (Cache::default(), Store::new(Default::default()));
    let file = store.file_id(&project.path("level.py"));
    store.open(file, &text("a", "x"));
    for (second, name, calls) in [("a", "x", 1), ("b", "x", 2), ("a", "x", 1), ("a", "y", 1), ("b", "y", 2)] {
        store.replace(file, &text(second, name));
        let files = store.snapshot();
        let session = Session::new(&cache, &files);
        let scene = session.scene_of(file, "Level", Stage::Constructed).unwrap();
        let emitted = emit_scene(&session, &scene, Options::default(), None).unwrap();
        assert_eq!(emitted.matches("Texture(").count(), calls, "{emitted}");
    }
}

//! Random operations on random scenes, against a plain tree that undergoes the same.

use std::collections::BTreeMap;

use edit::{Editor, NewNode, NodeId};
use fastrand::Rng;
use model::{Scene, Value};

use super::Bench;
use crate::support::TempProject;

const HEAD: &str = "from simvx.core import Control, VBoxContainer\n\n\ndef make(name, **values):\n    \
                    return Control(name=name, **values)\n\n\nclass Main(Control):\n";

/// Node `7` is called `N7`, and the root is `0`.
#[derive(Debug, Clone, PartialEq, Default)]
struct Tree {
    children: BTreeMap<usize, Vec<usize>>,
    depths: BTreeMap<usize, i64>,
}

impl Tree {
    fn read(scene: &Scene) -> Tree {
        let number =
            |node: usize| if node == 0 { 0 } else { scene.nodes[node].name.as_ref().unwrap()[1..].parse().unwrap() };
        let mut tree = Tree::default();
        for (index, node) in scene.nodes.iter().enumerate() {
            tree.children.insert(number(index), node.children.iter().map(|child| number(*child)).collect());
            tree.depths.extend(node.value("z_index").map(|depth| (number(index), depth.value.as_int().unwrap())));
        }
        tree
    }

    fn subtree(&self, node: usize) -> Vec<usize> {
        [node].into_iter().chain(self.children[&node].iter().flat_map(|child| self.subtree(*child))).collect()
    }

    fn siblings(&mut self, node: usize) -> &mut Vec<usize> {
        self.children.values_mut().find(|children| children.contains(&node)).unwrap()
    }
}

struct Writer<'a> {
    random: &'a mut Rng,
    is_emitted: bool,
    count: usize,
    methods: Vec<String>,
}

impl Writer<'_> {
    fn arguments(&mut self) -> (usize, String) {
        self.count += 1;
        let depth = if self.random.bool() { format!(", z_index={}", self.random.i64(1..9)) } else { String::new() };
        (self.count, format!("name=\"N{}\"{depth}", self.count))
    }

    fn children(&mut self, parent: &str, depth: usize, lines: &mut Vec<String>) {
        for _ in 0..self.random.usize(if depth == 0 { 3..6 } else { 0..4 - depth }) {
            let (id, arguments) = self.arguments();
            let (local, attribute) = (format!("n{id}"), format!("self.n{id}"));
            match if self.is_emitted { 0 } else { self.random.usize(..9) } {
                0 => {
                    lines.push(format!("{local} = Control({arguments})"));
                    self.children(&local, depth + 1, lines);
                    lines.push(format!("{parent}.add_child({local})"));
                }
                1 => lines.extend([format!("# about N{id}"), format!("{parent}.add_child(Control({arguments}))")]),
                form @ (2 | 3) => {
                    let handle = if form == 2 { local } else { attribute };
                    lines.push(format!("{handle} = {parent}.add_child(Control({arguments}))  # kept"));
                    self.children(&handle, depth + 1, lines);
                }
                4 => {
                    lines.push(format!("{attribute} = Control({arguments})"));
                    lines.extend([format!("{attribute}.z_index = 9"), format!("{parent}.add_child({attribute})")]);
                    self.children(&attribute, depth + 1, lines);
                }
                5 => lines.push(format!("{parent}.add_child(make({arguments}))")),
                6 => {
                    let items: Vec<String> = (0..3).map(|_| format!("Control({})", self.arguments().1)).collect();
                    lines.push(format!(
                        "{parent}.add_child(VBoxContainer({arguments}, children=[{}]))",
                        items.join(", ")
                    ));
                }
                7 if parent.starts_with("self") => {
                    let mut body = vec![format!("{local} = {parent}.add_child(Control({arguments}))")];
                    self.children(&local, depth + 1, &mut body);
                    self.method(&format!("build_{local}(self)"), body);
                    lines.push(format!("self.build_{local}()"));
                }
                _ => lines.extend([format!("score = {id}"), format!("{parent}.add_child(Control({arguments}))")]),
            }
        }
    }

    fn method(&mut self, signature: &str, body: Vec<String>) {
        self.methods.push(format!("    def {signature}:\n        {}\n", body.join("\n        ")));
    }
}

fn scene(random: &mut Rng, is_emitted: bool) -> String {
    let in_constructor = is_emitted || random.bool();
    let mut writer = Writer { random, is_emitted, count: 0, methods: Vec::new() };
    let mut lines = Vec::from_iter(in_constructor.then(|| "super().__init__(**kwargs)".to_owned()));
    writer.children("self", 0, &mut lines);
    writer.method(if in_constructor { "__init__(self, **kwargs)" } else { "on_ready(self)" }, lines);
    format!("{HEAD}{}", writer.methods.join("\n"))
}

fn id(editor: &Editor, node: usize) -> NodeId {
    let index = editor.scene().nodes.iter().position(|it| it.name.as_deref() == Some(&format!("N{node}")));
    editor.id(index.unwrap_or(0))
}

/// Does one thing to both trees. Gives its name, the nodes whose statements it may touch, and its outcome.
fn step(
    editor: &mut Editor,
    tree: &mut Tree,
    random: &mut Rng,
    fresh: usize,
) -> (&'static str, Vec<usize>, Result<(), edit::Refusal>) {
    let nodes = tree.subtree(0);
    let node = nodes[random.usize(1..nodes.len())];
    let (subject, mut touched) = (id(editor, node), tree.subtree(node));
    let other = *random.choice(nodes.iter().filter(|it| !touched.contains(it)).collect::<Vec<_>>()).unwrap();
    let (name, outcome) = match random.usize(..8) {
        0 => {
            tree.depths.insert(node, 20);
            ("set", editor.set_value(subject, "z_index", &Value::Int(20)))
        }
        1 => {
            tree.depths.remove(&node);
            ("unset", editor.remove_value(subject, "z_index"))
        }
        2 => {
            tree.children.get_mut(&other).unwrap().push(fresh);
            tree.children.insert(fresh, Vec::new());
            touched = vec![other];
            let child = NewNode {
                class: "Panel".into(),
                values: vec![("name".into(), Value::Str(format!("N{fresh}").into()))],
            };
            ("add", editor.add_child(id(editor, other), &child).map(drop))
        }
        3 if touched.len() + 1 < nodes.len() => {
            tree.siblings(node).retain(|it| *it != node);
            tree.children.retain(|it, _| !touched.contains(it));
            tree.depths.retain(|it, _| !touched.contains(it));
            ("remove", editor.remove(subject))
        }
        4 => {
            let siblings = tree.siblings(node);
            siblings.retain(|it| *it != node);
            let position = random.usize(..=siblings.len());
            siblings.insert(position, node);
            ("reorder", editor.reorder(subject, position))
        }
        5 => {
            tree.siblings(node).iter_mut().filter(|it| **it == node).for_each(|it| *it = fresh);
            let (children, depth) = (tree.children.remove(&node).unwrap(), tree.depths.remove(&node));
            tree.children.insert(fresh, children);
            tree.depths.extend(depth.map(|depth| (fresh, depth)));
            ("rename", editor.rename(subject, &format!("N{fresh}")))
        }
        6 if touched.len() > 1 => ("extract", editor.extract(subject, &format!("Part{fresh}"))),
        _ => {
            let outcome = editor.reparent(subject, id(editor, other));
            let position = Tree::read(editor.scene()).children[&other].iter().position(|it| *it == node);
            tree.siblings(node).retain(|it| *it != node);
            tree.children.get_mut(&other).unwrap().insert(position.unwrap_or(0), node);
            touched.push(other);
            ("reparent", outcome)
        }
    };
    (name, touched, outcome)
}

/// Whether every line that names none of the nodes is still there, in order.
fn keeps_other_lines(old: &str, new: &str, touched: &[usize]) -> bool {
    let is_touched = |word: &str| {
        word.strip_prefix(['n', 'N']).and_then(|it| it.parse().ok()).is_some_and(|it| touched.contains(&it))
    };
    let is_fixed = |line: &&str| {
        !matches!(line.trim(), "" | "pass")
            && !line.starts_with("from ")
            && !line.trim().starts_with('#')
            && !line.split(|it: char| !it.is_alphanumeric()).any(is_touched)
    };
    let mut lines = new.lines();
    old.lines().filter(is_fixed).all(|line| lines.any(|other| other == line))
}

/// The share of each operation that was not refused.
fn exercise(is_emitted: bool) -> BTreeMap<&'static str, f64> {
    let mut counts = BTreeMap::<&str, (u32, u32)>::new();
    for seed in 0..40 {
        let random = &mut Rng::with_seed(seed);
        let bench = Bench::new(TempProject::new(&[("scene.py", &scene(random, is_emitted))]));
        let mut editor = bench.editor().unwrap();
        let (mut tree, mut renamed) = (Tree::read(editor.scene()), Vec::new());
        let comments = editor.document().text().matches("# about").count();
        for fresh in 100..108 {
            let (before, old, mut expected) = (editor.document().text(), tree.clone(), tree.clone());
            let (name, mut touched, outcome) = step(&mut editor, &mut expected, random, fresh);
            let after = bench.edited(&editor);
            let story = format!("seed {seed}, {name} {touched:?}: {outcome:?}\n{before}\n{after}");
            let count = counts.entry(name).or_default();
            *count = (count.0 + u32::from(outcome.is_ok()), count.1 + 1);
            if outcome.is_ok() {
                tree = expected;
                renamed.extend((name == "rename").then(|| touched[0]));
            } else {
                assert_eq!((&after, &tree), (&before, &old), "{story}");
            }
            assert_eq!(Tree::read(editor.scene()), tree, "{story}");
            // An attribute keeps the name that its node once had.
            touched.extend(&renamed);
            assert!(keeps_other_lines(&before, &after, &touched), "{story}");
            let texts = editor.prefabs().map(|prefab| &prefab.text).chain([&after]);
            assert_eq!(texts.map(|text| text.matches("# about").count()).sum::<usize>(), comments, "{story}");
        }
        let saved = TempProject::new(&[("scene.py", &bench.edited(&editor))]);
        editor.prefabs().for_each(|it| saved.write(it.path.file_name().unwrap().to_str().unwrap(), &it.text));
        assert_eq!(Tree::read(Bench::new(saved).editor().unwrap().scene()), tree, "seed {seed}");
    }
    counts.into_iter().map(|(name, (done, tried))| (name, f64::from(done) / f64::from(tried))).collect()
}

#[test]
fn operations_on_emitted_scenes_give_the_expected_tree() {
    let shares = exercise(true);
    assert!(shares.len() == 8 && shares.values().all(|share| *share >= 0.85), "{shares:?}");
}

#[test]
fn operations_on_hand_written_scenes_give_the_expected_tree_or_are_refused() {
    let shares = exercise(false);
    assert!(shares.len() == 8 && shares.values().all(|share| *share >= 0.5), "{shares:?}");
}

//! The evaluator, on the cases in `fixtures/trees`.

use std::fs;

use crate::rules::harness::Spelling;
use crate::rules::{cases, entries, repository};
use crate::support::TempProject;

const FENCE: &str = "```text tree.txt\n";

fn tree(project: &TempProject) -> String {
    let run = project.run(&["tree", "scene.py", "--class", "Main"]);
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
    run.stdout.lines().take_while(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}

#[test]
fn each_case_gives_its_tree_however_it_is_saved() {
    let cases = cases::in_folder("fixtures/trees");
    if std::env::var_os("UPDATE_TREES").is_some() {
        return rewrite(cases.iter().map(|(_, case)| tree(&case.project(Spelling::Plain))));
    }
    assert!(cases.len() > 10);
    for (_, case) in &cases {
        let expected = case.project(Spelling::Plain).read("tree.txt");
        for spelling in Spelling::ALL {
            assert_eq!(tree(&case.project(spelling)), expected, "{} ({spelling:?})", case.title);
        }
    }
}

fn rewrite(mut trees: impl Iterator<Item = String>) {
    for path in entries(&repository().join("fixtures/trees")).iter().filter(|path| !path.ends_with("README.md")) {
        let text = fs::read_to_string(path).unwrap();
        let mut parts = text.split(FENCE);
        let start = parts.next().unwrap().to_owned();
        let filled =
            parts.map(|part| format!("{FENCE}{}{}", trees.next().unwrap(), &part[part.find("```").unwrap()..]));
        fs::write(path, start + &filled.collect::<String>()).unwrap();
    }
}

#[test]
fn a_broken_statement_hides_no_other() {
    let broken = [
        "self.add_child(Node(name=",
        "half = Node(name='B",
        "self.half = self.add_child(Node(",
        "first.add_child(Node(]",
        "if first.",
        "for item in",
        "def helper(self",
    ];
    for line in broken {
        let scene = format!(
            "from simvx.core import Node\n\n\nclass Main(Node):\n    def on_ready(self):\n        \
             first = self.add_child(Node(name='First'))\n        {line}\n        first.add_child(Node(name='Last'))\n"
        );
        let project = TempProject::new(&[("scene.py", &scene)]);
        let root = project.run(&["tree", "scene.py", "--json"]).json();
        let last = &root["children"][0]["children"][0];
        assert_eq!((&last["path"], &last["certain"]), (&"/Main/First/Last".into(), &true.into()), "{line}");
        let findings = project.run(&["check", "--output-format", "json"]).json();
        assert_eq!(findings.as_array().unwrap().len(), 1, "{line}: {findings}");
    }
}

/// Each would take for ever, or all memory, if it were followed.
#[test]
fn runaway_code_is_cut_short() {
    let runaways = [
        "x = (1,)\n        for _ in range(60):\n            x = (x, x)\n        self.add_child(Node(name=str(x == x)))",
        "x = 'ab'\n        for _ in range(60):\n            x = x + x\n        self.add_child(Node(name=x))",
        "x = []\n        x.append(x)\n        self.add_child(Node(name=x[0][0][0] and 'a', visible=x))",
        "while True:\n            self.add_child(Node())",
        "for a in range(9999):\n            for b in range(9999):\n                self.add_child(Node())",
        "[self.add_child(Node()) for a in range(9999) for b in range(9999) for c in range(9999)]",
        "def twice(n):\n            twice(n + 1)\n            twice(n + 1)\n        twice(0)",
        "node = self\n        for _ in range(5000):\n            node = node.add_child(Node())",
        "node = Node()\n        for _ in range(5000):\n            up = Node()\n            up.add_child(node)\n            node = up\n        self.add_child(node)",
        "f = None\n        for _ in range(60):\n            f = lambda g=f: self.add_child(Node())\n        self.add_child(self)",
        "self.add_child(Node(name=str(9 ** 9 ** 9) + 'x' * 10 ** 12, visible=[0] * 10 ** 12))",
    ];
    for body in runaways {
        let scene =
            format!("from simvx.core import Node\n\n\nclass Main(Node):\n    def on_ready(self):\n        {body}\n");
        let project = TempProject::new(&[("scene.py", &scene)]);
        let run = project.run(&["tree", "scene.py"]);
        assert!(run.code == 0 && run.stdout.starts_with("Main (Main)"), "{body}: {}", run.stderr);
        assert!(project.run(&["check"]).code < 2, "{body}");
    }
}

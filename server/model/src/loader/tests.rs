use std::fs;
use std::path::PathBuf;

use files::{FileId, Options, Store};
use syntax::Span;
use tempfile::TempDir;

use crate::{Cache, Session};

const INIT: &str = "    def __init__(self):\n        pass\n";

struct Project {
    folder: TempDir,
    store: Store,
    cache: Cache,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Project {
        let project =
            Project { folder: TempDir::new().unwrap(), store: Store::new(Options::default()), cache: Cache::default() };
        project.write("simvx.toml", "");
        files.iter().for_each(|(name, text)| drop(project.write(name, text)));
        project
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    fn file(&self, name: &str) -> FileId {
        self.store.file_id(&self.folder.path().join(name))
    }

    fn ask<T>(&self, question: impl Fn(&Session) -> T) -> T {
        question(&Session::new(&self.cache, &self.store.snapshot()))
    }

    fn ask_afresh<T>(&self, question: impl Fn(&Session) -> T) -> T {
        question(&Session::new(&Cache::default(), &self.store.snapshot()))
    }

    /// Opens, edits, closes, rewrites or deletes one of the files.
    fn change(
        &mut self,
        random: &mut fastrand::Rng,
        names: &[&str],
        text: impl Fn(&mut fastrand::Rng, bool) -> String,
    ) {
        let name = names[random.usize(..names.len())];
        let file = self.file(name);
        match (self.store.buffer(file).map(|document| document.len()), random.u8(..10)) {
            (_, 0) => {
                let path = self.write(name, &text(random, true));
                if random.u8(..3) == 0 {
                    fs::remove_file(&path).unwrap();
                }
                self.store.disk_changed(&[path]);
            }
            (None, _) => self.store.open(file, &text(random, true)),
            (Some(_), 1) => self.store.close(file),
            (Some(_), 2) => self.store.replace(file, &text(random, true)),
            (Some(length), _) => {
                let start = random.u32(..=length);
                self.store.edit(file, Span::new(start, start + random.u32(..12)), &text(random, false));
            }
        }
    }
}

#[test]
fn a_base_is_seen_however_it_is_spelt() {
    let derived = [
        "class Boss(Player): pass",
        "class Boss(actors.Player, metaclass=Meta): pass",
        "def make():\n\tclass Boss[T](\n\t\tMixin,  # (first) :)\n\t\tPlayer,\n\t): pass",
        "from actors import (\r\n    Player as Hero,\r\n)\r\nclass Boss(Hero): pass",
        "Base: type = (Player if HARD else Node)\nOther = Base\nclass Boss(Other): pass",
        "Boss = type('Boss', (Player,), {})",
    ];
    let unrelated = [
        "class Player(Node): pass",
        "class Boss(Players): player = Player",
        "from actors import Player as Hero\nclass Boss(Node): pass",
        "hero = Player()\nclass Boss(hero): pass",
        "A = Player\nB = A\nA = B",
    ];
    for (text, expected) in derived.map(|it| (it, true)).into_iter().chain(unrelated.map(|it| (it, false))) {
        let project = Project::new(&[("actors.py", ""), ("deep/other.py", text)]);
        assert_eq!(project.ask(|it| it.is_base(project.file("actors.py"), &"Player".into())), expected, "{text}");
    }
}

#[test]
fn an_attribute_is_seen_in_the_project_and_in_a_file_that_it_does_not_list() {
    let mut project = Project::new(&[("a.py", "super().up()\nx.dotted(bare)\ngetattr(x, 'quoted')\n\"two words\"")]);
    let untitled = project.store.untitled("untitled:1");
    project.store.open(untitled, "self.own()");
    let used = |file| {
        let names = ["up", "dotted", "dot", "bare", "quoted", "two", "own"].into_iter();
        names.filter(|name| project.ask(|it| it.is_used_as_attribute(file, name))).collect::<Vec<_>>()
    };
    assert_eq!(used(project.file("b.py")), ["dotted", "quoted"]);
    assert_eq!(used(untitled), ["own"]);
}

#[test]
fn the_index_is_the_same_after_any_history() {
    let pieces = [
        "class A(",
        "class B(N",
        ")",
        ":\n",
        "\n",
        "\r\n",
        ", N",
        " as N",
        "\nN1 = N",
        ".N",
        "'N",
        "'",
        "#",
        "é",
        "super()",
        "load_scene",
        "sys.path",
        "type(N",
    ];
    let text = |random: &mut fastrand::Rng, is_whole: bool| -> String {
        let piece = |random: &mut fastrand::Rng| match random.u8(..) {
            ..170 if is_whole => "        pass  # filler\n".to_owned(),
            _ => pieces[random.usize(..pieces.len())].replace('N', &format!("N{}", random.u8(..100))),
        };
        (0..if is_whole { 500 } else { random.usize(..4) }).map(|_| piece(random)).collect()
    };
    for seed in 0..4 {
        let (mut project, mut random) = (Project::new(&[]), fastrand::Rng::with_seed(seed));
        let file = project.file("a.py");
        let answers = |session: &Session| {
            let names = (0..100).map(|number| format!("N{number}"));
            let uses: Vec<_> =
                names.map(|it| (session.is_used_as_attribute(file, &it), session.is_base(file, &it.into()))).collect();
            (uses, session.launch_mentions(&session.files().project(file)))
        };
        for step in 0..100 {
            project.change(&mut random, &["a.py", "b/c.py"], text);
            assert_eq!(project.ask(answers), project.ask_afresh(answers), "seed {seed}, step {step}");
        }
    }
}

#[test]
fn launches_are_the_same_after_any_history() {
    let names = ["main.py", "levels/one.py", "levels/util.py", "levels/__init__.py"];
    let rows = [
        "import util\n",
        "from . import util\n",
        "from one import Scene\n",
        "from util import Scene\n",
        "def later():\n    import util\n",
        "load_scene('levels/one.py')\n",
        "load_scene('levels')\n",
        "class Scene(Node):\n    def __init__(self): pass\n",
        "if __name__ == '__main__': pass\n",
    ];
    let text = |random: &mut fastrand::Rng, is_whole: bool| {
        let head = if is_whole { "from simvx.core import *\n" } else { "\n" };
        (0..if is_whole { 3 } else { 1 }).fold(head.to_owned(), |text, _| text + rows[random.usize(..rows.len())])
    };
    let mut findings = 0;
    for seed in 0..4 {
        let (mut project, mut random) =
            (Project::new(&[("simvx.toml", "main = 'main.py'")]), fastrand::Rng::with_seed(seed));
        let files = names.map(|name| project.file(name));
        let answers = |it: &Session| {
            files.map(|file| {
                format!(
                    "{:?}",
                    (it.import_failures(file), it.scene_fault(file), it.main_fault(file), it.import_cycle(file))
                )
            })
        };
        for step in 0..100 {
            project.change(&mut random, &names, text);
            let now = project.ask(answers);
            assert_eq!(now, project.ask_afresh(answers), "seed {seed}, step {step}");
            findings += now.iter().filter(|answer| answer.contains("Launch")).count();
        }
    }
    assert!(findings > 100, "{findings}");
}

#[test]
fn the_primary_class_follows_the_launch() {
    let two = format!(
        "from simvx.core import Node\nclass Coin(Node):\n{INIT}class Main(Node): pass\nclass Menu(Node): pass\n"
    );
    let script = |block: &str| format!("{two}def start():\n    {block}\nif __name__ == '__main__':\n    start()\n");
    let loader = "from simvx.core import load_scene\nload_scene('a.py')";
    let plain = "from simvx.core import Node\nclass A_(Node): pass\nclass B(Node): pass\n";
    type Case<'a> = (&'a [(&'a str, &'a str)], &'a str, &'a str);
    let cases: &[Case] = &[
        (&[("a.py", &two)], "a.py", "Coin"),
        (&[("a.py", &two), ("simvx.toml", "main = 'a.py'")], "a.py", "Main"),
        (&[("a.py", &script("App().run(Menu(Coin()))"))], "a.py", "Menu"),
        (&[("a.py", &script("root = Menu(); root.add_child(Coin()); app.run(root)"))], "a.py", "Menu"),
        (&[("a.py", &script("from b import B; run(B)")), ("b.py", plain)], "a.py", "B"),
        (&[("a.py", &script("App().run(Menu())")), ("b.py", loader)], "a.py", "Coin"),
        (&[("b.py", plain)], "b.py", "B"),
        (&[("c/__init__.py", ""), ("c/c.py", &two)], "c", "Coin"),
        (&[("c.py", plain)], "c.py", "is the scene; choose with --class: A_, B"),
        (&[("c.py", "x = 1")], "c.py", "the file defines no node class"),
        (&[("c/d.py", &two)], "c", "neither `__init__.py` nor a file of its own name"),
        (&[], "c.py", "the file does not exist"),
    ];
    for (files, path, expected) in cases {
        let project = Project::new(files);
        let found = project.ask(|session| session.primary_class(&project.folder.path().join(path)));
        let found = found.map_or_else(|error| error.to_string(), |(_, name)| name.to_string());
        assert!(found.ends_with(expected), "{files:?} gave {found}");
    }
}

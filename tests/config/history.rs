//! The index of actions after any edits, against a fresh one.

use files::{Options, Store};
use model::{Cache, Session};

use crate::support::TempProject;

const NAMES: [&str; 3] = ["jump", "duck", "fire"];
const FILES: [&str; 5] = ["simvx.toml", "names.py", "keys.py", "main.py", "extra.py"];

fn text(file: &str, random: &mut fastrand::Rng) -> String {
    let name = random.choice(NAMES).unwrap();
    match (file, random.u8(..8)) {
        ("simvx.toml", 0) => "[input".into(),
        (_, 0) => String::new(),
        ("simvx.toml", _) => format!("input.{name} = []"),
        ("names.py", _) => format!("NAME = '{name}'\n"),
        ("keys.py", _) => "from names import NAME\nACTIONS = {NAME: []}\n".into(),
        ("main.py", _) => {
            "from keys import ACTIONS\nfrom simvx.core import Node\nclass Main(Node):\n    input_context = ACTIONS\n"
                .into()
        }
        _ => format!("from simvx.core import InputMap\ndef bind():\n    InputMap.add_action('{name}')\n"),
    }
}

#[test]
fn any_history_gives_the_actions_of_a_fresh_cache() {
    let mut proved = 0;
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let project = TempProject::new(&[]);
        FILES.iter().for_each(|file| project.write(file, text(file, &mut random)));
        let (mut store, cache) = (Store::new(Options::default()), Cache::default());
        for step in 0..40 {
            let name = random.choice(FILES).unwrap();
            let (file, text) = (store.file_id(&project.path(name)), text(name, &mut random));
            match random.u8(..6) {
                0 => store.close(file),
                1 => {
                    project.write(name, text);
                    store.disk_changed(&[project.path(name)]);
                }
                _ if store.buffer(file).is_some() => store.replace(file, &text),
                _ => store.open(file, &text),
            }
            let (files, lists_all) = (store.snapshot(), random.bool());
            let answers = |cache: &Cache| {
                let session = Session::new(cache, &files);
                let undeclared = NAMES.map(|name| config::is_undeclared(&session, file, name));
                (undeclared, lists_all.then(|| format!("{:?}", config::actions(&session, file))))
            };
            let answer = answers(&cache);
            assert_eq!(answer, answers(&Cache::default()), "seed {seed}, step {step}");
            proved += usize::from(answer.0.contains(&true));
        }
    }
    assert!(proved > 50, "only {proved} steps had an undeclared action");
}

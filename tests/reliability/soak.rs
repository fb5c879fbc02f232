//! A long session of edits, opens, closes and changes on disk leaves the server no larger than it was once warm.

use std::fs;
use std::path::Path;

use serde_json::json;
use syntax::Document;

use super::{Buffer, about_a_place, about_the_file, answers, copy, effort, position, start};
use crate::lsp::client::{Client, Project};
use crate::lsp::watching::linux::watches;
use crate::lsp::{faulty, healthy};

/// `scripts/endure` makes a hundred times as many.
const EDITS: usize = 1_000;
const CHURNED_FOLDERS: usize = 4;

fn status(client: &Client, key: &str) -> usize {
    let text = fs::read_to_string(format!("/proc/{}/status", client.process_id())).unwrap();
    text.lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse().ok()).unwrap()
}

/// Files and folders come and go, mostly under names that are never used again.
fn churn(project: &Project, step: usize, random: &mut fastrand::Rng) {
    let folder = format!("extra{}", random.usize(..CHURNED_FOLDERS));
    match random.u8(..5) {
        0 => drop(fs::remove_dir_all(project.path(&folder))),
        1 => project.write(&format!("{folder}/level{}.py", step % 7), if random.bool() { faulty() } else { healthy() }),
        2 => project.write(&format!("{folder}/image{step}.png"), "image"),
        _ => {
            project.write(&format!("save{step}.tmp"), healthy());
            fs::rename(project.path(&format!("save{step}.tmp")), project.path("saved.py")).unwrap();
        }
    }
}

#[test]
fn memory_threads_and_watches_stay_flat() {
    let (project, mut random) = (Project::new(&[]), fastrand::Rng::with_seed(5));
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/demo"), &project, "");
    let found = files::Store::new(files::Options::default()).snapshot().discover(&[project.root().into()]).files;
    let name = |path: &Path| path.strip_prefix(project.root()).unwrap().to_str().unwrap().to_owned();
    let names: Vec<_> = found.iter().map(|it| name(&it.path)).collect();
    let (mut client, mut buffers) = (start(&project), names.iter().map(|_| None).collect::<Vec<Option<Buffer>>>());
    let (edits, mut measures, mut index) = (EDITS * effort(), Vec::new(), 0);

    for step in 1..=edits {
        if random.u8(..20) == 0 {
            buffers[index].take_if(|_| random.bool()).inspect(|buffer| client.close(&buffer.uri));
            index = random.usize(..names.len());
        }
        let open = || Buffer::open(&mut client, &project.uri(&names[index]), &project.read(&names[index]));
        let buffer = buffers[index].get_or_insert_with(open);
        buffer.type_something(&mut client, &mut random);
        let offset = buffer.text.floor_char_boundary(random.usize(..=buffer.text.len()));
        let mut requests = about_the_file(&buffer.uri);
        requests.extend(about_a_place(&buffer.uri, &position(&Document::plain(&buffer.text), offset as u32)));
        answers(&mut client, &[requests[0].clone(), random.choice(requests).unwrap()], &buffer.text);
        if step % 25 == 0 {
            churn(&project, step, &mut random);
        }
        if step % (edits / 10) == 0 {
            client.request("workspace/diagnostic", json!({"previousResultIds": []}));
            measures.push([status(&client, "VmRSS:"), status(&client, "Threads:"), watches(&client).len()]);
        }
    }

    println!("kB, threads and watches after each tenth of {edits} edits: {measures:?}");
    let most = |column: usize, part: &[[usize; 3]]| part.iter().map(|row| row[column]).max().unwrap();
    let (warm, late) = measures.split_at(4);
    assert!(most(0, late) <= most(0, warm) + most(0, warm) / 5, "memory: {measures:?}");
    assert!(most(1, late) <= most(1, warm), "threads: {measures:?}");
    assert!(most(2, late) <= most(2, warm) + CHURNED_FOLDERS, "watches: {measures:?}");
}

#[test]
fn a_new_environment_leaves_no_watcher_behind() {
    let engine = |name| {
        [format!("{name}/simvx/core/__init__.py"), format!("{name}/simvx_core-0.0.0.dev3104.dist-info/METADATA")]
    };
    let project = Project::new(&[("main.py", &faulty())]);
    ["a", "b"].into_iter().flat_map(engine).for_each(|path| project.write(&format!(".envs/{path}"), ""));
    let mut client = Client::pushing(&project);
    let settle = |client: &mut Client| {
        for (text, count) in [(faulty(), 1), (healthy(), 0)] {
            project.write("main.py", text);
            client.pushed(&project.uri("main.py"), count);
        }
        (status(client, "Threads:"), watches(client).len())
    };
    let before = settle(&mut client);
    for name in ["a", "b"].repeat(10) {
        let settings = json!({"scenelens": {"python": format!(".envs/{name}")}});
        client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
    }
    // The old watchers end in their own time.
    assert!((0..20).any(|_| settle(&mut client) == before), "{before:?} became {:?}", settle(&mut client));
}

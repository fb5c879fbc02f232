//! After each of a run of edits, a server that has seen them all answers as a new process does.

use serde_json::Value;
use syntax::Document;

use super::{Buffer, about_a_place, about_the_file, answers, effort, position, samples, start};

const STEPS: usize = 8;

/// Versions count edits, so they are all that may differ.
fn without_versions(value: &mut Value) {
    match value {
        Value::Object(entries) => {
            entries.remove("version");
            entries.values_mut().for_each(without_versions);
        }
        Value::Array(items) => items.iter_mut().for_each(without_versions),
        _ => {}
    }
}

#[test]
fn every_answer_is_that_of_a_fresh_process() {
    let mut random = fastrand::Rng::with_seed(9);
    for sample in samples(8 * effort(), 40_000, &mut random) {
        let mut client = start(&sample.project);
        let mut buffers = vec![Buffer::open(&mut client, &sample.uri, &sample.text)];
        let mut names: Vec<_> = sample.project.root().read_dir().unwrap().map(|it| it.unwrap().file_name()).collect();
        names.retain(|name| name.as_encoded_bytes().ends_with(b".py") && *name != *sample.name);
        names.sort_unstable();
        if let Some(name) = random.choice(&names).and_then(|name| name.to_str()) {
            buffers.push(Buffer::open(&mut client, &sample.project.uri(name), &sample.project.read(name)));
        }

        for step in 0..STEPS {
            let typed = if random.u8(..4) == 0 { buffers.len() - 1 } else { 0 };
            buffers[typed].type_something(&mut client, &mut random);
            let Buffer { uri, text, .. } = &buffers[0];
            let mut requests = about_the_file(uri);
            for _ in 0..3 {
                let offset = text.floor_char_boundary(random.usize(..=text.len()));
                requests.extend(about_a_place(uri, &position(&Document::plain(text), offset as u32)));
            }

            let mut fresh = start(&sample.project);
            buffers.iter().for_each(|buffer| fresh.open(&buffer.uri, &buffer.text));
            let [kept, new] = [&mut client, &mut fresh].map(|client| answers(client, &requests, text));
            for ((mut kept, mut new), (method, params)) in kept.into_iter().zip(new).zip(&requests) {
                [&mut kept, &mut new].into_iter().for_each(without_versions);
                assert!(kept == new, "{}, step {step}, {method} {params}:\n{kept}\n{new}\n{text}", sample.name);
            }
        }
    }
}

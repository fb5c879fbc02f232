//! Every request at every position of whole, truncated and mutated files: no panic, no hang, and no edit that breaks a
//! file which parsed.

use serde_json::{Value, json};
use syntax::{Document, apply_edits};

use super::{Sample, about_a_place, about_the_file, answers, edited, effort, position, random_edit, samples, start};
use crate::lsp::client::{Client, list};

/// The lists of edits that an answer makes to a document.
fn edits_in<'a>(method: &str, answer: &'a Value, uri: &str) -> Vec<&'a Value> {
    match answer {
        Value::Array(_) if method.to_lowercase().ends_with("formatting") => vec![answer],
        Value::Array(items) => items.iter().flat_map(|item| edits_in(method, item, uri)).collect(),
        Value::Object(entries) => match entries.get("changes") {
            Some(changes) => changes.get(uri).into_iter().collect(),
            None => entries.get("edit").map(|edit| edits_in(method, edit, uri)).unwrap_or_default(),
        },
        _ => Vec::new(),
    }
}

fn parses(sample: &Sample, text: &str) -> bool {
    if sample.name.ends_with(".py") {
        return Document::new(text).first_error().is_none();
    }
    if sample.name.ends_with(".json") {
        return config::json::parse(text).is_ok();
    }
    // Any TOML is read as the project's own is.
    let mut store = files::Store::new(files::Options::default());
    let file = store.file_id(&sample.project.path("simvx.toml"));
    store.open(file, text);
    let (cache, files) = (model::Cache::default(), store.snapshot());
    config::ProjectFile::read(&model::Session::new(&cache, &files), file).unwrap().root.is_ok()
}

/// Gives the number of edits that it tried.
fn ask_everywhere(client: &mut Client, sample: &Sample, text: &str) -> usize {
    let uri = &sample.uri;
    let (document, was_sound) = (Document::plain(text), parses(sample, text));
    let offsets = text.char_indices().map(|(at, _)| at as u32).chain([document.len()]);
    let mut requests = about_the_file(uri);
    requests.extend(offsets.flat_map(|offset| about_a_place(uri, &position(&document, offset))));
    let mut results: Vec<_> =
        requests.iter().map(|(method, _)| *method).zip(answers(client, &requests, text)).collect();

    let offered = results.iter().filter(|(method, answer)| method.ends_with("codeAction") && answer.is_array());
    let mut unresolved: Vec<_> =
        offered.flat_map(|(_, actions)| list(actions)).filter(|it| it.get("edit").is_none()).collect();
    unresolved.sort_by_cached_key(Value::to_string);
    unresolved.dedup();
    let resolving: Vec<_> = unresolved.into_iter().map(|action| ("codeAction/resolve", action)).collect();
    results.extend(answers(client, &resolving, text).into_iter().map(|answer| ("codeAction/resolve", answer)));

    let mut edits: Vec<_> = results.iter().flat_map(|(method, answer)| edits_in(method, answer, uri)).collect();
    edits.sort_by_cached_key(|edit| edit.to_string());
    edits.dedup();
    for edit in &edits {
        let after = edited(text, edit);
        assert!(!was_sound || parses(sample, &after), "{edit} turns\n{text}\ninto\n{after}");
    }
    edits.len()
}

/// Fixing all twice does no more than fixing all once.
fn assert_fixes_converge(client: &mut Client, uri: &str, text: &str) {
    let mut fix_all = |text: &str| {
        client.open(uri, text);
        let method = "textDocument/codeAction";
        let mut params = about_a_place(uri, &json!({"line": 0, "character": 0})).remove(0).1;
        params["context"]["only"] = json!(["source.fixAll"]);
        let actions = client.request(method, params);
        edits_in(method, &actions, uri).first().map(|edits| edited(text, edits))
    };
    if let Some(fixed) = fix_all(text) {
        assert_eq!(fix_all(&fixed), None, "{text}");
    }
}

#[test]
fn damaged_files_get_sound_answers_everywhere() {
    let (mut random, mut edits) = (fastrand::Rng::with_seed(3), 0);
    let max_bytes = if effort() == 1 { 400 } else { 3_000 };
    for (index, sample) in samples(3 + effort(), max_bytes, &mut random).enumerate() {
        let mut text = sample.text.clone();
        for _ in 0..index % 3 {
            text = apply_edits(&text, &[random_edit(&text, &mut random)]);
        }
        if index % 2 == 1 {
            text.truncate(text.floor_char_boundary(random.usize(text.len() / 2..=text.len())));
        }
        let mut client = start(&sample.project);
        client.open(&sample.uri, &text);
        edits += ask_everywhere(&mut client, &sample, &text);
        assert_fixes_converge(&mut client, &sample.uri, &text);
    }
    assert!(edits > 0);
}

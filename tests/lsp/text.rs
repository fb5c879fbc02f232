//! Positions, line ends and keeping our copy of a buffer right.

use serde_json::{Value, json};

use super::client::{Client, Project, about, change, list, position, pull_capabilities, range, range_of};
use super::{CALL_LINE, faulty, healthy, scene};

const ENCODINGS: [&str; 3] = ["utf-8", "utf-16", "utf-32"];

fn speaking(project: &Project, encoding: &str) -> Client {
    let mut capabilities = pull_capabilities();
    capabilities["general"] = json!({"positionEncodings": ["klingon", encoding]});
    let client = Client::with(project, capabilities);
    assert_eq!(client.capabilities["positionEncoding"], encoding);
    client
}

fn assert_at_the_mistake(findings: &[Value], text: &str, encoding: &str) {
    let found: Vec<_> = findings.iter().map(|finding| &finding["range"]).collect();
    assert_eq!(found, [&range_of(text, "duraton", encoding)], "{encoding}: {text:?}");
}

#[test]
fn utf16_is_the_default() {
    assert_eq!(Client::pushing(&Project::new(&[])).capabilities["positionEncoding"], "utf-16");
}

#[test]
fn ranges_count_in_the_agreed_encoding() {
    let project = Project::new(&[]);
    let uri = project.uri("main.py");
    let text = scene("", "Timer(name='😀時計é', duraton=2.0)");
    for encoding in ENCODINGS {
        let mut client = speaking(&project, encoding);
        client.open(&uri, &text);
        assert_at_the_mistake(&client.pull(&uri), &text, encoding);
        client.write(change(&uri, 2, json!([{"range": range_of(&text, "duraton", encoding), "text": "duration"}])));
        assert_eq!(client.pull(&uri), [] as [Value; 0]);
    }
}

#[test]
fn positions_past_the_end_or_inside_a_character_are_clamped() {
    let project = Project::new(&[]);
    let uri = project.uri("main.py");
    for encoding in ["utf-8", "utf-16"] {
        let mut client = speaking(&project, encoding);
        client.open(&uri, &scene("# 😀😀", "Timer(duraton=2.0)"));
        let edits = json!([
            {"range": range((1, 3), (1, 3)), "text": "x"},
            {"range": range((1, 900), (1, 901)), "text": "\n"},
            {"range": range((900, 0), (4_000_000_000, 7)), "text": "# end\n"},
            {"range": range((1, 2), (1, 1)), "text": ""},
        ]);
        client.write(change(&uri, 2, edits));
        let found: Vec<_> = client.pull(&uri).iter().map(|finding| finding["range"]["start"].clone()).collect();
        assert_eq!(found, [json!({"line": CALL_LINE + 1, "character": 29})]);
    }
}

#[test]
fn lines_are_counted_as_the_protocol_counts_them() {
    let plain = scene("# \u{c} \u{2028} \u{85} \u{b}", "Timer(name='\u{2028}', duraton=2.0)");
    let texts = [
        plain.replace('\n', "\r\n"),
        plain.replace('\n', "\r"),
        plain.replace("    ", "\t"),
        plain.trim_end().into(),
        plain,
    ];
    let project = Project::new(&[]);
    let mut client = Client::pulling(&project);
    for (index, text) in texts.iter().enumerate() {
        let name = format!("scene{index}.py");
        project.write(&name, format!("\u{feff}{text}"));
        assert_at_the_mistake(&client.pull(&project.uri(&name)), text, "utf-16");
        client.open(&project.uri(&name), text);
        assert_at_the_mistake(&client.pull(&project.uri(&name)), text, "utf-16");
    }
}

#[test]
fn a_bom_left_in_a_buffer_takes_up_a_column() {
    let project = Project::new(&[]);
    let uri = project.uri("main.py");
    let text = "\u{feff}from simvx.core import Timer; Timer(duraton=2.0)\n";
    for encoding in ENCODINGS {
        let mut client = speaking(&project, encoding);
        client.open(&uri, text);
        assert_at_the_mistake(&client.pull(&uri), text, encoding);
        client.write(change(&uri, 2, json!([{"range": range_of(text, "duraton", encoding), "text": "duration"}])));
        assert_eq!(client.pull(&uri), [] as [Value; 0]);
    }
}

#[test]
fn hundreds_of_changes_in_one_write_match_the_final_text() {
    let project = Project::new(&[]);
    let (edited, fresh) = (project.uri("edited.py"), project.uri("fresh.py"));
    for (seed, encoding) in ENCODINGS.into_iter().enumerate() {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        let mut client = speaking(&project, encoding);
        let mut text = healthy();
        client.open(&edited, &text);
        let mut burst = String::new();
        for version in 2..400 {
            let names: Vec<usize> = text.match_indices("name='").map(|(at, name)| at + name.len()).collect();
            let (start, end, new) = if names.is_empty() || random.u8(..20) == 0 {
                (text.len(), text.len(), "        self.add_child(Timer(name='a', duraton=2.0))\r\n")
            } else {
                let start = names[random.usize(..names.len())];
                let old = text[start..].chars().next().filter(|_| random.bool()).map_or(0, char::len_utf8);
                (start, start + old, ["b", "é", "時計", "😀"][random.usize(..4)])
            };
            let range = range(position(&text, start, encoding), position(&text, end, encoding));
            text.replace_range(start..end, new);
            let edit = if random.u8(..30) == 0 { json!({"text": text}) } else { json!({"range": range, "text": new}) };
            burst += &change(&edited, version, json!([edit]));
        }
        let (id, request) = client.prepare("textDocument/diagnostic", about(&edited));
        client.write(burst + &request);
        let findings = list(&client.response(id)["result"]["items"]);
        client.open(&fresh, &text);
        assert!(findings.len() > 5);
        assert_eq!(findings, client.pull(&fresh));
    }
}

#[test]
fn a_change_before_its_open_is_ignored() {
    let project = Project::new(&[("main.py", &faulty())]);
    let (mut client, uri) = (Client::pulling(&project), project.uri("main.py"));
    client.replace(&uri, 5, &healthy());
    client.close(&uri);
    assert_eq!(client.pull(&uri).len(), 1);
    client.open(&uri, &healthy());
    assert_eq!(client.pull(&uri).len(), 0);
}

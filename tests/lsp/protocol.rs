//! Frames, the life cycle and cancellation.

use serde_json::{Value, json};

use super::client::{Client, Project, about, change, frame, notification, pull_capabilities, range};
use super::{CALL_LINE, faulty, healthy};

fn bare() -> Client {
    Client::start(json!({"processId": null, "rootUri": null, "capabilities": pull_capabilities()}))
}

#[test]
fn a_bad_frame_gets_one_error_and_the_next_is_served() {
    let cases = [
        (frame("{\"jsonrpc\": "), -32700),
        (frame(""), -32700),
        (frame("[".repeat(100_000)), -32700),
        ("Content-Length: many\r\n\r\n{}".into(), -32700),
        ("Content-Length: -2\r\n\r\n{}".into(), -32700),
        ("Content-Length: 99999999999999999999999\r\n\r\n{}".into(), -32700),
        ("Content-Length: 9000000000\r\n\r\n{\n\n}".into(), -32700),
        ("Content-Length: 3\r\n\r\n{\"too\": \"short\"}".into(), -32700),
        ("Content-Length: 25\r\n\r\n{\"too\": \"long\"}".into(), -32700),
        ("Content-Type: text/plain\r\n\r\n{}".into(), -32700),
        (frame("[1, 2]"), -32600),
        (frame("{\"method\": \"shutdown\"}"), -32600),
    ];
    let mut client = bare();
    for (bad, code) in cases {
        client.write(&bad);
        assert_eq!(client.ask("no/such", json!({}))["error"]["code"], -32601, "after {bad:.60}");
        assert_eq!(client.response(Value::Null)["error"]["code"], code, "{bad:.60}");
    }
    assert_eq!(client.finish(), [] as [Value; 0]);
}

#[test]
fn headers_may_vary() {
    let mut client = bare();
    let body = r#"{"jsonrpc": "2.0", "id": "a", "method": "shutdown"}"#;
    client.write(format!("Content-Type: application/vscode-jsonrpc\ncontent-length:{}\n\n{body}", body.len()));
    assert_eq!(client.response("a").get("result"), Some(&Value::Null));
}

#[test]
fn an_edit_with_half_a_surrogate_pair_is_applied() {
    let project = Project::new(&[]);
    let (mut client, uri) = (Client::pulling(&project), project.uri("main.py"));
    client.open(&uri, &healthy());
    let edit = json!([{"range": range((CALL_LINE, 29), (CALL_LINE, 37)), "text": "name='@@@@@@', duraton"}]);
    client.write(change(&uri, 2, edit).replace("@@@@@@", r"\ud83d"));
    assert_eq!(client.pull(&uri)[0]["range"]["start"], json!({"line": CALL_LINE, "character": 39}));
}

#[test]
fn requests_out_of_turn_or_with_wrong_parameters_are_refused() {
    let mut client = Client::spawn();
    assert_eq!(client.ask("textDocument/diagnostic", about("file:///a.py"))["error"]["code"], -32002);
    client.request("initialize", json!({"capabilities": {}}));
    assert_eq!(client.ask("initialize", json!({"capabilities": {}}))["error"]["code"], -32600);
    assert_eq!(client.ask("textDocument/documentSymbol", json!({"textDocument": 3}))["error"]["code"], -32602);
    assert_eq!(client.ask("$/unknown", json!({}))["error"]["code"], -32601);
    client.request("shutdown", Value::Null);
    assert_eq!(client.ask("textDocument/diagnostic", about("file:///a.py"))["error"]["code"], -32600);
}

#[test]
fn the_exit_code_says_whether_shutdown_came_first() {
    for (shuts_down, code) in [(true, 0), (false, 1)] {
        for closes_stdin in [true, false] {
            let mut client = bare();
            if shuts_down {
                client.request("shutdown", Value::Null);
            }
            if closes_stdin {
                client.close_stdin();
            } else {
                client.notify("exit", Value::Null);
            }
            assert_eq!(client.exit_code(), Some(code));
        }
    }
}

#[test]
fn a_whole_session_in_one_write_is_answered_in_order() {
    let mut client = Client::spawn();
    let session = [
        client.prepare("initialize", json!({"capabilities": pull_capabilities()})).1,
        notification("initialized", json!({})),
        client.prepare("textDocument/diagnostic", about("file:///absent/main.py")).1,
        client.prepare("shutdown", Value::Null).1,
        notification("exit", Value::Null),
    ];
    client.write(session.concat());
    assert_eq!(client.exit_code(), Some(0));
    assert_eq!(client.inbox[0]["id"], 1);
    assert!((1..=3).all(|id| client.response(id).get("result").is_some()));
}

#[cfg(unix)]
#[test]
fn the_server_ends_with_the_client_process() {
    let mut editor = std::process::Command::new("sleep").arg("60").spawn().unwrap();
    let mut client = Client::start(json!({"processId": editor.id(), "capabilities": {}}));
    editor.kill().unwrap();
    editor.wait().unwrap();
    assert_eq!(client.exit_code(), Some(1));
}

#[test]
fn a_client_process_that_cannot_be_seen_is_not_taken_for_dead() {
    let client = Client::start(json!({"processId": i32::MAX, "capabilities": {}}));
    assert_eq!(client.finish(), [] as [Value; 0]);
}

#[test]
fn a_cancelled_request_gets_an_error_and_others_go_on() {
    let project = Project::new(&[("main.py", &faulty())]);
    let mut client = Client::pulling(&project);
    let pull = json!({"previousResultIds": []});
    client.request("workspace/diagnostic", pull.clone());
    // A second pull waits for the disk to be read again, which gives the cancellation time to arrive.
    let (id, request) = client.prepare("workspace/diagnostic", pull);
    client.write(request + &notification("$/cancelRequest", json!({"id": id})));
    assert_eq!(client.response(id)["error"]["code"], -32800);
    client.notify("$/cancelRequest", json!({"id": 999}));
    assert_eq!(client.pull(&project.uri("main.py")).len(), 1);
}

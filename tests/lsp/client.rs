//! A small editor.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{TempProject, scenelens};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(20);

pub struct Project(TempProject);

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Project {
        Project(TempProject::new(&[&[("simvx.toml", "")], files].concat()))
    }

    pub fn uri(&self, name: &str) -> String {
        format!("{}/{name}", file_uri(self.root()))
    }

    pub fn folder(&self) -> Value {
        json!({"uri": file_uri(self.root()), "name": "game"})
    }
}

impl std::ops::Deref for Project {
    type Target = TempProject;

    fn deref(&self) -> &TempProject {
        &self.0
    }
}

fn file_uri(path: &Path) -> String {
    tower_lsp_server::ls_types::Uri::from_file_path(path).unwrap().as_str().into()
}

pub struct Client {
    server: Child,
    stdin: Option<ChildStdin>,
    messages: Receiver<Value>,
    /// What has arrived and not yet been asked for.
    pub inbox: Vec<Value>,
    pub capabilities: Value,
    last_id: u64,
}

impl Client {
    pub fn spawn() -> Client {
        let mut server = scenelens()
            .arg("server")
            .env("SCENELENS_LOG", "error")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdout = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            while let Some(message) = read_frame(&mut stdout) {
                _ = sender.send(message);
            }
        });
        let stdin = server.stdin.take();
        Client { server, stdin, messages, inbox: Vec::new(), capabilities: Value::Null, last_id: 0 }
    }

    pub fn start(params: Value) -> Client {
        let mut client = Client::spawn();
        client.capabilities = client.request("initialize", params)["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    pub fn with(project: &Project, capabilities: Value) -> Client {
        Client::start(json!({"capabilities": capabilities, "workspaceFolders": [project.folder()]}))
    }

    pub fn pushing(project: &Project) -> Client {
        Client::with(project, json!({}))
    }

    pub fn pulling(project: &Project) -> Client {
        Client::with(project, pull_capabilities())
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(notification(method, params));
    }

    /// A request's id and frame, not yet sent.
    pub fn prepare(&mut self, method: &str, params: Value) -> (u64, String) {
        self.last_id += 1;
        (self.last_id, frame(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})))
    }

    pub fn response(&mut self, id: impl Into<Value>) -> Value {
        let id = id.into();
        self.take(|message| message.get("id") == Some(&id) && message.get("method").is_none())
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let (id, request) = self.prepare(method, params);
        self.write(request);
        self.response(id)
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let response = self.ask(method, params);
        response.get("result").unwrap_or_else(|| panic!("{method} failed: {response}")).clone()
    }

    /// The parameters of the next message with this method.
    pub fn receive(&mut self, method: &str) -> Value {
        self.take(|message| message["method"] == method)["params"].take()
    }

    pub fn take(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.inbox.iter().position(&wanted) {
                return self.inbox.remove(index);
            }
            let message = self.messages.recv_timeout(PATIENCE);
            let message = message.unwrap_or_else(|error| panic!("{error}; unread: {:#}", json!(self.inbox)));
            if let (Some(id), Some(_), Some(_)) = (message.get("id"), message.get("method"), &self.stdin) {
                self.write(frame(json!({"jsonrpc": "2.0", "id": id, "result": null})));
            }
            self.inbox.push(message);
        }
    }

    pub fn open(&mut self, uri: &str, text: &str) {
        let document = json!({"uri": uri, "languageId": "python", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn replace(&mut self, uri: &str, version: i32, text: &str) {
        self.write(change(uri, version, json!([{"text": text}])));
    }

    pub fn close(&mut self, uri: &str) {
        self.notify("textDocument/didClose", about(uri));
    }

    pub fn pull(&mut self, uri: &str) -> Vec<Value> {
        list(&self.request("textDocument/diagnostic", about(uri))["items"])
    }

    /// Waits until this many findings are pushed for the URI, and forgets earlier pushes for it.
    pub fn pushed(&mut self, uri: &str, count: usize) -> Value {
        loop {
            let params = self.take(|message| is_push(message) && message["params"]["uri"] == uri)["params"].take();
            if list(&params["diagnostics"]).len() == count {
                return params;
            }
        }
    }

    pub fn process_id(&self) -> u32 {
        self.server.id()
    }

    pub fn close_stdin(&mut self) {
        self.stdin = None;
    }

    /// Waits for the server to end by itself. Its last messages join the inbox.
    pub fn exit_code(&mut self) -> Option<i32> {
        loop {
            match self.messages.recv_timeout(PATIENCE) {
                Ok(message) => self.inbox.push(message),
                Err(RecvTimeoutError::Disconnected) => return self.server.wait().unwrap().code(),
                Err(RecvTimeoutError::Timeout) => panic!("the server is still running"),
            }
        }
    }

    /// Ends the session, and gives every message that was never asked for.
    pub fn finish(mut self) -> Vec<Value> {
        self.request("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        assert_eq!(self.exit_code(), Some(0));
        std::mem::take(&mut self.inbox)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

fn read_frame(input: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        input.read_line(&mut header).ok().filter(|read| *read > 0)?;
    }
    let length = header.strip_prefix("Content-Length: ").expect("stdout holds only frames").trim().parse().unwrap();
    serde_json::from_reader(input.take(length)).ok()
}

pub fn frame(body: impl ToString) -> String {
    let body = body.to_string();
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

pub fn notification(method: &str, params: Value) -> String {
    frame(json!({"jsonrpc": "2.0", "method": method, "params": params}))
}

pub fn change(uri: &str, version: i32, changes: Value) -> String {
    let params = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": changes});
    notification("textDocument/didChange", params)
}

pub fn pull_capabilities() -> Value {
    json!({"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": true}}})
}

pub fn about(uri: &str) -> Value {
    json!({"textDocument": {"uri": uri}})
}

pub fn range(start: (u64, u64), end: (u64, u64)) -> Value {
    json!({"start": {"line": start.0, "character": start.1}, "end": {"line": end.0, "character": end.1}})
}

pub fn list(value: &Value) -> Vec<Value> {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}")).clone()
}

pub fn is_push(message: &Value) -> bool {
    message["method"] == "textDocument/publishDiagnostics"
}

pub fn width(text: &str, encoding: &str) -> u64 {
    (match encoding {
        "utf-8" => text.len(),
        "utf-16" => text.encode_utf16().count(),
        _ => text.chars().count(),
    }) as u64
}

/// The protocol's line and column of a byte offset, worked out apart from the server.
pub fn position(text: &str, offset: usize, encoding: &str) -> (u64, u64) {
    let before = text[..offset].replace("\r\n", "\n").replace('\r', "\n");
    (before.matches('\n').count() as u64, width(before.rsplit('\n').next().unwrap(), encoding))
}

/// The range of the first `needle`.
pub fn range_of(text: &str, needle: &str, encoding: &str) -> Value {
    let start = text.find(needle).unwrap();
    range(position(text, start, encoding), position(text, start + needle.len(), encoding))
}

/// Applies text edits whose positions are in UTF-16.
pub fn apply(text: &str, edits: &Value) -> String {
    let offset = |at: &Value| {
        let wanted = (at["line"].as_u64().unwrap(), at["character"].as_u64().unwrap());
        (0..=text.len()).rfind(|&at| text.is_char_boundary(at) && position(text, at, "utf-16") == wanted)
    };
    let mut edits: Vec<_> = (list(edits).iter())
        .map(|edit| (offset(&edit["range"]["start"]).unwrap(), offset(&edit["range"]["end"]).unwrap(), edit.clone()))
        .collect();
    edits.sort_by_key(|edit| edit.0);
    let mut text = text.to_owned();
    for (start, end, edit) in edits.iter().rev() {
        text.replace_range(*start..*end, edit["newText"].as_str().unwrap());
    }
    text
}

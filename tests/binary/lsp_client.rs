//! A small editor: it speaks framed LSP to the real binary, about files in a scratch folder.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::sandbox::{Sandbox, contracted};

/// Only so that a broken server fails a test and does not hang it.
const PATIENCE: Duration = Duration::from_secs(60);

pub const BARE_TEST: &str = "def test_total():\n    assert total([2, 3]) == 5\n";

/// A Python test whose block has no fault. Its wording depends on `name`.
pub fn sound_test(name: &str, id: &str) -> String {
    let test = contracted(name, id, "REQ-12", &format!("assert total([2, 3], '{name}') == 5"));
    format!("{}\n", test.trim_end())
}

impl Sandbox {
    /// A project that has opted in to utf.
    pub fn set_up_with(files: &[(&str, &str)]) -> Self {
        Self::with(&[&[(".utf/utf-config.yaml", "")], files].concat())
    }

    /// Writes in one step, so that a running server never sees half a file.
    pub fn save(&self, name: &str, text: &str) {
        let draft = format!("{name}.draft");
        self.write(&draft, text);
        std::fs::rename(self.root.join(draft), self.root.join(name)).unwrap();
    }

    pub fn uri(&self, name: &str) -> String {
        Url::from_file_path(self.root.canonicalize().unwrap().join(name)).unwrap().into()
    }
}

/// The binary, started outside the project as an editor may start it.
pub fn utf() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_utf"));
    command.env_remove("UTF_PROJECT_DIR");
    command
}

pub struct Editor {
    server: Child,
    input: Option<ChildStdin>,
    messages: Receiver<Value>,
    last_id: u32,
    versions: HashMap<String, i32>,
    /// The last `publishDiagnostics` for each URI, as it was spelt.
    published: HashMap<String, Value>,
    /// What else the server has sent, and nobody has waited for.
    unread: Vec<Value>,
}

impl Editor {
    pub fn on(folder: &Sandbox) -> Self {
        Self::start(utf(), &[&folder.root], json!({}))
    }

    pub fn start(command: Command, folders: &[&Path], capabilities: Value) -> Self {
        Self::start_with(command, folders, json!({"capabilities": capabilities}))
    }

    /// `params` are those of `initialize`.
    pub fn start_with(mut command: Command, folders: &[&Path], mut params: Value) -> Self {
        let mut server = command.args(["lsp", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut output) = (server.stdin.take(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || std::iter::from_fn(|| read_message(&mut output)).try_for_each(|m| sender.send(m)));
        let (versions, published) = Default::default();
        let mut editor = Self { server, input, messages, last_id: 0, versions, published, unread: Vec::new() };
        let folders: Vec<Value> =
            folders.iter().map(|path| json!({"uri": Url::from_file_path(path).unwrap(), "name": "folder"})).collect();
        params["workspaceFolders"] = json!(folders);
        editor.request("initialize", params);
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        message.as_object_mut().unwrap().retain(|key, value| key != "params" || !value.is_null());
        let body = message.to_string();
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.input.as_mut().unwrap().write_all(frame.as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let response = self.response(method, params);
        assert_eq!(response["error"], Value::Null);
        response["result"].clone()
    }

    pub fn response(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let id = self.last_id;
        self.send(json!({"id": id, "method": method, "params": params}));
        self.wait_for(|message| message["id"] == id && message["method"].is_null())
    }

    /// Asks again and again, for an answer that rests on work in the background.
    pub fn request_until(&mut self, method: &str, params: &Value, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let started = Instant::now();
        loop {
            let answer = self.request(method, params.clone());
            if is_wanted(&answer) {
                return answer;
            }
            assert!(started.elapsed() < PATIENCE, "{method} still gives {answer:#}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// A request about a whole document.
    pub fn list(&mut self, feature: &str, uri: &str) -> Value {
        let params = json!({"textDocument": {"uri": uri}, "range": range((0, 0), (9999, 0))});
        self.request(&format!("textDocument/{feature}"), params)
    }

    pub fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            match self.unread.iter().position(&is_wanted) {
                Some(found) => return self.unread.remove(found),
                None => self.receive(),
            }
        }
    }

    fn receive(&mut self) {
        let Ok(message) = self.messages.recv_timeout(PATIENCE) else {
            panic!("the server fell silent after {:#?} and {:#?}", self.published, self.unread)
        };
        if message["method"] == "textDocument/publishDiagnostics" {
            self.published.insert(message["params"]["uri"].as_str().unwrap().to_owned(), message["params"].clone());
        } else {
            self.unread.push(message);
        }
    }

    /// The next message shown to the user.
    pub fn shown(&mut self) -> Value {
        self.wait_for(|message| message["method"] == "window/showMessage")["params"].clone()
    }

    /// Gives its first diagnostics.
    pub fn open(&mut self, uri: &str, language: &str, text: &str) -> Vec<Value> {
        self.versions.insert(uri.to_owned(), 1);
        self.published.remove(uri);
        let item = json!({"uri": uri, "languageId": language, "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
        self.diagnostics(uri)
    }

    /// Opens a Python file as it is on disk, and gives its URI.
    pub fn open_file(&mut self, folder: &Sandbox, name: &str) -> String {
        self.open(&folder.uri(name), "python", &folder.read(name));
        folder.uri(name)
    }

    pub fn change(&mut self, uri: &str, changes: Value) {
        let version = *self.versions.entry(uri.to_owned()).and_modify(|version| *version += 1).or_default();
        let params = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": changes});
        self.notify("textDocument/didChange", params);
    }

    pub fn replace(&mut self, uri: &str, text: &str) {
        self.change(uri, json!([{"text": text}]));
    }

    pub fn close(&mut self, uri: &str) {
        self.versions.remove(uri);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    }

    /// Waits for diagnostics on the latest version, or with no version once the document is closed.
    pub fn diagnostics(&mut self, uri: &str) -> Vec<Value> {
        self.diagnostics_when(uri, |_| true)
    }

    pub fn diagnostics_when(&mut self, uri: &str, is_wanted: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        loop {
            let current = self.published.get(uri).filter(|params| params["version"] == json!(self.versions.get(uri)));
            match current.and_then(|params| params["diagnostics"].as_array()).filter(|list| is_wanted(list)) {
                Some(diagnostics) => return diagnostics.clone(),
                None => self.receive(),
            }
        }
    }

    /// Fails unless the diagnostics come to be of just these rules.
    pub fn expect_rules(&mut self, uri: &str, expected: &[&str]) -> Vec<Value> {
        self.diagnostics_when(uri, |diagnostics| rules(diagnostics) == expected)
    }

    /// The code actions for a cursor at the start of `line`.
    pub fn actions(&mut self, uri: &str, line: u32, only: &[&str]) -> Vec<Value> {
        let context = json!({"diagnostics": [], "only": (!only.is_empty()).then_some(only)});
        let params = json!({"textDocument": {"uri": uri}, "range": range((line, 0), (line, 0)), "context": context});
        self.request("textDocument/codeAction", params).as_array().unwrap().clone()
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        let end = std::iter::repeat_with(|| self.messages.recv_timeout(PATIENCE)).find_map(Result::err);
        assert_eq!(end, Some(RecvTimeoutError::Disconnected), "the server is still running");
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let headers: Vec<String> = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut body = vec![0; headers.iter().find_map(|line| line.strip_prefix("Content-Length: "))?.parse().ok()?];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

pub fn rules(diagnostics: &[Value]) -> Vec<&str> {
    diagnostics.iter().map(|diagnostic| diagnostic["code"].as_str().unwrap()).collect()
}

pub fn range(start: (u32, u32), end: (u32, u32)) -> Value {
    json!({"start": {"line": start.0, "character": start.1}, "end": {"line": end.0, "character": end.1}})
}

/// The parameters of a request with the cursor just before the first `word` in `text`.
pub fn before(uri: &str, text: &str, word: &str) -> Value {
    let passed = &text[..text.find(word).unwrap()];
    let (line, column) = (passed.matches('\n').count(), passed.rsplit('\n').next().unwrap().encode_utf16().count());
    json!({"textDocument": {"uri": uri}, "position": {"line": line, "character": column}})
}

/// The text after a code action's edits, counted in UTF-16 as an editor does.
pub fn applied(text: &str, uri: &str, action: &Value) -> String {
    let mut units: Vec<u16> = text.encode_utf16().collect();
    let offset = |position: &Value| {
        let above = text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize);
        above.flat_map(str::encode_utf16).count() + position["character"].as_u64().unwrap() as usize
    };
    let mut edits: Vec<&Value> = action["edit"]["changes"][uri].as_array().unwrap().iter().collect();
    edits.sort_by_key(|edit| offset(&edit["range"]["start"]));
    for edit in edits.into_iter().rev() {
        let replaced = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
        units.splice(replaced, edit["newText"].as_str().unwrap().encode_utf16());
    }
    String::from_utf16(&units).unwrap()
}

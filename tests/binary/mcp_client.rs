//! A bare MCP client over standard input and output.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub struct Agent {
    server: Child,
    output: BufReader<ChildStdout>,
    last_id: u64,
    pub greeting: Value,
    /// Every message that was not the answer being waited for.
    pub others: Vec<Value>,
}

pub fn hello() -> Value {
    json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}})
}

impl Sandbox {
    pub fn agent(&self, flags: &[&str]) -> Agent {
        Agent::of(&mut self.command(&[&["mcp"], flags].concat()))
    }
}

impl Agent {
    pub fn of(command: &mut std::process::Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut agent = Self { server, output, last_id: 0, greeting: Value::Null, others: Vec::new() };
        agent.greeting = agent.request("initialize", hello())["result"].take();
        agent.notify("notifications/initialized", json!({}));
        agent
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.send_line(message.to_string().as_bytes());
    }

    pub fn send_line(&mut self, line: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    /// Gives the request's ID, and does not wait.
    pub fn start(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error}: {line}"))
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.start(method, params);
        loop {
            match self.receive() {
                message if message["id"] == id => return message,
                message => self.others.push(message),
            }
        }
    }

    pub fn tools(&mut self) -> Vec<Value> {
        self.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
    }

    /// The structured result of a call that must succeed.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut answer = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        assert_eq!(answer["result"]["isError"], false, "{answer}");
        answer["result"]["structuredContent"].take()
    }

    /// The message of a call that must fail.
    pub fn error(&mut self, tool: &str, arguments: Value) -> String {
        let answer = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        assert_eq!(answer["result"]["isError"], true, "{answer}");
        answer["result"]["structuredContent"]["error"].as_str().unwrap().to_owned()
    }

    /// Hangs up, and gives the server's exit code.
    pub fn leave(&mut self) -> Option<i32> {
        self.server.wait().unwrap().code()
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}

//! A service on loopback whose answers a test decides, and which remembers what it was sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;

#[derive(Clone)]
pub struct Asked {
    /// The request line and the headers.
    pub head: String,
    pub body: String,
}

pub struct Service {
    pub url: String,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl Asked {
    pub fn target(&self) -> &str {
        self.head.split(' ').nth(1).unwrap()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    fn read(stream: &TcpStream) -> Option<Self> {
        let (mut input, mut asked) = (BufReader::new(stream), Self { head: String::new(), body: String::new() });
        while !asked.head.ends_with("\r\n\r\n") {
            input.read_line(&mut asked.head).ok().filter(|count| *count > 0)?;
        }
        let length = asked.header("content-length").map_or(0, |length| length.parse().unwrap());
        input.take(length).read_to_string(&mut asked.body).ok()?;
        Some(asked)
    }
}

/// Each of `headers` ends in a line break.
pub fn answer(status: u16, headers: &str, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 {status} -\r\n{headers}content-length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

pub fn json_answer(status: u16, body: Value) -> Vec<u8> {
    answer(status, "content-type: application/json\r\n", body.to_string().as_bytes())
}

impl Service {
    pub fn start(handler: impl Fn(&Asked) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let service = Self { url: format!("http://{}", listener.local_addr().unwrap()), asked: Arc::default() };
        let log = service.asked.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some(asked) = Asked::read(&stream) else { continue };
                log.lock().unwrap().push(asked.clone());
                stream.write_all(&handler(&asked)).ok();
            }
        });
        service
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }
}

//! A stand-in for a model provider, on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

pub enum Reply {
    /// A status, further header lines and a body.
    With(u16, String, String),
    Silence,
}

#[derive(Clone)]
pub struct Received {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
}

pub struct ModelServer {
    pub address: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Reply {
    pub fn saying(content: impl ToString) -> Self {
        Self::ending("stop", content)
    }

    pub fn ending(reason: &str, content: impl ToString) -> Self {
        let choice = json!({"message": {"role": "assistant", "content": content.to_string()}, "finish_reason": reason});
        Self::With(200, String::new(), json!({"choices": [choice]}).to_string())
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::With(status, "Retry-After: 0\r\n".to_owned(), json!({"error": {"message": message}}).to_string())
    }
}

impl ModelServer {
    /// It gives the replies in order, and then hangs up on every request.
    pub fn giving(replies: impl IntoIterator<Item = Reply>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: format!("http://{}", listener.local_addr().unwrap()), received: Arc::default() };
        let (received, mut replies) = (server.received.clone(), Vec::from_iter(replies).into_iter());
        std::thread::spawn(move || {
            let mut kept_waiting = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let request = read(&stream);
                received.lock().unwrap().push(request);
                match replies.next() {
                    Some(Reply::With(status, headers, body)) => {
                        let head = format!("HTTP/1.1 {status} X\r\n{headers}Connection: close\r\n");
                        write!(stream, "{head}Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
                    }
                    Some(Reply::Silence) => kept_waiting.push(stream),
                    None => {}
                }
            }
        });
        server
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

fn read(stream: &TcpStream) -> Received {
    let (mut input, mut head) = (BufReader::new(stream), String::new());
    while input.read_line(&mut head).unwrap() > "\r\n".len() {}
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    Received { body: serde_json::from_reader(input.take(length.unwrap_or(0))).unwrap_or_default(), head }
}

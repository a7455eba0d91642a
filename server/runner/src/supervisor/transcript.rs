//! Output of any length in bounded memory: its start and its end.

use std::collections::VecDeque;

const HEAD_BYTES: usize = 8_000;
const TAIL_BYTES: usize = 24_000;
const LINE_BYTES: usize = 2_000;

#[derive(Debug, Default)]
pub struct Transcript {
    head: String,
    tail: VecDeque<String>,
    tail_bytes: usize,
    dropped_lines: usize,
}

impl Transcript {
    pub fn add(&mut self, line: &str) {
        let line = crate::shortened(line, LINE_BYTES) + "\n";
        if self.head.len() < HEAD_BYTES {
            return self.head.push_str(&line);
        }
        self.tail_bytes += line.len();
        self.tail.push_back(line);
        while self.tail_bytes > TAIL_BYTES {
            self.tail_bytes -= self.tail.pop_front().map_or(0, |line| line.len());
            self.dropped_lines += 1;
        }
    }

    pub fn text(&self) -> String {
        let mut text = self.head.clone();
        if self.dropped_lines > 0 {
            text.push_str(&format!("[{} lines left out]\n", self.dropped_lines));
        }
        text.extend(self.tail.iter().map(String::as_str));
        text.trim_start_matches('\n').trim_end().to_owned()
    }

    /// Any text within the same bounds.
    pub fn of(text: &str) -> Self {
        let mut transcript = Self::default();
        text.lines().for_each(|line| transcript.add(line));
        transcript
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_output_keeps_both_ends_and_says_what_is_gone() {
        let text = Transcript::of(&(0..100_000).map(|number| format!("line {number}\n")).collect::<String>()).text();
        assert!(text.starts_with("line 0\n") && text.ends_with("line 99999") && text.contains(" lines left out]"));
        assert!(text.len() < HEAD_BYTES + TAIL_BYTES + 100);
    }
}

//! A generation, for people.

use std::collections::BTreeMap;
use std::io::{self, Write};

use utf_engine::words::counted;

use super::Generation;
use crate::style::{BAD, FAINT, GOOD, UNSURE, printable};
use crate::{Exit, Outcome, Page};

impl Outcome for Generation {
    fn pages(&self) -> Option<&BTreeMap<&'static str, Page>> {
        Some(&self.pages)
    }

    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        // What is not saved is printed alone, so that it can be piped into a file.
        if self.exit != Exit::Refused && !self.suite_code.is_empty() && self.files.iter().all(|file| !file.written) {
            return out.write_all(self.suite_code.as_bytes());
        }
        for file in self.files.iter().filter(|file| file.written) {
            writeln!(
                out,
                "{GOOD}Wrote{GOOD:#} {}: {}, {} blocked",
                printable(&file.path),
                counted(file.tests, "test"),
                file.blocked
            )?;
            for test in self.blocked_tests.iter().filter(|test| test.file == file.path && !test.needs.is_empty()) {
                let place = format!("line {}", test.line.unwrap_or_default());
                writeln!(
                    out,
                    "  {FAINT}{place}{FAINT:#} {} needs: {}",
                    printable(&test.name),
                    printable(&test.needs.join("; "))
                )?;
            }
        }
        self.gaps
            .iter()
            .chain(&self.recommendations)
            .try_for_each(|note| writeln!(out, "{UNSURE}note:{UNSURE:#} {}", printable(note)))?;
        self.validation_errors.iter().try_for_each(|error| writeln!(out, "{BAD}error:{BAD:#} {}", printable(error)))?;
        writeln!(out, "{}", self.next_steps)
    }

    fn exit(&self) -> Exit {
        self.exit
    }
}

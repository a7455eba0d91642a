//! The report as one self-contained page.

use std::io::{self, Write};

use super::document::Document;

pub fn write(document: &Document<'_>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "<!doctype html><title>utf</title><p>{} tests",
        document.tests.iter().filter(|test| !test.bare_code.is_empty()).count()
    )
}

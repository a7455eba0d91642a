//! A report's bytes as UTF-8, with a count of the lines that have been read.

use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use quick_xml::Reader;
use quick_xml::encoding::{DetectedEncoding, detect_encoding};
use quick_xml::events::Event;

use super::error::Cause;

/// Enough for any XML declaration.
const HEAD_BYTES: u64 = 512;

type Decoded<R> = DecodeReaderBytes<Chain<Cursor<Vec<u8>>, R>, Vec<u8>>;

/// quick-xml's own decoder gives up at one stray byte, which a test's output may well hold. This one replaces it.
pub struct Input<R> {
    text: BufReader<Decoded<R>>,
    line: u64,
}

impl<R: Read> Input<R> {
    pub fn decoding(mut bytes: R) -> Result<Self, Cause> {
        let mut head = Vec::new();
        bytes.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(|error| Cause::Unreadable(error.to_string()))?;
        let encoding = encoding_of(&head)?;
        let text = DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(Cursor::new(head).chain(bytes));
        Ok(Self { text: BufReader::new(text), line: 1 })
    }

    pub fn line(&self) -> u64 {
        self.line
    }
}

fn encoding_of(head: &[u8]) -> Result<&'static Encoding, Cause> {
    match detect_encoding(head) {
        Some(DetectedEncoding::Utf16LeBom | DetectedEncoding::Utf16LeLike) => Ok(encoding_rs::UTF_16LE),
        Some(DetectedEncoding::Utf16BeBom | DetectedEncoding::Utf16BeLike) => Ok(encoding_rs::UTF_16BE),
        Some(DetectedEncoding::AsciiCompatible) => declared_encoding(head),
        Some(DetectedEncoding::Utf8Bom) | None => Ok(UTF_8),
    }
}

fn declared_encoding(head: &[u8]) -> Result<&'static Encoding, Cause> {
    let Ok(Event::Decl(declaration)) = Reader::from_reader(head).read_event() else { return Ok(UTF_8) };
    let Some(Ok(label)) = declaration.encoding() else { return Ok(UTF_8) };
    let unknown = || Cause::UnknownEncoding(String::from_utf8_lossy(&label).into_owned());
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label_no_replacement(&label).map(Encoding::output_encoding).ok_or_else(unknown)
}

impl<R: Read> Read for Input<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(into)?;
        self.consume(count);
        Ok(count)
    }
}

impl<R: Read> BufRead for Input<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.text.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.line += self.text.buffer().iter().take(count).filter(|byte| **byte == b'\n').count() as u64;
        self.text.consume(count);
    }
}

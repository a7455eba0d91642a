use std::fmt;

use super::{MAX_DEPTH, MAX_SUITE_BYTES};

/// Why a report could not be read, and at which line.
#[derive(Debug)]
pub struct JunitError {
    pub(super) line: u64,
    pub(super) cause: Cause,
}

impl JunitError {
    /// Whether the file is well-formed as far as it was read, and of some other kind.
    pub fn is_other_xml(&self) -> bool {
        matches!(self.cause, Cause::NotJunit(_))
    }
}

#[derive(Debug)]
pub(super) enum Cause {
    Empty,
    NotXml,
    /// With the name of the outermost element.
    NotJunit(String),
    Truncated,
    TooDeep,
    LongSuiteName,
    UnknownEncoding(String),
    Malformed(quick_xml::Error),
    Unreadable(String),
}

impl From<quick_xml::Error> for Cause {
    fn from(error: quick_xml::Error) -> Self {
        use quick_xml::errors::{Error, SyntaxError};
        match error {
            Error::Io(error) => Self::Unreadable(error.to_string()),
            // Every other syntax error is the end of the input inside some markup.
            Error::Syntax(error) if error != SyntaxError::InvalidBangMarkup => Self::Truncated,
            error => Self::Malformed(error),
        }
    }
}

impl fmt::Display for JunitError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "line {}: ", self.line)?;
        match &self.cause {
            Cause::Empty => write!(out, "the report is empty"),
            Cause::NotXml => write!(out, "this is not XML"),
            Cause::NotJunit(root) => {
                write!(out, "this is not JUnit XML: found <{root}> in place of <testsuites> or <testsuite>")
            }
            Cause::Truncated => write!(out, "the report is cut short; its runner may have been stopped"),
            Cause::TooDeep => write!(out, "elements nest more than {MAX_DEPTH} deep"),
            Cause::LongSuiteName => write!(out, "the names of the suites here take more than {MAX_SUITE_BYTES} bytes"),
            Cause::UnknownEncoding(label) => write!(out, "the encoding `{label}` is unknown"),
            Cause::Malformed(error) => write!(out, "the XML is malformed: {error}"),
            Cause::Unreadable(reason) => write!(out, "reading failed: {reason}"),
        }
    }
}

impl std::error::Error for JunitError {}

//! JUnit XML, a format with no specification, as each runner writes it.

mod case;
mod clock;
mod element;
mod error;
mod input;

use std::io::BufRead;

use jiff::Timestamp;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use utf_model::Case;

pub use error::JunitError;

use case::{OpenCase, Remark};
pub(crate) use element::unescape;
use element::{Attributes, in_small_letters};
use error::Cause;
use input::Input;

/// How deep elements may nest.
const MAX_DEPTH: usize = 256;

/// Each case gets a copy of the names of the suites around it.
const MAX_SUITE_BYTES: usize = 4_096;

/// The report names of jest-junit and mocha-junit-reporter, which write UTC and do not say so.
const WRITE_UTC: [&str; 2] = ["jest tests", "Mocha Tests"];

/// The name of the case that stands for a failure outside any case.
pub const SUITE_FAILURE: &str = "[suite failed]";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct JunitReport {
    /// That of `<testsuites>`, or empty.
    pub name: String,
    /// Some suite or case says when it ran.
    pub has_timestamp: bool,
}

/// Hands over each case as it ends, so on an error some may have been handed over already.
///
/// Memory grows with the longest single text and not with the report. Elements may nest 256 deep, messages are cut to
/// 2,000 characters, and entities that a DOCTYPE declares stay as they are written.
pub fn read_junit(input: impl BufRead, each: impl FnMut(Case)) -> Result<JunitReport, JunitError> {
    let mut reader = Reader::from_reader(Input::decoding(input).map_err(|cause| JunitError { line: 1, cause })?);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut walk = Walk {
        each,
        open: Vec::new(),
        has_root: false,
        root_has_id: false,
        root_ended_by: None,
        report: JunitReport::default(),
    };
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(Cause::from).and_then(|event| walk.step(event)) {
            Ok(None) => {}
            Ok(Some(report)) => return Ok(report),
            Err(cause) => return Err(JunitError { line: reader.get_ref().line(), cause }),
        }
    }
}

struct Walk<F> {
    each: F,
    /// Outermost first.
    open: Vec<Open>,
    has_root: bool,
    root_has_id: bool,
    root_ended_by: Option<Timestamp>,
    report: JunitReport,
}

enum Open {
    Suite {
        name: String,
        file: Option<String>,
        hostname: String,
        ended_by: Option<Timestamp>,
    },
    Case(Box<OpenCase>),
    Remark(Remark),
    /// `<testsuites>`, and whatever else is of no interest in itself.
    Wrapper,
    /// A test's output or properties, or the inside of a remark. Markup in here is no result.
    Aside,
}

impl<F: FnMut(Case)> Walk<F> {
    /// Gives the report once it has ended.
    fn step(&mut self, event: Event<'_>) -> Result<Option<JunitReport>, Cause> {
        match (event, self.open.last_mut()) {
            (Event::Start(tag), _) => self.start(&tag)?,
            (Event::End(_), _) => self.end(),
            (Event::Text(text), Some(Open::Remark(remark))) => remark.add(&String::from_utf8_lossy(&text)),
            (Event::CData(text), Some(Open::Remark(remark))) => remark.add(&String::from_utf8_lossy(&text)),
            (Event::GeneralRef(name), Some(Open::Remark(remark))) => {
                remark.add(&unescape(&format!("&{};", String::from_utf8_lossy(&name))))
            }
            (Event::Text(text), None) if !self.has_root && !text.trim_ascii().is_empty() => return Err(Cause::NotXml),
            (Event::Eof, Some(_)) => return Err(Cause::Truncated),
            (Event::Eof, None) if !self.has_root => return Err(Cause::Empty),
            (Event::Eof, None) => return Ok(Some(std::mem::take(&mut self.report))),
            _ => {}
        }
        Ok(None)
    }

    fn start(&mut self, tag: &BytesStart<'_>) -> Result<(), Cause> {
        if self.open.len() == MAX_DEPTH {
            return Err(Cause::TooDeep);
        }
        let name = tag.local_name();
        let opened = match (&*in_small_letters(name.as_ref()), self.open.last_mut()) {
            (_, Some(Open::Aside | Open::Remark(_))) => Open::Aside,
            (b"testsuites", _) => {
                let attributes = self.attributes(tag)?;
                self.report.name.clone_from(&attributes.name);
                self.root_has_id = attributes.has_id;
                self.root_ended_by = self.own_end(&attributes);
                Open::Wrapper
            }
            (b"testsuite", _) => {
                let attributes = self.attributes(tag)?;
                let ended_by = self.ended_by(&attributes);
                let Attributes { name, file, hostname, .. } = attributes;
                let size = |(name, file): (&String, &Option<String>)| name.len() + file.as_ref().map_or(0, String::len);
                if self.suites().chain([(&name, &file)]).map(size).sum::<usize>() + hostname.len() > MAX_SUITE_BYTES {
                    return Err(Cause::LongSuiteName);
                }
                Open::Suite { name, file, hostname, ended_by }
            }
            (_, None) => return Err(Cause::NotJunit(String::from_utf8_lossy(name.as_ref()).into_owned())),
            (b"testcase", _) => {
                let attributes = self.attributes(tag)?;
                Open::Case(Box::new(self.new_case(attributes)))
            }
            (b"system-out", Some(Open::Case(case))) => case.take_unexplained().map_or(Open::Aside, Open::Remark),
            (b"system-out" | b"system-err" | b"properties", _) => Open::Aside,
            _ => Remark::of(tag)?.map_or(Open::Wrapper, Open::Remark),
        };
        self.has_root = true;
        self.open.push(opened);
        Ok(())
    }

    fn end(&mut self) {
        match self.open.pop() {
            Some(Open::Case(case)) => (self.each)(case.finish()),
            Some(Open::Remark(remark)) => match self.open.iter_mut().rfind(|outer| !matches!(outer, Open::Wrapper)) {
                Some(Open::Case(case)) => case.note(remark),
                _ if remark.is_failure() => self.fail_suite(remark),
                _ => {}
            },
            _ => {}
        }
    }

    /// A failed set-up or a crash belongs to no case, and would go unseen without one.
    fn fail_suite(&mut self, remark: Remark) {
        let classname = self.suites().last().map(|(name, _)| name.clone()).unwrap_or_default();
        let mut case = self.new_case(Attributes { name: SUITE_FAILURE.to_owned(), classname, ..Attributes::default() });
        case.note(remark);
        (self.each)(case.finish());
    }

    fn attributes(&mut self, tag: &BytesStart<'_>) -> Result<Attributes, Cause> {
        let attributes = Attributes::of(tag)?;
        self.report.has_timestamp |= !attributes.timestamp.is_empty();
        Ok(attributes)
    }

    /// The name and file of each open suite.
    fn suites(&self) -> impl Iterator<Item = (&String, &Option<String>)> {
        self.open.iter().filter_map(|open| match open {
            Open::Suite { name, file, .. } => Some((name, file)),
            _ => None,
        })
    }

    fn own_end(&self, attributes: &Attributes) -> Option<Timestamp> {
        let is_utc = WRITE_UTC.contains(&self.report.name.as_str());
        clock::ended_by(attributes.timestamp.trim(), attributes.seconds, is_utc)
    }

    /// By the nearest timestamp, since one file may hold the suites of several runs.
    fn ended_by(&self, attributes: &Attributes) -> Option<Timestamp> {
        let of_suite = || {
            self.open.iter().rev().find_map(|open| match open {
                Open::Suite { ended_by, .. } => *ended_by,
                _ => None,
            })
        };
        self.own_end(attributes).or_else(of_suite).or(self.root_ended_by)
    }

    /// Playwright gives its project as the `hostname`. Other runners give the machine there, which in CI is a new one
    /// for each run. Only Playwright both puts an `id` on the root and takes a script's path for suite and class.
    fn project(&self, classname: &str) -> Option<String> {
        let Some(Open::Suite { name, hostname, .. }) = self.open.last() else { return None };
        let is_script = ["js", "ts", "jsx", "tsx"].iter().any(|ending| name.ends_with(ending));
        (self.root_has_id && is_script && name == classname && !hostname.is_empty()).then(|| hostname.clone())
    }

    fn new_case(&self, mut attributes: Attributes) -> OpenCase {
        // mocha-junit-reporter names the file on the suite alone.
        attributes.file =
            attributes.file.or_else(|| self.suites().filter_map(|(_, file)| file.as_ref()).last().cloned());
        let (platform, ended_by) = (self.project(&attributes.classname), self.ended_by(&attributes));
        OpenCase::new(attributes, self.suites().map(|(name, _)| name.clone()).collect(), platform, ended_by)
    }
}

#[cfg(test)]
mod tests;

//! Every result and coverage file in an artifact's ZIP archive. Nothing is unpacked to disk.

use std::io::{Read, Seek};

use anyhow::{Context as _, Result, ensure};
use utf_model::Case;
use utf_runner::coverage::{NotCoverage, Report};
use utf_runner::log::Logged;

use crate::Context;
use crate::measured::{MOST_REPORT_BYTES, may_be_report};
use crate::style::printable;

const MOST_ENTRIES: usize = 50_000;
const MOST_UNPACKED_BYTES: u64 = 512 << 20;

#[derive(Default)]
pub struct Contents {
    /// A job often writes one run in several forms, so each form is kept apart.
    pub xml: Vec<Case>,
    pub json: Vec<Case>,
    pub logs: Vec<Logged>,
    /// Each with its name in the archive.
    pub coverage: Vec<(String, Report)>,
    /// Each result file that could not be read, with the cause.
    pub unread: Vec<String>,
    /// The same for coverage.
    pub unread_coverage: Vec<String>,
}

pub fn read(archive: impl Read + Seek, context: &Context<'_>) -> Result<Contents> {
    let mut archive = zip::ZipArchive::new(archive).context("the artifact is not a ZIP archive")?;
    ensure!(archive.len() <= MOST_ENTRIES, "the artifact holds more than {MOST_ENTRIES} files");
    let (mut contents, mut room) = (Contents::default(), MOST_UNPACKED_BYTES);
    for index in 0..archive.len() {
        context.stop_if_cancelled()?;
        let name = printable(&archive.name_for_index(index).and_then(Result::ok).unwrap_or_default());
        let lower = name.to_ascii_lowercase();
        if !may_be_report(&name) && !lower.ends_with(".log") && !lower.ends_with(".jsonl") {
            continue;
        }
        // The size in an entry's header is only a claim.
        let (limit, mut bytes) = (room.min(MOST_REPORT_BYTES), Vec::new());
        let read =
            archive.by_index(index).map_err(Into::into).and_then(|entry| entry.take(limit + 1).read_to_end(&mut bytes));
        ensure!(
            bytes.len() as u64 <= limit,
            "the artifact unpacks to more than the limit of {} MB, or {} MB for one file, at {name}",
            MOST_UNPACKED_BYTES >> 20,
            MOST_REPORT_BYTES >> 20
        );
        room -= bytes.len() as u64;
        if let Err(error) = read.map_err(Into::into).and_then(|_| contents.add(&name, lower.ends_with(".xml"), &bytes))
        {
            contents.unread.push(format!("{name}: {error:#}"));
        }
    }
    Ok(contents)
}

impl Contents {
    fn add(&mut self, name: &str, is_xml: bool, bytes: &[u8]) -> Result<()> {
        if is_xml {
            let mut cases = Vec::new();
            match utf_runner::read_junit(bytes, |case| cases.push(case)) {
                Ok(report) if crate::import::is_own_report(&report.name, &cases) => return Ok(()),
                Err(error) if error.is_other_xml() => {}
                read => {
                    self.xml.append(&mut cases);
                    return Ok(read.map(drop)?);
                }
            }
        }
        match utf_runner::coverage::read(bytes) {
            Ok(report) => self.coverage.push((name.to_owned(), report)),
            Err(error) if bytes.is_empty() || error.is::<NotCoverage>() => {
                let text = encoding_rs::UTF_8.decode(bytes).0;
                match utf_runner::log::read_json_report(&text) {
                    Some(cases) => self.json.extend(cases),
                    None if !is_xml => self.logs.extend(utf_runner::log::read(&text)),
                    None => {}
                }
            }
            // It may be a report of results whose runner was stopped.
            Err(error)
                if bytes.starts_with(b"{\"numFailedTestSuites") || bytes.starts_with(b"{\"numTotalTestSuites") =>
            {
                return Err(error);
            }
            Err(error) => self.unread_coverage.push(format!("{name}: {error:#}")),
        }
        Ok(())
    }
}

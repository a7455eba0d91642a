//! Finds and reads the reports that files, folders and globs name.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use jiff::Timestamp;
use rayon::prelude::*;
use utf_model::Case;
use xxhash_rust::xxh3::Xxh3;

use crate::Context;

pub struct Report {
    pub path: PathBuf,
    pub name: String,
    /// The same for a copy of the file, if it says when it ran. If not, a rerun may give the very same bytes.
    pub digest: String,
    pub written_at: Timestamp,
    pub cases: Vec<Case>,
}

impl Report {
    /// Copying or downloading a file renews its time, but not the time that it states.
    pub fn time_of(&self, case: &Case) -> Timestamp {
        case.ended_by.map_or(self.written_at, |end| end.min(self.written_at))
    }

    /// Says that the run was on this platform, beside any that a case names itself.
    pub fn ran_on(&mut self, platform: &str) {
        self.digest.push_str(&format!(" on {platform}"));
        for case in &mut self.cases {
            case.platform =
                Some(case.platform.take().map_or_else(|| platform.to_owned(), |own| format!("{platform} {own}")));
        }
    }
}

/// Gives the reports, and a message for each file that could not be read. Fails if none could.
pub fn read_reports(given: &[PathBuf], context: &Context<'_>) -> Result<(Vec<Report>, Vec<String>)> {
    let (paths, missing) = context.each_existing(given)?;
    let mut unread: Vec<String> = missing.into_iter().map(|(_, error)| error).collect();
    let already_told = unread.len();
    let mut reports = Vec::new();
    for path in paths {
        let is_folder = path.is_dir();
        let mut files = Vec::new();
        // Reports are build output, so being ignored or hidden does not leave them out.
        for found in ignore::WalkBuilder::new(&path).standard_filters(false).build() {
            match found.map(ignore::DirEntry::into_path) {
                Ok(file) if !is_folder || is_xml_file(&file) => files.push(file),
                Ok(_) => {}
                Err(error) => unread.push(error.to_string()),
            }
        }
        for read in files.par_iter().map(|file| read_report(file, context)).collect::<Vec<_>>() {
            match read {
                Ok(report) => reports.push(report),
                // A folder of reports may hold a coverage file, or one of utf's own reports.
                Err(error) if is_folder && is_other_xml(&error) => {
                    context.progress.warn(&format!("passed over {error:#}"))
                }
                Err(error) => unread.push(format!("{error:#}")),
            }
        }
    }
    if reports.is_empty() {
        ensure!(unread.is_empty(), "nothing was imported: {}", unread.join("; "));
        bail!(
            "nothing was imported: no JUnit XML file is at {}",
            given.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
        );
    }
    unread[already_told..].iter().for_each(|error| context.progress.warn(error));
    Ok((reports, unread))
}

fn is_xml_file(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("xml")) && path.is_file()
}

fn is_other_xml(error: &anyhow::Error) -> bool {
    error.downcast_ref::<utf_runner::JunitError>().is_some_and(utf_runner::JunitError::is_other_xml)
        || error.is::<OwnReport>()
}

/// The cases of such a report pass when a test is not blocked, which says nothing of whether it ran.
pub(crate) fn is_own_report(name: &str, cases: &[Case]) -> bool {
    crate::OWN_JUNIT_NAMES.contains(&name) || cases.first().is_some_and(|case| case.classname == "utf.contract")
}

#[derive(Debug)]
struct OwnReport;

impl std::fmt::Display for OwnReport {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("this is utf's own report on contracts, and not the result of running tests")
    }
}

impl std::error::Error for OwnReport {}

fn read_report(path: &Path, context: &Context<'_>) -> Result<Report> {
    let name = crate::project::relative(path, &context.working_dir);
    let read = || {
        context.confine(path)?;
        ensure!(path.is_file(), "it is not a regular file");
        let file = File::open(path)?;
        let written_at = Timestamp::try_from(file.metadata()?.modified()?)?;
        let mut input = BufReader::with_capacity(1 << 16, Hashing { inner: file, hasher: Xxh3::new() });
        let mut cases = Vec::new();
        let report = utf_runner::read_junit(&mut input, |case| cases.push(case))?;
        utf_runner::mark_idle_parents(&mut cases);
        ensure!(!is_own_report(&report.name, &cases), OwnReport);
        let content = input.get_ref().hasher.digest128();
        let digest =
            if report.has_timestamp { format!("{content:032x}") } else { format!("{content:032x} {written_at}") };
        Ok(Report { path: path.to_owned(), name: name.clone(), digest, written_at, cases })
    };
    read().with_context(|| name.clone())
}

struct Hashing<R> {
    inner: R,
    hasher: Xxh3,
}

impl<R: Read> Read for Hashing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.hasher.update(&buffer[..count]);
        Ok(count)
    }
}

//! Coverage from files that some other run wrote.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use jiff::Timestamp;
use rustc_hash::FxHashMap;
use utf_runner::coverage::{NotCoverage, Report, files_under};

use super::placing::{Measured, Placer};
use crate::Context;
use crate::change_times::ChangeTimes;
use crate::project::{Project, folder_of, relative};

pub const MOST_REPORT_BYTES: u64 = 256 << 20;

/// Whether a file among others is worth opening.
pub fn may_be_report(name: &str) -> bool {
    const ENDINGS: [&str; 9] = [".xml", ".json", ".info", ".lcov", ".out", ".cov", ".txt", ".dat", ".coverprofile"];
    let name = name.to_ascii_lowercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn read_report(path: &Path) -> Result<Report> {
    ensure!(path.is_file(), "it is not a regular file");
    ensure!(path.metadata()?.len() <= MOST_REPORT_BYTES, "it is over the limit of {} MB", MOST_REPORT_BYTES >> 20);
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MOST_REPORT_BYTES).read_to_end(&mut bytes)?;
    utf_runner::coverage::read(&bytes)
}

/// Files, folders and globs make one measurement. One that cannot be read is a note, unless none can.
pub fn read_all(given: &[PathBuf], project: &Project, context: &Context<'_>) -> Result<Measured> {
    let (paths, missing) = context.each_existing(given)?;
    let notes = missing.into_iter().map(|(_, error)| error).collect();
    let (placer, mut measured) = (Placer::new(project), Measured { notes, ..Measured::default() });
    // For each source file, when the oldest report on it was written.
    let mut written = FxHashMap::<String, Timestamp>::default();
    for path in paths {
        let is_folder = path.is_dir();
        let files: Vec<PathBuf> = match is_folder {
            true => files_under(&path).filter(|file| may_be_report(&file.to_string_lossy())).collect(),
            false => vec![path],
        };
        for file in files {
            let read = context.confine(&file).and_then(|()| read_report(&file));
            match read.with_context(|| relative(&file, &context.working_dir)) {
                Ok(report) => {
                    let time = Timestamp::try_from(file.metadata()?.modified()?)?;
                    for source in placer.add(&mut measured, report, folder_of(&project.name_of(&file))) {
                        written.entry(source).and_modify(|oldest| *oldest = time.min(*oldest)).or_insert(time);
                    }
                }
                Err(error) if is_folder && error.is::<NotCoverage>() => {}
                Err(error) => measured.notes.push(format!("{error:#}")),
            }
        }
    }
    let cause = if measured.notes.is_empty() {
        "no report there covers any source".to_owned()
    } else {
        measured.notes.join("; ")
    };
    ensure!(!measured.files.is_empty(), "no coverage was read: {cause}");
    let times = ChangeTimes::since(&project.root, written.values().copied().min().unwrap_or_default());
    measured.vouch(project, |file| times.of(file) <= written[file]);
    Ok(measured)
}

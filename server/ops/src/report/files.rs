//! Names, writes and prunes the report files.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context as _, Result};
use jiff::Timestamp;
use rayon::prelude::*;

use super::document::Document;
use super::{html, junit};
use crate::Context;
use crate::project::Project;
use crate::settings::ReportFormat;
use crate::text_file::write_atomically_with;

const STAMP: &str = "%Y%m%d_%H%M%S";

impl ReportFormat {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Html => "html",
            Self::Junit => "xml",
            Self::Json => "json",
        }
    }
}

/// Writes `<prefix>_<time>.<extension>` and a copy named `last_<prefix>_report.<extension>`. Gives the first's paths.
pub fn write(
    document: &Document<'_>,
    formats: &[ReportFormat],
    project: &Project,
    now: Timestamp,
    context: &Context<'_>,
) -> Result<BTreeMap<ReportFormat, String>> {
    let settings = &project.settings.values.reporting;
    let (folder, prefix) = (project.root.join(&settings.report_dir), &settings.report_filename_prefix);
    context.confine(&folder)?;
    project.create_folder(&folder)?;
    let write_one = |&format: &ReportFormat| {
        let name = format!("{prefix}_{}.{}", now.strftime(STAMP), format.extension());
        let path = folder.join(&name);
        let latest = project.last_report(format);
        context.confine(&path).and_then(|()| context.confine(&latest))?;
        write_atomically_with(&path, |out| match format {
            ReportFormat::Html => html::write(document, out),
            ReportFormat::Junit => junit::write(document, out),
            ReportFormat::Json => {
                serde_json::to_writer(&mut *out, document).map_err(Into::into).and_then(|()| writeln!(out))
            }
        })?;
        write_atomically_with(&latest, |out| std::io::copy(&mut std::fs::File::open(&path)?, out).map(drop))?;
        if let Some(others) = settings.keep_last_n.checked_sub(1) {
            prune(&folder, prefix, format, &name, others)?;
        }
        Ok((format, path.display().to_string()))
    };
    formats.iter().collect::<std::collections::BTreeSet<_>>().into_par_iter().map(write_one).collect()
}

impl Project {
    pub fn last_report(&self, format: ReportFormat) -> std::path::PathBuf {
        let settings = &self.settings.values.reporting;
        self.root.join(&settings.report_dir).join(format!(
            "last_{}_report.{}",
            settings.report_filename_prefix,
            format.extension()
        ))
    }
}

/// Keeps `newest`, even if a wrong clock has dated others later, and the last `keep` beside it. Only files whose whole
/// name is of our making are ever removed.
fn prune(folder: &Path, prefix: &str, format: ReportFormat, newest: &str, keep: usize) -> Result<()> {
    let is_ours = |name: &str| {
        let stamp = name
            .strip_prefix(&format!("{prefix}_"))
            .and_then(|rest| rest.strip_suffix(&format!(".{}", format.extension())));
        stamp.is_some_and(|stamp| {
            jiff::civil::DateTime::strptime(STAMP, stamp).is_ok_and(|time| time.strftime(STAMP).to_string() == stamp)
        })
    };
    let mut names: Vec<String> = std::fs::read_dir(folder)?
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| is_ours(name) && name != newest)
        .collect();
    names.sort_unstable();
    for name in names.iter().rev().skip(keep) {
        match std::fs::remove_file(folder.join(name)) {
            // Another process may be pruning too.
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {}
            removed => removed.with_context(|| format!("cannot remove the old report {name}"))?,
        }
    }
    Ok(())
}

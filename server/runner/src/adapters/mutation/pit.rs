//! PIT, through the Maven plugin that the project declares.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use quick_xml::events::Event;
use regex::Regex;
use utf_model::{Mutant, MutantStatus};

use super::{Mutants, execute, failure, replace};
use crate::adapters::maven;
use crate::framework::{holds_any, text_of};
use crate::session::Session;

const GOALS: [&str; 2] = ["test-compile", "org.pitest:pitest-maven:mutationCoverage"];
const OPTIONS: [&str; 4] =
    ["--batch-mode", "-DoutputFormats=XML", "-DfailWhenNoMutations=false", "-DtimestampedReports=false"];

/// In a POM, these would win over the command line, or fail the build, or write elsewhere.
const OVERRULED: [&str; 11] = [
    "targetClasses",
    "outputFormats",
    "reportsDirectory",
    "timestampedReports",
    "failWhenNoMutations",
    "mutationThreshold",
    "coverageThreshold",
    "testStrengthThreshold",
    "withHistory",
    "historyInputFile",
    "historyOutputFile",
];

pub fn run(session: &mut Session<'_>, sources: &[String]) -> Result<Mutants> {
    let (runner, request) = (session.runner, session.request);
    let paths: Vec<PathBuf> = sources.iter().map(|file| runner.folder.join(file)).collect();
    let poms_over = |path: &Path| -> Vec<PathBuf> {
        let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(&runner.folder));
        folders.map(|folder| folder.join("pom.xml")).filter(|pom| pom.is_file()).collect()
    };
    let poms: BTreeSet<PathBuf> = paths.iter().flat_map(|path| poms_over(path)).collect();
    let remedy = format!(
        "declare the plugin org.pitest:pitest-maven in pom.xml, with org.pitest:pitest-junit5-plugin as its dependency \
         for JUnit 5, and run `mvn {}` once",
        GOALS.join(" ")
    );
    ensure!(poms.iter().any(|pom| holds_any(pom, &["pitest-maven"])), "PIT is not set up; {remedy}");
    let tests = (!request.chosen.is_empty()).then(|| classes(request.chosen.iter().map(|chosen| &chosen.path)));
    let overruled = OVERRULED.into_iter().chain(tests.is_some().then_some("targetTests"));
    let overruled = overruled.map(|name| format!("<{name}>.*?</{name}>")).collect::<Vec<_>>().join("|");
    let overruled = regex::bytes::Regex::new(&format!("(?s-u){overruled}"))?;
    for pom in &poms {
        replace(pom, overruled.replace_all(&std::fs::read(pom)?, b""))?;
    }

    let mut command = maven::tool(runner, request.allows_downloads)?.command(session);
    command.args(GOALS).args(OPTIONS).args((!request.allows_downloads).then_some("--offline"));
    command.arg(format!("-DtargetClasses={}", classes(&paths)));
    command.args(tests.map(|tests| format!("-DtargetTests={tests}")));
    let Some(succeeded) = execute(session, command)? else { return Ok(None) };
    let output = session.tally.output.text();
    if output.contains("plugin is not installed") {
        bail!("PIT cannot run this project's tests; {remedy}");
    } else if !succeeded && output.contains("offline mode") {
        bail!("Maven lacks PIT or a dependency, and utf downloads nothing; {remedy}, or set execution.allow_downloads");
    } else if !succeeded {
        return Err(failure(session, "PIT"));
    }

    let mut modules = HashMap::<PathBuf, HashMap<String, String>>::new();
    for (file, path) in sources.iter().zip(&paths) {
        let Some(pom) = poms_over(path).into_iter().next() else { continue };
        let name = format!("{}{}", package(&text_of(path)), file.rsplit('/').next().unwrap_or(file));
        modules.entry(pom.with_file_name("target/pit-reports/mutations.xml")).or_default().insert(name, file.clone());
    }
    let mut mutants = Vec::new();
    for (report, files) in modules {
        if report.exists() {
            mutants.extend(read(&text_of(&report), &files).context("cannot read PIT's report")?);
        } else if !output.contains("No mutations found") {
            return Err(failure(session, "PIT"));
        }
    }
    Ok(Some(mutants))
}

/// With a dot at its end, unless there is none.
fn package(source: &str) -> String {
    static PACKAGE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^\s*package\s+([\w.]+)\s*;").expect("a valid pattern"));
    PACKAGE.captures(source).map(|found| format!("{}.", &found[1])).unwrap_or_default()
}

/// Patterns for all that these files declare.
fn classes<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> String {
    static OUTER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^(?:[\w-]+ +)*(?:class|enum|record|interface) +(\w+)").expect("a valid pattern")
    });
    let mut patterns = BTreeSet::new();
    for file in files {
        let (source, stem) = (text_of(file), file.file_stem().unwrap_or_default().to_string_lossy().into_owned());
        let package = package(&source);
        for name in OUTER.captures_iter(&source).map(|found| found[1].to_owned()).chain([stem]) {
            patterns.extend([format!("{package}{name}"), format!("{package}{name}$*")]);
        }
    }
    Vec::from_iter(patterns).join(",")
}

/// `files` gives the path of each source that is wanted, by a name such as `shop.Cart.java`.
pub(super) fn read(report: &str, files: &HashMap<String, String>) -> Result<Vec<Mutant>> {
    let mut reader = quick_xml::Reader::from_str(report);
    let (mut mutants, mut fields, mut status) = (Vec::new(), HashMap::new(), MutantStatus::Unscored);
    loop {
        match reader.read_event()? {
            Event::Start(tag) if tag.name().as_ref() == b"mutations" => {}
            Event::Start(tag) if tag.name().as_ref() == b"mutation" => {
                status = match &*tag.try_get_attribute("status")?.context("a mutation has no status")?.value {
                    b"KILLED" => MutantStatus::Killed,
                    b"SURVIVED" => MutantStatus::Survived,
                    b"NO_COVERAGE" => MutantStatus::NotCovered,
                    b"TIMED_OUT" => MutantStatus::TimedOut,
                    b"NOT_STARTED" | b"STARTED" => bail!("PIT stopped before it had tried every mutant"),
                    _ => MutantStatus::Unscored,
                };
            }
            Event::Start(tag) => {
                let span = reader.read_to_end(tag.name())?;
                let text = quick_xml::escape::unescape(&report[span.start as usize..span.end as usize])?;
                fields.insert(tag.name().as_ref().to_vec(), text);
            }
            Event::End(tag) if tag.name().as_ref() == b"mutation" => {
                let mut field = |name: &str| fields.remove(name.as_bytes()).with_context(|| format!("no {name}"));
                let class = field("mutatedClass")?;
                let package = &class[..class.rfind('.').map_or(0, |dot| dot + 1)];
                if let Some(file) = files.get(&format!("{package}{}", field("sourceFile")?)) {
                    let (line, change) = (field("lineNumber")?.parse()?, field("description")?.into_owned());
                    mutants.push(Mutant { file: file.clone(), line, change, status });
                }
            }
            Event::End(_) => return Ok(mutants),
            Event::Eof => bail!("it is cut short"),
            _ => {}
        }
    }
}

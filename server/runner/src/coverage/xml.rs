//! The formats that are XML: Cobertura and JaCoCo.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::{FileCoverage, Format, NotCoverage, Report};
use crate::junit::unescape;

#[derive(Default)]
struct Walk {
    format: Option<Format>,
    depth: usize,
    sources: Vec<String>,
    /// The classes of one source file may stand apart.
    files: BTreeMap<String, FileCoverage>,
    package: String,
    path: Option<String>,
    method: Option<Method>,
}

#[derive(Default)]
struct Method {
    line: Option<u32>,
    is_covered: bool,
}

pub fn read(text: &str) -> Result<Report> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut walk = Walk::default();
    loop {
        match walk.step(&mut reader) {
            Ok(true) => {}
            Ok(false) => return Ok(Report { sources: walk.sources, files: walk.files.into_iter().collect() }),
            Err(error) if error.is::<NotCoverage>() => return Err(error),
            Err(error) => {
                let read = text.bytes().take(reader.buffer_position() as usize);
                return Err(error.context(format!("line {}", read.filter(|byte| *byte == b'\n').count() + 1)));
            }
        }
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    Some(unescape(&String::from_utf8_lossy(&tag.try_get_attribute(name).ok()??.value)))
}

fn number<T: std::str::FromStr>(tag: &BytesStart<'_>, name: &str) -> Result<T> {
    attribute(tag, name).and_then(|value| value.trim().parse().ok()).with_context(|| format!("`{name}` is no number"))
}

impl Walk {
    /// Gives whether there is more.
    fn step(&mut self, reader: &mut Reader<&[u8]>) -> Result<bool> {
        match reader.read_event()? {
            Event::Start(tag) if tag.name().as_ref() == b"source" && self.format.is_some() => {
                let written = reader.read_text(tag.name())?;
                self.sources.push(unescape(String::from_utf8_lossy(&written).trim()));
            }
            Event::Start(tag) => {
                self.depth += 1;
                self.start(&tag)?;
            }
            Event::End(tag) => {
                self.depth -= 1;
                if tag.name().as_ref() == b"method"
                    && let (Some(Method { line: Some(line), is_covered }), Some(file)) =
                        (self.method.take(), self.file())
                {
                    file.functions.entry(line).or_default().push(is_covered);
                }
            }
            Event::Eof => {
                ensure!(self.depth == 0 && self.format.is_some(), "the report is cut short");
                return Ok(false);
            }
            _ => {}
        }
        Ok(true)
    }

    fn file(&mut self) -> Option<&mut FileCoverage> {
        let format = self.format?;
        Some(self.files.entry(self.path.clone()?).or_insert_with(|| FileCoverage::new(format)))
    }

    fn start(&mut self, tag: &BytesStart<'_>) -> Result<()> {
        let in_package = |name: String| format!("{}/{name}", self.package).trim_start_matches('/').to_owned();
        match (self.format, tag.name().as_ref(), &mut self.method) {
            // Clover's outermost element has the same name as Cobertura's.
            (None, b"coverage", _) if attribute(tag, "generated").is_none() => self.format = Some(Format::Cobertura),
            (None, b"report", _) => self.format = Some(Format::Jacoco),
            (None, ..) => bail!(NotCoverage),
            (_, b"package", _) => self.package = attribute(tag, "name").unwrap_or_default(),
            (_, b"method", method) => *method = Some(Method { line: number(tag, "line").ok(), is_covered: false }),

            (Some(Format::Cobertura), b"class", _) => self.path = attribute(tag, "filename"),
            // A method's lines come again under its class.
            (Some(Format::Cobertura), b"line", Some(method)) => {
                method.line.get_or_insert(number(tag, "number")?);
                method.is_covered |= number::<f64>(tag, "hits")? > 0.0;
            }
            (Some(Format::Cobertura), b"line", None) => {
                let ways = attribute(tag, "condition-coverage").and_then(|written| {
                    let (covered, total) = written.split_once('(')?.1.trim_end_matches(')').split_once('/')?;
                    Some((covered.parse().ok()?, total.parse().ok()?))
                });
                self.add_line(number(tag, "number")?, number::<f64>(tag, "hits")? > 0.0, ways.unwrap_or_default());
            }

            (Some(Format::Jacoco), b"class", _) => self.path = attribute(tag, "sourcefilename").map(in_package),
            (Some(Format::Jacoco), b"sourcefile", _) => self.path = attribute(tag, "name").map(in_package),
            (Some(Format::Jacoco), b"counter", Some(method)) => method.is_covered |= number::<u64>(tag, "covered")? > 0,
            (Some(Format::Jacoco), b"line", _) => {
                let [instructions, covered, missed] =
                    ["ci", "cb", "mb"].map(|name| number::<u32>(tag, name).unwrap_or(0));
                self.add_line(number(tag, "nr")?, instructions > 0, (covered, covered.saturating_add(missed)));
            }
            _ => {}
        }
        Ok(())
    }

    fn add_line(&mut self, line: u32, is_covered: bool, (covered, total): (u32, u32)) {
        if let Some(file) = self.file() {
            file.add_line(line, is_covered);
            file.add_branches(line, covered, total);
        }
    }
}

//! Results to standard output; progress, warnings and errors to standard error.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context as _, Result};
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;
use utf_engine::words::listed;
use utf_ops::{Context, Operation, Outcome, Page, Progress};

/// A run that ends sooner shows no progress bar.
const QUIET_START: Duration = Duration::from_millis(400);

pub struct Terminal {
    pub(super) project_dir: Option<PathBuf>,
    bar: ProgressBar,
    started: Instant,
}

impl Terminal {
    pub fn new(project_dir: Option<PathBuf>) -> Self {
        Self { project_dir, bar: ProgressBar::hidden(), started: Instant::now() }
    }

    /// With no known length, only the count is shown.
    fn set_length(&self, steps: u64) {
        let template = if steps == 0 { "{msg} {pos}" } else { "{msg} {bar:30} {pos}/{len}" };
        self.bar.set_style(ProgressStyle::with_template(template).expect("a valid template"));
        self.bar.set_length(steps);
    }

    pub fn run<O: Operation>(&self, operation: O) -> Result<O::Output> {
        let working_dir = std::env::current_dir().context("cannot find the working directory")?;
        let outcome = Context::new(&working_dir, self.project_dir.as_deref(), self)?.run(operation);
        self.bar.finish_and_clear();
        outcome
    }

    /// Styles are stripped unless the output is a terminal that wants them.
    pub fn print(&self, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let choice = AutoStream::choice(&io::stdout());
        let buffered: Box<dyn Write> = Box::new(BufWriter::with_capacity(1 << 16, io::stdout().lock()));
        let mut out =
            if choice == ColorChoice::Never { AutoStream::never(buffered) } else { AutoStream::always(buffered) };
        finish(render(&mut out).and_then(|()| out.flush()))
    }

    pub fn print_json(&self, value: &impl Serialize) -> Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        finish(
            serde_json::to_writer_pretty(&mut out, value)
                .map_err(io::Error::from)
                .and_then(|()| writeln!(out))
                .and_then(|()| out.flush()),
        )
    }

    /// For output other than JSON, which has the pages in it.
    pub fn warn_if_cut(&self, outcome: &impl Outcome) {
        let named = outcome.pages().into_iter().flatten().map(|(list, page)| (*list, page));
        let pages: Vec<(&str, &Page)> = named.chain(outcome.only_page()).collect();
        if pages.is_empty() {
            return;
        }
        let part = |(list, page): &(&str, &Page)| {
            let shown = page.next_offset.unwrap_or(page.total).saturating_sub(page.offset);
            format!("{shown} of {} in `{list}`", page.total)
        };
        let next = pages.iter().filter_map(|(_, page)| page.next_offset).min();
        let next = next.map_or_else(String::new, |next| format!("; `--offset {next}` gives the next"));
        self.warn(&format!("this shows only {}{next}", listed(pages.iter().map(part), "and")));
    }

    pub fn error(&self, error: &anyhow::Error) {
        self.remark("error", AnsiColor::Red.on_default().bold(), &format!("{error:#}"));
    }

    fn remark(&self, kind: &str, style: Style, message: &str) {
        // With standard error closed, there is nowhere left to complain.
        self.bar.suspend(|| writeln!(anstream::stderr(), "{style}{kind}:{style:#} {message}").ok());
    }
}

/// A reader that has had enough, such as `head`, is no failure.
fn finish(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the output"),
    }
}

impl Progress for Terminal {
    fn stage(&self, name: &str, steps: usize) {
        self.bar.set_message(name.to_owned());
        self.set_length(steps as u64);
        self.bar.set_position(0);
    }

    fn step(&self) {
        if self.bar.is_hidden() && self.started.elapsed() > QUIET_START {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(1);
    }

    fn extend(&self, steps: usize) {
        self.set_length(self.bar.length().unwrap_or_default() + steps as u64);
    }

    fn tell(&self, news: &str) {
        if self.started.elapsed() > QUIET_START {
            self.bar.suspend(|| writeln!(anstream::stderr(), "{news}").ok());
        }
    }

    fn warn(&self, message: &str) {
        self.remark("warning", AnsiColor::Yellow.on_default().bold(), message);
    }
}

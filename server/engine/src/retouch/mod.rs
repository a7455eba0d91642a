//! Answers a keystroke without reading the whole file again. If the text differs from the last whole reading only
//! within one test, that test is read from an excerpt, and put into the earlier outline.
//!
//! A test can bear on the others, as by an import in its body, so such an outline is provisional: whoever shows it
//! asks for a whole reading once the typing pauses.

mod excerpt;
mod spans;

use line_index::LineIndex;
use utf_model::Span;

use crate::body::{FileFacts, FileScope};
use crate::discover::Source;
use crate::lines::{indent_at, line_start, starts_line};
use crate::outline::{File, Outline, hash_text};
use crate::parse::{Difference, Limit, MAX_FILE_BYTES, ParseMemory};
use crate::waivers::Ignore;
use crate::{Finding, Rule, Test};
use excerpt::Frame;

/// A smaller file is read whole in about a millisecond.
const LEAST_BYTES: usize = 24 * 1024;

/// What makes the next outline of a document that is being edited cheap.
#[derive(Default)]
pub struct EditMemory {
    parse: ParseMemory,
    base: Option<Base>,
    /// A copy of the base's outline, made ahead of the next keystroke.
    spare: Option<Outline>,
    is_provisional: bool,
    wants_whole: bool,
}

/// A whole reading.
struct Base {
    text: String,
    outline: Outline,
    /// In step with the outline's tests. `None` for one that cannot be read apart.
    frames: Vec<Option<Frame>>,
    facts: FileFacts,
}

/// The one test that was edited, with its lines and the blank ones after them.
#[derive(Clone, Copy)]
struct Touched<'b> {
    index: usize,
    frame: &'b Frame,
    before: Span,
    now: Span,
}

/// What the edited lines say, with spans into the whole text.
struct Excerpt {
    /// `None` if a syntax error hides it.
    test: Option<Test>,
    errors: Vec<Finding>,
    ignores: Vec<Ignore>,
}

impl EditMemory {
    /// Whether the last outline came from an excerpt.
    pub fn is_provisional(&self) -> bool {
        self.is_provisional
    }

    /// Makes the next outline one of the whole text.
    pub fn settle(&mut self) {
        (self.is_provisional, self.wants_whole) = (false, true);
    }

    /// The freeing and copying that can be done in an idle moment.
    pub fn tidy(&mut self) {
        self.parse.tidy();
        if self.is_provisional && self.spare.is_none() {
            self.spare = self.base.as_ref().map(|base| base.outline.clone());
        }
    }

    pub(crate) fn outline(&mut self, file: &File<'_>) -> Result<Outline, Limit> {
        let touched = self.base.as_ref().and_then(|base| Some((base, base.touched(file)?)));
        let may_retouch = !std::mem::take(&mut self.wants_whole);
        let spare = self.spare.take();
        let retouched =
            touched.filter(|_| may_retouch).and_then(|(base, touched)| base.retouched(file, touched, spare));
        self.is_provisional = retouched.is_some();
        if let Some(outline) = retouched {
            return Ok(outline);
        }

        let source = file.parse(Some(&mut self.parse))?;
        // While a test is broken, the reading from before it broke is the better one to come back to.
        if file.text.len() < LEAST_BYTES || (touched.is_some() && source.form.first_error().is_some()) {
            return Ok(Outline::read(file, source, |_| {}));
        }
        let (mut frames, mut facts) = (Vec::new(), FileFacts::default());
        let outline = Outline::read(file, source, |scope: &mut FileScope<'_>| {
            frames.extend(scope.found.tests.iter().map(|test| Frame::of(scope, test)));
            facts = scope.facts.clone();
        });
        self.base = Some(Base { text: file.text.to_owned(), outline: outline.clone(), frames, facts });
        Ok(outline)
    }
}

impl Base {
    fn touched(&self, file: &File<'_>) -> Option<Touched<'_>> {
        let Self { text, outline, .. } = self;
        if !(LEAST_BYTES..=MAX_FILE_BYTES).contains(&file.text.len()) || file.collects != outline.collects {
            return None;
        }
        let edit = Difference::between(text.as_bytes(), file.text.as_bytes());
        let index = outline.tests.partition_point(|test| test.span.start() <= edit.start).checked_sub(1)?;
        let test = &outline.tests[index];
        let next = text.len() - without_gap(&text[test.span.end()..]).len();
        let end = if next == text.len() { next } else { line_start(text, next) };
        let is_apart = starts_line(text, test.span.start()) && end >= test.span.end() && test.stray_block.is_none();
        if !is_apart || edit.old_end > end || test.evidence.broken.is_some() {
            return None;
        }
        let start = line_start(text, test.span.start());
        // The file's own finding in these lines, such as a syntax error, would be left where it was.
        if outline.findings.iter().any(|finding| finding.span.start() < end && start < finding.span.end()) {
            return None;
        }
        let now = Span::new(start, end - edit.old_end + edit.new_end);
        let ends_line = now.end() == file.text.len() || file.text.as_bytes()[..now.end()].ends_with(b"\n");
        ends_line.then_some(Touched { index, frame: self.frames[index].as_ref()?, before: Span::new(start, end), now })
    }

    fn retouched(&self, file: &File<'_>, touched: Touched<'_>, spare: Option<Outline>) -> Option<Outline> {
        let Touched { index, before, now, .. } = touched;
        let Excerpt { test, errors, ignores } = self.read_excerpt(file, touched)?;
        let (old, mut outline) = (&self.outline.tests[index], spare.unwrap_or_else(|| self.outline.clone()));
        let new_end = test.as_ref().map_or(now.end, |test| test.span.end);
        outline.ignores.retain(|ignore| !before.contains(ignore.span));
        outline.move_offsets(|offset| match offset {
            // A Python class ends where its last test does.
            _ if offset == old.span.end => new_end,
            _ if offset >= before.end => offset - before.end + now.end,
            _ => offset,
        });
        outline.ignores.extend(ignores);
        if !outline.findings.iter().any(|finding| finding.rule == Rule::SyntaxError) {
            outline.findings.extend(errors);
        }
        match test {
            Some(test) => {
                outline.helpers.replace_test(old, &test);
                let Test { suite, container, skips, is_checked_afterwards, .. } = *old;
                outline.tests[index] = Test { suite, container, skips, is_checked_afterwards, ..test };
            }
            None => drop((outline.tests.remove(index), outline.namings.tests.remove(index))),
        }
        (outline.lines, outline.text_hash) = (LineIndex::new(file.text), hash_text(file.text));
        outline.compare_tests();
        Some(outline)
    }

    /// Gives nothing if the lines have become more than that test, or it has moved, or it imports something new.
    fn read_excerpt(&self, file: &File<'_>, Touched { index, frame, now, .. }: Touched<'_>) -> Option<Excerpt> {
        let (text, within) = frame.around(&self.text, &file.text[now.range()]);
        let (old, known) = (&self.outline.tests[index], &self.outline.imports);
        let mut source = Source::read_knowing(known, file.dialect, &text, file.pytest, None).ok()?;
        source.form.whole_text = file.text;
        let is_broken = source.form.first_error().is_some();
        let mut outline = Outline::read(&File { text: &text, ..*file }, source, |scope: &mut FileScope<'_>| {
            scope.facts.include(&self.facts)
        });

        outline.tests.retain(|test| within.contains(test.name_span));
        outline.findings.retain(|finding| finding.rule == Rule::SyntaxError);
        outline.ignores.retain(|ignore| within.contains(ignore.span));
        let starts_alike = |test: &Test| {
            line_start(&text, test.span.start()) == within.start()
                && indent_at(&text, test.span.start()) == indent_at(&self.text, old.span.start())
        };
        let fills_its_place = |test: &Test| {
            text.get(test.span.end()..within.end()).is_some_and(|rest| without_gap(rest).is_empty())
                && outline.suite_names(test) == self.outline.suite_names(old)
        };
        let is_that_test = match &outline.tests[..] {
            [] => is_broken && !outline.findings.is_empty(),
            [test] => starts_alike(test) && (is_broken || fills_its_place(test)),
            _ => false,
        };
        let is_confined = outline.findings.iter().all(|error| within.contains(error.span))
            && outline.imports[known.len()..].iter().all(|import| known.contains(import));
        outline.move_offsets(|offset| offset.clamp(within.start, within.end) - within.start + now.start);
        let excerpt = Excerpt { test: outline.tests.pop(), errors: outline.findings, ignores: outline.ignores };
        (is_that_test && is_confined).then_some(excerpt)
    }
}

/// From the next thing after a test. A JavaScript test's semicolon is not part of its span.
fn without_gap(after: &str) -> &str {
    after.strip_prefix(';').unwrap_or(after).trim_start()
}

#[cfg(test)]
mod tests;

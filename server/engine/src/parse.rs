//! Text to a tree-sitter tree, within stated limits.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{InputEdit, ParseOptions, ParseState, Parser, Point, Range, Tree};
use utf_model::Span;

use crate::Dialect;
use crate::lines::line_start;

pub const MAX_FILE_BYTES: usize = 8 * 1024 * 1024;
pub(crate) const MAX_DEPTH: usize = 2_000;
/// Python itself stops at 100, and its grammar's scanner overruns a buffer at about 500.
const MAX_PYTHON_INDENTS: usize = 200;
/// Recovery from errors can take quadratic time. Valid code of the largest size needs a few seconds.
const MAX_PARSE_TIME: Duration = Duration::from_secs(30);

/// A limit that a file is over.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Size,
    Depth(Span),
    Indentation(Span),
    Time,
}

impl Limit {
    pub fn span(self) -> Span {
        match self {
            Self::Depth(span) | Self::Indentation(span) => span,
            Self::Size | Self::Time => Span::default(),
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Size => write!(out, "it is larger than the limit of {} MB", MAX_FILE_BYTES >> 20),
            Self::Depth(_) => write!(out, "its code is nested deeper than the limit of {MAX_DEPTH} levels"),
            Self::Indentation(_) => {
                write!(out, "its code is nested deeper than the limit of {MAX_PYTHON_INDENTS} indents")
            }
            Self::Time => write!(out, "parsing it took longer than the limit of {} s", MAX_PARSE_TIME.as_secs()),
        }
    }
}

/// What makes the next parse of a document that is being edited incremental.
#[derive(Default)]
pub(crate) struct ParseMemory {
    /// The last text that had no error, with its tree.
    sound: Option<(Vec<u8>, Tree)>,
    spent: Option<Tree>,
}

impl ParseMemory {
    /// Frees the tree that the last parse left over. That takes a tenth as long as a parse, and can wait.
    pub fn tidy(&mut self) {
        self.spent = None;
    }
}

/// One file's text, ready to be parsed whole or in parts.
#[derive(Clone)]
pub(crate) struct Input<'t> {
    pub dialect: Dialect,
    bytes: Cow<'t, [u8]>,
    deadline: Instant,
}

impl<'t> Input<'t> {
    pub fn new(dialect: Dialect, text: &'t str) -> Result<Self, Limit> {
        if text.len() > MAX_FILE_BYTES {
            return Err(Limit::Size);
        }
        refuse_runaway_brackets(text)?;
        let bytes = match dialect {
            Dialect::Python => prepare_python(text)?,
            Dialect::Go => prepare_go(text),
            _ => Cow::Borrowed(text.as_bytes()),
        };
        Ok(Self { dialect, bytes, deadline: Instant::now() + MAX_PARSE_TIME })
    }

    /// Makes the parser see spaces there.
    pub fn hide(&mut self, part: Span) {
        self.bytes.to_mut()[part.range()].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }

    /// For an offset at which the text has code.
    pub fn is_hidden(&self, offset: usize) -> bool {
        self.bytes[offset] == b' '
    }

    pub fn parse(&self, memory: Option<&mut ParseMemory>) -> Result<Tree, Limit> {
        let Some(memory) = memory else { return self.run(None, &[]) };
        let earlier = memory.sound.as_ref().map(|(bytes, tree)| {
            let mut tree = tree.clone();
            tree.edit(&input_edit(bytes, &self.bytes));
            tree
        });
        // Recovery from an error depends on the earlier tree, and results must depend on the text alone.
        let reused = earlier.and_then(|earlier| self.run(Some(&earlier), &[]).ok());
        let tree = reused.filter(|tree| !tree.root_node().has_error()).map_or_else(|| self.run(None, &[]), Ok)?;
        memory.spent = match tree.root_node().has_error() {
            true => Some(tree.clone()),
            false => memory.sound.replace((self.bytes.to_vec(), tree.clone())).map(|(_, tree)| tree),
        };
        Ok(tree)
    }

    /// Parses one part as if it were the whole file, keeping its offsets.
    pub fn parse_part(&self, part: Span) -> Result<Tree, Limit> {
        // Rows are never read back, so they need only be in order.
        let range = Range {
            start_byte: part.start(),
            end_byte: part.end(),
            start_point: Point::new(0, 0),
            end_point: point_at(&self.bytes[part.range()]),
        };
        self.run(None, &[range])
    }

    /// With an earlier tree, it gives up at the first error.
    fn run(&self, earlier: Option<&Tree>, ranges: &[Range]) -> Result<Tree, Limit> {
        thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
        PARSER.with_borrow_mut(|parser| {
            parser.set_language(&self.dialect.grammar().parser).expect("the grammar suits this tree-sitter");
            parser.set_included_ranges(ranges).expect("one range is in order");
            let mut goes_on = |state: &ParseState| {
                let is_in_vain = earlier.is_some() && state.has_error();
                if is_in_vain || Instant::now() >= self.deadline {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            };
            let options = ParseOptions::new().progress_callback(&mut goes_on);
            let mut read = |offset: usize, _| self.bytes.get(offset..).unwrap_or_default();
            parser.parse_with_options(&mut read, earlier, Some(options)).ok_or(Limit::Time)
        })
    }
}

/// Spares the parser input that [`MAX_DEPTH`] would refuse afterwards. The margin allows for brackets in strings.
fn refuse_runaway_brackets(text: &str) -> Result<(), Limit> {
    if memchr::memchr3_iter(b'(', b'[', b'{', text.as_bytes()).count() <= 5 * MAX_DEPTH {
        return Ok(());
    }
    let mut depth = 0_usize;
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => continue,
        }
        if depth > 5 * MAX_DEPTH {
            return Err(Limit::Depth(Span::new(offset, offset + 1)));
        }
    }
    Ok(())
}

/// Joins each run of `#` lines into one comment of the same length. At every comment the grammar looks ahead over
/// the rest of the run, which makes a contract block cost more than the code around it.
fn prepare_python(text: &str) -> Result<Cow<'_, [u8]>, Limit> {
    let mut bytes = Cow::Borrowed(text.as_bytes());
    let mut indents = vec![0];
    let mut comment_indent = None;
    for line in text.split_inclusive('\n') {
        let code = line.trim_ascii_start();
        let (indent, start) = (line.len() - code.len(), Span::of_slice(text, code).start());
        if code.starts_with('#') {
            if comment_indent.replace(indent) == Some(indent) {
                bytes.to_mut()[line_start(text, start) - 1] = b' ';
            }
            continue;
        }
        comment_indent = None;
        if !code.is_empty() {
            indents.truncate(indents.partition_point(|outer| *outer < indent));
            indents.push(indent);
            if indents.len() > MAX_PYTHON_INDENTS {
                return Err(Limit::Indentation(Span::empty_at(start)));
            }
        }
    }
    Ok(bytes)
}

/// Since Go 1.26 `new` takes a value too. The grammar wants a type there, so it is shown another name.
fn prepare_go(text: &str) -> Cow<'_, [u8]> {
    let mut bytes = Cow::Borrowed(text.as_bytes());
    for at in memchr::memmem::find_iter(text.as_bytes(), "new(") {
        let given = &text[at + "new(".len()..];
        let rest = given.trim_start_matches(|letter: char| letter.is_alphanumeric() || "_.".contains(letter));
        let is_value = match &given[..given.len() - rest.len()] {
            "" => rest.starts_with(['"', '`', '\'', '&', '-', '!']),
            "func" | "struct" | "interface" | "map" | "chan" => false,
            word => word.starts_with(|letter: char| letter.is_ascii_digit()) || rest.starts_with(['(', '{', ' ']),
        };
        if is_value {
            bytes.to_mut()[at] = b'N';
        }
    }
    bytes
}

/// The one edit that turns a text into another.
pub(crate) struct Difference {
    pub start: usize,
    pub old_end: usize,
    pub new_end: usize,
}

impl Difference {
    pub fn between(old: &[u8], new: &[u8]) -> Self {
        // Chunks compare much faster than bytes.
        const CHUNK: usize = 256;
        fn agreeing<T: PartialEq>(old: impl Iterator<Item = T>, new: impl Iterator<Item = T>) -> usize {
            old.zip(new).take_while(|(a, b)| a == b).count()
        }
        let rough = CHUNK * agreeing(old.chunks_exact(CHUNK), new.chunks_exact(CHUNK));
        let start = rough + agreeing(old[rough..].iter(), new[rough..].iter());
        let rough = CHUNK * agreeing(old[start..].rchunks_exact(CHUNK), new[start..].rchunks_exact(CHUNK));
        let (old_rest, new_rest) = (&old[start..old.len() - rough], &new[start..new.len() - rough]);
        let kept = rough + agreeing(old_rest.iter().rev(), new_rest.iter().rev());
        Self { start, old_end: old.len() - kept, new_end: new.len() - kept }
    }
}

fn input_edit(old: &[u8], new: &[u8]) -> InputEdit {
    let Difference { start, old_end, new_end } = Difference::between(old, new);
    InputEdit {
        start_byte: start,
        old_end_byte: old_end,
        new_end_byte: new_end,
        start_position: point_at(&old[..start]),
        old_end_position: point_at(&old[..old_end]),
        new_end_position: point_at(&new[..new_end]),
    }
}

fn point_at(before: &[u8]) -> Point {
    let column = before.len() - memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    Point::new(memchr::memchr_iter(b'\n', before).count(), column)
}

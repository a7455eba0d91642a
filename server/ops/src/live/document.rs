//! A buffer in the editor.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use line_index::LineIndex;
use rustc_hash::FxHashSet;
use utf_engine::{Dialect, EditMemory, Outline};
use utf_model::Edit;

use super::home::Home;

/// Work on a whole file or project waits for this long a pause in typing, so as not to compete with it.
pub(super) const PAUSE: Duration = Duration::from_millis(250);

pub enum Origin {
    /// An absolute path. The file need not exist yet.
    File(PathBuf),
    /// Never saved, so it is taken for a test file whatever its title.
    Unsaved { title: String, dialect: Dialect },
    /// Anything else, such as an old revision in a diff. It is not judged.
    Foreign,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Staleness {
    #[default]
    Fresh,
    Surroundings,
    Text,
}

pub struct Document {
    version: i32,
    text: Arc<str>,
    lines: LineIndex,
    pub(super) edited: Option<Instant>,
    pub(super) origin: Origin,
    pub(super) home: Option<Home>,
    pub(super) memory: EditMemory,
    /// Its last two outlines, so that the earlier one is freed in an idle moment and not at a keystroke.
    pub(super) outlines: [Option<Arc<Outline>>; 2],
    /// Its project has yet to see this text.
    pub(super) is_ahead: bool,
    pub(super) staleness: Staleness,
    /// The other files that its last verdicts rested on.
    pub(super) consulted: FxHashSet<String>,
    /// New IDs in a fix-all that the editor has yet to apply.
    pub(super) promised_ids: Vec<String>,
}

impl Document {
    pub(super) fn new(origin: Origin, version: i32, text: &str) -> Self {
        Self {
            version,
            text: text.into(),
            lines: LineIndex::new(text),
            edited: None,
            origin,
            home: None,
            memory: EditMemory::default(),
            outlines: [None, None],
            is_ahead: true,
            staleness: Staleness::Text,
            consulted: FxHashSet::default(),
            promised_ids: Vec::new(),
        }
    }

    pub fn version(&self) -> i32 {
        self.version
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    pub fn lines(&self) -> &LineIndex {
        &self.lines
    }

    /// Its findings have yet to be worked out again.
    pub fn is_stale(&self) -> bool {
        self.staleness != Staleness::Fresh
    }

    pub fn set_version(&mut self, version: i32) {
        self.version = version;
        self.staleness = Staleness::Text;
    }

    pub fn edit(&mut self, edit: &Edit) {
        self.text = Edit::apply(&self.text, [edit]).into();
        self.lines = LineIndex::new(&self.text);
        self.edited = Some(Instant::now());
        self.promised_ids.clear();
        self.is_ahead = true;
        self.staleness = Staleness::Text;
    }

    pub(super) fn tidy(&mut self) {
        self.outlines[0] = None;
        self.memory.tidy();
    }

    /// When its provisional outline is due to be replaced.
    pub(super) fn settles_at(&self) -> Option<Instant> {
        self.memory.is_provisional().then(|| self.edited.map_or_else(Instant::now, |edited| edited + PAUSE))
    }

    pub(super) fn settle_if_due(&mut self) {
        if self.settles_at().is_some_and(|due| due <= Instant::now()) {
            self.memory.settle();
            self.is_ahead = true;
            self.staleness = self.staleness.max(Staleness::Surroundings);
        }
    }

    pub(super) fn move_to(&mut self, home: Home) {
        // It may be read under other settings there.
        (self.home, self.memory) = (Some(home), EditMemory::default());
        self.is_ahead = true;
        self.staleness = Staleness::Text;
    }
}

//! A test file, from its parse to its verdicts and fixes. The input's first line is the file's name.

use std::path::Path;
use std::sync::Arc;

use utf_engine::{
    Census, Collects, Contribution, Dialect, EditMemory, File, FreeIds, Guess, Judgement, Mender, NoLibrary, Options,
    Outline, PytestNames, Rule, Selection, Surroundings, hash_text, judge,
};
use utf_model::TestKey;

use super::{edited, require_sound, slice, with_crlf};

pub fn read(input: &str) {
    let Some((path, text)) = input.split_once('\n') else { return };
    let Some(dialect) = Dialect::of_path(Path::new(path)) else { return };
    let (pytest, options) = (PytestNames::default(), Options::default());
    let file = File { path, dialect, text, collects: Collects::All, pytest: &pytest, options: &options };
    let Some(before) = Checked::new(file, None) else { return };
    before.require_sound_fixes();
    retype(file);

    let fixed = before.fixed();
    let Some(after) = Checked::new(File { text: &fixed, ..file }, None) else { return };
    // How the parser recovers from an error depends even on the length of a comment.
    if before.is_broken() {
        return;
    }
    assert_eq!(before.verdicts(), after.verdicts(), "--fix changes a verdict:\n{fixed}");
    assert!(!after.is_broken(), "--fix breaks the syntax:\n{fixed}");
    assert_eq!(after.fixed(), fixed, "--fix does not settle");
    if let Some(crlf) = with_crlf(text)
        && let Some(saved) = Checked::new(File { text: &crlf, ..file }, None)
    {
        assert_eq!(before.rules(), saved.rules(), "CRLF changes the findings");
    }
}

/// Deletes a few letters or types them, in a file that is large enough to be answered from an excerpt.
fn retype(file: File<'_>) {
    let (text, chance) = (file.text, hash_text(file.text) as usize);
    // It takes ten times as long as all the rest.
    if !(chance >> 28).is_multiple_of(8) {
        return;
    }
    let start = text.floor_char_boundary(chance % (text.len() + 1));
    let end = text.ceil_char_boundary(start + 1 + (chance >> 16) % 8);
    let padding = " ".repeat(32 << 10);
    let mut versions = [[text, &padding].concat(), [&text[..start], &text[end..], &padding].concat()];
    versions.rotate_left((chance >> 24) % 2);
    let [old, new] = versions.each_ref().map(|text| File { text, ..file });

    let mut memory = EditMemory::default();
    Checked::new(old, Some(&mut memory));
    let mut shown = Checked::new(new, Some(&mut memory));
    if memory.is_provisional() {
        memory.settle();
        shown = Checked::new(new, Some(&mut memory));
    }
    let judgement = |checked: Option<Checked<'_>>| checked.map(|checked| format!("{:?}", checked.judgement));
    assert_eq!(judgement(shown), judgement(Checked::new(new, None)), "an earlier text shows");
}

struct Checked<'a> {
    file: File<'a>,
    outline: Arc<Outline>,
    judgement: Judgement,
    ids: FreeIds,
}

impl<'a> Checked<'a> {
    /// Gives nothing for a file that is over a limit.
    fn new(file: File<'a>, memory: Option<&mut EditMemory>) -> Option<Self> {
        let outline = Arc::new(Outline::of(&file, memory).ok()?);
        for test in &outline.tests {
            slice(file.text, test.span);
            slice(file.text, test.name_span);
        }
        for suite in &outline.suites {
            slice(file.text, suite.span);
        }
        let mut census = Census::default();
        census.set(file.path, Contribution::of(&outline, &NoLibrary));
        let mut judgement = judge(&outline, Surroundings { library: &NoLibrary, census: &census });
        assert!(judgement.tests.iter().all(|verdict| !verdict.hollow || verdict.is_blocked()), "a hollow test passes");
        judgement.apply(Some(&outline), &Selection::default());
        judgement.all_findings().for_each(|(_, finding)| require_sound(file.text, finding));
        Some(Self { file, ids: FreeIds::after(census.ids()), outline, judgement })
    }

    fn require_sound_fixes(&self) {
        let Ok(mender) = Mender::new(self.file, &self.outline) else { return };
        for fix in mender.fixes(self.judgement.all_findings(), &mut self.ids.clone()).concat() {
            edited(self.file.text, &fix.edits);
        }
    }

    fn fixed(&self) -> String {
        let mender = Mender::new(self.file, &self.outline);
        let fixes = mender.map(|mender| mender.bulk_fixes(&self.judgement, &mut self.ids.clone())).unwrap_or_default();
        edited(self.file.text, fixes.iter().flat_map(|fix| &fix.edits))
    }

    fn rules(&self) -> Vec<Rule> {
        self.judgement.all_findings().map(|(_, finding)| finding.rule).collect()
    }

    fn is_broken(&self) -> bool {
        self.rules().contains(&Rule::SyntaxError)
            || Guess::reading(self.file.dialect, self.file.text).is_none_or(|guess| guess.broken > 0.0)
    }

    /// Each test, and whether it is hollow.
    fn verdicts(&self) -> Vec<(TestKey, bool)> {
        let tests = self.judgement.tests.iter();
        tests.map(|verdict| (self.outline.key(&self.outline.tests[verdict.index]), verdict.hollow)).collect()
    }
}

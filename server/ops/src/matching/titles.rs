//! Tests by their titles, some of which are templates.

use rustc_hash::FxHashMap;

use super::Fits;
use super::template::Template;

#[derive(Default)]
pub struct Titles {
    tests: FxHashMap<Template, Fits>,
    /// Each template with blanks, under one word that its titles must have, so that a search tries only a few.
    by_word: FxHashMap<String, Vec<Template>>,
    wordless: Vec<Template>,
}

impl Titles {
    pub fn add(&mut self, template: Template, position: usize) {
        if template.has_blanks() && !self.tests.contains_key(&template) {
            match template.words().min_by_key(|word| self.by_word.get(*word).map_or(0, Vec::len)) {
                Some(rarest) => self.by_word.entry(rarest.to_owned()).or_default().push(template.clone()),
                None => self.wordless.push(template.clone()),
            }
        }
        self.tests.entry(template).or_default().push(position);
    }

    pub fn exactly(&self, title: &str) -> &[usize] {
        self.tests.get(title).map_or(&[], Vec::as_slice)
    }

    /// The tests of the templates that fit any of `titles`, less those of a template that only fits more loosely:
    /// `takes %s twice` wins over `takes %s`. One that is all blanks counts only if `is_narrowed` by other evidence.
    pub fn by_template(&self, titles: &[&str], is_narrowed: bool) -> Fits {
        let mut fitting: Vec<&Template> = Vec::new();
        for title in titles {
            let candidates = title.split(' ').filter_map(|word| self.by_word.get(word)).flatten().chain(&self.wordless);
            for template in candidates {
                if !fitting.contains(&template) && template.fits(title) {
                    fitting.push(template);
                }
            }
        }
        let is_outdone = |loose: &Template| {
            fitting.iter().any(|other| *other != loose && loose.covers(other) && !other.covers(loose))
        };
        let best = fitting.iter().filter(|template| (is_narrowed || template.has_text()) && !is_outdone(template));
        best.flat_map(|template| &self.tests[*template]).copied().collect()
    }
}

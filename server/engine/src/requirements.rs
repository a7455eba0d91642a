//! The requirements that a project defines.

use rustc_hash::{FxHashMap, FxHashSet};
use utf_model::Span;

use crate::Place;
use crate::contract::requirement_prefix;

#[derive(Debug, Clone, PartialEq)]
pub struct Requirement {
    pub id: String,
    /// On one line, without markup.
    pub text: String,
    pub place: Place,
    /// Of the ID, in its file.
    pub span: Span,
}

impl Requirement {
    pub fn text_hash(&self) -> u64 {
        crate::hash_text(&self.text)
    }
}

#[derive(Debug, Default)]
pub struct Requirements {
    /// In the order of their files.
    all: Vec<Requirement>,
    by_id: FxHashMap<String, usize>,
    prefixes: FxHashSet<String>,
    /// Some requirement file could not be read, so no ID can be said to be undefined.
    pub is_incomplete: bool,
}

impl Requirements {
    /// If the ID is taken, adds nothing and gives the earlier definition.
    pub fn define(&mut self, requirement: Requirement) -> Result<(), &Requirement> {
        if let Some(&earlier) = self.by_id.get(&requirement.id) {
            return Err(&self.all[earlier]);
        }
        self.by_id.insert(requirement.id.clone(), self.all.len());
        self.prefixes.insert(requirement_prefix(&requirement.id).to_owned());
        self.all.push(requirement);
        Ok(())
    }

    pub fn get(&self, id: &str) -> Option<&Requirement> {
        self.by_id.get(id).map(|&index| &self.all[index])
    }

    pub fn all(&self) -> &[Requirement] {
        &self.all
    }

    /// An ID with a prefix that no file uses may live in a tracker, as `BUG-7` does.
    pub fn is_undefined(&self, id: &str) -> bool {
        !self.is_incomplete && self.get(id).is_none() && self.prefixes.contains(requirement_prefix(id))
    }
}

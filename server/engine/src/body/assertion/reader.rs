//! A chain under the names that its library gives it.

use smallvec::SmallVec;

use crate::body::Scope;
use crate::form::Chain;
use crate::language::Demand;

pub(super) struct Reader<'r, 'f> {
    pub scope: &'r Scope<'f>,
    pub chain: &'r Chain<'f>,
    /// The links' names, with an imported or aliased root under its original one.
    pub names: SmallVec<[&'f str; 8]>,
    /// What the root was taken from: `assert` for `equal` of `node:assert`.
    pub library: Option<&'f str>,
}

impl<'r, 'f> Reader<'r, 'f> {
    pub fn new(scope: &'r Scope<'f>, chain: &'r Chain<'f>) -> Self {
        let mut reader = Self { scope, chain, names: chain.names().collect(), library: None };
        let Some(root) = chain.root() else { return reader };
        let vocabulary = scope.vocabulary;
        // No data is named `equal`, whereas it may well be `plan` or `ok`.
        let compares = |name| matches!(vocabulary.demand(name), Some(Demand::Equal | Demand::Differs));
        let alias = scope.file.aliases.named(root, chain.node);
        let alias = alias
            .filter(|alias| !alias.only_if_called || chain.has_call() || (compares(alias.name) && !scope.takes_rows));
        if let Some(alias) = alias {
            (reader.library, reader.names[0]) = (alias.owner, alias.name);
        } else if let Some(import) = scope.file.found.import_of(root) {
            let mut parts = import.module.rsplit(['/', '.', ':']);
            let library =
                parts.find(|part| vocabulary.namespaces.contains(*part) || vocabulary.qualifiers.contains(*part));
            (reader.library, reader.names[0]) = match import.name.as_deref() {
                Some(name) if name != "default" => (library, name),
                _ => (None, library.unwrap_or(root)),
            };
        }
        reader
    }

    pub fn receiver_at(&self, at: usize) -> Option<&'f str> {
        at.checked_sub(1).map(|before| self.names[before]).or(self.library)
    }

    /// A function of this file hides the library's one of that name, except within itself.
    pub fn is_hidden(&self, at: usize) -> bool {
        let is_own_call = at == 0 || (at == 1 && self.scope.is_self(self.names[0]));
        let is_overload = self.scope.vocabulary.implicit_self
            && self.scope.vocabulary.demand(self.names[at]).is_some_and(|demand| demand != Demand::Matches);
        is_own_call
            && !is_overload
            && self.scope.file.facts.shadowing.contains(self.names[at])
            && self.scope.name != self.names[at]
    }

    pub fn returns_promise(&self) -> bool {
        let vocabulary = self.scope.vocabulary;
        let in_browser =
            self.scope.file.facts.drives_browser && self.names.iter().any(|name| vocabulary.openers.contains(*name));
        let is_awaited_kind = |name: &&str| {
            vocabulary.awaited.contains(*name) || (in_browser && vocabulary.awaited_in_browser.contains(*name))
        };
        self.names.iter().any(is_awaited_kind)
            && !self.names.iter().any(|name| vocabulary.never_awaited.contains(*name))
    }
}

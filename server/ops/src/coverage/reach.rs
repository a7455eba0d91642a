//! What tests may reach, going by names alone. It errs towards reached, so that what it calls unreached is so.

use rustc_hash::{FxHashMap, FxHashSet};
use utf_engine::source::{ErrorKind, ErrorPath, Mentions, Module, Route, Symbol, SymbolKind, tokens};

/// One test, with what the rest of its file says, which may be its set-up.
pub(super) struct Witness<'a> {
    pub own: &'a Mentions,
    pub shared: Option<&'a Mentions>,
}

pub(super) struct Reach<'a> {
    witnesses: &'a [Witness<'a>],
    names: FxHashSet<&'a str>,
}

impl<'a> Witness<'a> {
    fn parts(&self) -> impl Iterator<Item = &'a Mentions> {
        std::iter::once(self.own).chain(self.shared)
    }

    fn has(&self, name: &str) -> bool {
        self.parts().any(|part| part.names.contains(name))
    }

    fn requests(&self, route: &Route) -> bool {
        let is_its_path = |text: &String| {
            let fixed = route.segments().flatten().filter(|part| !part.is_empty());
            text.contains('/')
                && fixed.into_iter().try_fold(text.as_str(), |rest, part| Some(rest.split_once(part)?.1)).is_some()
        };
        self.parts().flat_map(|part| &part.strings).any(is_its_path)
    }

    fn quotes(&self, message: &str) -> bool {
        const SHORTEST: usize = 4;
        let is_part = |text: &String| {
            let text = text.replace('\\', "");
            let text = text.trim_matches(['/', '^', '$']);
            text.contains(message) || (text.len() >= SHORTEST && message.contains(text))
        };
        self.own.strings.iter().any(is_part)
    }

    fn expects_failure(&self) -> bool {
        let signs =
            ["raises", "throw", "rejects", "panic", "recover", "wanterr", "errorcontains", "erroris", "equalerror"];
        self.own
            .names
            .iter()
            .map(|name| name.to_ascii_lowercase())
            .any(|name| name == "error" || name == "err" || signs.iter().any(|sign| name.contains(sign)))
    }
}

/// The name by which code refers to a symbol.
fn handle(symbol: &Symbol) -> &str {
    symbol.owner.last().filter(|_| symbol.kind == SymbolKind::Constructor).unwrap_or(&symbol.name)
}

impl<'a> Reach<'a> {
    pub fn new(witnesses: &'a [Witness<'a>], modules: &[&'a Module]) -> Self {
        let mut by_name = FxHashMap::<&str, Vec<&Symbol>>::default();
        for symbol in modules.iter().flat_map(|module| &module.symbols) {
            // The language calls these by itself, on any instance.
            let is_implicit = symbol.name.starts_with("__")
                || matches!(symbol.name.as_str(), "String" | "Error" | "toString" | "equals" | "hashCode");
            by_name
                .entry(symbol.owner.last().filter(|_| is_implicit).map_or(handle(symbol), String::as_str))
                .or_default()
                .push(symbol);
        }
        let mut reach = Self { witnesses, names: FxHashSet::default() };
        let mut pending: Vec<&str> =
            witnesses.iter().flat_map(|witness| &witness.own.names).map(String::as_str).collect();
        let mut files = FxHashSet::default();
        for shared in witnesses
            .iter()
            .filter_map(|witness| witness.shared)
            .filter(|shared| files.insert(std::ptr::from_ref(*shared)))
        {
            pending.extend(shared.names.iter().map(String::as_str));
        }
        let requested = modules.iter().flat_map(|module| &module.routes).filter(|route| reach.reaches_route(route));
        pending.extend(requested.flat_map(|route| route.mentions.iter().chain(&route.handler)).map(String::as_str));
        while let Some(name) = pending.pop() {
            for symbol in by_name.get(name).filter(|_| !reach.names.contains(name)).into_iter().flatten() {
                pending.extend(symbol.mentions.iter().chain([&symbol.name]).map(String::as_str));
            }
            reach.names.insert(name);
        }
        reach
    }

    pub fn reaches(&self, symbol: &Symbol) -> bool {
        self.names.contains(handle(symbol))
    }

    pub fn reaches_route(&self, route: &Route) -> bool {
        self.witnesses.iter().any(|witness| witness.requests(route))
    }

    pub fn expects_status(&self, route: &Route, code: u16) -> bool {
        self.witnesses.iter().any(|witness| witness.own.statuses.contains(&code) && witness.requests(route))
    }

    /// The error paths of a symbol for which no test seems to be meant.
    pub fn missed_errors<'s>(&self, symbol: &'s Symbol) -> Vec<&'s ErrorPath> {
        if symbol.errors.is_empty() || !self.reaches(symbol) {
            return symbol.errors.iter().collect();
        }
        let is_named = self.witnesses.iter().any(|witness| witness.has(handle(symbol)));
        let callers = || self.witnesses.iter().filter(move |witness| !is_named || witness.has(handle(symbol)));
        let quotes = |witness: &Witness<'_>, error: &ErrorPath| {
            error.message.as_deref().is_some_and(|message| witness.quotes(message))
        };
        // A test that quotes one message is about that error, and says nothing of the others of its type.
        let is_general = |witness: &&Witness<'_>| !symbol.errors.iter().any(|error| quotes(witness, error));
        let is_expected = |error: &&ErrorPath| {
            let by_kind = |witness: &Witness<'_>| match &error.kind {
                ErrorKind::Type(name) | ErrorKind::Sentinel(name) if name != "Error" => {
                    tokens(name).last().is_some_and(|name| witness.own.names.contains(name))
                }
                _ => witness.expects_failure(),
            };
            callers().any(|witness| quotes(witness, error)) || callers().filter(is_general).any(by_kind)
        };
        symbol.errors.iter().filter(|error| !is_expected(error)).collect()
    }
}

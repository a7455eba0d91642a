//! Rewrites a file so that any one of many sabotages can be switched on at run time. One build then serves them all.
//!
//! The rewritten code calls a small runtime, which `ops/saboteurs` has for each language. Only in Python do lines move.

mod spelling;
#[cfg(test)]
mod tests;

use line_index::LineIndex;
use utf_model::{Edit, SabotageKind, Span};

use super::heads::{head, name_of};
use super::{Reader, macros, own_nodes, tokens};
use crate::discover::Source;
use crate::form::{Kind, Node, Role};
use crate::words::excerpt;
use crate::{Dialect, Language, Limit, PytestNames};

/// A file's sites have the numbers from its first one up to this many more.
pub const MOST_SITES: u32 = 10_000;

pub struct Instrumented {
    pub text: String,
    pub package: Option<String>,
    pub functions: Vec<Function>,
    /// In the order of their numbers.
    pub sites: Vec<Site>,
}

pub struct Function {
    /// As a caller writes it. Empty if it has none.
    pub name: String,
    pub title: String,
    pub lines: std::ops::RangeInclusive<u32>,
    pub is_constructor: bool,
    pub gives_value: bool,
}

/// One sabotage that can be switched on.
pub struct Site {
    /// Into the file's functions.
    pub function: usize,
    pub kind: SabotageKind,
    pub line: u32,
    pub change: String,
}

/// The functions around the `spared` lines stay as they are.
pub fn instrument(dialect: Dialect, text: &str, first_site: u32, spared: &[u32]) -> Result<Instrumented, Limit> {
    let parsed = if dialect == Dialect::Cpp { macros::blanked(text) } else { text.to_owned() };
    let Source { form, found } = Source::read(dialect, &parsed, &PytestNames::default(), None)?;
    let reader = Reader {
        form: &form,
        language: form.language,
        imports: &[],
        lines: LineIndex::new(text),
        header_start: None,
        constants: Default::default(),
        exports: Vec::new(),
    };
    let mut writer = Writer { reader, first_site, functions: Vec::new(), sites: Vec::new(), edits: Vec::new() };
    for node in form.root().subtree().filter(|node| node.is(Kind::Function)) {
        writer.function(node, spared);
    }
    if !writer.edits.is_empty() {
        writer.edits.splice(..0, spelling::preamble(dialect, text));
    }
    let Writer { functions, sites, edits, .. } = writer;
    let package = found.package.as_ref().map(ToString::to_string);
    Ok(Instrumented { text: Edit::apply(text, &edits), package, functions, sites })
}

struct Writer<'f> {
    reader: Reader<'f>,
    first_site: u32,
    functions: Vec<Function>,
    sites: Vec<Site>,
    /// Insertions only, an outer one before an inner one.
    edits: Vec<Edit>,
}

impl<'f> Writer<'f> {
    fn function(&mut self, node: Node<'f>, spared: &[u32]) {
        let Some(body) = node.child(Role::Body) else { return };
        let (language, function) = (self.reader.language, self.describe(node, body));
        let is_spared = spared.iter().any(|line| function.lines.contains(line));
        let (is_constructor, gives_value) = (function.is_constructor, function.gives_value);
        self.functions.push(function);
        let is_constant = |outer: Node<'_>| {
            outer.is(Kind::Function) && tokens(head(outer)).any(|word| matches!(word, "constexpr" | "consteval"))
        };
        if is_spared
            || body.is(Kind::Function)
            || is_in_python_string(node)
            || node.error().is_some()
            || self.sites.len() + body.subtree().count() + 3 >= MOST_SITES as usize
            || (language == Language::Cpp && std::iter::once(node).chain(node.ancestors()).any(is_constant))
        {
            return;
        }
        let place = name_of(node).unwrap_or(node).span();
        let result = self.result_type(node);
        if language == Language::Go {
            self.go_results(node, body, place);
        } else if let Some(dropped) = spelling::dropped_body(body, self.reader.form.text, &result, self.next_site()) {
            self.add_site(SabotageKind::DropBody, place, "skips its body");
            self.edits.push(dropped);
        }
        let changed = spelling::changed_value(language, &result, self.next_site()).filter(|_| gives_value);
        if changed.is_some() {
            self.add_value_sites(place);
        }
        for inner in own_nodes(body).filter(|inner| !inner.is(Kind::Function)) {
            let value = if inner == body && !body.is(Kind::Block) { Some(body.span()) } else { given_value(inner) };
            if let (Some(value), Some(wrapping)) = (value, &changed) {
                self.wrap(value, wrapping);
            }
            self.condition(inner);
            if is_constructor || !gives_value {
                self.field(inner);
            }
        }
    }

    fn describe(&self, node: Node<'f>, body: Node<'f>) -> Function {
        let language = self.reader.language;
        let name = name_of(node).map_or("", Node::text);
        let class = node.ancestors().find(|outer| matches!(outer.kind(), Kind::Class | Kind::Function));
        let class = class.filter(|outer| outer.is(Kind::Class)).and_then(name_of).map(Node::text);
        let is_constructor = matches!(name, "__init__" | "__post_init__" | "__new__" | "constructor")
            || (matches!(language, Language::Java | Language::Cpp)
                && node.child(Role::Name).is_some()
                && node.child(Role::Type).is_none());
        let outer = || node.ancestors().filter(|outer| outer.is(Kind::Function)).find_map(name_of);
        let title = match class {
            _ if name.is_empty() => {
                outer().map_or_else(|| "a function".to_owned(), |outer| format!("a function in {}", outer.text()))
            }
            Some(class) => format!("{class}.{name}"),
            None => name.to_owned(),
        };
        let span = node.decorated().span();
        Function {
            name: class.filter(|_| is_constructor).unwrap_or(name).to_owned(),
            title,
            lines: self.reader.line(span)..=self.reader.line(Span::empty_at(span.end())),
            is_constructor,
            gives_value: match language {
                Language::Go => self.reader.results(node).iter().any(|result| result != "error"),
                _ => !body.is(Kind::Block) || own_nodes(body).any(|inner| given_value(inner).is_some()),
            },
        }
    }

    /// As it is written, where a compiler needs it. In C++, with the `*` or `&` that follows.
    fn result_type(&self, node: Node<'f>) -> String {
        let Some(written) = node.child(Role::Type) else { return String::new() };
        let rest = head(node).get(written.span().end() - node.span().start()..).unwrap_or_default();
        let marks = rest.split('(').next().unwrap_or_default().chars().filter(|letter| matches!(letter, '*' | '&'));
        written.text().chars().chain(marks).collect()
    }

    fn next_site(&self) -> u32 {
        self.first_site + self.sites.len() as u32
    }

    fn add_site(&mut self, kind: SabotageKind, place: Span, change: impl Into<String>) {
        let (function, line) = (self.functions.len() - 1, self.reader.line(place));
        self.sites.push(Site { function, kind, line, change: change.into() });
    }

    /// A runtime takes the number after that of the wrong value for the empty one.
    fn add_value_sites(&mut self, place: Span) {
        self.add_site(SabotageKind::WrongValue, place, "returns a wrong value");
        self.add_site(SabotageKind::EmptyValue, place, "returns an empty value");
    }

    fn wrap(&mut self, span: Span, (before, after): &spelling::Wrapping) {
        self.edits.extend([Edit::insert(span.start(), before), Edit::insert(span.end(), *after)]);
    }

    /// Once the results have names, a bare `return` gives their zero values, and a deferred call can change them.
    fn go_results(&mut self, node: Node<'f>, body: Node<'f>, place: Span) {
        let Some((names, naming)) = spelling::go_result_names(node.child(Role::Type)) else { return };
        self.edits.extend(naming);
        let mut code = format!(" if utfAt({}) {{ return }};", self.next_site());
        self.add_site(SabotageKind::DropBody, place, "skips its body");
        if !names.is_empty() {
            code += &format!(" defer utfChange({}, &{});", self.next_site(), names.join(", &"));
            self.add_site(SabotageKind::WrongValue, place, "returns a wrong value");
            self.add_site(SabotageKind::WrongValue, place, "returns an error");
        }
        self.edits.push(Edit::insert(body.span().start() + 1, code));
    }

    /// Never a loop's, which would mostly hang.
    fn condition(&mut self, node: Node<'f>) {
        if !node.is(Kind::If) || is_in_python_string(node) {
            return;
        }
        let language = self.reader.language;
        let mut conditions = node.children().filter(|child| child.role() == Role::Condition);
        let of_expression = || node.children().nth(1).filter(|_| language == Language::Python);
        let Some(condition) = conditions.next().or_else(of_expression) else { return };
        let declares = conditions.next().is_some()
            || (language == Language::Java && tokens(condition.text()).any(|word| word == "instanceof"))
            || (language == Language::Cpp
                && (condition.is(Kind::Other) || tokens(node.text()).nth(1) == Some("constexpr")));
        if !declares && !matches!(condition.kind(), Kind::True | Kind::False) {
            self.wrap(condition.span(), &spelling::flipped(language, self.next_site()));
            let change = format!("has `{}` turned round", excerpt(condition.text()));
            self.add_site(SabotageKind::FlipCondition, condition.span(), change);
        }
    }

    /// Without its body a constructor only causes crashes, so what it stores is changed as well.
    fn field(&mut self, node: Node<'f>) {
        let language = self.reader.language;
        let Some((target, value)) = node.binding() else { return };
        let is_plain = !matches!(value.kind(), Kind::Function | Kind::Class | Kind::Declare | Kind::Assign);
        let is_own = target.is(Kind::Member) && matches!(tokens(target.text()).next(), Some("self" | "this"));
        if let Some(wrapping) = spelling::changed_field(language, self.next_site()).filter(|_| is_plain && is_own) {
            self.wrap(value.span(), &wrapping);
            let change = format!("stores a wrong `{}`", excerpt(target.text()));
            self.add_site(SabotageKind::WrongField, target.span(), change);
        }
    }
}

/// Before 3.12, code in an f-string cannot hold the string's own quotes.
fn is_in_python_string(node: Node<'_>) -> bool {
    node.language() == Language::Python && node.ancestors().any(|outer| outer.is(Kind::Text))
}

/// What a `return` or a `yield` gives, with any brackets around it.
fn given_value(node: Node<'_>) -> Option<Span> {
    let is_dynamic = node.language() == Language::Python || node.language().is_script();
    let keyword = match node.kind() {
        Kind::Return => "return",
        Kind::Other if is_dynamic && tokens(node.text()).next() == Some("yield") => "yield",
        _ => return None,
    };
    let value = node.text().strip_prefix(keyword)?.trim_end_matches(';').trim();
    let is_handed_on = keyword == "yield" && (value.starts_with('*') || tokens(value).next() == Some("from"));
    let start = node.span().start() + Span::of_slice(node.text(), value).start();
    (node.first().is_some() && !is_handed_on).then(|| Span::new(start, start + value.len()))
}

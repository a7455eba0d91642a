//! Finds classes and functions, and tells which of them a test can reach.

use rustc_hash::FxHashMap;

use super::signature::infer_sorts;
use super::trial::is_logging;
use super::{Class, Global, Reader, Symbol, SymbolKind, own_nodes, tokens};
use crate::Language;
use crate::contract::comments_above;
use crate::form::{Chain, Kind, Node, Role};

/// A declaration's text up to its body.
pub(super) fn head(node: Node<'_>) -> &str {
    let end = node.child(Role::Body).map_or(node.span().end(), |body| body.span().start());
    &node.text()[..end - node.span().start()]
}

/// Of `module.exports = function total() {}`, the name is `total`.
pub(super) fn name_of(node: Node<'_>) -> Option<Node<'_>> {
    node.declared_name().filter(|name| name.text() != "exports").or_else(|| node.child(Role::Name)?.final_name())
}

/// Whether a keyword stands before a declaration's name, and outside its annotations.
fn has_modifier(node: Node<'_>, keyword: &str) -> bool {
    let start = node
        .children()
        .filter(|child| child.is(Kind::Decorator))
        .last()
        .map_or(node.span().start(), |last| last.span().end());
    let name = node.child(Role::Name).or_else(|| node.child_of_kind(Kind::Parameters)).or_else(|| node.first());
    let end = name.map_or(node.span().end(), |name| name.span().start());
    let own = |from: usize, to: usize| {
        tokens(node.text().get(from - node.span().start()..to.max(from) - node.span().start()).unwrap_or_default())
    };
    let first_end = node.first().map_or(end, |first| first.span().start());
    own(node.span().start(), first_end).chain(own(start, end)).any(|word| word == keyword)
}

fn classes_around(node: Node<'_>) -> Vec<Node<'_>> {
    let mut classes: Vec<Node<'_>> = node.ancestors().filter(|outer| outer.is(Kind::Class)).collect();
    classes.reverse();
    classes
}

fn is_namespace(node: Node<'_>) -> bool {
    node.is(Kind::Other)
        && node.child(Role::Body).is_some()
        && tokens(head(node)).take(2).any(|word| word == "namespace")
}

fn is_template(node: Node<'_>) -> bool {
    node.language() == Language::Cpp
        && node.ancestors().any(|outer| outer.parent().is_some() && outer.text().starts_with("template"))
}

impl<'f> Reader<'f> {
    fn outside_functions(&self) -> impl Iterator<Item = Node<'f>> {
        self.form.root().subtree_until(|node| node.is(Kind::Function))
    }

    pub(super) fn declarations(&self, with_cases: bool) -> (Vec<Class>, Vec<Symbol>) {
        let classes = self.outside_functions().filter(|node| node.is(Kind::Class));
        let classes: Vec<Class> = classes.filter_map(|node| self.class(node)).collect();
        let is_prototype = |node: &Node<'f>| node.is(Kind::Other) && node.child_of_kind(Kind::Parameters).is_some();
        let prototypes: Vec<Node<'f>> =
            self.outside_functions().filter(|node| self.language == Language::Cpp && is_prototype(node)).collect();
        let functions = self.outside_functions().filter(|node| node.is(Kind::Function));
        let mut symbols: Vec<Symbol> =
            functions.filter_map(|node| self.symbol(node, &classes, &prototypes, with_cases)).collect();
        if self.language == Language::Python {
            // A later definition replaces an earlier one.
            let last: FxHashMap<String, u32> = symbols.iter().map(|symbol| (symbol.title(), symbol.line)).collect();
            symbols.retain(|symbol| last[&symbol.title()] == symbol.line);
        }
        (classes, symbols)
    }

    pub(super) fn globals(&self) -> Vec<Global> {
        let top = self.form.root().subtree_until(|node| matches!(node.kind(), Kind::Function | Kind::Class));
        let global = |node: Node<'f>| {
            let (name, value) = match node.kind() {
                Kind::Function | Kind::Class => (name_of(node)?, None),
                _ => node.binding().map(|(name, value)| (name, Some(value)))?,
            };
            let made = value.filter(|value| matches!(value.kind(), Kind::Call | Kind::New));
            Some(Global {
                name: name.text().to_owned(),
                made_by: made.map(|call| Chain::of(call).last_name().to_owned()),
            })
        };
        top.filter_map(global).collect()
    }

    fn class(&self, node: Node<'f>) -> Option<Class> {
        node.child(Role::Body).or((self.language == Language::Go).then_some(node))?;
        let mut chain = classes_around(node);
        chain.push(node);
        let path: Vec<String> =
            chain.iter().map(|class| Some(name_of(*class)?.text().to_owned())).collect::<Option<_>>()?;
        let is_plain = match self.language {
            Language::Python => !node.text().contains("abstractmethod") && !head(node).contains("Protocol"),
            Language::Java => {
                has_modifier(node, "class")
                    && !has_modifier(node, "abstract")
                    && (chain.len() == 1 || has_modifier(node, "static"))
            }
            Language::Cpp => !node.text().lines().any(|line| line.contains("virtual") && line.contains("= 0")),
            _ => !has_modifier(node, "abstract"),
        };
        let inherits = match self.language {
            Language::Python => node.child(Role::Bases).is_some() || node.decorators().next().is_some(),
            Language::Go | Language::Java => false,
            _ => {
                tokens(head(node)).any(|word| word == "extends")
                    || (self.language == Language::Cpp && head(node).contains(':'))
            }
        };
        let body = node.child(Role::Body).map_or("", Node::text);
        let own = &path[path.len() - 1];
        let declares_constructor = ["def __init__".to_owned(), "constructor(".to_owned(), format!(" {own}(")]
            .iter()
            .any(|start| body.contains(start));
        let is_nested_type =
            |inner: &Node<'f>| *inner != node && (inner.is(Kind::Class) || inner.text().starts_with("enum"));
        let aliases = body
            .lines()
            .filter_map(|line| tokens(line.trim().strip_prefix("using ").filter(|rest| rest.contains('='))?).next());
        let nested = node
            .subtree_until(|inner| inner.is(Kind::Function))
            .filter(is_nested_type)
            .filter_map(|inner| inner.child(Role::Name));
        Some(Class {
            is_public: chain.iter().zip(&path).all(|(class, name)| self.is_reachable(*class, name)),
            is_constructible: is_plain && (!inherits || (declares_constructor && self.language != Language::Cpp)),
            nested: nested.map(Node::text).chain(aliases).map(str::to_owned).collect(),
            is_generic: is_template(node)
                || head(node).contains(&format!("{own}{}", if self.language == Language::Go { '[' } else { '<' })),
            path,
        })
    }

    /// Whether a declaration is public in its own class or file.
    fn is_reachable(&self, node: Node<'f>, name: &str) -> bool {
        let class = classes_around(node).pop();
        match self.language {
            Language::Python => !name.starts_with('_') || matches!(name, "__init__"),
            Language::Go => name.starts_with(char::is_uppercase),
            Language::Java if node.is(Kind::Class) => !has_modifier(node, "private"),
            Language::Java => {
                has_modifier(node, "public")
                    || class.is_some_and(|class| has_modifier(class, "interface") && !has_modifier(node, "private"))
            }
            Language::Cpp => match class.and_then(|class| Some((class, class.child(Role::Body)?))) {
                Some((class, body)) => {
                    let before = body.children().take_while(|member| member.span().start <= node.span().start);
                    let ends =
                        std::iter::once(body.span().start()).chain(body.children().map(|member| member.span().end()));
                    let gaps = ends.zip(before).flat_map(|(end, member)| {
                        self.form.text.get(end..member.span().start()).unwrap_or_default().lines()
                    });
                    let labels = gaps.filter_map(|line| {
                        Some(line.trim_start_matches([' ', '\t', '{', ';']).split_once(':')?.0.trim())
                    });
                    let access = labels.filter(|label| matches!(*label, "public" | "private" | "protected")).last();
                    access.map_or(class.text().starts_with("struct"), |access| access == "public")
                }
                None => {
                    let is_hidden =
                        node.ancestors().any(|outer| is_namespace(outer) && outer.child(Role::Name).is_none());
                    !is_hidden
                        && !has_modifier(node, "static")
                        && self.header_start.is_none_or(|start| node.span().start() >= start)
                }
            },
            _ if class.is_some() => {
                let holder = node.parent().filter(|parent| parent.is(Kind::Declare)).unwrap_or(node);
                !name.starts_with(['_', '#'])
                    && !["private", "protected", "set"].iter().any(|word| has_modifier(holder, word))
            }
            // Text with no export at all is a fragment, of which everything is meant.
            _ if self.exports.is_empty() => {
                !name.starts_with('_')
                    && !node.parent_is(Kind::Pair)
                    && !node.parent_is(Kind::Map)
                    && !node.parent_is(Kind::Assign)
            }
            _ => {
                self.exports.iter().any(|export| export.local == name)
                    && (!node.parent_is(Kind::Assign)
                        || node.parent().is_some_and(|outer| head(outer).contains("exports")))
            }
        }
    }

    fn symbol(&self, node: Node<'f>, classes: &[Class], prototypes: &[Node<'f>], with_cases: bool) -> Option<Symbol> {
        let (name_node, body) = (name_of(node)?, node.child(Role::Body)?);
        let name = name_node.text();
        // There, a function that is a value, or belongs to one, cannot be called by its name.
        let is_value = node.child(Role::Name).is_none() || node.ancestors().any(|outer| outer.is(Kind::New));
        // What the grammar made of a macro may look like a function, but has no whole signature.
        let is_garbled = node.child_of_kind(Kind::Parameters).is_none()
            || node.error().is_some_and(|error| error.start < body.span().start);
        if (is_value || is_garbled) && matches!(self.language, Language::Java | Language::Go | Language::Cpp) {
            return None;
        }
        let decorators: Vec<Node<'f>> = node.decorators().collect();
        let is_decorated =
            |wanted: &[&str]| decorators.iter().any(|decorator| wanted.contains(&Chain::of(*decorator).last_name()));
        if is_decorated(&["overload", "setter", "deleter", "abstractmethod"])
            || name.starts_with(['~'])
            || name.starts_with("operator") && self.language == Language::Cpp
        {
            return None;
        }
        let names_around = |inner| {
            classes_around(inner)
                .into_iter()
                .map(|class| Some(name_of(class)?.text().to_owned()))
                .collect::<Option<Vec<_>>>()
        };
        let mut owner = names_around(node)?;
        let mut namespace: Vec<String> = node
            .ancestors()
            .filter(|outer| is_namespace(*outer))
            .filter_map(|outer| outer.child(Role::Name))
            .map(|name| name.text().to_owned())
            .collect();
        namespace.reverse();
        let receiver = node.child(Role::Receiver).and_then(|receiver| receiver.first()?.child(Role::Type));
        owner.extend(receiver.and_then(|kind| tokens(kind.text()).next()).map(str::to_owned));
        if self.language == Language::Cpp {
            for part in tokens(node.child(Role::Name)?.text().strip_suffix(name).unwrap_or_default()) {
                let is_class = classes.iter().any(|class| class.path.iter().any(|own| own == part))
                    || part.starts_with(char::is_uppercase);
                if is_class { &mut owner } else { &mut namespace }.push(part.to_owned());
            }
        }
        // In C++, the declaration says what the definition leaves out.
        let types =
            |function| self.parameters(function).into_iter().map(|parameter| parameter.type_name).collect::<Vec<_>>();
        let is_same = |other: &&Node<'f>| {
            other.child(Role::Name).is_some_and(|other| other.text() == name)
                && names_around(**other).as_ref() == Some(&owner)
        };
        let namesakes = || prototypes.iter().filter(is_same);
        let declaration = namesakes().find(|other| types(**other) == types(node)).copied().unwrap_or(node);

        let kind = match () {
            _ if owner.is_empty() => SymbolKind::Function,
            _ if self.language != Language::Go
                && (matches!(name, "__init__" | "constructor") || owner.last().is_some_and(|class| class == name)) =>
            {
                SymbolKind::Constructor
            }
            _ if is_decorated(&["staticmethod", "classmethod"]) || has_modifier(declaration, "static") => {
                SymbolKind::Static
            }
            _ if node.parent().is_some_and(|field| field.is(Kind::Declare) && has_modifier(field, "static")) => {
                SymbolKind::Static
            }
            _ if is_decorated(&["property", "cached_property"]) || has_modifier(node, "get") => SymbolKind::Property,
            _ => SymbolKind::Method,
        };
        let mut parameters = self.parameters(node);
        if self.language == Language::Python
            && !owner.is_empty()
            && !is_decorated(&["staticmethod"])
            && !parameters.is_empty()
        {
            parameters.remove(0);
        }
        let limits = self.limits(&parameters, body);
        infer_sorts(&mut parameters, &limits, body);
        let results = self.results(node);
        let returns = || own_nodes(body).filter(|inner| inner.is(Kind::Return));
        let yields =
            own_nodes(body).find(|inner| inner.is(Kind::Other) && tokens(inner.text()).next() == Some("yield"));
        let errors = self.errors(body, &results);
        let returns_value = match results.first().map(String::as_str) {
            Some("void" | "None" | "Promise<void>" | "never" | "NoReturn") => false,
            Some("error") if results.len() == 1 => false,
            Some(_) => true,
            None => !body.is(Kind::Block) || yields.is_some() || returns().any(|inner| inner.first().is_some()),
        };
        let class = classes.iter().find(|class| class.path == owner);
        let is_owner_public =
            class.map_or(owner.iter().all(|name| name.starts_with(char::is_uppercase)), |class| class.is_public);
        let is_out_of_line =
            self.language == Language::Cpp && declaration == node && classes_around(node).len() < owner.len();
        let span = node.decorated().span();
        let docstring = body
            .first()
            .and_then(Node::first)
            .filter(|first| first.is(Kind::Text) && self.language == Language::Python);
        let statement = node
            .ancestors()
            .take_while(|outer| matches!(outer.kind(), Kind::Export | Kind::Decorated))
            .last()
            .unwrap_or(node);
        let comments =
            [statement, declaration].into_iter().flat_map(|each| comments_above(self.form, each.span().start()));
        let mut mentions: Vec<String> = body
            .subtree()
            .filter(|inner| matches!(inner.kind(), Kind::Name | Kind::Type))
            .flat_map(|inner| tokens(inner.text()))
            .map(str::to_owned)
            .collect();
        mentions.sort_unstable();
        mentions.dedup();
        let falls_out = body.last().is_none_or(|last| !matches!(last.kind(), Kind::Return | Kind::Throw))
            && (!returns_value || !body.is(Kind::Block));
        let mut symbol = Symbol {
            name: name.to_owned(),
            kind,
            is_public: is_owner_public
                && name != "main"
                && if is_out_of_line { self.header_start.is_none() } else { self.is_reachable(declaration, name) },
            is_async: has_modifier(node, "async")
                || (self.language.is_script() && results.first().is_some_and(|result| result.starts_with("Promise<"))),
            is_generic: is_template(node)
                || (self.language == Language::Go
                    && (self.form.text[name_node.span().end()..].starts_with('[')
                        || receiver.is_some_and(|kind| kind.text().contains('[')))),
            throws_anything: tokens(head(node)).skip_while(|word| *word != "throws").any(|word| word == "Throwable"),
            line: self.line(name_node.span()),
            span,
            body: body.span(),
            documentation: comments
                .map(|comment| &self.form.text[comment.range()])
                .chain(docstring.map(Node::unquoted))
                .collect::<Vec<_>>()
                .join("\n"),
            exits: (returns().filter(|inner| errors.iter().all(|error| error.span != inner.span())).count()
                + errors.len()
                + usize::from(falls_out))
            .max(1),
            collaborators: self.collaborators(node, body),
            owner,
            namespace,
            parameters,
            results,
            returns_value,
            errors,
            limits,
            mentions,
            cases: Vec::new(),
        };
        if with_cases && (symbol.is_public || kind == SymbolKind::Constructor) {
            let is_transparent = |decorator: &Node<'f>| {
                let known =
                    ["staticmethod", "classmethod", "property", "cached_property", "cache", "lru_cache", "override"];
                self.language == Language::Java || known.contains(&Chain::of(*decorator).last_name())
            };
            let is_conditional =
                |outer: &Node<'f>| self.language == Language::Python && matches!(outer.kind(), Kind::If | Kind::Try);
            let wrapper = decorators
                .iter()
                .copied()
                .find(|decorator| !is_transparent(decorator))
                .or(yields)
                .or(node.ancestors().find(is_conditional))
                .or(node.error().map(|_| node));
            symbol.cases = self.cases(&symbol, body, wrapper);
        }
        Some(symbol)
    }

    pub(super) fn collaborators(&self, function: Node<'f>, body: Node<'f>) -> Vec<String> {
        const BUILT_IN: &str = "append extend get items keys values pop push add put size length isEmpty empty map filter \
            reduce forEach includes contains join split strip trim lower upper toString equals stream begin end push_back \
            at find format slice startswith startsWith endswith endsWith isBlank Lock Unlock RLock RUnlock Error String";
        const STANDARD: &str = "fmt errors strings strconv math sort slices maps bytes unicode utf8 re typing itertools \
            functools collections decimal dataclasses json Math Objects String Arrays List Collections Optional std";
        let is_among = |list: &str, name: &str| list.split(' ').any(|known| known == name);
        let parameters = self.parameters(function);
        let receiver = function.child(Role::Receiver).and_then(Node::first_name).map(Node::text);
        let is_local = |name: &str| {
            own_nodes(body)
                .filter(|node| node.is(Kind::Declare))
                .flat_map(Node::targets)
                .any(|target| target.text() == name)
        };
        let mut found = Vec::new();
        for call in body.subtree().filter(|node| node.is(Kind::Call) && !is_logging(*node)) {
            let chain = Chain::of(call);
            let Some(root) =
                chain.root().filter(|_| chain.links.iter().filter(|link| link.call.is_some()).count() == 1)
            else {
                continue;
            };
            let is_imported =
                self.imports.iter().any(|import| import.local == root && !is_among(STANDARD, &import.module));
            let is_collaborator = match parameters.iter().find(|parameter| parameter.name == root) {
                _ if is_among(STANDARD, root) => false,
                _ if matches!(root, "self" | "this") || Some(root) == receiver => chain.links.len() > 2,
                Some(parameter) => parameter.sort == super::Sort::Other,
                None if is_imported => {
                    !chain.last_name().starts_with(char::is_uppercase) || self.language == Language::Go
                }
                None => chain.links.len() > 1 && !is_local(root) && root.starts_with(char::is_lowercase),
            };
            if is_collaborator && !is_among(BUILT_IN, chain.last_name()) && !found.contains(&chain.dotted()) {
                found.push(chain.dotted());
            }
        }
        found
    }
}

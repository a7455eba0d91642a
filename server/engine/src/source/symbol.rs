//! Reads one function or method.

use super::heads::{classes_around, has_modifier, head, is_namespace, is_template, name_of};
use super::promises::is_promised;
use super::signature::infer_sorts;
use super::{Class, Reader, Symbol, SymbolKind, own_nodes, tokens};
use crate::Language;
use crate::contract::comments_above;
use crate::form::{Chain, Kind, Node, Role};

impl<'f> Reader<'f> {
    pub(super) fn symbol(
        &self,
        node: Node<'f>,
        classes: &[Class],
        prototypes: &[Node<'f>],
        with_cases: bool,
    ) -> Option<Symbol> {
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
        let errors = self.errors(body, &parameters, &results);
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
                || is_promised(body)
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
            exits: (returns().filter(|inner| errors.iter().all(|error| !inner.span().contains(error.span))).count()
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
}

//! HTTP routes: those of Flask, FastAPI, Express and its kin, Spring, JAX-RS, net/http, Gin, Echo and chi.

use rustc_hash::FxHashMap;
use utf_model::Span;

use super::errors::condition;
use super::heads::name_of;
use super::statuses::status;
use super::{Reader, is_credential, own_nodes};
use crate::Language;
use crate::form::{Chain, Kind, Node, Role};
use crate::words::{is_any_of, words};

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

#[derive(Debug)]
pub struct Route {
    pub method: String,
    /// As it is written, after the prefix of its class or router.
    pub path: String,
    /// The application or router that it is added to.
    pub router: String,
    /// The function in which it is added, if any.
    pub added_in: Option<String>,
    pub handler: Option<String>,
    pub line: u32,
    /// Of the handler, where that is in the file.
    pub span: Span,
    /// None if the handler is elsewhere.
    pub success: Option<u16>,
    pub failures: Vec<Status>,
    /// The keys of the object that it answers with on success.
    pub response_keys: Vec<String>,
    /// The decorator or middleware that asks for credentials.
    pub guard: Option<String>,
    /// It answers with a literal, whatever the request.
    pub is_constant: bool,
    /// Every name in its handler.
    pub mentions: Vec<String>,
}

#[derive(Debug)]
pub struct Status {
    pub code: u16,
    pub condition: Option<String>,
}

impl Route {
    pub fn title(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    pub fn checks_credentials(&self) -> bool {
        self.guard.is_some() || self.failures.iter().any(|status| matches!(status.code, 401 | 403))
    }

    /// The segments of its path, with None for each that is a parameter.
    pub fn segments(&self) -> impl Iterator<Item = Option<&str>> {
        self.path.split('/').map(|part| (!part.contains(['{', '<', ':', '*'])).then_some(part))
    }
}

/// One place that adds routes.
struct Site<'f> {
    node: Node<'f>,
    methods: Vec<String>,
    path: String,
    router: &'f str,
    handler: Option<Node<'f>>,
    /// What stands around the handler: decorators, parameters and middleware.
    around: Vec<Node<'f>>,
}

/// What a site may refer to anywhere in its file.
#[derive(Default)]
struct Wiring<'f> {
    /// The calls and decorators that add middleware.
    hooks: Vec<Node<'f>>,
    /// By name, the first of each.
    values: FxHashMap<&'f str, Node<'f>>,
    functions: FxHashMap<&'f str, Node<'f>>,
}

impl<'f> Wiring<'f> {
    fn of(root: Node<'f>) -> Self {
        const HOOKS: [&str; 4] = ["use", "before_request", "middleware", "add_middleware"];
        let mut wiring = Self::default();
        for node in root.subtree() {
            if let Some((name, value)) = node.binding() {
                wiring.values.entry(name.text()).or_insert(value);
            }
            match node.kind() {
                Kind::Call | Kind::Decorator if is_any_of(Chain::of(node).last_name(), &HOOKS) => {
                    wiring.hooks.push(node)
                }
                Kind::Function if let Some(name) = name_of(node) => {
                    _ = wiring.functions.entry(name.text()).or_insert(node)
                }
                _ => {}
            }
        }
        wiring
    }

    /// The keyword argument that a router is made with, by the end of its name.
    fn option_of(&self, router: &str, ending: &str) -> Option<Node<'f>> {
        let mut options = self.values.get(router)?.arguments().into_iter().filter_map(Node::entry);
        Some(options.find(|(key, _)| key.ends_with(ending))?.1)
    }

    fn prefix_of(&self, router: &str) -> &'f str {
        self.option_of(router, "prefix").filter(|value| value.is(Kind::Text)).map_or("", Node::unquoted)
    }
}

impl<'f> Reader<'f> {
    pub(super) fn routes(&self) -> Vec<Route> {
        let wiring = Wiring::of(self.form.root());
        let sites = self.form.root().subtree().filter_map(|node| match self.language {
            Language::Python | Language::Java if node.is(Kind::Function) => self.decorated_site(node, &wiring),
            Language::Go | Language::JavaScript | Language::TypeScript if node.is(Kind::Call) => {
                self.called_site(node, &wiring)
            }
            _ => None,
        });
        sites
            .flat_map(|site| site.methods.iter().map(|method| self.route(&site, method, &wiring)).collect::<Vec<_>>())
            .collect()
    }

    fn decorated_site(&self, function: Node<'f>, wiring: &Wiring<'f>) -> Option<Site<'f>> {
        let class = function.ancestors().find(|outer| outer.is(Kind::Class));
        let (node, chain) = function.decorators().map(|node| (node, Chain::of(node))).find(|(_, chain)| {
            let name = chain.last_name();
            match self.language {
                Language::Python => chain.links.len() == 2 && (name == "route" || is_any_of(name, &METHODS)),
                _ => name == "RequestMapping" || is_any_of(name.trim_end_matches("Mapping"), &METHODS),
            }
        })?;
        let named = std::iter::once(chain.last_name())
            .chain(node.subtree().filter(|part| matches!(part.kind(), Kind::Text | Kind::Name)).map(Node::unquoted));
        let mut methods: Vec<String> = Vec::new();
        for method in named.map(|name| name.trim_end_matches("Mapping").to_ascii_uppercase()) {
            if METHODS.contains(&method.as_str()) && !methods.contains(&method) {
                methods.push(method);
            }
        }
        let mapped = |holder: Node<'f>| {
            let is_mapping = |decorator: &Node<'f>| {
                ["Mapping", "Path"].iter().any(|end| Chain::of(*decorator).last_name().ends_with(end))
            };
            holder.decorators().filter(is_mapping).find_map(first_path).unwrap_or_default()
        };
        let router = chain.root().unwrap_or_default();
        let (prefix, path) = match self.language {
            Language::Python => {
                (wiring.prefix_of(router), first_path(node).filter(|path| path.is_empty() || path.starts_with('/'))?)
            }
            _ => (class.map(mapped).unwrap_or_default(), mapped(function)),
        };
        let joined =
            [prefix.trim_matches('/'), path.trim_start_matches('/')].into_iter().filter(|part| !part.is_empty());
        let ending = if path == "/" && !prefix.trim_matches('/').is_empty() { "/" } else { "" };
        let path = format!("/{}{ending}", joined.collect::<Vec<_>>().join("/"));
        let around = function
            .decorators()
            .chain(class.into_iter().flat_map(Node::decorators))
            .chain(function.parameters())
            .collect();
        methods.extend(methods.is_empty().then(|| "GET".to_owned()));
        Some(Site { node, methods, path, router, handler: Some(function), around })
    }

    fn called_site(&self, node: Node<'f>, wiring: &Wiring<'f>) -> Option<Site<'f>> {
        let (chain, arguments) = (Chain::of(node), node.arguments());
        let ([pattern, .., last], [.., router, _]) = (&arguments[..], &chain.links[..]) else { return None };
        let is_client = words(router.name)
            .any(|word| is_any_of(word, &["axios", "client", "request", "http", "cache", "map", "page"]));
        let (method, path) = match (chain.last_name(), pattern.unquoted()) {
            ("HandleFunc" | "Handle", pattern) => pattern.split_once(' ').unwrap_or(("GET", pattern)),
            (name, pattern) if is_any_of(name, &METHODS) && !is_client && node.is_dropped() => (name, pattern),
            _ => return None,
        };
        let is_handler = matches!(last.kind(), Kind::Function | Kind::Name | Kind::Member | Kind::Call);
        if !pattern.is(Kind::Text) || pattern.first().is_some() || !path.starts_with('/') || !is_handler {
            return None;
        }
        let innermost = std::iter::successors(Some(*last), |outer| {
            outer.arguments().last().copied().filter(|_| outer.is(Kind::Call))
        })
        .last()?;
        let named = || wiring.functions.get(innermost.final_name()?.text()).copied();
        let handler = innermost.is(Kind::Function).then_some(innermost).or_else(named);
        let wrappers = last
            .subtree_until(|inner| inner == innermost)
            .filter(|inner| inner.role() == Role::Callee && *last != innermost);
        let around = arguments[1..arguments.len() - 1].iter().copied().chain(wrappers).collect();
        Some(Site {
            node,
            methods: vec![method.to_ascii_uppercase()],
            path: path.trim().to_owned(),
            router: router.name,
            handler,
            around,
        })
    }

    /// What the router runs before a site's handler, unless it is known to let every plain request through.
    fn middleware(&self, site: &Site<'f>, wiring: &Wiring<'f>) -> Vec<Node<'f>> {
        const HARMLESS: [&str; 8] =
            ["json", "urlencoded", "static", "cors", "helmet", "morgan", "CORSMiddleware", "GZipMiddleware"];
        let applies = |hook: &Node<'f>| {
            let first = hook.arguments().first().copied();
            let prefix = first.filter(|first| first.is(Kind::Text) && first.unquoted().starts_with('/'));
            Chain::of(*hook).root() == Some(site.router)
                && (self.language == Language::Python || hook.span().start < site.node.span().start)
                && prefix.is_none_or(|prefix| site.path.starts_with(prefix.unquoted()))
                && !first.is_some_and(|first| HARMLESS.contains(&Chain::of(first).last_name()))
        };
        let whole = |hook: Node<'f>| hook.parent().filter(|_| hook.is(Kind::Decorator)).unwrap_or(hook);
        let dependencies = wiring.option_of(site.router, "dependencies");
        wiring.hooks.iter().copied().filter(applies).map(whole).chain(dependencies).collect()
    }

    fn route(&self, site: &Site<'f>, method: &str, wiring: &Wiring<'f>) -> Route {
        let middleware = self.middleware(site, wiring);
        let body = site.handler.and_then(|handler| handler.child(Role::Body));
        let nodes = || body.into_iter().flat_map(Node::subtree);
        let statuses: Vec<(Node<'f>, u16)> = site
            .around
            .iter()
            .flat_map(|node| node.subtree())
            .chain(nodes())
            .filter_map(|node| Some((node, status(node)?)))
            .collect();
        let mut failures: Vec<Status> = Vec::new();
        for (node, code) in statuses.iter().filter(|(_, code)| *code >= 400) {
            let condition = body.filter(|body| body.holds(*node)).and_then(|body| condition(*node, body));
            if !failures.iter().any(|known| known.code == *code && known.condition == condition) {
                failures.push(Status { code: *code, condition });
            }
        }
        let answers = |map: &Node<'f>| {
            let is_sent = |outer: Node<'f>| {
                outer.is(Kind::Call) && is_any_of(Chain::of(outer).last_name(), &["json", "jsonify", "send", "Encode"])
            };
            let holder =
                map.ancestors().find(|outer| !matches!(outer.kind(), Kind::Arguments | Kind::List | Kind::New));
            let statement =
                map.ancestors().find(|outer| matches!(outer.kind(), Kind::Return | Kind::Statement | Kind::Function));
            let fails =
                statement.is_some_and(|statement| statement.subtree().filter_map(status).any(|code| code >= 400));
            let is_object = map.children().any(|pair| pair.is(Kind::Pair)) && self.language != Language::Go
                || map.is(Kind::Map)
                || map.children().any(|pair| pair.is(Kind::Pair) && pair.first().is_some_and(|key| key.is(Kind::Text)));
            let is_in_list = map.parent().is_some_and(|outer| outer.is(Kind::List) && outer.text().starts_with('['));
            is_object
                && !fails
                && !is_in_list
                && holder.is_some_and(|holder| {
                    holder.is(Kind::Return) || is_sent(holder) || (is_sent(*map) || map.parent().is_some_and(is_sent))
                })
        };
        let answer = nodes()
            .filter(|node| {
                matches!(node.kind(), Kind::Map | Kind::List)
                    || (node.is(Kind::Arguments)
                        && node.parent().is_some_and(|call| call.text().starts_with("jsonify")))
            })
            .filter(answers)
            .last();
        let key =
            |member: Node<'f>| member.entry().map(|(key, _)| key).or(member.is(Kind::Name).then(|| member.text()));
        let asks_credentials = |node: &&Node<'f>| {
            let known = [
                "auth",
                "authenticate",
                "authenticated",
                "authorize",
                "authorized",
                "login",
                "secured",
                "security",
                "roles",
                "permission",
                "principal",
                "protect",
                "protected",
            ];
            let names = || node.subtree().filter(|part| part.is(Kind::Name)).map(Node::text);
            let is_dependency = !node.parent_is(Kind::Parameters)
                || ["Depends", "Security", "Principal", "Header"].iter().any(|word| node.text().contains(word));
            is_dependency
                && names().any(|name| {
                    is_credential(name)
                        || name.ends_with("current_user")
                        || words(name).any(|word| is_any_of(word, &known))
                })
        };
        let guard =
            site.around.iter().chain(&middleware).find(asks_credentials).map(|node| crate::words::excerpt(node.text()));
        let is_answering = |call: Node<'f>| {
            is_any_of(
                Chain::of(call).last_name(),
                &[
                    "json",
                    "jsonify",
                    "send",
                    "sendStatus",
                    "status",
                    "end",
                    "ok",
                    "Encode",
                    "NewEncoder",
                    "WriteHeader",
                    "Header",
                    "Set",
                ],
            )
        };
        let is_fixed = |node: Node<'f>| match node.kind() {
            Kind::If | Kind::Loop | Kind::Throw | Kind::Try | Kind::Index => false,
            Kind::Call => is_answering(node),
            _ => true,
        };
        let takes_input = matches!(self.language, Language::Python | Language::Java)
            && site.around.len() > 1 + usize::from(self.language == Language::Java) * 2
            || (self.language == Language::Java
                && site.handler.is_some_and(|handler| !handler.parameters().is_empty()))
            || (!matches!(self.language, Language::Python | Language::Java) && !site.around.is_empty());
        let redirects =
            nodes().any(|node| node.is(Kind::Name) && node.text().to_ascii_lowercase().contains("redirect"));
        let usual = body.filter(|_| !redirects).map(|_| 200);
        Route {
            method: method.to_owned(),
            path: site.path.clone(),
            router: site.router.to_owned(),
            added_in: site
                .node
                .ancestors()
                .filter(|outer| outer.is(Kind::Function) && Some(*outer) != site.handler)
                .last()
                .and_then(name_of)
                .map(|name| name.text().to_owned()),
            handler: site.handler.and_then(name_of).map(|name| name.text().to_owned()),
            line: self.line(site.node.span()),
            span: site.handler.unwrap_or(site.node).decorated().span(),
            success: statuses.iter().map(|(_, code)| *code).rfind(|code| *code < 400).or(usual),
            response_keys: answer.into_iter().flat_map(Node::children).filter_map(key).map(str::to_owned).collect(),
            is_constant: guard.is_none()
                && middleware.is_empty()
                && !takes_input
                && body.is_some_and(|body| own_nodes(body).all(is_fixed)),
            mentions: nodes().filter(|node| node.is(Kind::Name)).map(|name| name.text().to_owned()).collect(),
            failures,
            guard,
        }
    }
}

fn first_path(decorator: Node<'_>) -> Option<&str> {
    let is_other_key = |node: Node<'_>| node.entry().is_some_and(|(key, _)| !matches!(key, "value" | "path" | "rule"));
    decorator.subtree_until(is_other_key).find(|node| node.is(Kind::Text)).map(Node::unquoted)
}

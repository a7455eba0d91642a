//! What each kind of test arranges, does and expects, in any language.

use heck::{ToLowerCamelCase, ToSnakeCase};
use utf_engine::Language;
use utf_engine::source::{
    Case, Ending, ErrorKind, Purpose, Route, Sort, Symbol, SymbolKind, Value, is_credential, quoted,
};
use utf_engine::words::listed;

use super::{Body, Expect, Request, Setting, Writer};
use crate::Framework;
use crate::plan::{Action, Aim, Probe, Scenario, has_body};
use crate::syntax::literal;

/// Names that the tests' own code uses.
const TAKEN: [&str; 26] = [
    "t",
    "b",
    "got",
    "want",
    "err",
    "expected",
    "actual",
    "error",
    "hole",
    "expect",
    "test",
    "pytest",
    "asyncio",
    "benchmark",
    "budget",
    "result",
    "start",
    "errors",
    "strings",
    "reflect",
    "testing",
    "time",
    "require",
    "i",
    "target",
    "describe",
];
const KEYWORDS: [&str; 12] =
    ["class", "new", "int", "package", "default", "function", "type", "map", "range", "case", "import", "return"];

struct Steps<'a> {
    setting: Setting<'a>,
    language: Language,
    writer: &'a dyn Writer,
    body: Body,
    locals: Vec<String>,
}

pub(super) fn body(scenario: &Scenario<'_>, setting: Setting<'_>, writer: &dyn Writer) -> Body {
    let mut steps =
        Steps { setting, language: setting.target.language, writer, body: Body::default(), locals: Vec::new() };
    match scenario.action {
        Action::Call(symbol, case, aim) => steps.call(symbol, case, aim),
        Action::Request(route, probe) => steps.request(route, probe),
        Action::Journey => steps.journey(scenario),
    }
    steps.body
}

impl Steps<'_> {
    fn local(&mut self, wish: &str, symbol: &Symbol) -> String {
        let module = self.setting.module;
        let is_taken = |name: &str| {
            TAKEN.contains(&name)
                || KEYWORDS.contains(&name)
                || name == symbol.name
                || self.locals.iter().any(|local| local == name)
                || module.is_some_and(|module| module.import_of(name).is_some() || module.global(name).is_some())
        };
        let mut name = wish.to_owned();
        while is_taken(&name) {
            name.push_str(if matches!(self.language, Language::Python | Language::Cpp) { "_value" } else { "Value" });
        }
        self.locals.push(name.clone());
        name
    }

    fn class_name(&self, symbol: &Symbol) -> String {
        match self.language {
            Language::Cpp => self.setting.path_in_cpp(symbol, None),
            _ => self.setting.imported(&symbol.owner.join(".")),
        }
    }

    /// With `is_settled`, an argument that has no literal is never looked at.
    fn arguments(&mut self, symbol: &Symbol, case: &Case, is_settled: bool) -> String {
        let pairs: Vec<_> = symbol.parameters.iter().zip(&case.arguments).collect();
        let is_left_out = |index: usize| pairs[index].0.is_optional && *pairs[index].1 == pairs[index].0.default;
        let count = (0..pairs.len()).rfind(|index| !is_left_out(*index)).map_or(0, |last| last + 1);
        let (mut written, mut by_keyword) = (Vec::new(), false);
        for (index, (parameter, value)) in pairs.iter().enumerate().take(count) {
            if is_left_out(index) && self.language == Language::Python {
                by_keyword = true;
                continue;
            }
            let type_name = parameter.type_name.as_deref().map(|name| self.setting.qualified(name));
            let parameter = &utf_engine::source::Parameter { type_name: type_name.clone(), ..(*parameter).clone() };
            let known = match value {
                Some(value) => Some(literal(value, type_name.as_deref(), self.language)),
                None if is_left_out(index) && self.language.is_script() => Some("undefined".to_owned()),
                None => self.writer.unused(parameter).filter(|_| is_settled),
            };
            self.body.given.extend(
                known
                    .iter()
                    .filter(|_| value.is_some())
                    .map(|code| format!("`{}` of {}", parameter.name, quoted(code))),
            );
            let code = known.unwrap_or_else(|| {
                let name = self.local(&parameter.name, symbol);
                let type_name = type_name.as_deref().unwrap_or_default();
                self.body.hole_variable(&name, type_name, format!("a value for {}", parameter.name), self.language);
                self.body.given.push(format!("a real `{}`", parameter.name));
                let is_moved =
                    self.language == Language::Cpp && (type_name.ends_with("&&") || !type_name.contains(['&', '*']));
                if is_moved { format!("std::move({name})") } else { name }
            });
            written.push(if by_keyword || parameter.is_keyword_only {
                format!("{}={code}", parameter.name)
            } else {
                code
            });
        }
        written.join(", ")
    }

    /// Declares the object that a method is called on, and gives its name.
    fn instance(&mut self, symbol: &Symbol, is_settled: bool) -> String {
        let own = symbol.owner.last().map_or("", String::as_str);
        let wish = if matches!(self.language, Language::Python | Language::Cpp) {
            own.to_snake_case()
        } else {
            own.to_lower_camel_case()
        };
        let (name, class) = (self.local(if wish == own { "subject" } else { &wish }, symbol), self.class_name(symbol));
        let symbols = self.setting.module.iter().flat_map(|module| &module.symbols);
        let constructors: Vec<&Symbol> =
            symbols.filter(|other| other.kind == SymbolKind::Constructor && other.owner == symbol.owner).collect();
        let is_constructible =
            self.setting.module.and_then(|module| module.class_of(symbol)).is_some_and(|class| class.is_constructible);
        let usable = constructors.iter().filter(|constructor| constructor.is_public).filter_map(|constructor| {
            let case = constructor.cases.iter().find(|case| case.purpose == Purpose::Typical)?;
            let needs_nothing = constructor.parameters.iter().all(|parameter| parameter.is_optional);
            (case.ending != Ending::Unknown || needs_nothing).then_some((*constructor, case))
        });
        let arguments = match usable.min_by_key(|(constructor, _)| constructor.parameters.len()) {
            // A Go method that is settled looks at no field, so the zero value will do.
            _ if self.language == Language::Go => is_settled.then(String::new),
            _ if !is_constructible => None,
            Some((constructor, case)) => Some(self.arguments(constructor, case, is_settled)),
            None => constructors.is_empty().then(String::new),
        };
        match arguments {
            Some(arguments) => {
                let made = self.writer.construct(&class, &arguments);
                self.body.say(self.writer.declare(&name, &class, &made));
            }
            None => {
                let type_name = if self.language == Language::Go { format!("*{class}") } else { class.clone() };
                self.body.hole_variable(&name, &type_name, format!("an instance of {class}"), self.language);
            }
        }
        self.body.given.push(format!("a new `{class}`"));
        name
    }

    fn call(&mut self, symbol: &Symbol, case: &Case, aim: Aim<'_>) {
        let language = self.language;
        let is_quiet = case.ending == Ending::Succeeds
            && !symbol.returns_value
            && !symbol.errors.is_empty()
            && case.purpose != Purpose::Typical;
        let is_settled = aim == Aim::Result
            && case.condition.is_none()
            && (is_quiet || matches!(case.ending, Ending::Fails(_) | Ending::Returns(_)));
        let callee = match symbol.kind {
            SymbolKind::Method | SymbolKind::Property => {
                format!("{}.{}", self.instance(symbol, is_settled), symbol.name)
            }
            SymbolKind::Constructor => self.class_name(symbol),
            _ if language == Language::Cpp => self.setting.path_in_cpp(symbol, Some(&symbol.name)),
            _ => self.setting.imported(&symbol.title()),
        };
        let arguments = self.arguments(symbol, case, is_settled);
        let call = match symbol.kind {
            SymbolKind::Property => callee,
            SymbolKind::Constructor => self.writer.construct(&callee, &arguments),
            _ => format!("{callee}({arguments})"),
        };
        self.body.when = format!("the test calls {}", quoted(&call));
        if let Some(condition) = &case.condition {
            self.body.hole(format!("arrange that {condition}"), language);
            self.body.given.push(format!("that {condition}"));
        }
        let title = symbol.title();
        let result_type = symbol.results.first().map(|name| self.setting.qualified(name));
        let (expect, outcome) = match (aim, &case.ending) {
            (Aim::Speed(budget), ending) => {
                if *ending == Ending::Unknown {
                    self.body.hole(format!("make this a call of {title} that is safe to repeat"), language);
                }
                let outcome = budget.map(|budget| format!("a call takes less than {budget} ms"));
                (
                    Expect::Within(budget.map_or_else(
                        || self.number_hole("budget", "the most milliseconds that a call may take"),
                        |budget| budget.to_string(),
                    )),
                    outcome,
                )
            }
            (Aim::Collaborator(name), _) => {
                self.body.hole(format!("assert, after the call, what the real {name} was given or did"), language);
                (Expect::Effect, None)
            }
            (_, Ending::Fails(index)) => {
                let error = &symbol.errors[*index];
                let message = self.setting.message(error);
                if error.kind == ErrorKind::Unnamed && message.is_none() && language != Language::Go {
                    self.body.hole(format!("name the error that line {} gives", error.line), language);
                }
                let saying = message.map_or_else(String::new, |message| format!(" that says {}", quoted(&message)));
                (Expect::Error(error), Some(format!("the call gives {}{saying}", error.title())))
            }
            (_, Ending::Returns(value)) => {
                let code = literal(value, result_type.as_deref().filter(|_| *value != Value::Null), language);
                let outcome = Some(format!("the call returns {}", quoted(&code)));
                (
                    if *value == Value::Null {
                        Expect::Null
                    } else {
                        Expect::Equal(code, !matches!(value, Value::List(_)))
                    },
                    outcome,
                )
            }
            _ if is_quiet => (Expect::NoError, Some("the call ends without an error".to_owned())),
            _ => (self.unknown_result(symbol, result_type.as_deref().unwrap_or_default()), None),
        };
        self.body.outcome = outcome;
        self.writer.check(symbol, &call, expect, &mut self.body);
    }

    fn unknown_result(&mut self, symbol: &Symbol, result_type: &str) -> Expect<'static> {
        let (title, is_scalar) =
            (symbol.title(), Sort::of_type(result_type, self.language).is_scalar() && !result_type.contains('*'));
        // C++ can compare and print only what has the operators.
        if !symbol.returns_value || (self.language == Language::Cpp && !is_scalar) {
            self.body.hole(format!("assert, after the call, what {title} must have done"), self.language);
            return Expect::Effect;
        }
        let name = if self.language == Language::Go { "want" } else { "expected" };
        let type_name = if self.language == Language::Java && !is_scalar { "Object" } else { result_type };
        self.body.hole_variable(name, type_name, format!("what {title} must return"), self.language);
        Expect::Equal(name.to_owned(), is_scalar)
    }

    fn number_hole(&mut self, name: &str, need: &str) -> String {
        self.body.hole_variable(name, "int", need.to_owned(), self.language);
        name.to_owned()
    }

    fn request(&mut self, route: &Route, probe: Probe<'_>) {
        let has_parameters = route.segments().any(|segment| segment.is_none());
        let by_credentials = route.failures.first().filter(|status| {
            let condition = status.condition.as_deref().unwrap_or_default();
            status.code == 401 && route.guard.is_none() && !has_parameters && is_credential(condition)
        });
        let (status, need) = match probe {
            Probe::Success | Probe::Shape => {
                let is_complete = route.is_constant && !has_parameters;
                (
                    route.success,
                    (!is_complete).then(|| "make this a request that succeeds, with the data that it needs".to_owned()),
                )
            }
            Probe::Failure(status) if by_credentials.is_some_and(|first| std::ptr::eq(first, status)) => {
                (Some(status.code), None)
            }
            Probe::Failure(status) => {
                let condition = status.condition.clone().unwrap_or_else(|| format!("the answer is {}", status.code));
                (Some(status.code), Some(format!("make this a request for which {condition}")))
            }
            Probe::NoCredentials => (by_credentials.map(|status| status.code), None),
            Probe::WrongCredentials | Probe::Malformed => (None, None),
        };
        need.into_iter().for_each(|need| self.body.hole(need, self.language));
        let keys = if matches!(probe, Probe::Success | Probe::Shape) { &route.response_keys[..] } else { &[] };
        if matches!(probe, Probe::Shape) && keys.is_empty() {
            self.body.hole("assert the fields of the response".to_owned(), self.language);
        }
        let request = Request {
            route,
            path: route.segments().map(|segment| segment.unwrap_or("1")).collect::<Vec<_>>().join("/"),
            body: has_body(route).then_some(if matches!(probe, Probe::Malformed) { "{not json" } else { "{}" }),
            authorization: matches!(probe, Probe::WrongCredentials).then_some("Bearer not-the-right-one"),
            status: status.map_or_else(
                || self.number_hole("expected", "the status that this request must get"),
                |code| code.to_string(),
            ),
            keys,
        };
        self.body.given.push(match probe {
            Probe::NoCredentials => "the service and a client with no credentials".to_owned(),
            Probe::WrongCredentials => "the service and a client with a wrong token".to_owned(),
            Probe::Malformed => "the service and a body that is not JSON".to_owned(),
            _ => "the service and a client of it".to_owned(),
        });
        self.body.when = format!("the test sends {}", quoted(&format!("{} {}", route.method, request.path)));
        let fields = if keys.is_empty() {
            String::new()
        } else {
            format!(" and the body has {}", listed(keys.iter().map(|key| quoted(key)), "and"))
        };
        self.body.outcome = status.map(|code| format!("the status is {code}{fields}"));
        self.writer.request(&request, &mut self.body);
    }

    fn journey(&mut self, scenario: &Scenario<'_>) {
        const LONGEST: usize = 240;
        let wording: String =
            scenario.requirements.iter().flat_map(|requirement| requirement.text.chars()).take(LONGEST).collect();
        self.body.given.push("the whole system, in the state that the requirement starts from".to_owned());
        self.body.when = format!("a user takes the steps that {} describes", scenario.subject);
        self.body
            .hole(format!("take the steps of {}, and assert its outcome: {wording}", scenario.subject), self.language);
        if self.setting.target.framework == Framework::Playwright {
            (self.body.is_async, self.body.fixture) = (true, Some("{ page }"));
            self.body.say("await page.goto(\"/\");\nawait expect(page.getByRole(\"main\")).toContainText(expected);");
            self.body.hole_variable("expected", "", "what the user must see at the end".to_owned(), self.language);
        }
    }
}

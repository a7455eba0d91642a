//! Chooses what to test.

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::Requirement;
use utf_engine::source::{Case, Ending, Module, Purpose, Route, Status, Symbol, SymbolKind, Value, is_credential};
use utf_engine::words::words;

use crate::link::{Linker, Topic, budget};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TestType {
    #[default]
    Unit,
    Integration,
    Api,
    E2e,
    Security,
    Performance,
    Contract,
}

impl TestType {
    pub const ALL: [Self; 7] =
        [Self::Unit, Self::Integration, Self::Api, Self::E2e, Self::Security, Self::Performance, Self::Contract];

    pub fn name(self) -> &'static str {
        ["unit", "integration", "api", "e2e", "security", "performance", "contract"][self as usize]
    }
}

/// The most tests of each kind for one function or route.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Counts {
    /// The most tests to generate for one function or route: its main path, then each other constant that it returns.
    pub happy_path: usize,
    /// The same for its errors, which get one each.
    pub negative: usize,
    /// The same for its limits, which get two each.
    pub boundary: usize,
    /// The same for an argument that is empty or zero.
    pub edge_case: usize,
}

impl Default for Counts {
    fn default() -> Self {
        Self { happy_path: 5, negative: 50, boundary: 20, edge_case: 1 }
    }
}

pub struct Plan<'a> {
    pub(crate) scenarios: Vec<Scenario<'a>>,
    /// What was left out, and why.
    pub gaps: Vec<String>,
}

pub(crate) struct Scenario<'a> {
    pub action: Action<'a>,
    /// What it is about, and what it shows of that.
    pub subject: String,
    pub claim: String,
    pub requirements: Vec<&'a Requirement>,
}

#[derive(Clone, Copy)]
pub(crate) enum Action<'a> {
    Call(&'a Symbol, &'a Case, Aim<'a>),
    Request(&'a Route, Probe<'a>),
    Journey,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aim<'a> {
    Result,
    Collaborator(&'a str),
    /// With the budget in milliseconds, if a requirement gives one.
    Speed(Option<u64>),
}

#[derive(Clone, Copy)]
pub(crate) enum Probe<'a> {
    Success,
    Shape,
    Failure(&'a Status),
    NoCredentials,
    WrongCredentials,
    Malformed,
}

struct Planner<'a> {
    module: Option<&'a Module>,
    linker: &'a Linker<'a>,
    /// The names that symbols of several owners have.
    shared_names: FxHashSet<&'a str>,
    counts: &'a Counts,
    plan: Plan<'a>,
}

pub fn plan<'a>(
    test_type: TestType,
    module: Option<&'a Module>,
    linker: &'a Linker<'a>,
    counts: &'a Counts,
) -> Plan<'a> {
    let plan = Plan { scenarios: Vec::new(), gaps: Vec::new() };
    let mut owners = FxHashMap::default();
    let symbols = module.iter().flat_map(|module| &module.symbols);
    let shared = symbols.filter(|symbol| *owners.entry(&symbol.name).or_insert(&symbol.owner) != &symbol.owner);
    let shared_names = shared.map(|symbol| symbol.name.as_str()).collect();
    let mut planner = Planner { module, linker, shared_names, counts, plan };
    if module.is_none() || test_type == TestType::E2e {
        planner.journeys();
    } else {
        planner.of_type(test_type);
    }
    if planner.plan.is_empty() && test_type != TestType::Unit {
        planner.plan.gaps.clear();
        planner.of_type(TestType::Unit);
        let name = test_type.name();
        let gap = format!("Nothing in the source calls for {name} tests, so these test its public interface directly.");
        planner.plan.gaps.extend((!planner.plan.is_empty()).then_some(gap));
    }
    planner.plan
}

impl Plan<'_> {
    pub fn is_empty(&self) -> bool {
        self.scenarios.is_empty()
    }

    /// Keeps the scenarios of the functions and routes whose span is wanted, and those that have no code.
    pub fn keep_to(&mut self, is_wanted: impl Fn(std::ops::Range<usize>) -> bool) {
        self.scenarios.retain(|scenario| match scenario.action {
            Action::Call(symbol, ..) => is_wanted(symbol.span.range()),
            Action::Request(route, _) => is_wanted(route.span.range()),
            Action::Journey => true,
        });
    }
}

impl<'a> Planner<'a> {
    fn of_type(&mut self, test_type: TestType) {
        let Some(module) = self.module else { return };
        let is_handler = |symbol: &Symbol| {
            module.routes.iter().any(|route| route.span == symbol.span || route.added_in.as_ref() == Some(&symbol.name))
        };
        for symbol in module.symbols.iter().filter(|symbol| symbol.is_public && !is_handler(symbol)) {
            let is_abstract = symbol.kind == SymbolKind::Constructor
                && module.class_of(symbol).is_none_or(|class| !class.is_constructible);
            if symbol.is_generic {
                self.plan
                    .gaps
                    .push(format!("{} is generic, and its type arguments are yours to choose.", symbol.title()));
            } else if !is_abstract {
                self.symbol(symbol, test_type);
            }
        }
        module.routes.iter().for_each(|route| self.route(route, test_type));
    }

    fn symbol(&mut self, symbol: &'a Symbol, test_type: TestType) {
        let cases = |is_wanted: fn(Purpose) -> bool| symbol.cases.iter().filter(move |case| is_wanted(case.purpose));
        let typical =
            cases(|purpose| purpose == Purpose::Typical).next().filter(|_| symbol.kind != SymbolKind::Constructor);
        let errors = cases(|purpose| purpose == Purpose::Error);
        let mut chosen: Vec<&'a Case> = Vec::new();
        match test_type {
            TestType::Unit => {
                let happy = typical.into_iter().chain(cases(|purpose| purpose == Purpose::Alternative));
                let is_guarded =
                    |case: &&Case| symbol.kind != SymbolKind::Constructor || matches!(case.ending, Ending::Fails(_));
                let mut edges: Vec<&Case> =
                    cases(|purpose| matches!(purpose, Purpose::Edge(_))).filter(is_guarded).collect();
                edges.sort_by_key(|case| !matches!(case.ending, Ending::Fails(_) | Ending::Returns(_)));
                let groups = [
                    (happy.collect(), self.counts.happy_path, "happy_path"),
                    (errors.collect(), self.counts.negative, "negative"),
                    (
                        cases(|purpose| matches!(purpose, Purpose::Boundary(_))).collect(),
                        self.counts.boundary,
                        "boundary",
                    ),
                    (edges, self.counts.edge_case, "edge_case"),
                ];
                for (group, most, key) in groups {
                    let mut taken = 0;
                    for case in group {
                        let is_same = |known: &&Case| {
                            known.arguments == case.arguments && known.condition.is_none() && case.condition.is_none()
                        };
                        if !chosen.iter().any(is_same) {
                            taken += 1;
                            chosen.extend((taken <= most).then_some(case));
                        }
                    }
                    if taken > most && matches!(key, "negative" | "boundary") {
                        self.plan.gaps.push(format!(
                            "{}: scenario_counts.{key} leaves out {} of {taken}.",
                            symbol.title(),
                            taken - most
                        ));
                    }
                }
            }
            TestType::Integration if !symbol.collaborators.is_empty() => {
                for (case, collaborator) in
                    typical.into_iter().flat_map(|case| symbol.collaborators.iter().map(move |name| (case, name)))
                {
                    self.call(symbol, case, Aim::Collaborator(collaborator));
                }
                chosen.extend(errors.filter(|case| case.condition.is_some()).take(self.counts.negative));
            }
            TestType::Security => chosen.extend(symbol.cases.iter().filter(|case| match case.purpose {
                Purpose::Edge(index) => is_credential(&symbol.parameters[index].name),
                purpose => matches!(purpose, Purpose::WrongCredential(_) | Purpose::Malformed(_)),
            })),
            TestType::Performance => typical.into_iter().for_each(|case| self.call(symbol, case, Aim::Speed(None))),
            _ => {}
        }
        chosen.into_iter().for_each(|case| self.call(symbol, case, Aim::Result));
    }

    fn call(&mut self, symbol: &'a Symbol, case: &'a Case, mut aim: Aim<'a>) {
        let claim = claim(symbol, case, aim);
        let owner = symbol.owner.last().map_or("", String::as_str);
        let has_namesake = self.shared_names.contains(symbol.name.as_str());
        let name = match symbol.kind {
            SymbolKind::Constructor => format!("create {owner}"),
            // `add` alone may be any class's.
            _ if has_namesake || (!self.linker.are_given && words(&symbol.name).count() == 1) => {
                format!("{} {owner}", symbol.name)
            }
            _ => symbol.name.clone(),
        };
        let requirements = self.linker.link(&Topic {
            name: &name,
            documentation: &symbol.documentation,
            detail: &claim,
            is_speed: matches!(aim, Aim::Speed(_)),
        });
        if let Aim::Speed(limit) = &mut aim {
            *limit = requirements.iter().copied().find_map(budget);
        }
        self.plan.scenarios.push(Scenario {
            action: Action::Call(symbol, case, aim),
            subject: symbol.title(),
            claim,
            requirements,
        });
    }

    fn route(&mut self, route: &'a Route, test_type: TestType) {
        let failures = route.failures.iter().map(Probe::Failure).take(self.counts.negative);
        let success = |probe| Some(probe).filter(|_| self.counts.happy_path > 0).into_iter();
        let probes: Vec<Probe<'a>> = match test_type {
            TestType::Unit | TestType::Api | TestType::Integration => success(Probe::Success).chain(failures).collect(),
            TestType::Contract => success(Probe::Shape).chain(failures).collect(),
            TestType::Security => {
                let is_guarded = route.checks_credentials();
                if !is_guarded {
                    self.plan.gaps.push(format!("{} shows no check of credentials in this file.", route.title()));
                }
                let credentials = [Probe::NoCredentials, Probe::WrongCredentials].into_iter().filter(|_| is_guarded);
                credentials.chain(has_body(route).then_some(Probe::Malformed)).collect()
            }
            TestType::E2e | TestType::Performance => Vec::new(),
        };
        let handler = self.module.and_then(|module| module.symbols.iter().find(|symbol| symbol.span == route.span));
        for probe in probes {
            let claim = match probe {
                Probe::Success => route.success.map_or_else(|| "succeeds".to_owned(), |code| format!("answers {code}")),
                Probe::Shape => "keeps the shape of its response".to_owned(),
                Probe::Failure(status) => format!("answers {}", status.code),
                Probe::NoCredentials => "refuses a request without credentials".to_owned(),
                Probe::WrongCredentials => "refuses wrong credentials".to_owned(),
                Probe::Malformed => "refuses a malformed body".to_owned(),
            };
            let path = route.segments().flatten().collect::<Vec<_>>().join(" ");
            // `/login` says what is done, and `/users` only to what.
            let name = if path.trim_end().ends_with('s') { format!("{} {path}", route.method) } else { path };
            let requirements = self.linker.link(&Topic {
                name: &name,
                documentation: handler.map_or("", |symbol| &symbol.documentation),
                detail: &claim,
                is_speed: false,
            });
            self.plan.scenarios.push(Scenario {
                action: Action::Request(route, probe),
                subject: route.title(),
                claim,
                requirements,
            });
        }
    }

    fn journeys(&mut self) {
        for requirement in self.linker.requirements {
            let wording = requirement.text.trim_start_matches(&requirement.id).trim_matches([' ', ':', '-', '.']);
            let (subject, claim) = (requirement.id.clone(), utf_engine::words::excerpt(wording));
            self.plan.scenarios.push(Scenario {
                action: Action::Journey,
                subject,
                claim,
                requirements: vec![requirement],
            });
        }
    }
}

pub(crate) fn has_body(route: &Route) -> bool {
    matches!(route.method.as_str(), "POST" | "PUT" | "PATCH")
}

fn claim(symbol: &Symbol, case: &Case, aim: Aim<'_>) -> String {
    let name = |index: usize| &symbol.parameters[index].name;
    let value = |index: usize| case.arguments[index].as_ref().map(in_words).unwrap_or_default();
    let verb = match &case.ending {
        Ending::Fails(_) => "rejects",
        Ending::Unknown => "handles",
        _ => "accepts",
    };
    match (aim, case.purpose, &case.ending) {
        (Aim::Collaborator(collaborator), ..) => {
            format!(
                "works with {}",
                collaborator.rmatch_indices('.').nth(1).map_or(collaborator, |(dot, _)| &collaborator[dot + 1..])
            )
        }
        (Aim::Speed(_), ..) => "stays within its time budget".to_owned(),
        (_, Purpose::Error, Ending::Fails(index)) => match &symbol.errors[*index] {
            error if let Some(message) = &error.message => format!("fails with {message}"),
            error => format!("fails with {}", error.title()),
        },
        (_, Purpose::Typical | Purpose::Alternative, Ending::Returns(result)) => {
            format!("returns {}", in_words(result))
        }
        (_, Purpose::Boundary(limit), _) => {
            let index = symbol.limits[limit].parameter;
            match (&case.arguments[index], symbol.limits[limit].of_length) {
                (Some(Value::Text(text)), true) => format!("{verb} {} of length {}", name(index), text.len()),
                (Some(Value::List(items)), true) => format!("{verb} {} of length {}", name(index), items.len()),
                _ => format!("{verb} {} of {}", name(index), value(index)),
            }
        }
        (_, Purpose::Edge(index), _) if value(index) == "0" => format!("{verb} {} of 0", name(index)),
        (_, Purpose::Edge(index), _) => format!("{verb} empty {}", name(index)),
        (_, Purpose::WrongCredential(index), _) => format!("handles a wrong {}", name(index)),
        (_, Purpose::Malformed(index), _) => format!("handles malformed {}", name(index)),
        _ => "on its main path".to_owned(),
    }
}

/// In words that survive in an identifier.
fn in_words(value: &Value) -> String {
    match value {
        Value::Null | Value::Missing => "nothing".to_owned(),
        Value::Bool(truth) => truth.to_string(),
        Value::Int(_) | Value::Float(_) => {
            value.number().unwrap_or_default().to_string().replace('-', "minus ").replace('.', " point ")
        }
        Value::Text(text) if text.is_empty() => "empty text".to_owned(),
        Value::Text(text) => utf_engine::words::excerpt(text),
        Value::List(items) => format!("a list of {}", items.len()),
    }
}

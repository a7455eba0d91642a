//! `suggest_test_types`: decides from what the code declares and imports, and from the requirements' words.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::source::{Module, Route, is_credential, tokens};
use utf_engine::words::{counted, is_any_of, words};
use utf_scaffold::TestType;

use super::filled;
use super::sources::SourceFile;
use crate::detect::detect;
use crate::style::{STRONG, printable};
use crate::{Context, Effect, Operation, Outcome};

/// How many of one kind of evidence are named.
const SHOWN: usize = 3;

/// Words in the names of imported modules.
const IMPORTS: [(TestType, &str); 4] = [
    (
        TestType::Integration,
        "sqlalchemy sqlite3 psycopg psycopg2 pymongo redis boto3 requests httpx kafka pika celery pg mysql2 mongoose mongodb prisma knex typeorm axios sql jdbc persistence hibernate gorm pgx grpc curl pqxx",
    ),
    (
        TestType::Security,
        "jwt jsonwebtoken jose bcrypt argon2 hmac hashlib secrets cryptography crypto passport oauth oauth2 security openssl subprocess child_process exec pickle",
    ),
    (TestType::Performance, "threading multiprocessing concurrent worker_threads sync thread mutex cachetools numpy"),
    (TestType::E2e, "react vue svelte angular next streamlit thymeleaf"),
];
const WORDING: [(TestType, &str); 6] = [
    (TestType::Integration, "database queue integration integrates stored persisted webhook"),
    (TestType::Api, "api endpoint endpoints http rest graphql"),
    (TestType::E2e, "user users customer shopper page screen journey workflow browser checkout"),
    (
        TestType::Security,
        "authenticated authentication authorized authorised unauthorized permission password token login encrypted injection",
    ),
    (TestType::Performance, "latency throughput ms milliseconds seconds concurrent performance"),
    (TestType::Contract, "schema consumer consumers compatible openapi"),
];

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Suggest {
    pub source_code: Option<String>,
    pub file_path: Option<PathBuf>,
    pub requirements_text: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Suggestions {
    pub recommended_types: Vec<Suggestion>,
    pub high_priority_types: Vec<&'static str>,
    pub risk_flags: Vec<String>,
    pub detected_language: &'static str,
    pub detected_framework: &'static str,
    pub detection_confidence: f64,
    pub total_types_recommended: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Suggestion {
    pub test_type: &'static str,
    /// high from a score of 4, medium from 2, else low.
    pub priority: &'static str,
    pub score: usize,
    pub description: &'static str,
    pub rationale: Vec<String>,
}

/// Each piece with its weight.
#[derive(Default)]
struct Evidence(Vec<(TestType, usize, String)>);

impl Evidence {
    fn add(&mut self, test_type: TestType, weight: usize, lead: &str, found: impl IntoIterator<Item = String>) {
        self.0.extend(some_of(lead, found).map(|text| (test_type, weight, text)));
    }

    fn read(&mut self, module: &Module) {
        let public = || module.symbols.iter().filter(|symbol| symbol.is_public);
        let routes = || module.routes.iter();
        self.add(TestType::Unit, 5, "public functions", public().map(|symbol| symbol.title()));
        self.add(
            TestType::Unit,
            1,
            "error paths",
            public().flat_map(|symbol| &symbol.errors).map(|error| format!("{} on line {}", error.title(), error.line)),
        );
        self.add(
            TestType::Unit,
            1,
            "limits",
            public().flat_map(|symbol| &symbol.limits).map(|limit| format!("`{}`", limit.text)),
        );
        self.add(
            TestType::Integration,
            3,
            "calls to collaborators",
            public().flat_map(|symbol| symbol.collaborators.clone()),
        );
        self.add(TestType::Api, 5, "routes", routes().map(|route| route.title()));
        self.add(TestType::Contract, 2, "routes that other programs call", routes().map(|route| route.title()));
        self.add(TestType::Contract, 2, "response fields", routes().flat_map(|route| route.response_keys.clone()));
        self.add(
            TestType::Security,
            4,
            "routes that check credentials",
            routes().filter(|route| route.checks_credentials()).map(|route| route.title()),
        );
        self.add(
            TestType::Security,
            2,
            "routes that take input",
            routes().filter(|route| route.method != "GET").map(|route| route.title()),
        );
        let credentials = public().flat_map(|symbol| {
            symbol
                .parameters
                .iter()
                .filter(|parameter| is_credential(&parameter.name))
                .map(|parameter| format!("{} of {}", parameter.name, symbol.title()))
        });
        self.add(TestType::Security, 4, "credentials as arguments", credentials);
        for (test_type, names) in IMPORTS {
            let is_telling = |module: &&String| tokens(module).any(|word| names.split(' ').any(|name| name == word));
            self.add(
                test_type,
                2,
                "imports",
                module.imports.iter().map(|import| &import.module).filter(is_telling).cloned(),
            );
        }
    }
}

fn some_of(lead: &str, found: impl IntoIterator<Item = String>) -> Option<String> {
    let mut seen = rustc_hash::FxHashSet::default();
    let found: Vec<String> = found.into_iter().filter(|item| seen.insert(item.clone())).collect();
    let more =
        if found.len() > SHOWN { format!(" and {}", counted(found.len() - SHOWN, "other")) } else { String::new() };
    (!found.is_empty()).then(|| format!("{lead}: {}{more}", found[..found.len().min(SHOWN)].join(", ")))
}

fn risks(module: &Module) -> Vec<String> {
    const DANGEROUS: [&str; 7] = ["eval", "exec", "execSync", "system", "popen", "Popen", "pickle"];
    let is_open = |route: &&Route| route.method != "GET" && !route.checks_credentials();
    let dangers = module.symbols.iter().flat_map(|symbol| {
        symbol
            .mentions
            .iter()
            .filter(|name| DANGEROUS.contains(&name.as_str()))
            .map(|name| format!("{name} in {}", symbol.title()))
    });
    let open = some_of(
        "routes that change data, with no check of credentials in this file",
        module.routes.iter().filter(is_open).map(|route| route.title()),
    );
    open.into_iter().chain(some_of("names that often run commands or code", dangers)).collect()
}

fn description(test_type: TestType) -> &'static str {
    match test_type {
        TestType::Unit => "Each function alone: its main path, errors and boundaries",
        TestType::Integration => "The code with its real collaborators",
        TestType::Api => "Each route's statuses",
        TestType::E2e => "A user's journey through the whole system",
        TestType::Security => "Missing or wrong credentials, and malformed input",
        TestType::Performance => "The time that a call takes, against a budget",
        TestType::Contract => "The shape of the responses that other programs rely on",
    }
}

impl Operation for Suggest {
    type Output = Suggestions;

    const EFFECT: Effect = Effect::Read;

    fn paths(&self) -> &[PathBuf] {
        self.file_path.as_slice()
    }

    fn run(self, context: &Context<'_>) -> Result<Suggestions> {
        let project = context.open_project()?;
        let source = match (filled(&self.source_code), &self.file_path) {
            (Some(text), path) => Some(SourceFile::given(context, &project, text, path.as_deref(), None)?),
            (None, Some(path)) => Some(SourceFile::read(&project, &project.name_of(&context.existing(path)?))?),
            (None, None) if filled(&self.requirements_text).is_some() => None,
            (None, None) => bail!("give source_code, file_path or requirements_text"),
        };
        let module = source.as_ref().map(|source| source.module(&project, false)).transpose()?;
        let mut evidence = Evidence::default();
        module.iter().for_each(|module| evidence.read(module));
        let wording = filled(&self.requirements_text).unwrap_or_default();
        for (test_type, known) in WORDING {
            let known: Vec<&str> = known.split(' ').collect();
            let said = words(wording).map(|word| word.trim_start_matches(|digit: char| digit.is_ascii_digit()));
            let said: std::collections::BTreeSet<String> =
                said.filter(|word| is_any_of(word, &known)).map(str::to_lowercase).collect();
            evidence.add(test_type, (2 * said.len()).min(4), "the requirements say", said);
        }
        let ids = project.settings.compiled.options.requirement_pattern.find(wording);
        evidence.add(TestType::E2e, 1, "requirements to follow", ids.into_iter().map(str::to_owned));

        let suggestion = |test_type: TestType| {
            let own = || evidence.0.iter().filter(|(other, ..)| *other == test_type);
            let score: usize = own().map(|(_, weight, _)| weight).sum();
            let priority = if score >= 4 {
                "high"
            } else if score >= 2 {
                "medium"
            } else {
                "low"
            };
            let rationale = own().map(|(.., text)| text.clone()).collect();
            (score > 0).then(|| Suggestion {
                test_type: test_type.name(),
                priority,
                score,
                description: description(test_type),
                rationale,
            })
        };
        let mut recommended: Vec<Suggestion> = TestType::ALL.into_iter().filter_map(suggestion).collect();
        recommended.sort_by_key(|suggestion| std::cmp::Reverse(suggestion.score));
        let name = source.as_ref().filter(|source| source.is_named).map(|source| source.name.as_str());
        let detection = detect(&project, source.as_ref().map_or("", |source| &source.text), name);
        Ok(Suggestions {
            high_priority_types: recommended
                .iter()
                .filter(|one| one.priority == "high")
                .map(|one| one.test_type)
                .collect(),
            total_types_recommended: recommended.len(),
            recommended_types: recommended,
            risk_flags: module.as_ref().map(risks).unwrap_or_default(),
            detected_language: detection.language,
            detected_framework: detection.framework,
            detection_confidence: detection.confidence,
        })
    }
}

impl Outcome for Suggestions {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        for Suggestion { test_type, priority, description, rationale, .. } in &self.recommended_types {
            writeln!(out, "{STRONG}{test_type}{STRONG:#} ({priority}): {description}")?;
            rationale.iter().try_for_each(|reason| writeln!(out, "  {}", printable(reason)))?;
        }
        if self.recommended_types.is_empty() {
            writeln!(out, "Nothing here calls for a test.")?;
        }
        self.risk_flags.iter().try_for_each(|risk| writeln!(out, "risk: {}", printable(risk)))
    }
}

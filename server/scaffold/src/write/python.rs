//! pytest.

use std::collections::{BTreeMap, BTreeSet};

use utf_engine::Import;
use utf_engine::source::{ErrorKind, Module, Parameter, Symbol};

use super::{Body, Expect, NEEDS_SERVICE, Request, Setting, Used, Writer, paragraphs, sorted_lines};
use crate::syntax::hole;

/// Names that a test file binds itself.
pub(super) const OWN_NAMES: [&str; 6] = ["pytest", "asyncio", "client", "response", "benchmark", "expected"];

pub(super) struct Python<'a>(pub Setting<'a>);

impl Python<'_> {
    fn is_fastapi(&self) -> bool {
        self.0.module.is_some_and(|module| module.imports.iter().any(|import| import.module.starts_with("fastapi")))
    }

    /// The body of the `client` fixture, if the module shows how to make the application.
    fn client(&self) -> Option<String> {
        let module = self.0.module?;
        let route =
            module.routes.first().filter(|first| module.routes.iter().all(|route| route.router == first.router))?;
        let name = &route.router;
        let (set_up, application) =
            match (&route.added_in, module.global(name).and_then(|global| global.made_by.as_deref())) {
                (_, Some("Flask" | "FastAPI")) => (String::new(), name.clone()),
                (_, Some("Blueprint")) => (
                    format!("service = Flask(__name__)\n    service.register_blueprint({name})\n    "),
                    "service".to_owned(),
                ),
                (_, Some("APIRouter")) => {
                    (format!("service = FastAPI()\n    service.include_router({name})\n    "), "service".to_owned())
                }
                (Some(factory), _) => {
                    let symbol =
                        module.symbols.iter().find(|symbol| symbol.name == *factory && symbol.owner.is_empty())?;
                    let makes_application = symbol.returns_value
                        && symbol.mentions.iter().any(|name| matches!(name.as_str(), "Flask" | "FastAPI"));
                    (makes_application && symbol.parameters.iter().all(|parameter| parameter.is_optional))
                        .then(|| (String::new(), format!("{factory}()")))?
                }
                _ => return None,
            };
        Some(match self.is_fastapi() {
            true => format!("{set_up}return TestClient({application})"),
            false => format!("{set_up}return {application}.test_client()"),
        })
    }

    fn absolute(&self, module: &str) -> String {
        let name = module.trim_start_matches('.');
        let Some(levels) = (module.len() - name.len()).checked_sub(1) else { return module.to_owned() };
        let mut parts: Vec<&str> = self.0.target.package.as_deref().unwrap_or_default().split('.').collect();
        parts.truncate(parts.len().saturating_sub(levels));
        parts.into_iter().chain([name]).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".")
    }

    /// The imports of other packages, and of the module's own, that `used` needs.
    fn imports(&self, module: &Module, used: &Used) -> (Vec<String>, Vec<String>) {
        let own = &self.0.target.module;
        let (mut plain, mut by_module) = (Vec::new(), BTreeMap::<String, BTreeSet<String>>::new());
        for name in used
            .names()
            .into_iter()
            .filter(|name| used.has(name) && !used.has(&format!("{name} = ")) && !used.has(&format!("{name}=")))
        {
            let import = module.imports.iter().find(|import| import.local.split('.').next() == Some(name));
            let alias = |original: &str| {
                if original == name || original.starts_with(&format!("{name}.")) {
                    original.to_owned()
                } else {
                    format!("{original} as {name}")
                }
            };
            let (source, imported) = match import {
                _ if OWN_NAMES.contains(&name) => continue,
                _ if let Some(original) = self.0.behind_alias(name) => (own.clone(), alias(&original)),
                _ if module.global(name).is_some() => (own.clone(), name.to_owned()),
                Some(Import { module, name: Some(original), .. }) => (self.absolute(module), alias(original)),
                Some(import) => {
                    plain.push(format!("import {}", alias(&import.module)));
                    continue;
                }
                None => continue,
            };
            by_module.entry(source).or_default().insert(imported);
        }
        let mut local = Vec::new();
        for (source, names) in by_module {
            let names: Vec<String> = names.into_iter().collect();
            let mut line = format!("from {source} import {}", names.join(", "));
            if line.len() > 88 {
                line = format!("from {source} import (\n    {},\n)", names.join(",\n    "));
            }
            if source.split('.').next() == own.split('.').next() { &mut local } else { &mut plain }.push(line);
        }
        (plain, local)
    }
}

impl Writer for Python<'_> {
    fn indentation(&self) -> (usize, &'static str) {
        (0, "    ")
    }

    fn unused(&self, _: &Parameter) -> Option<String> {
        Some("None".to_owned())
    }

    fn construct(&self, class: &str, arguments: &str) -> String {
        format!("{class}({arguments})")
    }

    fn declare(&self, name: &str, _: &str, value: &str) -> String {
        format!("{name} = {value}")
    }

    fn check(&self, symbol: &Symbol, call: &str, expect: Expect<'_>, body: &mut Body) {
        let call = if symbol.is_async { format!("asyncio.run({call})") } else { call.to_owned() };
        let code = match expect {
            Expect::Equal(truth, _) if matches!(truth.as_str(), "True" | "False") => {
                format!("assert {call} is {truth}")
            }
            Expect::Equal(expected, _) => format!("assert {call} == {expected}"),
            Expect::NoError if symbol.name == "__init__" => {
                format!("assert isinstance({call}, {})", self.0.imported(&symbol.title()))
            }
            Expect::Null | Expect::NoError => format!("assert {call} is None"),
            Expect::Error(error) => {
                let kind = if let ErrorKind::Type(name) = &error.kind { name } else { "Exception" };
                let escaped = |letter: char| {
                    if r".^$*+?{}[]|()".contains(letter) { format!("\\{letter}") } else { letter.to_string() }
                };
                let pattern = self.0.message(error).map(|message| message.chars().map(escaped).collect::<String>());
                let matching =
                    pattern.map_or_else(String::new, |pattern| format!(", match={}", self.0.string(&pattern)));
                format!("with pytest.raises({kind}{matching}):\n    {call}")
            }
            Expect::Effect => call,
            Expect::Within(budget) => {
                body.fixture = Some("benchmark");
                format!("benchmark(lambda: {call})\nassert benchmark.stats.stats.mean * 1000 < {budget}")
            }
        };
        body.say(code);
    }

    fn request(&self, request: &Request<'_>, body: &mut Body) {
        body.fixture = Some("client");
        body.needs.extend(self.client().is_none().then(|| NEEDS_SERVICE.to_owned()));
        let mut arguments = vec![self.0.string(&request.path)];
        let mut headers: Vec<String> =
            request.authorization.iter().map(|value| format!("\"Authorization\": \"{value}\"")).collect();
        match request.body {
            Some("{}") => arguments.push("json={}".to_owned()),
            Some(raw) => {
                arguments.push(format!("{}=\"{raw}\"", if self.is_fastapi() { "content" } else { "data" }));
                headers.push("\"Content-Type\": \"application/json\"".to_owned());
            }
            None => {}
        }
        arguments.extend((!headers.is_empty()).then(|| format!("headers={{{}}}", headers.join(", "))));
        body.say(format!("response = client.{}({})", request.route.method.to_lowercase(), arguments.join(", ")));
        body.say(format!("assert response.status_code == {}", request.status));
        if !request.keys.is_empty() {
            let keys: Vec<String> = request.keys.iter().map(|key| self.0.string(key)).collect();
            let json = if self.is_fastapi() { "json" } else { "get_json" };
            body.say(format!("assert response.{json}().keys() >= {{{}}}", keys.join(", ")));
        }
    }

    fn frame(&self, name: &str, body: &Body) -> (String, &'static str) {
        (format!("def {name}({}):", body.fixture.unwrap_or_default()), "")
    }

    fn file(&self, tests: &str, used: &Used) -> String {
        let fixture = used.has("response = client.").then(|| {
            let code = self
                .client()
                .unwrap_or_else(|| hole("return a test client of the application", self.0.target.language));
            format!("@pytest.fixture\ndef client():\n    {code}")
        });
        let used = used.and_by(fixture.as_deref().unwrap_or_default());
        let (mut others, local) = self.0.module.map(|module| self.imports(module, &used)).unwrap_or_default();
        for (name, line) in [
            ("Flask", "from flask import Flask"),
            ("FastAPI", "from fastapi import FastAPI"),
            ("TestClient", "from fastapi.testclient import TestClient"),
        ] {
            let is_imported = self.0.module.is_some_and(|module| module.import_of(name).is_some());
            others.extend((used.has(name) && !is_imported).then(|| line.to_owned()));
        }
        let first = |name: &str| if used.has(&format!("{name}.")) { format!("import {name}\n") } else { String::new() };
        let imports =
            paragraphs([first("asyncio"), first("pytest") + &sorted_lines(others), sorted_lines(local)], "\n\n");
        paragraphs([&imports, fixture.as_deref().unwrap_or_default(), tests], "\n\n\n")
    }
}

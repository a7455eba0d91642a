//! Jest, Vitest and Playwright, in JavaScript or TypeScript.

use utf_engine::Language;
use utf_engine::source::{ErrorKind, Parameter, Symbol};

use super::{Body, Expect, NEEDS_SERVICE, Request, Setting, Used, Writer, paragraphs};
use crate::Framework;
use crate::syntax::{hole, hole_helper};

/// Names that a test file binds or needs itself.
pub(super) const OWN_NAMES: [&str; 9] =
    ["test", "expect", "describe", "hole", "send", "fetch", "expected", "start", "performance"];

pub(super) struct Script<'a>(pub Setting<'a>);

impl Script<'_> {
    fn is_typed(&self) -> bool {
        self.0.target.language == Language::TypeScript
    }

    fn import(&self, names: &str, source: &str) -> String {
        match self.0.target.uses_es_modules {
            true => format!("import {names} from {};\n", self.0.string(source)),
            false => format!("const {} = require({});\n", names.replace(" as ", ": "), self.0.string(source)),
        }
    }

    /// An exported Express application that has every route.
    fn application(&self) -> Option<&str> {
        let module = self.0.module?;
        let name = &module.routes.first()?.router;
        let is_express = module.global(name)?.made_by.as_deref() == Some("express");
        (is_express && module.export_of(name).is_some() && module.routes.iter().all(|route| route.router == *name))
            .then_some(name)
    }

    fn sender(&self) -> String {
        let signature = match self.is_typed() {
            true => "async function send(path: string, options: RequestInit)",
            false => "async function send(path, options)",
        };
        let answer = "return { status: response.status, text: await response.text() };";
        match self.application() {
            Some(application) => format!(
                "{signature} {{
  const server = {application}.listen(0, \"127.0.0.1\");
  await new Promise((resolve) => server.once(\"listening\", resolve));
  try {{
    const {{ port }} = server.address(){};
    const response = await fetch(\"http://127.0.0.1:\" + port + path, options);
    {answer}
  }} finally {{
    server.close();
  }}
}}",
                if self.is_typed() { " as { port: number }" } else { "" }
            ),
            None => format!(
                "{signature} {{\n  const address = {}\n  const response = await fetch(address + path, options);\n  {answer}\n}}",
                hole("the address of the running service", self.0.target.language)
            ),
        }
    }

    /// A class can be named in a test if it is built in or exported.
    fn can_name(&self, class: &str) -> bool {
        let is_built_in =
            ["Error", "TypeError", "RangeError", "SyntaxError", "ReferenceError", "URIError"].contains(&class);
        is_built_in || self.0.module.is_some_and(|module| module.export_of(class).is_some())
    }
}

impl Writer for Script<'_> {
    fn indentation(&self) -> (usize, &'static str) {
        (1, "  ")
    }

    fn unused(&self, _: &Parameter) -> Option<String> {
        Some(if self.is_typed() { "undefined as never" } else { "undefined" }.to_owned())
    }

    fn declare(&self, name: &str, _: &str, value: &str) -> String {
        format!("const {name} = {value};")
    }

    fn check(&self, symbol: &Symbol, call: &str, expect: Expect<'_>, body: &mut Body) {
        body.is_async = symbol.is_async;
        let result = if symbol.is_async { format!("await {call}") } else { call.to_owned() };
        let throws = |what: &str| match symbol.is_async {
            true => format!("await expect(async () => {call}).rejects.toThrow({what});"),
            false => format!("expect(() => {call}).toThrow({what});"),
        };
        let code = match expect {
            Expect::Equal(expected, _) => format!("expect({result}).toEqual({expected});"),
            Expect::Null => format!("expect({result}).toBeNull();"),
            Expect::NoError if symbol.is_async => format!("await expect({call}).resolves.toBeUndefined();"),
            Expect::NoError => format!("expect(() => {call}).not.toThrow();"),
            Expect::Error(error) => {
                let class = match &error.kind {
                    ErrorKind::Type(class) if self.can_name(class) => Some(class.clone()),
                    _ => None,
                };
                let message = self.0.message(error).map(|message| self.0.string(&message));
                let checks: Vec<String> = class
                    .filter(|class| class != "Error" || message.is_none())
                    .into_iter()
                    .chain(message)
                    .map(|what| throws(&what))
                    .collect();
                // A bare `toThrow` would pass on any slip.
                if let (ErrorKind::Type(class), true) = (&error.kind, checks.is_empty()) {
                    body.hole(format!("expect {class}, which this module does not export"), self.0.target.language);
                }
                if checks.is_empty() { throws("") } else { checks.join("\n") }
            }
            Expect::Effect => format!("{result};"),
            Expect::Within(budget) => format!(
                "const start = performance.now();\nfor (let i = 0; i < 100; i++) {result};\nexpect((performance.now() - start) / 100).toBeLessThan({budget});"
            ),
        };
        body.say(code);
    }

    fn request(&self, request: &Request<'_>, body: &mut Body) {
        body.is_async = true;
        body.needs.extend(self.application().is_none().then(|| NEEDS_SERVICE.to_owned()));
        let content_type = request.body.map(|_| "\"Content-Type\": \"application/json\"".to_owned());
        let headers: Vec<String> = content_type
            .into_iter()
            .chain(request.authorization.map(|value| format!("Authorization: \"{value}\"")))
            .collect();
        let mut options = vec![format!("method: \"{}\"", request.route.method)];
        options.extend((!headers.is_empty()).then(|| format!("headers: {{ {} }}", headers.join(", "))));
        options.extend(request.body.map(|text| format!("body: \"{text}\"")));
        let options =
            if options.len() == 1 { format!(" {} ", options[0]) } else { format!("\n  {},\n", options.join(",\n  ")) };
        body.say(format!("const response = await send({}, {{{options}}});", self.0.string(&request.path)));
        body.say(format!("expect(response.status).toBe({});", request.status));
        if !request.keys.is_empty() {
            let keys: Vec<String> = request.keys.iter().map(|key| self.0.string(key)).collect();
            body.say(format!(
                "expect(Object.keys(JSON.parse(response.text))).toEqual(expect.arrayContaining([{}]));",
                keys.join(", ")
            ));
        }
    }

    fn frame(&self, name: &str, body: &Body) -> (String, &'static str) {
        let lead = if body.is_async { "async " } else { "" };
        (format!("test({}, {lead}({}) => {{", self.0.string(name), body.fixture.unwrap_or_default()), "});")
    }

    fn file(&self, tests: &str, used: &Used) -> String {
        let target = self.0.target;
        let sender = if used.has("await send(") { self.sender() } else { String::new() };
        let used = used.and_by(&sender);
        let expect = if used.has("expect") { "expect, " } else { "" };
        let (mut imports, describe) = match target.framework {
            Framework::Playwright => (self.import(&format!("{{ {expect}test }}"), "@playwright/test"), "test.describe"),
            Framework::Vitest => (self.import(&format!("{{ describe, {expect}test }}"), "vitest"), "describe"),
            _ if target.uses_es_modules => {
                (self.import(&format!("{{ describe, {expect}test }}"), "@jest/globals"), "describe")
            }
            _ => (String::new(), "describe"),
        };
        let mut named = Vec::new();
        for (module, name) in
            self.0.module.iter().flat_map(|module| used.names().into_iter().map(move |name| (module, name)))
        {
            let original = self.0.behind_alias(name);
            match module.export_of(original.as_deref().unwrap_or(name)).map(|export| export.name.as_deref()) {
                _ if OWN_NAMES.contains(&name) => {}
                _ if !used.has(name) || used.has(&format!("const {name} ")) || used.has(&format!("{name}: ")) => {}
                Some(None) => imports.push_str(&self.import(name, &target.module)),
                Some(Some(exported)) if exported != name => named.push(format!("{exported} as {name}")),
                None if let Some(original) = &original => named.push(format!("{original} as {name}")),
                None if !module.exports.is_empty() || module.global(name).is_none() => {}
                _ => named.push(name.to_owned()),
            }
        }
        if !named.is_empty() {
            imports.push_str(&self.import(&format!("{{ {} }}", named.join(", ")), &target.module));
        }
        let helper = hole_helper(target.language).filter(|_| used.has("hole(")).unwrap_or_default();
        paragraphs(
            [&imports, helper, &sender, &format!("{describe}({}, () => {{\n{tests}}});", self.0.string(&target.suite))],
            "\n\n",
        )
    }
}

//! A scenario as a test with a contract. This file decides what the test does, and a [`Writer`] spells it.

mod playwright;
mod pytest;

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;
use utf_engine::contract::Section;
use utf_engine::words::{counted, listed};
use utf_engine::{Language, block_comment};
use utf_scaffold::syntax;

use crate::assertion::{Assertion, Function, Operand, Operator};
use crate::request::{FORM, as_text, is_json, media_type, usual_content_type};
use crate::scenario::template::{Part, Setting, parts};
use crate::scenario::{Scenario, is_absolute};
use crate::schema::Schema;
use crate::secrets::{Secrets, is_secret_field, is_secret_parameter};

/// What a scenario's steps do not tell of its contract.
pub struct Purpose<'a> {
    pub id: &'a str,
    pub why: Option<&'a str>,
    pub requirements: &'a [String],
}

pub struct Exported {
    pub code: String,
    /// The packages that it imports.
    pub needs: Vec<&'static str>,
    /// What the scenario does and the test does not, or what is left to do.
    pub notes: Vec<String>,
}

/// Expressions, but for the first three.
struct Call {
    method: String,
    seconds: f64,
    follows_redirects: bool,
    url: String,
    headers: Vec<(String, String)>,
    body: Option<(BodyKind, String)>,
}

enum BodyKind {
    Json,
    Form,
    Text,
}

/// Statements and expressions, in which `$1` and `$2` stand for the operands.
struct Phrases {
    comment: &'static str,
    null_true_false: [&'static str; 3],
    /// Its operand is a variable's name.
    environment: &'static str,
    as_text: &'static str,
    in_url: &'static str,
    as_json: &'static str,
    from_json: &'static str,
    joined_url: &'static str,
    status: &'static str,
    /// Inside a loop too, so that it awaits nothing.
    json: &'static str,
    text: &'static str,
    read_json: &'static str,
    header: &'static str,
    has_header: &'static str,
    media_type: &'static str,
    is_json: &'static str,
    within: &'static str,
    select: &'static str,
    length: &'static str,
    sum: &'static str,
    capture: &'static str,
    conforms: &'static str,
    /// Binds `value` to each of `$1`, of which there must be one, for the statement `$2`.
    each: &'static str,
}

trait Writer {
    fn phrases(&self) -> &'static Phrases;

    fn send(&self, call: &Call) -> String;

    /// Not for `exists` and `absent`.
    fn assertion(&self, operator: Operator) -> String;

    /// The file, and the packages that it needs. `block` gives the contract at an indentation.
    fn file(&self, name: &str, base: &str, block: &dyn Fn(&str) -> String, code: &str) -> (String, Vec<&'static str>);
}

struct Export<'w> {
    writer: &'w dyn Writer,
    say: &'static Phrases,
    language: Language,
}

/// Fills both blanks in one pass, so that an operand's own `$2` stays as it is.
fn phrase(phrase: &str, first: &str, second: &str) -> String {
    phrase.split("$1").map(|part| part.replace("$2", second)).collect::<Vec<_>>().join(first)
}

fn indented(code: &str, indent: &str) -> String {
    code.lines().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("{indent}{line}\n") }).collect()
}

/// For a comment, which any kind of line break would end.
fn one_line(text: &str) -> String {
    text.split(|letter: char| letter.is_whitespace() || letter.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// As pytest for Python, and otherwise as Playwright.
pub fn export(scenario: &Scenario, purpose: &Purpose<'_>, language: Language) -> Result<Exported> {
    scenario.validate()?;
    let writer: &dyn Writer =
        if language == Language::Python { &pytest::Pytest } else { &playwright::Playwright(language) };
    let export = Export { writer, say: writer.phrases(), language };
    let steps: Vec<String> = (0..scenario.steps.len()).map(|at| export.step(scenario, at)).collect::<Result<_>>()?;
    let base = export.text(scenario.base_url.as_deref().unwrap_or_default().trim_end_matches('/'), Setting::Url);
    let block = |indent: &str| {
        block_comment(language, indent, "\n", purpose.id, &|section| one_line(&contract(section, scenario, purpose)))
    };
    let (code, needs) = writer.file(&scenario.name, &base, &block, &steps.join("\n\n"));

    let mut notes = BTreeSet::new();
    for (at, step) in scenario.steps.iter().enumerate() {
        notes.extend(step.spec.stress.then(|| format!("{}: layer 4 is not exported", step.place)));
        let headers = scenario.headers_of(at, true);
        let fields =
            step.spec.body.iter().filter_map(Value::as_object).flatten().filter(|(name, _)| is_secret_field(name));
        let secrets = headers.iter().filter(|(name, _)| is_secret_parameter(name)).chain(fields);
        let written_out = secrets.filter(|(_, value)| !value.is_null() && !as_text(value).contains("${"));
        notes.extend(
            written_out.map(|(name, _)| format!("`{name}` is written out in the test; take it from ${{env.NAME}}")),
        );
    }
    Ok(Exported { code, needs, notes: notes.into_iter().collect() })
}

fn contract(section: Section, scenario: &Scenario, purpose: &Purpose<'_>) -> String {
    let specs = || scenario.steps.iter().map(|step| &step.spec);
    let calls = || specs().map(|spec| format!("`{} {}`", spec.method(), Secrets::default().link(&spec.endpoint_url)));
    let checks: usize = specs().map(|spec| spec.assertions.len() + usize::from(!spec.expected_schema.is_empty())).sum();
    match section {
        Section::TestId => String::new(),
        Section::Why => purpose.why.map_or_else(
            || format!("Clients rely on the journey `{}`, and break if one of its answers changes.", scenario.name),
            str::to_owned,
        ),
        Section::Requirement if purpose.requirements.is_empty() => format!("TODO: {}", section.purpose()),
        Section::Requirement => purpose.requirements.join(", "),
        Section::How => format!(
            "GIVEN the running service WHEN a client sends {} THEN each answer has the status, the shape and the values that are asserted.",
            calls().collect::<Vec<_>>().join(", then ")
        ),
        Section::Coverage => format!(
            "Path coverage of this one journey: 100% of its {}. The share of the service's code is not measured.",
            counted(scenario.steps.len(), "step")
        ),
        Section::Outcome => format!(
            "The service answers with status {}, in that order, and meets {} of its bodies and headers.",
            listed(specs().map(|spec| spec.status().to_string()), "and"),
            counted(checks, "check")
        ),
        Section::Gaps => {
            "Only these requests are sent: other inputs, other orders of the steps and load are not covered.".to_owned()
        }
        Section::Meaning => {
            "Meaningful: it calls the real service, and fails if a status or an asserted value changes.".to_owned()
        }
    }
}

impl Export<'_> {
    fn string(&self, text: &str) -> String {
        syntax::string(text, self.language)
    }

    fn variable(&self, name: &str) -> String {
        match name.strip_prefix("env.") {
            Some(name) => phrase(self.say.environment, &self.string(name), ""),
            None => format!("captured[{}]", self.string(name)),
        }
    }

    fn text(&self, template: &str, setting: Setting) -> String {
        let part = |(at, part): (usize, Part<'_>)| match (part, setting) {
            (Part::Text(text), _) => self.string(text),
            (Part::Variable(name), Setting::Url) if at > 0 => phrase(self.say.in_url, &self.variable(name), ""),
            (Part::Variable(name), Setting::JsonPath) => phrase(self.say.as_json, &self.variable(name), ""),
            (Part::Variable(name), _) => phrase(self.say.as_text, &self.variable(name), ""),
        };
        let parts = parts(template).into_iter().enumerate().map(part);
        parts.reduce(|all, part| format!("{all} + {part}")).unwrap_or_else(|| self.string(""))
    }

    fn value(&self, value: &Value, is_template: bool) -> String {
        let joined = |items: Vec<String>| items.join(", ");
        match value {
            Value::Null => self.say.null_true_false[0].to_owned(),
            Value::Bool(truth) => self.say.null_true_false[2 - usize::from(*truth)].to_owned(),
            Value::Number(number) => number.to_string(),
            Value::String(text) if !is_template => self.string(text),
            Value::String(text) => match parts(text).as_slice() {
                [Part::Variable(name)] => self.variable(name),
                _ => self.text(text, Setting::Text),
            },
            Value::Array(items) => {
                format!("[{}]", joined(items.iter().map(|item| self.value(item, is_template)).collect()))
            }
            Value::Object(fields) => {
                let field =
                    |(name, item): (&String, _)| format!("{}: {}", self.string(name), self.value(item, is_template));
                format!("{{{}}}", joined(fields.iter().map(field).collect()))
            }
        }
    }

    fn call(&self, scenario: &Scenario, at: usize) -> Call {
        let spec = &scenario.steps[at].spec;
        let template = spec.endpoint_url.trim();
        let url = if is_absolute(template) {
            self.text(template, Setting::Url)
        } else if template.starts_with("${") {
            phrase(self.say.joined_url, &self.text(template, Setting::Url), "")
        } else {
            format!("BASE_URL + {}", self.text(&format!("/{}", template.trim_start_matches('/')), Setting::Url))
        };
        let origin = |url: &str| url::Url::parse(url).ok().map(|url| url.origin());
        let is_at_base =
            !is_absolute(template) || scenario.base_url.as_deref().is_none_or(|base| origin(base) == origin(template));
        let mut headers = scenario.headers_of(at, is_at_base);
        let content_type = headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
        let content_type = content_type.map(|(_, value)| media_type(&as_text(value)));
        let body = spec.body.as_ref().map(|body| match body {
            Value::Object(_) if content_type.as_deref() == Some(FORM) => (BodyKind::Form, self.value(body, true)),
            Value::String(text) if !matches!(parts(text).as_slice(), [Part::Variable(_)]) => {
                if content_type.is_none() {
                    headers.insert("Content-Type".to_owned(), usual_content_type(body).into());
                }
                (BodyKind::Text, self.value(body, true))
            }
            _ => (BodyKind::Json, self.value(body, true)),
        });
        let headers = headers.iter().filter(|(_, value)| !value.is_null());
        Call {
            method: spec.method(),
            seconds: spec.seconds(),
            follows_redirects: spec.follows_redirects(),
            url,
            headers: headers
                .map(|(name, value)| (self.string(name), self.text(&as_text(value), Setting::Text)))
                .collect(),
            body,
        }
    }

    fn step(&self, scenario: &Scenario, at: usize) -> Result<String> {
        let (step, say) = (&scenario.steps[at], self.say);
        let (spec, equal) = (&step.spec, self.writer.assertion(Operator::Equal));
        let mut lines =
            vec![format!("{} {}", say.comment, one_line(&step.name)), self.writer.send(&self.call(scenario, at))];
        lines.push(phrase(&equal, say.status, &spec.status().to_string()));
        lines.extend(spec.max_ms.map(|most| phrase(say.within, &most.to_string(), "")));

        let mut checks = Vec::new();
        let schemas = Schema::of(&spec.expected_schema)?.map(|schema| schema.in_json_schema()).unwrap_or_default();
        checks.extend(schemas.iter().map(|schema| phrase(say.conforms, &self.value(schema, false), "")));
        for text in &spec.assertions {
            let assertion = Assertion::with_blanks(text)?;
            let count = |path: &str| phrase(say.length, &self.all(path), "");
            for (parents, children) in assertion.required_steps() {
                if self.subscripts(parents).is_none() {
                    checks.push(phrase(&equal, &count(children), &count(parents)));
                }
            }
            checks.push(self.assertion(&assertion));
        }
        for (name, source) in &step.capture {
            checks.push(phrase(say.capture, &self.string(name), &self.one(&Operand::subject(source)?)));
        }
        let reads_json =
            utf_engine::source::tokens(&syntax::without_strings(&checks.join("\n"))).any(|name| name == say.json);
        let wanted = spec.expected_content_type.as_deref().map(media_type);
        let is_json = wanted.as_deref().map_or(spec.status() == 200 && !spec.is_bodiless(200), is_json) || reads_json;
        lines.extend(match &wanted {
            Some(wanted) => Some(phrase(&equal, say.media_type, &self.string(wanted))),
            None => is_json.then(|| say.is_json.to_owned()),
        });
        lines.extend(is_json.then(|| say.read_json.to_owned()));
        Ok([lines, checks].concat().join("\n"))
    }

    /// A path of plain names and indices, as subscripts.
    fn subscripts(&self, path: &str) -> Option<String> {
        let (mut rest, mut code) = (path.strip_prefix('$')?, self.say.json.to_owned());
        while !rest.is_empty() {
            let (step, after) =
                rest.split_at(rest[rest.ceil_char_boundary(1)..].find(['.', '[']).map_or(rest.len(), |at| at + 1));
            let name = step.strip_prefix('.').filter(|name| {
                !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
            });
            let index =
                || step.strip_prefix('[')?.strip_suffix(']')?.parse::<usize>().ok().map(|index| index.to_string());
            code += &format!("[{}]", name.map(|name| self.string(name)).or_else(index)?);
            rest = after;
        }
        Some(code)
    }

    fn all(&self, path: &str) -> String {
        phrase(self.say.select, &self.text(path, Setting::JsonPath), "")
    }

    /// An operand's value, or the first of them.
    fn one(&self, operand: &Operand) -> String {
        let first = |path: &str| self.subscripts(path).unwrap_or_else(|| format!("{}[0]", self.all(path)));
        match operand {
            Operand::Path(path) => first(path),
            Operand::Function(Function::Length, path) => phrase(self.say.length, &first(path), ""),
            Operand::Function(Function::Count, path) => phrase(self.say.length, &self.all(path), ""),
            Operand::Function(Function::Sum, path) => phrase(self.say.sum, &self.all(path), ""),
            Operand::Header(name) => phrase(self.say.header, &self.string(name), ""),
            Operand::Body => self.say.text.to_owned(),
            Operand::Literal(value) => self.value(value, true),
        }
    }

    fn assertion(&self, assertion: &Assertion) -> String {
        let Assertion { subject, operator, object, .. } = assertion;
        let Some(object) = object else {
            let (is_wanted, equal) = (*operator == Operator::Exists, self.writer.assertion(Operator::Equal));
            let is_present = match subject {
                Operand::Header(name) => phrase(self.say.has_header, &self.string(name), ""),
                Operand::Path(path) | Operand::Function(Function::Length, path) => {
                    format!("({} > 0)", phrase(self.say.length, &self.all(path), ""))
                }
                _ => self.value(&true.into(), false),
            };
            return phrase(&equal, &is_present, &self.value(&is_wanted.into(), false));
        };
        let holds = |value: &str| phrase(&self.writer.assertion(*operator), value, &self.one(object));
        match subject {
            Operand::Path(path) if self.subscripts(path).is_none() => {
                phrase(self.say.each, &self.all(path), &holds("value"))
            }
            Operand::Function(Function::Length, path) if self.subscripts(path).is_none() => {
                phrase(self.say.each, &self.all(path), &holds(&phrase(self.say.length, "value", "")))
            }
            _ if assertion.reads_header_as_json() => holds(&phrase(self.say.from_json, &self.one(subject), "")),
            _ => holds(&self.one(subject)),
        }
    }
}

//! What an exported test does, in any framework.

use anyhow::Result;
use serde_json::Value;
use utf_design::package::one_line;
use utf_engine::Language;
use utf_scaffold::syntax;

use super::stand_ins::{Piece, StandIns};
use super::writer::{BodyKind, Call, Phrases, Writer, phrase};
use crate::assertion::{Assertion, Function, Operand, Operator};
use crate::request::{FORM, as_text, is_json, media_type, usual_content_type};
use crate::scenario::template::{Part, Setting, parts};
use crate::scenario::{Scenario, is_absolute};
use crate::schema::Schema;

pub struct Steps<'a> {
    pub writer: &'a dyn Writer,
    pub say: &'static Phrases,
    pub language: Language,
    pub stand_ins: &'a StandIns,
}

impl Steps<'_> {
    fn string(&self, text: &str) -> String {
        syntax::string(text, self.language)
    }

    fn variable(&self, name: &str) -> String {
        match name.strip_prefix("env.") {
            Some(name) => phrase(self.say.environment, &self.string(name), ""),
            None => format!("captured[{}]", self.string(name)),
        }
    }

    pub fn text(&self, template: &str, setting: Setting) -> String {
        self.filled(template, setting, false)
    }

    /// `is_secret` says that it stands under a secret's name.
    fn filled(&self, template: &str, setting: Setting, is_secret: bool) -> String {
        let part = |(at, part): (usize, Part<'_>)| match part {
            Part::Text(text) => self.plain_text(text, setting, is_secret),
            Part::Variable(name) if at == 0 && setting == Setting::Url => self.placed(name, Setting::Text),
            Part::Variable(name) => self.placed(name, setting),
        };
        self.joined(parts(template).into_iter().enumerate().map(part))
    }

    /// Text with no variable in it, but for those that stand in for its secrets.
    fn plain_text(&self, text: &str, setting: Setting, is_secret: bool) -> String {
        self.joined(self.stand_ins.pieces(text, setting, is_secret).into_iter().map(|piece| match piece {
            Piece::Text(text) => self.string(text),
            Piece::Variable(name) => self.placed(&name, setting),
        }))
    }

    fn placed(&self, variable: &str, setting: Setting) -> String {
        let wording = match setting {
            Setting::Text => self.say.as_text,
            Setting::Url => self.say.in_url,
            Setting::JsonPath => self.say.as_json,
        };
        phrase(wording, &self.variable(variable), "")
    }

    fn joined(&self, expressions: impl Iterator<Item = String>) -> String {
        expressions.reduce(|all, next| format!("{all} + {next}")).unwrap_or_else(|| self.string(""))
    }

    /// With no variable in it.
    fn literal(&self, value: &Value) -> String {
        // JavaScript reads a response's large numbers as floats, and can send no BigInt.
        syntax::json(value, self.language, &|plain| plain.as_number().map(ToString::to_string))
    }

    fn value(&self, value: &Value, is_secret: bool) -> String {
        let secret_parts = self.stand_ins.secret_parts(value, is_secret);
        syntax::json(value, self.language, &|plain| {
            let is_secret = secret_parts.iter().any(|part| std::ptr::eq(*part, plain));
            match plain {
                Value::String(text) => Some(match parts(text).as_slice() {
                    [Part::Variable(name)] => self.variable(name),
                    _ => self.filled(text, Setting::Text, is_secret),
                }),
                Value::Number(number) => {
                    Some(match self.stand_ins.pieces(&number.to_string(), Setting::Text, is_secret).as_slice() {
                        [Piece::Variable(name)] => phrase(self.say.from_json, &self.variable(name), ""),
                        _ => self.literal(plain),
                    })
                }
                _ => None,
            }
        })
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
            Value::Object(_) if content_type.as_deref() == Some(FORM) => (BodyKind::Form, self.value(body, false)),
            Value::String(text) if !matches!(parts(text).as_slice(), [Part::Variable(_)]) => {
                if content_type.is_none() {
                    headers.insert("Content-Type".to_owned(), usual_content_type(body).into());
                }
                (BodyKind::Text, self.value(body, false))
            }
            _ => (BodyKind::Json, self.value(body, false)),
        });
        let headers = headers.iter().filter(|(_, value)| !value.is_null());
        Call {
            method: spec.method(),
            seconds: spec.seconds(),
            follows_redirects: spec.follows_redirects(),
            url,
            headers: headers
                .map(|(name, value)| {
                    (
                        self.string(name),
                        self.filled(
                            &as_text(value),
                            Setting::Text,
                            self.stand_ins.secrets.hides_parameter(name.trim()),
                        ),
                    )
                })
                .collect(),
            body,
        }
    }

    pub fn step(&self, scenario: &Scenario, at: usize) -> Result<String> {
        let (step, say) = (&scenario.steps[at], self.say);
        let (spec, equal) = (&step.spec, self.writer.assertion(Operator::Equal));
        let mut lines = vec![
            format!("{} {}", say.comment, one_line(&self.stand_ins.hidden_in(&step.name))),
            self.writer.send(&self.call(scenario, at)),
        ];
        lines.push(phrase(&equal, say.status, &spec.status().to_string()));
        lines.extend(spec.max_ms.map(|most| phrase(say.within, &most.to_string(), "")));

        let mut checks = Vec::new();
        let schemas = Schema::of(&spec.expected_schema)?.map(|schema| schema.in_json_schema()).unwrap_or_default();
        checks.extend(schemas.iter().map(|schema| phrase(say.conforms, &self.literal(schema), "")));
        for text in &spec.assertions {
            let assertion = Assertion::with_blanks(text)?;
            let count = |path: &str| phrase(say.length, &self.all(path), "");
            let is_any = |path: &str| phrase(&self.writer.assertion(Operator::Order(">")), &count(path), "0");
            checks.extend(assertion.required_elements().map(is_any));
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
            Operand::Literal(value) => self.value(value, false),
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
                _ => self.literal(&true.into()),
            };
            return phrase(&equal, &is_present, &self.literal(&is_wanted.into()));
        };
        let object = match object {
            Operand::Literal(value) => self.value(value, subject.is_secret()),
            _ => self.one(object),
        };
        let holds = |value: &str| phrase(&self.writer.assertion(*operator), value, &object);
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

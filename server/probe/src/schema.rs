//! `expected_schema`: fields by dotted path, or a whole JSON Schema.

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use boon::{CompileError, Compiler, SchemaIndex, Schemas, SchemeUrlLoader, ValidationError};
use serde_json::{Map, Value, json};
use utf_engine::words::{counted, listed};

use crate::Check;
use crate::secrets::shown;

/// Each type's name in JSON Schema, and then its other names.
const TYPES: [&[&str]; 7] = [
    &["integer", "int"],
    &["number", "float"],
    &["string", "str"],
    &["boolean", "bool"],
    &["array", "list"],
    &["object", "dict"],
    &["null"],
];
const FORMATS: [&str; 10] =
    ["date", "date-time", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uri", "uuid"];
/// The keywords of JSON Schema that can fail, and then those that only describe.
const DEMANDS: &str = "type enum const format pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf \
    minLength maxLength minItems maxItems uniqueItems items prefixItems contains minContains maxContains properties \
    patternProperties additionalProperties propertyNames required minProperties maxProperties dependentRequired \
    dependentSchemas dependencies unevaluatedItems unevaluatedProperties additionalItems allOf anyOf oneOf not if then else";
const NOTES: &str = "title description default examples example definitions deprecated readOnly writeOnly nullable";
const MOST_FAILURES: usize = 100;

pub enum Schema {
    Fields(Vec<Field>),
    Whole(Compiled),
}

pub struct Field {
    path: String,
    /// As it was written.
    wanted: String,
    is_optional: bool,
    /// It must be one of these.
    choices: Vec<Choice>,
}

enum Choice {
    Type(&'static str),
    Schema(Compiled),
}

pub struct Compiled {
    source: Value,
    schemas: Schemas,
    index: SchemaIndex,
}

impl Schema {
    pub fn of(given: &Map<String, Value>) -> Result<Option<Self>> {
        if is_whole_schema(given) {
            return Ok(Some(Self::Whole(Compiled::of(given.clone().into())?)));
        }
        let mut fields = Vec::new();
        add_fields(given, "", &mut fields)?;
        Ok((!fields.is_empty()).then_some(Self::Fields(fields)))
    }

    pub fn check(&self, body: &Value) -> Vec<Check> {
        match self {
            Self::Fields(fields) => fields.iter().map(|field| field.check(body)).collect(),
            Self::Whole(schema) => {
                let failures = schema.failures(body).into_iter().take(MOST_FAILURES);
                let checks: Vec<Check> = failures
                    .map(|(place, fault)| Check::new(false, format!("body{place}"), "the JSON Schema", fault))
                    .collect();
                if checks.is_empty() { vec![Check::new(true, "body", "the JSON Schema", "valid")] } else { checks }
            }
        }
    }

    /// JSON Schemas that together ask the same.
    pub fn in_json_schema(&self) -> Vec<Value> {
        match self {
            Self::Fields(fields) => fields.iter().map(Field::in_json_schema).collect(),
            Self::Whole(schema) => vec![schema.source.clone()],
        }
    }
}

fn type_named(name: &str) -> Option<&'static str> {
    TYPES.iter().find(|names| names.iter().any(|known| known.eq_ignore_ascii_case(name))).map(|names| names[0])
}

/// In JSON Schema, `minimum` alone holds of all that is no number.
fn implied_type(keywords: &Map<String, Value>) -> Option<&'static str> {
    const OWN_KEYWORDS: [(&str, &str); 4] = [
        ("number", "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf"),
        ("string", "format pattern minLength maxLength"),
        ("array", "items prefixItems contains minItems maxItems uniqueItems"),
        ("object", "properties required minProperties maxProperties"),
    ];
    let has_any = |names: &str| keywords.keys().any(|key| is_among(names, key));
    let kinds: Vec<&'static str> =
        OWN_KEYWORDS.into_iter().filter(|(_, own)| has_any(own)).map(|(kind, _)| kind).collect();
    (kinds.len() == 1 && !has_any("type enum const anyOf oneOf")).then(|| kinds[0])
}

fn is_among(keywords: &str, key: &str) -> bool {
    keywords.split_whitespace().any(|keyword| keyword == key)
}

/// `{"type": "str", "title": "str"}` describes two fields, though both are keywords.
fn is_in_keywords(given: &Map<String, Value>) -> bool {
    let is_type = |text: &str| text.trim_end_matches('?').split('|').all(|name| type_named(name.trim()).is_some());
    let is_keyword = |(key, value): (&String, &Value)| {
        let is_known = is_among(DEMANDS, key) || is_among(NOTES, key) || key.starts_with('$') || key.starts_with("x-");
        is_known && (key == "type" || !value.as_str().is_some_and(is_type))
    };
    given.iter().all(is_keyword) && given.keys().any(|key| is_among(DEMANDS, key))
}

fn is_whole_schema(given: &Map<String, Value>) -> bool {
    let is_container = given.get("type").is_some_and(|kind| kind == "object" || kind == "array");
    let has_structure =
        ["properties", "required", "allOf", "anyOf", "oneOf"].iter().any(|key| given.contains_key(*key));
    given.contains_key("$schema")
        || given.contains_key("$ref")
        || (is_in_keywords(given) && (is_container || has_structure))
}

fn add_fields(given: &Map<String, Value>, parent: &str, fields: &mut Vec<Field>) -> Result<()> {
    for (name, wanted) in given {
        let path = format!("{parent}{}", name.trim());
        match wanted {
            Value::Object(inner) if !inner.is_empty() && !is_in_keywords(inner) => {
                add_fields(inner, &format!("{path}."), fields)?;
            }
            _ => fields.push(Field::of(&path, wanted).with_context(|| format!("`{path}`"))?),
        }
    }
    Ok(())
}

impl Field {
    fn of(path: &str, wanted: &Value) -> Result<Self> {
        let schema = |schema| Compiled::of(schema).map(Choice::Schema);
        let named = |name: &str| match (type_named(name), name.to_ascii_lowercase().replace("url", "uri")) {
            (Some(kind), _) => Ok(Choice::Type(kind)),
            (_, format) if FORMATS.contains(&format.as_str()) => schema(json!({"type": "string", "format": format})),
            _ => bail!(
                "`{name}` is no type or format; choose from {}",
                listed(TYPES.concat().iter().chain(&FORMATS), "and")
            ),
        };
        let choices = match wanted {
            Value::String(names) => {
                names.trim_end_matches('?').split('|').map(|name| named(name.trim())).collect::<Result<_>>()?
            }
            Value::Null => vec![Choice::Type("null")],
            Value::Array(values) => vec![schema(json!({"enum": values}))?],
            Value::Object(keywords) if keywords.is_empty() => vec![Choice::Type("object")],
            Value::Object(keywords) => {
                let mut keywords = keywords.clone();
                let named_kind = keywords.get("type").and_then(Value::as_str).and_then(type_named);
                if let Some(kind) = named_kind.or_else(|| implied_type(&keywords)) {
                    keywords.insert("type".to_owned(), kind.into());
                }
                // A validator passes over a format that it does not know.
                let format = keywords.get("format").and_then(Value::as_str);
                ensure!(
                    format.is_none_or(|name| FORMATS.contains(&name)),
                    "the formats are {}",
                    listed(FORMATS, "and")
                );
                vec![schema(keywords.into())?]
            }
            other => bail!("{other} is no type; to ask for that very value, write [{other}]"),
        };
        let is_optional = wanted.as_str().is_some_and(|names| names.ends_with('?'));
        let lead = if wanted.is_array() { "one of " } else { "" };
        let wanted = format!("{lead}{}", crate::request::as_text(wanted));
        Ok(Self { path: path.to_owned(), wanted, is_optional, choices })
    }

    fn check(&self, body: &Value) -> Check {
        let mut found = Vec::new();
        find(body, &self.path, "", &mut found);
        let described = |value: &Value| match value {
            Value::Null => "null".to_owned(),
            Value::Array(items) => format!("list of {}", items.len()),
            Value::Object(_) => "dict".to_owned(),
            _ => format!("{} {}", kind_of(value), shown(&self.path, value)),
        };
        let mut faults = found.iter().filter_map(|(place, value)| match value {
            Found::Missing if self.is_optional => None,
            Found::Missing => Some((place, "missing".to_owned())),
            Found::NoList(value) => Some((place, format!("{}, which has no elements", described(value)))),
            Found::Value(value) => {
                (!self.choices.iter().any(|choice| choice.takes(value))).then(|| (place, described(value)))
            }
        });
        let (passed, actual) = match (faults.next(), faults.count(), found.as_slice()) {
            (Some((place, fault)), 0, _) if *place == self.path => (false, fault),
            (Some((place, fault)), 0, _) => (false, format!("{place} is {fault}")),
            (Some((place, fault)), more, _) => (false, format!("{place} is {fault}, and {more} more fail")),
            (None, _, [(_, Found::Value(value))]) => (true, described(value)),
            (None, _, [_]) => (true, "missing".to_owned()),
            (None, _, all) => (true, counted(all.len(), "element")),
        };
        Check::new(passed, &self.path, &self.wanted, actual)
    }

    fn in_json_schema(&self) -> Value {
        let choice = |choice: &Choice| match choice {
            Choice::Type(kind) => json!({"type": kind}),
            Choice::Schema(schema) => schema.source.clone(),
        };
        let leaf = match self.choices.as_slice() {
            [only] => choice(only),
            all => json!({"anyOf": all.iter().map(choice).collect::<Vec<_>>()}),
        };
        self.path.rsplit('.').fold(leaf, |inner, step| match step.parse::<u8>().map(usize::from) {
            _ if step == "*" => json!({"type": ["array", "object"], "items": inner, "additionalProperties": inner}),
            Ok(index) => {
                let items: Vec<Value> = std::iter::repeat_n(json!({}), index).chain([inner]).collect();
                json!({"type": "array", "minItems": if self.is_optional { 0 } else { index + 1 }, "prefixItems": items})
            }
            Err(_) if self.is_optional => json!({"properties": {step: inner}}),
            Err(_) => json!({"type": "object", "required": [step], "properties": {step: inner}}),
        })
    }
}

enum Found<'v> {
    Value(&'v Value),
    Missing,
    /// What stands where `*` needs a list.
    NoList(&'v Value),
}

/// Adds all that `path` leads to from `value`, which stands at `place`. A key with a dot in it wins over two steps.
fn find<'v>(value: &'v Value, path: &str, place: &str, found: &mut Vec<(String, Found<'v>)>) {
    let (step, rest) = match path.split_once('.').filter(|_| value.get(path).is_none()) {
        Some((step, rest)) => (step, Some(rest)),
        None => (path, None),
    };
    let below = |name: &str| if place.is_empty() { name.to_owned() } else { format!("{place}.{name}") };
    let children: Vec<(String, Option<&Value>)> = match (step, value) {
        ("*", Value::Array(items)) => items.iter().enumerate().map(|(at, item)| (at.to_string(), Some(item))).collect(),
        ("*", Value::Object(fields)) => fields.iter().map(|(name, item)| (name.clone(), Some(item))).collect(),
        ("*", _) => return found.push((place.to_owned(), Found::NoList(value))),
        (_, Value::Array(items)) => vec![(step.to_owned(), step.parse().ok().and_then(|at: usize| items.get(at)))],
        _ => vec![(step.to_owned(), value.get(step))],
    };
    for (name, child) in children {
        match (child, rest) {
            (None, _) => found.push((below(&name), Found::Missing)),
            (Some(child), None) => found.push((below(&name), Found::Value(child))),
            (Some(child), Some(rest)) => find(child, rest, &below(&name), found),
        }
    }
}

fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "bool",
        // A whole number beyond 64 bits is read as a float.
        Value::Number(number) if number.is_f64() && number.as_f64().is_some_and(|real| real.abs() < 9e18) => "float",
        Value::Number(_) => "int",
        Value::String(_) => "str",
        Value::Array(_) => "list",
        Value::Object(_) => "dict",
    }
}

impl Choice {
    fn takes(&self, value: &Value) -> bool {
        match self {
            Self::Type("number") => value.is_number(),
            Self::Type(kind) => type_named(kind_of(value)) == Some(*kind),
            Self::Schema(schema) => schema.schemas.validate(value, schema.index).is_ok(),
        }
    }
}

impl Compiled {
    fn of(source: Value) -> Result<Self> {
        const NAME: &str = "utf:///expected_schema";
        let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
        // With no scheme registered, a `$ref` can open neither a file nor a URL.
        compiler.use_loader(Box::new(SchemeUrlLoader::new()));
        compiler.enable_format_assertions();
        let unusable = |error: CompileError| anyhow!("not a JSON Schema that stands alone: {error:#}");
        compiler.add_resource(NAME, source.clone()).map_err(unusable)?;
        let index = compiler.compile(NAME, &mut schemas).map_err(unusable)?;
        Ok(Self { source, schemas, index })
    }

    /// Each one's place, as `.items.0`, and cause.
    fn failures(&self, value: &Value) -> Vec<(String, String)> {
        fn leaves(error: &ValidationError<'_, '_>) -> Vec<(String, String)> {
            match error.causes.as_slice() {
                [] => vec![(error.instance_location.to_string().replace('/', "."), error.kind.to_string())],
                causes => causes.iter().flat_map(leaves).collect(),
            }
        }
        self.schemas.validate(value, self.index).err().as_ref().map(leaves).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(schema: &Value) -> Result<Schema> {
        Schema::of(schema.as_object().unwrap()).map(Option::unwrap)
    }

    #[test]
    fn fields_and_their_json_schemas_agree_on_each_case() {
        let body = json!({
            "id": 1, "ok": true, "price": 1.5, "none": null, "type": "book", "title": "T", "mail": "a@b.test", "empty": [],
            "items": [{"id": 1, "tag": "a"}, {"id": 2}], "address": {"geo": {"lat": "1"}}
        });
        let sound = [
            json!({"id": "int", "ok": "bool", "price": "float", "none": "null", "items": "list", "address": "dict"}),
            json!({"id": "number", "none": "str|null", "address.geo.lat": "string", "items.1.id": "int"}),
            json!({"items.*.id": "int", "items.*.tag": "str?", "empty.*.id": "int", "mail": "email", "type": ["book"]}),
            json!({"type": "string", "title": "string"}),
            json!({"address": {"geo": {"lat": "str"}}, "id": {"type": "int", "minimum": 1}}),
            json!({"type": "object", "required": ["id"], "properties": {"mail": {"format": "email"}}}),
        ];
        let faulty = [
            json!({"ok": "int"}),
            json!({"ok": "number"}),
            json!({"title": {"minimum": 1}}),
            json!({"none": {"format": "email"}}),
            json!({"price": "int"}),
            json!({"gone": "null"}),
            json!({"items.2.id": "int"}),
            json!({"items.*.tag": "str"}),
            json!({"id.*": "int"}),
            json!({"title": "uuid"}),
            json!({"type": ["film"]}),
            json!({"address": {"geo": "str"}}),
            json!({"type": "array"}),
            json!({"properties": {"title": {"format": "date"}}}),
        ];
        for (schemas, wanted) in [(&sound[..], true), (&faulty[..], false)] {
            for given in schemas {
                let schema = read(given).unwrap();
                assert_eq!(schema.check(&body).iter().all(|check| check.passed), wanted, "{given}");
                let holds = |part| Compiled::of(part).unwrap().failures(&body).is_empty();
                assert_eq!(schema.in_json_schema().into_iter().all(holds), wanted, "exported {given}");
            }
        }
    }

    #[test]
    fn a_slip_is_refused_and_no_reference_is_opened() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "{}").unwrap();
        let reference = json!({"$ref": url::Url::from_file_path(file.path()).unwrap().as_str()});
        for given in [json!({"id": "itn"}), json!({"id": 5}), json!({"id": {"format": "emial"}}), reference] {
            assert!(read(&given).is_err(), "{given}");
        }
    }
}

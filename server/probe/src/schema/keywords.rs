//! The words of JSON Schema, by which one is told from a map of fields.

use serde_json::{Map, Value};

/// Each type's name in JSON Schema, and then its other names.
pub const TYPES: [&[&str]; 7] = [
    &["integer", "int"],
    &["number", "float"],
    &["string", "str"],
    &["boolean", "bool"],
    &["array", "list"],
    &["object", "dict"],
    &["null"],
];
pub const FORMATS: [&str; 10] =
    ["date", "date-time", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uri", "uuid"];
/// The keywords of JSON Schema that can fail, and then those that only describe.
const DEMANDS: &str = "type enum const format pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf \
    minLength maxLength minItems maxItems uniqueItems items prefixItems contains minContains maxContains properties \
    patternProperties additionalProperties propertyNames required minProperties maxProperties dependentRequired \
    dependentSchemas dependencies unevaluatedItems unevaluatedProperties additionalItems allOf anyOf oneOf not if then else";
const NOTES: &str = "title description default examples example definitions deprecated readOnly writeOnly nullable";

pub fn type_named(name: &str) -> Option<&'static str> {
    TYPES.iter().find(|names| names.iter().any(|known| known.eq_ignore_ascii_case(name))).map(|names| names[0])
}

/// In JSON Schema, `minimum` alone holds of all that is no number.
pub fn implied_type(keywords: &Map<String, Value>) -> Option<&'static str> {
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
pub fn is_in_keywords(given: &Map<String, Value>) -> bool {
    let is_type = |text: &str| text.trim_end_matches('?').split('|').all(|name| type_named(name.trim()).is_some());
    let is_keyword = |(key, value): (&String, &Value)| {
        let is_known = is_among(DEMANDS, key) || is_among(NOTES, key) || key.starts_with('$') || key.starts_with("x-");
        is_known && (key == "type" || !value.as_str().is_some_and(is_type))
    };
    given.iter().all(is_keyword) && given.keys().any(|key| is_among(DEMANDS, key))
}

pub fn is_whole_schema(given: &Map<String, Value>) -> bool {
    let is_container = given.get("type").is_some_and(|kind| kind == "object" || kind == "array");
    let has_structure =
        ["properties", "required", "allOf", "anyOf", "oneOf"].iter().any(|key| given.contains_key(*key));
    given.contains_key("$schema")
        || given.contains_key("$ref")
        || (is_in_keywords(given) && (is_container || has_structure))
}

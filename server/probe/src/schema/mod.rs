//! `expected_schema`: fields by dotted path, or a whole JSON Schema.

mod compiled;
mod field;
mod keywords;

use anyhow::{Context as _, Result};
use serde_json::{Map, Value};

use crate::Check;
use compiled::Compiled;
use field::Field;
use keywords::{is_in_keywords, is_whole_schema};

const MOST_FAILURES: usize = 100;

pub enum Schema {
    Fields(Vec<Field>),
    Whole(Compiled),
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
            Self::Fields(fields) => fields.iter().flat_map(Field::in_json_schema).collect(),
            Self::Whole(schema) => vec![schema.source.clone()],
        }
    }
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(schema: &Value) -> Result<Schema> {
        Schema::of(schema.as_object().unwrap()).map(Option::unwrap)
    }

    #[test]
    fn fields_and_their_json_schemas_agree_on_each_case() {
        let body = json!({
            "id": 1, "ok": true, "price": 1.5, "none": null, "type": "book", "title": "T", "mail": "a@b.test", "empty": [],
            "items": [{"id": 1, "tag": "a"}, {"id": 2}], "address": {"geo": {"lat": "1"}},
            "rows": [[], [1]], "bare": {}
        });
        let sound = [
            json!({"id": "int", "ok": "bool", "price": "float", "none": "null", "items": "list", "address": "dict"}),
            json!({"id": "number", "none": "str|null", "address.geo.lat": "string", "items.1.id": "int"}),
            json!({"items.*.id": "int", "items.*.tag": "str?", "empty.*.id": "int?", "address.*.lat": "str", "rows.*.*": "int", "mail": "email", "type": ["book"]}),
            json!({"empty.*?.id": "int", "empty.*?": ["a"], "bare.*?.a.*": {"minimum": 1}, "items.*?.id": "int", "rows.*.*?": "int"}),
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
            json!({"empty.*.id": "int"}),
            json!({"empty.*": "int"}),
            json!({"bare.*": "int"}),
            json!({"items.*?.tag": "str"}),
            json!({"empty.*.*?": "int"}),
            json!({"gone.*?": "int"}),
            json!({"id.*?": "int"}),
            json!({"rows.0.*": "int"}),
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

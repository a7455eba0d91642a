//! JSON schemas, without what would only cost an agent context.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

use super::Object;

pub(super) fn of_input<T: JsonSchema>() -> Object {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    of::<T>(settings.with_transform(RecursiveTransform(leave_null_unsaid)))
}

/// Nothing is required at the top, since clients hold a failure's `error` against the same schema.
pub(super) fn of_output<T: JsonSchema>() -> Object {
    let mut schema = of::<T>(SchemaSettings::draft2020_12().for_serialize());
    schema.remove("required");
    schema
}

fn of<T: JsonSchema>(settings: SchemaSettings) -> Object {
    // Validators warn of formats such as `uint32`.
    let unformat = |schema: &mut Schema| _ = schema.remove("format");
    let mut schema = settings.with_transform(RecursiveTransform(unformat)).into_generator().into_root_schema_for::<T>();
    let mut schema = std::mem::take(schema.ensure_object());
    schema.retain(|key, _| !["$schema", "title", "description"].contains(&key.as_str()));
    schema.insert("type".to_owned(), json!("object"));
    schema
}

/// Null is taken for any argument, and means that it was left out.
fn leave_null_unsaid(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    let is_empty = |value: &Value| [json!(null), json!([]), json!(false), json!(0), json!("")].contains(value);
    schema.retain(|key, value| !(["default", "minimum"].contains(&key.as_str()) && is_empty(value)));
    for list in ["type", "enum"] {
        if let Some(Value::Array(items)) = schema.get_mut(list) {
            items.retain(|item| !item.is_null() && (list == "enum" || item != "null"));
        }
    }
    if let Some([only]) = schema.get("type").and_then(Value::as_array).map(Vec::as_slice) {
        schema.insert("type".to_owned(), only.clone());
    }
}

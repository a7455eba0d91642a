//! A JSON Schema that stands alone, ready to judge values.

use anyhow::{Result, anyhow};
use boon::{CompileError, Compiler, SchemaIndex, Schemas, SchemeUrlLoader, ValidationError};
use serde_json::Value;

pub struct Compiled {
    pub source: Value,
    schemas: Schemas,
    index: SchemaIndex,
}

impl Compiled {
    pub fn of(source: Value) -> Result<Self> {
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

    pub fn takes(&self, value: &Value) -> bool {
        self.schemas.validate(value, self.index).is_ok()
    }

    /// Each one's place, as `.items.0`, and cause.
    pub fn failures(&self, value: &Value) -> Vec<(String, String)> {
        fn leaves(error: &ValidationError<'_, '_>) -> Vec<(String, String)> {
            match error.causes.as_slice() {
                [] => vec![(error.instance_location.to_string().replace('/', "."), error.kind.to_string())],
                causes => causes.iter().flat_map(leaves).collect(),
            }
        }
        self.schemas.validate(value, self.index).err().as_ref().map(leaves).unwrap_or_default()
    }
}

//! What is to be covered: a model, at a strength.

use std::sync::Arc;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use utf_design::model::Model;
use utf_design::pairwise::effective_strength;

use super::source::{PathOr, Source};
use crate::Context;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Goal {
    /// {name: [values]}, or a JSON, YAML or PICT file.
    #[schemars(with = "PathOr<false>")]
    pub parameters: Source,
    /// Forbidden: [{name: value}].
    #[schemars(with = "Option<PathOr<true>>")]
    pub constraints: Option<Source>,
    pub strength: Option<usize>,
    // TestCraft's name for the strength.
    #[schemars(extend("deprecated" = true))]
    pub n_way: Option<usize>,
}

pub(super) struct Loaded {
    pub model: Arc<Model>,
    pub strength: usize,
    pub notes: Vec<String>,
}

impl Goal {
    pub(super) fn load(&self, context: &Context<'_>) -> Result<Loaded> {
        let asked = self.strength.or(self.n_way).unwrap_or(2);
        ensure!(self.n_way.is_none_or(|n_way| n_way == asked), "n_way is another name for strength; give one of them");
        let model = self.parameters.model(self.constraints.as_ref(), context)?;
        let (strength, mut notes) = (effective_strength(&model.space, asked)?, model.notes.clone());
        if strength < asked {
            notes.push(format!("the strength is {strength} and not {asked}, since there are no more parameters"));
        }
        Ok(Loaded { model: Arc::new(model), strength, notes })
    }
}

//! Rows and targets as objects from parameter to value. There may be millions, so each is spelt only as it is written.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};
use utf_design::audit::Targets;
use utf_design::label;
use utf_design::model::Model;
use utf_design::space::{Row, Target};

use crate::{Page, Paging};

#[derive(Debug)]
pub struct Assignments {
    pub(super) model: Arc<Model>,
    items: Items,
    shown: Range<usize>,
}

#[derive(Debug)]
enum Items {
    Rows(Vec<Row>),
    Targets(Targets),
}

impl Assignments {
    pub(super) fn of_rows(model: &Arc<Model>, rows: Vec<Row>) -> Self {
        Self { model: model.clone(), items: Items::Rows(rows), shown: 0..usize::MAX }
    }

    pub(super) fn of_targets(model: &Arc<Model>, targets: Targets) -> Self {
        Self { model: model.clone(), items: Items::Targets(targets), shown: 0..usize::MAX }
    }

    /// However many are shown.
    pub(super) fn total(&self) -> usize {
        match &self.items {
            Items::Rows(rows) => rows.len(),
            Items::Targets(targets) => targets.count,
        }
    }

    /// For a list that is held whole.
    pub(super) fn cut(&mut self, paging: Paging) -> Option<Page> {
        self.shown = paging.window();
        paging.page(self.total())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Target> {
        let all: Box<dyn Iterator<Item = Target> + '_> = match &self.items {
            Items::Rows(rows) => Box::new(rows.iter().map(|row| row.iter().copied().enumerate().collect())),
            Items::Targets(targets) => Box::new(targets.listed()),
        };
        all.take(self.shown.end).skip(self.shown.start)
    }

    /// Each as `os = Linux, browser = Edge`.
    pub(super) fn lines(&self) -> impl Iterator<Item = String> {
        self.iter().map(|target| described(&self.model, target))
    }
}

pub(super) fn described(model: &Model, target: impl IntoIterator<Item = (usize, usize)>) -> String {
    let term = |(at, value): (usize, usize)| {
        format!("{} = {}", label::of_text(&model.parameters[at].name), model.parameters[at].label(value))
    };
    target.into_iter().map(term).collect::<Vec<_>>().join(", ")
}

pub(super) fn object(model: &Model, target: impl IntoIterator<Item = (usize, usize)>) -> Map<String, Value> {
    let entry =
        |(at, value): (usize, usize)| (model.parameters[at].name.clone(), model.parameters[at].values[value].clone());
    target.into_iter().map(entry).collect()
}

impl Serialize for Assignments {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.iter().map(|target| object(&self.model, target)))
    }
}

impl JsonSchema for Assignments {
    fn schema_name() -> Cow<'static, str> {
        "Assignments".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Vec::<Map<String, Value>>::json_schema(generator)
    }
}

//! `design decision-table`: every combination of conditions with its actions, and what the rules leave open.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utf_design::decision::{Case, Clash, Decisions, MOST_DRAFTED_CONDITIONS, clashes};
use utf_design::input::{Content, Node};
use utf_design::label;
use utf_design::table::Table;
use utf_engine::words::{counted, listed};

use super::assignments::{described, object};
use super::source::{Source, unpacked};
use super::tabular::{self, Saving, Tabular};
use crate::style::{BAD, GOOD};
use crate::{Context, Effect, Exit, Operation, Outcome, Page, Paging};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DecisionTable {
    /// Or a file of these.
    pub file_path: Option<std::path::PathBuf>,
    /// Names (true or false), or {name: [values]}.
    #[schemars(extend("type" = ["array", "object"], "items" = {}))]
    pub conditions: Option<Value>,
    pub actions: Option<Vec<String>>,
    /// {conditions: {name: value}, actions: [names]}.
    pub rules: Option<Vec<Value>>,
    pub constraints: Option<Vec<Value>>,
    pub allow_unresolved: bool,
    #[serde(flatten)]
    pub saving: Saving,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Decided {
    /// Explicit rules decide every combination, and none contradict each other.
    pub is_complete: bool,
    pub kind: Kind,
    pub diagnostics: Vec<String>,
    pub conditions: Vec<String>,
    pub actions: Vec<String>,
    pub rows: Vec<DecidedRow>,
    /// The combinations that no rule decides.
    pub gaps: Vec<Map<String, Value>>,
    /// Rules that apply together and agree.
    pub overlaps: Vec<Conflict>,
    pub contradictions: Vec<Conflict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_path: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pages: BTreeMap<&'static str, Page>,
    #[serde(skip)]
    summary: String,
    #[serde(skip)]
    is_accepted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Explicit,
    /// Its one action is a guess.
    Synthetic,
    ConditionsOnly,
    /// It has no rows.
    RulesRequired,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DecidedRow {
    pub conditions: Map<String, Value>,
    /// Null where they are not decided.
    pub actions: Option<Map<String, Value>>,
    pub rules: Vec<String>,
    #[serde(skip)]
    labels: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Conflict {
    pub rules: Vec<String>,
    /// In how many combinations just these rules apply.
    pub count: usize,
    pub example: Map<String, Value>,
    #[serde(skip)]
    described: String,
}

impl Operation for DecisionTable {
    type Output = Decided;

    const EFFECT: Effect = Effect::Write;

    fn run(self, context: &Context<'_>) -> Result<Decided> {
        let source = self.file_path.clone().map(Source::File);
        let table = Decisions::read(&self.document(source.as_ref(), context)?)?;
        let file = self.saving.claim_table(&[source.as_ref()], context)?;
        let kind = match () {
            () if !table.rules.is_empty() => Kind::Explicit,
            () if table.can_be_drafted() => Kind::Synthetic,
            () if self.allow_unresolved => Kind::ConditionsOnly,
            () => Kind::RulesRequired,
        };
        let cases = if kind == Kind::RulesRequired { Vec::new() } else { table.cases()? };
        let mut decided = Decided::of(&table, kind, &cases);
        decided.is_accepted = decided.is_complete || self.allow_unresolved;
        if decided.is_accepted {
            decided.output_path = file.map(|file| file.write(&decided)).transpose()?;
        } else {
            decided.diagnostics.push("the table is unresolved, so only --allow-unresolved accepts or saves it".into());
        }
        decided.pages = Page::by_list([
            ("rows", self.paging.cut(&mut decided.rows)),
            ("gaps", self.paging.cut(&mut decided.gaps)),
            ("overlaps", self.paging.cut(&mut decided.overlaps)),
            ("contradictions", self.paging.cut(&mut decided.contradictions)),
        ]);
        Ok(decided)
    }
}

impl DecisionTable {
    /// The file's keys, and then the arguments.
    fn document(&self, file: Option<&Source>, context: &Context<'_>) -> Result<Node> {
        let given = [
            ("conditions", self.conditions.clone().map(unpacked)),
            ("actions", self.actions.clone().map(Value::from)),
            ("rules", self.rules.clone().map(Value::from)),
            ("constraints", self.constraints.clone().map(Value::from)),
        ];
        let mut document = file.unwrap_or(&Source::Given(Map::new().into())).document("the table", context)?;
        if let Content::Map(entries) = &mut document.content {
            entries.extend(given.into_iter().filter_map(|(key, value)| Some((key.to_owned(), Node::of(&value?, key)))));
        }
        Ok(document)
    }
}

impl Decided {
    fn of(table: &Decisions, kind: Kind, cases: &[Case]) -> Self {
        let model = &table.conditions;
        let terms = |case: &Case| case.row.clone().into_iter().enumerate();
        let ids = |case: &Case| case.rules.iter().map(|rule| table.rules[*rule].id.clone()).collect();
        let row = |case: &Case| DecidedRow {
            conditions: object(model, terms(case)),
            actions: match kind {
                Kind::Synthetic => Some(table.named(&[table.guess(case).into()])),
                _ => table.outcome(case).map(|then| table.named(then)),
            },
            rules: ids(case),
            labels: terms(case).map(|(at, value)| model.parameters[at].label(value)).collect(),
        };
        let conflict = |Clash { first, count }: &Clash<'_>| Conflict {
            rules: ids(first),
            count: *count,
            example: object(model, terms(first)),
            described: described(model, terms(first)),
        };
        let (overlaps, contradictions): (Vec<_>, Vec<_>) =
            clashes(cases).into_iter().partition(|clash| table.outcome(clash.first).is_some());
        let gaps: Vec<_> =
            cases.iter().filter(|case| case.rules.is_empty()).map(|case| object(model, terms(case))).collect();
        let is_complete = kind == Kind::Explicit && gaps.is_empty() && contradictions.is_empty();
        let summary = format!(
            "{}: {}, {}, {}, {}.",
            if is_complete { "Complete" } else { "Unresolved" },
            counted(cases.len(), "combination"),
            counted(gaps.len(), "gap"),
            counted(contradictions.len(), "contradiction"),
            counted(overlaps.len(), "overlap")
        );
        Self {
            is_complete,
            kind,
            diagnostics: model.notes.iter().cloned().chain(kind.note()).chain(table.unused(cases)).collect(),
            conditions: model.parameters.iter().map(|condition| condition.name.clone()).collect(),
            actions: table.actions.clone(),
            rows: cases.iter().map(row).collect(),
            gaps,
            overlaps: overlaps.iter().map(conflict).collect(),
            contradictions: contradictions.iter().map(conflict).collect(),
            output_path: None,
            pages: BTreeMap::new(),
            summary,
            is_accepted: false,
        }
    }
}

impl Kind {
    fn note(self) -> Option<String> {
        match self {
            Self::Explicit => None,
            Self::Synthetic => {
                Some("there are no rules, so the action is only a guess: taken when all conditions hold".into())
            }
            Self::ConditionsOnly => Some("there are no rules, so this lists the conditions and decides nothing".into()),
            Self::RulesRequired => {
                Some(format!("several actions, or more than {MOST_DRAFTED_CONDITIONS} conditions, need explicit rules"))
            }
        }
    }
}

impl Tabular for Decided {
    fn table(&self) -> Table {
        let cells = |row: &DecidedRow| {
            let action = |name: &String| row.actions.as_ref().map_or("?".into(), |then| label::of_value(&then[name]));
            let rules = row.rules.iter().map(|rule| label::of_text(rule)).collect::<Vec<_>>().join(", ");
            let verdict = match (self.kind, &row.actions) {
                (Kind::Synthetic, _) => "(guess)".to_owned(),
                (_, Some(_)) => rules,
                _ if rules.is_empty() => "(gap)".to_owned(),
                _ => format!("{rules} (contradiction)"),
            };
            row.labels.iter().cloned().chain(self.actions.iter().map(action)).chain([verdict]).collect()
        };
        let names = self.conditions.iter().chain(&self.actions).map(|name| label::of_text(name));
        Table { header: names.chain(["rules".to_owned()]).collect(), rows: self.rows.iter().map(cells).collect() }
    }

    fn diagnostics(&self) -> &[String] {
        &self.diagnostics
    }
}

impl Outcome for Decided {
    fn pages(&self) -> Option<&BTreeMap<&'static str, Page>> {
        Some(&self.pages)
    }

    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.kind == Kind::RulesRequired {
            return tabular::render_notes(&self.diagnostics, out);
        }
        let style = if self.is_complete { GOOD } else { BAD };
        let mut summary = format!("{style}{}{style:#}", self.summary);
        for (verb, conflicts) in [("disagree", &self.contradictions), ("overlap", &self.overlaps)] {
            summary.extend(conflicts.iter().map(|Conflict { rules, count, described, .. }| {
                let rules = listed(rules.iter().map(|rule| label::of_text(rule)), "and");
                format!("\n  {rules} {verb} in {}, such as {described}", counted(*count, "combination"))
            }));
        }
        tabular::render(self, &summary, self.output_path.as_deref(), out)
    }

    fn exit(&self) -> Exit {
        if self.is_accepted { Exit::Done } else { Exit::Incomplete }
    }
}

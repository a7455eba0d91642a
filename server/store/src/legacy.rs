//! Takes over a registry of Universal Test Framework 1.0.3. Its tables stay whole, renamed to `legacy_*`.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, params};
use serde_json::Value;
use utf_model::{Case, TestKey, TestOutcome};

use crate::columns::Time;
use crate::{Snapshot, Standing, Store, TestFacts, TestRow};

const TABLES: [&str; 4] = ["test_records", "contract_trend", "execution_results", "coverage_snapshots"];

/// A row of `test_records`, which holds contracts and results alike.
struct Record {
    id: String,
    labels: [String; 3],
    requirements: Vec<String>,
    score: f64,
    raw_content: String,
    content: Value,
    status: String,
    created_at: Timestamp,
    updated_at: Timestamp,
}

pub fn is_present(connection: &Connection) -> Result<bool> {
    Ok(connection.table_exists(None, "test_records")?)
}

pub fn convert(store: Store<'_>) -> Result<()> {
    if !is_present(store.0)? {
        return Ok(());
    }
    let (results, contracts): (Vec<Record>, Vec<Record>) = records(store.0)?.into_iter().partition(Record::is_result);
    let mut rows = HashMap::<TestKey, TestRow>::new();
    let mut by_id = HashMap::<&str, TestRow>::new();
    // A renamed project has each test twice. Records are in the order of their last change, so the later one wins.
    for contract in &contracts {
        let facts = contract.facts(contract.contract_key());
        let known = facts
            .id
            .as_ref()
            .and_then(|id| by_id.get(id.as_str()))
            .or_else(|| rows.get(&facts.key).filter(|_| facts.id.is_none()));
        let row = store.put_test(known.copied(), &facts, contract.updated_at)?;
        store.0.execute(
            "UPDATE tests SET created_at = min(created_at, ?2) WHERE row = ?1",
            params![row, Time(contract.created_at)],
        )?;
        store.put_content(row, &contract.raw_content)?;
        by_id.insert(&contract.id, row);
        rows.insert(facts.key, row);
    }

    let mut standings = HashMap::<TestRow, Standing>::new();
    let run = results.last().map(|last| store.add_run(last.updated_at)).transpose()?;
    for (run, result) in run.into_iter().flat_map(|run| results.iter().map(move |result| (run, result))) {
        let case = result.case();
        let row = match python_key(&case) {
            Some(key) if !rows.contains_key(&key) => {
                Some(*rows.entry(key.clone()).or_insert(store.put_test(None, &result.facts(key), result.updated_at)?))
            }
            key => key.map(|key| rows[&key]),
        };
        store.add_case(run, row, &case)?;
        if let Some(row) = row {
            // With no basis, the result is stale from the start.
            let standing = standings.entry(row).or_default();
            standing.written_at = result.updated_at.as_microsecond();
            standing.add(&case);
        }
    }
    standings.iter().try_for_each(|(row, standing)| store.put_standing(*row, standing))?;

    convert_trend(store)?;
    for table in TABLES {
        if store.0.table_exists(None, table)? {
            store.0.execute_batch(&format!("ALTER TABLE {table} RENAME TO legacy_{table}"))?;
        }
    }
    Ok(())
}

fn records(connection: &Connection) -> Result<Vec<Record>> {
    let mut query = connection.prepare(
        "SELECT test_id, language, framework, test_type, requirement_ids, content, status, created_at, updated_at, score
         FROM test_records ORDER BY updated_at, rowid",
    )?;
    let records = query.query_map([], |row| {
        let text = |column| row.get::<_, Option<String>>(column).map(Option::unwrap_or_default);
        let raw_content = text(5)?;
        Ok(Record {
            id: text(0)?,
            labels: [text(1)?, text(2)?, text(3)?],
            requirements: serde_json::from_str(&text(4)?).unwrap_or_default(),
            // Older releases kept plain text here.
            content: serde_json::from_str(&raw_content).unwrap_or_default(),
            raw_content,
            status: text(6)?,
            created_at: time(&text(7)?),
            updated_at: time(&text(8)?),
            score: row.get::<_, Option<f64>>(9)?.unwrap_or_default(),
        })
    })?;
    Ok(records.collect::<Result<_, _>>()?)
}

fn time(text: &str) -> Timestamp {
    text.parse()
        .or_else(|_| format!("{text}Z").parse())
        .or_else(|_| format!("{text}T00:00Z").parse())
        .unwrap_or_default()
}

impl Record {
    fn is_result(&self) -> bool {
        self.content["is_imported"] == true || self.id.starts_with("TC-EXEC-") && self.status != "generated"
    }

    fn text(&self, key: &str) -> Option<String> {
        self.content[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned)
    }

    /// A scaffold that 1.0.3 generated has only its ID.
    fn contract_key(&self) -> TestKey {
        let name = self.text("function_name").unwrap_or_else(|| self.id.clone());
        TestKey {
            file: self.text("source_file").unwrap_or_default(),
            suite: self.text("class_name").into_iter().collect(),
            name,
        }
    }

    fn facts(&self, key: TestKey) -> TestFacts {
        let [language, framework, test_type] = self.labels.clone();
        // 1.0.3 made IDs up for tests that had none, and took part of a test's own ID for a requirement.
        let id = Some(self.id.clone()).filter(|id| !id.starts_with("TC-REG-MISC-") && !self.is_result());
        let requirements =
            self.requirements.iter().filter(|requirement| !requirement.starts_with("TC-")).cloned().collect();
        let score = if self.is_result() { 0.0 } else { self.score };
        TestFacts { key, id, language, framework, test_type, requirements, score, code_hash: 0, is_legacy: true }
    }

    fn case(&self) -> Case {
        let outcome = match self.status.as_str() {
            "executed" => TestOutcome::Passed,
            "skipped" => TestOutcome::Skipped,
            _ => TestOutcome::Failed,
        };
        let message = self.text("failure_message").or_else(|| self.content.is_null().then(|| self.raw_content.clone()));
        let case = Case::new(
            self.text("classname").unwrap_or_default(),
            self.text("raw_name").unwrap_or_else(|| self.id.clone()),
            outcome,
        );
        Case { seconds: self.content["duration_seconds"].as_f64(), message, ..case }
    }
}

/// The test that a pytest case belongs to. 1.0.3 could register no other kind.
fn python_key(case: &Case) -> Option<TestKey> {
    let parts: Vec<&str> = case.classname.split('.').collect();
    let module = parts.iter().rposition(|part| part.starts_with(char::is_lowercase) && part.contains("test"))?;
    let name = case.name.split('[').next().filter(|name| name.starts_with("test"))?;
    let suite = parts[module + 1..].iter().map(|class| (*class).to_owned()).collect();
    Some(TestKey { file: format!("{}.py", parts[module]), suite, name: name.to_owned() })
}

fn convert_trend(store: Store<'_>) -> Result<()> {
    let sources = [
        ("contract_trend", "run_timestamp, test_count, NULL, avg_contract_score"),
        ("coverage_snapshots", "snapshot_date, coalesce(total_tests, 0), passing_tests, NULL"),
    ];
    for (table, columns) in sources {
        if !store.0.table_exists(None, table)? {
            continue;
        }
        let mut query = store.0.prepare(&format!("SELECT {columns} FROM {table}"))?;
        for row in query.query_map([], |row| <(Option<String>, _, _, _)>::try_from(row))? {
            let (taken_at, total, passing, contract_score) = row?;
            let taken_at = time(&taken_at.unwrap_or_default());
            // Its section scores were only the total spread by weight.
            store.add_snapshot(&Snapshot {
                taken_at,
                is_report: table == "contract_trend",
                total,
                passing,
                contract_score,
                sections: Vec::new(),
            })?;
        }
    }
    Ok(())
}

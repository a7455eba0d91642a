//! The tests that the registry has seen.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};
use utf_model::TestKey;

use crate::Store;
use crate::columns::{Json, Time};

/// A test's number in the registry, which stays the same when it is renamed or moved.
pub type TestRow = i64;

#[derive(Debug, Clone, PartialEq)]
pub struct TestFacts {
    pub key: TestKey,
    pub id: Option<String>,
    pub language: String,
    pub framework: String,
    pub test_type: String,
    pub requirements: Vec<String>,
    pub score: f64,
    pub code_hash: u64,
    /// It came from Universal Test Framework 1.0.3, so its key has a file's name but no folder.
    pub is_legacy: bool,
}

#[derive(Debug, Clone)]
pub struct StoredTest {
    pub row: TestRow,
    pub facts: TestFacts,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub retired_at: Option<Timestamp>,
}

impl Store<'_> {
    pub fn tests(self) -> Result<Vec<StoredTest>> {
        let mut query = self.0.prepare(
            "SELECT row, file, suite, name, test_id, language, framework, test_type, requirements, score, code_hash,
                    is_legacy, created_at, updated_at, retired_at
             FROM tests ORDER BY row",
        )?;
        let tests = query.query_map([], |row| {
            let facts = TestFacts {
                key: TestKey { file: row.get(1)?, suite: row.get::<_, Json<_>>(2)?.0, name: row.get(3)? },
                id: row.get(4)?,
                language: row.get(5)?,
                framework: row.get(6)?,
                test_type: row.get(7)?,
                requirements: row.get::<_, Json<_>>(8)?.0,
                score: row.get(9)?,
                code_hash: row.get::<_, i64>(10)?.cast_unsigned(),
                is_legacy: row.get(11)?,
            };
            let (created_at, updated_at) = (row.get::<_, Time>(12)?.0, row.get::<_, Time>(13)?.0);
            Ok(StoredTest {
                row: row.get(0)?,
                facts,
                created_at,
                updated_at,
                retired_at: row.get::<_, Option<Time>>(14)?.map(|time| time.0),
            })
        })?;
        Ok(tests.collect::<Result<_, _>>()?)
    }

    /// Adds a test, or with `row` updates one and takes it out of retirement.
    pub fn put_test(self, row: Option<TestRow>, facts: &TestFacts, now: Timestamp) -> Result<TestRow> {
        let TestFacts { key, id, language, framework, test_type, requirements, score, code_hash, is_legacy } = facts;
        let mut upsert = self.0.prepare_cached(
            "INSERT INTO tests (row, file, suite, name, test_id, language, framework, test_type, requirements, score,
                                code_hash, is_legacy, created_at, updated_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?13)
             ON CONFLICT DO UPDATE SET file = ?2, suite = ?3, name = ?4, test_id = ?5, language = ?6, framework = ?7,
                 test_type = ?8, requirements = ?9, score = ?10, code_hash = ?11, is_legacy = ?12, updated_at = ?13,
                 retired_at = NULL",
        )?;
        let (suite, requirements, code_hash) = (Json(&key.suite), Json(requirements), code_hash.cast_signed());
        upsert.execute(params![
            row,
            key.file,
            suite,
            key.name,
            id,
            language,
            framework,
            test_type,
            requirements,
            score,
            code_hash,
            is_legacy,
            Time(now)
        ])?;
        Ok(row.unwrap_or_else(|| self.0.last_insert_rowid()))
    }

    pub fn retire(self, row: TestRow, now: Timestamp) -> Result<()> {
        self.0
            .prepare_cached("UPDATE tests SET retired_at = ?2, updated_at = ?2 WHERE row = ?1")?
            .execute(params![row, Time(now)])?;
        Ok(())
    }

    /// `content` is JSON.
    pub fn put_content(self, row: TestRow, content: &str) -> Result<()> {
        let upsert = "INSERT INTO contents VALUES (?1, ?2) ON CONFLICT DO UPDATE SET content = ?2 WHERE content != ?2";
        self.0.prepare_cached(upsert)?.execute(params![row, content])?;
        Ok(())
    }

    pub fn content(self, row: TestRow) -> Result<Option<String>> {
        Ok(self
            .0
            .prepare_cached("SELECT content FROM contents WHERE test = ?1")?
            .query_row([row], |row| row.get(0))
            .optional()?)
    }
}

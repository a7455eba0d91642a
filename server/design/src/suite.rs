//! Rows that anything wrote, matched to a model.

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::audit::violation;
use crate::input::{Content, Faults, Node, Place};
use crate::label::{self, identity, quoted, spelt};
use crate::model::{Model, Parameter, some_of};
use crate::space::Row;
use crate::table::{self, Record, formula_safe};

/// How far down a table's header may stand.
const MOST_TITLE_ROWS: usize = 20;

#[derive(Debug, Default)]
pub struct Suite {
    pub rows: Vec<Entry>,
    extras: Vec<String>,
}

#[derive(Debug)]
pub struct Entry {
    pub place: Place,
    /// Or why it is no row of the model.
    row: Result<Row, String>,
}

/// Finds an item by its label, or else by any spelling that fits no other item.
struct Lookup {
    exact: FxHashMap<String, usize>,
    loose: FxHashMap<String, Option<usize>>,
}

impl Lookup {
    fn of(labels: impl Iterator<Item = String>) -> Self {
        let mut lookup = Self { exact: FxHashMap::default(), loose: FxHashMap::default() };
        for (position, label) in labels.enumerate() {
            lookup.loose.entry(gist(&label)).and_modify(|found| *found = None).or_insert(Some(position));
            lookup.exact.extend([(formula_safe(&label), position), (label, position)]);
        }
        lookup
    }

    fn find(&self, cell: &str) -> Option<usize> {
        let exact = |text: &str| self.exact.get(text).copied();
        let loose = |text: &str| self.loose.get(&gist(text)).copied().flatten();
        let trimmed = cell.trim();
        let found = exact(trimmed).or_else(|| exact(&quoted(cell))).or_else(|| loose(trimmed));
        found.or_else(|| loose(trimmed.strip_prefix('\'')?))
    }
}

/// What is left of a cell after a spreadsheet or Python has had it. Text that only looks like a number keeps its digits.
fn gist(cell: &str) -> String {
    let lower = cell.to_lowercase();
    match serde_json::from_str::<Value>(&lower) {
        Ok(Value::String(text)) => text.trim().to_owned(),
        Ok(value @ (Value::Array(_) | Value::Object(_))) => identity(&value),
        _ => lower,
    }
}

struct Matcher<'a> {
    model: &'a Model,
    names: Lookup,
    values: Vec<Lookup>,
}

impl<'a> Matcher<'a> {
    fn of(model: &'a Model) -> Self {
        let values = |parameter: &Parameter| Lookup::of((0..parameter.values.len()).map(|at| parameter.label(at)));
        let names = Lookup::of(model.parameters.iter().map(|parameter| label::of_text(&parameter.name)));
        Self { model, names, values: model.parameters.iter().map(values).collect() }
    }

    fn cell(&self, at: usize, cell: &str) -> Result<usize, String> {
        let parameter = &self.model.parameters[at];
        let as_number = || parameter.position(&cell.trim().parse::<serde_json::Number>().ok()?.into());
        let as_null = || parameter.position(&Value::Null).filter(|_| cell.trim() == "None");
        self.values[at].find(cell).or_else(as_number).or_else(as_null).ok_or_else(|| match cell.trim() {
            "" => format!("it gives no value for {}", quoted(&parameter.name)),
            _ => parameter.lacks(&quoted(cell)),
        })
    }

    /// A value of another type is taken by its text: PICT's models have no truths, and other tools write only text.
    fn node(&self, at: usize, node: Option<&Node>) -> Result<usize, String> {
        let (Some(node), parameter) = (node, &self.model.parameters[at]) else {
            return Err(format!("it gives no value for {}", quoted(&self.model.parameters[at].name)));
        };
        let value = node.value();
        parameter.position(&value).map(Ok).unwrap_or_else(|| match &node.content {
            Content::Number(_, written) => self.cell(at, written).map_err(|_| parameter.lacks(written)),
            _ => self.cell(at, node.text().unwrap_or(&spelt(&value))).map_err(|_| parameter.lacks(&spelt(&value))),
        })
    }

    /// The column of each parameter. Other headings go to `extras`.
    fn columns<'h>(
        &self,
        headings: impl Iterator<Item = &'h str>,
        extras: &mut Vec<String>,
    ) -> Result<Vec<Option<usize>>, String> {
        let mut columns = vec![None; self.values.len()];
        for (column, heading) in headings.enumerate() {
            match self.model.position(heading).or_else(|| self.names.find(heading)) {
                Some(at) if columns[at].is_some() => return Err(format!("{} is given twice", quoted(heading))),
                Some(at) => columns[at] = Some(column),
                None if heading.trim().is_empty() || extras.iter().any(|extra| extra == heading.trim()) => {}
                None => extras.push(heading.trim().to_owned()),
            }
        }
        Ok(columns)
    }

    fn entry(&self, node: &Node, extras: &mut Vec<String>) -> Result<Row, String> {
        let count = self.values.len();
        match &node.content {
            Content::Map(entries) => {
                let columns = self.columns(entries.iter().map(|(key, _)| key.as_str()), extras)?;
                (0..count).map(|at| self.node(at, columns[at].map(|column| &entries[column].1))).collect()
            }
            Content::List(items) if items.len() == count => (0..count).map(|at| self.node(at, items.get(at))).collect(),
            _ => Err(format!("it is neither an object nor a list of {count} values")),
        }
    }
}

impl Entry {
    /// Or why it is no valid row of the model.
    pub fn into_valid(self, model: &Model) -> Result<Row, String> {
        let row = self.row?;
        violation(&model.space, &row)
            .map_or(Ok(row), |forbidden| Err(format!("it breaks {}", model.origins[forbidden])))
    }
}

impl Suite {
    /// Fails, with every reason, unless all are valid.
    pub fn into_valid(self, model: &Model) -> Result<Vec<Row>> {
        let (mut rows, mut faults) = (Vec::new(), Faults::default());
        for (number, entry) in (1..).zip(self.rows) {
            let place = entry.place.clone();
            match entry.into_valid(model) {
                Ok(row) => rows.push(row),
                Err(reason) => faults.add(&place, format!("row {number} cannot be kept: {reason}")),
            }
        }
        faults.finish().map(|()| rows)
    }

    /// Names the columns or keys that are no parameter, such as an expected result.
    pub fn note(&self) -> Option<String> {
        let extras = some_of(self.extras.iter().map(|extra| quoted(extra)));
        (!extras.is_empty()).then(|| format!("these columns are no parameters, and are passed over: {extras}"))
    }

    /// A list of rows, alone or as `combinations`. A row is an object, or a list in the model's order.
    pub fn of_document(document: &Node, model: &Model) -> Result<Self> {
        let Some(rows) = document.get("combinations").unwrap_or(document).list() else {
            bail!("{}: a suite is a list of rows, alone or as \"combinations\"", document.place);
        };
        let (matcher, mut extras) = (Matcher::of(model), Vec::new());
        let entry = |node: &Node| Entry { place: node.place.clone(), row: matcher.entry(node, &mut extras) };
        Ok(Self { rows: rows.iter().map(entry).collect(), extras })
    }

    /// The header is the row, and the separator the sign, by which most parameters are named.
    pub fn of_table(text: &str, source: &str, model: &Model) -> Result<Self> {
        let matcher = Matcher::of(model);
        let headers = b"\t;,|".iter().flat_map(|&separator| {
            table::records(text, separator).take(MOST_TITLE_ROWS).map(move |record| (separator, record))
        });
        let fit = |(_, (line, cells)): &(u8, Record)| {
            let mut named: Vec<usize> = cells.iter().filter_map(|cell| matcher.names.find(cell)).collect();
            named.sort_unstable();
            named.dedup();
            (named.len(), std::cmp::Reverse(*line))
        };
        let Some((separator, (header_line, header))) = headers.max_by_key(fit) else { return Ok(Self::default()) };
        let place = |line| Place { source: source.into(), line: Some(line) };

        let mut extras = Vec::new();
        let columns = matcher.columns(header.iter().map(String::as_str), &mut extras);
        let columns = columns.map_err(|fault| anyhow::anyhow!("{}: {fault}", place(header_line)))?;
        let absent = model.parameters.iter().zip(&columns).filter(|(_, column)| column.is_none());
        let absent: Vec<String> = absent.map(|(parameter, _)| quoted(&parameter.name)).collect();
        ensure!(absent.is_empty(), "{}: the header has no column {}", place(header_line), some_of(absent.into_iter()));

        let is_row = |(line, cells): &Record| {
            *line > header_line && !(separator == b'|' && *line == header_line + 1 && table::is_rule(cells))
        };
        let entry = |(line, cells): Record| {
            let cell = |(at, column): (usize, &usize)| {
                let text = cells.get(*column).map_or("", String::as_str);
                // Where a semicolon separates cells, a comma is the decimal point.
                let with_point =
                    |fault| matcher.cell(at, &text.replace(',', ".")).ok().filter(|_| separator == b';').ok_or(fault);
                matcher.cell(at, text).or_else(with_point)
            };
            let row = match cells.iter().skip(header.len()).any(|cell| !cell.trim().is_empty()) {
                true => Err(format!("it has {} cells, and the header has {}", cells.len(), header.len())),
                false => columns.iter().flatten().enumerate().map(cell).collect(),
            };
            Entry { place: place(line), row }
        };
        Ok(Self { rows: table::records(text, separator).filter(is_row).map(entry).collect(), extras })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::table::Table;

    fn model(parameters: Value) -> Model {
        Model::read(&Node::of(&parameters, "model"), None).unwrap()
    }

    fn rows(suite: Result<Suite>) -> Vec<Result<Row, String>> {
        suite.unwrap().rows.into_iter().map(|entry| entry.row).collect()
    }

    #[test]
    fn every_value_survives_a_table_and_csv() {
        let values = json!([
            1, "1", "1.0", -1, "-1", true, "true", "TRUE", null, "null", "None", "", " ", " a", "a", "A", "\"a\"", "=A1",
            "'=A1", "@x", "a,b", "a;b", "a|b", "a\\", "a\\|b", "|", "---", "a\nb", "a\tb", "\u{1b}[31m", "日本", [1, "x"],
            {"k": 1}, "[1,\"x\"]"
        ]);
        for parameters in [json!({"=x|y": values}), json!({" p,q": values, "P": values, "p": values})] {
            let model = model(parameters);
            let labels = |at| model.parameters.iter().map(|parameter| parameter.label(at)).collect();
            let header = model.parameters.iter().map(|parameter| label::of_text(&parameter.name)).collect();
            let count = model.space.sizes[0];
            let table = Table { header, rows: (0..count).map(labels).collect() };
            for write in [Table::write_text, Table::write_csv] {
                let mut bytes = Vec::new();
                write(&table, &mut bytes).unwrap();
                let text = String::from_utf8(bytes).unwrap();
                let wanted: Vec<_> = (0..count).map(|at| Ok(vec![at; model.parameters.len()])).collect();
                assert_eq!(rows(Suite::of_table(&text, "suite", &model)), wanted, "{text}");
            }
        }
    }

    #[test]
    fn a_spreadsheets_export_is_read() {
        let model = model(json!({"os": ["Linux", "macOS"], "rate": [0.5, 2], "on": [true, false]}));
        let text = "Our suite;;\r\n\r\nID;ON;Rate;OS\r\n1;TRUE;0,5; linux\r\n;;;\r\n\r\n2;False;2.0;macOS\r\n";
        let suite = Suite::of_table(text, "suite", &model).unwrap();
        assert_eq!((suite.extras.join(""), suite.rows[1].place.to_string()), ("ID".into(), "suite:7".into()));
        assert_eq!(rows(Ok(suite)), [Ok(vec![0, 0, 0]), Ok(vec![1, 1, 1])]);
    }

    #[test]
    fn a_near_value_is_not_taken_for_another() {
        let model = model(json!({"python": ["3.1", "3.12"], "on": [true, "ab", "AB"]}));
        let suite = json!([["3.10", true], ["3.1", 1], ["3.1", "Ab"], {"python": "3.1"}, ["3.1"]]);
        assert!(rows(Suite::of_document(&Node::of(&suite, "suite"), &model)).iter().all(Result::is_err));
    }
}

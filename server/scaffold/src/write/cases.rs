//! A table of cases to one parametrized test. Its body is a hole.

use std::collections::BTreeSet;

use heck::ToUpperCamelCase;
use serde_json::Value as Json;
use utf_engine::contract::Section;
use utf_engine::source::Value;
use utf_engine::words::words;
use utf_engine::{Language, block_comment};

use super::{Setting, Used, unique_name};
use crate::Target;
use crate::syntax::{hole, indented, is_safe, json, json_key, literal, string, without_strings};

/// A Java method may compile to 64 KB, and a value takes up to 11 bytes.
const MOST_VALUES_IN_A_METHOD: usize = 4000;

pub struct Cases<'a> {
    /// Plain words, from which the test is named.
    pub claim: String,
    pub columns: Vec<&'a str>,
    pub rows: Vec<Vec<&'a Json>>,
}

/// What all values of a column are.
#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Truth,
    Int,
    Long,
    Real,
    Text,
    Mixed,
}

/// The code around a test's contract and its hole.
struct Frame {
    opening: String,
    /// How many steps deeper than usual the hole stands, and the lines between the contract and it.
    lead_in: (usize, String),
    closing: String,
}

impl Cases<'_> {
    /// `section` gives the text of each section after the ID.
    pub fn write(&self, target: &Target, id: &str, section: &dyn Fn(Section) -> String) -> String {
        let (language, setting) = (target.language, Setting { target, module: None });
        let name = unique_name(self.claim.clone(), language, &mut target.taken.iter().cloned().collect());
        let frame = match language {
            Language::Python => self.python(&name),
            Language::TypeScript | Language::JavaScript => self.script(&name, language),
            Language::Java => self.java(&name),
            Language::Go => self.go(&name),
            Language::Cpp => self.cpp(&name, &target.suite),
        };
        let writer = setting.writer();
        let (depth, step) = writer.indentation();
        let at = |code: &str, deeper: usize| indented(code, &step.repeat(depth + deeper));
        let need = hole("run the code under test with this case, and assert what must hold", language);
        let (before, block) =
            (at(&frame.opening, 0), block_comment(language, &step.repeat(depth + 1), "\n", id, section));
        let after = at(&frame.lead_in.1, 1) + &at(&need, 1 + frame.lead_in.0) + &at(&frame.closing, 0);
        writer.file(&format!("{before}{block}{after}"), &Used::by(without_strings(&(before.clone() + &after))))
    }

    fn sort(&self, column: usize) -> Sort {
        let all = |test: fn(&Json) -> bool| self.rows.iter().all(|row| test(row[column]));
        match () {
            () if all(Json::is_boolean) => Sort::Truth,
            () if all(|value| value.as_i64().is_some_and(|whole| i32::try_from(whole).is_ok())) => Sort::Int,
            () if all(Json::is_i64) => Sort::Long,
            () if all(|value| value.is_f64() || value.as_i64().is_some_and(is_safe)) => Sort::Real,
            () if all(Json::is_string) => Sort::Text,
            () => Sort::Mixed,
        }
    }

    /// Each row, with its values spelt and put into `form` in place of `_`.
    fn lines(&self, form: &str, spell: impl Fn(usize, &Json) -> String) -> Vec<String> {
        let cells = |row: &Vec<&Json>| row.iter().enumerate().map(|(at, value)| spell(at, value)).collect::<Vec<_>>();
        self.rows.iter().map(|row| form.replace('_', &cells(row).join(", "))).collect()
    }

    /// A name for each column that is neither a keyword nor another column's.
    fn fields(&self) -> Vec<String> {
        let mut taken = BTreeSet::new();
        let field = |column: &&str| {
            let name = words(&deunicode::deunicode(column)).collect::<Vec<_>>().join(" ").to_upper_camel_case();
            let name = if name.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
                name
            } else {
                format!("Value{name}")
            };
            let mut numbered = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}{number}")));
            numbered.find(|name| taken.insert(name.clone())).unwrap_or_default()
        };
        self.columns.iter().map(field).collect()
    }

    fn python(&self, name: &str) -> Frame {
        let rows = self.lines("    {_},\n", |at, value| entry(self.columns[at], value, Language::Python)).concat();
        let opening = format!("CASES = [\n{rows}]\n\n\n@pytest.mark.parametrize(\"case\", CASES)\ndef {name}(case):");
        Frame { opening, lead_in: (0, String::new()), closing: String::new() }
    }

    fn script(&self, name: &str, language: Language) -> Frame {
        let rows = self.lines("  { _ },\n", |at, value| entry(self.columns[at], value, language)).concat();
        let title = string(&format!("{name}: %#"), language);
        let opening = format!("const cases = [\n{rows}];\n\ntest.each(cases)({title}, (row) => {{");
        Frame { opening, lead_in: (0, String::new()), closing: "});".to_owned() }
    }

    fn java(&self, name: &str) -> Frame {
        let sorts: Vec<Sort> = (0..self.columns.len()).map(|column| self.sort(column)).collect();
        let rows = self.lines("        row(_)", |at, value| typed(value, sorts[at], Language::Java));
        let (mut methods, mut sources) = (String::new(), Vec::new());
        for (index, rows) in rows.chunks((MOST_VALUES_IN_A_METHOD / self.columns.len()).max(1)).enumerate() {
            let method = if index == 0 { "cases".to_owned() } else { format!("cases{}", index + 1) };
            let rows = rows.join(",\n");
            methods +=
                &format!("static Stream<Map<String, Object>> {method}() {{\n    return Stream.of(\n{rows});\n}}\n\n");
            sources.push(format!("\"{method}\""));
        }
        let names = self.columns.iter().map(|column| string(column, Language::Java)).collect::<Vec<_>>().join(", ");
        let opening = format!(
            "private static Map<String, Object> row(Object... values) {{
    String[] names = {{{names}}};
    Map<String, Object> row = new LinkedHashMap<>();
    for (int i = 0; i < names.length; i++) {{
        row.put(names[i], values[i]);
    }}
    return row;
}}

{methods}@ParameterizedTest(name = \"[{{index}}]\")
@MethodSource({{{}}})
void {name}(Map<String, Object> row) {{",
            sources.join(", ")
        );
        Frame { opening, lead_in: (0, String::new()), closing: "}".to_owned() }
    }

    fn go(&self, name: &str) -> Frame {
        let (fields, sorts) =
            (self.fields(), (0..self.columns.len()).map(|column| self.sort(column)).collect::<Vec<_>>());
        let width = fields.iter().map(String::len).max().unwrap_or_default();
        let types = ["bool", "int", "int64", "float64", "string", "any"];
        let declare = |(field, sort): (&String, &Sort)| format!("\t{field:width$} {}\n", types[*sort as usize]);
        let declared: String = fields.iter().zip(&sorts).map(declare).collect();
        let rows = self.lines("\t{_},\n", |at, value| typed(value, sorts[at], Language::Go)).concat();
        let lead_in = format!(
            "cases := []struct {{\n{declared}}}{{\n{rows}}}\nfor i, row := range cases {{\n\tt.Run(strconv.Itoa(i), \
             func(t *testing.T) {{\n\t\tt.Logf(\"%#v\", row)"
        );
        let closing = "\t\t})\n\t}\n}".to_owned();
        Frame { opening: format!("func {name}(t *testing.T) {{"), lead_in: (2, lead_in), closing }
    }

    fn cpp(&self, name: &str, suite: &str) -> Frame {
        let (fields, sorts) =
            (self.fields(), (0..self.columns.len()).map(|column| self.sort(column)).collect::<Vec<_>>());
        let types = ["bool", "int", "long long", "double", "std::string", "std::string"];
        let declare = |(field, sort): (&String, &Sort)| format!("  {} {field};\n", types[*sort as usize]);
        let declared: String = fields.iter().zip(&sorts).map(declare).collect();
        let print = |field: &String| format!("  *out << \" {field}=\" << testing::PrintToString(row.{field});\n");
        let printed: String = fields.iter().map(print).collect();
        let rows = self.lines("    {_},\n", |at, value| typed(value, sorts[at], Language::Cpp)).concat();
        let opening = format!(
            "struct Case {{\n{declared}}};\n\nvoid PrintTo(const Case& row, std::ostream* out) {{\n{printed}}}\n\n\
             const Case kCases[] = {{\n{rows}}};\n\nclass {suite} : public testing::TestWithParam<Case> {{}};\n\n\
             TEST_P({suite}, {name}) {{"
        );
        let closing = format!("}}\n\nINSTANTIATE_TEST_SUITE_P(Designed, {suite}, testing::ValuesIn(kCases));");
        Frame { opening, lead_in: (0, String::new()), closing }
    }
}

fn entry(key: &str, value: &Json, language: Language) -> String {
    format!("{}: {}", json_key(key, language), json(value, language, &|_| None))
}

/// For Java, Go and C++. What has no literal there, and in C++ any value of a mixed column, is given as its JSON.
fn typed(value: &Json, sort: Sort, language: Language) -> String {
    let is_cpp = language == Language::Cpp;
    match (value, value.as_i64()) {
        _ if is_cpp && sort == Sort::Mixed => string(&value.to_string(), language),
        (Json::String(text), _) if is_cpp && text.contains('\0') => {
            format!("std::string({}, {})", string(text, language), text.len())
        }
        (Json::Number(number), _) if sort == Sort::Real || number.is_f64() => {
            literal(&Value::Float(number.as_f64().unwrap_or_default()), None, language)
        }
        // Its digits alone are too large for the type.
        (_, Some(i64::MIN)) if is_cpp => format!("{}LL - 1", i64::MIN + 1),
        (_, Some(whole)) => {
            let is_long = sort == Sort::Long || i32::try_from(whole).is_err();
            literal(&Value::Int(whole), is_long.then_some("long"), language)
        }
        (Json::Null, _) => literal(&Value::Null, Some("Object"), language),
        (Json::Bool(_) | Json::String(_), _) => json(value, language, &|_| None),
        _ => string(&value.to_string(), language),
    }
}

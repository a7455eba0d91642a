//! A scenario for Playwright's `request` fixture, which needs no browser.

use utf_engine::Language;
use utf_scaffold::syntax::{indented, string, without_strings};

use super::writer::{BodyKind, Call, Phrases, Writer};
use crate::assertion::Operator;

pub struct Playwright(pub Language);

const PHRASES: Phrases = Phrases {
    comment: "//",
    environment: "present(process.env[$1])",
    as_text: "String($1)",
    in_url: "encodeURIComponent($1)",
    as_json: "JSON.stringify($1)",
    from_json: "JSON.parse($1)",
    joined_url: "new URL($1, BASE_URL || undefined).href",
    status: "response.status()",
    json: "body",
    text: "await response.text()",
    read_json: "body = await response.json();",
    header: "response.headers()[$1]",
    has_header: "$1 in response.headers()",
    media_type: "response.headers()[\"content-type\"].split(\";\")[0].trim().toLowerCase()",
    is_json: "expect(response.headers()[\"content-type\"]).toMatch(/json/i);",
    within: "expect(Date.now() - started).toBeLessThanOrEqual($1);",
    select: "select(body, $1)",
    length: "Object.keys($1).length",
    sum: "Number($1.reduce((sum, item) => sum + item, 0).toFixed(9))",
    capture: "captured[$1] = present($2);",
    conforms: "expect(new Validator($1, \"2020-12\", false).validate(body).errors).toEqual([]);",
    each: "expect($1).not.toEqual([]);\nfor (const value of $1) {\n  $2\n}",
};

impl Writer for Playwright {
    fn phrases(&self) -> &'static Phrases {
        &PHRASES
    }

    fn send(&self, call: &Call) -> String {
        let headers: Vec<String> = call.headers.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        let options = [
            Some(format!("method: {}", string(&call.method, self.0))),
            (!headers.is_empty()).then(|| format!("headers: {{{}}}", headers.join(", "))),
            call.body.as_ref().map(|(kind, body)| match kind {
                BodyKind::Json => format!("data: {body}"),
                BodyKind::Form => format!("form: {body}"),
                // Playwright would quote a string that is sent as JSON and is none.
                BodyKind::Text => format!("data: Buffer.from({body})"),
            }),
            Some(format!("timeout: {}", call.seconds * 1000.0)),
            (!call.follows_redirects).then(|| "maxRedirects: 0".to_owned()),
        ];
        let options: String = options.into_iter().flatten().map(|option| format!("  {option},\n")).collect();
        format!("{STARTED}\nresponse = await request.fetch({}, {{\n{options}}});", call.url)
    }

    fn assertion(&self, operator: Operator) -> String {
        match operator {
            Operator::Unequal => "expect(present($1)).not.toEqual($2);",
            // The matchers for order take no text, such as a date.
            Operator::Order(sign) => return format!("expect(comparable($1) {sign} comparable($2)).toBe(true);"),
            Operator::In(true) => "expect(contains($2, $1)).toBe(true);",
            Operator::In(false) => "expect(contains($2, $1)).toBe(false);",
            Operator::Contains(true) => "expect(contains($1, $2)).toBe(true);",
            Operator::Contains(false) => "expect(contains($1, $2)).toBe(false);",
            Operator::Matches => "expect($1).toMatch(new RegExp($2));",
            Operator::Equal | Operator::Exists | Operator::Absent => "expect($1).toEqual($2);",
        }
        .to_owned()
    }

    fn file(&self, name: &str, base: &str, block: &dyn Fn(&str) -> String, code: &str) -> (String, Vec<&'static str>) {
        let is_timed = code.lines().any(|line| line.starts_with("expect(Date.now()"));
        let lines: Vec<&str> = code.lines().filter(|line| is_timed || *line != STARTED).collect();
        let statements: String = lines.iter().filter(|line| !line.starts_with("//")).copied().collect();
        let used = without_strings(&format!("{base}{statements}"));
        let only_used = |parts: &[(&str, &'static str)]| -> Vec<&'static str> {
            parts.iter().filter(|(sign, _)| used.contains(sign)).map(|(_, part)| *part).collect()
        };
        let typed = |parts: Vec<&str>| match self.0 {
            Language::TypeScript => parts.concat(),
            _ => parts.concat().replace(": any[]", "").replace(": any", ""),
        };
        let imports = only_used(&[
            ("contains(", "import { isDeepStrictEqual } from \"node:util\";\n"),
            ("Validator(", "import { Validator } from \"@cfworker/json-schema\";\n"),
            ("", "import { expect, test } from \"@playwright/test\";\n"),
            ("select(", "import { query } from \"jsonpath-rfc9535\";\n"),
        ]);
        let variables = only_used(&[
            ("captured[", "  const captured: any = {};\n"),
            ("", "  let response;\n"),
            ("body = ", "  let body;\n"),
            ("started = ", "  let started;\n"),
        ]);
        let file = format!(
            "{}\nconst BASE_URL = process.env.UTF_BASE_URL || {base};\n\ntest({}, async ({{ request }}) => {{\n{}{}\n{}}});\n{}",
            imports.concat(),
            string(name, self.0),
            block("  "),
            typed(variables),
            indented(&lines.join("\n"), "  "),
            typed(only_used(&HELPERS)),
        );
        let needs =
            [("", "@playwright/test"), ("select(", "jsonpath-rfc9535"), ("Validator(", "@cfworker/json-schema")];
        (file, only_used(&needs))
    }
}

const STARTED: &str = "started = Date.now();";

const HELPERS: [(&str, &str); 4] = [
    ("select(", "\nfunction select(body: any, path: any): any[] {\n  return query(body, path);\n}\n"),
    (
        "present(",
        "\nfunction present(value: any) {\n  if (value === undefined) throw new Error(\"a value is missing\");\n  return value;\n}\n",
    ),
    (
        "comparable(",
        "\nfunction comparable(value: any) {\n  if (![\"number\", \"string\"].includes(typeof value)) \
         throw new Error(`${value} has no order`);\n  return value;\n}\n",
    ),
    (
        "contains(",
        "\nfunction contains(whole: any, part: any) {\n  if (part === undefined) throw new Error(\"a value is missing\");\n  \
         if (Array.isArray(whole)) return whole.some((item) => isDeepStrictEqual(item, part));\n  \
         return typeof whole === \"string\" ? whole.includes(part) : part in whole;\n}\n",
    ),
];

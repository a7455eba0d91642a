//! A scenario for pytest, with httpx.

use utf_engine::Language;
use utf_scaffold::syntax::{indented, string, test_name, without_strings};

use super::writer::{BodyKind, Call, Phrases, Writer};
use crate::assertion::Operator;

pub struct Pytest;

const PHRASES: Phrases = Phrases {
    comment: "#",
    environment: "os.environ[$1]",
    as_text: "str($1)",
    in_url: "quote(str($1), safe=\"\")",
    as_json: "json.dumps($1)",
    from_json: "json.loads($1)",
    joined_url: "urljoin(BASE_URL, $1)",
    status: "response.status_code",
    json: "body",
    text: "response.text",
    read_json: "body = response.json()",
    header: "response.headers[$1]",
    has_header: "($1 in response.headers)",
    media_type: "response.headers[\"content-type\"].split(\";\")[0].strip().lower()",
    is_json: "assert \"json\" in response.headers[\"content-type\"].lower()",
    within: "assert response.elapsed.total_seconds() * 1000 <= $1",
    select: "jsonpath_rfc9535.find($1, body).values()",
    length: "len($1)",
    sum: "round(sum($1), 9)",
    capture: "captured[$1] = $2",
    conforms: "jsonschema.validate(body, $1, format_checker=jsonschema.FormatChecker())",
    each: "values = $1\nassert values\nfor value in values:\n    $2",
};

impl Writer for Pytest {
    fn phrases(&self) -> &'static Phrases {
        &PHRASES
    }

    fn send(&self, call: &Call) -> String {
        let headers: Vec<String> = call.headers.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        let arguments = [
            Some(string(&call.method, Language::Python)),
            Some(call.url.clone()),
            (!headers.is_empty()).then(|| format!("headers={{{}}}", headers.join(", "))),
            call.body.as_ref().map(|(kind, body)| match kind {
                BodyKind::Json => format!("json={body}"),
                BodyKind::Form => format!("data={body}"),
                BodyKind::Text => format!("content={body}"),
            }),
            Some(format!("timeout={}", call.seconds)),
            (!call.follows_redirects).then(|| "follow_redirects=False".to_owned()),
        ];
        let arguments: String = arguments.into_iter().flatten().map(|argument| format!("    {argument},\n")).collect();
        format!("response = client.request(\n{arguments})")
    }

    fn assertion(&self, operator: Operator) -> String {
        match operator {
            Operator::Unequal => "assert $1 != $2",
            Operator::Order(sign) => return format!("assert $1 {sign} $2"),
            Operator::In(true) => "assert $1 in $2",
            Operator::In(false) => "assert $1 not in $2",
            Operator::Contains(true) => "assert $2 in $1",
            Operator::Contains(false) => "assert $2 not in $1",
            Operator::Matches => "assert re.search($2, $1)",
            Operator::Equal | Operator::Exists | Operator::Absent => "assert $1 == $2",
        }
        .to_owned()
    }

    fn file(&self, name: &str, base: &str, block: &dyn Fn(&str) -> String, code: &str) -> (String, Vec<&'static str>) {
        // In Python 1 equals True, and in JSON it does not.
        let strictly = |line: &str| match ["True", "False", "None"]
            .iter()
            .find_map(|word| Some((line.strip_suffix(&format!(" == {word}"))?, word)))
        {
            Some((left, word)) => format!("{left} is {word}\n"),
            None => format!("{line}\n"),
        };
        let is_code = |line: &&str| !line.starts_with('#');
        let used = without_strings(&format!("{base}\n{}", code.lines().filter(is_code).collect::<Vec<_>>().join("\n")));
        let import = |(sign, line): &(&str, &'static str)| if used.contains(sign) { *line } else { "" };
        let imports: String = [
            ("json.dumps", "import json\n"),
            ("json.loads", if used.contains("json.dumps") { "" } else { "import json\n" }),
            ("", "import os\n"),
            ("re.search", "import re\n"),
            ("quote(", "from urllib.parse import quote\n"),
            ("urljoin(", "from urllib.parse import urljoin\n"),
            ("", "\nimport httpx\n"),
            ("jsonpath_rfc9535.", "import jsonpath_rfc9535\n"),
            ("jsonschema.", "import jsonschema\n"),
        ]
        .iter()
        .map(import)
        .collect();
        let needs = [("", "httpx"), ("jsonpath_rfc9535.", "jsonpath-rfc9535"), ("jsonschema.", "jsonschema[format]")];
        let file = format!(
            "{imports}\nBASE_URL = os.environ.get(\"UTF_BASE_URL\") or {base}\n\n\ndef {}():\n{}{}    \
             with httpx.Client(follow_redirects=True) as client:\n{}",
            test_name(name, Language::Python),
            block("    "),
            import(&("captured[", "    captured = {}\n")),
            indented(&code.lines().map(strictly).collect::<String>(), "        "),
        );
        (file, needs.iter().map(import).filter(|need| !need.is_empty()).collect())
    }
}

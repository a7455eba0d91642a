//! Go's `testing`, alone or with testify. The tests are in the package that they test.

use utf_engine::source::{ErrorKind, Parameter, Route, Symbol};

use super::{Body, Expect, Request, Setting, Used, Writer, paragraphs, sorted_lines};
use crate::Framework;

const STANDARD: [&str; 10] = [
    "encoding/json",
    "errors",
    "net/http",
    "net/http/httptest",
    "reflect",
    "strconv",
    "strings",
    "testing",
    "time",
    "github.com/stretchr/testify/require",
];

pub(super) struct Go<'a>(pub Setting<'a>);

impl Go<'_> {
    /// One check, as testify's call or as the condition on which the test fails and what it then says.
    fn require(&self, testify: &str, fails_if: &str, complaint: &str) -> String {
        match self.0.target.framework {
            Framework::Testify => format!("require.{testify}"),
            _ => format!("if {fails_if} {{\n\tt.Fatalf({complaint})\n}}"),
        }
    }

    /// A call that gives the handler which serves a route.
    fn handler(&self, route: &Route) -> Option<String> {
        let is_maker = |symbol: &&Symbol| {
            let gives_handler = matches!(&symbol.results[..], [only] if ["Handler", "Mux", "Engine", "Router", "Echo"].iter().any(|end| only.ends_with(end)));
            Some(&symbol.name) == route.added_in.as_ref()
                && symbol.owner.is_empty()
                && symbol.parameters.is_empty()
                && gives_handler
        };
        self.0.module?.symbols.iter().find(is_maker).map(|symbol| format!("{}()", symbol.name))
    }
}

impl Writer for Go<'_> {
    fn indentation(&self) -> (usize, &'static str) {
        (0, "\t")
    }

    fn unused(&self, parameter: &Parameter) -> Option<String> {
        let type_name = parameter.type_name.as_deref()?;
        let has_nil =
            ["*", "[]", "map[", "func", "chan ", "interface"].iter().any(|start| type_name.starts_with(start));
        Some(match type_name {
            "context.Context" => "context.Background()".to_owned(),
            _ if has_nil || matches!(type_name, "any" | "error") => "nil".to_owned(),
            _ => format!("*new({type_name})"),
        })
    }

    fn declare(&self, name: &str, type_name: &str, _: &str) -> String {
        format!("var {name} {type_name}")
    }

    fn check(&self, symbol: &Symbol, call: &str, expect: Expect<'_>, body: &mut Body) {
        let has_error = symbol.results.last().is_some_and(|last| last == "error");
        let receiving = |first: &str| {
            let name = |index: usize| match index {
                _ if has_error && index + 1 == symbol.results.len() => "err",
                0 => first,
                _ => "_",
            };
            format!("{} := {call}", (0..symbol.results.len()).map(name).collect::<Vec<_>>().join(", "))
        };
        let no_error =
            has_error.then(|| self.require("NoError(t, err)", "err != nil", "\"unexpected error: %v\", err"));
        let mut lines = Vec::new();
        match expect {
            Expect::Equal(want, is_scalar) => {
                let differs = if is_scalar { format!("got != {want}") } else { format!("!reflect.DeepEqual(got, {want})") };
                let check = self.require(&format!("EqualValues(t, {want}, got)"), &differs, &format!("\"got %v, want %v\", got, {want}"));
                lines.extend([Some(receiving("got")), no_error, Some(check)]);
            }
            Expect::Null => {
                lines.extend([Some(receiving("got")), no_error, Some(self.require("Nil(t, got)", "got != nil", "\"got %v, want nil\", got"))]);
            }
            Expect::Error(error) if error.kind == ErrorKind::Panic => lines.push(Some(match self.0.target.framework {
                Framework::Testify => format!("require.Panics(t, func() {{ {call} }})"),
                _ => format!("defer func() {{\n\tif recover() == nil {{\n\t\tt.Fatal(\"no panic\")\n\t}}\n}}()\n{call}"),
            })),
            Expect::Error(error) => {
                lines.push(Some(receiving("_")));
                lines.push(Some(match (&error.kind, self.0.message(error).map(|message| self.0.string(&message))) {
                    (ErrorKind::Sentinel(name), _) => {
                        self.require(&format!("ErrorIs(t, err, {name})"), &format!("!errors.Is(err, {name})"), &format!("\"got error %v, want %v\", err, {name}"))
                    }
                    (ErrorKind::Type(name), _) => {
                        let check = self.require("ErrorAs(t, err, &target)", "!errors.As(err, &target)", "\"got error %v, want a %T\", err, target");
                        format!("var target {name}\n{check}")
                    }
                    (_, Some(text)) => self.require(
                        &format!("ErrorContains(t, err, {text})"),
                        &format!("err == nil || !strings.Contains(err.Error(), {text})"),
                        &format!("\"got error %v, want one with %q\", err, {text}"),
                    ),
                    _ => self.require("Error(t, err)", "err == nil", "\"got no error\""),
                }));
            }
            Expect::NoError | Expect::Effect if has_error => lines.extend([Some(receiving("_")), no_error]),
            Expect::NoError => lines.push(Some(format!("defer func() {{\n\tif cause := recover(); cause != nil {{\n\t\tt.Fatalf(\"panic: %v\", cause)\n\t}}\n}}()\n{call}"))),
            Expect::Effect => lines.push(Some(call.to_owned())),
            Expect::Within(budget) => {
                lines.push(Some(format!("result := testing.Benchmark(func(b *testing.B) {{\n\tfor i := 0; i < b.N; i++ {{\n\t\t{call}\n\t}}\n}})")));
                lines.push(Some(format!("got, want := time.Duration(result.NsPerOp()), time.Duration({budget})*time.Millisecond")));
                lines.push(Some(self.require("Less(t, got, want)", "got >= want", "\"a call takes %v, want under %v\", got, want")));
            }
        }
        body.lines.extend(lines.into_iter().flatten());
    }

    fn request(&self, request: &Request<'_>, body: &mut Body) {
        let handler = self.handler(request.route).unwrap_or_else(|| {
            body.hole_variable(
                "handler",
                "http.Handler",
                "the handler that serves this route".to_owned(),
                self.0.target.language,
            );
            "handler".to_owned()
        });
        let content = request.body.map_or_else(|| "nil".to_owned(), |text| format!("strings.NewReader(\"{text}\")"));
        let (method, path, status) =
            (self.0.string(&request.route.method), self.0.string(&request.path), &request.status);
        body.say(format!("request := httptest.NewRequest({method}, {path}, {content})"));
        body.lines
            .extend(request.body.map(|_| "request.Header.Set(\"Content-Type\", \"application/json\")".to_owned()));
        body.lines
            .extend(request.authorization.map(|value| format!("request.Header.Set(\"Authorization\", \"{value}\")")));
        body.say(format!("response := httptest.NewRecorder()\n{handler}.ServeHTTP(response, request)"));
        body.say(self.require(
            &format!("Equal(t, {status}, response.Code)"),
            &format!("response.Code != {status}"),
            &format!("\"got status %d, want %d\", response.Code, {status}"),
        ));
        if !request.keys.is_empty() {
            body.say("var fields map[string]any\nerr := json.Unmarshal(response.Body.Bytes(), &fields)");
            body.say(self.require("NoError(t, err)", "err != nil", "\"the body is no JSON object: %v\", err"));
        }
        for key in request.keys.iter().map(|key| self.0.string(key)) {
            body.say(self.require(
                &format!("Contains(t, fields, {key})"),
                &format!("_, ok := fields[{key}]; !ok"),
                &format!("\"the body lacks %q\", {key}"),
            ));
        }
    }

    fn frame(&self, name: &str, _: &Body) -> (String, &'static str) {
        (format!("func {name}(t *testing.T) {{"), "}")
    }

    fn file(&self, tests: &str, used: &Used) -> String {
        let last = |path: &str| path.rsplit('/').next().unwrap_or(path).to_owned();
        let standard = STANDARD.iter().map(|path| (last(path), *path));
        let of_source = self
            .0
            .module
            .iter()
            .flat_map(|module| &module.imports)
            .map(|import| (import.local.clone(), import.module.as_str()));
        let mut packages: Vec<(String, &str)> =
            standard.chain(of_source).filter(|(name, _)| !name.is_empty() && used.has(&format!("{name}."))).collect();
        packages.sort_by(|a, b| a.0.cmp(&b.0));
        packages.dedup_by(|a, b| a.0 == b.0);
        let group = |is_foreign: bool| {
            let own = packages
                .iter()
                .filter(|(_, path)| path.split('/').next().is_some_and(|host| host.contains('.')) == is_foreign);
            sorted_lines(own.map(|(name, path)| {
                if *name == last(path) { format!("\t\"{path}\"") } else { format!("\t{name} \"{path}\"") }
            }))
        };
        let imports = format!("import (\n{})", paragraphs([group(false), group(true)], "\n\n"));
        paragraphs(
            [&format!("package {}", self.0.target.package.as_deref().unwrap_or("main")), &imports, tests],
            "\n\n",
        )
    }
}

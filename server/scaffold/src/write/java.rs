//! JUnit 5, with its own assertions or AssertJ's.

use utf_engine::source::{ErrorKind, Parameter, Symbol};

use super::{Body, Expect, NEEDS_SERVICE, Request, Setting, Used, Writer, paragraphs, sorted_lines};
use crate::Framework;
use crate::syntax::hole_variable;

const JUNIT: [&str; 7] =
    ["assertDoesNotThrow", "assertEquals", "assertNull", "assertThrows", "assertTimeout", "assertTrue", "fail"];
const STANDARD: [&str; 12] = [
    "java.net.URI",
    "java.net.http.HttpClient",
    "java.net.http.HttpRequest",
    "java.net.http.HttpResponse",
    "java.time.Duration",
    "java.util.LinkedHashMap",
    "java.util.List",
    "java.util.Map",
    "java.util.stream.Stream",
    "org.junit.jupiter.api.Test",
    "org.junit.jupiter.params.ParameterizedTest",
    "org.junit.jupiter.params.provider.MethodSource",
];

pub(super) struct Java<'a>(pub Setting<'a>);

impl Java<'_> {
    fn equals(&self, actual: &str, expected: &str) -> String {
        match self.0.target.framework {
            Framework::AssertJ => format!("assertThat({actual}).isEqualTo({expected});"),
            _ => format!("assertEquals({expected}, {actual});"),
        }
    }

    fn contains(&self, actual: &str, part: &str) -> String {
        match self.0.target.framework {
            Framework::AssertJ => format!("assertThat({actual}).contains({});", self.0.string(part)),
            _ => format!("assertTrue({actual}.contains({}), {actual});", self.0.string(part)),
        }
    }
}

impl Writer for Java<'_> {
    fn indentation(&self) -> (usize, &'static str) {
        (1, "    ")
    }

    fn unused(&self, parameter: &Parameter) -> Option<String> {
        let type_name = parameter.type_name.as_ref()?;
        Some(if type_name == "char" { "'a'".to_owned() } else { format!("({type_name}) null") })
    }

    fn declare(&self, name: &str, type_name: &str, value: &str) -> String {
        format!("{type_name} {name} = {value};")
    }

    fn check(&self, symbol: &Symbol, call: &str, expect: Expect<'_>, body: &mut Body) {
        body.throws_anything = symbol.throws_anything;
        body.say(match expect {
            Expect::Equal(expected, true) => self.equals(call, &expected),
            Expect::Equal(expected, false) => format!("Object actual = {call};\n{}", self.equals("actual", &expected)),
            Expect::Null => format!("assertNull({call});"),
            Expect::NoError => format!("assertDoesNotThrow(() -> {call});"),
            Expect::Error(error) => {
                let class = if let ErrorKind::Type(name) = &error.kind {
                    self.0.qualified(name)
                } else {
                    "Exception".to_owned()
                };
                let throws = format!("assertThrows({class}.class, () -> {call});");
                match self.0.message(error) {
                    Some(message) => {
                        format!("{class} error = {throws}\n{}", self.contains("error.getMessage()", &message))
                    }
                    None => throws,
                }
            }
            Expect::Effect => format!("{call};"),
            Expect::Within(budget) => format!("assertTimeout(Duration.ofMillis({budget}), () -> {call});"),
        });
    }

    fn request(&self, request: &Request<'_>, body: &mut Body) {
        body.needs.push(NEEDS_SERVICE.to_owned());
        let mut built = format!("request({})", self.0.string(&request.path));
        built.extend(request.authorization.map(|value| format!("\n        .header(\"Authorization\", \"{value}\")")));
        built.extend(request.body.map(|_| "\n        .header(\"Content-Type\", \"application/json\")"));
        let content = request.body.map_or_else(|| "noBody()".to_owned(), |text| format!("ofString(\"{text}\")"));
        let method = &request.route.method;
        body.say(format!("HttpResponse<String> response = send({built}\n        .method(\"{method}\", HttpRequest.BodyPublishers.{content}));"));
        body.say(self.equals("response.statusCode()", &request.status));
    }

    fn frame(&self, name: &str, body: &Body) -> (String, &'static str) {
        let thrown = if body.throws_anything { "Throwable" } else { "Exception" };
        (format!("@Test\nvoid {name}() throws {thrown} {{"), "}")
    }

    fn file(&self, tests: &str, used: &Used) -> String {
        let target = self.0.target;
        let helpers = used.has("send(request(").then(|| {
            format!(
                "    private static HttpRequest.Builder request(String path) {{
        {}
        return HttpRequest.newBuilder(URI.create(address + path));
    }}

    private static HttpResponse<String> send(HttpRequest.Builder request) throws Exception {{
        return HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
    }}

",
                hole_variable("address", "String", "the address of the running service", target.language)
            )
        });
        let helpers = helpers.unwrap_or_default();
        let used = used.and_by(&helpers);
        let own = JUNIT
            .iter()
            .filter(|name| used.has(&format!("{name}(")))
            .map(|name| format!("import static org.junit.jupiter.api.Assertions.{name};"));
        let fluent =
            used.has("assertThat(").then(|| "import static org.assertj.core.api.Assertions.assertThat;".to_owned());
        let imports = || self.0.module.iter().flat_map(|module| &module.imports);
        // A wildcard on a class brings in members, which no test names.
        let of_source = imports().filter_map(|import| match &import.name {
            Some(name) => {
                (used.has(name) && name.starts_with(char::is_uppercase)).then(|| format!("{}.{name}", import.module))
            }
            None => (!import.module.contains(char::is_uppercase) && helpers.is_empty())
                .then(|| format!("{}.*", import.module)),
        });
        let is_needed = |class: &&str| {
            class.rsplit('.').next().is_some_and(|name| used.has(name) && imports().all(|import| import.local != name))
        };
        let classes = STANDARD
            .into_iter()
            .filter(is_needed)
            .map(str::to_owned)
            .chain(of_source)
            .map(|class| format!("import {class};"));
        let package = target.package.as_ref().map(|package| format!("package {package};")).unwrap_or_default();
        let class = format!("class {} {{\n{helpers}{tests}}}", target.suite);
        paragraphs([package, sorted_lines(own.chain(fluent)), sorted_lines(classes), class], "\n\n")
    }
}

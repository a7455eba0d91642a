//! GoogleTest.

use utf_engine::source::{ErrorKind, Parameter, Symbol};

use super::{Body, Expect, Request, Setting, Used, Writer, paragraphs, sorted_lines};
use crate::syntax::hole_helper;

const HEADERS: [(&str, &str); 7] = [
    ("std::chrono", "chrono"),
    ("Hole<", "stdexcept"),
    ("Hole<", "type_traits"),
    ("std::ostream", "ostream"),
    ("std::string", "string"),
    ("std::move", "utility"),
    ("std::vector", "vector"),
];

pub(super) struct Cpp<'a>(pub Setting<'a>);

impl<'a> Setting<'a> {
    /// The tests stand in the namespace of the first public symbol, where its types are in scope.
    fn namespace(self) -> &'a [String] {
        let first = self.module.and_then(|module| module.symbols.iter().find(|symbol| symbol.is_public));
        first.map_or(&[], |symbol| &symbol.namespace)
    }

    /// A symbol's class, or a member of that, as the tests name it.
    pub(super) fn path_in_cpp(self, symbol: &Symbol, member: Option<&String>) -> String {
        let inner = symbol.namespace.strip_prefix(self.namespace()).unwrap_or(&symbol.namespace);
        inner.iter().chain(&symbol.owner).chain(member).map(String::as_str).collect::<Vec<_>>().join("::")
    }
}

impl Writer for Cpp<'_> {
    fn indentation(&self) -> (usize, &'static str) {
        (0, "  ")
    }

    fn unused(&self, parameter: &Parameter) -> Option<String> {
        parameter.type_name.as_ref().filter(|name| name.ends_with('*')).map(|_| "nullptr".to_owned())
    }

    fn construct(&self, class: &str, arguments: &str) -> String {
        format!("{class}({arguments})")
    }

    fn declare(&self, name: &str, type_name: &str, value: &str) -> String {
        format!("{type_name} {name}{};", value.strip_prefix(type_name).filter(|rest| *rest != "()").unwrap_or_default())
    }

    fn check(&self, _: &Symbol, call: &str, expect: Expect<'_>, body: &mut Body) {
        body.say(match expect {
            Expect::Equal(expected, _) if expected.starts_with('"') => {
                format!("EXPECT_EQ(std::string({call}), {expected});")
            }
            Expect::Equal(expected, _) => format!("EXPECT_EQ({call}, {expected});"),
            Expect::Null => format!("EXPECT_EQ({call}, nullptr);"),
            Expect::NoError => format!("EXPECT_NO_THROW({call});"),
            Expect::Error(error) => match &error.kind {
                ErrorKind::Type(name) => format!("EXPECT_THROW({call}, {});", self.0.qualified(name)),
                _ => format!("EXPECT_ANY_THROW({call});"),
            },
            Expect::Effect => format!("{call};"),
            Expect::Within(budget) => format!(
                "const auto start = std::chrono::steady_clock::now();
for (int i = 0; i < 100; ++i) {call};
const std::chrono::duration<double, std::milli> actual = std::chrono::steady_clock::now() - start;
EXPECT_LT(actual.count() / 100, {budget});"
            ),
        });
    }

    fn request(&self, request: &Request<'_>, body: &mut Body) {
        body.hole(
            format!("send {}, for which C++ has no standard client", request.route.title()),
            self.0.target.language,
        );
    }

    fn frame(&self, name: &str, _: &Body) -> (String, &'static str) {
        (format!("TEST({}, {name}) {{", self.0.target.suite), "}")
    }

    fn file(&self, tests: &str, used: &Used) -> String {
        let target = self.0.target;
        let own = self.0.module.map(|_| format!("#include {}", self.0.string(&target.module))).unwrap_or_default();
        let throws = ("std::", "stdexcept");
        let standard =
            HEADERS.iter().chain(used.has("EXPECT_THROW").then_some(&throws)).filter(|(name, _)| used.has(name));
        let standard = sorted_lines(standard.map(|(_, header)| format!("#include <{header}>")));
        let (opening, closing) = match self.0.namespace().join("::") {
            name if name.is_empty() => ("namespace {".to_owned(), "}  // namespace".to_owned()),
            name => {
                (format!("namespace {name} {{\nnamespace {{"), format!("}}  // namespace\n}}  // namespace {name}"))
            }
        };
        let helper = hole_helper(target.language).filter(|_| used.has("Hole<")).unwrap_or_default();
        paragraphs([&own, &standard, "#include <gtest/gtest.h>", &opening, helper, tests, &closing], "\n\n")
    }
}

//! Surefire, which names methods (`prices(int)[1]`), and Gradle, which gives only display names (`[1] -1`).

use rustc_hash::FxHashMap;
use utf_model::Case;

use super::classes::Class;
use super::template::{Template, plain};
use super::titles::Titles;
use super::{Declared, Fits};

#[derive(Default)]
pub struct Index<'a> {
    classes: Vec<Members<'a>>,
    /// By `shop.CartTest$Empty`. Two modules may each have a class of the name.
    by_name: FxHashMap<String, Vec<usize>>,
    /// By the name of the outermost class, then by each way to display the class.
    by_display: FxHashMap<String, FxHashMap<String, Vec<usize>>>,
}

#[derive(Default)]
struct Members<'a> {
    methods: FxHashMap<&'a str, Fits>,
    displayed: Titles,
}

impl<'a> Index<'a> {
    pub fn new<'c>(classes: impl Iterator<Item = &'c Class<'a>>) -> Self
    where
        'a: 'c,
    {
        let mut index = Self::default();
        for class in classes {
            let Some((outermost, own)) = class.names.first().zip(class.displayed.last()) else { continue };
            let package = class.file.package.as_ref().map(|package| format!("{package}.")).unwrap_or_default();
            let at = index.classes.len();
            index.by_name.entry(format!("{package}{}", class.names.join("$"))).or_default().push(at);
            let displays = index.by_display.entry(format!("{package}{outermost}")).or_default();
            for display in [own, &class.displayed.join(" "), &class.names.join("$")] {
                displays.entry(plain(display)).or_default().push(at);
            }
            let mut members = Members::default();
            class.tests.iter().for_each(|test| members.add(*test));
            index.classes.push(members);
        }
        index
    }

    pub fn find(&self, case: &Case) -> Fits {
        // Surefire may put a display name in `classname`, and then only the suite has the real one.
        let by_display = || {
            let outermost = case.suites.last()?.split('$').next()?;
            self.by_display.get(outermost)?.get(&plain(&case.classname))
        };
        let classes = self.by_name.get(&case.classname).or_else(by_display).into_iter().flatten();
        classes.flat_map(|class| self.classes[*class].find(&case.name)).collect()
    }
}

impl<'a> Members<'a> {
    fn add(&mut self, Declared { position, test, naming, .. }: Declared<'a>) {
        self.methods.entry(&test.name).or_default().push(position);
        let display = naming.aliases.first().map(|display| Template::of_title(display));
        if let Some(pattern) = &naming.case_pattern {
            let display = display.clone().unwrap_or_else(|| Template::of_title(&format!("{}(${{}})", test.name)));
            self.displayed.add(Template::of_junit_pattern(pattern, &display), position);
        }
        // JUnit's `ReplaceUnderscores`, which may be set outside the source.
        let spaced = || test.name.contains('_').then(|| Template::of_title(&test.name.replace('_', " ")));
        if let Some(display) = display.or_else(spaced) {
            self.displayed.add(display, position);
        }
    }

    fn find(&self, name: &str) -> Fits {
        let (method, title) = (method_in(name), plain(name));
        let mut fits = method.and_then(|method| self.methods.get(method)).cloned().unwrap_or_default();
        fits.extend(self.displayed.exactly(&title));
        if fits.is_empty() {
            // A pattern such as `{0}` must not take in a method that is gone, or `initializationError`.
            let is_method =
                method.is_some_and(|method| !method.starts_with(char::is_uppercase) || name.ends_with("()"));
            fits = self.displayed.by_template(&[&title], !is_method);
        }
        fits
    }
}

/// `prices` from `prices`, `prices(int)[1]`, `prices{int}[1]` or `prices[0]`.
fn method_in(name: &str) -> Option<&str> {
    let method = name.split(['(', '[', '{']).next()?;
    let is_name = method.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '$'));
    (is_name && !name.starts_with(|first: char| first.is_ascii_digit() || "([{".contains(first))).then_some(method)
}

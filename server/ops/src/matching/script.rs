//! JavaScript's runners, which each join a test's title to those of its suites in a way of their own.

use rustc_hash::FxHashMap;
use utf_engine::{Language, Naming, Outline, Test};
use utf_model::Case;

use super::paths::{Paths, Reported, Root};
use super::template::{Template, plain};
use super::titles::Titles;
use super::{Declared, Fits, language_of};

const NESTING: &str = " > ";

#[derive(Default)]
pub struct Index {
    files: Paths<Joined>,
    anywhere: Joined,
    halves: FxHashMap<usize, Halves>,
}

/// A test's whole title, split where its own begins.
struct Halves {
    suites: Template,
    own: Template,
}

/// The same tests by `cart adds` and by `cart > adds`.
#[derive(Default)]
struct Joined {
    spaced: Titles,
    nested: Titles,
}

/// When a title with blanks may take a case.
#[derive(Clone, Copy, PartialEq)]
pub enum Templates {
    Never,
    IfNoLiteralFits,
    Always,
}

/// The whole titles that a case may stand for.
#[derive(Default)]
struct Readings {
    /// The first that fits is the one.
    nested: Vec<String>,
    /// These are equally likely.
    spaced: Vec<String>,
    /// The tests that it may be a subtest of, innermost first.
    parents: Vec<String>,
    /// The suites and the test's own title, if the case can only be read as giving them apart.
    halves: Option<[String; 2]>,
}

impl Index {
    pub fn new<'a>(tests: impl Iterator<Item = Declared<'a>>) -> Self {
        let mut index = Self::default();
        for Declared { position, outline, test, naming } in tests {
            let mut titles = titles(outline, test, naming);
            for joined in [index.files.entry(&outline.path), &mut index.anywhere] {
                joined.spaced.add(Template::joined(&titles, " "), position);
                joined.nested.add(Template::joined(&titles, NESTING), position);
            }
            titles.pop();
            titles.extend(naming.is_shared.then(Template::anything));
            let halves = Halves { suites: Template::joined(&titles, " "), own: own_template(&test.name, naming) };
            index.halves.insert(position, halves);
        }
        index
    }

    pub fn find(&self, case: &Case, file: Option<&Reported>, root: &Root, templates: Templates) -> Fits {
        if self.files.is_empty() {
            return Fits::new();
        }
        let named_file = case.suites.first().filter(|suite| is_file(suite, case));
        let fits = self.find_in(named_file, case, file, root, templates);
        // jest-junit can be set to name the class alone after the file.
        if fits.is_empty() && named_file != Some(&case.classname) && is_file(&case.classname, case) {
            return self.find_in(Some(&case.classname), case, file, root, templates);
        }
        fits
    }

    fn find_in(
        &self,
        named_file: Option<&String>,
        case: &Case,
        file: Option<&Reported>,
        root: &Root,
        templates: Templates,
    ) -> Fits {
        let readings = Readings::of(case, named_file == Some(&case.classname));
        // Vitest reports a file that cannot be loaded under the file's own name.
        let templates =
            if is_hook(&case.name) || named_file == Some(&case.name) { Templates::Never } else { templates };
        let named_file = named_file.map(|file| root.locate(file));
        let mut fits = match file.or(named_file.as_ref()) {
            Some(file) => self.files.search(file, root, |joined| joined.find(&readings, templates, true)),
            None => self.anywhere.find(&readings, templates, false),
        };
        // A blank in the test's own title must not stand for the suites, or it takes in other languages' cases.
        if let Some([suites, own]) = &readings.halves {
            fits.retain(|position| self.halves[position].suites.fits(suites) && self.halves[position].own.fits(own));
        }
        self.by_own_title(fits, case)
    }

    /// Mocha also gives the test's own title, which tells `a b` and `c` from `a` and `b c`.
    fn by_own_title(&self, fits: Fits, case: &Case) -> Fits {
        if fits.len() < 2 || case.classname == case.name {
            return fits;
        }
        let given = [plain(&case.classname), plain(&case.name)];
        let has_title = |position: &usize| given.iter().any(|title| self.halves[position].own.fits(title));
        let narrowed: Fits = fits.iter().copied().filter(has_title).collect();
        if narrowed.is_empty() { fits } else { narrowed }
    }
}

/// Outermost first.
fn titles(outline: &Outline, test: &Test, naming: &Naming) -> Vec<Template> {
    let suites = std::iter::successors(test.suite, |suite| outline.suites[*suite].parent);
    let suites = suites.map(|suite| template(&outline.suites[suite].name, &outline.namings.suites[suite]));
    let mut titles: Vec<Template> = std::iter::once(template(&test.name, naming)).chain(suites).collect();
    titles.reverse();
    titles
}

/// A regular expression for the whole titles of the cases of one of a file's tests.
pub fn title_pattern(outline: &Outline, index: usize) -> String {
    Template::joined(&titles(outline, &outline.tests[index], &outline.namings.tests[index]), " ").pattern()
}

fn own_template(name: &str, naming: &Naming) -> Template {
    match naming {
        Naming { is_computed: true, .. } => Template::anything(),
        Naming { has_cases: true, .. } => Template::of_each_title(name),
        _ => Template::of_title(name),
    }
}

fn template(name: &str, naming: &Naming) -> Template {
    let own = own_template(name, naming);
    if naming.is_shared { Template::joined(&[Template::anything(), own], " ") } else { own }
}

/// Vitest and Playwright name both the suite and the class after the file, and jest-junit can be set to name the suite
/// so. A `describe` may be called `cart.js` too, but then the case's title begins with that.
fn is_file(suite: &str, case: &Case) -> bool {
    let is_title = case.classname == "test" || case.name.starts_with(&format!("{suite} "));
    language_of(suite).is_some_and(Language::is_script) && !is_title
}

/// Mocha reports a failed hook as if it were a test of the suite.
fn is_hook(name: &str) -> bool {
    ["all\" hook", "each\" hook"].iter().any(|mark| name.contains(mark))
}

impl Readings {
    fn of(case: &Case, classname_is_file: bool) -> Self {
        let (class, name) = (plain(&case.classname), plain(&case.name));
        if classname_is_file {
            // Playwright may begin with its project, as in `[chromium] cart > adds`.
            let unprefixed = name.strip_prefix('[').and_then(|rest| rest.split_once("] "));
            let nested = [name.as_str()].into_iter().chain(unprefixed.map(|(_, title)| title)).map(str::to_owned);
            return Self { nested: nested.collect(), spaced: vec![name], ..Self::default() };
        }
        let mut readings = Self::default();
        if class == "test" {
            // node:test escapes quotes twice, and reports a test that has subtests as a suite.
            let titles: Vec<String> =
                case.suites.iter().chain([&case.name]).map(|title| title.replace("&quot;", "\"")).collect();
            let mut outwards = (1..=titles.len()).rev().map(|depth| plain(&titles[..depth].join(NESTING)));
            readings.nested.extend(outwards.next());
            readings.parents.extend(outwards);
        } else if class.contains(NESTING) && class != name {
            readings.nested.push(format!("{class}{NESTING}{name}"));
        }
        // Mocha's xunit has the suites in `classname`. The others have the whole title in one attribute or in both.
        readings.spaced.push(format!("{class} {name}").trim().to_owned());
        if !class.is_empty() && class.ends_with(&name) {
            readings.spaced.push(class);
        } else if !class.is_empty() && name.ends_with(&class) {
            readings.spaced.push(name);
        } else if !class.is_empty() && readings.nested.is_empty() {
            readings.halves = Some([class, name]);
        }
        readings
    }
}

impl Joined {
    fn find(&self, readings: &Readings, templates: Templates, is_one_file: bool) -> Fits {
        let Readings { nested, spaced, parents, .. } = readings;
        let spaced: Vec<&str> = spaced.iter().map(String::as_str).collect();
        let some = |fits: Fits| Some(fits).filter(|fits| !fits.is_empty());
        let exactly = |titles: &[String]| titles.iter().find_map(|title| some(self.nested.exactly(title).to_vec()));
        let by_template =
            |titles: &[String]| titles.iter().find_map(|title| some(self.nested.by_template(&[title], is_one_file)));
        let loosely = || {
            by_template(nested)
                .or_else(|| some(self.spaced.by_template(&spaced, is_one_file)))
                .or_else(|| by_template(parents))
        };
        let literal = exactly(nested)
            .or_else(|| some(spaced.iter().flat_map(|title| self.spaced.exactly(title)).copied().collect()))
            // A test that is named like a suite with a computed title inside leaves both possible.
            .or_else(|| exactly(parents).map(|fits| [fits, by_template(nested).unwrap_or_default()].concat()));
        match templates {
            Templates::Never => literal.unwrap_or_default(),
            Templates::IfNoLiteralFits => literal.or_else(loosely).unwrap_or_default(),
            Templates::Always => literal.into_iter().chain(loosely()).flatten().collect(),
        }
    }
}

//! Decides whether a call leads to an assertion, by what the called code does.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Library;
use super::classes::Lineage;
use super::resolve::{Resolved, Resolver, is_unread_support};
use crate::Language;
use crate::body::{Reference, Start, is_named_like_assertion};
use crate::helpers::{Helper, Shape, Strength};
use crate::outline::{Outline, Test};

/// Past this many helpers in a row, the test gets the benefit of the doubt.
const MAX_DEPTH: usize = 16;
const MAX_IMPORT_DEPTH: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Lead {
    Asserts,
    /// It asserts, but only in a coroutine that nothing awaits.
    Unawaited,
    Silent,
}

/// Follows the references of one file's tests.
pub(crate) struct Follower<'l> {
    library: &'l dyn Library,
    /// The file and class of the test, which is what `self` means all the way down.
    origin: Arc<Outline>,
    class: Option<usize>,
    /// The helpers tried for the current reference.
    visited: FxHashSet<*const Helper>,
    lineages: FxHashMap<(String, usize), Arc<Lineage>>,
    circles: FxHashMap<String, Arc<[Arc<Outline>]>>,
}

/// Helpers, each with its file.
type Targets = Vec<(Arc<Outline>, String, usize)>;

impl<'l> Follower<'l> {
    pub fn new(library: &'l dyn Library, origin: &Arc<Outline>) -> Self {
        Self {
            library,
            origin: origin.clone(),
            class: None,
            visited: FxHashSet::default(),
            lineages: FxHashMap::default(),
            circles: FxHashMap::default(),
        }
    }

    pub fn lead(&mut self, class: Option<usize>, reference: &Reference) -> Lead {
        self.class = class;
        self.visited.clear();
        self.follow(&self.origin.clone(), class, reference, 0)
    }

    /// Whether the project defines this name of the test's file as something other than a class.
    pub fn is_function(&self, name: &str) -> bool {
        let resolver = Resolver { library: self.library, reads_production: true };
        let Resolved::Defined { files, path } = resolver.resolve(&self.origin, &[name.to_owned()]) else {
            return false;
        };
        files.iter().any(|file| file.helpers.named(&path[0]).iter().any(|helper| helper.shape == Shape::Function))
    }

    /// Whether a base class has a test of the same name.
    pub fn overrides(&mut self, test: &Test) -> bool {
        let Some(class) = test.suite else { return false };
        let lineage = self.lineage(&self.origin.clone(), class);
        lineage.classes.iter().skip(1).any(|(file, base)| file.helpers.has_member(*base, &test.name))
    }

    /// The helpers that a reference may mean, each as its file, its name and its class.
    pub fn helpers(
        &mut self,
        file: &Arc<Outline>,
        class: Option<usize>,
        reference: &Reference,
    ) -> Vec<(Arc<Outline>, String, Option<usize>)> {
        let located = |(file, name, index): (Arc<Outline>, String, usize)| {
            let class = file.helpers.named(&name)[index].class;
            (file, name, class)
        };
        let mut helpers: Vec<_> =
            self.targets(file, class, reference).unwrap_or_default().into_iter().map(located).collect();
        helpers.dedup_by(|a, b| (&a.0.path, &a.1, a.2) == (&b.0.path, &b.1, b.2));
        helpers
    }

    fn follow(&mut self, file: &Arc<Outline>, class: Option<usize>, reference: &Reference, depth: usize) -> Lead {
        let targets = match self.targets(file, class, reference) {
            Ok(targets) if depth < MAX_DEPTH => targets,
            Ok(_) => return Lead::Asserts,
            Err(has_doubt) => return if has_doubt { Lead::Asserts } else { Lead::Silent },
        };
        for (file, name, index) in &targets {
            let helper = &file.helpers.named(name)[*index];
            if self.visited.insert(helper) && self.asserts(file, helper, reference, depth) {
                let never_runs =
                    helper.is_async && reference.unawaited.is_some() && file.language() == Language::Python;
                return if never_runs { Lead::Unawaited } else { Lead::Asserts };
            }
        }
        Lead::Silent
    }

    fn asserts(&mut self, file: &Arc<Outline>, helper: &Helper, reference: &Reference, depth: usize) -> bool {
        let is_test_file_function = helper.shape == Shape::Function && !file.tests.is_empty();
        let by_itself = match helper.strength {
            // An `assert` in the code under test is a precondition, unless the function exists to make it.
            Strength::Asserts => file.is_support || (helper.ends_in_check && reference.dropped),
            Strength::Throws => {
                file.is_support
                    && reference.start != Start::Fixture
                    && (helper.ends_in_check || reference.has_doubt || is_test_file_function)
            }
            Strength::Abstract => {
                let is_own = reference.start == Start::Own
                    || (file.language() == Language::Java
                        && reference.start == Start::Name
                        && reference.path.len() == 1
                        && reference.dropped);
                file.is_support && reference.called && (is_own || reference.has_doubt)
            }
            // What a variable holds is not known for sure.
            Strength::Silent => helper.shape == Shape::Value && reference.has_doubt && file.is_support,
        };
        let is_relevant =
            |inner: &&Reference| file.is_support || (inner.is_final && (inner.dropped || helper.shape == Shape::Value));
        by_itself
            || helper.references.iter().filter(is_relevant).any(|inner| {
                let doubted = (!file.is_support).then(|| Reference {
                    has_doubt: is_named_like_assertion(inner.name()),
                    dropped: reference.dropped,
                    ..inner.clone()
                });
                self.follow(file, helper.class, doubted.as_ref().unwrap_or(inner), depth + 1) == Lead::Asserts
            })
    }

    /// The helpers that a reference may mean. If there are none, whether it gets the benefit of the doubt.
    fn targets(&mut self, file: &Arc<Outline>, class: Option<usize>, reference: &Reference) -> Result<Targets, bool> {
        let (name, language) = (reference.name(), file.language());
        let found = |targets: Targets, has_doubt: bool| if targets.is_empty() { Err(has_doubt) } else { Ok(targets) };
        let is_bare = reference.path.len() == 1;
        match reference.start {
            Start::Fixture => found(self.fixtures(file, name), false),
            Start::Own if is_bare && matches!(language, Language::Python | Language::Java) => {
                let (targets, may_be_elsewhere) = self.methods(file, class, name);
                found(targets, reference.has_doubt || (reference.called && may_be_elsewhere))
            }
            Start::Own | Start::Value if !reference.called => Err(reference.has_doubt),
            Start::Own | Start::Value => found(self.by_name(file, name), reference.has_doubt),
            Start::Name if language == Language::Cpp => {
                let mut targets = self.by_name(file, name);
                targets.extend(self.by_name(file, &format!("~{name}")));
                found(targets, reference.has_doubt)
            }
            Start::Name => self.named(file, class, reference),
        }
    }

    fn named(&mut self, file: &Arc<Outline>, class: Option<usize>, reference: &Reference) -> Result<Targets, bool> {
        let (name, language) = (reference.name(), file.language());
        let mut may_be_inherited = false;
        if language == Language::Java && reference.path.len() == 1 && reference.called {
            let (targets, may_be_elsewhere) = self.methods(file, class, name);
            if !targets.is_empty() {
                return Ok(targets);
            }
            may_be_inherited = may_be_elsewhere && !name.starts_with(char::is_uppercase);
        }
        // Only there can code assert without importing a test library.
        let has_bare_asserts = language == Language::Python || language.is_script();
        let resolver = Resolver {
            library: self.library,
            reads_production: has_bare_asserts && reference.called && (reference.dropped || reference.has_doubt),
        };
        let targets = match resolver.resolve(file, &reference.path) {
            Resolved::Defined { files, path } => {
                files.iter().flat_map(|file| self.members(file, &path, reference)).collect()
            }
            Resolved::Production => {
                return Err(reference.has_doubt && (language == Language::Go || is_named_like_assertion(name)));
            }
            Resolved::External(module) => {
                let is_function =
                    reference.called && (language == Language::Go || !name.starts_with(char::is_uppercase));
                return Err(reference.has_doubt || (is_function && is_unread_support(language, &module)));
            }
            Resolved::Unknown if reference.called && (reference.path.len() > 1 || language.is_script()) => {
                self.by_name(file, name)
            }
            Resolved::Unknown => Vec::new(),
        };
        if targets.is_empty() { Err(reference.has_doubt || may_be_inherited) } else { Ok(targets) }
    }

    /// What a path means in the file that defines its first name.
    fn members(&mut self, file: &Arc<Outline>, path: &[String], reference: &Reference) -> Targets {
        let name = &path[path.len() - 1];
        let class_named = |name: &String| {
            file.suites.iter().rposition(|suite| suite.name == *name).filter(|_| !file.language().is_script())
        };
        if let Some(class) = class_named(name) {
            // Making an object runs these, and a `with` statement its exit.
            let special = file.language().vocabulary().lifecycle.iter().chain([name]);
            let lineage = self.lineage(file, class);
            return special.filter(|_| reference.called).flat_map(|name| first_defining(&lineage, name)).collect();
        }
        match path {
            [_] => matching(file, name, |helper| {
                file.language() == Language::Java || (helper.shape != Shape::Method && helper.class.is_none())
            }),
            [.., owner, _] if class_named(owner).is_some() => {
                class_named(owner).map(|class| first_defining(&self.lineage(file, class), name)).unwrap_or_default()
            }
            _ if reference.called => self.by_name(file, name),
            _ => Vec::new(),
        }
    }

    /// The methods that `self.name` may be, and whether it may be one whose source is not at hand.
    fn methods(&mut self, file: &Arc<Outline>, class: Option<usize>, name: &str) -> (Targets, bool) {
        let origin = self.origin.clone();
        let (mut targets, mut may_be_elsewhere) = (Targets::new(), false);
        // Java's inner classes see the methods of the outer ones.
        let outwards = std::iter::successors(class, |class| {
            file.suites[*class].parent.filter(|_| file.language() == Language::Java)
        });
        let mut owners: Vec<(&Arc<Outline>, usize)> = outwards.map(|class| (file, class)).collect();
        let inherits_this = |(owner, index): &(Arc<Outline>, usize)| owner.path == file.path && Some(*index) == class;
        if let Some(own) = self.class.filter(|own| self.lineage(&origin, *own).classes.iter().any(inherits_this)) {
            owners.push((&origin, own));
        }
        for (file, class) in owners {
            let lineage = self.lineage(file, class);
            targets.extend(
                lineage
                    .classes
                    .iter()
                    .flat_map(|(file, class)| matching(file, name, |helper| helper.class == Some(*class))),
            );
            // A mixin has no bases, and gets its methods from the classes that use it.
            let is_mixin =
                file.language() == Language::Python && lineage.unread.is_empty() && !file.suites[class].named_as_test;
            may_be_elsewhere |= is_mixin || lineage.unread.iter().any(|(_, is_known)| !is_known);
        }
        // A subclass in this file may supply it or override it.
        let is_subclass = |other: usize| {
            class.is_some_and(|class| {
                file.suites[other].bases.iter().any(|base| base.last() == Some(&file.suites[class].name))
            })
        };
        targets.extend(matching(file, name, |helper| {
            helper.class.is_some_and(is_subclass) || (class.is_none() && helper.class.is_some())
        }));
        (targets, may_be_elsewhere)
    }

    fn fixtures(&mut self, file: &Arc<Outline>, name: &str) -> Targets {
        let circle = self.circle(file);
        let mut by_file = circle.iter().map(|file| matching(file, name, |helper| helper.shape == Shape::Fixture));
        by_file.find(|fixtures| !fixtures.is_empty()).unwrap_or_default()
    }

    /// Every function of that name in the test-support code around a file. Types are not inferred: a page object's
    /// method is found by its name alone.
    fn by_name(&mut self, file: &Arc<Outline>, name: &str) -> Targets {
        let is_callable = |helper: &Helper| helper.shape != Shape::Value || file.language() != Language::Python;
        self.circle(file).iter().flat_map(|file| matching(file, name, is_callable)).collect()
    }

    /// The file itself, its neighbours, and the test-support code that they import.
    fn circle(&mut self, file: &Arc<Outline>) -> Arc<[Arc<Outline>]> {
        let library = self.library;
        let gather = || {
            let read = |path: &String| library.is_support(path).then(|| library.outline(path)).flatten();
            // The methods of other Java tests are of no use to this one.
            let is_of_use = |neighbour: &Arc<Outline>| {
                neighbour.path != file.path && (file.language() != Language::Java || neighbour.tests.is_empty())
            };
            let mut circle = vec![file.clone()];
            circle.extend(library.neighbours(file).iter().filter_map(read).filter(is_of_use));
            let mut seen: FxHashSet<String> = circle.iter().map(|member| member.path.clone()).collect();
            let mut importers = if file.language() == Language::Python { circle.clone() } else { vec![file.clone()] };
            for _ in 0..MAX_IMPORT_DEPTH {
                let paths = importers.iter().flat_map(|importer| {
                    importer
                        .imports
                        .iter()
                        .flat_map(|import| import.modules(importer.language()))
                        .flat_map(|module| library.module(importer, &module).to_vec())
                });
                importers = paths.filter(|path| seen.insert(path.clone())).filter_map(|path| read(&path)).collect();
                circle.extend(importers.iter().cloned());
            }
            circle.into()
        };
        self.circles.entry(file.path.clone()).or_insert_with(gather).clone()
    }

    fn lineage(&mut self, file: &Arc<Outline>, class: usize) -> Arc<Lineage> {
        let resolver = Resolver { library: self.library, reads_production: true };
        self.lineages
            .entry((file.path.clone(), class))
            .or_insert_with(|| Arc::new(Lineage::of(file, class, &resolver)))
            .clone()
    }
}

fn matching(file: &Arc<Outline>, name: &str, wanted: impl Fn(&Helper) -> bool) -> Targets {
    let helpers = file.helpers.named(name).iter().enumerate();
    helpers.filter(|(_, helper)| wanted(helper)).map(|(index, _)| (file.clone(), name.to_owned(), index)).collect()
}

fn first_defining(lineage: &Lineage, name: &str) -> Targets {
    let mut by_class =
        lineage.classes.iter().map(|(file, class)| matching(file, name, |helper| helper.class == Some(*class)));
    by_class.find(|methods| !methods.is_empty()).unwrap_or_default()
}

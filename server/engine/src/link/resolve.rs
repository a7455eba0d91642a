//! From a dotted name in one file to the file that defines it.

use std::sync::Arc;

use super::Library;
use crate::Language;
use crate::discover::Import;
use crate::helpers::Shape;
use crate::outline::Outline;

/// Re-exports seldom go deeper, and cycles must end.
const MAX_HOPS: usize = 6;

pub(super) enum Resolved {
    /// Each of `files` defines `path[0]`, as Go's do for different platforms. The rest of the path is its members.
    Defined {
        files: Vec<Arc<Outline>>,
        path: Vec<String>,
    },
    /// It is in the project's own code, which was not worth reading.
    Production,
    /// It comes from this module, whose source is not at hand.
    External(String),
    Unknown,
}

pub(super) struct Resolver<'l> {
    pub library: &'l dyn Library,
    /// Whether to read files that do not look like test support.
    pub reads_production: bool,
}

impl Resolver<'_> {
    pub fn resolve(&self, file: &Arc<Outline>, path: &[String]) -> Resolved {
        self.within(file, path, 0, &mut Vec::new())
    }

    /// Like [`Self::resolve`], but passing over what the file itself defines.
    pub fn imported(&self, file: &Arc<Outline>, path: &[String]) -> Resolved {
        self.through_imports(file, path, 0, &mut Vec::new())
    }

    fn within(&self, file: &Arc<Outline>, path: &[String], hops: usize, seen: &mut Vec<String>) -> Resolved {
        match path.first() {
            Some(name) if defines(file, name) => Resolved::Defined { files: vec![file.clone()], path: path.to_vec() },
            Some(_) if hops < MAX_HOPS => self.through_imports(file, path, hops, seen),
            _ => Resolved::Unknown,
        }
    }

    fn through_imports(&self, file: &Arc<Outline>, path: &[String], hops: usize, seen: &mut Vec<String>) -> Resolved {
        for import in file.imports.iter().filter(|import| !import.local.is_empty()) {
            // Python's `import a.b` binds the whole dotted name.
            let bound = import.local.split('.').count();
            if path.len() >= bound && import.local.split('.').eq(path[..bound].iter().map(String::as_str)) {
                return self.in_module(file, import, &path[bound..], hops, seen);
            }
        }
        let mut fallback = Resolved::Unknown;
        for import in file.imports.iter().filter(|import| import.all) {
            let visit = format!("{}:{}:{}", file.path, import.module, path[0]);
            if seen.contains(&visit) {
                continue;
            }
            seen.push(visit);
            match self.in_module(file, import, path, hops, seen) {
                found @ Resolved::Defined { .. } => return found,
                Resolved::External(module) if is_unread_support(file.language(), &module) => {
                    fallback = Resolved::External(module)
                }
                _ => {}
            }
        }
        if matches!(file.language(), Language::Go | Language::Java) {
            let neighbours = self.library.neighbours(file);
            // A Java class has its file's name, and a Go package's names may be in any of its files.
            let may_define = |neighbour: &&String| {
                file.language() == Language::Go
                    || neighbour.strip_suffix(".java").is_some_and(|stem| stem.rsplit('/').next() == Some(&path[0]))
            };
            let outlines = neighbours.iter().filter(may_define).filter_map(|neighbour| self.read(neighbour));
            let files: Vec<_> = outlines
                .filter(|neighbour| neighbour.package == file.package && defines(neighbour, &path[0]))
                .collect();
            if !files.is_empty() {
                return Resolved::Defined { files, path: path.to_vec() };
            }
        }
        // A Java package goes on in the other source sets.
        let package = file
            .package
            .clone()
            .filter(|_| file.language() == Language::Java && path[0].starts_with(char::is_uppercase));
        let own_package = package.map(|module| Import { module, name: None, local: String::new(), all: true });
        match own_package.map(|import| self.in_module(file, &import, path, hops, seen)) {
            Some(found @ (Resolved::Defined { .. } | Resolved::Production)) => found,
            _ => fallback,
        }
    }

    fn in_module(
        &self,
        from: &Outline,
        import: &Import,
        rest: &[String],
        hops: usize,
        seen: &mut Vec<String>,
    ) -> Resolved {
        let mut path: Vec<String> = import.name.iter().chain(rest).cloned().collect();
        let language = from.language();
        if language.is_script() && path.is_empty() {
            path.push("default".to_owned());
        }
        // In Python and Java, the leading names may be further parts of the module.
        let longest = match language {
            Language::Python => path.len().saturating_sub(1),
            Language::Java => path.len().min(1),
            _ => 0,
        };
        for taken in (0..=longest).rev() {
            let module = if taken == 0 { import.module.clone() } else { import.submodule(&path[..taken].join(".")) };
            let files = self.library.module(from, &module);
            if files.is_empty() {
                continue;
            }
            // A Java file defines the class that it is named after.
            let inner = if language == Language::Java { &path[..] } else { &path[taken..] };
            let (mut unread, mut searched) = (false, Vec::new());
            for file in files.iter() {
                let Some(file) = self.read(file) else {
                    unread = true;
                    continue;
                };
                // A search from one Go file covers its whole package.
                if language == Language::Go && searched.contains(&file.package) {
                    continue;
                }
                match self.within(&file, inner, hops + 1, seen) {
                    Resolved::Unknown => searched.push(file.package.clone()),
                    found => return found,
                }
            }
            return if unread { Resolved::Production } else { Resolved::Unknown };
        }
        // In `from django import test`, the name is part of the module.
        Resolved::External(
            import.modules(language).last().filter(|_| !rest.is_empty()).unwrap_or_else(|| import.module.clone()),
        )
    }

    fn read(&self, path: &str) -> Option<Arc<Outline>> {
        (self.reads_production || self.library.is_support(path)).then(|| self.library.outline(path))?
    }
}

fn defines(file: &Outline, name: &str) -> bool {
    let sees_methods = file.language().vocabulary().implicit_self;
    let is_visible =
        |helper: &crate::helpers::Helper| sees_methods || (helper.shape != Shape::Method && helper.class.is_none());
    file.helpers.named(name).iter().any(is_visible)
        || file.suites.iter().any(|suite| suite.name == name && !suite.span.is_empty() && !file.language().is_script())
}

/// Whether a module that could not be read is the project's test support, by its name.
pub(super) fn is_unread_support(language: Language, module: &str) -> bool {
    let is_relative = module.starts_with(['.', '~']) || module.starts_with("@/");
    let is_helpers = crate::words::words(module)
        .any(|word| crate::words::is_any_of(word, &["helper", "helpers", "support", "checks"]));
    let is_package = !is_relative && language.is_script();
    !language.vocabulary().is_framework(module)
        && !is_package
        && (crate::language::is_support_name(module) || is_helpers)
}

//! From what an import says to the project's files.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use oxc_resolver::{ResolveOptions, ResolverGeneric, TsconfigDiscovery};
use utf_engine::{Language, Outline};

use super::memo::Memo;
use super::{Project, folder_of};

const SCRIPT_ENDINGS: [&str; 8] = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];

#[derive(Default)]
pub struct Modules {
    /// By the importing file's language and folder, and the module.
    resolved: Memo<(Language, String, String), Arc<[String]>>,
    neighbours: Memo<(Language, String), Arc<[String]>>,
    scripts: OnceLock<ResolverGeneric<super::Witness>>,
}

impl Modules {
    pub fn clear(&self) {
        self.resolved.clear();
        self.neighbours.clear();
        if let Some(scripts) = self.scripts.get() {
            scripts.clear_cache();
        }
    }

    pub fn resolve(&self, project: &Project, from: &Outline, module: &str) -> Arc<[String]> {
        let (language, folder) = (from.language(), folder_of(&from.path));
        self.resolved.get(&(language, folder.to_owned(), module.to_owned()), || match language {
            Language::Python => python(project, folder, module).into_iter().collect(),
            Language::TypeScript | Language::JavaScript => self.script(project, from, module).into_iter().collect(),
            Language::Java => java(project, from, module).into_iter().collect(),
            Language::Go => go(project, folder, module).unwrap_or_default().into(),
            Language::Cpp => cpp(project, folder, module).into(),
        })
    }

    pub fn neighbours(&self, project: &Project, of: &Outline) -> Arc<[String]> {
        let (language, folder) = (of.language(), folder_of(&of.path));
        self.neighbours.get(&(language, folder.to_owned()), || match language {
            Language::Python => upwards(folder)
                .map(|folder| join(folder, "conftest.py"))
                .filter(|path| project.has_file(path))
                .collect(),
            Language::Go => files_in(project, folder, ".go").into(),
            Language::Java => files_in(project, folder, ".java").into(),
            _ => Arc::default(),
        })
    }

    fn script(&self, project: &Project, from: &Outline, module: &str) -> Option<String> {
        let strings = |items: &[&str]| items.iter().map(|item| (*item).to_owned()).collect::<Vec<_>>();
        let resolver = self.scripts.get_or_init(|| {
            ResolverGeneric::new_with_file_system(
                project.witness.clone(),
                ResolveOptions {
                    extensions: strings(&SCRIPT_ENDINGS),
                    // TypeScript imports `./cart.ts` as `./cart.js`.
                    extension_alias: [
                        (".js", &[".ts", ".tsx", ".js", ".jsx"][..]),
                        (".mjs", &[".mts", ".mjs"]),
                        (".cjs", &[".cts", ".cjs"]),
                    ]
                    .map(|(written, meant)| (written.to_owned(), strings(meant)))
                    .into(),
                    condition_names: strings(&["import", "require", "node"]),
                    tsconfig: Some(TsconfigDiscovery::Auto),
                    ..ResolveOptions::default()
                },
            )
        });
        let importer = super::normalised(&project.root.join(&from.path));
        // A tsconfig that extends one that is not installed must not hide relative imports.
        let found = resolver
            .resolve_file(&importer, module)
            .or_else(|_| resolver.resolve(importer.parent().unwrap_or(&importer), module))
            .ok()?;
        let path = project.name_of(found.path());
        let is_own = !path.split('/').any(|part| part == "node_modules")
            && SCRIPT_ENDINGS.iter().any(|ending| path.ends_with(ending));
        is_own.then_some(path)
    }
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// A folder and those above it, up to the root.
pub(crate) fn upwards(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| {
        (!folder.is_empty() && !folder.ends_with("..")).then(|| folder_of(folder))
    })
}

fn files_in(project: &Project, folder: &str, ending: &str) -> Vec<String> {
    project.witness.before_listing(&project.root.join(folder));
    let entries = std::fs::read_dir(project.root.join(folder)).into_iter().flatten().flatten();
    let mut files: Vec<String> = entries
        .map(|entry| join(folder, &entry.file_name().to_string_lossy()))
        .filter(|path| path.ends_with(ending))
        .collect();
    files.sort();
    files
}

/// `sys.path` is not known, so it is taken to hold each folder above the file that is no package, and its `src`.
fn python(project: &Project, folder: &str, module: &str) -> Option<String> {
    let name = module.trim_start_matches('.');
    let inner = name.replace('.', "/");
    let under = |base: &str| {
        let stem = if name.is_empty() { base.to_owned() } else { join(base, &inner) };
        [join(&stem, "__init__.py"), format!("{stem}.py")].into_iter().find(|path| project.has_file(path))
    };
    match module.len() - name.len() {
        0 => {
            let is_package = |base: &str| !base.is_empty() && project.has_file(&join(base, "__init__.py"));
            let on_path = upwards(folder)
                .filter(|base| !is_package(base))
                .find_map(|base| under(base).or_else(|| under(&join(base, "src"))));
            // Test folders are often put on the path although they are packages.
            on_path.or_else(|| {
                upwards(folder).filter(|base| base.ends_with("tests") || base.ends_with("test")).find_map(under)
            })
        }
        dots => under(upwards(folder).nth(dots - 1)?),
    }
}

/// Looks under the file's own source root, then under the other source sets of its module.
fn java(project: &Project, from: &Outline, module: &str) -> Option<String> {
    let depth = from.package.as_ref().map_or(0, |package| package.split('.').count());
    let own_root = upwards(folder_of(&from.path)).nth(depth).unwrap_or_default();
    let sources = folder_of(folder_of(own_root));
    let roots = [own_root.to_owned()]
        .into_iter()
        .chain(["test", "testFixtures", "main"].map(|set| join(sources, &format!("{set}/java"))));
    let file = format!("{}.java", module.replace('.', "/"));
    roots.map(|root| join(&root, &file)).find(|path| project.has_file(path))
}

/// The folder and the name of the Go module that `folder` lies in.
pub(crate) fn go_module<'f>(project: &Project, folder: &'f str) -> Option<(&'f str, String)> {
    let (base, manifest) = upwards(folder).find_map(|base| Some((base, project.text(&join(base, "go.mod")).ok()?)))?;
    let name = manifest.lines().find_map(|line| line.strip_prefix("module"))?.split_whitespace().next()?;
    Some((base, name.trim_matches('"').to_owned()))
}

fn go(project: &Project, folder: &str, module: &str) -> Option<Vec<String>> {
    let (base, own_module) = go_module(project, folder)?;
    let package = match module.strip_prefix(&own_module) {
        Some("") => base.to_owned(),
        Some(inner) => join(base, inner.strip_prefix('/')?),
        // The standard library imports its own packages with no prefix.
        None if own_module == "std" && module != "testing" => join(base, module),
        None => return None,
    };
    // A package's test files are part of it only for the tests beside them.
    Some(
        files_in(project, &package, ".go")
            .into_iter()
            .filter(|file| package == folder || !file.ends_with("_test.go"))
            .collect(),
    )
}

/// A header, and the source file of the same name that defines what it declares.
fn cpp(project: &Project, folder: &str, include: &str) -> Vec<String> {
    if Language::Cpp.is_framework(include) {
        return Vec::new();
    }
    let candidates =
        upwards(folder).flat_map(|base| ["", "include/", "src/"].map(|inner| join(base, &format!("{inner}{include}"))));
    let Some(header) = candidates.into_iter().find(|path| project.has_file(path)) else { return Vec::new() };
    let header = project.name_of(&super::normalised(&project.root.join(header)));
    let sources =
        ["cc", "cpp", "cxx"].map(|ending| Path::new(&header).with_extension(ending).to_string_lossy().into_owned());
    let source = sources.into_iter().find(|source| *source != header && project.has_file(source));
    [header].into_iter().chain(source).collect()
}

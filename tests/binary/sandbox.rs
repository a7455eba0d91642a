//! A throwaway project, and the binary run inside it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub struct Sandbox {
    /// Holds the project, and keeps the scratch folder's random name out of its paths.
    _scratch: TempDir,
    pub root: PathBuf,
}

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let root = scratch.path().join("project");
        fs::create_dir(&root).unwrap();
        let sandbox = Self { _scratch: scratch, root };
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        sandbox
    }

    /// `folder` is relative to `tests/`.
    pub fn copy_of(folder: &str) -> Self {
        let (sandbox, source) = (Self::with(&[]), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder));
        for file in files_under(&source) {
            sandbox.write(&file, fs::read(source.join(&file)).unwrap());
        }
        sandbox
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// A path next to the project, and outside it.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.root.with_file_name(name)
    }

    pub fn files(&self) -> Vec<String> {
        files_under(&self.root)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_utf"));
        command.args(arguments).current_dir(&self.root).env_remove("UTF_PROJECT_DIR").env_remove("CLICOLOR_FORCE");
        command.env("UTF_CACHE_DIR", self.beside("cache")).env("UTF_CONFIG_DIR", self.beside("config"));
        command
    }

    pub fn utf(&self, arguments: &[&str]) -> Ran {
        Ran::from(&mut self.command(arguments))
    }

    /// `utf check --format json`, with further arguments.
    pub fn check(&self, arguments: &[&str]) -> Ran {
        self.utf(&[&["check", "--format", "json"], arguments].concat())
    }
}

impl From<&mut Command> for Ran {
    fn from(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().expect("no signal"), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.out, self.err))
    }

    /// One member of each item of a list, as text.
    pub fn column(&self, list: &str, key: &str) -> Vec<String> {
        let text = |item: &Value| item[key].as_str().map_or_else(|| item[key].to_string(), str::to_owned);
        self.json()[list].as_array().unwrap().iter().map(text).collect()
    }
}

pub fn files_under(folder: &Path) -> Vec<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        match entry.path().is_dir() {
            true => files.extend(files_under(&entry.path()).into_iter().map(|inner| format!("{name}/{inner}"))),
            false => files.push(name),
        }
    }
    files.sort();
    files
}

impl Sandbox {
    pub fn git(&self, arguments: &[&str]) {
        let identity =
            ["-c", "user.name=utf tests", "-c", "user.email=tests@example.invalid", "-c", "commit.gpgsign=false"];
        let ran = Ran::from(Command::new("git").args(identity).args(arguments).current_dir(&self.root));
        assert_eq!(ran.code, 0, "{}", ran.err);
    }

    pub fn commit(&self) {
        self.git(&["init", "--quiet", "--initial-branch=main"]);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=Save"]);
    }
}

/// A Python test with a block that earns full marks.
pub fn contracted(name: &str, id: &str, requirement: &str, code: &str) -> String {
    format!(
        "def {name}():
    # --- {id} ---
    # WHY_GENERATED: Customers pay this total, so {name} guards every order.
    # REQUIREMENT_MAPPING: {requirement}
    # HOW_IT_EXERCISES: GIVEN a cart with two lines priced at 2 and 3 WHEN its total is asked for
    #   THEN the sum of both lines comes back.
    # COVERAGE_CONTRIBUTION: Line coverage of cart.total, about 40% of the module
    # EXPECTED_OUTCOME: total returns exactly 5, and the list of lines is left unchanged.
    # GAPS_MISSING: Does not cover discounts, rounding or an empty cart.
    # MEANINGFULNESS_CHECK: Meaningful: no other test checks the sum on the checkout path.
    {code}

"
    )
}

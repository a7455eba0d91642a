//! The files of a package. All are claimed before any work, so that a refusal costs no request and leaves no part.

use std::path::PathBuf;

use anyhow::Result;
use utf_design::package::export::{behave_steps, gherkin, pytest, robot};
use utf_design::package::slug;

use super::{DesignPackage, Package};
use crate::Context;
use crate::destination::Destination;

/// Of a file's name that comes from the title, in characters.
const LONGEST_NAME: usize = 48;

#[derive(Clone, Copy)]
enum Kind {
    Json,
    Gherkin,
    BehaveSteps,
    Robot,
    Pytest,
}

pub(super) struct Outputs(Vec<(Kind, PathBuf, Destination)>);

impl Outputs {
    pub fn claim(request: &DesignPackage, title: &str, context: &Context<'_>) -> Result<Self> {
        let name: String = slug(title).replace('-', "_").chars().take(LONGEST_NAME).collect();
        let name = if name.is_empty() { "package" } else { &name };
        let in_bundle = |file: String| request.behave.as_ref().map(|folder| folder.join(file));
        let wanted = [
            (Kind::Json, request.output.clone()),
            (Kind::Gherkin, request.gherkin.clone()),
            (Kind::Gherkin, in_bundle(format!("{name}.feature"))),
            (Kind::BehaveSteps, in_bundle(format!("steps/{name}_steps.py"))),
            (Kind::Robot, request.robot.clone()),
            (Kind::Pytest, request.pytest.clone()),
        ];
        let mut outputs = Vec::<(Kind, PathBuf, Destination)>::new();
        for (kind, path) in wanted.into_iter().filter_map(|(kind, path)| Some((kind, path?))) {
            let inputs = request.criteria_path.iter().chain(&request.tuning.env_file);
            let others = inputs.chain(outputs.iter().map(|(_, path, _)| path));
            Destination::require_apart(&path, others, context)?;
            let destination = Destination::claim(&path, request.force, context)?;
            outputs.push((kind, path, destination));
        }
        Ok(Self(outputs))
    }

    /// An incomplete package is saved, with its diagnostics, but not exported: its suite could pass with a gap in it.
    pub fn write(self, package: &mut Package) -> Result<()> {
        let (mut written, mut withheld) = (Vec::new(), Vec::new());
        for (kind, path, destination) in self.0 {
            let Package { title, bdd_scenarios, test_cases, .. } = &*package;
            let text = match kind {
                Kind::Json => serde_json::to_string_pretty(package)? + "\n",
                _ if !package.is_complete => {
                    withheld.push(path.display().to_string());
                    continue;
                }
                Kind::Gherkin => gherkin(title, bdd_scenarios),
                Kind::BehaveSteps => behave_steps(bdd_scenarios),
                Kind::Robot => robot(title, bdd_scenarios),
                Kind::Pytest => pytest(test_cases),
            };
            written.push(destination.write(text.as_bytes())?);
        }
        (package.written, package.withheld) = (written, withheld);
        Ok(())
    }
}

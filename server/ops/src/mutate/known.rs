//! The mutants in the registry, and whether they still hold. Reading them creates and migrates nothing.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;
use utf_engine::words::counted;
use utf_model::Mutant;
use utf_store::Registry;

use super::basis::Basis;
use super::score::Score;
use crate::project::Project;
use crate::{Context, Page, Paging};

#[derive(Serialize, JsonSchema)]
pub struct KnownMutants {
    pub summary: String,
    /// Of the files that are as they were when they were mutated.
    #[serde(flatten)]
    pub score: Score,
    /// They or their tests have changed since, so they are not counted.
    pub stale_files: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<Page>,
}

impl KnownMutants {
    /// Nothing if none of the wanted files, each named as it is shown, was ever mutated. A registry that cannot be read
    /// has no mutants; the commands that need it say why.
    pub fn of(project: &Project, context: &Context<'_>, wanted: impl Fn(&str) -> bool, paging: Paging) -> Option<Self> {
        let path = Some(project.registry_path()).filter(|path| path.exists() && context.confine(path).is_ok())?;
        let stored = Registry::look_at(&path).ok()?.read(|store| store.mutants()).ok()?;
        let (mut files, mut mutants, mut stale_files) = (0, Vec::new(), Vec::new());
        let basis = std::cell::LazyCell::new(|| Basis::new(project));
        for (file, hash, own) in stored {
            let shown = context.shown(&file);
            match wanted(&shown).then(|| basis.of(&file)) {
                Some(Ok(now)) if now == hash => {
                    files += 1;
                    mutants.extend(own.into_iter().map(|mutant| Mutant { file: shown.clone(), ..mutant }));
                }
                Some(Ok(_)) => stale_files.push(shown),
                _ => {}
            }
        }
        let mut score = Score::of(mutants, project.settings.values.coverage.mutation_score_target);
        let fresh = (files > 0).then(|| format!("{} mutated. {}", counted(files, "file"), score.sentence()));
        let stale = (!stale_files.is_empty()).then(|| {
            format!(
                "Stale for {}: the code or its tests changed after `utf mutate` ran.",
                counted(stale_files.len(), "file")
            )
        });
        let summary = fresh.into_iter().chain(stale).reduce(|first, second| format!("{first} {second}"))?;
        Some(Self { summary, page: paging.cut(&mut score.survivors), score, stale_files })
    }
}

/// Each file comes with the hash of its [`Basis`] when it was mutated.
pub(super) fn record<'a>(
    project: &Project,
    mut files: impl Iterator<Item = (&'a String, u64)>,
    mutants: &[Mutant],
) -> Result<()> {
    let of_file = |file: &str| mutants.iter().filter(|mutant| mutant.file == file).collect::<Vec<_>>();
    project
        .open_registry()?
        .write(|store| files.try_for_each(|(file, hash)| store.put_mutants(file, hash, &of_file(file))))
}

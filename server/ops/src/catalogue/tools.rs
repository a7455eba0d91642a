//! Every tool. An agent reads each description on every turn, so they are short.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Answer, Tool, schema};
use crate::Effect;
use crate::affected::RunAffected;
use crate::check::Check;
use crate::ci::{ListArtifacts, ParseArtifact, ParseLog};
use crate::coverage::Coverage;
use crate::design::audit::Audit;
use crate::design::boundary::BoundaryValues;
use crate::design::decision::DecisionTable;
use crate::design::package::{BuildTraceability, DesignPackage};
use crate::design::pairwise::Pairwise;
use crate::detect::Detect;
use crate::generate::{Generate, Suggest};
use crate::import::Import;
use crate::measured::GetCoverage;
use crate::mutate::Mutate;
use crate::probe::{ProbeApi, ProbeDom};
use crate::prove::Prove;
use crate::query::Query;
use crate::register::Register;
use crate::report::Report;
use crate::run::{Discover, GetFailures, GetTestDetail, ListRuns, RerunFailed, RunTests};
use crate::status::ProjectStatus;
use crate::trace::Trace;
use crate::validate::Validate;

/// The toolset that `--toolsets` cannot leave out.
pub(super) const ALWAYS: &str = "";

/// Those of a toolset stand together.
pub(super) fn all() -> Vec<Tool> {
    vec![
        Tool::of::<Check>(
            "check",
            "check_tests",
            "Judge test files: contracts, and tests that cannot fail. Findings carry fixes. Call after writing or \
             editing any test, until none is blocked.",
        ),
        Tool::of::<Validate>(
            "check",
            "validate_test_contract",
            "Judge test source or contracts that are not saved yet.",
        )
        .failing_with(|| json!({"is_valid": false})),
        Tool::of::<Generate>(
            "generate",
            "generate_tests",
            "Scaffold tests with contracts from source or requirements. Fill each UTF-HOLE that blocked_tests lists.",
        )
        .failing_with(|| json!({"tests": [], "validation_errors": []})),
        Tool::of::<Suggest>("generate", "suggest_test_types", "Which kinds of test the code needs, with evidence."),
        Tool::of::<Coverage>(
            "generate",
            "analyze_coverage",
            "Line and branch coverage, and the functions and error paths that no test reaches.",
        ),
        Tool::of::<Detect>(
            "generate",
            "detect_language_framework",
            "Name the language and test framework, with evidence.",
        ),
        Tool::of::<Register>(
            "registry",
            "register_contracts",
            "Record tests in the registry, and retire deleted ones.",
        )
        .ignoring(&["project_id", "language", "framework"]),
        Tool::of::<Import>("registry", "import_test_results", "Record a run from JUnit XML, joined to its tests.")
            .ignoring(&["project_id", "test_type", "language", "framework"])
            .failing_with(|| json!({"imported": 0})),
        Tool::of::<Query>("registry", "query_registry", "List tests with their contracts and latest results.")
            .ignoring(&["project_id"]),
        Tool::of::<Trace>(
            "registry",
            "build_traceability_matrix",
            "Is each requirement tested, and did its tests pass on today's code?",
        ),
        Tool::of::<ProjectStatus>(
            "registry",
            "feedback_status",
            "Health, requirements at risk, flaky tests and the trend.",
        )
        .ignoring(&["project_id"]),
        Tool::of::<Report>(
            "registry",
            "generate_report",
            "Write the HTML, JUnit and JSON reports, and give their paths.",
        )
        .ignoring(&["project_id", "cwd"]),
        Tool::of::<Pairwise>(
            "design",
            "generate_pairwise",
            "Few rows that hold every feasible pair, or N-tuple, of values.",
        ),
        Tool::of::<Audit>("design", "verify_pairwise_coverage", "List the pairs or N-tuples that a suite misses.")
            .failing_with(|| json!({"is_valid": false})),
        Tool::of::<BoundaryValues>("design", "analyze_bva", "Valid and invalid boundary values of ranges."),
        Tool::of::<DecisionTable>(
            "design",
            "generate_decision_table",
            "Spell rules out; find gaps and contradictions.",
        ),
        Tool::of::<DesignPackage>(
            "design",
            "design_test_package",
            "Turn acceptance criteria into linked test cases, and export them.",
        ),
        Tool::of::<BuildTraceability>(
            "design",
            "build_traceability",
            "Link criteria and planned cases both ways, and gate on it.",
        ),
        Tool::of::<Discover>("run", "discover", "List the project's test runners, and whether each is installed."),
        Tool::of::<RunTests>(
            "run",
            "run_tests",
            "Run tests, record the results, and give a short summary. Then call get_failures.",
        )
        .ignoring(&["language"]),
        Tool::of::<GetFailures>("run", "get_failures", "A run's failures by cause, with values, source and contract."),
        Tool::of::<GetTestDetail>("run", "get_test_detail", "One test of a run, with its whole trace and output."),
        Tool::of::<RerunFailed>("run", "rerun_failed", "Run again just the cases that failed in a run."),
        Tool::of::<ListRuns>("run", "list_runs", "Recent runs, newest first."),
        Tool::of::<RunAffected>("run", "run_affected", "Run only the tests that uncommitted changes can affect."),
        Tool::of::<GetCoverage>("run", "get_coverage", "Uncovered lines by file, of a run made with coverage."),
        Tool::of::<ParseLog>("ci", "parse_log", "Make a run of a CI log. Then call get_failures."),
        Tool::of::<ListArtifacts>("ci", "list_artifacts", "List a GitHub Actions run's artifacts."),
        Tool::of::<ParseArtifact>("ci", "parse_artifact", "Make a run of an artifact's results and coverage."),
        Tool::of::<ProbeApi>(
            "probe",
            "run_api_4_layer_validation",
            "Prove a live endpoint's status, schema, rules and safe failure.",
        )
        .failing_with(|| json!({"passed": false})),
        Tool::of::<ProbeDom>(
            "probe",
            "run_ui_dom_checklist",
            "Load a page in Chromium: forms, missing alts and labels, errors, failed requests.",
        )
        .failing_with(|| json!({"passed": false})),
        Tool::of::<Prove>(
            "measure",
            "prove_tests",
            "Sabotage the code in a copy, to see if each test notices. Tighten the unproven ones.",
        ),
        Tool::of::<Mutate>(
            "measure",
            "run_mutation_tests",
            "Score tests with mutmut, Stryker, PIT or Gremlins; list survivors.",
        )
        .ignoring(&["language"]),
        health(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct HealthArguments {
    /// Give this path's root.
    path: Option<std::path::PathBuf>,
}

#[derive(Serialize, JsonSchema)]
struct Health {
    status: &'static str,
    service: &'static str,
    version: &'static str,
    uptime_s: f64,
    /// How many this server offers.
    tools: usize,
    /// The root for a call that names none.
    project_dir: String,
}

/// It is about the server and not a project, so it is no operation.
fn health() -> Tool {
    Tool {
        name: "health",
        toolset: ALWAYS,
        description: "The server's version and project root.",
        effect: Effect::Read,
        ignored: &[],
        on_error: || json!({}),
        input: schema::of_input::<HealthArguments>,
        output: schema::of_output::<Health>,
        run: |arguments, context, catalogue| {
            let HealthArguments { path } = serde_json::from_value(arguments.into())?;
            let root = path.map_or_else(|| Ok(context.root.clone()), |path| context.root_of(&path))?;
            let health = Health {
                status: "ok",
                service: "utf",
                version: env!("CARGO_PKG_VERSION"),
                uptime_s: crate::ledger::rounded(catalogue.started.elapsed().as_secs_f64()),
                tools: catalogue.tools.len(),
                project_dir: root.display().to_string(),
            };
            Ok(Answer { value: serde_json::to_value(health)?, page_to_open: None })
        },
    }
}

"""A function for each tool. generate.py writes this file."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, cast

from utf._client import call

Text = str | os.PathLike[str]

__all__ = [
    "analyze_bva",
    "analyze_coverage",
    "build_traceability",
    "build_traceability_matrix",
    "check_tests",
    "design_test_package",
    "detect_language_framework",
    "discover",
    "feedback_status",
    "generate_decision_table",
    "generate_pairwise",
    "generate_report",
    "generate_tests",
    "get_coverage",
    "get_failures",
    "get_test_detail",
    "health",
    "import_test_results",
    "list_artifacts",
    "list_runs",
    "parse_artifact",
    "parse_log",
    "prove_tests",
    "query_registry",
    "register_contracts",
    "rerun_failed",
    "run_affected",
    "run_api_4_layer_validation",
    "run_mutation_tests",
    "run_tests",
    "run_ui_dom_checklist",
    "suggest_test_types",
    "validate_test_contract",
    "verify_pairwise_coverage",
]


class CheckTestsResult(TypedDict, total=False):
    summary: dict[str, Any]
    tests: list[dict[str, Any]]
    findings: list[dict[str, Any]]
    tests_page: dict[str, Any] | None
    findings_page: dict[str, Any] | None
    notes: list[str]
    buffer: dict[str, Any] | None


def check_tests(
    paths: Sequence[Text] | None = None,
    *,
    since: Text | None = None,
    select: Sequence[Text] | None = None,
    ignore: Sequence[Text] | None = None,
    buffer: Mapping[str, Any] | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> CheckTestsResult:
    """Judge test files: contracts, and tests that cannot fail. Findings carry fixes. Call after writing or editing
    any test, until none is blocked."""
    return cast(CheckTestsResult, call("check_tests", locals()))


class ValidateTestContractResult(TypedDict, total=False):
    is_valid: bool
    score: float
    summary: str
    recommendation: str
    mode: str
    minimum_score: float
    missing_sections: list[str]
    violation_messages: list[str]
    sections: list[dict[str, Any]]
    suite_passed: bool
    total_tests: int
    passed_tests: int
    failed_tests: int
    average_score: float
    suite_violations: list[str]
    test_results: list[dict[str, Any]]
    page: dict[str, Any] | None


def validate_test_contract(
    test_content: Text | None = None,
    *,
    test_dict: Mapping[str, Any] | None = None,
    tests_list: Sequence[Any] | None = None,
    file_path: Text | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> ValidateTestContractResult:
    """Judge test source or contracts that are not saved yet."""
    return cast(ValidateTestContractResult, call("validate_test_contract", locals()))


class GenerateTestsResult(TypedDict, total=False):
    all_tests_valid: bool
    blocked: bool
    total_tests_generated: int
    passing_tests_count: int
    blocked_tests_count: int
    blocked_count: int
    next_steps: str
    suggested_path: str | None
    suite_code: str
    files: list[dict[str, Any]]
    blocked_tests: list[dict[str, Any]]
    tests: list[dict[str, Any]]
    traceability_matrix: list[dict[str, Any]]
    coverage_summary: dict[str, Any]
    suite_validation: dict[str, Any]
    suite_contract_score: float
    gaps: list[str]
    recommendations: list[str]
    validation_errors: list[str]
    detected_language: str
    detected_framework: str
    detection_confidence: float
    report_path: str | None
    pages: dict[str, Any]


def generate_tests(
    test_type: Text | None = None,
    *,
    source_code: Text | None = None,
    file_path: Text | None = None,
    requirements_text: Text | None = None,
    language: Text | None = None,
    framework: Text | None = None,
    lines: Sequence[int] | None = None,
    output_path: Text | None = None,
    new_file: bool | None = None,
    write: bool | None = None,
    force: bool | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> GenerateTestsResult:
    """Scaffold tests with contracts from source or requirements. Fill each UTF-HOLE that blocked_tests lists."""
    return cast(GenerateTestsResult, call("generate_tests", locals()))


class SuggestTestTypesResult(TypedDict, total=False):
    recommended_types: list[dict[str, Any]]
    high_priority_types: list[str]
    risk_flags: list[str]
    detected_language: str
    detected_framework: str
    detection_confidence: float
    total_types_recommended: int


def suggest_test_types(
    source_code: Text | None = None,
    *,
    file_path: Text | None = None,
    requirements_text: Text | None = None,
    project_dir: Text | None = None,
) -> SuggestTestTypesResult:
    """Which kinds of test the code needs, with evidence."""
    return cast(SuggestTestTypesResult, call("suggest_test_types", locals()))


class AnalyzeCoverageResult(TypedDict, total=False):
    summary: str
    test_type: str
    total_tests_analyzed: int
    uncovered_symbols: list[str]
    unreached: list[dict[str, Any]]
    covered_paths: list[str]
    all_gaps_identified: list[str]
    estimated_coverage: dict[str, Any]
    measured: dict[str, Any] | None
    files: list[dict[str, Any]]
    unmeasured_files: list[str]
    thresholds: dict[str, Any]
    mutation: dict[str, Any] | None
    coverage_tools_to_run: list[str]
    recommendations: list[str]
    errors: list[str]
    note: str
    pages: dict[str, Any]


def analyze_coverage(
    paths: Sequence[Text] | None = None,
    *,
    run_id: Text | None = None,
    reports: Sequence[Text] | None = None,
    source_code: Text | None = None,
    tests: Sequence[Any] | None = None,
    test_type: Text | None = None,
    language: Text | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> AnalyzeCoverageResult:
    """Line and branch coverage, and the functions and error paths that no test reaches."""
    return cast(AnalyzeCoverageResult, call("analyze_coverage", locals()))


class DetectLanguageFrameworkResult(TypedDict, total=False):
    language: str
    framework: str
    confidence: float
    detected_from: list[str]
    version_hint: str | None


def detect_language_framework(
    source_code: Text | None = None,
    *,
    file_path: Text | None = None,
    project_dir: Text | None = None,
) -> DetectLanguageFrameworkResult:
    """Name the language and test framework, with evidence."""
    return cast(DetectLanguageFrameworkResult, call("detect_language_framework", locals()))


class RegisterContractsResult(TypedDict, total=False):
    registered: int
    low_score: int
    blocked: int
    retired: int
    next_step: str
    registry: str
    summary: list[dict[str, Any]]
    files_parsed: list[str]
    page: dict[str, Any] | None


def register_contracts(
    test_files: Sequence[Text] | None = None,
    *,
    test_type: Text | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> RegisterContractsResult:
    """Record tests in the registry, and retire deleted ones."""
    return cast(RegisterContractsResult, call("register_contracts", locals()))


class ImportTestResultsResult(TypedDict, total=False):
    success: bool
    imported: int
    passed: int
    failed: int
    errors: int
    skipped: int
    unmatched: int
    stale: int
    failures_replaced: int
    still_failing: int
    in_doubt: int
    unloaded: int
    already_imported: int
    next_step: str
    unmatched_cases: list[str]
    unread: list[str]
    project_id: str
    registry: str
    xml_parsed: str


def import_test_results(
    junit_xml_path: Text | Sequence[Text],
    *,
    platform: Text | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> ImportTestResultsResult:
    """Record a run from JUnit XML, joined to its tests."""
    return cast(ImportTestResultsResult, call("import_test_results", locals()))


class QueryRegistryResult(TypedDict, total=False):
    total_matching: int
    coverage_summary: dict[str, Any]
    gaps: list[str]
    results: dict[str, Any]


def query_registry(
    test_type: Text | None = None,
    *,
    language: Text | None = None,
    status: Text | None = None,
    requirement_id: Text | None = None,
    test_id: Text | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> QueryRegistryResult:
    """List tests with their contracts and latest results."""
    return cast(QueryRegistryResult, call("query_registry", locals()))


class BuildTraceabilityMatrixResult(TypedDict, total=False):
    blocks_release: bool
    verdict: str
    summary: dict[str, Any]
    matrix: list[dict[str, Any]]
    tests: list[dict[str, Any]]
    untraced_tests: list[dict[str, Any]]
    uncovered_requirements: list[str]
    high_risk_uncovered: list[str]
    matrix_markdown: str
    unread_files: list[str]
    pages: dict[str, Any]


def build_traceability_matrix(
    requirements: Sequence[Text] | None = None,
    *,
    tests: Sequence[Mapping[str, Any]] | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> BuildTraceabilityMatrixResult:
    """Is each requirement tested, and did its tests pass on today's code?"""
    return cast(BuildTraceabilityMatrixResult, call("build_traceability_matrix", locals()))


class FeedbackStatusResult(TypedDict, total=False):
    project_id: str
    coverage_health: dict[str, Any] | None
    gap_analysis: dict[str, Any] | None
    delta: dict[str, Any]
    flaky_tests: list[str]
    unmatched_failures: list[str]
    proofs: dict[str, Any] | None
    mutation: dict[str, Any] | None
    weakest_section: str | None
    weakest_section_avg: float | None
    trend: dict[str, Any] | None
    pages: dict[str, Any]


def feedback_status(
    requirements: Text | None = None,
    *,
    check_gaps: bool | None = None,
    compute_trend: bool | None = None,
    trend_days: int | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> FeedbackStatusResult:
    """Health, requirements at risk, flaky tests and the trend."""
    return cast(FeedbackStatusResult, call("feedback_status", locals()))


class GenerateReportResult(TypedDict, total=False):
    verdict: str
    report_path: dict[str, Any] | None
    test_count: int
    failing_count: int
    blocked_count: int
    suite_contract_score: float
    exec_pass_rate: float | None
    generated_at: str
    sections_summary: dict[str, Any]
    trend: dict[str, Any]
    error: str | None


def generate_report(
    formats: Sequence[str] | None = None,
    *,
    open_html: bool | None = None,
    project_dir: Text | None = None,
) -> GenerateReportResult:
    """Write the HTML, JUnit and JSON reports, and give their paths."""
    return cast(GenerateReportResult, call("generate_report", locals()))


class GeneratePairwiseResult(TypedDict, total=False):
    is_complete: bool
    coverage_percentage: float
    optimal: bool | None
    strategy: str
    strength: int
    row_count: int
    kept_count: int
    lower_bound: int
    feasible_count: int
    infeasible_count: int
    diagnostics: list[str]
    combinations: list[dict[str, Any]]
    infeasible_targets: list[dict[str, Any]]
    test_code: str | None
    output_path: str | None
    pages: dict[str, Any]


def generate_pairwise(
    parameters: Mapping[str, Any] | Text,
    *,
    constraints: Sequence[Any] | Text | None = None,
    strength: int | None = None,
    keep: Sequence[Any] | Text | None = None,
    effort: float | None = None,
    seed: int | None = None,
    framework: Text | None = None,
    requirements: Sequence[Text] | None = None,
    output_path: Text | None = None,
    force: bool | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> GeneratePairwiseResult:
    """Few rows that hold every feasible pair, or N-tuple, of values."""
    return cast(GeneratePairwiseResult, call("generate_pairwise", locals()))


class VerifyPairwiseCoverageResult(TypedDict, total=False):
    is_valid: bool
    coverage_percentage: float
    strength: int
    row_count: int
    invalid_count: int
    feasible_count: int
    covered_count: int
    missing_count: int
    infeasible_count: int
    diagnostics: list[str]
    invalid_rows: list[dict[str, Any]]
    missing_targets: list[dict[str, Any]]
    infeasible_targets: list[dict[str, Any]]
    pages: dict[str, Any]


def verify_pairwise_coverage(
    parameters: Mapping[str, Any] | Text,
    *,
    combinations: Sequence[Any] | Text,
    constraints: Sequence[Any] | Text | None = None,
    strength: int | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> VerifyPairwiseCoverageResult:
    """List the pairs or N-tuples that a suite misses."""
    return cast(VerifyPairwiseCoverageResult, call("verify_pairwise_coverage", locals()))


class AnalyzeBvaResult(TypedDict, total=False):
    valid_count: int
    invalid_count: int
    diagnostics: list[str]
    ranges: list[dict[str, Any]]
    output_path: str | None
    pages: dict[str, Any]


def analyze_bva(
    ranges: Mapping[str, Any] | Text,
    *,
    output_path: Text | None = None,
    force: bool | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> AnalyzeBvaResult:
    """Valid and invalid boundary values of ranges."""
    return cast(AnalyzeBvaResult, call("analyze_bva", locals()))


class GenerateDecisionTableResult(TypedDict, total=False):
    is_complete: bool
    kind: str
    diagnostics: list[str]
    conditions: list[str]
    actions: list[str]
    rows: list[dict[str, Any]]
    gaps: list[dict[str, Any]]
    overlaps: list[dict[str, Any]]
    contradictions: list[dict[str, Any]]
    output_path: str | None
    pages: dict[str, Any]


def generate_decision_table(
    file_path: Text | None = None,
    *,
    conditions: Sequence[Any] | Mapping[str, Any] | None = None,
    actions: Sequence[Text] | None = None,
    rules: Sequence[Any] | None = None,
    constraints: Sequence[Any] | None = None,
    allow_unresolved: bool | None = None,
    output_path: Text | None = None,
    force: bool | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> GenerateDecisionTableResult:
    """Spell rules out; find gaps and contradictions."""
    return cast(GenerateDecisionTableResult, call("generate_decision_table", locals()))


class DesignTestPackageResult(TypedDict, total=False):
    title: str
    is_complete: bool
    semantic_coverage: str
    diagnostics: list[dict[str, Any]]
    criteria: list[dict[str, Any]]
    test_cases: list[dict[str, Any]]
    bdd_scenarios: list[dict[str, Any]]
    traceability: dict[str, Any]
    provenance: dict[str, Any]
    written: list[str]
    withheld: list[str]
    pages: dict[str, Any]


def design_test_package(
    criteria: Sequence[Any] | None = None,
    *,
    criteria_path: Text | None = None,
    test_cases: Sequence[Any] | None = None,
    title: Text | None = None,
    llm: bool | None = None,
    provider: Text | None = None,
    model: Text | None = None,
    output: Text | None = None,
    gherkin: Text | None = None,
    behave: Text | None = None,
    robot: Text | None = None,
    pytest: Text | None = None,
    force: bool | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> DesignTestPackageResult:
    """Turn acceptance criteria into linked test cases, and export them."""
    return cast(DesignTestPackageResult, call("design_test_package", locals()))


class BuildTraceabilityResult(TypedDict, total=False):
    coverage_ok: bool
    coverage_percentage: float
    semantic_coverage: str
    total_ac: int
    covered_ac: int
    ac_to_tc: dict[str, Any]
    tc_to_ac: dict[str, Any]
    uncovered_ac: list[str]
    unlinked_tc: list[str]
    duplicate_ac_ids: list[str]
    duplicate_tc_ids: list[str]
    unknown_references: list[dict[str, Any]]
    pages: dict[str, Any]


def build_traceability(
    criteria: Sequence[Any],
    *,
    test_cases: Sequence[Any],
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> BuildTraceabilityResult:
    """Link criteria and planned cases both ways, and gate on it."""
    return cast(BuildTraceabilityResult, call("build_traceability", locals()))


class DiscoverResult(TypedDict, total=False):
    frameworks: list[dict[str, Any]]
    message: str | None
    page: dict[str, Any] | None


def discover(
    limit: int | None = None,
    *,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> DiscoverResult:
    """List the project's test runners, and whether each is installed."""
    return cast(DiscoverResult, call("discover", locals()))


class RunTestsResult(TypedDict, total=False):
    run_id: str
    outcome: str
    framework: str
    total: int
    passed: int
    failed: int
    skipped: int
    flaky: int
    stale: int
    failed_tests: list[str]
    page: dict[str, Any] | None
    timed_out: bool
    hung_tests: list[str]
    partial: bool
    not_run: dict[str, Any] | None
    problems: list[dict[str, Any]]
    coverage: dict[str, Any] | None
    duration: int
    timestamp: str
    project_dir: str
    command: str
    exit_code: int | None
    message: str | None
    project_id: str
    summary: dict[str, Any]
    results: list[dict[str, Any]]
    ci_annotations: list[str]
    per_test: list[dict[str, Any]] | None


def run_tests(
    test_files: Sequence[Text] | None = None,
    *,
    file_glob: Text | None = None,
    tests: Sequence[Text] | None = None,
    per_test: bool | None = None,
    test_name_pattern: Text | None = None,
    requirements: Sequence[Text] | None = None,
    shard: Text | None = None,
    framework: Text | None = None,
    coverage: bool | None = None,
    timeout: float | None = None,
    timeout_seconds: float | None = None,
    junit_xml_path: Text | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> RunTestsResult:
    """Run tests, record the results, and give a short summary. Then call get_failures."""
    return cast(RunTestsResult, call("run_tests", locals()))


class GetFailuresResult(TypedDict, total=False):
    run_id: str
    count: int
    failures: list[dict[str, Any]]
    problems: list[dict[str, Any]]
    message: str | None
    page: dict[str, Any] | None


def get_failures(
    run_id: Text | None = None,
    *,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> GetFailuresResult:
    """A run's failures by cause, with values, source and contract."""
    return cast(GetFailuresResult, call("get_failures", locals()))


class GetTestDetailResult(TypedDict, total=False):
    run_id: str
    name: str
    full_name: str
    status: str
    duration: int | None
    kind: str | None
    failure_message: str | None
    expected: str | None
    actual: str | None
    source_context: dict[str, Any] | None
    test_id: str | None
    requirements: list[str]
    expected_outcome: str | None
    file: str | None
    line: int | None
    flaky: bool
    skip_reason: str | None
    full_error: str | None
    output: str | None
    commands: list[str]


def get_test_detail(
    test_name: Text,
    *,
    run_id: Text | None = None,
    project_dir: Text | None = None,
) -> GetTestDetailResult:
    """One test of a run, with its whole trace and output."""
    return cast(GetTestDetailResult, call("get_test_detail", locals()))


class RerunFailedResult(TypedDict, total=False):
    run_id: str
    outcome: str
    framework: str
    total: int
    passed: int
    failed: int
    skipped: int
    flaky: int
    stale: int
    failed_tests: list[str]
    page: dict[str, Any] | None
    timed_out: bool
    hung_tests: list[str]
    partial: bool
    not_run: dict[str, Any] | None
    problems: list[dict[str, Any]]
    coverage: dict[str, Any] | None
    duration: int
    timestamp: str
    project_dir: str
    command: str
    exit_code: int | None
    message: str | None
    project_id: str
    summary: dict[str, Any]
    results: list[dict[str, Any]]
    ci_annotations: list[str]
    per_test: list[dict[str, Any]] | None


def rerun_failed(
    run_id: Text | None = None,
    *,
    timeout: float | None = None,
    timeout_seconds: float | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> RerunFailedResult:
    """Run again just the cases that failed in a run."""
    return cast(RerunFailedResult, call("rerun_failed", locals()))


class ListRunsResult(TypedDict, total=False):
    runs: list[dict[str, Any]]
    message: str | None
    page: dict[str, Any] | None


def list_runs(
    limit: int | None = None,
    *,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> ListRunsResult:
    """Recent runs, newest first."""
    return cast(ListRunsResult, call("list_runs", locals()))


class RunAffectedResult(TypedDict, total=False):
    run_id: str
    outcome: str
    framework: str
    total: int
    passed: int
    failed: int
    skipped: int
    flaky: int
    stale: int
    failed_tests: list[str]
    page: dict[str, Any] | None
    timed_out: bool
    hung_tests: list[str]
    partial: bool
    not_run: dict[str, Any] | None
    problems: list[dict[str, Any]]
    coverage: dict[str, Any] | None
    duration: int
    timestamp: str
    project_dir: str
    command: str
    exit_code: int | None
    message: str | None
    project_id: str
    summary: dict[str, Any]
    results: list[dict[str, Any]]
    ci_annotations: list[str]
    per_test: list[dict[str, Any]] | None
    selected: int
    test_files: int
    affected_files: list[str]
    reasons: dict[str, Any]
    changed_files: list[str]
    hint: str | None
    pages: dict[str, Any]


def run_affected(
    base: Text | None = None,
    *,
    list: bool | None = None,
    coverage: bool | None = None,
    timeout: float | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> RunAffectedResult:
    """Run only the tests that uncommitted changes can affect."""
    return cast(RunAffectedResult, call("run_affected", locals()))


class GetCoverageResult(TypedDict, total=False):
    run_id: str
    lines: dict[str, Any]
    branches: dict[str, Any]
    functions: dict[str, Any]
    statements: dict[str, Any]
    files: list[dict[str, Any]]
    notes: list[str]
    page: dict[str, Any] | None


def get_coverage(
    run_id: Text | None = None,
    *,
    files: Sequence[Text] | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> GetCoverageResult:
    """Uncovered lines by file, of a run made with coverage."""
    return cast(GetCoverageResult, call("get_coverage", locals()))


class ParseLogResult(TypedDict, total=False):
    run_id: str
    outcome: str
    framework: str
    total: int
    passed: int
    failed: int
    skipped: int
    flaky: int
    stale: int
    failed_tests: list[str]
    page: dict[str, Any] | None
    timed_out: bool
    hung_tests: list[str]
    partial: bool
    not_run: dict[str, Any] | None
    problems: list[dict[str, Any]]
    coverage: dict[str, Any] | None
    duration: int
    timestamp: str
    project_dir: str
    command: str
    exit_code: int | None
    message: str | None
    project_id: str
    summary: dict[str, Any]
    results: list[dict[str, Any]]
    ci_annotations: list[str]
    per_test: list[dict[str, Any]] | None


def parse_log(
    text: Text,
    *,
    framework: Text | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> ParseLogResult:
    """Make a run of a CI log. Then call get_failures."""
    return cast(ParseLogResult, call("parse_log", locals()))


class ListArtifactsResult(TypedDict, total=False):
    run_id: str
    repo: str
    artifacts: list[dict[str, Any]]
    page: dict[str, Any] | None


def list_artifacts(
    repo: Text,
    *,
    run_id: Text,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> ListArtifactsResult:
    """List a GitHub Actions run's artifacts."""
    return cast(ListArtifactsResult, call("list_artifacts", locals()))


class ParseArtifactResult(TypedDict, total=False):
    run_id: str
    outcome: str
    framework: str
    total: int
    passed: int
    failed: int
    skipped: int
    flaky: int
    stale: int
    failed_tests: list[str]
    page: dict[str, Any] | None
    timed_out: bool
    hung_tests: list[str]
    partial: bool
    not_run: dict[str, Any] | None
    problems: list[dict[str, Any]]
    coverage: dict[str, Any] | None
    duration: int
    timestamp: str
    project_dir: str
    command: str
    exit_code: int | None
    message: str | None
    project_id: str
    summary: dict[str, Any]
    results: list[dict[str, Any]]
    ci_annotations: list[str]
    per_test: list[dict[str, Any]] | None


def parse_artifact(
    repo: Text,
    *,
    run_id: Text,
    artifact_name: Text,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> ParseArtifactResult:
    """Make a run of an artifact's results and coverage."""
    return cast(ParseArtifactResult, call("parse_artifact", locals()))


class RunApi4LayerValidationResult(TypedDict, total=False):
    passed: bool | None
    outcome: str | None
    request: dict[str, Any]
    response: dict[str, Any] | None
    fault: dict[str, Any] | None
    layers: list[dict[str, Any]]
    steps: list[dict[str, Any]]
    recorded: dict[str, Any] | None
    exported: dict[str, Any] | None
    pages: dict[str, Any]


def run_api_4_layer_validation(
    endpoint_url: Text | None = None,
    *,
    method: Text | None = None,
    headers: Mapping[str, Any] | None = None,
    body: Any | None = None,
    expected_status: int | None = None,
    expected_content_type: Text | None = None,
    expected_schema: Mapping[str, Any] | None = None,
    assertions: Sequence[Text] | None = None,
    max_ms: float | None = None,
    stress: bool | None = None,
    ranges: Mapping[str, Any] | None = None,
    credentials: Sequence[Text] | None = None,
    timeout_seconds: float | None = None,
    requirements: Sequence[Text] | None = None,
    name: Text | None = None,
    store_bodies: bool | None = None,
    scenario: Text | None = None,
    export_path: Text | None = None,
    force: bool | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> RunApi4LayerValidationResult:
    """Prove a live endpoint's status, schema, rules and safe failure."""
    return cast(RunApi4LayerValidationResult, call("run_api_4_layer_validation", locals()))


class RunUiDomChecklistResult(TypedDict, total=False):
    passed: bool
    outcome: str
    counts: dict[str, Any]
    url: str
    final_url: str | None
    status: int | None
    title: str | None
    fault: dict[str, Any] | None
    forms: list[str]
    images_without_alt: list[str]
    inputs_without_label: list[str]
    console_errors: list[str]
    uncaught_exceptions: list[str]
    failed_requests: list[str]
    screenshot_path: str | None
    recorded: dict[str, Any] | None
    pages: dict[str, Any]


def run_ui_dom_checklist(
    url: Text,
    *,
    screenshot: Text | None = None,
    force: bool | None = None,
    requirements: Sequence[Text] | None = None,
    timeout_seconds: float | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> RunUiDomChecklistResult:
    """Load a page in Chromium: forms, missing alts and labels, errors, failed requests."""
    return cast(RunUiDomChecklistResult, call("run_ui_dom_checklist", locals()))


class ProveTestsResult(TypedDict, total=False):
    summary: dict[str, Any]
    tests: list[dict[str, Any]]
    pages: dict[str, Any]


def prove_tests(
    paths: Sequence[Text] | None = None,
    *,
    test_name_pattern: Text | None = None,
    since: Text | None = None,
    shard: Text | None = None,
    timeout_seconds: float | None = None,
    jobs: int | None = None,
    no_cache: bool | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> ProveTestsResult:
    """Sabotage the code in a copy, to see if each test notices. Tighten the unproven ones."""
    return cast(ProveTestsResult, call("prove_tests", locals()))


class RunMutationTestsResult(TypedDict, total=False):
    adapter: str
    mutation_score: float | None
    killed: int
    survived: int
    timed_out: int
    not_covered: int
    total: int
    unscored: int
    target: float
    survivors: list[dict[str, Any]]
    minimum_score: float
    block_below: float
    passed_threshold: bool
    blocked: bool
    surviving_mutants: list[str]
    duration_seconds: float
    errors: list[str]
    page: dict[str, Any] | None


def run_mutation_tests(
    source_file: Text | Sequence[Text],
    *,
    test_file: Text | None = None,
    timeout_seconds: float | None = None,
    minimum_score: float | None = None,
    block_below: float | None = None,
    limit: int | None = None,
    offset: int | None = None,
    project_dir: Text | None = None,
) -> RunMutationTestsResult:
    """Score tests with mutmut, Stryker, PIT or Gremlins; list survivors."""
    return cast(RunMutationTestsResult, call("run_mutation_tests", locals()))


class HealthResult(TypedDict, total=False):
    status: str
    service: str
    version: str
    uptime_s: float
    tools: int
    project_dir: str


def health(
    path: Text | None = None,
    *,
    project_dir: Text | None = None,
) -> HealthResult:
    """The server's version and project root."""
    return cast(HealthResult, call("health", locals()))

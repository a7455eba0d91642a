// What the extension reads of each tool's result. The tools' output schemas are the reference.

export interface Results {
  health: { version: string; uptime_s: number; tools: number; project_dir: string };
  check_tests: CheckReport;
  validate_test_contract: { is_valid: boolean; summary: string; violation_messages: string[] };
  build_traceability_matrix: Matrix;
  feedback_status: ProjectStatus;
  generate_report: Report;
  import_test_results: {
    imported: number;
    passed: number;
    failed: number;
    errors: number;
    skipped: number;
    unmatched: number;
    unread: string[];
  };
  generate_tests: Scaffold;
  suggest_test_types: { recommended_types: { test_type: string; priority: string; rationale: string[] }[] };
  analyze_coverage: Coverage;
  run_tests: RunSummary;
  get_failures: { failures: Cause[]; problems?: { message: string }[] };
}

export interface CheckReport {
  summary: { tests: number; passed: number; blocked: number; waived: number; unjudged?: number };
  tests: TestRow[];
  findings: Finding[];
  notes?: string[];
  buffer?: { text: string | null; imports: string[] };
}

export interface TestRow {
  file: string;
  line: number;
  name: string;
  id: string | null;
  score: number;
  hollow: boolean;
  blocked: boolean;
}

export interface Finding {
  rule: string;
  file: string;
  line: number;
  message: string;
  blocks: boolean;
  test: string | null;
}

export type Status = "uncovered" | "failing" | "blocked" | "stale" | "not_run" | "verified";

export interface Matrix {
  verdict: string;
  matrix: Requirement[];
  tests: TracedTest[];
  untraced_tests: TracedTest[];
}

export interface Requirement {
  requirement_id: string;
  status: Status;
  text: string | null;
  file: string | null;
  line: number | null;
}

export interface TracedTest {
  test_id: string;
  status: Status;
  requirement_ids: string[];
  file: string;
  line: number;
  suite?: string[];
  name: string;
}

export interface RunSummary {
  run_id: string;
  outcome: "passed" | "failed" | "errored" | "timed_out" | "no_tests";
  passed: number;
  failed: number;
  skipped: number;
  stale?: number;
  per_test: TestResult[];
}

export interface TestResult {
  file: string;
  line: number;
  name: string;
  outcome: "passed" | "failed" | "errored" | "skipped";
  seconds: number | null;
  message: string | null;
  failed_cases: string[];
}

export interface Cause {
  full_name: string;
  also?: string[];
  failure_message?: string;
  expected?: string;
  actual?: string;
  expected_outcome?: string;
  source_context?: { test_file: string; test_line: number };
}

export interface ProjectStatus {
  coverage_health: {
    status: string;
    total_tests: number;
    passing: number;
    failing: number;
    gap_tests: number;
    stale: number;
    not_run: number;
    at_risk_requirements: string[];
  };
  gap_analysis: { recommendations: string[] };
  flaky_tests: string[];
}

export interface Report {
  verdict: string;
  report_path: { html?: string } | null;
  test_count: number;
  blocked_count: number;
  failing_count: number;
  suite_contract_score: number;
  error?: string;
}

export interface Scaffold {
  suite_code: string;
  suggested_path: string | null;
  gaps: string[];
}

export interface Coverage {
  summary: string;
  note: string;
  unreached: { file: string; line: number; symbol: string; error: string | null; condition: string | null }[];
  covered_paths: string[];
  mutation?: { summary: string; survivors: { file: string; line: number; change: string }[] };
  errors: string[];
}

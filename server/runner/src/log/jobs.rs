//! Takes off what terminals and CI services add to a runner's lines, and parts the jobs that share a log.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::groups;

/// `gh` prints the escape character as `^[`. GitLab's section marks go with the escapes around them.
pub fn without_escapes(text: &str) -> Cow<'_, str> {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(\x1b|\^\[)\[[0-?]*[ -/]*[@-~]|\x1b[\]_][^\x07\x1b\n]*(\x07|\x1b\\)|\x1b\(B|\x{feff}|section_(start|end):\d+:\S+")
            .expect("a valid pattern")
    });
    ESCAPES.replace_all(text, "")
}

pub fn split(text: &str) -> Vec<Vec<&str>> {
    let (mut jobs, mut positions) = (Vec::<Vec<&str>>::new(), HashMap::new());
    for line in text.lines() {
        let [job, line] = groups!(line, r"^([^\t]+)\t[^\t]+\t(\d{4}-\d\d-\d\dT.*)").unwrap_or(["", line]);
        let (task, line) = without_task(without_time(line));
        let position = *positions.entry((job, task)).or_insert(jobs.len());
        if position == jobs.len() {
            jobs.push(Vec::new());
        }
        let line = without_time(line);
        let [line] = groups!(line, r"^##\[(?:error|warning|group|endgroup)\](.*)").unwrap_or([line]);
        jobs[position].extend(line.trim_end().split('\r').map(str::trim_end));
    }
    jobs
}

/// As GitHub, GitLab, Azure and Jenkins write it.
fn without_time(line: &str) -> &str {
    let rest = groups!(
        line,
        r"^\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?(?: [0-9a-f]{2}[OE]\+?)?(?: |$)(.*)"
    );
    rest.map_or(line, |[rest]| rest)
}

/// As Docker Compose, Turborepo, pnpm, concurrently and a Docker build write it.
fn without_task(line: &str) -> (&str, &str) {
    let parts =
        groups!(line, r"^([a-zA-Z][\w.-]* +\||[\w@/.-]+:[a-z][\w:-]*:|[\w@/.-]+ test[\w:-]*:|\[[\w@.-]+\])(?: |$)(.*)")
            .or_else(|| groups!(line, r"^(#\d+) \d+\.\d+(?: |$)(.*)"));
    // Maven's levels and pytest-xdist's workers are part of the line.
    let is_own = |task: &str| matches!(groups!(task, r"^\[(?:[A-Z_]+|gw\d+)\]$"), Some([]));
    parts.filter(|[task, _]| !is_own(task)).map_or(("", line), |[task, rest]| (task, rest))
}

//! How the project's figures have moved, from the snapshots that were recorded.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;
use utf_store::{Snapshot, Store};

use crate::ledger::{iso_time, rounded};

/// A change within this is no trend.
const STABLE_BAND: f64 = 0.02;
/// A fall of more than this is an alert.
pub const DRIFT: f64 = 0.05;

#[derive(Serialize, JsonSchema)]
pub struct Trend {
    pub project_id: String,
    pub period_days: u32,
    /// improving, stable or degrading, from the period's first snapshot to its last.
    pub trend: &'static str,
    pub current_score: f64,
    pub delta_7_days: f64,
    pub drift_alerts: Vec<String>,
    /// The last of each day, and each of the last day's.
    pub snapshots: Vec<Point>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Point {
    pub date: String,
    pub taken_at: String,
    pub total: u32,
    pub passing: Option<u32>,
    /// Health: the share of tests that are not blocked and passed on the code of the day.
    pub score: Option<f64>,
    pub contract_score: Option<f64>,
}

impl Trend {
    pub fn read(store: Store<'_>, project_id: String, period_days: u32, now: Timestamp) -> Result<Self> {
        let days_ago = |days: u32| {
            now.checked_sub(SignedDuration::from_hours(24 * i64::from(days))).unwrap_or(Timestamp::UNIX_EPOCH)
        };
        let mut points: Vec<Point> = store.snapshots_since(days_ago(period_days))?.iter().map(Point::of).collect();
        let today = Point::date_of(now);
        points.reverse();
        points.dedup_by(|earlier, later| {
            earlier.date == later.date
                && (earlier.date != today
                    || (earlier.total, earlier.score, earlier.contract_score)
                        == (later.total, later.score, later.contract_score))
        });
        points.reverse();

        let scores = || points.iter().filter_map(|point| Some((point, point.score?)));
        let current_score = scores().next_back().map_or(0.0, |(_, score)| score);
        let change_since = |start: &str| {
            rounded(
                scores().find(|(point, _)| *point.taken_at >= *start).map_or(0.0, |(_, score)| current_score - score),
            )
        };
        let trend = match change_since("") {
            change if change > STABLE_BAND => "improving",
            change if change < -STABLE_BAND => "degrading",
            _ => "stable",
        };
        let alerts = [
            fall(&points, "Health", |point| point.score),
            fall(&points, "The mean contract score", |point| point.contract_score),
        ];
        let delta_7_days = change_since(&iso_time(days_ago(7)));
        Ok(Self {
            project_id,
            period_days,
            trend,
            current_score,
            delta_7_days,
            drift_alerts: alerts.into_iter().flatten().collect(),
            snapshots: points,
        })
    }
}

/// Measured from the period's best, so that a slow slide shows as well as a sudden one.
fn fall(points: &[Point], what: &str, figure: fn(&Point) -> Option<f64>) -> Option<String> {
    let values = || points.iter().filter_map(|point| Some((point, figure(point)?)));
    let ((peak, best), (_, now)) = (values().max_by(|a, b| a.1.total_cmp(&b.1))?, values().next_back()?);
    (rounded(best - now) > DRIFT).then(|| format!("{what} has fallen from {best:.2} on {} to {now:.2}.", peak.date))
}

impl Point {
    fn of(snapshot: &Snapshot) -> Self {
        Self {
            date: Self::date_of(snapshot.taken_at),
            taken_at: iso_time(snapshot.taken_at),
            total: snapshot.total,
            passing: snapshot.passing,
            score: snapshot.passing.map(|passing| rounded(f64::from(passing) / f64::from(snapshot.total.max(1)))),
            // 1.0.3 scored by another rule, so its figure cannot be compared with ours.
            contract_score: snapshot.contract_score.filter(|_| snapshot.passing.is_some()),
        }
    }

    fn date_of(time: Timestamp) -> String {
        time.strftime("%Y-%m-%d").to_string()
    }
}

//! The project in a few numbers, and their history.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use utf_engine::contract::Section;
use utf_store::{Snapshot, Store};

use super::{Entry, Ledger, Status};

pub struct Figures {
    pub total: usize,
    by_status: [usize; 6],
    /// Counted apart from `by_status`, where a failure comes first.
    pub blocked: usize,
    pub with_contract: usize,
    /// Of those whose status is blocked.
    pub lacking_only_contract: usize,
    /// On today's code, whether or not that verifies anything.
    pub passed: usize,
    pub contract_score: f64,
    section_sums: [f64; 8],
    /// The mean of what each section earned.
    pub section_averages: BTreeMap<Section, f64>,
    /// The share of tests in which each section earned all of its weight.
    pub section_pass_rates: BTreeMap<Section, f64>,
}

pub fn rounded(value: f64) -> f64 {
    (value * 10_000.0).round() / 10_000.0
}

pub fn iso_time(time: Timestamp) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%S%.6f+00:00").to_string()
}

impl Figures {
    pub fn count(&self, status: Status) -> usize {
        self.by_status[status as usize]
    }

    /// The share of tests that are not blocked and passed on today's code.
    pub fn health(&self) -> f64 {
        rounded(self.count(Status::Verified) as f64 / self.total.max(1) as f64)
    }

    /// The mean share of its own weight that a section earned.
    pub fn share(&self, section: Section) -> f64 {
        rounded(self.section_averages[&section] / section.weight().fraction())
    }

    /// The same without the tests that have no block, which earn nothing in every section alike.
    pub fn share_in_contracts(&self, section: Section) -> Option<f64> {
        (self.with_contract > 0)
            .then(|| self.section_sums[section as usize] / self.with_contract as f64 / section.weight().fraction())
            .map(rounded)
    }

    /// Judged by share, since otherwise the lightest section would always be the weakest.
    pub fn weakest_section(&self) -> Option<Section> {
        Section::ALL.into_iter().filter(|_| self.total > 0).min_by(|a, b| self.share(*a).total_cmp(&self.share(*b)))
    }

    pub fn snapshot(&self, taken_at: Timestamp, is_report: bool) -> Snapshot {
        Snapshot {
            taken_at,
            is_report,
            total: self.total as u32,
            passing: Some(self.count(Status::Verified) as u32),
            contract_score: Some(self.contract_score),
            sections: Section::ALL.map(|section| (section.key().to_owned(), self.share(section))).into(),
        }
    }

    /// Records the figures, unless the day's last snapshot has the same.
    pub fn record(&self, store: Store<'_>, now: Timestamp) -> Result<()> {
        let snapshot = self.snapshot(now, false);
        let day = |time: Timestamp| time.to_zoned_datetime(TimeZone::UTC).date();
        let is_repeat = |last: Snapshot| {
            day(last.taken_at) == day(now) && Snapshot { taken_at: now, is_report: false, ..last } == snapshot
        };
        if self.total > 0 && !store.snapshots_since(now - SignedDuration::from_hours(24))?.pop().is_some_and(is_repeat)
        {
            store.add_snapshot(&snapshot)?;
        }
        Ok(())
    }
}

impl Ledger {
    pub fn figures(&self) -> Figures {
        let total = self.entries.len();
        let mean = |sum: f64| rounded(sum / total.max(1) as f64);
        let earned = |section: Section| self.entries.iter().map(move |entry| entry.test().earned(section));
        let section_sums = Section::ALL.map(|it| earned(it).fold(0.0, |sum, earned| sum + earned.fraction()));
        let mut by_status = [0; 6];
        self.entries.iter().for_each(|entry| by_status[entry.status(&self.requirements) as usize] += 1);
        let count = |applies: &dyn Fn(&Entry) -> bool| self.entries.iter().filter(|entry| applies(entry)).count();
        Figures {
            total,
            by_status,
            blocked: count(&Entry::is_blocked),
            with_contract: count(&|entry| entry.test().contract.is_some()),
            lacking_only_contract: count(&|entry| {
                entry.lacks_only_contract() && entry.status(&self.requirements) == Status::Blocked
            }),
            passed: count(&Entry::has_passed_on_todays_code),
            contract_score: mean(self.entries.iter().fold(0.0, |sum, entry| sum + entry.test().score().fraction())),
            section_sums,
            section_averages: Section::ALL.map(|section| (section, mean(section_sums[section as usize]))).into(),
            section_pass_rates: Section::ALL
                .map(|section| {
                    (section, mean(earned(section).filter(|earned| *earned == section.weight()).count() as f64))
                })
                .into(),
        }
    }
}

//! One test's way to a verdict: the sabotages that concern it, nearest first, and what came of each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use utf_engine::Language;
use utf_engine::source::{Function, tokens};
use utf_engine::words::counted;
use utf_model::{Evidence, ProofVerdict, SabotageKind};

use super::armed::{Armed, ArmedFile, SiteId};
use super::baseline::{Precision, Reach};

const MOST_MISSES_KEPT: usize = 20;
/// How many sabotages are tried before it is known which ones a test reaches.
const MOST_GUESSES: usize = 4;
/// An import may run a whole library, and each of its sabotages costs a whole run.
const MOST_ON_IMPORT: usize = 8;
/// How often more a test that is left to chance must pass through its nearest sabotage to be unproven.
const RECHECKS: usize = 6;

pub struct Trial {
    /// The words in the test's code.
    mentions: FxHashSet<String>,
    /// The name of the test's file, in small letters.
    file_name: String,
    /// Nearest first. The first `near_count` are in functions that the test calls itself.
    sites: Vec<SiteId>,
    near_count: usize,
    /// The rest ran only on import.
    own_count: usize,
    precision: Precision,
    /// Whether the test passed through each that was tried.
    tried: BTreeMap<SiteId, bool>,
    /// The sabotages that it must meet alone, since some other test hangs on them.
    pub alone: BTreeSet<SiteId>,
    /// The sources that it may reach.
    pub files: BTreeSet<String>,
    /// It, or a function that it calls, may act otherwise from one run to the next.
    pub is_chancy: bool,
    rechecked: usize,
    pub evidence: Option<Evidence>,
}

pub enum Step {
    Sabotage(SiteId),
    /// Run it alone, to learn all that it reaches.
    Reach,
}

impl Trial {
    pub fn new(file: &str, code: &str, is_chancy: bool) -> Self {
        Self {
            mentions: tokens(code).map(str::to_owned).collect(),
            file_name: stem(file),
            sites: Vec::new(),
            near_count: 0,
            own_count: 0,
            precision: Precision::OfFile,
            tried: BTreeMap::new(),
            alone: BTreeSet::new(),
            files: BTreeSet::new(),
            is_chancy,
            rechecked: 0,
            evidence: None,
        }
    }

    /// From the sites of the functions that it ran, which may not all come into play. Only a catch counts then.
    pub fn guess_reach(&mut self, sites: Vec<SiteId>, armed: &Armed) {
        self.set_reach(Reach::of(sites, Precision::OfFile), armed);
        self.sites.truncate(MOST_GUESSES);
        (self.near_count, self.own_count) = (self.sites.len(), self.sites.len());
    }

    pub fn forget_guesses(&mut self) {
        self.tried.clear();
    }

    pub fn set_reach(&mut self, reach: Reach, armed: &Armed) {
        let known = |ids: &[SiteId]| Vec::from_iter(ids.iter().filter_map(|id| Some((*id, armed.site(*id)?))));
        let (own, mut on_import) = (known(&reach.sites), known(&reach.on_import));
        self.files = own.iter().chain(&on_import).map(|(_, (file, ..))| file.path.clone()).collect();
        let named = own.iter().map(|(_, (file, function, _))| (&file.path, *function));
        let named: Vec<_> = named.filter(|(_, function)| self.mentions.contains(&function.name)).collect();
        let is_off_topic = |file: &ArmedFile| !self.file_name.contains(&stem(&file.path));

        let (mut entered, mut ranked) = (FxHashMap::default(), Vec::new());
        for (id, (file, function, site)) in &own {
            let count = entered.len();
            let order = *entered.entry((&file.path, site.function)).or_insert(count);
            // A closure does the work of the function that makes it.
            let is_far = !named.iter().any(|(path, outer)| {
                let is_inside = function.name.is_empty() && outer.lines.contains(function.lines.start());
                **path == file.path && (std::ptr::eq(*outer, *function) || is_inside)
            });
            // Python tells a test's calls from its set-up. Elsewhere, what ran last is nearest to the assertion.
            let is_reversed = is_far && file.dialect.language() != Language::Python;
            // Each function gets its likeliest sabotage before any gets its second. Near the test, those that only set
            // something up wait for those that give a value.
            let is_likeliest = is_far && site.kind == SabotageKind::DropBody && !function.gives_value;
            let kind = if is_likeliest { SabotageKind::WrongValue } else { site.kind };
            let turn = (kind, if is_reversed { usize::MAX - order } else { order });
            ranked.push((is_far, function.is_constructor, is_off_topic(file), turn, *id));
            self.is_chancy |= !is_far && file.has_chance(function);
        }
        ranked.sort_unstable();
        ranked.dedup();
        self.near_count = ranked.partition_point(|(is_far, ..)| !is_far);
        self.sites = ranked.into_iter().map(|(.., id)| id).collect();
        self.precision = reach.precision;
        if self.precision == Precision::OfFile {
            self.sites.truncate(self.near_count);
        }
        self.own_count = self.sites.len();
        on_import.sort_by_key(|(_, (file, function, site))| {
            (!self.mentions.contains(&function.name), is_off_topic(file), site.kind)
        });
        self.sites.extend(on_import.iter().take(MOST_ON_IMPORT).map(|(id, _)| id));
    }

    /// Those that it runs itself, nearest first, each with whether it is far from the test.
    pub fn ranked_sites(&self) -> impl Iterator<Item = (bool, SiteId)> {
        self.sites[..self.own_count].iter().enumerate().map(|(place, site)| (place >= self.near_count, *site))
    }

    pub fn tried_count(&self) -> usize {
        self.tried.len()
    }

    fn untried(&self) -> impl Iterator<Item = (usize, SiteId)> {
        self.sites.iter().copied().enumerate().filter(|(_, site)| !self.tried.contains_key(site))
    }

    /// In order. None is left once all has been tried.
    pub fn steps(&self) -> impl Iterator<Item = Step> {
        let is_unsure = self.precision != Precision::Alone && self.untried().next().is_none();
        let sites = self.untried().map(|(_, site)| site).chain(self.to_recheck());
        sites.map(Step::Sabotage).chain(is_unsure.then_some(Step::Reach))
    }

    fn to_recheck(&self) -> Option<SiteId> {
        let is_due = self.is_chancy && self.rechecked < RECHECKS && self.precision == Precision::Alone;
        let missed = || self.sites.iter().copied().find(|site| self.tried.get(site) == Some(&true));
        (is_due && self.untried().next().is_none()).then(missed)?
    }

    /// Whether it would join a run that another test has asked for.
    pub fn wants(&self, site: SiteId) -> bool {
        let has_near_left = self.untried().next().is_some_and(|(place, _)| place < self.near_count);
        let is_due = |(place, other)| other == site && (place < self.near_count || !has_near_left);
        !self.alone.contains(&site) && (self.untried().any(is_due) || self.to_recheck() == Some(site))
    }

    pub fn record(&mut self, site: SiteId, has_passed: bool) {
        match self.tried.insert(site, has_passed) {
            Some(true) if has_passed => self.rechecked += 1,
            Some(true) => self.call_flaky(),
            _ => {}
        }
    }

    pub fn prove_by(&mut self, site: SiteId, failure: &str, armed: &Armed) {
        if self.tried.get(&site) == Some(&true) {
            return self.call_flaky();
        }
        let Some(caught) = armed.sabotage(site) else { return };
        let reason = format!("an assertion fails when {caught}");
        let failure = Some(utf_runner::shortened(failure, 300));
        self.evidence =
            Some(Evidence { caught: Some(caught), failure, ..self.so_far(ProofVerdict::Proven, reason, armed) });
    }

    pub fn call_flaky(&mut self) {
        self.evidence = Some(Evidence::inconclusive("it is flaky: it both failed and passed on the same code"));
    }

    pub fn so_far(&self, verdict: ProofVerdict, reason: String, armed: &Armed) -> Evidence {
        let with_end = |passed| self.sites.iter().filter(move |site| self.tried.get(site) == Some(&passed));
        // Only then is it sure that each sabotage came into play.
        let missed = || with_end(true).filter(|_| self.precision != Precision::OfFile);
        Evidence {
            verdict,
            missed: missed().take(MOST_MISSES_KEPT).filter_map(|site| armed.sabotage(*site)).collect(),
            missed_count: missed().count(),
            crashed_count: with_end(false).count(),
            ..Evidence::inconclusive(reason)
        }
    }

    /// For a test that has caught none of its sabotages.
    pub fn conclude(&self, armed: &Armed) -> Evidence {
        if let Some(doubt) = self.doubt(armed) {
            return self.so_far(ProofVerdict::Inconclusive, doubt, armed);
        }
        let evidence = self.so_far(ProofVerdict::Unproven, String::new(), armed);
        let nearest = evidence.missed.first().map(ToString::to_string).unwrap_or_default();
        let reason = format!("it passed through {}, as when {nearest}", counted(evidence.missed_count, "sabotage"));
        Evidence { reason, ..evidence }
    }

    /// A test is unproven only if it has seen each function that it calls go wrong.
    fn doubt(&self, armed: &Armed) -> Option<String> {
        let sites = || self.sites[..self.own_count].iter().filter_map(|id| Some((*id, armed.site(*id)?)));
        let Some((_, (_, nearest, _))) = sites().next() else {
            return Some("it calls none of the project's functions that can be sabotaged".to_owned());
        };
        let is_ignored = |function: &Function| {
            let mut own = sites()
                .filter(|(id, (_, other, _))| std::ptr::eq(*other, function) && self.tried.get(id) == Some(&true));
            own.any(|(_, (file, _, site))| match site.kind {
                SabotageKind::FlipCondition => false,
                // The zero that a compiled function then gives may be the right answer.
                SabotageKind::DropBody => !function.gives_value || !is_compiled(file),
                _ => true,
            })
        };
        let called = sites().take(self.near_count).map(|(_, (_, function, _))| function);
        if let Some(function) =
            called.filter(|it| !it.is_constructor && !it.name.is_empty()).chain([nearest]).find(|it| !is_ignored(it))
        {
            let has_crashed =
                sites().any(|(id, (_, other, _))| std::ptr::eq(other, function) && self.tried.get(&id) == Some(&false));
            return Some(match has_crashed {
                true => format!("sabotaging {} only made it crash", function.title),
                false => format!("no sabotage of {} is sure to change what it gives", function.title),
            });
        }
        let stems: BTreeSet<String> = self.files.iter().map(|file| stem(file)).collect();
        let mut files = armed.files.iter().filter(|file| is_compiled(file) && stems.contains(&stem(&file.path)));
        files.find_map(|file| {
            let is_armed =
                |index| file.code.sites.iter().any(|it| it.function == index && it.kind != SabotageKind::FlipCondition);
            let mut functions = file.code.functions.iter().enumerate();
            let (_, bare) = functions
                .find(|(index, it)| !it.is_constructor && self.mentions.contains(&it.name) && !is_armed(*index))?;
            Some(format!("{} cannot be sabotaged", bare.title))
        })
    }
}

fn is_compiled(file: &ArmedFile) -> bool {
    matches!(file.dialect.language(), Language::Java | Language::Go | Language::Cpp)
}

/// A file's name without its ending, in small letters.
pub fn stem(path: &str) -> String {
    Path::new(path).file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

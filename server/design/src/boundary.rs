//! Boundary values: the points on and beside each end of a range. All arithmetic is in exact decimals.

use anyhow::Result;
use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive, Zero};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::input::{Content, Faults, Node};
use crate::label::{quoted, spelt};

/// More digits before or after the point than any float has.
const MOST_DIGITS: u64 = 400;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Boundaries {
    pub name: String,
    pub min: Value,
    pub max: Value,
    pub step: Value,
    pub inclusive_min: bool,
    pub inclusive_max: bool,
    pub valid: Vec<Value>,
    pub invalid: Vec<Value>,
    /// Both kinds, in ascending order.
    pub points: Vec<Point>,
    #[serde(skip)]
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Point {
    /// A number, or its digits as text where a JSON number would round it.
    pub value: Value,
    pub is_valid: bool,
    /// Such as `min - step`. In a narrow range one point plays several parts.
    pub roles: Vec<&'static str>,
}

struct Range {
    min: BigDecimal,
    max: BigDecimal,
    step: Option<BigDecimal>,
    inclusive_min: bool,
    inclusive_max: bool,
}

/// `ranges` maps each name to `[min, max]`, or to an object that may also have a step and open ends.
/// That map may stand under the key `ranges`, as it does in a tool call.
pub fn analyse(ranges: &Node) -> Result<Vec<Boundaries>> {
    let (mut faults, mut all) = (Faults::default(), Vec::new());
    let is_wrapper = |inner: &&Node| inner.map().is_some() && inner.get("min").is_none() && inner.get("max").is_none();
    let is_alone = ranges.map().is_some_and(|entries| entries.len() == 1);
    let ranges = ranges.get("ranges").filter(is_wrapper).filter(|_| is_alone).unwrap_or(ranges);
    for (name, node) in faults.entries(ranges, r#"ranges are given by name, as in {"age": [18, 65]}"#) {
        match Range::read(name, node, &mut faults).map(|range| range.boundaries(name)) {
            Some(Ok(boundaries)) => all.push(boundaries),
            Some(Err(fault)) => faults.add(&node.place, format!("{}: {fault}", quoted(name))),
            None => {}
        }
    }
    faults.finish().map(|()| all)
}

fn decimal(node: &Node) -> Option<BigDecimal> {
    let Content::Number(number, written) = &node.content else { return None };
    // YAML also has `0x10`.
    let exact: BigDecimal = written.parse().or_else(|_| number.to_string().parse()).ok()?;
    (exact.fractional_digit_count().unsigned_abs().max(exact.digits()) <= MOST_DIGITS).then_some(exact)
}

impl Range {
    fn read(name: &str, node: &Node, faults: &mut Faults) -> Option<Self> {
        if node.map().is_some_and(|entries| !entries.is_empty()) {
            faults.require_keys(node, &["min", "max", "step", "inclusive_min", "inclusive_max"]);
        }
        let ((Some([min, max]), ..) | (_, Some(min), Some(max))) = (node.list(), node.get("min"), node.get("max"))
        else {
            faults.add(&node.place, format!("{} needs [min, max], or an object with min and max", quoted(name)));
            return None;
        };
        let mut refuse = |key: &str, given: &Node, wanted: &str| {
            faults
                .add(&given.place, format!("{}: {key} must be {wanted}, not {}", quoted(name), spelt(&given.value())));
        };
        let mut number = |key, given| decimal(given).ok_or_else(|| refuse(key, given, "a finite number"));
        let (min, max) = (number("min", min), number("max", max));
        let step = node.get("step").map(|step| number("step", step)).transpose();
        let mut flag = |key| match node.get(key) {
            Some(given) => given.value().as_bool().ok_or_else(|| refuse(key, given, "true or false")),
            None => Ok(true),
        };
        let (inclusive_min, inclusive_max) = (flag("inclusive_min"), flag("inclusive_max"));
        Some(Self {
            min: min.ok()?,
            max: max.ok()?,
            step: step.ok()?,
            inclusive_min: inclusive_min.ok()?,
            inclusive_max: inclusive_max.ok()?,
        })
    }

    fn contains(&self, value: &BigDecimal) -> bool {
        let (from_min, from_max) = (value.cmp(&self.min), value.cmp(&self.max));
        (from_min.is_gt() || (self.inclusive_min && from_min.is_eq()))
            && (from_max.is_lt() || (self.inclusive_max && from_max.is_eq()))
    }

    fn boundaries(&self, name: &str) -> Result<Boundaries, String> {
        let Self { min, max, .. } = self;
        let places = [min, max].into_iter().chain(&self.step).map(BigDecimal::fractional_digit_count).fold(0, i64::max);
        let step = self.step.clone().unwrap_or_else(|| BigDecimal::new(1.into(), places));
        let json = |value: &BigDecimal| as_json(value, places == 0);
        if min > max {
            return Err(format!("min {} is above max {}", json(min), json(max)));
        }
        if step <= BigDecimal::zero() {
            return Err(format!("the step must be above 0, not {}", json(&step)));
        }
        let span = max - min;
        let halfway = (&span / step.double()).with_scale_round(0, RoundingMode::Floor);
        let nominal = min + halfway * &step;
        let mut candidates = vec![
            (min - &step, "min - step"),
            (min.clone(), "min"),
            (min + &step, "min + step"),
            (max - &step, "max - step"),
            (max.clone(), "max"),
            (max + &step, "max + step"),
        ];
        if candidates.iter().all(|(value, _)| *value != nominal) {
            candidates.push((nominal, "nominal"));
        }
        candidates.sort_by(|one, other| one.0.cmp(&other.0));
        let point = |same: &[(BigDecimal, &'static str)]| Point {
            value: json(&same[0].0),
            is_valid: self.contains(&same[0].0),
            roles: same.iter().map(|(_, role)| *role).collect(),
        };
        let points: Vec<Point> = candidates.chunk_by(|one, other| one.0 == other.0).map(point).collect();
        if !points.iter().any(|point| point.is_valid) {
            return Err(format!("at a step of {}, no value lies in the range", json(&step)));
        }

        let notes = [
            (
                self.step.is_none() && places > 0,
                format!("with no step given, it is {}: the last decimal place", json(&step)),
            ),
            (
                !(&span % &step).is_zero(),
                "max is no whole number of steps from min, so each end has its own grid".into(),
            ),
            (
                points.iter().any(|point| point.value.is_string()),
                "a value that a JSON number would round is given as text".into(),
            ),
        ];
        let values = |is_valid| {
            points.iter().filter(|point| point.is_valid == is_valid).map(|point| point.value.clone()).collect()
        };
        Ok(Boundaries {
            name: name.to_owned(),
            min: json(min),
            max: json(max),
            step: json(&step),
            inclusive_min: self.inclusive_min,
            inclusive_max: self.inclusive_max,
            valid: values(true),
            invalid: values(false),
            notes: notes.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text).collect(),
            points,
        })
    }
}

fn as_json(value: &BigDecimal, is_whole: bool) -> Value {
    let digits = value.normalized().to_plain_string();
    let whole = || value.to_i64().map(Value::from).or_else(|| value.to_u64().map(Value::from));
    let is_exact = |real: &f64| real.to_string().parse::<BigDecimal>().is_ok_and(|back| back == *value);
    let real = || digits.parse::<f64>().ok().filter(is_exact).map(Value::from);
    let number = if is_whole { whole() } else { real() };
    number.unwrap_or_else(|| digits.as_str().into())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn points(range: Value) -> Value {
        let found = analyse(&Node::of(&json!({"x": range}), "ranges")).unwrap().remove(0);
        json!([found.valid, found.invalid])
    }

    #[test]
    fn ends_steps_and_narrow_ranges() {
        assert_eq!(points(json!([18, 65])), json!([[18, 19, 41, 64, 65], [17, 66]]));
        assert_eq!(points(json!([5, 5])), json!([[5], [4, 6]]));
        assert_eq!(points(json!([-0.25, 0.5])), json!([[-0.25, -0.24, 0.12, 0.49, 0.5], [-0.26, 0.51]]));
        let open = json!({"min": 0, "max": 10, "step": 2, "inclusive_min": false, "inclusive_max": false});
        assert_eq!(points(open), json!([[2, 4, 8], [-2, 0, 10, 12]]));
    }

    #[test]
    fn nothing_is_rounded() {
        assert_eq!(
            points(json!({"min": 0.2, "max": 0.7, "step": 0.1})),
            json!([[0.2, 0.3, 0.4, 0.6, 0.7], [0.1, 0.8]])
        );
        assert_eq!(points(json!([i64::MIN, i64::MAX]))[1], json!(["-9223372036854775809", 1u64 << 63]));
    }

    #[test]
    fn each_bad_range_is_refused() {
        let ranges = json!({
            "a": [true, 2], "b": ["1", 2], "c": [2, 1], "d": [1], "e": {"min": 0, "max": 1, "step": 0},
            "f": {"min": 0, "max": 1, "inclusive_min": 0}, "g": {"min": 0, "max": 1, "stp": 1},
            "h": {"min": 0, "max": 1, "inclusive_min": false, "inclusive_max": false}, "i": {"min": 0}, "fine": [0, 1]
        });
        let error = analyse(&Node::of(&ranges, "ranges")).unwrap_err().to_string();
        assert_eq!(error.lines().count(), 9, "{error}");
    }
}

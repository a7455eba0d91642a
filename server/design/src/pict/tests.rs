use fastrand::Rng;
use serde_json::json;

use super::read;
use crate::audit::violation;
use crate::space::Row;

const HEAD: &str = "A: 1, 2, 30\nB b: 2, 10\n# Text\nC: ab, Abc, b\nD: <c>\n";
const NUMBERS: [&[i32]; 2] = [&[1, 2, 30], &[2, 10]];
const TEXTS: [&str; 3] = ["ab", "abc", "b"];

/// A predicate's text, and its truth on each row.
type Sample = (String, Vec<bool>);

fn related<T: Ord>(sign: &str, left: T, right: T) -> bool {
    sign.contains(match left.cmp(&right) {
        std::cmp::Ordering::Less => '<',
        std::cmp::Ordering::Equal => '=',
        std::cmp::Ordering::Greater => '>',
    })
}

fn term(random: &mut Rng, rows: &[Row]) -> Sample {
    let sign = random.choice(["=", "<>", "<", "<=", ">", ">="]).unwrap();
    let (number, text) = (random.choice([1, 2, 10, 11]).unwrap(), random.choice(TEXTS).unwrap());
    let sample = |text: String, holds: &dyn Fn(&Row) -> bool| (text, rows.iter().map(holds).collect());
    match random.u8(..8) {
        0 => sample(format!("[a] {sign} {number}"), &|row| related(sign, NUMBERS[0][row[0]], number)),
        1 => sample(format!("[A]{sign}[B b]"), &|row| related(sign, NUMBERS[0][row[0]], NUMBERS[1][row[1]])),
        2 => sample(format!("[C] {sign} \"{}\"", text.to_uppercase()), &|row| related(sign, TEXTS[row[2]], text)),
        3 => sample(format!("[D] {sign} [C]"), &|row| related(sign, TEXTS[row[3]], TEXTS[row[2]])),
        4 => sample(format!("[A] in {{30, {number}}}"), &|row| [30, number].contains(&NUMBERS[0][row[0]])),
        5 => sample(format!("[D] NOT IN {{\"{text}\"}}"), &|row| TEXTS[row[3]] != text),
        6 => sample("[C] LIKE \"*B\"".to_owned(), &|row| TEXTS[row[2]].ends_with('b')),
        _ => sample("[D] NOT LIKE \"a?\"".to_owned(), &|row| TEXTS[row[3]] != "ab"),
    }
}

/// An OR of ANDs with no brackets of its own, so that precedence is tested.
fn predicate(random: &mut Rng, rows: &[Row], depth: usize) -> Sample {
    let (mut texts, mut any) = (Vec::new(), vec![false; rows.len()]);
    for _ in 0..random.usize(1..=2) {
        let (mut factors, mut all) = (Vec::new(), vec![true; rows.len()]);
        for _ in 0..random.usize(1..=2) {
            let is_nested = depth > 0 && random.u8(..3) == 0;
            let (text, truths) = if is_nested { predicate(random, rows, depth - 1) } else { term(random, rows) };
            let (text, is_negated) = (if is_nested { format!("({text})") } else { text }, random.u8(..4) == 0);
            factors.push(if is_negated { format!("NOT {text}") } else { text });
            all.iter_mut().zip(truths).for_each(|(all, truth)| *all &= truth != is_negated);
        }
        texts.push(factors.join(" AND "));
        any.iter_mut().zip(all).for_each(|(any, all)| *any |= all);
    }
    (texts.join("\n  or "), any)
}

#[test]
fn a_constraint_forbids_exactly_the_rows_of_which_it_is_false() {
    let rows: Vec<Row> = read(HEAD, "m").unwrap().space.rows().collect();
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let [(first, condition), (second, then), (third, otherwise)] = [0; 3].map(|_| predicate(&mut random, &rows, 2));
        let (text, holds): (String, &dyn Fn(usize) -> bool) = match seed % 3 {
            0 => (format!("{first};"), &|at| condition[at]),
            1 => (format!("IF {first} THEN {second};"), &|at| !condition[at] || then[at]),
            _ => (format!("if\n{first} then {second} else {third} ;"), &|at| {
                if condition[at] { then[at] } else { otherwise[at] }
            }),
        };
        let allowed: Vec<bool> = match read(&format!("{HEAD}{text}"), "m") {
            Ok(model) => rows.iter().map(|row| violation(&model.space, row).is_none()).collect(),
            Err(error) if error.to_string().ends_with("allows no row") => vec![false; rows.len()],
            Err(error) => panic!("{error}\n{text}"),
        };
        assert_eq!(allowed, (0..rows.len()).map(holds).collect::<Vec<_>>(), "{text}");
    }
}

#[test]
fn a_damaged_model_is_read_or_refused_with_its_line() {
    let whole = format!("{HEAD}IF [A] IN {{1, 2}} AND NOT ([C] LIKE \"é*\") THEN [D] <> [C] ELSE [B b] >= 1e1;");
    let mut random = Rng::with_seed(1);
    for _ in 0..1000 {
        let mut letters: Vec<char> = whole.chars().collect();
        let at = random.usize(..letters.len());
        letters.splice(at..(at + random.usize(..4)).min(letters.len()), random.choice(Vec::from_iter(whole.chars())));
        if let Err(error) = read(&String::from_iter(letters), "m") {
            let has_line = |fault: &str| fault.split(':').nth(1).is_some_and(|line| line.parse::<usize>().is_ok());
            assert!(error.to_string().lines().all(has_line), "{error}");
        }
    }
}

#[test]
fn a_long_list_of_allowed_rows_stays_small() {
    let allowed = (0..25).map(|at| format!("([A] = {} AND [B] = {} AND [C] = {})", at / 5, at % 5, (at / 5 + at) % 5));
    let text = format!("A: 0, 1, 2, 3, 4\nB: <A>\nC: <A>\n{};", allowed.collect::<Vec<_>>().join(" OR "));
    let space = read(&text, "m").unwrap().space;
    assert_eq!(space.rows().filter(|row| violation(&space, row).is_none()).count(), 25);
    assert!(space.forbidden.len() < 2000, "{}", space.forbidden.len());
}

#[test]
fn values_come_out_as_they_were_written() {
    let model =
        read("Size: 1, -2.5\nPython: 3.9, 3.10\nIf set, 1, x\nIF [Python] < 3.2 THEN [Size] = 7;", "m").unwrap();
    let values: Vec<_> = model.parameters.iter().map(|parameter| json!(parameter.values)).collect();
    assert_eq!(values, [json!([1, -2.5]), json!(["3.9", "3.10"]), json!(["1", "x"])]);
    assert_eq!(model.space.forbidden, [[(1, vec![1])]]);
    assert_eq!(model.notes, ["m:4: 7 is none of the values that it is compared with"]);
}

#[test]
fn every_missing_feature_is_named() {
    let text =
        "A: ~1, 2\nB: x | y\nC: z (10)\nD @ 3: 1\n$E: 1\nF: 1,\n{ A, B } @ 2\nIF IsNegative(A) THEN [F] = \"1\";";
    let error = read(text, "m").unwrap_err().to_string();
    let features =
        ["negative", "aliases", "weights", "orders", "result", "blank", "sub-models", "functions IsNegative"];
    assert_eq!(error.lines().count(), features.len(), "{error}");
    for ((line, fault), feature) in (1..).zip(error.lines()).zip(features) {
        assert!(fault.starts_with(&format!("m:{line}: ")) && fault.contains(&format!("PICT's {feature}")), "{fault}");
    }
}

#[test]
fn what_only_looks_like_pict_is_refused_or_noted() {
    for (text, cause) in [
        ("os: [a, b] # two", "m:1: \"os\" needs values"),
        ("os:\n  - a", "end the file's name in .yaml"),
        ("A: 1, 2\n[A] = 1; # why", "m:2: expected a parameter in square brackets, but found `#`; a comment needs"),
        ("A: 1, 2\n[A] = 1;\nB: 1, 2", "parameters come before the first constraint"),
    ] {
        let error = read(text, "m").unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let model = read("A: 1; 2\nB: 1, 2 # two\nC: C#, #fff\nD: [low], [high]", "m").unwrap();
    assert_eq!(
        model.notes,
        [
            "m:1: \"1; 2\" is one value, since only commas separate values",
            "m:2: \"2 # two\" is read as a value, since a comment needs a line of its own"
        ]
    );
}

#[test]
fn reuse_cannot_make_a_small_file_a_huge_model() {
    let first = format!("A: {}\n", (0..30_000).map(|value| value.to_string()).collect::<Vec<_>>().join(","));
    for (rest, said) in [
        ((0..1000).map(|line| format!("P{line}: <A>\n")).collect(), "m:3: the model has more than 65535 values"),
        (format!("B: {}1", "<A>, ".repeat(1000)), "more than 65535 values"),
        ("B: <A>\n[A] < [B];".to_owned(), "pairs of values to compare"),
    ] {
        let error = read(&format!("{first}{rest}"), "m").unwrap_err().to_string();
        assert!(error.contains(said), "{error}");
    }
}

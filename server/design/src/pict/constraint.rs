//! One constraint, by recursive descent. NOT binds tightest, then AND, then OR.

use std::cmp::Ordering;

use super::predicate::{MOST_COMBINATIONS, Predicate};
use super::token::Token;
use super::{Domains, OWN_LINE, Operand, unsupported};
use crate::label::quoted;
use crate::space::Forbidden;

const DEEPEST: usize = 100;
const MOST_PAIRS: usize = 4_000_000;

pub(super) struct Constraint {
    pub forbidden: Vec<Forbidden>,
    pub notes: Vec<String>,
}

/// An error has its line.
type Parsed<T> = Result<T, (usize, String)>;

/// A sign, and the orders that it accepts.
type Relation = (&'static str, fn(Ordering) -> bool);

struct Parser<'a> {
    /// Each with its line. There is at least one.
    tokens: &'a [(usize, Token)],
    at: usize,
    depth: usize,
    domains: &'a Domains,
    notes: Vec<String>,
}

pub(super) fn read(tokens: &[(usize, Token)], domains: &Domains) -> Parsed<Constraint> {
    let mut parser = Parser { tokens, at: 0, depth: 0, domains, notes: Vec::new() };
    let forbidden = match parser.breach()?.combinations() {
        None => Err(format!("this constraint comes to more than {MOST_COMBINATIONS} combinations; split it up")),
        Some(forbidden) if forbidden.iter().any(Vec::is_empty) => Err("this constraint allows no row".to_owned()),
        Some(forbidden) => Ok(forbidden),
    };
    Ok(Constraint { forbidden: forbidden.map_err(|message| (tokens[0].0, message))?, notes: parser.notes })
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<&'a Token> {
        self.tokens.get(self.at).map(|(_, token)| token)
    }

    fn take(&mut self, wanted: &str) -> bool {
        let is_next = self.peek().is_some_and(|token| token.is(wanted));
        self.at += usize::from(is_next);
        is_next
    }

    fn fail<T>(&self, message: String) -> Parsed<T> {
        Err((self.tokens[self.at.min(self.tokens.len() - 1)].0, message))
    }

    fn miss<T>(&self, wanted: &str) -> Parsed<T> {
        let found = self.peek().map_or_else(|| "the end of the file".to_owned(), Token::to_string);
        let line = self.tokens.get(self.at).map(|(line, _)| *line);
        let has_stray = |sign: char| {
            let mut rest = self.tokens.iter().skip(self.at).take_while(|(other, _)| Some(*other) == line);
            rest.any(|(_, token)| matches!(token, Token::Stray(text) if text.contains(sign)))
        };
        let advice = match () {
            () if has_stray('#') => format!("; {OWN_LINE}"),
            () if self.at == 0 && has_stray(':') => "; parameters come before the first constraint".to_owned(),
            () => String::new(),
        };
        self.fail(format!("expected {wanted}, but found {found}{advice}"))
    }

    fn expect(&mut self, wanted: &str) -> Parsed<()> {
        if self.take(wanted) { Ok(()) } else { self.miss(&format!("`{wanted}`")) }
    }

    /// What is true of the rows that break the constraint.
    fn breach(&mut self) -> Parsed<Predicate> {
        let breach = if self.take("IF") {
            let condition = self.any()?;
            self.expect("THEN")?;
            let mut ways = vec![Predicate::All(vec![condition.clone(), self.any()?.negated()])];
            if self.take("ELSE") {
                ways.push(Predicate::All(vec![condition.negated(), self.any()?.negated()]));
            }
            Predicate::Any(ways)
        } else {
            self.any()?.negated()
        };
        self.expect(";").map(|()| breach)
    }

    fn any(&mut self) -> Parsed<Predicate> {
        self.series("OR", |parser| parser.series("AND", Self::clause).map(Predicate::All)).map(Predicate::Any)
    }

    fn series<T>(&mut self, joint: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.take(joint) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn clause(&mut self) -> Parsed<Predicate> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return self.fail(format!("this constraint is nested more than {DEEPEST} deep"));
        }
        let clause = if self.take("NOT") {
            self.clause()?.negated()
        } else if self.take("(") {
            let inner = self.any()?;
            self.expect(")").map(|()| inner)?
        } else {
            self.term()?
        };
        self.depth -= 1;
        Ok(clause)
    }

    fn term(&mut self) -> Parsed<Predicate> {
        if self.take("ISNEGATIVE") || self.take("ISPOSITIVE") {
            return self.fail(unsupported("functions IsNegative and IsPositive"));
        }
        let parameter = self.parameter()?;
        let values = &self.domains.all[parameter].values;
        let is_negated = self.take("NOT");
        let holds = if self.take("IN") {
            self.expect("{")?;
            let set = self.series(",", |parser| parser.operand(parameter, true))?;
            self.expect("}")?;
            values.iter().map(|value| set.contains(value)).collect()
        } else if self.take("LIKE") {
            let Operand::Text(pattern) = self.operand(parameter, false)? else {
                return self.fail("LIKE compares only text".to_owned());
            };
            values.iter().map(|value| matches!(value, Operand::Text(text) if is_like(text, &pattern))).collect()
        } else if is_negated {
            return self.miss("IN or LIKE");
        } else {
            return self.comparison(parameter);
        };
        let term = Predicate::In(parameter, holds);
        Ok(if is_negated { term.negated() } else { term })
    }

    fn comparison(&mut self, parameter: usize) -> Parsed<Predicate> {
        let relations: [Relation; 6] = [
            ("=", Ordering::is_eq),
            ("<>", Ordering::is_ne),
            ("<", Ordering::is_lt),
            ("<=", Ordering::is_le),
            (">", Ordering::is_gt),
            (">=", Ordering::is_ge),
        ];
        let Some((sign, accepts)) = relations.into_iter().find(|(sign, _)| self.take(sign)) else {
            return self.miss("=, <>, <, <=, >, >=, IN or LIKE");
        };
        let values = &self.domains.all[parameter].values;
        let compared = |left: &Operand, right: &Operand| left.partial_cmp(right).is_some_and(accepts);
        let against = |right: &Operand| values.iter().map(|left| compared(left, right)).collect();
        if !matches!(self.peek(), Some(Token::Name(_))) {
            return Ok(Predicate::In(parameter, against(&self.operand(parameter, matches!(sign, "=" | "<>"))?)));
        }
        let other = self.parameter()?;
        self.require_comparable(parameter, &self.domains.all[other].values[0])?;
        if values.len() * self.domains.all[other].values.len() > MOST_PAIRS {
            return self.fail(format!("these two parameters have more than {MOST_PAIRS} pairs of values to compare"));
        }
        Ok(Predicate::Between(parameter, other, self.domains.all[other].values.iter().map(against).collect()))
    }

    fn parameter(&mut self) -> Parsed<usize> {
        let Some(Token::Name(name)) = self.peek() else { return self.miss("a parameter in square brackets") };
        let Some(parameter) = self.domains.position(name) else {
            return self.fail(format!("there is no parameter {}", quoted(name)));
        };
        self.at += 1;
        Ok(parameter)
    }

    /// `names_a_value` if it is likely a slip when the parameter lacks it.
    fn operand(&mut self, parameter: usize, names_a_value: bool) -> Parsed<Operand> {
        let (operand, shown) = match self.peek() {
            Some(Token::Text(text)) => (Operand::Text(text.to_uppercase()), quoted(text)),
            Some(Token::Number(number)) => (Operand::Number(*number), number.to_string()),
            _ => return self.miss("a number, or text in double quotes"),
        };
        self.require_comparable(parameter, &operand)?;
        if names_a_value && !self.domains.all[parameter].values.contains(&operand) {
            self.notes.push(format!("{shown} is none of the values that it is compared with"));
        }
        self.at += 1;
        Ok(operand)
    }

    fn require_comparable(&self, parameter: usize, other: &Operand) -> Parsed<()> {
        match (&self.domains.all[parameter].values[0], other) {
            (Operand::Number(_), Operand::Text(_)) => self.fail("a parameter of numbers is compared with text".into()),
            (Operand::Text(_), Operand::Number(_)) => self.fail("a parameter of text is compared with a number".into()),
            _ => Ok(()),
        }
    }
}

/// `*` stands for any letters and `?` for one.
fn is_like(text: &str, pattern: &str) -> bool {
    let letters: Vec<char> = text.chars().collect();
    // For each length, whether the pattern so far matches that much of the text.
    let mut reached: Vec<bool> = (0..=letters.len()).map(|length| length == 0).collect();
    for sign in pattern.chars() {
        if sign == '*' {
            (1..reached.len()).for_each(|length| reached[length] |= reached[length - 1]);
        } else {
            let further =
                letters.iter().zip(&reached).map(|(letter, before)| *before && (sign == '?' || sign == *letter));
            reached = std::iter::once(false).chain(further).collect();
        }
    }
    reached[letters.len()]
}

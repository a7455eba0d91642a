//! The comparison operators of every language.

use std::cmp::Ordering;

use super::{Kind, Node};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    Differs,
    /// The very same object.
    Same,
    NotSame,
    AtLeast,
    AtMost,
    Above,
    Below,
    In,
    NotIn,
    Instance,
}

impl Comparison {
    pub fn of(operator: &str) -> Option<Self> {
        Some(match operator {
            "==" | "===" => Self::Equal,
            "!=" | "!==" => Self::Differs,
            "is" => Self::Same,
            "is not" => Self::NotSame,
            ">=" => Self::AtLeast,
            "<=" => Self::AtMost,
            ">" => Self::Above,
            "<" => Self::Below,
            "in" => Self::In,
            "not in" => Self::NotIn,
            "instanceof" => Self::Instance,
            _ => return None,
        })
    }

    /// The one that holds exactly when this does not.
    pub fn opposite(self) -> Option<Self> {
        use Comparison::*;
        let pairs = [(Equal, Differs), (Same, NotSame), (AtLeast, Below), (AtMost, Above), (In, NotIn)];
        pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|(a, _)| *a == self).map(|(_, b)| b)
    }

    /// Whether it holds of two values that stand in this order.
    pub fn holds_for(self, order: Ordering) -> Option<bool> {
        Some(match self {
            Self::Equal | Self::Same => order.is_eq(),
            Self::Differs | Self::NotSame => order.is_ne(),
            Self::AtLeast => order.is_ge(),
            Self::AtMost => order.is_le(),
            Self::Above => order.is_gt(),
            Self::Below => order.is_lt(),
            Self::In | Self::NotIn | Self::Instance => return None,
        })
    }

    pub fn orders(self) -> bool {
        matches!(self, Self::AtLeast | Self::AtMost | Self::Above | Self::Below)
    }

    pub fn is_identity(self) -> bool {
        matches!(self, Self::Same | Self::NotSame)
    }

    pub fn is_negative(self) -> bool {
        matches!(self, Self::Differs | Self::NotSame | Self::NotIn)
    }
}

impl Node<'_> {
    pub fn comparison(self) -> Option<Comparison> {
        // Java's grammar gives `instanceof` no field, so it is the one operation without an operator.
        let operator = self.is(Kind::Binary).then(|| self.operator())?;
        if operator.is_empty() { Some(Comparison::Instance) } else { Comparison::of(operator) }
    }
}

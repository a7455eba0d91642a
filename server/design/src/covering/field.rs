//! Arithmetic in the finite field of a prime power. An element's digits in base `prime` are a polynomial's coefficients.

pub struct Field {
    pub order: usize,
    prime: usize,
    /// The powers of an element that generates all but 0.
    powers: Vec<usize>,
    logarithms: Vec<usize>,
}

impl Field {
    /// The smallest with at least `order` elements.
    pub fn at_least(order: usize) -> Self {
        (order.max(2)..).find_map(Self::of).expect("there is no last prime")
    }

    fn of(order: usize) -> Option<Self> {
        let prime = (2..=order).find(|divisor| order.is_multiple_of(*divisor))?;
        if prime.pow(order.ilog(prime)) != order {
            return None;
        }
        let mut field = Self { order, prime, powers: Vec::new(), logarithms: vec![0; order] };
        // `carry` is what x to the power of the degree stands for. The right one lets x run through all the rest.
        field.powers = (1..order).find_map(|carry| {
            let times_x =
                |a: &usize| Some((0..a * prime / order).fold(a * prime % order, |sum, _| field.add(sum, carry)));
            let powers: Vec<usize> = std::iter::successors(Some(1), times_x).take(order).collect();
            (powers[1..].iter().position(|power| *power == 1) == Some(order - 2)).then_some(powers)
        })?;
        (0..order - 1).for_each(|exponent| field.logarithms[field.powers[exponent]] = exponent);
        Some(field)
    }

    pub fn add(&self, a: usize, b: usize) -> usize {
        if a == 0 || b == 0 {
            a + b
        } else {
            (a + b) % self.prime + self.prime * self.add(a / self.prime, b / self.prime)
        }
    }

    pub fn times(&self, a: usize, b: usize) -> usize {
        if a == 0 || b == 0 { 0 } else { self.powers[(self.logarithms[a] + self.logarithms[b]) % (self.order - 1)] }
    }
}

//! Linear forms, over whatever a representation takes as indivisible.

use smallvec::SmallVec;

use super::integer::{self, Bounds};

/// `constant + Σ coefficient · atom`, with the atoms sorted and no coefficient zero.
///
/// Coefficients wrap. That takes coordinates far outside `i32`, which users of the form refuse.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Linear<Atom> {
    pub terms: SmallVec<[(Atom, i64); 4]>,
    pub constant: i64,
}

impl<Atom: Copy + Ord> Default for Linear<Atom> {
    fn default() -> Self {
        Self::constant(0)
    }
}

impl<Atom: Copy + Ord> Linear<Atom> {
    pub(crate) fn constant(constant: i64) -> Self {
        Self {
            terms: SmallVec::new(),
            constant,
        }
    }

    pub(crate) fn atom(atom: Atom) -> Self {
        Self {
            terms: smallvec::smallvec![(atom, 1)],
            constant: 0,
        }
    }

    pub(crate) fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub(crate) fn add_term(&mut self, atom: Atom, coefficient: i64) {
        match self.terms.binary_search_by_key(&atom, |term| term.0) {
            Ok(at) => {
                self.terms[at].1 = self.terms[at].1.wrapping_add(coefficient);
                if self.terms[at].1 == 0 {
                    self.terms.remove(at);
                }
            }
            Err(at) if coefficient != 0 => self.terms.insert(at, (atom, coefficient)),
            Err(_) => {}
        }
    }

    pub(crate) fn add_scaled(&mut self, other: &Self, factor: i64) {
        self.constant = self
            .constant
            .wrapping_add(other.constant.wrapping_mul(factor));
        for &(atom, coefficient) in &other.terms {
            self.add_term(atom, coefficient.wrapping_mul(factor));
        }
    }

    /// `self + factor · other`.
    pub(crate) fn plus(mut self, other: &Self, factor: i64) -> Self {
        self.add_scaled(other, factor);
        self
    }

    pub(crate) fn scaled(&self, factor: i64) -> Self {
        Self::default().plus(self, factor)
    }

    /// Refuses a form with a coefficient that has wrapped. A product of two others cannot overflow.
    pub(crate) fn within_i32(self) -> Option<Self> {
        let mut numbers = self.terms.iter().map(|term| term.1).chain([self.constant]);
        numbers
            .all(|number| i32::try_from(number).is_ok())
            .then_some(self)
    }

    /// The terms whose atom is `chosen`, and the others with the constant.
    pub(crate) fn partition(&self, mut chosen: impl FnMut(Atom) -> bool) -> (Self, Self) {
        let mut picked = Self::default();
        let mut rest = Self::constant(self.constant);
        for &term in &self.terms {
            let part = if chosen(term.0) {
                &mut picked
            } else {
                &mut rest
            };
            part.terms.push(term);
        }
        (picked, rest)
    }

    /// The greatest divisor of `other` and of every coefficient.
    pub(crate) fn common_factor(&self, other: u64) -> u64 {
        self.terms
            .iter()
            .fold(other, |all, term| gcd(all, term.1.unsigned_abs()))
    }

    /// `(q, r)` with `self = divisor · q + r`, moving into `q` what divides exactly.
    pub(crate) fn split_multiples(&self, divisor: i64) -> (Self, Self) {
        let mut quotient = Self::constant(self.constant.div_euclid(divisor));
        let mut rest = Self::constant(self.constant.rem_euclid(divisor));
        for &(atom, coefficient) in &self.terms {
            if coefficient % divisor == 0 {
                quotient.terms.push((atom, coefficient / divisor));
            } else {
                rest.terms.push((atom, coefficient));
            }
        }
        (quotient, rest)
    }

    /// Limits on the value, from those on the atoms.
    pub(crate) fn bounds(&self, of_atom: impl Fn(Atom) -> Bounds) -> Bounds {
        let constant = i128::from(self.constant);
        self.terms
            .iter()
            .fold((constant, constant), |sum, &(atom, coefficient)| {
                let coefficient = i128::from(coefficient);
                let term = integer::multiply(of_atom(atom), (coefficient, coefficient));
                (sum.0.saturating_add(term.0), sum.1.saturating_add(term.1))
            })
    }
}

pub(crate) fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

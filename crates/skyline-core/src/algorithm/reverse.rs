//! The reverse skyline's tests, exact for all finite values.

use std::cmp::Ordering::{self, Equal, Greater, Less};

/// Compares `|x − y|` with `|q − y|` exactly: is `x` nearer to `y` than the query value is?
///
/// Subtracting and comparing the results would round, overflow or underflow. The values must be
/// finite.
#[inline]
fn nearness(x: f64, y: f64, q: f64) -> Ordering {
    // Mirror the picture so that q is on the left of y.
    let (x, y, q) = if y < q { (-x, -y, -q) } else { (x, y, q) };
    if x <= y {
        return if x > q {
            Less
        } else if x == q {
            Equal
        } else {
            Greater
        };
    }
    // Rounding keeps order, and only one of the two can overflow. So only a tie is in doubt.
    let (beyond, gap) = (x - y, y - q);
    let (left, right) =
        if beyond == gap { (residue(x, -y), residue(y, -q)) } else { (beyond, gap) };
    if left < right {
        Less
    } else if left == right {
        Equal
    } else {
        Greater
    }
}

/// What rounding takes from `a + b`.
fn residue(a: f64, b: f64) -> f64 {
    let (large, small) = if a.abs() >= b.abs() { (a, b) } else { (b, a) };
    small - ((large + small) - large)
}

/// Semi-dominance: `x` is as near to `y` as the query point is in every column, and nearer in one.
#[inline]
pub(crate) fn semi_dominates(x: &[f64], y: &[f64], point: &[f64]) -> bool {
    let mut nearer = false;
    for ((&x, &y), &q) in x.iter().zip(y).zip(point) {
        match nearness(x, y, q) {
            Greater => return false,
            order => nearer |= order == Less,
        }
    }
    nearer
}

/// Full dominance: `x` lies between the query point and `y` in every column, and strictly between
/// in one. Or it is a copy of `y`, which is not the query point.
#[inline]
pub(crate) fn fully_dominates(x: &[f64], y: &[f64], point: &[f64]) -> bool {
    let (mut between, mut strictly) = (true, false);
    for ((&x, &y), &q) in x.iter().zip(y).zip(point) {
        between &= ((q <= x) & (x <= y)) | ((y <= x) & (x <= q));
        strictly |= (x != q) & (x != y);
    }
    between && (strictly || (x == y && y != point))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearness_is_exact_where_subtraction_is_not() {
        for (x, y, q, expected) in [
            (1e-200, 1e-200, 0.0, Less),
            (2.0, 1.0, 1e-20, Greater),
            (2.0, 1.0, -1e-20, Less),
            (2.0, 1.0, -0.0, Equal),
            (1e308, 1e308, -1e308, Less),
            (f64::MAX, -1e308, f64::MIN, Greater),
            (5e-324, 0.0, 0.0, Greater),
        ] {
            assert_eq!(
                (nearness(x, y, q), nearness(-x, -y, -q)),
                (expected, expected),
                "{x} {y} {q}"
            );
        }
    }
}

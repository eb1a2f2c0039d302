//! Sums, rounding and sequences. Integers wrap around, and floats are worked out in decimal.

use bigdecimal::{BigDecimal, RoundingMode, Zero};
use poolctl_base::text;

use super::convert::{to_float, to_int};
use super::{Function, pure};
use crate::gotemplate::Param::{Any, Float, Int};
use crate::gotemplate::types::INT_LIST;
use crate::gotemplate::{Fault, List, Outcome, Value, budget};

pub const FUNCTIONS: &[Function] = &[
    pure("add", &[], |args| fold(args, i64::wrapping_add)).then_any_number_of(Any),
    pure("add1", &[Any], |args| Ok(Value::Int64(to_int(&args[0]).wrapping_add(1)))),
    pure("sub", &[Any, Any], |args| fold(args, i64::wrapping_sub)),
    pure("mul", &[Any], |args| fold(args, i64::wrapping_mul)).then_any_number_of(Any),
    pure("div", &[Any, Any], |args| divide(args, i64::wrapping_div)),
    pure("mod", &[Any, Any], |args| divide(args, i64::wrapping_rem)),
    pure("max", &[Any], |args| fold(args, i64::max)).then_any_number_of(Any),
    pure("min", &[Any], |args| fold(args, i64::min)).then_any_number_of(Any),
    pure("addf", &[], |args| fold_decimals(args, |a, b| Ok(a + b))).then_any_number_of(Any),
    pure("add1f", &[Any], |args| fold_decimals(&[args[0].clone(), Value::Int(1)], |a, b| Ok(a + b))),
    pure("subf", &[Any], |args| fold_decimals(args, |a, b| Ok(a - b))).then_any_number_of(Any),
    pure("mulf", &[Any], |args| fold_decimals(args, |a, b| Ok(a * b))).then_any_number_of(Any),
    pure("divf", &[Any], |args| fold_decimals(args, quotient)).then_any_number_of(Any),
    pure("maxf", &[Any], |args| Ok(largest(args.iter().map(to_float)).into())).then_any_number_of(Any),
    pure("minf", &[Any], |args| Ok((-largest(args.iter().map(|arg| -to_float(arg)))).into())).then_any_number_of(Any),
    pure("floor", &[Any], |args| Ok(to_float(&args[0]).floor().into())),
    pure("ceil", &[Any], |args| Ok(to_float(&args[0]).ceil().into())),
    pure("round", &[Any, Int], round).then_any_number_of(Float),
    pure("until", &[Int], |args| int_list(0, args[0].int(), args[0].int().signum())),
    pure("untilStep", &[Int, Int, Int], |args| int_list(args[0].int(), args[1].int(), args[2].int())),
    pure("seq", &[], seq).then_any_number_of(Int),
];

/// Places after the point that a decimal division keeps.
const QUOTIENT_PLACES: i64 = 16;

fn fold(args: &[Value], combine: fn(i64, i64) -> i64) -> Outcome {
    Ok(Value::Int64(args.iter().map(to_int).reduce(combine).unwrap_or(0)))
}

fn divide(args: &[Value], combine: fn(i64, i64) -> i64) -> Outcome {
    if to_int(&args[1]) == 0 { Err("division by zero".into()) } else { fold(args, combine) }
}

/// Each operand counts as its shortest text, and only the final result is rounded to a float.
fn fold_decimals(args: &[Value], combine: fn(BigDecimal, BigDecimal) -> Result<BigDecimal, Fault>) -> Outcome {
    let mut result: Option<BigDecimal> = None;
    for arg in args {
        let operand: BigDecimal =
            format!("{:e}", to_float(arg)).parse().map_err(|_| "an operand is not a finite number")?;
        result = Some(match result {
            Some(so_far) => {
                let size = so_far.digits() + so_far.fractional_digit_count().unsigned_abs();
                budget::spend(20 + (size * (1 + size / 1000)) as usize)?;
                combine(so_far, operand)?
            }
            None => operand,
        });
    }
    Ok(result.unwrap_or_default().to_scientific_notation().parse().unwrap_or(0.0).into())
}

fn quotient(dividend: BigDecimal, divisor: BigDecimal) -> Result<BigDecimal, Fault> {
    if divisor.is_zero() {
        return Err("division by zero".into());
    }
    // At one scale both are whole numbers, whose division gives one more place than is kept.
    let scale = dividend.fractional_digit_count().max(divisor.fractional_digit_count());
    let digits = |number: BigDecimal, scale| number.with_scale(scale).into_bigint_and_scale().0;
    let cut = digits(dividend, scale + QUOTIENT_PLACES + 1) / digits(divisor, scale);
    Ok(BigDecimal::new(cut, QUOTIENT_PLACES + 1).with_scale_round(QUOTIENT_PLACES, RoundingMode::HalfUp))
}

/// As in Go: infinity beats what is not a number, which beats all else, and zero beats minus zero.
fn largest(numbers: impl Iterator<Item = f64>) -> f64 {
    let rank = |number: f64| if number == f64::INFINITY { 2 } else { u8::from(number.is_nan()) };
    numbers.max_by(|a, b| rank(*a).cmp(&rank(*b)).then(a.total_cmp(b))).unwrap_or_default()
}

/// A negative number has a negative fraction, and so always goes down.
fn round(args: &[Value]) -> Outcome {
    let threshold = args.get(2).map_or(0.5, to_float);
    let factor = 10f64.powi(args[1].int().clamp(-400, 400) as i32);
    let scaled = factor * to_float(&args[0]);
    Ok((if scaled.fract() >= threshold { scaled.ceil() } else { scaled.floor() } / factor).into())
}

/// From `start` up to but without `stop`; nothing if `step` leads away from it.
fn steps(start: i64, stop: i64, step: i64) -> Result<impl Iterator<Item = i64>, Fault> {
    let mut count = 0;
    if step != 0 && (stop > start) == (step > 0) {
        count = stop.abs_diff(start).div_ceil(step.unsigned_abs()) as usize;
    }
    budget::items(count)?;
    budget::spend(count)?;
    Ok((0..count as i64).map(move |index| start.wrapping_add(index.wrapping_mul(step))))
}

fn int_list(start: i64, stop: i64, step: i64) -> Outcome {
    Ok(List::of(&INT_LIST, steps(start, stop, step)?.map(Value::Int).collect()).into())
}

/// As the `seq` command: the last number is included.
fn seq(args: &[Value]) -> Outcome {
    let (first, step, last) = match args {
        [last] => (1, None, last.int()),
        [first, last] => (first.int(), None, last.int()),
        [first, step, last] => (first.int(), Some(step.int()), last.int()),
        _ => return Ok("".into()),
    };
    let direction = if last < first { -1 } else { 1 };
    let numbers = steps(first, last.wrapping_add(direction), step.unwrap_or(direction))?;
    Ok(text::join(numbers.map(|number| number.to_string()), " ").into())
}

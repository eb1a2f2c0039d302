//! Times, months, weekdays and durations as values in a template.

use poolctl_base::duration::{self, SECOND};

use super::layout::{MONTHS, WEEKDAYS};
use super::{Civil, TEXT, TIME, Time, Zone};
use crate::gotemplate::{Element, Field, Method, Outcome, Param, Type, Value};

const LENGTH: Param = Param::Named("time.Duration");

/// A method without arguments.
const fn getter(name: &'static str, call: fn(&Value, &[Value]) -> Outcome) -> Method {
    Method { name, params: &[], call }
}

static TIME_TYPE: Type = Type {
    name: "time.Time",
    element: Element::Other,
    methods: &[
        getter("String", |this, _| format(this, b"2006-01-02 15:04:05.999999999 -0700 MST")),
        getter("MarshalText", marshal),
        getter("Unix", |this, _| Ok(this.field("seconds"))),
        getter("UnixMilli", |this, _| Ok(Value::Int64(time(this).instant().div_euclid(1_000_000) as i64))),
        getter("UnixMicro", |this, _| Ok(Value::Int64(time(this).instant().div_euclid(1_000) as i64))),
        getter("UnixNano", |this, _| Ok(Value::Int64(time(this).instant() as i64))),
        getter("Year", |this, _| Ok(Value::Int(civil(this).year))),
        getter("Month", |this, _| Ok(Value::Named(civil(this).month, &MONTH))),
        getter("Day", |this, _| Ok(Value::Int(civil(this).day))),
        getter("Hour", |this, _| Ok(Value::Int(civil(this).hour))),
        getter("Minute", |this, _| Ok(Value::Int(civil(this).minute))),
        getter("Second", |this, _| Ok(Value::Int(civil(this).second))),
        getter("Nanosecond", |this, _| Ok(Value::Int(civil(this).nanosecond))),
        getter("Weekday", |this, _| Ok(Value::Named(civil(this).weekday(), &WEEKDAY))),
        getter("YearDay", |this, _| Ok(Value::Int(civil(this).year_day()))),
        getter("IsZero", |this, _| Ok((time(this).instant() == Time::zero().instant()).into())),
        getter("UTC", in_utc),
        getter("Local", in_utc),
        Method { name: "Format", params: &[TEXT], call: |this, args| format(this, args[0].as_bytes()) },
        Method {
            name: "Add",
            params: &[LENGTH],
            call: |this, args| time(this).plus(args[0].int().into()).into_value(),
        },
        Method { name: "AddDate", params: &[Param::Int, Param::Int, Param::Int], call: add_date },
        Method { name: "Truncate", params: &[LENGTH], call: truncate },
        Method { name: "Sub", params: &[TIME], call: |this, args| Ok(Value::Named(since(this, args), &DURATION)) },
        Method { name: "Compare", params: &[TIME], call: |this, args| Ok(Value::Int(since(this, args).signum())) },
        Method { name: "Before", params: &[TIME], call: |this, args| Ok((since(this, args) < 0).into()) },
        Method { name: "Equal", params: &[TIME], call: |this, args| Ok((since(this, args) == 0).into()) },
        Method { name: "After", params: &[TIME], call: |this, args| Ok((since(this, args) > 0).into()) },
    ],
};

static MONTH: Type = Type {
    name: "time.Month",
    element: Element::Other,
    methods: &[getter("String", |this, _| {
        Ok(MONTHS.get((this.int() - 1) as usize).map_or("%!Month(0)", |name| name).into())
    })],
};

static WEEKDAY: Type = Type {
    name: "time.Weekday",
    element: Element::Other,
    methods: &[getter("String", |this, _| Ok(WEEKDAYS[this.int() as usize].into()))],
};

static DURATION: Type = Type {
    name: "time.Duration",
    element: Element::Other,
    methods: &[
        getter("String", |this, _| Ok(duration::format(this.int()).into())),
        getter("Hours", |this, _| in_units(this, 3600 * SECOND)),
        getter("Minutes", |this, _| in_units(this, 60 * SECOND)),
        getter("Seconds", |this, _| in_units(this, SECOND)),
        getter("Milliseconds", |this, _| Ok(Value::Int64(this.int() / 1_000_000))),
        getter("Microseconds", |this, _| Ok(Value::Int64(this.int() / 1_000))),
        getter("Nanoseconds", |this, _| Ok(Value::Int64(this.int()))),
    ],
};

impl Time {
    pub fn into_value(self) -> Outcome {
        let Time { seconds, nanoseconds, zone } = self.checked()?;
        let fields = vec![
            Field::new("seconds", Value::Int64(seconds)),
            Field::new("nanoseconds", Value::Int64(nanoseconds)),
            Field::new("zone", zone.name),
            Field::new("offset", Value::Int64(zone.offset)),
        ];
        Ok(Value::structure(&TIME_TYPE, fields))
    }

    pub(super) fn from_value(value: &Value) -> Self {
        let name = String::from_utf8_lossy(value.field("zone").as_bytes()).into_owned();
        let zone = Zone { name, offset: value.field("offset").int() };
        Self { seconds: value.field("seconds").int(), nanoseconds: value.field("nanoseconds").int(), zone }
    }
}

fn time(this: &Value) -> Time {
    Time::from_value(this)
}

fn civil(this: &Value) -> Civil {
    time(this).civil()
}

fn since(this: &Value, args: &[Value]) -> i64 {
    time(this).since(&time(&args[0]))
}

fn format(this: &Value, layout: &[u8]) -> Outcome {
    Ok(time(this).format(layout)?.into())
}

fn marshal(this: &Value, _: &[Value]) -> Outcome {
    if !(0..=9999).contains(&civil(this).year) {
        return Err("the year is outside 0 to 9999".into());
    }
    Ok(Value::Bytes(time(this).format(b"2006-01-02T15:04:05.999999999Z07:00")?.into()))
}

fn in_utc(this: &Value, _: &[Value]) -> Outcome {
    Time::utc(time(this).instant()).into_value()
}

fn add_date(this: &Value, args: &[Value]) -> Outcome {
    let amount = |index: usize| i32::try_from(args[index].int()).map(i64::from).map_err(|_| "the amount is too large");
    let old = civil(this);
    let new = Civil { year: old.year + amount(0)?, month: old.month + amount(1)?, day: old.day + amount(2)?, ..old };
    new.at(time(this).zone).into_value()
}

/// Rounds down to a multiple of the duration since the year 1.
fn truncate(this: &Value, args: &[Value]) -> Outcome {
    let excess = (time(this).instant() - Time::zero().instant()).rem_euclid(args[0].int().max(1).into());
    time(this).plus(-excess).into_value()
}

fn in_units(this: &Value, unit: i64) -> Outcome {
    Ok(((this.int() / unit) as f64 + (this.int() % unit) as f64 / unit as f64).into())
}

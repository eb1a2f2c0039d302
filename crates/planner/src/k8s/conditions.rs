//! Conditions and failures, wherever an API version keeps them.

use poolctl_base::yaml::Node;

use crate::k8s::Object;

/// Each version has its own conditions in the first place, and the other version's in one of the rest.
const PLACES: [&str; 3] = ["status.conditions", "status.v1beta2.conditions", "status.deprecated.v1beta1.conditions"];

/// One item of an object's conditions.
#[derive(Clone, Copy)]
pub struct Condition<'a>(&'a Node);

impl<'a> Condition<'a> {
    pub fn status(self) -> &'a str {
        self.0.get("status").text()
    }

    pub fn is_true(self) -> bool {
        self.0.get("status").text() == "True"
    }

    pub fn is_false(self) -> bool {
        self.0.get("status").text() == "False"
    }

    /// Only v1beta1 has severities.
    pub fn is_error(self) -> bool {
        self.is_false() && self.0.get("severity").text() == "Error"
    }

    pub fn reason(self) -> &'a str {
        self.0.get("reason").text()
    }

    /// Its message, or its reason if it has none.
    pub fn words(self) -> &'a str {
        let message = self.0.get("message").text();
        if message.is_empty() { self.reason() } else { message }
    }

    /// The generation of the spec that it is about.
    pub fn generation(self) -> Option<i64> {
        self.0.get("observedGeneration").as_i64()
    }

    pub fn changed_at(self) -> &'a str {
        self.0.get("lastTransitionTime").text()
    }
}

/// The conditions of type `name`, the object's own version's first.
pub fn named<'a>(object: &'a Object, name: &'a str) -> impl Iterator<Item = Condition<'a>> {
    let all = PLACES.into_iter().flat_map(|place| object.at(place).items());
    all.filter(move |condition| condition.get("type").text() == name).map(Condition)
}

/// The first condition of any of `names` that passes `test`.
pub fn find<'a>(object: &'a Object, names: &[&'a str], test: impl Fn(Condition<'a>) -> bool) -> Option<Condition<'a>> {
    names.iter().flat_map(|name| named(object, name)).find(|condition| test(*condition))
}

/// What a controller said as it gave up on an object for good.
pub fn failure(object: &Object) -> Option<&str> {
    for place in ["status", "status.deprecated.v1beta1"] {
        for field in ["failureMessage", "failureReason"] {
            let said = object.at(place).get(field).text();
            if !said.is_empty() {
                return Some(said);
            }
        }
    }
    if object.at("status.phase").text() == "Failed" { Some("") } else { None }
}

/// The generation of the spec that the status was written for.
pub fn observed_generation(object: &Object) -> Option<i64> {
    let of_conditions = || {
        let all = PLACES.into_iter().flat_map(|place| object.at(place).items());
        all.filter_map(|condition| condition.get("observedGeneration").as_i64()).max()
    };
    object.at("status.observedGeneration").as_i64().or_else(of_conditions)
}

/// Whether the spec has changed since the status was written. A status that names no generation is behind.
pub fn is_behind(object: &Object) -> bool {
    let generation = object.at("metadata.generation").as_i64().unwrap_or(0);
    object.at("status").is_empty() || observed_generation(object).unwrap_or(0) < generation
}

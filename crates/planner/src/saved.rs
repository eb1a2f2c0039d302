//! Objects as a state file holds them: with a digest in place of each secret.

use std::cell::RefCell;
use std::collections::HashSet;

use poolctl_base::parallel;
use poolctl_base::secrecy;
use poolctl_base::yaml::{self, FieldPath, Node, Segment, go};

use crate::facts;
use crate::k8s::sealed::Seal;
use crate::k8s::{Object, SECRET, keys};
use crate::secrets::{self, Secrets};

/// Gives what stands in a state file for one secret.
type Sealer<'a> = &'a dyn Fn(&Node) -> Node;

/// The items of a state file. `salt` must be random, so that guesses made for another file are of no use.
pub fn without_secrets(objects: &[Object], salt: String) -> Vec<Node> {
    // What a digest may cost depends on how many there are, so a first pass only collects the secrets.
    let found = RefCell::new(HashSet::new());
    let collect = |secret: &Node| {
        found.borrow_mut().insert(go::print(secret));
        Node::default()
    };
    objects.iter().for_each(|object| drop(saved(object, &collect)));
    let found = found.into_inner();
    let seal = Seal::new(salt, found.len());
    // A seal remembers its digests, so this is where the work is done, on every core.
    parallel::map(found.into_iter().collect(), |secret: String| seal.close(&secret.into()));
    objects.iter().map(|object| saved(object, &|secret| seal.close(secret))).collect()
}

fn saved(object: &Object, seal: Sealer<'_>) -> Node {
    let (mut data, config_file) = (object.data().clone(), facts::config_file(object.group_kind()));
    if object.is(SECRET) {
        let digests = secrets::entry_keys(object).into_iter().map(|key| (key, seal(&secrets::entry(object, key))));
        data.set("data", Node::from_entries(digests));
        data.remove("stringData");
    } else if let Some(file) = config_file {
        file.hide_secrets(data.entry_at("spec.template.spec"), seal);
    } else {
        seal_spec(object, &mut data, seal);
    }
    if let Some(status) = data.get_mut("status") {
        mask_messages(status);
    }
    seal_annotations(&mut data, seal);
    // kubectl keeps a copy of the whole object. Which fields it applied tells a removed field from a default, so that
    // copy stays, sealed.
    let applied = object.annotation(keys::LAST_APPLIED).and_then(|text| yaml::load_text("", text).ok());
    if let Some(mut applied) = applied.filter(|_| !object.is(SECRET) && config_file.is_none()) {
        seal_spec(object, &mut applied, seal);
        seal_annotations(&mut applied, seal);
        let text = serde_json::to_string(&applied).unwrap_or_default();
        data.entry_at("metadata.annotations").set(keys::LAST_APPLIED, text);
    }
    data
}

/// Seals the secrets in the spec of `data`, an object like `object`.
fn seal_spec(object: &Object, data: &mut Node, seal: Sealer<'_>) {
    let Some(spec) = data.get_mut("spec") else { return };
    let stand_in = |path: &FieldPath, value: &Node| {
        let is_of_public_keys = |step: &Segment| matches!(step.as_key(), Some("sshAuthorizedKeys" | "sshKey"));
        if path.segments().iter().any(is_of_public_keys) { value.clone() } else { seal(value) }
    };
    Secrets::of(object.group_kind()).replace(&FieldPath::of("spec"), spec, &stand_in);
}

fn seal_annotations(data: &mut Node, seal: Sealer<'_>) {
    let Some(annotations) = data.get_mut("metadata").and_then(|metadata| metadata.get_mut("annotations")) else {
        return;
    };
    let Some(annotations) = annotations.as_map_mut() else { return };
    annotations.shift_remove(keys::LAST_APPLIED);
    for (key, value) in annotations.iter_mut() {
        let (name, text) = (key.rsplit('/').next().unwrap_or(key), value.text().trim());
        // Other tools keep copies of the object, as kubectl does.
        let is_document = text.starts_with('{') || text.contains('\n');
        if !text.is_empty() && (is_document || secrecy::is_secret_key(name) || secrecy::has_secret(text)) {
            *value = seal(value);
        }
    }
}

/// A status is read and never compared, so it keeps the words around a secret.
fn mask_messages(status: &mut Node) {
    status.walk_mut(&mut |node| {
        if let Some(message) = node.as_str() {
            *node = secrecy::mask(message.to_owned()).into();
        }
        for (key, value) in node.as_map_mut().into_iter().flatten() {
            if value.as_str().is_some() && secrecy::is_secret_key(key) {
                *value = secrecy::HIDDEN.into();
            }
        }
    });
}

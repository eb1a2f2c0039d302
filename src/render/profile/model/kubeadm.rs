//! Refuses the files, users and time servers that Cluster API's schema or webhook would refuse.

use std::collections::HashSet;

use poolctl_base::text;

use super::input::kubeadm::{File, FromSecret, Kubeadm, User};
use super::input::scalars::Bare;
use super::input::{List, filled, items};
use super::reader::{At, Place, Reader};

/// The user that `sshAuthorizedKeys` makes.
const OWN_USER: &str = "capi";

const MOST_FILES: usize = 200;
/// Of users, of one user's keys, and of time servers.
const MOST_ITEMS: usize = 100;
const CONTENT_LENGTH: usize = 10_240;
const KEY_LENGTH: usize = 2048;
const PATH_LENGTH: usize = 512;
const WORD_LENGTH: usize = 256;

pub fn check(given: &Kubeadm, reader: &mut Reader<'_>) {
    check_count(&given.files, MOST_FILES, reader);
    let mut paths = HashSet::new();
    for file in items(&given.files) {
        check_file(file, reader);
        if let Some(path) = &file.path
            && !paths.insert(&path.0)
        {
            let error = path.place.error(format!("two files have the path {}", text::brief(&path.0)));
            reader.note(error.help("join them into one"));
        }
    }

    let mut names = HashSet::new();
    if !items(&given.ssh_keys).is_empty() {
        names.insert(OWN_USER);
    }
    check_count(&given.users, MOST_ITEMS - names.len(), reader);
    for user in items(&given.users) {
        check_user(user, reader);
        if let Some(name) = &user.name
            && !names.insert(&name.0)
        {
            let error = name.place.error(format!("there is a user {} already", text::brief(&name.0)));
            reader.note(error.help(format!("keep one of the two; kubeadm.sshAuthorizedKeys makes {OWN_USER}")));
        }
    }

    if let Some(ntp) = &given.ntp {
        // Cluster API writes an empty list as a null, which cloud-init's schema refuses.
        if items(&ntp.servers).is_empty()
            && ntp.enabled.as_deref() != Some(&false)
            && !has_faulty_server(&ntp.place, reader)
        {
            reader.require::<()>(&None, &ntp.place, "servers");
        }
        check_count(&ntp.servers, MOST_ITEMS, reader);
        check_lengths(items(&ntp.servers), PATH_LENGTH, reader);
    }
}

fn has_faulty_server(ntp: &Place, reader: &Reader<'_>) -> bool {
    reader.any_failed(ntp, &["servers[0]"])
}

fn check_file(file: &At<File>, reader: &mut Reader<'_>) {
    if let Some(path) = reader.require(&file.path, &file.place, "path")
        && !path.0.starts_with('/')
    {
        reader.note(path.place.error("a file's path must be absolute").help("start it with /"));
    }
    check_lengths(&file.path, PATH_LENGTH, reader);
    check_lengths(&file.owner, WORD_LENGTH, reader);
    check_secret(&file.content_from, reader);
    let Some(content) = file.content.as_ref().filter(|content| !content.is_empty()) else { return };
    if file.content_from.is_some() {
        reader.note(content.place.error("content and contentFrom exclude each other").help("keep one of the two"));
    } else if content.chars().count() > CONTENT_LENGTH {
        let error = content.place.error(format!("the text is longer than the limit of {CONTENT_LENGTH} characters"));
        reader.note(error.help("put it in a Secret, and name that in contentFrom"));
    }
}

fn check_user(user: &At<User>, reader: &mut Reader<'_>) {
    reader.require(&user.name, &user.place, "name");
    check_lengths([&user.name, &user.groups, &user.shell, &user.sudo].into_iter().flatten(), WORD_LENGTH, reader);
    check_count(&user.ssh_keys, MOST_ITEMS, reader);
    check_lengths(items(&user.ssh_keys), KEY_LENGTH, reader);
    check_secret(&user.password_from, reader);
}

fn check_secret(from: &Option<At<FromSecret>>, reader: &mut Reader<'_>) {
    let Some(from) = from else { return };
    let Some(secret) = reader.require(&from.secret, &from.place, "secret") else { return };
    for (key, field) in [("name", &secret.name), ("key", &secret.key)] {
        if filled(field).is_none() {
            reader.require::<()>(&None, &secret.place, key);
        }
    }
}

fn check_count<T>(list: &Option<At<List<T>>>, most: usize, reader: &mut Reader<'_>) {
    if let Some(extra) = items(list).get(most) {
        reader.note(extra.place.error(format!("the list is longer than the limit of {most}")).help("remove some"));
    }
}

fn check_lengths<'a>(texts: impl IntoIterator<Item = &'a At<Bare>>, most: usize, reader: &mut Reader<'_>) {
    for text in texts.into_iter().filter(|text| text.0.chars().count() > most) {
        reader.note(text.place.error(format!("this is longer than the limit of {most} characters")).help("shorten it"));
    }
}

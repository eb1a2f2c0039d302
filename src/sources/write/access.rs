//! Who owns a file that is written, and who may read it.

use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;

use poolctl_base::source::SourceKind;
use poolctl_base::yaml::Node;

/// The most people who may read a file, because no others can read what it is made from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(not(unix), allow(dead_code, reason = "only Unix has file modes"))]
pub enum Readers {
    #[default]
    Everyone,
    /// The owner, and the group with this ID.
    Group(u32),
    Owner,
}

impl Readers {
    /// Those who can read all of these files.
    pub fn of_files(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let mut readers = Self::Everyone;
        for path in paths {
            // A pipe's mode says nothing about what flows through it.
            if let Some(file) = fs::metadata(&path).ok().filter(Metadata::is_file) {
                readers = readers.and(system::readers(path.as_ref(), &file));
            }
        }
        readers
    }

    /// Those who can read every file that gave one of these values. A value from a Secret leaves only the owner.
    pub fn of_values(values: &Node) -> Self {
        let mut files = HashSet::new();
        let mut waiting = vec![values];
        while let Some(node) = waiting.pop() {
            waiting.extend(node.items());
            waiting.extend(node.entries().map(|(_, child)| child));
            let Some(span) = node.span() else { continue };
            if span.source.kind == SourceKind::Secret {
                return Self::Owner;
            }
            if span.source.kind != SourceKind::Flag {
                files.insert(span.source.name.clone());
            }
        }
        Self::of_files(files)
    }

    /// Those who are among both.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Everyone, narrower) | (narrower, Self::Everyone) => narrower,
            _ if self == other => self,
            _ => Self::Owner,
        }
    }
}

/// Whether the file is not meant to be changed. Renaming over it would succeed all the same.
pub fn is_read_only(path: &Path, file: &Metadata) -> bool {
    let is_denied = |error: io::Error| error.kind() == io::ErrorKind::PermissionDenied;
    // The first test is for root, who can open anything.
    file.permissions().readonly() || (file.is_file() && File::options().write(true).open(path).is_err_and(is_denied))
}

pub use system::{copy_rights, create, restrict};

#[cfg(unix)]
mod system {
    use std::fs::{File, Metadata, Permissions};
    use std::io;
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
    use std::path::Path;

    use xattr::FileExt;

    use super::Readers;

    /// Where Linux keeps a file's ACL. With one, the group's bits of the mode are a mask, and not what the group may do.
    const ACL: &str = "system.posix_acl_access";

    fn acl(path: &Path) -> Option<Vec<u8>> {
        xattr::get_deref(path, ACL).ok().flatten()
    }

    fn has_acl(file: &File) -> bool {
        file.get_xattr(ACL).is_ok_and(|acl| acl.is_some())
    }

    pub fn readers(path: &Path, file: &Metadata) -> Readers {
        if file.mode() & 0o004 != 0 {
            Readers::Everyone
        } else if file.mode() & 0o040 != 0 && acl(path).is_none() {
            Readers::Group(file.gid())
        } else {
            Readers::Owner
        }
    }

    /// Makes a new file, which at no moment is open to more than `readers`.
    pub fn create(path: &Path, readers: Readers) -> io::Result<File> {
        let mode = match readers {
            Readers::Everyone => 0o666,
            Readers::Group(_) => 0o660,
            Readers::Owner => 0o600,
        };
        File::options().write(true).create_new(true).mode(mode).open(path)
    }

    /// Gives `file` the owner, group, ACL and mode of the file at `path`, and says whether that was allowed.
    pub fn copy_rights(file: &File, path: &Path, model: &Metadata) -> io::Result<bool> {
        let own = file.metadata()?;
        let is_theirs = (own.uid(), own.gid()) == (model.uid(), model.gid());
        if !is_theirs && fchown(file, Some(model.uid()), Some(model.gid())).is_err() {
            return Ok(false);
        }
        let copied = match acl(path) {
            Some(acl) => file.set_xattr(ACL, &acl),
            // A new file takes its folder's default ACL, which the mode would then put in force.
            None if has_acl(file) => file.remove_xattr(ACL),
            None => Ok(()),
        };
        if copied.is_ok() {
            file.set_permissions(model.permissions())?;
        }
        Ok(copied.is_ok())
    }

    /// Takes away from `file` what would let others than `readers` at it.
    pub fn restrict(file: &File, readers: Readers) -> io::Result<()> {
        let own = file.metadata()?;
        let forbidden = match readers {
            Readers::Everyone => 0,
            Readers::Group(group) if group == own.gid() && !has_acl(file) => 0o007,
            Readers::Group(_) | Readers::Owner => 0o077,
        };
        if own.mode() & forbidden == 0 {
            return Ok(());
        }
        file.set_permissions(Permissions::from_mode(own.mode() & !forbidden))
    }
}

/// Without modes and owners, a new file has the rights that its folder hands down.
#[cfg(not(unix))]
mod system {
    use std::fs::{File, Metadata};
    use std::io;
    use std::path::Path;

    use super::Readers;

    pub fn readers(_: &Path, _: &Metadata) -> Readers {
        Readers::Everyone
    }

    pub fn create(path: &Path, _: Readers) -> io::Result<File> {
        File::create_new(path)
    }

    pub fn copy_rights(file: &File, _: &Path, model: &Metadata) -> io::Result<bool> {
        file.set_permissions(model.permissions()).map(|()| true)
    }

    pub fn restrict(_: &File, _: Readers) -> io::Result<()> {
        Ok(())
    }
}

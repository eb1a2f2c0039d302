//! The two sides of a change.

/// One thing as it was, and as it will be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Change<T> {
    pub old: T,
    pub new: T,
}

impl<T> Change<T> {
    pub fn as_ref(&self) -> Change<&T> {
        Change { old: &self.old, new: &self.new }
    }

    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Change<U> {
        Change { old: convert(self.old), new: convert(self.new) }
    }
}

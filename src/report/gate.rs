//! What a gate has stopped.

use poolctl_base::text;

use super::{BAD, paint};
use crate::ops::gate::Denial;

pub fn line(denial: &Denial) -> String {
    let why = match denial {
        Denial::Pool { name, actions } => {
            format!("{}: {}", name, text::join(actions.iter().map(|action| action.word()), ", "))
        }
        Denial::Risk { name, risks } => format!("{name}: {}", text::count(*risks, "risk")),
        Denial::TooManyReplaced { replaced, most } => {
            format!("up to {} replaced, and --max-replaced allows {most}", text::count(*replaced as usize, "machine"))
        }
    };
    format!("{} {why}", paint(BAD, "denied:"))
}

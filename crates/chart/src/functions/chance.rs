//! Random values and the clock, real or seeded.

use std::time::{SystemTime, UNIX_EPOCH};

use chacha20::ChaCha12Rng;
use chacha20::rand_core::{Rng, SeedableRng};
use data_encoding::{BASE64, HEXLOWER};
use sha2::{Digest, Sha256};

use super::time::Time;
use super::{Function, drawing};
use crate::gotemplate::Param::{self, Int};
use crate::gotemplate::string::runes;
use crate::gotemplate::{Chance, Fault, Outcome, Value, budget};

pub const FUNCTIONS: &[Function] = &[
    drawing("randAlphaNum", &[Int], |dice, args| text(dice, args, u8::is_ascii_alphanumeric)),
    drawing("randAlpha", &[Int], |dice, args| text(dice, args, u8::is_ascii_alphabetic)),
    drawing("randNumeric", &[Int], |dice, args| text(dice, args, u8::is_ascii_digit)),
    drawing("randAscii", &[Int], |dice, args| text(dice, args, |_| true)),
    drawing("randInt", &[Int, Int], integer),
    drawing("randBytes", &[Int], bytes),
    drawing("shuffle", &[Param::String], shuffle),
    drawing("uuidv4", &[], uuid),
];

/// The source of chance and time for one render. It notes each use, so that the executor can tell the host.
pub struct Dice {
    chance: Chance,
    generator: Option<Box<ChaCha12Rng>>,
    template: String,
    was_thrown: bool,
}

impl Dice {
    pub fn new(chance: Chance) -> Self {
        Self { chance, generator: None, template: String::new(), was_thrown: false }
    }

    /// Starts a file. Seeded draws start again, so that a draw in one file shifts none in another.
    pub fn restart(&mut self, template: &str) {
        if self.is_seeded() {
            self.generator = None;
            template.clone_into(&mut self.template);
        }
    }

    /// Whether the dice were used since the last time that this was asked.
    pub fn take_thrown(&mut self) -> bool {
        std::mem::take(&mut self.was_thrown)
    }

    pub(super) fn is_seeded(&self) -> bool {
        self.chance != Chance::Real
    }

    pub(super) fn generator(&mut self) -> Result<&mut ChaCha12Rng, Fault> {
        self.was_thrown = true;
        let generator = match self.generator.take() {
            Some(generator) => generator,
            None => Box::new(ChaCha12Rng::from_seed(self.key()?)),
        };
        Ok(self.generator.insert(generator))
    }

    fn key(&self) -> Result<[u8; 32], Fault> {
        if let Chance::Seeded { seed, .. } = self.chance {
            return Ok(Sha256::digest(format!("{seed} {}", self.template)).into());
        }
        let mut key = [0; 32];
        getrandom::fill(&mut key)
            .map_err(|error| Fault::limit(format!("the system gives no random bytes: {error}")))?;
        Ok(key)
    }

    pub(super) fn bytes<const COUNT: usize>(&mut self) -> Result<[u8; COUNT], Fault> {
        let mut bytes = [0; COUNT];
        self.generator()?.fill_bytes(&mut bytes);
        Ok(bytes)
    }

    /// A number from 0 up to but without `end`. With 128 bits, the remainder has no bias that matters.
    fn below(&mut self, end: u64) -> Result<u64, Fault> {
        Ok((u128::from_le_bytes(self.bytes()?) % u128::from(end)) as u64)
    }

    pub(super) fn now(&mut self) -> Time {
        self.was_thrown = true;
        let nanoseconds = match self.chance {
            Chance::Seeded { instant, .. } => i128::from(instant) * 1_000_000_000,
            Chance::Real => SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i128,
        };
        Time::utc(nanoseconds)
    }

    /// Go lists a map in another order each time. A real render keeps the sorted one, which is as good as any. A
    /// seeded render changes it if the seed is odd, so that two renders show whether the order matters.
    pub(super) fn map_order<T>(&mut self, items: &mut [T]) {
        if let Chance::Seeded { seed, .. } = self.chance
            && items.len() > 1
        {
            self.was_thrown = true;
            items.rotate_left((seed % 2) as usize);
        }
    }
}

/// Printable ASCII characters of one class.
fn text(dice: &mut Dice, args: &[Value], is_wanted: fn(&u8) -> bool) -> Outcome {
    let count = usize::try_from(args[0].int()).unwrap_or(0);
    budget::spend(count)?;
    let alphabet: Vec<u8> = (b' '..=b'~').filter(is_wanted).collect();
    let drawn = (0..count).map(|_| Ok(alphabet[dice.below(alphabet.len() as u64)? as usize]));
    drawn.collect::<Result<Vec<u8>, Fault>>().map(Value::from)
}

fn integer(dice: &mut Dice, args: &[Value]) -> Outcome {
    let (low, high) = (args[0].int(), args[1].int());
    match high.checked_sub(low) {
        Some(count @ 1..) => Ok(Value::Int(low + dice.below(count as u64)? as i64)),
        _ => Err("the range is empty".into()),
    }
}

fn bytes(dice: &mut Dice, args: &[Value]) -> Outcome {
    let count = usize::try_from(args[0].int()).map_err(|_| "the count is negative")?;
    budget::text(count)?;
    let mut bytes = vec![0; count];
    dice.generator()?.fill_bytes(&mut bytes);
    Ok(BASE64.encode(&bytes).into())
}

fn shuffle(dice: &mut Dice, args: &[Value]) -> Outcome {
    budget::spend(args[0].as_bytes().len())?;
    let mut characters: Vec<char> = runes(args[0].as_bytes()).collect();
    for last in (1..characters.len()).rev() {
        characters.swap(last, dice.below(last as u64 + 1)? as usize);
    }
    Ok(String::from_iter(characters).into())
}

fn uuid(dice: &mut Dice, _: &[Value]) -> Outcome {
    let mut bytes: [u8; 16] = dice.bytes()?;
    // The version and the variant.
    bytes[6] = bytes[6] & 0x0f | 0x40;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    Ok([0..4, 4..6, 6..8, 8..10, 10..16].map(|group| HEXLOWER.encode(&bytes[group])).join("-").into())
}

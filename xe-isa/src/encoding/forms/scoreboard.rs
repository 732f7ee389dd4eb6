//! The bits that say what an instruction waits for, and which token it sets.

use crate::Pipe::{self, All, Float, Inferred, Integer, Long, Math, Scalar};
use crate::Platform::{self, Xe3, Xe3p, XeHp, XeHpc, XeHpg, XeLp};
use crate::TokenAction::{self, AwaitReads, AwaitWrites, Increment, Set};
use crate::encoding::codec::{Codec, Pass};
use crate::{Distance, Form, Instruction, Options, Token};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

const LONGEST_DISTANCE: u32 = Distance::LONGEST as u32;
const UNTRACKED_ACCUMULATOR: u32 = 0xf0;

/// The upper bits of a code that holds one number, on the platforms from one on.
struct Prefix<T> {
    bits: u32,
    meaning: T,
    since: Platform,
}

const fn prefix<T>(bits: u32, meaning: T, since: Platform) -> Prefix<T> {
    Prefix {
        bits,
        meaning,
        since,
    }
}

/// One way to state both a distance and a token.
#[derive(Clone, Copy, PartialEq)]
struct Pair {
    pipe: Pipe,
    action: TokenAction,
}

const fn pair(pipe: Pipe, action: TokenAction) -> Pair {
    Pair { pipe, action }
}

/// A code holds a distance, a token, or both: from the top, the number of a pair counted from 1,
/// the distance, and the token.
struct Scheme {
    token_bits: u32,
    distances: &'static [Prefix<Pipe>],
    tokens: &'static [Prefix<TokenAction>],
}

const NARROW: Scheme = Scheme {
    token_bits: 4,
    distances: &[
        prefix(0x00, Inferred, XeLp),
        prefix(0x18, Integer, XeHp),
        prefix(0x10, Float, XeHp),
        prefix(0x08, All, XeHp),
        prefix(0x50, Long, XeHp),
    ],
    tokens: &[
        prefix(0x20, AwaitWrites, XeLp),
        prefix(0x30, AwaitReads, XeLp),
        prefix(0x40, Set, XeLp),
    ],
};

const WIDE: Scheme = Scheme {
    token_bits: 5,
    distances: &[
        prefix(0x18, Integer, XeHpc),
        prefix(0x10, Float, XeHpc),
        prefix(0x08, All, XeHpc),
        prefix(0x00, Inferred, XeHpc),
        prefix(0x20, Long, XeHpc),
        prefix(0x28, Math, XeHpc),
        prefix(0x30, Scalar, Xe3),
    ],
    tokens: &[
        prefix(0x80, AwaitWrites, XeHpc),
        prefix(0xa0, AwaitReads, XeHpc),
        prefix(0xc0, Set, XeHpc),
        prefix(0x40, Increment, Xe3p),
    ],
};

fn pairs(platform: Platform, form: Form) -> &'static [Pair] {
    const SETS: Pair = pair(Inferred, Set);
    const READS: Pair = pair(Inferred, AwaitReads);
    const WRITES: Pair = pair(Inferred, AwaitWrites);
    match (platform, form) {
        (XeHp | XeHpg, Form::Send) => const { &[pair(All, Set)] },
        (XeLp | XeHp | XeHpg, Form::Send | Form::Math | Form::Systolic) => &[SETS],
        (XeLp | XeHp | XeHpg, _) => &[WRITES],
        (_, Form::Send | Form::GeneralSend) => {
            const { &[pair(All, Set), pair(Float, Set), pair(Integer, Set)] }
        }
        (_, Form::Systolic) => &[SETS, READS, WRITES],
        _ => const { &[WRITES, READS, pair(All, AwaitWrites)] },
    }
}

/// The scheme of one platform, for one form.
#[derive(Clone, Copy)]
struct Coding {
    scheme: &'static Scheme,
    platform: Platform,
    form: Form,
}

impl Coding {
    fn encode(self, wanted: &Instruction) -> Option<u32> {
        let token_bits = self.scheme.token_bits;
        let count = wanted.distance.map_or(1, |distance| distance.count.into());
        let id = wanted.token.map_or(0, |token| token.id.into());
        if !(1..=LONGEST_DISTANCE).contains(&count) || id >> token_bits != 0 {
            return None;
        }
        match (wanted.distance, wanted.token) {
            (None, None) if wanted.options.contains(Options::NoAccSBSet) => {
                (self.platform >= XeHpc).then_some(UNTRACKED_ACCUMULATOR)
            }
            (None, None) => Some(0),
            (Some(distance), None) => {
                Some(self.bits(self.scheme.distances, distance.pipe)? | count)
            }
            (None, Some(token)) => Some(self.bits(self.scheme.tokens, token.action)? | id),
            (Some(distance), Some(token)) => {
                let both = pair(distance.pipe, token.action);
                let pairs = pairs(self.platform, self.form);
                let number = pairs.iter().position(|&known| known == both)? as u32 + 1;
                Some((number << 3 | count) << token_bits | id)
            }
        }
    }

    fn bits<T: PartialEq>(self, table: &[Prefix<T>], meaning: T) -> Option<u32> {
        let prefix = table.iter().find(|prefix| prefix.meaning == meaning)?;
        (self.platform >= prefix.since).then_some(prefix.bits)
    }

    #[inline(always)]
    fn meaning<T: Copy>(self, table: &[Prefix<T>], bits: u32) -> Option<T> {
        let prefix = table.iter().find(|prefix| prefix.bits == bits)?;
        (self.platform >= prefix.since).then_some(prefix.meaning)
    }

    /// Returns `None` for a code without a meaning.
    #[inline(always)]
    fn decode(self, code: u32, found: &mut Instruction) -> Option<()> {
        let token_bits = self.scheme.token_bits;
        let id = code & ((1 << token_bits) - 1);
        let token = |action| Token {
            id: id as u8,
            action,
        };
        let distance = |pipe, count: u32| {
            let count = (count & LONGEST_DISTANCE) as u8;
            (count != 0).then_some(Distance { pipe, count })
        };
        if let Some(index) = (code >> (token_bits + 3)).checked_sub(1) {
            let both = pairs(self.platform, self.form).get(index as usize)?;
            found.distance = Some(distance(both.pipe, code >> token_bits)?);
            found.token = Some(token(both.action));
        } else if let Some(pipe) = self.meaning(self.scheme.distances, code & !LONGEST_DISTANCE) {
            found.distance = Some(distance(pipe, code)?);
        } else if code == UNTRACKED_ACCUMULATOR {
            found.options |= Options::NoAccSBSet;
        } else {
            found.token = Some(token(self.meaning(self.scheme.tokens, code - id)?));
        }
        Some(())
    }

    #[cold]
    fn describe(self) -> String {
        let example = |both: &Pair| {
            let dot = if both.action == Set { "" } else { "." };
            format!("{{{}@1,$0{dot}{}}}", both.pipe, both.action)
        };
        let pairs: Vec<_> = pairs(self.platform, self.form)
            .iter()
            .map(example)
            .collect();
        format!(
            "a distance of 1 to 7 in a pipe that {} has, a token below {}, or both as in {}",
            self.platform,
            1 << self.scheme.token_bits,
            pairs.join(" or ")
        )
    }
}

impl<P: Pass> Codec<'_, P> {
    #[inline(always)]
    pub fn scoreboard(&mut self, form: Form, wanted: &Instruction, found: &mut Instruction) {
        let field = P::LAYOUT.header.scoreboard;
        if !field.exists() {
            return;
        }
        let coding = Coding {
            scheme: if field.width() == 8 { &NARROW } else { &WIDE },
            platform: self.platform,
            form,
        };
        let code = if P::WRITES {
            coding.encode(wanted)
        } else {
            Some(0)
        };
        let stored = self.number("wait", field, code.unwrap_or(0));
        let is_valid = stored == 0 || coding.decode(stored, found).is_some();
        if code.is_none() || !is_valid {
            self.fail("wait", || coding.describe());
        }
    }
}

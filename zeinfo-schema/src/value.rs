//! How each Rust type in the schema is decoded and emitted.

use crate::emitter::Emitter;
use crate::error::Result;
use crate::objection::{Objection, Path};
use crate::scanner::{Block, Scanner};
use crate::shape::{Key, Shape};
use crate::tokens::{parse_boolean, parse_integer};
use crate::version::Version;
use alloc::{string::ToString, vec::Vec};

pub(crate) trait Value<'a>: Default {
    const SHAPE: Shape;

    /// Reads from after the key's colon to the start of the next entry.
    fn decode(&mut self, scanner: &mut Scanner<'a>) -> Result<()>;

    /// Reads from after a list item's dash.
    #[inline(always)]
    fn decode_item(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
        self.decode(scanner)
    }

    /// Writes from after the key's colon.
    fn emit(&self, emitter: &mut Emitter) -> Result<()>;

    #[inline(always)]
    fn emit_item(&self, emitter: &mut Emitter) -> Result<()> {
        self.emit(emitter)
    }

    /// Tells whether this is an enum whose word the schema does not know.
    #[inline(always)]
    fn is_unknown_word(&self) -> bool {
        false
    }

    #[inline(always)]
    fn find_objections(&self, _path: &Path<'_>, _found: &mut Vec<Objection>) {}
}

impl<'a> Value<'a> for i32 {
    const SHAPE: Shape = Shape::Integer;

    #[inline(always)]
    fn decode(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
        *self = scanner.integer()?;
        scanner.next_line()
    }

    #[inline(always)]
    fn emit(&self, emitter: &mut Emitter) -> Result<()> {
        emitter.scalar([itoa::Buffer::new().format(*self)]);
        Ok(())
    }
}

impl<'a> Value<'a> for f32 {
    const SHAPE: Shape = Shape::Float;

    fn decode(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
        *self = scanner.float()?;
        scanner.next_line()
    }

    fn emit(&self, emitter: &mut Emitter) -> Result<()> {
        emitter.scalar([&self.to_string()]);
        Ok(())
    }
}

impl<'a> Value<'a> for bool {
    const SHAPE: Shape = Shape::Boolean;

    #[inline]
    fn decode(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
        let start = scanner.position();
        let value = scanner.word(parse_boolean)?;
        *self = value.ok_or_else(|| scanner.error_at(start, "expected true or false"))?;
        scanner.next_line()
    }

    #[inline]
    fn emit(&self, emitter: &mut Emitter) -> Result<()> {
        emitter.scalar([if *self { "true" } else { "false" }]);
        Ok(())
    }
}

impl<'a> Value<'a> for &'a str {
    const SHAPE: Shape = Shape::Text;

    #[inline]
    fn decode(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
        *self = scanner.string()?;
        scanner.next_line()
    }

    fn emit(&self, emitter: &mut Emitter) -> Result<()> {
        emitter.string(self)
    }
}

impl<'a> Value<'a> for Version {
    const SHAPE: Shape = Shape::Text;

    fn decode(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
        let start = scanner.position();
        *self = Version::parse(scanner.string()?)
            .ok_or_else(|| scanner.error_at(start, "expected MAJOR.MINOR"))?;
        scanner.next_line()
    }

    fn emit(&self, emitter: &mut Emitter) -> Result<()> {
        emitter.scalar(["'", &self.to_string(), "'"]);
        Ok(())
    }
}

impl<'a> Value<'a> for [i32; 3] {
    const SHAPE: Shape = Shape::Triple;

    fn decode(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
        let start = scanner.position();
        let triple = if let Some(items) = scanner.flow_list()? {
            scanner.next_line()?;
            three_integers(items)
        } else {
            let mut numbers = Vec::new();
            numbers.decode(scanner)?;
            numbers.try_into().ok()
        };
        *self = triple.ok_or_else(|| scanner.error_at(start, "expected three integers"))?;
        Ok(())
    }

    fn emit(&self, emitter: &mut Emitter) -> Result<()> {
        if self.iter().any(|&number| number < 0) {
            // The driver reads no sign between brackets.
            return self.to_vec().emit(emitter);
        }
        let [x, y, z] = &mut [itoa::Buffer::new(); 3];
        emitter.scalar([
            "[ ",
            x.format(self[0]),
            ", ",
            y.format(self[1]),
            ", ",
            z.format(self[2]),
            " ]",
        ]);
        Ok(())
    }
}

fn three_integers<'a>(mut items: impl Iterator<Item = &'a str>) -> Option<[i32; 3]> {
    let x = parse_integer(items.next()?)?;
    let y = parse_integer(items.next()?)?;
    let z = parse_integer(items.next()?)?;
    items.next().is_none().then_some([x, y, z])
}

impl<'a, T: Value<'a>> Value<'a> for Option<T> {
    const SHAPE: Shape = T::SHAPE;

    #[inline(always)]
    fn decode(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
        self.insert(T::default()).decode(scanner)
    }

    #[inline(always)]
    fn emit(&self, emitter: &mut Emitter) -> Result<()> {
        self.as_ref().map_or(Ok(()), |value| value.emit(emitter))
    }

    #[inline(always)]
    fn is_unknown_word(&self) -> bool {
        self.as_ref().is_some_and(T::is_unknown_word)
    }

    #[inline(always)]
    fn find_objections(&self, path: &Path<'_>, found: &mut Vec<Objection>) {
        if let Some(value) = self {
            value.find_objections(path, found);
        }
    }
}

impl<'a, T: Value<'a>> Value<'a> for Vec<T> {
    const SHAPE: Shape = Shape::List(&T::SHAPE);

    fn decode(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
        self.clear();
        if scanner.peek() != Some(b'\n') {
            let start = scanner.position();
            if let Some(items) = scanner.flow_list()? {
                for item in items {
                    scanner.reserve(size_of::<T>())?;
                    let decoded = self
                        .push_mut(T::default())
                        .decode(&mut Scanner::new(item.as_bytes())?);
                    decoded
                        .map_err(|_| scanner.error_at(start, "these items do not fit the key"))?;
                }
                return scanner.next_line();
            }
        }
        let mut block = scanner.open_block()?;
        decode_items(self, scanner, &mut block)
    }

    fn emit(&self, emitter: &mut Emitter) -> Result<()> {
        if self.is_empty() {
            emitter.scalar(["[]"]);
            return Ok(());
        }
        emitter.block(|emitter| {
            for (index, item) in self.iter().enumerate() {
                emitter
                    .item(|emitter| item.emit_item(emitter))
                    .map_err(|error| error.in_item(index))?;
            }
            Ok(())
        })
    }

    fn find_objections(&self, path: &Path<'_>, found: &mut Vec<Objection>) {
        for (index, item) in self.iter().enumerate() {
            item.find_objections(&Path::Item(path, index), found);
        }
    }
}

pub(crate) fn decode_items<'a, T: Value<'a>>(
    items: &mut Vec<T>,
    scanner: &mut Scanner<'a>,
    block: &mut Block,
) -> Result<()> {
    while scanner.continues(block)? {
        if !scanner.eat_dash() {
            return Err(scanner.error("expected a list item that starts with `-`"));
        }
        scanner.reserve(size_of::<T>())?;
        let index = items.len();
        items
            .push_mut(T::default())
            .decode_item(scanner)
            .map_err(|error| error.in_item(index))?;
    }
    Ok(())
}

/// A map that may be written as the only entry of a list.
///
/// IGC writes `experimental_properties` as a map, but the driver reads only the list form.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MapOrList<T> {
    /// The map.
    pub map: T,
    /// Whether it is written as a list.
    pub is_list: bool,
}

const fn keys_of(shape: Shape) -> &'static [Key] {
    if let Shape::Map(keys) = shape {
        keys
    } else {
        &[]
    }
}

impl<'a, T: Value<'a> + PartialEq> Value<'a> for MapOrList<T> {
    const SHAPE: Shape = Shape::MapOrList(keys_of(T::SHAPE));

    fn decode(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
        let mut lookahead = scanner.clone();
        let mut block = lookahead.open_block()?;
        if !lookahead.continues(&mut block)? || lookahead.peek() != Some(b'-') {
            return self.map.decode(scanner);
        }
        *scanner = lookahead;
        while scanner.continues(&mut block)? && scanner.eat_dash() {
            self.map.decode_item(scanner)?;
        }
        self.is_list = self.map != T::default();
        Ok(())
    }

    fn emit(&self, emitter: &mut Emitter) -> Result<()> {
        if self.is_list && self.map != T::default() {
            emitter.block(|emitter| emitter.item(|emitter| self.map.emit_item(emitter)))
        } else {
            self.map.emit(emitter)
        }
    }

    fn find_objections(&self, path: &Path<'_>, found: &mut Vec<Objection>) {
        if self.is_list {
            self.map.find_objections(path, found);
        }
    }
}

#[cfg(feature = "serde")]
impl<T: serde::Serialize> serde::Serialize for MapOrList<T> {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> core::result::Result<S::Ok, S::Error> {
        if self.is_list {
            [&self.map].serialize(serializer)
        } else {
            self.map.serialize(serializer)
        }
    }
}

//! The two macros that turn one declaration into a type, its decoder, its emitter and its JSON.

macro_rules! first {
    ($chosen:expr $(, $other:expr)*) => {
        $chosen
    };
}

macro_rules! has_flag {
    (required in required $($other:ident)*) => { true };
    (unsupported in unsupported $($other:ident)*) => { true };
    (never_bare in never_bare $($other:ident)*) => { true };
    (once in once $($other:ident)*) => { true };
    ($flag:ident in) => { false };
    ($flag:ident in $head:ident $($other:ident)*) => { has_flag!($flag in $($other)*) };
}

/// Declares a map. Fields stand in the order that IGC writes them:
/// `field [as "key"]: Type [= default] [=> flags],`
///
/// - `required`: written even at its default.
/// - `unsupported`: the driver does not know the key.
/// - `never_bare`: the driver refuses the list when it is empty and a sibling key follows.
/// - `once`, on the struct: the driver refuses a repeated key; elsewhere the last one wins.
macro_rules! record {
    (
        $(#[$meta:meta])*
        $name:ident $(=> $map_flag:ident)? {
            $($(#[$field_meta:meta])* $field:ident $(as $key:literal)?: $type:ty $(= $default:expr)? $(=> $flag:ident)?,)*
        }
    ) => {
        record! {
            @expand $(#[$meta])* $name (has_flag!(once in $($map_flag)?)) {
                $($(#[$field_meta])* $field (first!($($key,)? stringify!($field))) $type,
                    (first!($($default,)? <$type>::default())) [$($flag)?])*
            }
        }
    };
    (
        @expand $(#[$meta:meta])* $name:ident ($once:expr) {
            $($(#[$field_meta:meta])* $field:ident ($key:expr) $type:ty, ($default:expr) [$($flag:ident)?])*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name<'a> {
            $($(#[$field_meta])* pub $field: $type,)*
            /// Keys and words that the schema does not know.
            pub unknown: crate::Unknown<'a>,
        }

        const _: () = {
            use crate::objection::{Objection, Path};
            use crate::emitter::Emitter;
            use crate::error::Result;
            use crate::scanner::{Block, Scanner};
            use crate::shape::{Key, Shape};
            use crate::value::Value;

            #[expect(non_camel_case_types)]
            enum Place { $($field,)* }

            impl<'a> Default for $name<'a> {
                #[inline]
                fn default() -> Self {
                    Self { $($field: $default,)* unknown: Default::default() }
                }
            }

            impl<'a> $name<'a> {
                /// The keys of this map, in the order they are written.
                pub const KEYS: &'static [Key] = &[$(Key { name: $key, shape: <$type as Value<'a>>::SHAPE },)*];

                /// Reads from the first key. Trying the keys in IGC's order makes one pass enough
                /// for its text.
                pub(crate) fn decode_entries(&mut self, scanner: &mut Scanner<'a>, block: &mut Block) -> Result<()> {
                    // `seen` has a bit for each key, and `place` counts the known keys before an
                    // unknown one.
                    let mut seen = 0u64;
                    let mut place = 0;
                    loop {
                        let pass_start = scanner.position();
                        $(if scanner.eat_key($key) {
                            let start = scanner.position();
                            let indent = scanner.indent;
                            let bit = 1 << Place::$field as u32;
                            if $once && seen & bit != 0 {
                                return Err(scanner.error("the driver refuses a repeated key").in_key($key));
                            }
                            seen |= bit;
                            place = Place::$field as usize + 1;
                            self.$field.decode(scanner).map_err(|error| error.in_key($key))?;
                            if self.$field.is_unknown_word() {
                                self.unknown.keep_word(scanner, $key)?;
                            }
                            if has_flag!(never_bare in $($flag)?) && scanner.indent == indent && self.$field == $default {
                                return Err(scanner.error_at(start, "the driver needs an empty list left out").in_key($key));
                            }
                            if !scanner.continues(block)? {
                                return Ok(());
                            }
                        })*
                        if scanner.position() == pass_start {
                            self.unknown.decode_entry(scanner, place)?;
                            if !scanner.continues(block)? {
                                return Ok(());
                            }
                        }
                    }
                }

                pub(crate) fn emit_entries(&self, emitter: &mut Emitter) -> Result<()> {
                    self.unknown.emit_at(0, emitter)?;
                    $(
                        if self.$field.is_unknown_word() {
                            let word = self.unknown.word($key).filter(|word| !word.is_empty());
                            let word = word.ok_or_else(|| crate::Error::new(None, "a value is needed", "").in_key($key))?;
                            emitter.key($key, true);
                            emitter.scalar([word]);
                        } else if has_flag!(required in $($flag)?) || self.$field != $default {
                            let is_block = matches!(<$type>::SHAPE, Shape::Map(_) | Shape::List(_) | Shape::MapOrList(_));
                            emitter.key($key, !is_block);
                            self.$field.emit(emitter).map_err(|error| error.in_key($key))?;
                        }
                        self.unknown.emit_at(Place::$field as usize + 1, emitter)?;
                    )*
                    Ok(())
                }
            }

            impl<'a> Value<'a> for $name<'a> {
                const SHAPE: Shape = Shape::Map(Self::KEYS);

                #[inline]
                fn decode(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
                    let mut block = scanner.open_block()?;
                    if scanner.continues(&mut block)? { self.decode_entries(scanner, &mut block) } else { Ok(()) }
                }

                #[inline]
                fn decode_item(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
                    if scanner.is_on_dash_line() {
                        self.decode_entries(scanner, &mut Block::under(scanner.indent))
                    } else {
                        self.decode(scanner)
                    }
                }

                fn emit(&self, emitter: &mut Emitter) -> Result<()> {
                    emitter.block(|emitter| self.emit_entries(emitter))
                }

                fn emit_item(&self, emitter: &mut Emitter) -> Result<()> {
                    self.emit_entries(emitter)
                }

                fn find_objections(&self, path: &Path<'_>, found: &mut alloc::vec::Vec<Objection>) {
                    $(
                        let field_path = Path::Key(path, $key);
                        if has_flag!(unsupported in $($flag)?) && self.$field != $default {
                            found.push(Objection::key(&field_path));
                        } else if self.$field.is_unknown_word() {
                            self.unknown.object_to_word(&field_path, $key, found);
                        } else {
                            self.$field.find_objections(&field_path, found);
                        }
                    )*
                    self.unknown.find_objections(path, found);
                }
            }

            #[cfg(feature = "serde")]
            impl<'a> serde::Serialize for $name<'a> {
                fn serialize<S: serde::Serializer>(&self, serializer: S) -> core::result::Result<S::Ok, S::Error> {
                    use serde::ser::SerializeMap;
                    let mut map = serializer.serialize_map(None)?;
                    $(if self.$field.is_unknown_word() {
                        map.serialize_entry($key, &self.unknown.word($key))?;
                    } else if has_flag!(required in $($flag)?) || self.$field != $default {
                        map.serialize_entry($key, &self.$field)?;
                    })*
                    for entry in self.unknown.keys() {
                        map.serialize_entry(entry.key, if entry.value.is_empty() { entry.nested } else { entry.value })?;
                    }
                    map.end()
                }
            }
        };
    };
}

/// Declares an enum: `Variant = "word" [=> unsupported],` where `unsupported` marks a word that the
/// driver refuses.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($variant:ident = $word:literal $(=> $flag:ident)?,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $word, "`")] $variant,)*
            /// Any other word, which [`Unknown::word`](crate::Unknown::word) of the enclosing
            /// struct returns.
            #[default]
            Unknown,
        }

        const _: () = {
            use crate::objection::{Objection, Path};
            use crate::error::Result;
            use crate::shape::Shape;

            impl $name {
                /// Returns the word as zeinfo spells it.
                pub const fn name(self) -> &'static str {
                    match self {
                        $(Self::$variant => $word,)*
                        Self::Unknown => "unknown",
                    }
                }

                /// Returns the value that zeinfo spells this way.
                pub fn from_name(word: &str) -> Option<Self> {
                    match word {
                        $($word => Some(Self::$variant),)*
                        _ => None,
                    }
                }
            }

            impl<'a> crate::value::Value<'a> for $name {
                const SHAPE: Shape = Shape::Word(&[$($word,)*]);

                #[inline]
                fn decode(&mut self, scanner: &mut crate::scanner::Scanner<'a>) -> Result<()> {
                    let lookup = |word: &[u8]| {
                        $(if word == $word.as_bytes() { return Some(Self::$variant); })*
                        None
                    };
                    *self = scanner.word(lookup)?.unwrap_or_default();
                    scanner.next_line()
                }

                #[inline]
                fn emit(&self, emitter: &mut crate::emitter::Emitter) -> Result<()> {
                    emitter.scalar([self.name()]);
                    Ok(())
                }

                #[inline(always)]
                fn is_unknown_word(&self) -> bool {
                    *self == Self::Unknown
                }

                #[inline(always)]
                fn find_objections(&self, path: &Path<'_>, found: &mut alloc::vec::Vec<Objection>) {
                    if $(has_flag!(unsupported in $($flag)?) && *self == Self::$variant)||* {
                        found.push(Objection::word(path, self.name()));
                    }
                }
            }

            #[cfg(feature = "serde")]
            impl serde::Serialize for $name {
                fn serialize<S: serde::Serializer>(&self, serializer: S) -> core::result::Result<S::Ok, S::Error> {
                    serializer.serialize_str(self.name())
                }
            }
        };
    };
}

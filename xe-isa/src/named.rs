//! Declares an enum whose values each have one word in assembly text.

/// The number of spaces after a [`Named::padded_name`]. No name is longer.
pub const NAME_PADDING: usize = 16;

/// A value that has one word in assembly text.
pub trait Named: Copy {
    /// Returns the word with spaces after it, which the printer can copy at a fixed size.
    fn padded_name(self) -> &'static str;
}

macro_rules! named_enum {
    ($(#[$meta:meta])* $type:ident { $($variant:ident = $name:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $type {
            $(#[doc = concat!("Written `", $name, "`.")] $variant,)*
        }

        impl $type {
            /// Every value.
            pub const ALL: &'static [Self] = &[$(Self::$variant,)*];

            /// Returns its word in assembly text.
            #[inline]
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// Returns the value that a word of assembly text stands for.
            #[inline]
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl $crate::named::Named for $type {
            #[inline(always)]
            fn padded_name(self) -> &'static str {
                const { $(assert!($name.len() <= $crate::named::NAME_PADDING);)* }
                const NAMES: &[&str] = &[$(concat!($name, "                "),)*];
                NAMES[self as usize]
            }
        }

        impl core::fmt::Display for $type {
            fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                formatter.pad(self.name())
            }
        }
    };
}

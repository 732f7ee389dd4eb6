//! The schema as data, for tools that walk it. [`ZeInfo::KEYS`](crate::ZeInfo::KEYS) is the root.

/// One key of a map.
#[derive(Clone, Copy, Debug)]
pub struct Key {
    /// Its spelling in the text.
    pub name: &'static str,
    /// What its value looks like.
    pub shape: Shape,
}

/// What a value looks like.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// A 32-bit integer.
    Integer,
    /// A 32-bit float.
    Float,
    /// `true` or `false`.
    Boolean,
    /// A string.
    Text,
    /// One of these words.
    Word(&'static [&'static str]),
    /// Three integers.
    Triple,
    /// A map with these keys.
    Map(&'static [Key]),
    /// A list of this shape.
    List(&'static Shape),
    /// A map with these keys, alone or as the entry of a list.
    MapOrList(&'static [Key]),
}

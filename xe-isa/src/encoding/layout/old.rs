//! The layouts of Gen8 and Gen9, and of Gen11.

use super::*;
use crate::DataType::*;
use crate::encoding::field::{Piece, piece};

const OPERANDS: Operands = Operands {
    destination: OperandFields {
        is_general: bit(35),
        number: bits(60, 53),
        offset: bits(52, 48),
        accumulator: bits(51, 48),
        data_type: bits(40, 37),
        is_indirect: bit(63),
        address_word: bits(60, 57),
        address_offset: bit(47).above(bits(56, 48)),
        horizontal: bits(62, 61),
        ..NO_FIELDS
    },
    source0: OperandFields {
        is_general: bit(41),
        number: bits(76, 69),
        offset: bits(68, 64),
        accumulator: bits(67, 64),
        data_type: bits(46, 43),
        is_immediate: bit(42),
        is_indirect: bit(79),
        address_word: bits(76, 73),
        address_offset: bit(95).above(bits(72, 64)),
        modifier: bits(78, 77),
        horizontal: bits(81, 80),
        width: bits(84, 82),
        vertical: bits(88, 85),
        ..NO_FIELDS
    },
    source1: OperandFields {
        is_general: bit(89),
        number: bits(108, 101),
        offset: bits(100, 96),
        accumulator: bits(99, 96),
        data_type: bits(94, 91),
        is_immediate: bit(90),
        is_indirect: bit(111),
        address_word: bits(108, 105),
        address_offset: bit(121).above(bits(104, 96)),
        modifier: bits(110, 109),
        horizontal: bits(113, 112),
        width: bits(116, 114),
        vertical: bits(120, 117),
        ..NO_FIELDS
    },
};

/// The three sources of Gen9 are always general registers. [`ALIGN16`] has their other fields.
const GEN9_TERNARY: Ternary = Ternary {
    destination: OperandFields {
        number: bits(63, 56),
        offset: bits(55, 53).times(4),
        accumulator: bits(52, 49),
        data_type: bits(48, 46),
        ..NO_FIELDS
    },
    sources: [
        OperandFields {
            number: bits(83, 76),
            offset: bits(75, 73).above(bit(84)).times(2),
            accumulator: bits(68, 65),
            data_type: bits(45, 43),
            modifier: bits(38, 37),
            is_scalar: bit(64),
            ..NO_FIELDS
        },
        OperandFields {
            number: bits(104, 97),
            offset: bits(96, 94).above(bit(105)).times(2),
            accumulator: bits(89, 86),
            data_type: bit(36),
            modifier: bits(40, 39),
            is_scalar: bit(85),
            ..NO_FIELDS
        },
        OperandFields {
            number: bits(125, 118),
            offset: bits(117, 115).above(bit(126)).times(2),
            accumulator: bits(110, 107),
            data_type: bit(35),
            modifier: bits(42, 41),
            is_scalar: bit(106),
            ..NO_FIELDS
        },
    ],
};

pub const GEN9: Layout = Layout {
    is_xe: false,
    header: Header {
        scoreboard: ABSENT,
        lanes: bits(23, 21),
        first_channel: bits(13, 11).times(4),
        flag: bits(33, 32),
        predicate: bits(19, 16),
        predicate_modes: GROUPED_PREDICATES,
        predicate_inverted: bit(20),
        ignores_mask: bit(34),
        condition: bits(27, 24),
        saturate: bit(31),
        thread_control: bits(15, 14),
        dependency_control: bits(10, 9),
        accumulator_write: bit(28),
        branch_hint: bit(28),
        align16: bit(8),
    },
    register_types: choices![Ud D Uw W Ub B Df F Uq Q Hf],
    immediate_types: choices![Ud D Uw W Uv Vf V F Uq Q Df Hf],
    ternary_types: choices![F D Ud Df Hf],
    vertical_strides: VERTICAL_STRIDES,
    ternary_vertical_strides: &[],
    unary: Arithmetic::always(OPERANDS),
    binary: Arithmetic::always(OPERANDS),
    unary_math: Arithmetic::always(OPERANDS),
    binary_math: Arithmetic::always(OPERANDS),
    ternary: GEN9_TERNARY,
    branch: OPERANDS,
};

/// The fourth bit of all types among three sources.
const IS_FLOAT: Field = bit(35);

const GEN11_TERNARY: Ternary = Ternary {
    destination: OperandFields {
        is_general: bit(36).inverted(),
        offset: bits(55, 54).times(8),
        accumulator: bits(55, 52),
        data_type: IS_FLOAT.above(bits(48, 46)),
        horizontal: bit(49),
        ..GEN9_TERNARY.destination
    },
    sources: [
        OperandFields {
            offset: bits(75, 71),
            accumulator: bits(75, 72),
            data_type: IS_FLOAT.above(bits(66, 64)),
            is_immediate: bit(43),
            short_immediate: bits(82, 67),
            horizontal: bits(70, 69),
            vertical: bits(68, 67),
            is_scalar: ABSENT,
            ..GEN9_TERNARY.sources[0]
        },
        OperandFields {
            is_general: bit(44).inverted(),
            offset: bits(96, 92),
            accumulator: bits(96, 93),
            data_type: IS_FLOAT.above(bits(87, 85)),
            horizontal: bits(91, 90),
            vertical: bits(89, 88),
            is_scalar: ABSENT,
            ..GEN9_TERNARY.sources[1]
        },
        OperandFields {
            offset: bits(117, 113),
            accumulator: bits(117, 114),
            data_type: IS_FLOAT.above(bits(108, 106)),
            is_immediate: bit(45),
            short_immediate: bits(124, 109),
            horizontal: bits(112, 111),
            is_scalar: ABSENT,
            ..GEN9_TERNARY.sources[2]
        },
    ],
};

pub const GEN11: Layout = Layout {
    header: Header {
        align16: ABSENT,
        ..GEN9.header
    },
    register_types: choices![Ud D Uw W Ub B Uq Q Hf F Df Nf],
    immediate_types: choices![Ud D Uw W Uv V Uq Q Hf F Df Vf],
    ternary_types: choices![Ud D Uw W Ub B _ _ Hf F Df Nf],
    ternary_vertical_strides: choices![0 2 4 8],
    ternary: GEN11_TERNARY,
    ..GEN9
};

/// The fields of the mode in which Gen9 treats a register as vectors of four components.
pub struct Align16 {
    pub enabled_components: Field,
    pub swizzles: [Field; 3],
}

pub const ALIGN16: Align16 = Align16 {
    enabled_components: GEN9_TERNARY.destination.accumulator,
    swizzles: [bits(72, 65), bits(93, 86), bits(114, 107)],
};

/// The fields of `send`, and of `sends`, which splits its payload in two.
pub struct OldSend {
    pub ends_thread: Field,
    pub no_source_dependency: Field,
    pub descriptor: &'static [Piece],
    pub extended: &'static [Piece],
    pub gen8_extended: &'static [Piece],
    pub split_source0: OperandFields,
    pub split_source1: OperandFields,
    pub split_descriptor_in_register: Field,
    pub split_extended: &'static [Piece],
    pub split_extended_in_register: Field,
    pub split_extended_element: Field,
}

const ENDS_THREAD: Field = bit(127);
const UNIT: Field = GEN9.header.condition;

pub const OLD_SEND: OldSend = OldSend {
    ends_thread: ENDS_THREAD,
    no_source_dependency: bit(28),
    descriptor: &[piece(bits(126, 96), 0)],
    extended: &[
        piece(bits(94, 91), 28),
        piece(bits(88, 85), 24),
        piece(bits(83, 80), 20),
        piece(bits(67, 64), 16),
        piece(ENDS_THREAD, 5),
        piece(UNIT, 0),
    ],
    gen8_extended: &[piece(ENDS_THREAD, 5), piece(UNIT, 0)],
    split_source0: OperandFields {
        number: OPERANDS.source0.number,
        ..NO_FIELDS
    },
    split_source1: OperandFields {
        is_general: bit(36),
        number: bits(51, 44),
        ..NO_FIELDS
    },
    split_descriptor_in_register: bit(77),
    split_extended: &[
        piece(bits(95, 80), 16),
        piece(bits(67, 64), 6),
        piece(ENDS_THREAD, 5),
        piece(UNIT, 0),
    ],
    split_extended_in_register: bit(61),
    split_extended_element: bits(82, 80),
};

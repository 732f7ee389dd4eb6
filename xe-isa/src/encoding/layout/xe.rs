//! The layouts from Xe-LP on: with registers of 32 bytes, with 64, and with 512 of them.

use super::*;
use crate::DataType::*;
use crate::PredicateMode::{All, Any, PerLane};
use crate::encoding::field::{Piece, piece};

/// The fourth bit of the types that a format stores in three bits.
const IS_FLOAT: Field = bit(39);

const DESTINATION: OperandFields = OperandFields {
    is_general: bit(50),
    number: bits(63, 56),
    offset: bits(55, 51),
    accumulator: bits(54, 51),
    data_type: bits(39, 36),
    is_indirect: bit(35),
    address_word: bits(63, 60),
    address_offset: bits(59, 50),
    horizontal: bits(49, 48),
    ..NO_FIELDS
};

const SOURCE0: OperandFields = OperandFields {
    is_general: bit(66),
    number: bits(79, 72),
    offset: bits(71, 67),
    accumulator: bits(70, 67),
    data_type: bits(43, 40),
    is_immediate: bit(46),
    is_indirect: bit(80),
    address_word: bits(79, 76),
    address_offset: bits(75, 66),
    modifier: bits(45, 44),
    horizontal: bits(65, 64),
    width: bits(83, 81),
    vertical: bits(87, 84),
    ..NO_FIELDS
};

const SOURCE1: OperandFields = OperandFields {
    is_general: bit(98),
    number: bits(111, 104),
    offset: bits(103, 99),
    accumulator: bits(102, 99),
    data_type: bits(91, 88),
    is_immediate: bit(47),
    is_indirect: bit(112),
    address_word: bits(111, 108),
    address_offset: bits(107, 98),
    modifier: bits(121, 120),
    horizontal: bits(97, 96),
    width: bits(115, 113),
    vertical: bits(119, 116),
    ..NO_FIELDS
};

const NARROW_OPERANDS: Operands = Operands {
    destination: DESTINATION,
    source0: SOURCE0,
    source1: SOURCE1,
};

const NARROW_TERNARY: Ternary = Ternary {
    destination: OperandFields {
        data_type: IS_FLOAT.above(bits(38, 36)),
        horizontal: bit(48),
        ..DESTINATION.direct_only()
    },
    sources: [
        OperandFields {
            data_type: IS_FLOAT.above(bits(42, 40)),
            short_immediate: bits(79, 64),
            width: ABSENT,
            vertical: bit(43).above(bit(35)),
            ..SOURCE0.direct_only()
        },
        OperandFields {
            data_type: IS_FLOAT.above(bits(90, 88)),
            is_immediate: ABSENT,
            modifier: bits(87, 86),
            width: ABSENT,
            vertical: bit(91).above(bit(83)),
            ..SOURCE1.direct_only()
        },
        OperandFields {
            is_general: bit(114),
            number: bits(127, 120),
            offset: bits(119, 115),
            accumulator: bits(118, 115),
            data_type: IS_FLOAT.above(bits(82, 80)),
            is_immediate: bit(47),
            short_immediate: bits(127, 112),
            modifier: bits(85, 84),
            horizontal: bits(113, 112),
            ..NO_FIELDS
        },
    ],
};

pub const NARROW: Layout = Layout {
    is_xe: true,
    header: Header {
        scoreboard: bits(15, 8),
        lanes: bits(18, 16),
        first_channel: bits(21, 19).times(4),
        flag: bits(23, 22),
        predicate: bits(27, 24),
        predicate_modes: GROUPED_PREDICATES,
        predicate_inverted: bit(28),
        ignores_mask: bit(31),
        condition: bits(95, 92),
        saturate: bit(34),
        thread_control: bit(32),
        dependency_control: ABSENT,
        accumulator_write: bit(33),
        branch_hint: bit(33),
        align16: ABSENT,
    },
    register_types: choices![Ub Uw Ud Uq B W D Q Bf8 Hf F Df Hf8 Bf Tf32],
    immediate_types: choices![Uv Uw Ud Uq V W D Q Vf Hf F Df _ Bf],
    ternary_types: choices![Ub Uw Ud Uq B W D Q _ Hf F Df _ Bf],
    vertical_strides: VERTICAL_STRIDES,
    ternary_vertical_strides: choices![0 1 4 8],
    unary: Arithmetic::always(NARROW_OPERANDS),
    binary: Arithmetic::always(NARROW_OPERANDS),
    unary_math: Arithmetic::always(NARROW_OPERANDS),
    binary_math: Arithmetic::always(NARROW_OPERANDS),
    ternary: NARROW_TERNARY,
    branch: NARROW_OPERANDS.direct_only(),
};

const WIDE_OPERANDS: Operands = Operands {
    destination: DESTINATION.with_lowest_offset_bit(bit(33)),
    source0: OperandFields {
        vertical: bits(86, 84),
        ..SOURCE0.with_lowest_offset_bit(bit(87))
    },
    source1: OperandFields {
        vertical: bits(118, 116),
        ..SOURCE1.with_doubled_offsets()
    },
};

const WIDE_TERNARY: Ternary = Ternary {
    destination: NARROW_TERNARY.destination.with_doubled_offsets(),
    sources: [
        NARROW_TERNARY.sources[0].with_doubled_offsets(),
        NARROW_TERNARY.sources[1].with_doubled_offsets(),
        NARROW_TERNARY.sources[2].with_doubled_offsets(),
    ],
};

pub const WIDE: Layout = Layout {
    header: Header {
        scoreboard: bits(17, 8),
        lanes: bits(20, 18),
        first_channel: bits(25, 24).times(8),
        flag: bits(23, 21),
        predicate: bits(27, 26),
        predicate_modes: choices![_ PerLane Any All],
        accumulator_write: ABSENT,
        ..NARROW.header
    },
    vertical_strides: choices![0 1 2 4 8 16 32 ADDRESS_PER_ROW],
    unary: Arithmetic::always(WIDE_OPERANDS),
    binary: Arithmetic::always(WIDE_OPERANDS),
    unary_math: Arithmetic::always(WIDE_OPERANDS.direct_only()),
    binary_math: Arithmetic::always(WIDE_OPERANDS.direct_only()),
    ternary: WIDE_TERNARY,
    branch: Operands {
        destination: NARROW.branch.destination.with_doubled_offsets(),
        source0: NARROW.branch.source0.with_doubled_offsets(),
        source1: SOURCE1,
    },
    ..NARROW
};

const XE3P_UNARY: Arithmetic = Arithmetic {
    with_register: Operands {
        destination: WIDE_OPERANDS.destination.with_ninth_bit(96),
        source0: WIDE_OPERANDS.source0.with_ninth_bit(97),
        source1: NO_FIELDS,
    },
    with_immediate: Operands {
        destination: WIDE_OPERANDS.destination.with_ninth_bit(44),
        ..WIDE_OPERANDS
    },
};

/// Beside a second source, source 0 shares the fourth bit of its type with the destination.
const XE3P_SOURCE0: OperandFields = OperandFields {
    data_type: NARROW_TERNARY.sources[0].data_type,
    is_immediate: ABSENT,
    ..WIDE_OPERANDS.source0
};

const XE3P_BINARY: Arithmetic = Arithmetic {
    with_register: Operands {
        destination: XE3P_UNARY.with_register.destination,
        source0: XE3P_SOURCE0.with_ninth_bit(97),
        source1: WIDE_OPERANDS.source1.scalar_if(116).with_ninth_bit(122),
    },
    with_immediate: Operands {
        destination: WIDE_OPERANDS.destination.with_ninth_bit(46),
        source0: XE3P_SOURCE0.with_ninth_bit(43),
        source1: WIDE_OPERANDS.source1,
    },
};

const XE3P_MATH_SOURCE0: OperandFields = OperandFields {
    is_immediate: bit(35),
    ..XE3P_BINARY.with_register.source0
};

pub const XE3P: Layout = Layout {
    immediate_types: choices![Uv Uw Ud Uq V W D Q _ Hf F Df],
    unary: XE3P_UNARY,
    binary: XE3P_BINARY,
    unary_math: Arithmetic {
        with_register: XE3P_UNARY.with_register.as_xe3p_math(),
        with_immediate: XE3P_UNARY.with_immediate.as_xe3p_math(),
    },
    binary_math: Arithmetic::always(XE3P_BINARY.with_register.direct_only()),
    ternary: Ternary {
        destination: WIDE_TERNARY.destination.with_ninth_bit(96),
        sources: [
            WIDE_TERNARY.sources[0].with_ninth_bit(97),
            WIDE_TERNARY.sources[1].scalar_if(49).with_ninth_bit(83),
            WIDE_TERNARY.sources[2].with_ninth_bit(91),
        ],
    },
    branch: Operands {
        destination: WIDE.branch.destination.with_ninth_bit(44),
        source0: WIDE.branch.source0.with_ninth_bit(45),
        source1: SOURCE1,
    },
    ..WIDE
};

impl OperandFields {
    const fn with_doubled_offsets(self) -> Self {
        Self {
            offset: self.offset.times(2),
            address_offset: self.address_offset.times(2),
            ..self
        }
    }

    const fn with_lowest_offset_bit(self, lowest: Field) -> Self {
        Self {
            offset: self.offset.above(lowest),
            address_offset: self.address_offset.above(lowest),
            ..self
        }
    }

    const fn with_ninth_bit(self, position: u8) -> Self {
        Self {
            number: bit(position).above(self.number),
            address_word: bit(position).above(self.address_word),
            ..self
        }
    }

    const fn scalar_if(self, position: u8) -> Self {
        Self {
            is_scalar: bit(position),
            horizontal: ABSENT,
            width: ABSENT,
            vertical: ABSENT,
            ..self
        }
    }
}

impl Operands {
    const fn direct_only(self) -> Self {
        Self {
            destination: self.destination.direct_only(),
            source0: self.source0.direct_only(),
            source1: self.source1.direct_only(),
        }
    }

    const fn as_xe3p_math(self) -> Self {
        let source0 = XE3P_MATH_SOURCE0;
        Self { source0, ..self }.direct_only()
    }
}

/// The fields that belong to single operations.
pub struct Functions {
    /// The register of `sync` is never a general one.
    pub sync_register: OperandFields,
    /// On Xe-LP, the destination beside three sources starts at a multiple of 8 bytes.
    pub xe_lp_ternary_offset: Field,
    pub truth_table: Field,
    pub short_condition: Field,
    pub shuffle: Field,
    /// `shfl` can start its second source at an odd byte.
    pub shuffle_source1_offset: Field,
    pub lfsr_width: Field,
    pub downscale_mode: Field,
    pub downscale_rounding: Field,
    pub downscale_conversion: [Piece; 3],
}

pub const XE_FUNCTIONS: Functions = Functions {
    sync_register: OperandFields {
        is_general: ABSENT,
        ..SOURCE0
    },
    xe_lp_ternary_offset: bits(55, 54).times(8),
    truth_table: bits(95, 92).above(bits(87, 84)),
    short_condition: bits(45, 44),
    shuffle: bits(94, 92),
    shuffle_source1_offset: SOURCE1.offset.above(bit(113)),
    lfsr_width: bits(93, 92),
    downscale_mode: bits(93, 92),
    downscale_rounding: bit(87),
    downscale_conversion: [piece(bit(86), 0), piece(bit(94), 1), piece(bits(85, 84), 2)],
};

/// The fields that `dpas` and `bdpas` have beyond those of three sources.
pub struct Systolic {
    pub depth: Field,
    pub repeat: Field,
    pub forward: Field,
    /// The types of sources 1 and 2, which go below a byte.
    pub precisions: [Field; 2],
    pub scale_type: Field,
    pub scales: [Scale; 2],
}

/// The fields of source 3 or 4 of `bdpas`.
pub struct Scale {
    pub is_general: Field,
    pub number: &'static [Piece],
    pub offset: Field,
}

pub const SYSTOLIC: Systolic = Systolic {
    depth: bits(49, 48),
    repeat: bits(45, 43),
    forward: bit(33),
    precisions: [bits(90, 86), bits(82, 80).above(bits(85, 84))],
    scale_type: bits(49, 48),
    scales: [
        Scale {
            is_general: bit(35),
            number: &[
                piece(bit(47), 0),
                piece(bits(65, 64), 1),
                piece(bits(95, 92), 3),
                piece(bits(113, 112), 7),
            ],
            offset: bits(103, 102).times(16),
        },
        Scale {
            is_general: bit(34),
            number: &[piece(bits(46, 43), 0), piece(bits(119, 115), 4)],
            offset: bits(101, 99).times(8),
        },
    ],
};

/// The fields of `send` from Xe-LP on.
pub struct XeSend {
    pub registers: Operands,
    /// A send that gathers its payload has the byte of the scalar register here.
    pub source1_length: Field,
    pub ends_thread: Field,
    pub serialize: Field,
    pub descriptor_in_register: Field,
    pub descriptor: &'static [Piece],
    pub extended_in_register: Field,
    pub extended_element: Field,
    pub xe3p_extended_element: Field,
    pub is_surface_offset: Field,
    pub coarse_shading: Field,
    /// Up to Xe-HP, the extended descriptor includes the length of source 1.
    pub extended_with_length: &'static [Piece],
    pub extended: &'static [Piece],
    /// What remains of the extended descriptor beside a register, for `ugm`.
    pub extended_beside_register: &'static [Piece],
    /// The same for the other units, which need a bit for `is_surface_offset`.
    pub extended_beside_surface_offset: &'static [Piece],
}

const SOURCE1_LENGTH: Field = SOURCE1.offset;

/// The pieces of the extended descriptor. Each use takes a number of them from the start.
const EXTENDED: &[Piece] = &[
    piece(bits(127, 124), 28),
    piece(bits(97, 96), 26),
    piece(bits(65, 64), 24),
    piece(bits(47, 43), 19),
    piece(bits(38, 35), 11),
    piece(bit(39), 15),
    piece(bits(42, 40), 16),
    piece(SOURCE1_LENGTH, 6),
];

pub const XE_SEND: XeSend = XeSend {
    registers: NARROW_OPERANDS,
    source1_length: SOURCE1_LENGTH,
    ends_thread: bit(34),
    serialize: bit(33),
    descriptor_in_register: bit(48),
    descriptor: &[
        piece(bits(123, 122), 30),
        piece(bits(71, 67), 25),
        piece(bits(55, 51), 20),
        piece(bits(121, 113), 11),
        piece(bits(91, 81), 0),
    ],
    extended_in_register: bit(49),
    extended_element: EXTENDED[6].field,
    xe3p_extended_element: bit(33).above(EXTENDED[6].field),
    is_surface_offset: EXTENDED[5].field,
    coarse_shading: bit(35),
    extended_with_length: EXTENDED,
    extended: EXTENDED.split_at(7).0,
    extended_beside_register: EXTENDED.split_at(6).0,
    extended_beside_surface_offset: EXTENDED.split_at(5).0,
};

/// The fields of `sendg`. In `sendgx`, the bit for a general register is the ninth of its number.
pub struct GeneralSend {
    pub registers: Operands,
    pub source0_length: Field,
    pub ends_thread: Field,
    pub has_scalar: [Field; 2],
    pub scalar_byte: [Field; 2],
    pub descriptor: &'static [Piece],
    pub descriptor_beside_two_scalars: &'static [Piece],
}

const LONG_DESCRIPTOR: &[Piece] = &[
    piece(bits(127, 112), 0),
    piece(bits(91, 80), 16),
    piece(bits(97, 96), 28),
    piece(bits(65, 64), 30),
    piece(bits(55, 48), 32),
    piece(bits(37, 36), 40),
    piece(bits(42, 38), 42),
];

pub const GENERAL_SEND: GeneralSend = GeneralSend {
    registers: Operands {
        destination: OperandFields {
            is_general: bit(33),
            ..DESTINATION
        },
        ..NARROW_OPERANDS
    },
    source0_length: SOURCE0.offset,
    ends_thread: bit(32),
    has_scalar: [bit(34), bit(35)],
    scalar_byte: [bits(45, 43).times(8), bits(40, 38).times(8)],
    descriptor: LONG_DESCRIPTOR,
    descriptor_beside_two_scalars: LONG_DESCRIPTOR.split_at(6).0,
};

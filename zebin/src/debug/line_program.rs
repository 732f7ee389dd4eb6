//! Writes the instructions of a line program anew, with other addresses.

use super::Unit;
use gimli::constants::*;
use gimli::{ColumnType, LineRow, leb128};
use std::ops::Range;

/// New instructions for one line program.
pub(super) struct Rewrite {
    /// Where the program starts in `.debug_line`, and the size of the field for its length.
    pub length_field: Range<usize>,
    /// The bytes of `.debug_line` that are replaced.
    pub old: Range<usize>,
    pub new: Vec<u8>,
    /// The offset in `new` of each sequence's address, which is 0 and takes a relocation.
    pub address_fields: Vec<usize>,
}

pub(super) fn row_addresses(unit: &Unit<'_>) -> gimli::Result<Vec<u64>> {
    let mut addresses = Vec::new();
    if let Some(program) = &unit.line_program {
        let mut rows = program.clone().rows();
        while let Some((_, row)) = rows.next_row()? {
            addresses.push(row.address());
        }
    }
    Ok(addresses)
}

/// Without `new_address`, the program gets no rows at all.
pub(super) fn rewrite(
    unit: &Unit<'_>,
    new_address: Option<&dyn Fn(u64) -> u64>,
) -> gimli::Result<Option<Rewrite>> {
    let Some(program) = &unit.line_program else {
        return Ok(None);
    };
    let header = program.header();
    let format = header.format();
    let length_end = header.offset().0 + usize::from(format.initial_length_size());
    let end = length_end + header.unit_length();
    let mut writer = Writer {
        bytes: Vec::new(),
        address_fields: Vec::new(),
        address_size: header.address_size(),
        address_step: header.minimum_instruction_length().max(1).into(),
        first_row: LineRow::new(header),
        previous: None,
        address: 0,
    };
    if let Some(new_address) = new_address {
        let mut rows = program.clone().rows();
        while let Some((_, row)) = rows.next_row()? {
            writer.row(row, new_address(row.address()));
        }
    }
    Ok(Some(Rewrite {
        length_field: length_end - usize::from(format.word_size())..length_end,
        old: end - header.raw_program_buf().len()..end,
        new: writer.bytes,
        address_fields: writer.address_fields,
    }))
}

struct Writer {
    bytes: Vec<u8>,
    address_fields: Vec<usize>,
    address_size: u8,
    address_step: u64,
    /// The state in which each sequence starts.
    first_row: LineRow,
    previous: Option<LineRow>,
    address: u64,
}

fn line_of(row: &LineRow) -> i64 {
    row.line().map_or(0, |line| line.get().cast_signed())
}

impl Writer {
    fn row(&mut self, row: &LineRow, address: u64) {
        let previous = self.previous.unwrap_or(self.first_row);
        if self.previous.is_none() {
            self.extended(DW_LNE_set_address, self.address_size);
            self.address_fields.push(self.bytes.len());
            self.bytes.extend(vec![0; self.address_size.into()]);
            self.address = 0;
        }
        let steps = address.saturating_sub(self.address) / self.address_step;
        self.with_number(DW_LNS_advance_pc, steps);
        self.address += steps * self.address_step;
        if row.end_sequence() {
            self.extended(DW_LNE_end_sequence, 0);
            self.previous = None;
            return;
        }
        if row.file_index() != previous.file_index() {
            self.with_number(DW_LNS_set_file, row.file_index());
        }
        if row.column() != previous.column() {
            let column = match row.column() {
                ColumnType::LeftEdge => 0,
                ColumnType::Column(column) => column.get(),
            };
            self.with_number(DW_LNS_set_column, column);
        }
        self.bytes.push(DW_LNS_advance_line.0);
        let lines = line_of(row).wrapping_sub(line_of(&previous));
        self.bytes
            .extend(leb128::write::Leb128::signed(lines).bytes());
        self.set_if(row.is_stmt() != previous.is_stmt(), DW_LNS_negate_stmt);
        self.set_if(row.basic_block(), DW_LNS_set_basic_block);
        self.set_if(row.prologue_end(), DW_LNS_set_prologue_end);
        self.set_if(row.epilogue_begin(), DW_LNS_set_epilogue_begin);
        self.bytes.push(DW_LNS_copy.0);
        self.previous = Some(*row);
    }

    fn set_if(&mut self, is_wanted: bool, opcode: DwLns) {
        if is_wanted {
            self.bytes.push(opcode.0);
        }
    }

    fn with_number(&mut self, opcode: DwLns, number: u64) {
        self.bytes.push(opcode.0);
        self.bytes
            .extend(leb128::write::Leb128::unsigned(number).bytes());
    }

    fn extended(&mut self, opcode: DwLne, operand_bytes: u8) {
        self.bytes.extend([0, 1 + operand_bytes, opcode.0]);
    }
}

//! Makes a module's DWARF follow edits to its code.

use super::addresses::AddressField;
use super::line_program::{self, Rewrite};
use super::units::DebugInfo;
use crate::format::{Role, SectionType};
use crate::{Module, Relocation};
use gimli::SectionId;
use hashbrown::HashMap;
use std::collections::BTreeMap;
use xe_isa::text::Origin;

/// How the instructions of one code section have moved.
pub(crate) struct Moves {
    pub section: usize,
    pub old_length: u64,
    pub new_length: u64,
    /// The places whose old offsets are known, in their new order.
    pub origins: Vec<Origin>,
}

impl Moves {
    /// Returns why the old offsets cannot be carried over.
    fn obstacle(&self) -> Option<&'static str> {
        if self.origins.is_empty() {
            Some("nothing says where its instructions have moved")
        } else if !self.origins.is_sorted_by_key(|origin| origin.was) {
            Some("its `.was` lines are out of order")
        } else {
            None
        }
    }

    /// An offset whose instruction is gone becomes that of the next place that is known.
    fn new_offset(&self, old: u64) -> u64 {
        if old == 0 {
            return 0;
        }
        let next = self.origins.partition_point(|origin| origin.was < old);
        let origin = self.origins.get(next);
        origin.map_or(self.new_length, |origin| origin.offset as u64)
    }
}

/// A change to one field.
struct Patch {
    field: AddressField,
    value: u64,
}

#[derive(Default)]
struct Changes {
    patches: Vec<Patch>,
    rewrites: Vec<Rewrite>,
    warnings: Vec<String>,
}

/// Returns a warning for each kernel that loses debug data.
pub(crate) fn follow(module: &mut Module<'_>, moves: &[Moves]) -> Vec<String> {
    let old_lengths = moves.iter().map(|moved| (moved.section, moved.old_length));
    let info = DebugInfo::before_edits(module, &old_lengths.collect());
    if info.is_empty() {
        return Vec::new();
    }
    let mut changes = Changes::default();
    if let Err(error) = changes.plan(module, &info, moves) {
        module.remove_sections(|section| section.role == Role::Dwarf);
        return vec![format!(
            "all DWARF is left out: it no longer fits the code, and cannot be rewritten ({error})"
        )];
    }
    let mut editor = Editor::new(module);
    for patch in &changes.patches {
        if let Some(section) = info.sections.index(patch.field.section) {
            editor.patch(section, patch);
        }
    }
    if let Some(section) = info.sections.index(SectionId::DebugLine) {
        editor.splice(section, &changes.rewrites);
    }
    editor.finish();
    changes.warnings
}

impl Changes {
    fn plan(&mut self, module: &Module<'_>, info: &DebugInfo, all: &[Moves]) -> gimli::Result<()> {
        if let Some(damage) = info.damage {
            return Err(damage);
        }
        for moves in all {
            if info.units_of(moves.section).next().is_some() {
                let kernel = Role::kernel_in(&module.sections()[moves.section].name);
                self.plan_section(info, moves, kernel)?;
            }
        }
        self.rewrites.sort_by_key(|rewrite| rewrite.old.start);
        self.rewrites.dedup_by_key(|rewrite| rewrite.old.start);
        if !self
            .rewrites
            .is_sorted_by(|first, next| first.old.end <= next.length_field.start)
        {
            // Line programs that overlap are no DWARF.
            return Err(gimli::Error::UnsupportedOffset);
        }
        for unit in &info.units {
            if let Some(field) = info.line_program_field(unit)? {
                let value = shifted(&self.rewrites, field.address);
                self.patches.push(Patch { field, value });
            }
        }
        Ok(())
    }

    fn plan_section(&mut self, info: &DebugInfo, moves: &Moves, kernel: &str) -> gimli::Result<()> {
        let addresses = info.addresses(moves.section)?;
        let obstacle = moves.obstacle();
        let follow = |old| moves.new_offset(old);
        let follow: Option<&dyn Fn(u64) -> u64> = obstacle.is_none().then_some(&follow);
        for field in addresses.fields {
            // What cannot follow is made to cover nothing.
            let is_dropped = addresses.stepping_frames.contains(&field);
            let value = follow.filter(|_| !is_dropped).map_or(0, |follow| {
                follow(field.address).saturating_sub(follow(field.base))
            });
            self.patches.push(Patch { field, value });
        }
        for placed in info.units_of(moves.section) {
            self.rewrites
                .extend(line_program::rewrite(&info.unit(placed)?, follow)?);
        }
        if let Some(obstacle) = obstacle {
            self.warnings.push(format!(
                "the source lines and variables of {kernel} are left out of the DWARF: {obstacle}"
            ));
        } else if !addresses.stepping_frames.is_empty() {
            self.warnings.push(format!(
                "the call frames of {kernel} are left out of the DWARF; its source lines follow"
            ));
        }
        Ok(())
    }
}

/// Returns where a byte of `.debug_line` is after the rewrites before it.
fn shifted(rewrites: &[Rewrite], offset: u64) -> u64 {
    let before = rewrites
        .iter()
        .take_while(|rewrite| rewrite.old.end as u64 <= offset);
    before.fold(offset, |offset, rewrite| {
        offset - rewrite.old.len() as u64 + rewrite.new.len() as u64
    })
}

/// Changes DWARF sections together with their relocations.
struct Editor<'e, 'data> {
    module: &'e mut Module<'data>,
    /// The table with addends of each DWARF section.
    tables: HashMap<usize, Table>,
}

struct Table {
    index: usize,
    by_offset: BTreeMap<u64, Relocation>,
}

impl<'e, 'data> Editor<'e, 'data> {
    fn new(module: &'e mut Module<'data>) -> Self {
        let mut tables = HashMap::new();
        for (index, table) in module.sections().iter().enumerate() {
            let target = module.sections().get(table.info as usize);
            let is_for_dwarf = target.is_some_and(|target| target.role == Role::Dwarf);
            if table.kind == SectionType::RELA && is_for_dwarf {
                let relocations = table.relocations(module.header().class);
                let by_offset = relocations.map(|found| (found.offset, found)).collect();
                tables.insert(table.info as usize, Table { index, by_offset });
            }
        }
        Self { module, tables }
    }

    fn patch(&mut self, section: usize, patch: &Patch) {
        let field = &patch.field;
        let table = self.tables.get_mut(&section);
        let relocation = table.and_then(|table| table.by_offset.get_mut(&(field.offset as u64)));
        if let Some(relocation) = relocation {
            let old = field.address.wrapping_sub(field.base);
            let change = patch.value.wrapping_sub(old).cast_signed();
            relocation.addend = relocation.addend.wrapping_add(change);
        } else {
            let data = self.module.sections[section].data.to_mut();
            store(&mut data[field.offset..][..field.width], patch.value);
        }
    }

    fn splice(&mut self, section: usize, rewrites: &[Rewrite]) {
        let old = std::mem::take(&mut self.module.sections[section].data);
        let mut new = Vec::new();
        let mut copied = 0;
        for rewrite in rewrites {
            new.extend_from_slice(&old[copied..rewrite.length_field.start]);
            let length = rewrite.old.start - rewrite.length_field.end + rewrite.new.len();
            new.extend_from_slice(&(length as u64).to_le_bytes()[..rewrite.length_field.len()]);
            new.extend_from_slice(&old[rewrite.length_field.end..rewrite.old.start]);
            new.extend_from_slice(&rewrite.new);
            copied = rewrite.old.end;
        }
        new.extend_from_slice(&old[copied..]);
        self.module.sections[section].data = new.into();
        if let Some(table) = self.tables.get_mut(&section) {
            table.follow(rewrites);
        }
    }

    fn finish(self) {
        let class = self.module.header().class;
        for table in self.tables.into_values() {
            let relocations: Vec<_> = table.by_offset.into_values().collect();
            self.module.sections[table.index].set_relocations(class, &relocations);
        }
    }
}

impl Table {
    fn follow(&mut self, rewrites: &[Rewrite]) {
        let mut moved = Vec::new();
        for rewrite in rewrites {
            let replaced = rewrite.old.start as u64..rewrite.old.end as u64;
            let removed: Vec<_> = self.by_offset.extract_if(replaced, |_, _| true).collect();
            let Some(&(_, model)) = removed.first() else {
                continue;
            };
            let start = shifted(rewrites, rewrite.length_field.start as u64)
                + (rewrite.old.start - rewrite.length_field.start) as u64;
            moved.extend(rewrite.address_fields.iter().map(|&field| Relocation {
                offset: start + field as u64,
                addend: 0,
                ..model
            }));
        }
        moved.extend(self.by_offset.values().map(|&relocation| Relocation {
            offset: shifted(rewrites, relocation.offset),
            ..relocation
        }));
        self.by_offset = moved
            .into_iter()
            .map(|found| (found.offset, found))
            .collect();
    }
}

fn store(field: &mut [u8], value: u64) {
    for (byte, stored) in field.iter_mut().zip(value.to_le_bytes()) {
        *byte = stored;
    }
}

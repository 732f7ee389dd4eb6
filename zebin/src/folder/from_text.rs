//! Assembles the text files of a manifest, and makes the manifest say what their labels and
//! operands say.

use super::manifest::{Manifest, RelocationEntry, SectionEntry, SymbolEntry};
use crate::assembly::{as_text, assemble_text, error_at};
use crate::format::{Role, SectionType};
use crate::model::START_KEYS;
use crate::{Error, Result, parallel, suggest};
use hashbrown::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use xe_isa::Platform;
use xe_isa::text::{Assembly, quote};
use zeinfo_schema::ZeInfo;

/// The symbol at which a debugger takes a kernel's own code to start.
const ENTRY_SYMBOL: &str = "_entry";

/// One code section that is given as text.
pub(super) struct TextSection<'t> {
    /// The name of the section.
    pub name: String,
    pub file: String,
    pub text: &'t str,
    pub assembly: Assembly<'t>,
    path: PathBuf,
    reference: String,
    was_unpacked: bool,
    labels: HashMap<String, u64>,
}

impl SectionEntry {
    /// Returns its file, if that holds assembly text.
    pub fn text_file(&self) -> Option<&str> {
        let file = self.file.as_deref().filter(|_| self.role() == Role::Code)?;
        let (_, extension) = file.rsplit_once('.')?;
        let is_text = ["asm", "s"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known));
        is_text.then_some(file)
    }
}

impl<'t> TextSection<'t> {
    fn new(entry: &SectionEntry, path: &Path, bytes: &'t [u8], platform: Platform) -> Result<Self> {
        let text = as_text(bytes)?;
        let assembly = assemble_text(platform, text)?;
        let labels = assembly.labels.iter();
        let labels = labels.map(|label| (label.name.to_string(), label.offset as u64));
        Ok(Self {
            name: entry.name.clone(),
            file: entry.file.clone().unwrap_or_default(),
            path: path.into(),
            text,
            labels: labels.collect(),
            assembly,
            reference: entry.reference().into(),
            was_unpacked: entry.unpacked.is_some(),
        })
    }

    fn label(&self, name: &str, user: impl std::fmt::Display) -> Result<u64> {
        let missing = || {
            error!(
                InvalidInput,
                "it needs the label {} for {user}",
                quote(name)
            )
        };
        let offset = self.labels.get(name).ok_or_else(missing);
        offset.copied().map_err(|error| self.in_file(error))
    }

    pub fn in_file(&self, error: Error) -> Error {
        error.in_file(self.path.display())
    }
}

impl Manifest {
    /// Assembles each section that is text. `contents` has the files of the folder by name.
    pub fn assemble_texts<'t>(
        &self,
        folder: &Path,
        contents: &'t HashMap<String, Vec<u8>>,
    ) -> Result<Vec<TextSection<'t>>> {
        let mut sections = Vec::new();
        let mut entries = self
            .sections
            .iter()
            .filter(|entry| entry.text_file().is_some())
            .peekable();
        // Format 1 knew no text, whatever a file was called.
        if self.format_version == Some(1) || entries.peek().is_none() {
            return Ok(sections);
        }
        let platform = self.platform()?;
        let assemble = |entry: &SectionEntry| {
            let file = entry.text_file().unwrap_or_default();
            let path = folder.join(file);
            TextSection::new(entry, &path, &contents[file], platform)
                .map_err(|error| error.in_file(path.display()))
        };
        parallel::map_in_order(
            entries,
            None,
            |_| 0,
            assemble,
            |section| {
                sections.push(section?);
                Ok(())
            },
        )?;
        Ok(sections)
    }

    /// Gives symbols the values of their labels, and fills the tables of relocations.
    pub fn follow_texts(&mut self, texts: &[TextSection<'_>]) -> Result<()> {
        let by_reference: HashMap<_, _> =
            texts.iter().map(|text| (&*text.reference, text)).collect();
        if self.original.is_none() {
            self.add_entry_symbols(texts);
        }
        for symbol in &mut self.symbols {
            follow_labels(symbol, by_reference.get(&*symbol.section).copied())?;
        }
        let symbols = self.symbols.iter();
        let symbols: HashSet<_> = symbols
            .map(|symbol| symbol.reference().to_string())
            .collect();
        let mut tables: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, section) in self.sections.iter().enumerate() {
            if section.role() == Role::Relocations && by_reference.contains_key(section.target()) {
                tables.entry_ref(section.target()).or_default().push(index);
            }
        }
        for text in texts {
            let mut own_tables = tables.remove(&text.reference).unwrap_or_default();
            for relocation in relocations(text, &symbols).map_err(|error| text.in_file(error))? {
                let table = self.table_for(text, &relocation, &mut own_tables);
                self.sections[table].relocations.push(relocation);
            }
            for table in own_tables {
                self.sections[table].restore_order();
            }
        }
        Ok(())
    }

    fn add_entry_symbols(&mut self, texts: &[TextSection<'_>]) {
        let listed = self
            .symbols
            .iter()
            .filter(|symbol| symbol.name == ENTRY_SYMBOL);
        let listed: HashSet<_> = listed.map(|symbol| symbol.section.clone()).collect();
        let lacking = texts.iter().filter(|text| {
            text.labels.contains_key(ENTRY_SYMBOL) && !listed.contains(&text.reference)
        });
        let added = lacking.map(|text| SymbolEntry {
            name: ENTRY_SYMBOL.into(),
            section: text.reference.clone(),
            label: Some(ENTRY_SYMBOL.into()),
            ..SymbolEntry::default()
        });
        // Local symbols stand first.
        self.symbols.splice(0..0, added);
    }

    /// Returns the index of the table that takes a relocation, which is added if there is none.
    fn table_for(
        &mut self,
        text: &TextSection<'_>,
        relocation: &RelocationEntry,
        tables: &mut Vec<usize>,
    ) -> usize {
        let of_type = |kind| {
            let mut tables = tables.iter().copied();
            tables.find(|&table| self.sections[table].section_type() == kind)
        };
        let plain = of_type(SectionType::REL).filter(|_| relocation.addend == 0);
        if let Some(table) = plain.or_else(|| of_type(SectionType::RELA)) {
            return table;
        }
        let prefix = if relocation.addend == 0 {
            ".rel"
        } else {
            ".rela"
        };
        let mut table = SectionEntry::named(&format!("{prefix}{}", text.name));
        table.info = Some(text.reference.clone());
        self.sections.push(table);
        tables.push(self.sections.len() - 1);
        self.sections.len() - 1
    }
}

impl SectionEntry {
    /// Puts the relocations in their original order, while there are as many as there were.
    fn restore_order(&mut self) {
        let ranks = self.order.iter().flat_map(|order| order.split(' '));
        let ranks: Vec<usize> = ranks.filter_map(|rank| rank.parse().ok()).collect();
        let mut sorted = ranks.clone();
        sorted.sort_unstable();
        if sorted.into_iter().eq(0..self.relocations.len()) {
            let ordered = ranks.iter().map(|&rank| self.relocations[rank].clone());
            self.relocations = ordered.collect();
        }
    }
}

fn follow_labels(symbol: &mut SymbolEntry, text: Option<&TextSection<'_>>) -> Result<()> {
    let user = format_args!("the symbol {}", symbol.name);
    let Some(text) = text else {
        if symbol.label.is_none() && symbol.end.is_none() {
            return Ok(());
        }
        return Err(error!(
            InvalidInput,
            "{user} has a label, but its section is no assembly text"
        ));
    };
    if let Some(label) = &symbol.label {
        symbol.value = text.label(label, user)?;
    }
    if let Some(end) = &symbol.end {
        let size = text.label(end, user)?.checked_sub(symbol.value);
        let backwards = || text.in_file(error!(InvalidInput, "{user} ends before it starts"));
        symbol.size = Some(size.ok_or_else(backwards)?);
    }
    Ok(())
}

fn relocations(text: &TextSection<'_>, symbols: &HashSet<String>) -> Result<Vec<RelocationEntry>> {
    let mut relocations = Vec::new();
    for placed in &text.assembly.references {
        let reference = &placed.reference;
        let symbol = &*reference.symbol;
        if !symbols.contains(symbol) && !symbol.starts_with('@') {
            let suggestion = suggest::did_you_mean(symbol, symbols.iter().map(String::as_str));
            let message = format_args!("the manifest has no symbol {symbol:?}{suggestion}");
            return Err(error_at(text.text, placed.position, message));
        }
        let kind = reference.kind.parse();
        relocations.push(RelocationEntry {
            offset: placed.offset as u64,
            kind: kind.map_err(|error| error_at(text.text, placed.position, error))?,
            symbol: symbol.into(),
            addend: reference.addend,
        });
    }
    Ok(relocations)
}

/// Returns the zeinfo with the offsets that the labels give, if any of them differs.
pub(super) fn follow_starts(zeinfo: &[u8], texts: &[TextSection<'_>]) -> Result<Option<Vec<u8>>> {
    if texts.is_empty() {
        return Ok(None);
    }
    let mut zeinfo = ZeInfo::decode(zeinfo)?;
    let by_kernel: HashMap<_, _> = texts
        .iter()
        .map(|text| (Role::kernel_in(&text.name), text))
        .collect();
    let mut has_changed = false;
    for kernel in &mut zeinfo.kernels {
        let Some(text) = by_kernel.get(kernel.name) else {
            continue;
        };
        for key in &START_KEYS {
            let stated = (key.get)(&kernel.execution_env);
            let needs_label = text.was_unpacked && stated != 0;
            if needs_label || text.labels.contains_key(key.name) {
                // The limit on the code keeps an offset within 31 bits.
                let offset = text.label(key.name, "the zeinfo key of that name")? as i32;
                has_changed |= offset != stated;
                (key.set)(&mut kernel.execution_env, offset);
            }
        }
    }
    if !has_changed {
        return Ok(None);
    }
    Ok(Some(zeinfo.emit()?.into_bytes()))
}

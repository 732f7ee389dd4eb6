//! Finds out which code has changed since a folder was unpacked, and whether it is still sound.

use super::fingerprint::{Fingerprint, fingerprints};
use super::from_text::TextSection;
use super::manifest::Manifest;
use crate::assembly::error_at;
use crate::debug::Moves;
use crate::driver::{Code, Finding};
use crate::verify::{self, Problem};
use crate::{Body, Error, ErrorKind, Module, Result};
use hashbrown::HashMap;

/// What the manifest knows about the code before any edit.
pub(super) struct Before {
    by_section: HashMap<String, Fingerprint>,
    instruction_set: Option<String>,
    /// Format 1 has no record of the code, so nothing in it can be blamed on an edit.
    is_format_1: bool,
}

/// How one code section differs from what was unpacked.
struct Change<'c> {
    before: Option<Fingerprint>,
    now: Fingerprint,
    text: Option<&'c TextSection<'c>>,
}

pub(super) struct CodeEdits<'c> {
    before: &'c Before,
    /// It has every code section, by its index.
    changes: HashMap<usize, Change<'c>>,
}

impl Before {
    pub fn new(manifest: &Manifest) -> Result<Self> {
        let mut by_section = HashMap::new();
        for section in &manifest.sections {
            if let Some(fingerprint) = &section.unpacked {
                by_section.insert(section.name.clone(), fingerprint.parse()?);
            }
        }
        let original = manifest.original.as_ref();
        Ok(Self {
            by_section,
            instruction_set: original.and_then(|original| original.instruction_set.clone()),
            is_format_1: original.is_some_and(|original| original.digest.is_empty()),
        })
    }
}

impl Change<'_> {
    fn is_same_code(&self) -> bool {
        self.before
            .is_some_and(|before| before.code == self.now.code)
    }
}

impl<'c> CodeEdits<'c> {
    pub fn new(module: &Module<'_>, before: &'c Before, texts: &'c [TextSection<'c>]) -> Self {
        let texts: HashMap<_, _> = texts.iter().map(|text| (&*text.name, text)).collect();
        let mut changes = HashMap::new();
        for (index, now) in fingerprints(module).into_iter().enumerate() {
            let Some(now) = now else { continue };
            let name = &*module.sections()[index].name;
            let change = Change {
                before: before.by_section.get(name).copied(),
                now,
                text: texts.get(name).copied(),
            };
            changes.insert(index, change);
        }
        Self { before, changes }
    }

    /// Returns the sections whose instructions may be at other offsets than the DWARF says.
    pub fn moves(&self) -> Vec<Moves> {
        let mut moves = Vec::new();
        for (&section, change) in &self.changes {
            let Some(before) = change.before.filter(|_| !change.is_same_code()) else {
                continue;
            };
            let origins = change.text.map_or(&[][..], |text| &text.assembly.origins);
            let is_in_place = before.length == change.now.length
                && origins
                    .iter()
                    .all(|origin| origin.was == origin.offset as u64);
            if !is_in_place {
                moves.push(Moves {
                    section,
                    old_length: before.length,
                    new_length: change.now.length,
                    origins: origins.to_vec(),
                });
            }
        }
        moves.sort_by_key(|moves| moves.section);
        moves
    }

    /// Examines the code of an edited module. It refuses an error, and returns the warnings.
    pub fn verify(&self, module: &Module<'_>) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        let Ok(decoded) = module.decode() else {
            return Ok(warnings);
        };
        let platform = match decoded.platform() {
            Ok(platform) => platform,
            Err(error) => return Ok(vec![format!("the code was not examined: {error}")]),
        };
        let old_set = self.before.instruction_set.as_deref();
        let old_set = old_set.filter(|&old| old != platform.name());
        for body in decoded.all_bodies() {
            let change = body
                .section_index()
                .and_then(|index| self.changes.get(&index));
            let Some(change) = change else { continue };
            if let Some(old) = old_set.filter(|_| change.is_same_code() && change.text.is_none()) {
                let message = format!("its code is for {old}, but the device runs {platform}");
                return Err(refusal(body, Code::InvalidCode, message));
            }
            let is_new = !change.is_same_code() || old_set.is_some();
            let problems = verify::problems(body, platform);
            let is_code = problems
                .iter()
                .all(|problem| problem.code != Code::InvalidCode);
            // Code that was never sound is no fault of an edit to something else.
            if !is_new && !is_code {
                continue;
            }
            let is_left_behind = |before: &Fingerprint| change.now.has_left_behind(before);
            if is_code
                && change.text.is_none()
                && change.before.as_ref().is_some_and(is_left_behind)
            {
                let message =
                    "its instructions have moved, but its relocations or functions have not";
                return Err(refusal(body, Code::RelocationTarget, message));
            }
            for problem in problems {
                let finding = finding(body, problem.code, &problem);
                let is_blamed =
                    !self.before.is_format_1 && (is_new || depends_on_metadata(&problem));
                if finding.is_error() && is_blamed {
                    return Err(locate(&finding, body, &problem, change.text));
                }
                if is_new || finding.is_error() {
                    warnings.push(finding.to_string());
                }
            }
        }
        warnings.truncate(crate::limits::MAX_FINDINGS_PER_CODE);
        Ok(warnings)
    }
}

fn depends_on_metadata(problem: &Problem) -> bool {
    matches!(
        problem.code,
        Code::RegisterCount | Code::RelocationTarget | Code::EntryPoint | Code::UndeclaredUse
    )
}

fn finding(body: Body<'_>, code: Code, message: impl std::fmt::Display) -> Finding {
    Finding::new(
        code,
        format_args!("{} {}", body.kind(), body.name()),
        message,
    )
}

fn refusal(body: Body<'_>, code: Code, message: impl std::fmt::Display) -> Error {
    finding(body, code, message).to_error(ErrorKind::Refused)
}

/// Points at the line of the text, where there is one.
fn locate(
    finding: &Finding,
    body: Body<'_>,
    problem: &Problem,
    text: Option<&TextSection<'_>>,
) -> Error {
    let error = finding.to_error(ErrorKind::Refused);
    let Some(text) = text else { return error };
    let offset = problem.offset.map(|offset| body.start() as usize + offset);
    let position = offset.and_then(|offset| text.assembly.position_of(offset));
    let Some(position) = position else {
        return text.in_file(error);
    };
    let located = error_at(text.text, position, error);
    let line = located.place().line;
    text.in_file(Error::new(ErrorKind::Refused, located.to_string()).with_line(line, ""))
}

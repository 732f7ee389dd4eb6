//! What each line of the source costs.

use crate::Body;
use crate::code::{SourceLines, SourceState};
use hashbrown::HashMap;
use serde::Serialize;
use std::cmp::Reverse;
use xe_isa::analysis::Counts;
use xe_isa::slots;

/// The instructions that one line of the source has become.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LineCost {
    /// Its file and number. Code from a system header counts for the user's line that led there.
    pub place: String,
    /// Its text, if the file was found.
    pub text: Option<String>,
    /// Its instructions.
    #[serde(flatten)]
    pub counts: Counts,
}

/// Returns the lines of a body, with those that have most instructions first.
pub(super) fn costs(
    body: Body<'_>,
    source: &mut SourceLines<'_>,
) -> Result<Vec<LineCost>, SourceState> {
    let lines = source.of(body)?;
    let platform = body.platform().map_err(|_| SourceState::NoLines)?;
    let code = body.whole_code();
    let ends = lines.iter().skip(1).map(|line| line.offset as usize);
    let mut by_line = HashMap::new();
    for (line, end) in lines.iter().zip(ends.chain([code.len()])) {
        let run = slots(platform, &code[..end]).starting_at(line.offset as usize);
        // The text tells two files of one name apart.
        let cost = by_line.entry([Some(&line.value.place), line.value.text.as_ref()]);
        let cost = cost.or_insert_with(|| LineCost {
            place: line.value.place.clone(),
            text: line.value.text.clone(),
            counts: Counts::default(),
        });
        cost.counts += Counts::of(platform, run);
    }
    let mut costs: Vec<_> = by_line.into_values().collect();
    costs.sort_by(|left, right| {
        left.place
            .cmp(&right.place)
            .then(left.text.cmp(&right.text))
    });
    costs.sort_by_key(|cost| Reverse(cost.counts.instructions));
    Ok(costs)
}

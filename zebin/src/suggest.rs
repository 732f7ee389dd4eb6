//! Finds what somebody may have meant by a name that matches nothing.

/// A name is suggested only if at least this share of its characters agree with the typed one.
const LEAST_SIMILARITY: f64 = 0.5;
const MOST_SUGGESTIONS: usize = 3;
/// The comparison takes quadratic time, so it looks only at the start of a long name.
const COMPARED_CHARACTERS: usize = 128;

struct Suggestion<'n> {
    name: &'n str,
    similarity: f64,
}

/// Returns the known names that are most like the typed one, the nearest first.
///
/// The names are compared in the form that `simplify` gives them.
pub(crate) fn nearest<'n>(
    typed: &str,
    known: impl IntoIterator<Item = &'n str>,
    simplify: impl Fn(&str) -> String,
) -> Vec<&'n str> {
    let start_of = |name: &str| {
        simplify(name)
            .chars()
            .take(COMPARED_CHARACTERS)
            .collect::<String>()
    };
    let typed = start_of(typed);
    let mut candidates = Vec::new();
    for name in known {
        let similarity = strsim::normalized_damerau_levenshtein(&typed, &start_of(name));
        if similarity >= LEAST_SIMILARITY && !typed.is_empty() {
            candidates.push(Suggestion { name, similarity });
        }
    }
    candidates.sort_by(|first, second| {
        second
            .similarity
            .total_cmp(&first.similarity)
            .then(first.name.cmp(second.name))
    });
    candidates.dedup_by_key(|candidate| candidate.name);
    candidates
        .iter()
        .take(MOST_SUGGESTIONS)
        .map(|candidate| candidate.name)
        .collect()
}

/// Returns the end of a message that offers the nearest known name. It is empty if none is near.
#[cfg(feature = "folder")]
pub(crate) fn did_you_mean<'n>(typed: &str, known: impl IntoIterator<Item = &'n str>) -> String {
    match nearest(typed, known, str::to_lowercase).first() {
        Some(name) => format!("; did you mean `{name}`?"),
        None => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_names_come_first_and_far_ones_not_at_all() {
        let known = ["reducer", "reduce", "add", "reduce"];
        assert_eq!(
            nearest("REDCUE", known, str::to_lowercase),
            ["reduce", "reducer"]
        );
        assert!(nearest("multiply", known, str::to_lowercase).is_empty());
    }
}

//! Reads the parameters of a function from its mangled name.

use super::ArgumentReport;
use crate::code::demangle::demangle;

/// A demangled type has its address space as in `float AS1*`, with LLVM's number.
const ADDRESS_SPACE_MARK: &str = " AS";
const ADDRESS_SPACES: [&str; 5] = ["private", "global", "constant", "local", "generic"];

pub(super) fn arguments(name: &str) -> Option<Vec<ArgumentReport>> {
    let demangled = demangle(name);
    let close = demangled.rfind(')').filter(|_| demangled != name)?;
    Some(
        last_parameter_list(&demangled[..close])
            .into_iter()
            .map(argument)
            .collect(),
    )
}

/// Splits what follows the last bracket that is still open.
fn last_parameter_list(text: &str) -> Vec<&str> {
    let mut types = Vec::new();
    let mut depth = 0;
    let mut end = text.len();
    for (offset, character) in text.char_indices().rev() {
        match character {
            ')' | '>' | ']' => depth += 1,
            '(' | ',' if depth == 0 => {
                types.push(text[offset + 1..end].trim());
                end = offset;
                if character == '(' {
                    break;
                }
            }
            '(' | '<' | '[' => depth -= 1,
            _ => {}
        }
    }
    types.retain(|text| !text.is_empty());
    types.reverse();
    types
}

fn argument(text: &str) -> ArgumentReport {
    with_address_space(text).unwrap_or_else(|| ArgumentReport {
        type_name: text.into(),
        ..ArgumentReport::default()
    })
}

fn with_address_space(text: &str) -> Option<ArgumentReport> {
    let (before, rest) = text.rsplit_once(ADDRESS_SPACE_MARK)?;
    let (digit, after) = rest.split_at_checked(1)?;
    let space = ADDRESS_SPACES.get(digit.parse::<usize>().ok()?)?;
    Some(ArgumentReport {
        name: String::new(),
        type_name: format!("{before}{after}"),
        address_space: Some(space.to_string()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameters_are_split_outside_their_own_brackets() {
        let parameters = arguments("_Z1fPU3AS1f4pairIicE").unwrap();
        assert_eq!(
            parameters
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>(),
            ["global float*", "pair<int, char>"]
        );
        assert!(arguments("_Z1fv").unwrap().is_empty());
        assert!(arguments("plain").is_none());
    }
}

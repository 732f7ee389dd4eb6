//! Finds the files that a C text asks for.
//!
//! The front end writes no dependency list, so this reads the text. It takes every directive as
//! live, and it says so when it meets anything that it cannot be sure about.

use memchr::memmem;

const FILE_DIRECTIVES: [&[u8]; 5] = [
    b"include",
    b"include_next",
    b"import",
    b"embed",
    b"__include_macros",
];
const FILE_QUERIES: [&str; 2] = ["__has_include", "__has_embed"];
const CLOCK_MACROS: [&str; 3] = ["__DATE__", "__TIME__", "__TIMESTAMP__"];
/// Trigraphs can hide a directive, and these pragmas look at files.
const UNFOLLOWED: [&str; 5] = [
    "??=",
    "??/",
    "GCC dependency",
    "clang dependency",
    "clang module",
];

/// The files that one text asks for.
#[derive(Debug)]
pub(super) struct Includes {
    pub names: Vec<String>,
    /// Whether the text can ask for no other file.
    pub is_complete: bool,
    /// Whether the result depends on when it is compiled.
    pub reads_clock: bool,
}

impl Includes {
    pub fn of(text: &[u8]) -> Self {
        let text = join_continued_lines(text);
        let has = |word: &&str| memmem::find(&text, word.as_bytes()).is_some();
        let mut includes = Self {
            names: Vec::new(),
            is_complete: !UNFOLLOWED.iter().any(has),
            reads_clock: CLOCK_MACROS.iter().any(has),
        };
        for mark in ["#", "%:"] {
            for start in memmem::find_iter(&text, mark) {
                includes.read_directive(&text[start + mark.len()..]);
            }
        }
        for query in FILE_QUERIES {
            for start in memmem::find_iter(&text, query) {
                includes.read_query(&text[..start], &text[start..]);
            }
        }
        includes
    }

    fn read_directive(&mut self, after_mark: &[u8]) {
        let rest = skip_blanks(after_mark);
        let word = leading_word(rest);
        if FILE_DIRECTIVES.contains(&word) {
            return self.read_name(&rest[word.len()..]);
        }
        // A comment, an escape, a NUL or a Unicode space can stand between the mark and the
        // directive.
        let is_plain =
            |byte: &u8| matches!(byte, b'\r' | b'\n') || byte.is_ascii_graphic() && *byte != b'\\';
        self.is_complete &= rest.first().is_none_or(is_plain) && !rest.starts_with(b"/*");
    }

    fn read_query(&mut self, before: &[u8], query: &[u8]) {
        let rest = skip_blanks(&query[leading_word(query).len()..]);
        let before = before.trim_ascii_end();
        let only_asks_for_support = [&b"defined"[..], b"defined(", b"ifdef", b"ifndef"]
            .iter()
            .any(|end| before.ends_with(end));
        match rest.strip_prefix(b"(") {
            Some(argument) => self.read_name(argument),
            None => self.is_complete &= only_asks_for_support,
        }
    }

    fn read_name(&mut self, text: &[u8]) {
        match literal_name(skip_blanks(text)) {
            Some(name) => self.names.push(name.into()),
            None => self.is_complete = false,
        }
    }
}

/// Returns the name in `"name"` or `<name>`, or `None` if a macro or anything else stands there.
fn literal_name(text: &[u8]) -> Option<&str> {
    const LONGEST_NAME: usize = 4096;
    let (open, rest) = text.split_first()?;
    let close = match open {
        b'"' => b'"',
        b'<' => b'>',
        _ => return None,
    };
    let length = rest
        .iter()
        .take(LONGEST_NAME)
        .position(|&byte| byte == close)?;
    let name = str::from_utf8(&rest[..length]).ok()?;
    (!name.contains(['\\', '\n', '\0'])).then_some(name)
}

fn skip_blanks(text: &[u8]) -> &[u8] {
    let blanks = text
        .iter()
        .take_while(|byte| b" \t\x0b\x0c".contains(byte))
        .count();
    &text[blanks..]
}

fn leading_word(text: &[u8]) -> &[u8] {
    let length = text
        .iter()
        .take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_')
        .count();
    &text[..length]
}

fn join_continued_lines(text: &[u8]) -> Vec<u8> {
    let mut pieces = text.split(|&byte| byte == b'\\');
    let mut joined = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let line_ends = [&b"\r\n"[..], b"\n\r", b"\n", b"\r"];
        match line_ends
            .iter()
            .find_map(|end| skip_blanks(piece).strip_prefix(*end))
        {
            Some(continued) => joined.extend_from_slice(continued),
            None => {
                joined.push(b'\\');
                joined.extend_from_slice(piece);
            }
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_directives_are_followed() {
        let text = "\u{feff}#include \"a.h\"\r\n# inc\\ \nlude <b.h>\n%:import <c.h>\n#endif // \
                    include guard\n#if defined(__has_include) && __has_include (<d.h>)\n#define \
                    CAT(a, b) a##b";
        let mut includes = Includes::of(text.as_bytes());
        includes.names.sort();
        assert_eq!(includes.names, ["a.h", "b.h", "c.h", "d.h"]);
        assert!(includes.is_complete && !includes.reads_clock);
    }

    #[test]
    fn anything_that_could_hide_a_name_makes_the_list_incomplete() {
        for text in [
            "#\u{a0}include \"a.h\"",
            "#\\u00a0include \"a.h\"",
            "#\0include \"a.h\"",
            "#/*\n*/include \"a.h\"",
            "#include\u{a0}\"a.h\"",
            "#include HEADER",
            "??=include \"a.h\"",
            "#define HAS __has_include\n",
        ] {
            assert!(!Includes::of(text.as_bytes()).is_complete, "{text:?}");
        }
    }
}

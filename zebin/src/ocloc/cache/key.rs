//! Works out the key of a compile, or finds that there can be none.

use super::{Stamps, environment};
use crate::ocloc::device_list::BuildTarget;
use crate::ocloc::invocation::Invocation;
use crate::ocloc::source::Language;
use crate::scan::read_regular_file;

const CONTEXT: &str = concat!("zebin build cache 2, ", env!("CARGO_PKG_VERSION"));

/// The name of one compile's entry.
#[derive(Clone, Copy)]
pub(in crate::ocloc) struct Key(blake3::Hash);

impl Key {
    pub(super) fn file_name(&self) -> String {
        self.0.to_hex().to_string()
    }

    pub(super) fn checksum(&self, body: &[u8]) -> [u8; blake3::OUT_LEN] {
        blake3::keyed_hash(self.0.as_bytes(), body).into()
    }
}

/// The digest of all that the compiles of one build read, apart from the compiler's libraries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::ocloc) struct Inputs(blake3::Hash);

impl Inputs {
    /// Reads the inputs as they are now. It returns `None` if anything that we do not understand
    /// could decide the result.
    pub fn read(invocation: &Invocation<'_>) -> Option<Self> {
        let headers = invocation.headers();
        let has_side_file = invocation.side_files().iter().any(|path| path.exists());
        if !headers.is_complete
            || headers.reads_clock
            || has_side_file
            || !invocation.understands_arguments()
        {
            return None;
        }
        let mut digest = KeyDigest::new();
        for assignment in environment::for_key(std::env::vars_os())? {
            digest.add(assignment.as_encoded_bytes());
        }
        match invocation.source_file() {
            Some(path) => {
                digest.add(path.as_os_str().as_encoded_bytes());
                digest.add(&read_regular_file(&path)?);
            }
            None => digest.add(&invocation.source),
        }
        // Debug information for C has the folder.
        if invocation.language == Language::OpenClC {
            digest.add(invocation.folder.as_os_str().as_encoded_bytes());
        }
        for candidate in headers.candidates {
            digest.add(candidate.path.as_os_str().as_encoded_bytes());
            digest.add(
                candidate
                    .digest
                    .as_ref()
                    .map_or(&[], |digest| digest.as_bytes()),
            );
        }
        Some(Self(digest.finish()))
    }

    /// `launcher` has the files that start ocloc.
    pub fn key(
        &self,
        invocation: &Invocation<'_>,
        target: &BuildTarget,
        launcher: &Stamps,
    ) -> Option<Key> {
        let mut digest = KeyDigest::new();
        digest.add(self.0.as_bytes());
        digest.add(&postcard::to_stdvec(launcher).ok()?);
        for word in invocation.settings(target) {
            digest.add(word.as_encoded_bytes());
        }
        Some(Key(digest.finish()))
    }
}

/// Hashes each part with its length, so that two lists of parts never run together to the same
/// bytes.
struct KeyDigest(blake3::Hasher);

impl KeyDigest {
    fn new() -> Self {
        Self(blake3::Hasher::new_derive_key(CONTEXT))
    }

    fn add(&mut self, part: &[u8]) {
        self.0.update(&part.len().to_le_bytes());
        self.0.update(part);
    }

    fn finish(self) -> blake3::Hash {
        self.0.finalize()
    }
}

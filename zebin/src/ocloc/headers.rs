//! Follows a source's includes to every file that the compile could read.

use super::includes::Includes;
use crate::scan::read_regular_file;
use hashbrown::HashSet;
use std::path::{Path, PathBuf};

/// The front end searches these after the user's folders. The first is relative to where it runs.
const SYSTEM_FOLDERS: [&str; 3] = ["include", "/usr/local/include", "/usr/include"];

/// A place where the compiler may look for a header.
pub(super) struct HeaderCandidate {
    pub path: PathBuf,
    /// The digest of the contents, or `None` if there is no file.
    pub digest: Option<blake3::Hash>,
}

/// Everything that a source may include, from any place on the search path.
pub(super) struct Headers {
    pub candidates: Vec<HeaderCandidate>,
    /// The names that were found nowhere.
    pub missing: Vec<String>,
    /// Whether some header was found in the folder that ocloc runs in.
    pub uses_run_folder: bool,
    /// Whether the compile can read no other header.
    pub is_complete: bool,
    pub reads_clock: bool,
}

/// A text whose includes have not been followed yet.
struct Pending {
    /// The folder of a header. The source has none, since the front end gets it from memory.
    folder: Option<PathBuf>,
    includes: Includes,
}

struct IncludeWalk {
    search_path: Vec<PathBuf>,
    pending: Vec<Pending>,
    seen: HashSet<PathBuf>,
    found: Headers,
}

impl Headers {
    /// Intermediate code has no headers.
    pub fn none() -> Self {
        Self {
            candidates: Vec::new(),
            missing: Vec::new(),
            uses_run_folder: false,
            is_complete: true,
            reads_clock: false,
        }
    }

    /// `include_folders` may be relative to `run_folder`.
    pub fn of(source: &[u8], run_folder: &Path, include_folders: &[PathBuf]) -> Self {
        let others = include_folders
            .iter()
            .map(PathBuf::as_path)
            .chain(SYSTEM_FOLDERS.map(Path::new));
        let search_path = [run_folder.into()]
            .into_iter()
            .chain(others.map(|folder| run_folder.join(folder)))
            .collect();
        let first = Pending {
            folder: None,
            includes: Includes::of(source),
        };
        let mut walk = IncludeWalk {
            search_path,
            pending: vec![first],
            seen: HashSet::new(),
            found: Self::none(),
        };
        while let Some(Pending { folder, includes }) = walk.pending.pop() {
            walk.found.is_complete &= includes.is_complete;
            walk.found.reads_clock |= includes.reads_clock;
            for name in includes.names {
                walk.look_for(name, folder.as_deref());
            }
        }
        walk.found
    }
}

impl IncludeWalk {
    fn look_for(&mut self, name: String, beside: Option<&Path>) {
        let folders = beside
            .into_iter()
            .chain(self.search_path.iter().map(PathBuf::as_path));
        let paths: Vec<_> = folders.map(|folder| folder.join(&name)).collect();
        self.found.uses_run_folder |= is_header(&self.search_path[0].join(&name));
        if !paths.iter().any(|path| is_header(path)) {
            self.found.missing.push(name);
        }
        for path in paths {
            if self.seen.insert(path.clone()) {
                self.visit(path);
            }
        }
    }

    fn visit(&mut self, path: PathBuf) {
        let text = read_regular_file(&path);
        // It may be a pipe, or too large to read.
        self.found.is_complete &= text.is_some() || !is_header(&path);
        if let Some(text) = &text {
            // The real folder keeps `../` in a cycle of headers from making ever longer paths.
            let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
            self.pending.push(Pending {
                folder,
                includes: Includes::of(text),
            });
        }
        self.found.candidates.push(HeaderCandidate {
            path,
            digest: text.as_deref().map(blake3::hash),
        });
    }
}

fn is_header(path: &Path) -> bool {
    path.exists() && !path.is_dir()
}

//! Decides what the environment means for the cache.
//!
//! ocloc and IGC look up some 1,800 variables, and each release adds more. So every variable is a
//! part of the key, unless it is known to belong to another program.

use std::ffi::{OsStr, OsString};

/// These change from one terminal, job or build to the next, and no compiler reads them. A `*` ends
/// a prefix.
const UNRELATED: &str = "_ SHLVL PWD OLDPWD TMPDIR TERM* COLORTERM COLUMNS LINES NO_COLOR \
                         CLICOLOR* LS_COLORS PS1 TMUX* STY WINDOW* DISPLAY WAYLAND_* XDG_* DBUS_* \
                         GNOME_* GPG_TTY SSH_* SUDO_* VSCODE_* INVOCATION_ID JOURNAL_STREAM \
                         HOSTNAME MAKE* MFLAGS CARGO* OUT_DIR NUM_JOBS RUST* NEXTEST* PYTEST_* \
                         ZEBIN_* NEO_CACHE_* CI CI_* GITHUB_* RUNNER_* ACTIONS_* ImageOS \
                         ImageVersion GITLAB_* BUILD_* JOB_* JENKINS_* BUILDKITE* CIRCLE* SLURM_*";

/// These are settings of the compilers. They can name files or ask for dumps, so their values are
/// not enough.
const COMPILER_SETTINGS: &str = "IGC_* NEO* OCL_* CCC_* CM_* LLVM_* CLANG_* INTEL_OPENCL_* CPATH \
                                 C_INCLUDE_PATH CPLUS_INCLUDE_PATH LD_AUDIT";

/// Returns each variable that counts as `NAME=VALUE`, in order. It returns `None` if one of them
/// rules out the cache.
pub(super) fn for_key(
    variables: impl Iterator<Item = (OsString, OsString)>,
) -> Option<Vec<OsString>> {
    let mut counted = Vec::new();
    for (mut assignment, value) in variables {
        let name = assignment.to_string_lossy();
        if is_listed(&name, UNRELATED) {
            continue;
        }
        if is_listed(&name, COMPILER_SETTINGS) || is_debug_key(&name) && !is_plain(&value) {
            return None;
        }
        assignment.push("=");
        assignment.push(value);
        counted.push(assignment);
    }
    counted.sort();
    Some(counted)
}

fn is_listed(name: &str, list: &str) -> bool {
    list.split_ascii_whitespace()
        .any(|entry| match entry.strip_suffix('*') {
            Some(prefix) => name.starts_with(prefix),
            None => name == entry,
        })
}

/// ocloc also reads its debug keys without a prefix. They have names such as
/// `InjectApiBuildOptions`.
fn is_debug_key(name: &str) -> bool {
    let has_lowercase = name.contains(|character: char| character.is_ascii_lowercase());
    name.starts_with(|first: char| first.is_ascii_uppercase())
        && has_lowercase
        && !name.contains('_')
}

/// A number or a single word can be neither an option nor a path, so its text says all about it.
fn is_plain(value: &OsStr) -> bool {
    value
        .as_encoded_bytes()
        .iter()
        .all(u8::is_ascii_alphanumeric)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counted(names: &[&str]) -> Option<Vec<OsString>> {
        for_key(names.iter().map(|name| (name.into(), "0".into())))
    }

    #[test]
    fn a_variable_counts_unless_it_is_known_not_to() {
        let names = [
            "ONEAPI_PVC_SEND_WAR_WA",
            "SHLVL",
            "GITHUB_RUN_ID",
            "NEO_CACHE_DIR",
            "NEVER_HEARD_OF",
        ];
        assert_eq!(
            counted(&names).unwrap(),
            ["NEVER_HEARD_OF=0", "ONEAPI_PVC_SEND_WAR_WA=0"]
        );
    }

    #[test]
    fn a_debug_key_rules_out_the_cache_only_if_it_could_name_a_file() {
        assert_eq!(
            counted(&["UseSharedCompilation"]).unwrap(),
            ["UseSharedCompilation=0"]
        );
        let injected = [("InjectApiBuildOptions".into(), "-include a.h".into())];
        assert_eq!(for_key(injected.into_iter()), None);
    }

    #[test]
    fn a_compiler_setting_rules_out_the_cache() {
        for name in [
            "IGC_ShaderDumpEnable",
            "NEOReadDebugKeys",
            "NEO_OCLOC_Anything",
            "CPATH",
        ] {
            assert_eq!(counted(&["HOME", name]), None, "{name}");
        }
    }
}

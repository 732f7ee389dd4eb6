//! Says where ocloc and the build cache are.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;
use zebin::ocloc::{Compiler, Tools};

#[derive(clap::Args)]
struct ToolOptions {
    /// The folder of ocloc, or ocloc itself [default: beside zebin, then PATH]
    #[arg(long, value_name = "DIR")]
    ocloc_path: Option<OsString>,
    /// End a run of ocloc that takes longer
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    const EXPECTED: &str = "expected a number of seconds above 0";
    let seconds = text.trim_end_matches('s').parse().map_err(|_| EXPECTED)?;
    let duration = Duration::try_from_secs_f64(seconds).map_err(|_| EXPECTED)?;
    if duration.is_zero() {
        Err(EXPECTED)
    } else {
        Ok(duration)
    }
}

impl ToolOptions {
    pub fn tools(&self) -> Tools {
        let mut tools = Tools::default();
        tools.path = self.ocloc_path.clone().map(PathBuf::from);
        tools.timeout = self.timeout;
        tools
    }
}

#[derive(clap::Args)]
pub struct CompilerOptions {
    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
    /// The cache folder [default: zebin in the user's cache folder]
    #[arg(long, value_name = "DIR", env = "ZEBIN_CACHE_DIR")]
    cache_dir: Option<PathBuf>,
    #[command(flatten)]
    tools: ToolOptions,
}

impl CompilerOptions {
    pub fn compiler(&self) -> Compiler {
        let mut compiler = Compiler::default();
        compiler.tools = self.tools.tools();
        if self.no_cache {
            compiler.cache_dir = None;
        } else if self.cache_dir.is_some() {
            compiler.cache_dir = self.cache_dir.clone();
        }
        compiler
    }
}

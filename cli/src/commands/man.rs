//! `zebin man`

use crate::terminal::Terminal;
use crate::{Cli, Status};
use clap::CommandFactory;
use clap_mangen::Man;
use std::io::Write;

#[derive(clap::Args)]
pub struct Args {}

impl Args {
    /// Prints one page, with a section for each command.
    pub fn run(&self, terminal: &mut Terminal) -> zebin::Result<Status> {
        let mut root = Cli::command().disable_help_subcommand(true);
        root.build();
        let page = Man::new(root.clone());
        page.render_title(terminal)?;
        page.render_name_section(terminal)?;
        page.render_synopsis_section(terminal)?;
        page.render_options_section(terminal)?;
        for command in root.get_subcommands() {
            let page = Man::new(command.clone());
            let mut section = Vec::new();
            page.render_description_section(&mut section)?;
            page.render_synopsis_section(&mut section)?;
            page.render_options_section(&mut section)?;
            writeln!(
                terminal,
                ".SH \"ZEBIN {}\"",
                command.get_name().to_uppercase()
            )?;
            terminal.write_all(
                String::from_utf8_lossy(&section)
                    .replace(".SH ", ".SS ")
                    .as_bytes(),
            )?;
        }
        page.render_extra_section(terminal)?;
        Ok(Status::Success)
    }
}

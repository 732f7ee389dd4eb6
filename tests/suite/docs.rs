//! The manual's `console` blocks run as written, and its tables are complete.

use crate::support::*;
use zebin::driver::Code;

fn page(name: &str) -> String {
    std::fs::read_to_string(root().join(name)).unwrap()
}

/// Runs each page's blocks in one folder. Shown output must appear in order; `…` stands for more.
fn run_blocks(tools: Option<&str>) {
    let pages = std::fs::read_dir(root().join("docs"))
        .unwrap()
        .map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let mut commands = 0;
    for name in pages.chain(["README.md".into()]) {
        let text = page(&name);
        let sandbox = Sandbox::new();
        for block in text
            .split("```console")
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap())
        {
            let needs_tools = block.contains("zebin build");
            for step in block
                .split("\n$ ")
                .skip(1)
                .filter(|_| tools.is_some() || !needs_tools)
            {
                let end = step
                    .find("\nEOF\n")
                    .map_or(step.find('\n').unwrap_or(step.len()), |at| at + 4);
                let end = if step.ends_with("\nEOF") {
                    step.len()
                } else {
                    end
                };
                let (command, shown) = step.split_at(end);
                let output = sandbox.shell(&format!(
                    "exec 2>&1; PATH=$PATH:{}\n{command}",
                    tools.unwrap_or("/nowhere")
                ));
                assert!(
                    output.status == 0
                        || output.status == 1 && !shown.trim().is_empty()
                        || shown.starts_with("\nerror:"),
                    "{name}: {command}: {output:#?}"
                );
                let mut lines = output.stdout.lines();
                for wanted in shown
                    .lines()
                    .filter(|line| !matches!(line.trim(), "" | "…"))
                {
                    assert!(
                        lines.any(|line| line == wanted),
                        "{name}: {command}: no {wanted:?} in\n{}",
                        output.stdout
                    );
                }
                commands += 1;
            }
        }
    }
    assert!(commands > 10);
    if let Some(folder) = tools {
        let sandbox = Sandbox::new();
        let example = page("docs/folders.md")
            .split("## A module from assembly text")
            .nth(1)
            .unwrap()
            .split("```")
            .nth(1)
            .unwrap()
            .replace("\n$ ", "\n");
        sandbox
            .shell(&format!(
                "set -e; PATH=$PATH:{folder}\n{}",
                example.trim_start_matches("console")
            ))
            .expect(0, &[]);
        sandbox.assert_loads("bmg-g21", "stop.bin");
    }
}

#[test]
fn the_commands_in_the_manual_give_the_output_shown() {
    run_blocks(None);
}

#[test]
#[ignore = "needs ocloc and Intel's driver"]
fn the_commands_that_need_intels_tools_do_too() {
    run_blocks(Some(&ocloc_folder("current")));
}

#[test]
fn the_manual_lists_every_finding_and_every_limit() {
    let findings = page("docs/findings.md");
    let (errors, warnings) = findings.split_once("## Warnings").unwrap();
    for code in Code::ALL {
        let table = if code.severity() == zebin::driver::Severity::Error {
            errors
        } else {
            warnings
        };
        assert!(
            table.contains(&format!("| `{}` |", code.name())),
            "{code:?}"
        );
    }
    let source = page("zebin/src/limits.rs") + &page("zeinfo-schema/src/limits.rs");
    let limits = page("docs/limits.md");
    for name in source
        .split("pub const ")
        .skip(1)
        .map(|rest| rest.split(':').next().unwrap())
    {
        assert!(limits.contains(&format!("`{name}`")), "{name}");
    }
}

//! `scenelens completions`.

use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;

use super::{Arguments, Failure, Status, rule_codes, terminal};

pub fn run(shell: Shell) -> Result<Status, Failure> {
    // The real parser takes any code, so that `rule` can suggest the one that was meant.
    let mut command = Arguments::command().mut_subcommand("rule", |rule| {
        rule.mut_arg("code", |code| code.value_parser(PossibleValuesParser::new(rule_codes())))
    });
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "scenelens", &mut script);
    terminal::print(&String::from_utf8_lossy(&script))?;
    Ok(Status::Clean)
}

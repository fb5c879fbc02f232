//! `scenelens assets`.

use super::{Failure, Status};

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments) -> Result<Status, Failure> {
    Err("not built yet".into())
}

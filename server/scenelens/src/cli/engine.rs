//! `scenelens classes` and `scenelens catalogue`.

use std::path::Path;
use std::sync::Arc;

use files::{InstalledEngine, Store};

use super::terminal::{self, paint, printable};
use super::{Environment, Failure, Status, report_problems};

pub fn classes(environment: Environment, json: bool) -> Result<Status, Failure> {
    let (engine, status) = find(environment)?;
    let description = model::describe_engine(engine.as_ref());
    if json {
        terminal::print_json(&description)?;
        return Ok(status);
    }
    let mut text = String::new();
    let classes = description["classes"].as_object().into_iter().flatten();
    for (name, class) in classes.clone() {
        let ancestors = class["mro"].as_array().into_iter().flatten().filter_map(|ancestor| ancestor.as_str());
        let ancestors: String = ancestors.filter(|base| base != name).map(|base| format!(" < {base}")).collect();
        text += &format!("{}{}\n", paint(terminal::BOLD, name), paint(terminal::DIM, &ancestors));
    }
    let version = printable(description["version"].as_str().unwrap_or_default());
    text += &format!("{} node classes in SimVX {version}.\n", classes.count());
    terminal::print(&text)?;
    Ok(status)
}

pub fn catalogue(environment: Environment) -> Result<Status, Failure> {
    let (engine, status) = find(environment)?;
    let engine = engine.ok_or("no installed engine was found; name its environment with --python")?;
    terminal::print(&model::catalogue_text(&engine)?)?;
    Ok(status)
}

/// The engine that a file in the working directory would be checked against.
fn find(environment: Environment) -> Result<(Option<Arc<InstalledEngine>>, Status), Failure> {
    let project = Store::new(environment.options()?).snapshot().project_at(Path::new("."));
    Ok((project.engine.clone(), report_problems([&*project])))
}

//! `scenelens physics`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use files::{FileId, ReadError, Store};
use model::{Cache, Scene, Session, Stage};
use physics::{Body, Filter, Survey, label, number};

use super::terminal::{self, paint, printable};
use super::{Environment, Failure, Status, report_problems};

const MAX_NAMES: usize = 4;
/// For each world's groups, and for the overlaps.
const MAX_ROWS: usize = 100;

#[derive(clap::Args)]
pub struct Arguments {
    /// A scene's file or folder
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// The class to show, instead of the one that the engine would choose
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    /// Draw the colliders in this SVG file, or with `-` on standard output
    #[arg(long, value_name = "OUT")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    environment: Environment,
}

pub fn run(arguments: Arguments) -> Result<Status, Failure> {
    let store = Store::new(arguments.environment.options()?);
    let (files, cache) = (store.snapshot(), Cache::default());
    let session = Session::new(&cache, &files);
    let scene = session
        .scene(&files.path(files.file_id(&arguments.path)), arguments.class.as_deref(), Stage::Ready)
        .map_err(|error| format!("{}: {error}", arguments.path.display()))?;
    let file = scene.nodes[0].built.source.file;
    let status = report_problems([&*files.project(file)]);
    if files.document(file).is_ok_and(|document| document.first_error().is_some()) {
        terminal::warning(format!("{}: statements with syntax errors are left out", arguments.path.display()));
    }
    let survey = Survey::new(&session, file, &scene);
    let drawing = || physics::svg(&scene, &survey, None);
    match &arguments.svg {
        None => terminal::print(&text(&session, file, &scene, &survey))?,
        Some(out) if out == "-" => terminal::print(&drawing())?,
        Some(out) => save(&store, out, &drawing()).map_err(|error| format!("{}: {error}", out.display()))?,
    }
    scene.limits.iter().for_each(terminal::warning);
    Ok(status)
}

/// Replaces nothing but a drawing, so that swapped arguments cannot cost a scene.
fn save(store: &Store, path: &Path, svg: &str) -> Result<(), Box<dyn std::error::Error>> {
    let file = store.file_id(path);
    match store.snapshot().text(file) {
        Err(ReadError::NotFound) => Ok(std::fs::write(path, svg)?),
        Err(error) => Err(error.into()),
        Ok(old) if old.is_empty() || old.starts_with('<') && old.contains("<svg") => Ok(store.write(file, svg)?),
        Ok(_) => Err("the file is not an SVG drawing, so it is left as it is".into()),
    }
}

fn text(session: &Session, file: FileId, scene: &Scene, survey: &Survey) -> String {
    let (groups, mut sections) = (survey.groups(), Vec::new());
    for (index, world) in survey.worlds.iter().enumerate() {
        let mut text = paint(terminal::BOLD, &world.title(scene));
        let gravity = world.gravity.map(|gravity| gravity.map(number)[..world.dimension.into()].join(", "));
        _ = writeln!(text, "\n  Backend: {}", printable(&world.explain_backend(session, file)));
        _ = writeln!(text, "  Gravity: {}", gravity.map_or("unknown".into(), |gravity| format!("({gravity})")));
        let own: Vec<_> = groups.iter().filter(|(filter, _)| filter.world as usize == index).collect();
        if !own.is_empty() {
            text += &table(scene, &own);
        }
        let bodies = survey.bodies.iter().filter(|body| body.world as usize == index);
        let unknown: Vec<&Body> = bodies.clone().filter(|body| body.filter.is_none()).collect();
        let unplaced: Vec<&Body> = bodies.filter(|body| body.bounds().is_none()).collect();
        for (heading, bodies) in [("Unknown mode, layer or mask", unknown), ("No known shape and pose", unplaced)] {
            if !bodies.is_empty() {
                _ = writeln!(text, "  {heading}: {}", names(scene, &bodies));
            }
        }
        sections.push(text);
    }
    let mut overlaps = String::new();
    for overlap in survey.overlaps().take(MAX_ROWS) {
        let [name, other] = [overlap.node, overlap.other].map(|node| printable(label(scene, node)));
        _ = writeln!(overlaps, "  {name} starts {} inside {other}", number(overlap.depth));
    }
    if !overlaps.is_empty() {
        sections.push(format!("{}\n{overlaps}{}", paint(terminal::BOLD, "Overlaps"), rest(survey.overlaps().count())));
    }
    if sections.is_empty() { "This scene has no physics bodies.\n".into() } else { sections.join("\n") }
}

fn table(scene: &Scene, groups: &[(&Filter, &Vec<&Body>)]) -> String {
    let mut rows = vec![["Group", "Kind", "Layer", "Mask", "Meets", "Bodies"].map(String::from)];
    let shown = &groups[..groups.len().min(MAX_ROWS)];
    for (index, (filter, bodies)) in shown.iter().enumerate() {
        let is_met = |other: &usize| filter.meets(shown[*other].0) && (*other != index || bodies.len() > 1);
        let met: Vec<String> = (0..shown.len()).filter(is_met).map(|other| (other + 1).to_string()).collect();
        rows.push([
            (index + 1).to_string(),
            filter.motion.to_string(),
            format!("{:#x}", filter.layer),
            format!("{:#x}", filter.mask),
            if met.is_empty() { "-".into() } else { met.join(" ") },
            names(scene, bodies),
        ]);
    }
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..5).map(width).collect();
    let line = |row: &[String; 6]| {
        let cells: String = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        format!("  {cells}{}\n", row[5])
    };
    format!("\n{}{}", rows.iter().map(line).collect::<String>(), rest(groups.len()))
}

fn names(scene: &Scene, bodies: &[&Body]) -> String {
    let names: Vec<_> = bodies.iter().take(MAX_NAMES).map(|body| printable(label(scene, body.node))).collect();
    let more = (bodies.len() > MAX_NAMES).then(|| format!(" and {} more", bodies.len() - MAX_NAMES));
    names.join(", ") + &more.unwrap_or_default()
}

fn rest(rows: usize) -> String {
    if rows > MAX_ROWS { format!("  and {} more\n", rows - MAX_ROWS) } else { String::new() }
}

//! What an editor shows about a scene's physics.

use files::FileId;
use model::{Scene, Session, Value};
use physics::{Survey, label, number};

use crate::assist::{code, prose};

const MAX_NAMES: usize = 6;

/// A Markdown list of a body's backend, bounds and partners. `None` for any other node.
pub fn describe(session: &Session, file: FileId, scene: &Scene, node: usize) -> Option<String> {
    let class = scene.nodes[node].class.as_ref()?;
    let survey = (class.extends("PhysicsObject2D") || class.extends("PhysicsObject3D"))
        .then(|| Survey::new(session, file, scene))?;
    let body = survey.body(node)?;
    let backend = survey.worlds[body.world as usize].explain_backend(session, file);
    let corner =
        |corner: Vec<f32>| code(&format!("({})", corner.into_iter().map(number).collect::<Vec<_>>().join(", ")));
    let bounds = body.bounds().map_or("unknown".into(), |corners| corners.map(corner).join(" to "));
    let mut lines = vec![format!("- Backend: {}", prose(&backend)), format!("- Bounds: {bounds}")];
    if let Some(filter) = body.filter {
        let others = survey.bodies.iter().filter(|other| other.node != node);
        let mut met = others.filter(|other| other.filter.is_some_and(|other| filter.meets(&other)));
        let mut names: Vec<String> = met.by_ref().take(MAX_NAMES).map(|it| code(label(scene, it.node))).collect();
        names.extend(Some(met.count()).filter(|more| *more > 0).map(|more| format!("and {more} more")));
        let names = if names.is_empty() { "nothing in this scene".into() } else { names.join(", ") };
        let verb = if filter.motion == physics::Motion::Area { "Detects" } else { "Can hit" };
        lines.push(format!("- {verb}: {names}"));
    }
    Some(lines.join("\n"))
}

/// The titles of the moves that apply to a node of one of the scenes that diagnostics use, with its new `position`.
pub fn moves(session: &Session, file: FileId, scene: &Scene, node: usize) -> Vec<(&'static str, Value)> {
    let Ok(analysis) = session.analysis(file) else { return Vec::new() };
    let Some(index) = analysis.scenes().iter().position(|it| it.shape == scene.shape) else { return Vec::new() };
    physics::with_surveys(session, file, analysis.scenes(), |surveys| {
        let separated = physics::separated(scene, &surveys[index], node).map(|to| ("Separate", to));
        let dropped = physics::dropped(scene, &surveys[index], node).map(|to| ("Drop to floor", to));
        separated.into_iter().chain(dropped).collect()
    })
}

/// An SVG document for each node class of the file that has physics bodies, with the name of the class.
pub fn pictures(session: &Session, file: FileId, width: Option<f32>) -> Vec<(String, String)> {
    let picture = |scene: &Scene| {
        let survey = Some(Survey::new(session, file, scene)).filter(|survey| !survey.bodies.is_empty())?;
        Some((scene.nodes[0].class_name()?.to_owned(), physics::svg(scene, &survey, width)))
    };
    session.scenes(file).iter().filter_map(|scene| picture(scene)).collect()
}

//! The two rules by which the engine picks a file's class: that of `load_scene`, and that of `simvx run`.

use std::sync::Arc;

use files::FileId;
use syntax::ast::{ArgumentKind, FunctionHeader, Name, ParameterKind, StatementKind};
use syntax::{Document, Traits};

use super::launch::{Launch, LaunchKind, folder_files};
use super::outline::{binders, enclosing_scopes, is_decorated, kind};
use super::timing::Timing;
use crate::class::Class;
use crate::value::Value;
use crate::{Module, Session};

/// `load_scene` goes by these names alone. Four of them are not classes of the pinned engine.
#[rustfmt::skip]
const SCENE_BASES: [&str; 39] = [
    "AnimatedSprite2D", "Area2D", "Area3D", "AudioPlayer", "AudioPlayer2D", "AudioPlayer3D", "Button", "Camera2D",
    "Camera3D", "CanvasLayer", "CharacterBody2D", "CharacterBody3D", "CollisionShape2D", "CollisionShape3D", "Control",
    "DirectionalLight3D", "Label", "Light3D", "Line2D", "MeshInstance3D", "Node", "Node2D", "Node3D", "OrbitCamera3D",
    "Panel", "ParticleEmitter", "PointLight3D", "Polygon2D", "RigidBody2D", "RigidBody3D", "SpotLight3D", "Sprite2D",
    "StaticBody2D", "StaticBody3D", "Text2D", "Text3D", "TextEdit", "Timer", "YSortContainer",
];

/// Why a proved launch of a file gets no root node.
#[derive(Debug)]
pub struct PrimaryFault {
    pub launch: Arc<Launch>,
    pub problem: PrimaryProblem,
}

/// Each class comes as a name and the row of its `class` statement.
#[derive(Debug)]
pub enum PrimaryProblem {
    Missing,
    /// In source order.
    Ambiguous(Vec<(Name, u32)>),
    /// The only class that passes is inside a function or class.
    Nested(Name, u32),
    NeedsArgument {
        class: Name,
        row: u32,
        parameter: Name,
    },
}

/// `load_scene` takes the one class that passes both parts.
#[derive(Debug, Clone, Copy)]
pub struct SceneClassTest {
    /// A direct base is spelt with a name that [`is_scene_base`].
    pub has_scene_base: bool,
    /// Its own body has `def __init__`, or an unannotated `name = Property(...)`.
    pub has_constructor: bool,
}

/// What one of the rules makes of a file.
#[derive(Debug, Clone, Default)]
pub(super) enum Choice {
    #[default]
    Missing,
    One(Name, u32),
    Several(Vec<(Name, u32)>),
    Nested(Name, u32),
    /// It does not parse, or the answer rests on what is not known.
    Unknown,
}

pub fn is_scene_base(name: &str) -> bool {
    SCENE_BASES.contains(&name)
}

impl SceneClassTest {
    pub fn of(document: &Document, class: u32) -> SceneClassTest {
        let is_property = |row: u32| match kind(document, row) {
            StatementKind::Assign { targets, value, annotated: false } => {
                value.as_call().and_then(|call| call.function.last_name()).is_some_and(|name| name == "Property")
                    && targets.iter().any(|target| target.as_name().is_some())
            }
            _ => false,
        };
        let has_scene_base = matches!(kind(document, class), StatementKind::Class(header) if header.arguments.iter().any(
            |base| base.kind == ArgumentKind::Positional && base.value.last_name().is_some_and(|name| is_scene_base(name))
        ));
        let mut members = document.children(Some(class));
        let has_constructor = members.any(|row| constructor(document, row).is_some() || is_property(row));
        SceneClassTest { has_scene_base, has_constructor }
    }
}

impl Choice {
    /// The rule of `load_scene`, which reads only the text.
    pub fn of(document: &Document, classes: &[u32]) -> Choice {
        if document.first_error().is_some() {
            return Choice::Unknown;
        }
        let passing = classes.iter().filter_map(|&row| {
            let (StatementKind::Class(header), test) = (kind(document, row), SceneClassTest::of(document, row)) else {
                return None;
            };
            (test.has_scene_base && test.has_constructor).then(|| (header.name.name.clone(), row))
        });
        match Choice::among(passing.collect()) {
            Choice::One(name, row) if enclosing_scopes(document, row).next().is_some() => {
                let may_be_global = binders(document, &name).next().is_some()
                    || document.statements().iter().any(|row| row.traits.contains(Traits::DECLARES_GLOBAL));
                if may_be_global { Choice::Unknown } else { Choice::Nested(name, row) }
            }
            choice => choice,
        }
    }

    /// Whether a folder scene with this `__init__.py` goes on to the file of the folder's own name.
    pub fn looks_further(&self) -> bool {
        matches!(self, Choice::Missing | Choice::Nested(..))
    }

    fn among(mut classes: Vec<(Name, u32)>) -> Choice {
        match classes.len() {
            0 | 1 => classes.pop().map_or(Choice::Missing, |(name, row)| Choice::One(name, row)),
            _ => Choice::Several(classes),
        }
    }

    fn problem(self, document: &Document) -> Option<PrimaryProblem> {
        match self {
            Choice::Missing => Some(PrimaryProblem::Missing),
            Choice::Several(classes) => Some(PrimaryProblem::Ambiguous(classes)),
            Choice::Nested(name, row) => Some(PrimaryProblem::Nested(name, row)),
            Choice::One(class, row) => required_parameter(document, row)
                .map(|parameter| PrimaryProblem::NeedsArgument { class, row, parameter }),
            Choice::Unknown => None,
        }
    }
}

impl Session<'_> {
    /// Why `load_scene` raises on this file, if it is a proved target.
    pub fn scene_fault(&self, file: FileId) -> Option<PrimaryFault> {
        let problem = self.outline(file).choice.clone().problem(&*self.files().document(file).ok()?)?;
        let launches = self.launches(file);
        let as_folder = || {
            let launch = launches.launch_of(file, LaunchKind::SceneFolder)?;
            (self.folder_holder(folder_files(self.files(), &launch.target)) == Some(file)).then_some(launch)
        };
        let launch = launches.launch_of(file, LaunchKind::SceneFile).or_else(as_folder)?.clone();
        Some(PrimaryFault { launch, problem })
    }

    /// Why `simvx run` raises on this file, if it is the project's `main`.
    pub fn main_fault(&self, file: FileId) -> Option<PrimaryFault> {
        let files = self.files();
        if files.file_id(files.project(file).main.as_ref()?) != file || self.outline(file).has_main_block {
            return None;
        }
        let document = files.document(file).ok()?;
        let problem = self.main_choice(file).problem(&document)?;
        // A file that starts the game as it is imported never gets as far as the choice.
        let is_call = |row| matches!(kind(&document, row), StatementKind::Expression(it) if it.as_call().is_some());
        let timing = Timing::of(files, &[file]);
        if ["run", "main", "exit"].iter().any(|word| timing.mentions_at_top(word))
            || matches!(problem, PrimaryProblem::Missing) && document.children(None).any(is_call)
        {
            return None;
        }
        let launch = self.launches(file).launch_of(file, LaunchKind::MainClass)?.clone();
        Some(PrimaryFault { launch, problem })
    }

    /// Of a folder scene's two files, the one that gives its class, or is to blame for the lack of one.
    pub(super) fn folder_holder(&self, [package, namesake]: [Option<FileId>; 2]) -> Option<FileId> {
        let (Some(package), Some(namesake)) = (package, namesake) else { return package.or(namesake) };
        let (first, second) = (self.outline(package), self.outline(namesake));
        let is_unrelated = matches!(second.choice, Choice::Missing) && second.classes.is_empty();
        Some(if !first.choice.looks_further() || is_unrelated && !first.classes.is_empty() {
            package
        } else {
            namesake
        })
    }

    /// The rule of `simvx run`: among the file's own public node classes, `Main`, else the file's name, else the only one.
    pub(super) fn main_choice(&self, file: FileId) -> Choice {
        let Some(module) = self.module(file).filter(|module| module.document.first_error().is_none()) else {
            return Choice::Unknown;
        };
        let stem = self.files().path(file).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_named = |name: &str| name == "Main" || name.to_lowercase() == stem;
        let mut classes = own_node_classes(&module, file);
        classes.retain(|(name, _)| !name.starts_with('_'));
        if let Some((name, row)) =
            classes.iter().filter(|(name, _)| is_named(name)).min_by_key(|(name, _)| (name != "Main", name))
        {
            return Choice::One(name.clone(), *row);
        }
        let is_unclear = |value: &Value| match value {
            Value::Class(class) => class.is_opaque && !class.is_node(),
            value => value.is_opaque(),
        };
        let is_settled = |row: &u32| {
            matches!(kind(&module.document, *row), StatementKind::Class(header)
                if module.global(&header.name.name).is_some_and(|value| matches!(value, Value::Class(_)) && !is_unclear(value)))
        };
        if module.globals().any(|(name, value)| is_named(name) && is_unclear(value))
            || classes.is_empty() && !self.outline(file).classes.iter().all(is_settled)
        {
            return Choice::Unknown;
        }
        Choice::among(classes)
    }
}

/// The globals that hold a node class written in the file, in source order. An alias counts once more.
pub(super) fn own_node_classes(module: &Module, file: FileId) -> Vec<(Name, u32)> {
    let row = |class: &Class| class.source.filter(|it| it.file == file && class.is_node()).map(|it| it.statement);
    let mut classes: Vec<_> = (module.globals())
        .filter_map(
            |(name, value)| if let Value::Class(class) = value { Some((name.clone(), row(class)?)) } else { None },
        )
        .collect();
    classes.sort_by(|(name, row), (other_name, other_row)| (row, name).cmp(&(other_row, other_name)));
    classes
}

fn constructor(document: &Document, row: u32) -> Option<&FunctionHeader> {
    let StatementKind::Function(function) = kind(document, row) else { return None };
    (function.name.name == "__init__" && !function.is_async).then_some(function)
}

/// Both launches call the class with no arguments.
pub(super) fn required_parameter(document: &Document, class: u32) -> Option<Name> {
    let (row, function) =
        document.children(Some(class)).filter_map(|row| Some((row, constructor(document, row)?))).last()?;
    let required = function.parameters.iter().skip(1).find(|parameter| {
        parameter.default.is_none()
            && !matches!(parameter.kind, ParameterKind::ExtraPositional | ParameterKind::ExtraKeywords)
    })?;
    (!is_decorated(document, class) && !is_decorated(document, row)).then(|| required.name.name.clone())
}

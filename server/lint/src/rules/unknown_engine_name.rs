use model::{Engine, FaultKind, Source};
use rustc_hash::FxHashMap;
use syntax::ast::{ImportFrom, Name, StatementKind};
use syntax::{Edit, Span};

use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::spelling::{Guesses, question};
use edit::imports::{alias_span, import_name};
use edit::{lists, remove_row};

pub static RULE: Rule = Rule {
    code: "unknown-engine-name",
    summary: "A name that the engine does not have",
    severity: Severity::Error,
    explanation: "
Importing a module or name that the engine lacks raises `ImportError`, and reading a missing member of one of its
modules or enums, of `Input`, or of a set of controls such as `Key`, raises `AttributeError`. In a file that uses the engine, the rule also reports an undefined,
capitalised name that is a near miss of an engine name.

The message gives the replacement for names from older versions and from Godot, such as `RigidBody3D`, `StaticBody2D`,
`Vector2` and `PackedScene`.
",
    fix: Some(
        "
Renames it, along with its uses and its import, or imports it from the module that has it. That is safe when the name is
in another module, or is imported or dotted and one slip away from exactly one name.
",
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node3D, RigidBody3D, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        self.add_child(RigidBody3D(shape=SphereShape3D()))
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node3D, PhysicsBody3D, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsBody3D(shape=SphereShape3D()))
"#,
        )],
    },
    check,
};

/// Names from older versions and from Godot, each with a name that can stand in its place.
const RENAMED: &[(&str, &str)] = &[
    ("AudioStream", "AudioClip"),
    ("AudioStreamPlayer", "AudioPlayer"),
    ("AudioStreamPlayer2D", "AudioPlayer2D"),
    ("AudioStreamPlayer3D", "AudioPlayer3D"),
    ("HSlider", "Slider"),
    ("KinematicBody2D", "CharacterBody2D"),
    ("KinematicBody3D", "CharacterBody3D"),
    ("Label3D", "Text3D"),
    ("LineEdit", "TextEdit"),
    ("OmniLight3D", "PointLight3D"),
    ("OptionButton", "DropDown"),
    ("Position2D", "Marker2D"),
    ("Position3D", "Marker3D"),
    ("Quaternion", "Quat"),
    ("RigidBody2D", "PhysicsBody2D"),
    ("RigidBody3D", "PhysicsBody3D"),
    ("Spatial", "Node3D"),
    ("StandardMaterial3D", "Material"),
    ("Texture2D", "Texture"),
    ("Vector2", "Vec2"),
    ("Vector3", "Vec3"),
];

/// Those that take more than a new name.
const REPLACED: &[(&str, &str)] = &[
    ("AnimatableBody2D", "Use `PhysicsBody2D(mode=\"kinematic\")`."),
    ("AnimatableBody3D", "Use `PhysicsBody3D(mode=\"kinematic\")`."),
    ("ColorRect", "Use a `Panel`, and assign its `bg_colour`."),
    ("PackedScene", "A scene is a class: import it and call it, or use `load_scene`."),
    ("StaticBody2D", "Use `PhysicsBody2D(mode=\"static\")`."),
    ("StaticBody3D", "Use `PhysicsBody3D(mode=\"static\")`."),
];

/// What to use in place of a missing name.
struct Advice {
    /// A sentence to append, or nothing.
    sentence: String,
    names: Vec<Name>,
    safety: Safety,
}

fn check(context: &Context, findings: &mut Findings) {
    let engine = context.session.engine(context.file);
    let mut core_names = None;
    let mut undefined: FxHashMap<&str, Option<Advice>> = FxHashMap::default();
    for fault in &context.faults {
        let (source, span) = (fault.source, context.span(fault.source));
        match &fault.kind {
            FaultKind::MissingEngineName { module, name } => {
                findings.report(span, || missing_name(context, &engine, source, module, name));
            }
            FaultKind::MissingEngineModule { module } => {
                findings.report(span, || missing_module(context, &engine, source, module))
            }
            FaultKind::MissingEnumMember { class, name } => {
                let members = class.enumeration.iter().flat_map(|enumeration| &enumeration.members);
                findings.report(span, || missing_member(span, &class.name, name, members.map(|(member, _)| member)))
            }
            FaultKind::MissingMember { owner, name, members } => {
                findings.report(span, || missing_member(span, owner, name, members.iter()))
            }
            FaultKind::UndefinedName { name } if is_class_name(name) && context.analysis.uses_engine() => {
                let advice = undefined.entry(name).or_insert_with(|| {
                    let names = core_names.get_or_insert_with(|| engine.names("simvx.core"));
                    engine.home_of(name).is_none().then(|| advise_on_undefined(context, name, names)).flatten()
                });
                if let Some(advice) = advice {
                    findings.report(span, || undefined_name(context, source, name, advice));
                }
            }
            _ => {}
        }
    }
}

fn is_class_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

fn advise(name: &str, candidates: &[&str]) -> Advice {
    let known = |table: &[(&str, &'static str)]| table.iter().find(|(old, _)| *old == name).map(|(_, new)| *new);
    if let Some(sentence) = known(REPLACED) {
        return Advice { sentence: format!(" {sentence}"), names: Vec::new(), safety: Safety::Unsafe };
    }
    if let Some(new) = known(RENAMED) {
        return Advice { sentence: format!(" Use `{new}`."), names: vec![new.into()], safety: Safety::Unsafe };
    }
    let alike = |candidate: &&str| candidate.starts_with(char::is_uppercase) == name.starts_with(char::is_uppercase);
    let mut guesses = Guesses::of(name, &candidates.iter().copied().filter(alike).collect::<Vec<_>>());
    if guesses.words.is_empty() {
        guesses = Guesses::of(name, candidates);
    }
    Advice {
        sentence: guesses.question(),
        names: guesses.words.iter().map(Name::new).collect(),
        safety: guesses.safety(),
    }
}

/// `None` unless the name is closer to one of the engine's than to any of the file's own.
fn advise_on_undefined(context: &Context, name: &str, engine_names: &[Name]) -> Option<Advice> {
    let slips = if name.len() < 8 { 1 } else { 2 };
    let is_close = |other: &&str| {
        other.len().abs_diff(name.len()) <= 2
            && (other.bytes().next() == name.bytes().next() || other.bytes().last() == name.bytes().last())
            && (strsim::osa_distance(name, other) <= slips
                || other.eq_ignore_ascii_case(name)
                || other.strip_prefix(name).is_some_and(|rest| matches!(rest, "2D" | "3D")))
    };
    let mut candidates: Vec<&str> =
        engine_names.iter().map(Name::as_str).filter(|other| is_class_name(other)).filter(is_close).collect();
    if !candidates.is_empty() {
        let own = context.analysis.module().globals().map(|(own, _)| own.as_str()).filter(is_close);
        let own: Vec<&str> = own.filter(|own| !candidates.contains(own)).collect();
        candidates.extend(own);
    }
    let advice = advise(name, &candidates);
    let engine = context.session.engine(context.file);
    let is_the_engines = advice.names.iter().all(|name| engine.home_of(name).is_some());
    (is_the_engines && !advice.sentence.is_empty()).then_some(advice)
}

fn undefined_name(context: &Context, source: Source, name: &str, advice: &Advice) -> Finding {
    let fixes = advice.names.iter().filter_map(|new| {
        let mut fix = Fix::replace(context.span(source), new, Safety::Unsafe);
        fix.edits.extend(context.engine_import(new, source.statement)?);
        Some(fix)
    });
    let message =
        format!("Neither this file nor the engine defines `{name}`, so this raises NameError.{}", advice.sentence);
    Finding::new(message).with_fixes(fixes)
}

fn missing_name(context: &Context, engine: &Engine, source: Source, module: &str, name: &str) -> Finding {
    let import = Import::at(context, source);
    let error = if import.is_some() { "ImportError" } else { "AttributeError" };
    let problem = format!("`{module}` has no `{name}`, so this raises {error}.");
    if let Some(home) = engine.home_of(name) {
        let fix = import.and_then(|import| import.take_from(context, home));
        return Finding::new(format!("{problem} It is in `{home}`.")).with_fixes(fix);
    }
    let names = engine.names(module);
    let advice = advise(name, &names.iter().map(Name::as_str).collect::<Vec<_>>());
    let fixes = advice.names.iter().filter(|new| names.contains(new)).filter_map(|new| match &import {
        Some(import) => Some(Fix::new(format!("Change to `{new}`"), advice.safety, import.rename(context, new)?)),
        None => Some(Fix::replace(context.span(source), new, advice.safety)),
    });
    Finding::new(problem + &advice.sentence).with_fixes(fixes)
}

fn missing_module(context: &Context, engine: &Engine, source: Source, module: &str) -> Finding {
    // The shared prefix would make every module a near miss of every other.
    let (package, last) = module.rsplit_once('.').unwrap_or(("", module));
    let siblings = engine.modules().filter_map(|other| other.rsplit_once('.')).filter(|(other, _)| *other == package);
    let guesses = Guesses::of(last, &siblings.map(|(_, last)| last).collect::<Vec<_>>());
    let span = context.span(source);
    let is_renamable = matches!(context.kind(source.statement), StatementKind::ImportFrom(_))
        && context.document.slice(span) == module;
    let meant: Vec<String> = guesses.words.iter().map(|word| format!("{package}.{word}")).collect();
    let question = question(meant.iter().map(|module| format!("`{module}`")));
    Finding::new(format!("The engine has no module `{module}`, so this raises ModuleNotFoundError.{question}"))
        .with_fixes(meant.iter().filter(|_| is_renamable).map(|module| Fix::replace(span, module, guesses.safety())))
}

fn missing_member<'a>(span: Span, owner: &str, name: &str, members: impl Iterator<Item = &'a Name>) -> Finding {
    let members: Vec<&str> = members.map(Name::as_str).collect();
    // Godot's `is_action_pressed` and its like.
    let shorter = members.iter().copied().find(|member| name.strip_prefix("is_action_") == Some(member));
    let guesses =
        shorter.map_or_else(|| Guesses::loosely(name, &members), |word| Guesses { words: vec![word], is_clear: true });
    Finding::new(format!("`{owner}` has no `{name}`, so this raises AttributeError.{}", guesses.question()))
        .with_fixes(guesses.words.iter().map(|word| Fix::replace(span, word, guesses.safety())))
}

/// One name of a `from … import` statement.
struct Import<'a> {
    row: u32,
    statement: &'a ImportFrom,
    index: usize,
}

impl<'a> Import<'a> {
    fn at(context: &Context<'a>, source: Source) -> Option<Import<'a>> {
        let StatementKind::ImportFrom(statement) = context.kind(source.statement) else { return None };
        let index = statement.names.iter().position(|alias| alias.name.span == source.span)?;
        Some(Import { row: source.statement, statement, index })
    }

    fn take_from(&self, context: &Context, home: &str) -> Option<Fix> {
        let document = context.document;
        let alias = &self.statement.names[self.index];
        let edits = if self.statement.names.len() == 1 {
            vec![Edit { span: document.absolute(self.row, self.statement.module.as_ref()?.span), text: home.into() }]
        } else {
            let name = &alias.name.name;
            let text = alias.alias.as_ref().map_or(name.to_string(), |local| format!("{name} as {}", local.name));
            vec![self.remove(context)?, import_name(document, home, &text, self.row)]
        };
        Some(Fix::new(format!("Import it from `{home}`"), Safety::Safe, edits))
    }

    /// `None` if either name has another meaning somewhere in the file.
    fn rename(&self, context: &Context, new: &str) -> Option<Vec<Edit>> {
        let alias = &self.statement.names[self.index];
        let edit = |row, span| Edit { span: context.document.absolute(row, span), text: new.into() };
        if alias.alias.is_some() {
            return Some(vec![edit(self.row, alias.name.span)]);
        }
        let is_imported = context.engine_import(new, self.row)?.is_empty();
        let mut edits = vec![if is_imported { self.remove(context)? } else { edit(self.row, alias.name.span) }];
        let mut is_rebound = false;
        for row in (0..context.document.statements().len() as u32).filter(|row| *row != self.row) {
            context
                .kind(row)
                .bound_names(&mut |bound| is_rebound |= bound == alias.name.name || bound == new && !is_imported);
            context.kind(row).walk(&mut |expr| {
                edits.extend((expr.as_name() == Some(&alias.name.name)).then(|| edit(row, expr.span)));
            });
        }
        (!is_rebound).then_some(edits)
    }

    fn remove(&self, context: &Context) -> Option<Edit> {
        let spans: Vec<Span> =
            self.statement.names.iter().map(|alias| alias_span(context.document, self.row, alias)).collect();
        match spans.len() {
            1 => context.document.comments(self.row).is_empty().then(|| remove_row(context.document, self.row)),
            _ => lists::remove(context.document, &spans, self.index),
        }
    }
}

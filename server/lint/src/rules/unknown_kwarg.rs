use std::sync::Arc;

use model::{Class, FaultKind, FunctionKind, Role, Source, Value};
use syntax::Edit;
use syntax::ast::{ArgumentKind, Expr, StatementKind};

use crate::arguments::{Passed, is_super_init, key_of, keyword_of, passes_keyword, string_contents};
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::spelling::{Guesses, british};
use edit::{indentation, insert, line_at, own_lines};

pub static RULE: Rule = Rule {
    code: "unknown-kwarg",
    summary: "A constructor is given a keyword that it does not take",
    severity: Severity::Error,
    explanation: "
A node takes `name`, the named parameters of each `__init__` that the call reaches, and every `Property` of its class
and bases. Any other keyword raises `TypeError`. Some attributes, such as `text_colour` and `rotation_degrees`, are not
keywords and have to be assigned after the node is built.

The rule is silent when a base cannot be read, or when an `__init__` keeps its `**kwargs` for itself.
",
    fix: Some(
        "
Renames the keyword. That is safe when it is one slip, or an American spelling, away from exactly one keyword, and the
call does not pass that one already. For an attribute, an unsafe fix assigns it in the next statement.
",
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Timer


class Level(Node2D):
    def on_ready(self):
        self.add_child(Timer(duraton=2.0))
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Timer


class Level(Node2D):
    def on_ready(self):
        self.add_child(Timer(duration=2.0))
"#,
        )],
    },
    check,
};

/// What other engines and habit call a keyword, and what it may be called here.
const SYNONYMS: &[(&[&str], &[&str])] = &[
    (&["pos", "location", "translation", "origin"], &["position"]),
    (&["rot", "angle"], &["rotation"]),
    (&["wait_time", "time", "seconds", "interval", "delay"], &["duration"]),
    (&["modulate", "tint", "light_colour"], &["colour"]),
    (&["background", "background_colour"], &["bg_colour"]),
    (&["label", "caption", "title"], &["text"]),
    (&["image", "tex", "sprite"], &["texture"]),
    (&["energy", "light_energy"], &["intensity"]),
    (&["align", "alignment", "horizontal_alignment"], &["alignment", "align"]),
    (&["extents"], &["half_extents"]),
    (&["layer"], &["collision_layer", "render_layer"]),
    (&["mask"], &["collision_mask"]),
    (&["z", "z_order"], &["z_index"]),
    (&["width"], &["size_x"]),
    (&["height"], &["size_y"]),
    (&["looping"], &["loop"]),
];

const BODIES: [&str; 4] = ["CharacterBody2D", "CharacterBody3D", "PhysicsBody2D", "PhysicsBody3D"];

fn check(context: &Context, findings: &mut Findings) {
    for fault in &context.faults {
        if let FaultKind::UnknownKeyword { class, keyword } = &fault.kind {
            findings.report(context.span(fault.source), || describe(context, fault.source, class, keyword));
        }
    }
}

fn describe(context: &Context, source: Source, class: &Arc<Class>, keyword: &str) -> Finding {
    let argument = Passed::at(context, source);
    let span = match &argument {
        Some(argument) => argument.keyword_span(context, keyword),
        None => key_of(context, source)
            .filter(|key| key.as_str().is_some_and(|key| key == keyword))
            .and_then(|key| string_contents(context, source.statement, key)),
    };
    let argument = argument.filter(|_| span.is_some());
    let problem = format!("`{}` takes no keyword `{keyword}`, so the call raises TypeError.", class.name);
    let accepted = class.keywords(context.session).names;
    let respelt = british(keyword);
    let is_keyword = accepted.iter().any(|name| *name == respelt);

    // A plain attribute on a character, and one that other bodies ignore until they are in the tree.
    if keyword == "velocity" && BODIES.iter().any(|body| class.extends(body)) {
        return Finding::new(format!("{problem} Assign `.velocity` after the body has entered the tree.")).at(span);
    }
    let attributes =
        [respelt.clone(), format!("text_{respelt}"), format!("bg_{respelt}"), respelt.replace("font_", "text_")];
    if !is_keyword && let Some(attribute) = attributes.iter().find(|name| is_assignable(class, name)) {
        let fix = argument.and_then(|argument| assign_afterwards(context, &argument, class, attribute));
        return Finding::new(format!("{problem} Assign `.{attribute}` after the node is built."))
            .at(span)
            .with_fixes(fix);
    }
    if !is_keyword && class.property(keyword).is_some() {
        return Finding::new(format!("{problem} An `__init__` on the way to that Property has no `**kwargs`."))
            .at(span);
    }

    let mut candidates: Vec<&str> = accepted.iter().map(|name| name.as_str()).collect();
    candidates.retain(|name| !argument.as_ref().is_some_and(|argument| is_passed(argument, class, name)));
    // Two slips in one call must not both become the same keyword.
    let earlier =
        argument.iter().flat_map(|argument| &argument.call.arguments[..argument.index]).filter_map(keyword_of);
    for slip in earlier.filter(|earlier| !accepted.contains(earlier)) {
        let claimed = guess(slip, &candidates).words;
        candidates.retain(|name| claimed.first() != Some(name));
    }
    let guesses = guess(keyword, &candidates);
    // Anywhere but in the constructor's own call, the keyword may have other readers.
    let is_direct = argument.is_some_and(|Passed { call, .. }| {
        context.names_class(&call.function, class)
            && call.arguments.iter().all(|other| !matches!(other.kind, ArgumentKind::Star | ArgumentKind::DoubleStar))
    });
    let safety = Safety::when(guesses.is_clear && is_direct);
    let fixes = guesses.words.iter().filter_map(|word| Some(Fix::replace(span?, word, safety)));
    Finding::new(problem + &guesses.question()).at(span).with_fixes(fixes)
}

fn guess<'a>(keyword: &str, candidates: &[&'a str]) -> Guesses<'a> {
    let (guesses, respelt) = (Guesses::of(keyword, candidates), british(keyword));
    let synonyms = SYNONYMS.iter().filter(|(others, _)| others.contains(&respelt.as_str())).flat_map(|(_, ours)| *ours);
    match synonyms.copied().find(|synonym| candidates.contains(synonym)) {
        Some(synonym) if !guesses.is_clear => Guesses { words: vec![synonym], is_clear: false },
        _ => guesses,
    }
}

fn is_assignable(class: &Arc<Class>, name: &str) -> bool {
    match class.member(name).map(|(_, member)| &member.value) {
        Some(Value::Function(function)) => name != "name" && matches!(function.kind, FunctionKind::Accessor(Some(_))),
        Some(Value::Record(attribute, _)) => attribute.role == Role::Theme,
        _ => false,
    }
}

fn is_passed(argument: &Passed, class: &Arc<Class>, keyword: &str) -> bool {
    let positional = argument.call.arguments.iter().filter(|other| other.kind == ArgumentKind::Positional).count();
    let by_position = match class.member("__init__").map(|(_, member)| &member.value) {
        Some(Value::Function(init)) => {
            init.parameters.iter().skip(1).take(positional).any(|taken| taken.name == keyword)
        }
        _ => false,
    };
    by_position || passes_keyword(argument.call, keyword)
}

/// For `x = T(...)`, `x = parent.add_child(T(...))` and `super().__init__(...)`.
fn assign_afterwards(context: &Context, argument: &Passed, class: &Class, attribute: &str) -> Option<Fix> {
    let (document, row) = (context.document, argument.row);
    let is_the_call = |expr: &Expr| expr.as_call().is_some_and(|call| std::ptr::eq(call, argument.call));
    let adds_it = |expr: &Expr| {
        expr.as_call().is_some_and(|outer| {
            outer.function.last_name().is_some_and(|name| name == "add_child")
                && outer.arguments.first().is_some_and(|child| is_the_call(&child.value))
        })
    };
    let node = match context.kind(row) {
        StatementKind::Expression(expr) if is_the_call(expr) && is_super_init(argument.call) => "self".into(),
        StatementKind::Assign { targets, value, .. }
            if (is_the_call(value) || adds_it(value)) && context.names_class(&argument.call.function, class) =>
        {
            let target = targets.first().filter(|target| target.last_name().is_some())?;
            document.slice(document.absolute(row, target.span))
        }
        _ => return None,
    };
    own_lines(document, row).filter(|_| !node.contains('\n'))?;
    let span = document.statements()[row as usize].span;
    let (newline, indent, value) =
        (document.line_ending(), indentation(document, span.start)?, argument.value_text(context)?);
    let assignment = insert(line_at(document, span.end).end, format!("{newline}{indent}{node}.{attribute} = {value}"));
    let edits: [Edit; 2] = [argument.remove(context)?, assignment];
    Some(Fix::new(format!("Assign `{node}.{attribute}` afterwards"), Safety::Unsafe, edits))
}

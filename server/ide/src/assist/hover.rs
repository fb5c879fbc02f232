//! What is shown about a node or a property.

use std::sync::Arc;

use files::FileId;
use model::uses::LookupKind;
use model::{Class, Scene, Session, Transform, Value};
use syntax::Span;
use syntax::ast::{ArgumentKind, Expr, ExprKind, Name, StatementKind};

use super::keywords::{choices, range, rounded, shown};
use super::scope::{Holder, Instance, Nodes, Place, Scope};
use super::{Hover, code, help};

const MAX_LISTED: usize = 12;
const MAX_PATHS: usize = 3;

pub fn hover(session: &Session, file: FileId, offset: u32) -> Option<Hover> {
    let scope = Scope::of(session, file)?;
    let row = scope.document().statement_at(offset)?;
    let at = offset - scope.document().statements()[row as usize].span.start;
    let (span, paragraphs) = Pointer { scope: &scope, place: scope.place(row), at }.describe()?;
    Some(Hover { span: scope.document().absolute(row, span), markdown: paragraphs.join("\n\n") })
}

/// A span of the row, and paragraphs of Markdown.
type Description = (Span, Vec<String>);

struct Pointer<'a> {
    scope: &'a Scope<'a>,
    place: Place,
    /// Relative to the row.
    at: u32,
}

impl Pointer<'_> {
    fn describe(&self) -> Option<Description> {
        let Pointer { scope, place, at } = *self;
        let mut around: Vec<&Expr> = Vec::new();
        scope.kind(place.row).walk(&mut |expr| around.extend(expr.span.contains(at).then_some(expr)));
        let (expr, parent) = (around.pop()?, around.pop());
        let is_callee = parent.and_then(Expr::as_call).is_some_and(|call| std::ptr::eq(&call.function, expr));
        let node = |span: Span| {
            let node =
                if is_callee { scope.holder(place, Holder::Callee(expr)) } else { scope.any_instance(place, expr) };
            Some((span, self.node(&node?)?))
        };
        match &expr.kind {
            ExprKind::Name(name) => self.target(expr, name).or_else(|| node(expr.span)),
            ExprKind::Attribute(attribute) if attribute.name.span.contains(at) && attribute.name.name != "__init__" => {
                let owner = scope.any_instance(place, &attribute.value);
                let property = owner.and_then(|owner| self.property(&owner, &attribute.name.name));
                property.map(|it| (attribute.name.span, it)).or_else(|| node(attribute.name.span))
            }
            ExprKind::Call(call) => {
                let argument = call.arguments.iter().find(|argument| argument.span.contains(at))?;
                let ArgumentKind::Keyword(name) = &argument.kind else { return None };
                let span = Span::new(argument.span.start, argument.span.start + name.len() as u32);
                let owner = scope.holder(place, Holder::Callee(&call.function)).filter(|_| span.contains(at))?;
                Some((span, if name == "name" { self.node(&owner)? } else { self.property(&owner, name)? }))
            }
            ExprKind::Str(text) => self.string(expr, text, parent?),
            _ => None,
        }
    }

    /// A name that the row assigns: a property's declaration, or a local.
    fn target(&self, expr: &Expr, name: &Name) -> Option<Description> {
        let StatementKind::Assign { targets, value, .. } = self.scope.kind(self.place.row) else { return None };
        targets.iter().find(|target| std::ptr::eq(*target, expr))?;
        let paragraphs = match self.place.block.and_then(|block| self.scope.class_at(block)) {
            Some(class) => self.property(&Instance::any(Value::Class(class))?, name),
            None => self.node(&self.scope.any_instance(self.place, value)?),
        };
        Some((expr.span, paragraphs?))
    }

    /// A node's own name, or the part of a path up to the segment that is pointed at.
    fn string(&self, expr: &Expr, text: &str, parent: &Expr) -> Option<Description> {
        let Pointer { scope, place, at } = *self;
        let (owner, method) = match &parent.kind {
            ExprKind::Subscript(pair) => (scope.any_instance(place, &pair[0])?, LookupKind::Path),
            ExprKind::Call(call) => {
                let index = call.arguments.iter().position(|argument| std::ptr::eq(&argument.value, expr))?;
                if let ArgumentKind::Keyword(keyword) = &call.arguments[index].kind {
                    let owner = scope.holder(place, Holder::Callee(&call.function))?;
                    if keyword == "name" {
                        return Some((expr.span, self.node(&owner)?));
                    }
                    owner.class.property(keyword).filter(|property| property.kind == model::PropertyKind::NodePath)?;
                    (owner, LookupKind::Path)
                } else {
                    let callee = call
                        .function
                        .as_attribute()
                        .filter(|it| index == 0 && (call.arguments.len() == 1 || it.name.name == "node_at"))?;
                    (scope.any_instance(place, &callee.value)?, LookupKind::of_method(&callee.name.name)?)
                }
            }
            _ => return None,
        };
        let (mut span, mut text) = (expr.span, text);
        if method.is_path() && text.len() + 2 == span.len() as usize {
            let within = text.floor_char_boundary((at - span.start).saturating_sub(1) as usize);
            let start = text[..within].rfind('/').map_or(0, |slash| slash + 1);
            let end = text[within..].find('/').map_or(text.len(), |slash| within + slash);
            (span, text) = (Span::new(start as u32, end as u32).shifted(span.start + 1), &text[..end]);
        }
        Some((span, self.node(&Instance::of(scope.nodes(place, &owner)?.look_up(method, text)?)?)?))
    }

    fn node(&self, instance: &Instance) -> Option<Vec<String>> {
        let Nodes { scene, indices } = self.scope.nodes(self.place, instance)?;
        let mut paths: Vec<String> = indices.iter().take(MAX_PATHS).map(|node| code(&path(&scene, *node))).collect();
        paths.dedup();
        let more = (indices.len() > paths.len()).then(|| format!(" and {} more", indices.len() - paths.len()));
        let mut paragraphs =
            vec![format!("{}{}: {}", paths.join(", "), more.unwrap_or_default(), kind(&instance.class))];
        if let [node] = indices[..] {
            if scene.lineage(node).any(|node| !scene.nodes[node].certain) {
                paragraphs.push("It may be absent, or there more than once.".into());
            }
            paragraphs.extend(scene.world_transform(node).map(|transform| world(&transform)));
            paragraphs.extend(crate::physics::describe(self.scope.session, self.scope.file, &scene, node));
        }
        paragraphs.extend(help::of_class(self.scope, &instance.class).as_deref().map(help::markdown));
        Some(paragraphs)
    }

    fn property(&self, instance: &Instance, name: &str) -> Option<Vec<String>> {
        let class = &instance.class;
        let (property, (owner, _)) = (class.property(name)?, class.member(name)?);
        let default = property.accept(&property.default).ok().filter(|it| !it.is_opaque());
        let mut facts = vec![format!("- Default: {}", value(default.as_ref().unwrap_or(&property.default)))];
        if let Some([low, high]) = range(property) {
            let outside = if property.clamp { "clamped" } else { "not enforced" };
            facts.push(format!("- Range: {} to {}, {outside}", code(&low), code(&high)));
        }
        let choices = choices(property);
        if !choices.is_empty() {
            let listed: Vec<String> = choices.iter().take(MAX_LISTED).map(value).collect();
            facts.push(format!(
                "- One of: {}{}",
                listed.join(", "),
                if choices.len() > MAX_LISTED { ", …" } else { "" }
            ));
        }
        if let Some(Nodes { scene, indices }) = self.scope.nodes(self.place, instance) {
            facts.push(format!("- Value once ready: {}", effective(&scene, &indices, name)));
            let saving = lint::saving(self.scope.session, self.scope.file, &scene, indices[0], name);
            facts.extend(saving.map(|saving| format!("- On save: {}", saving.reason)));
        }
        let mut paragraphs = vec![code(&format!("{}.{name}", owner.name))];
        paragraphs.extend(help::of_property(self.scope, class, name).as_deref().map(help::markdown));
        paragraphs.push(facts.join("\n"));
        Some(paragraphs)
    }
}

fn path(scene: &Scene, node: usize) -> String {
    let names: Vec<&str> = scene.lineage(node).map(|node| scene.nodes[node].name.as_deref().unwrap_or("?")).collect();
    names.iter().rev().flat_map(|name| ["/", name]).collect()
}

/// A class of the user's comes with the engine's class that it extends.
fn kind(class: &Arc<Class>) -> String {
    match class.mro().find(|base| base.is_engine() && base.is_node()).filter(|_| !class.is_engine()) {
        Some(base) => code(&format!("{}({})", class.name, base.name)),
        None => code(&class.name),
    }
}

fn value(value: &Value) -> String {
    match value {
        Value::Unknown(reason) => format!("unknown, as {reason}"),
        _ if value.is_opaque() => "unknown".into(),
        _ => code(&shown(value)),
    }
}

fn effective(scene: &Scene, nodes: &[usize], name: &str) -> String {
    let of = |node: &usize| match emit::engine_computed(scene, *node, name) {
        Some(_) => Value::Unknown(model::Unknown::Computed),
        None => scene.nodes[*node].effective(name),
    };
    let first = of(&nodes[0]);
    let is_shared = nodes[1..].iter().all(|node| of(node).same(&first));
    if is_shared { value(&first) } else { format!("differs among {} nodes", nodes.len()) }
}

fn world(transform: &Transform) -> String {
    let part = |part: &Value| {
        let numbers: Vec<f64> = match (part, part.as_number()) {
            (_, Some(radians)) => {
                return format!("{} ({}°)", code(&rounded(radians, 4)), rounded(radians.to_degrees(), 1));
            }
            (Value::Vector(vector), _) => vector.iter().map(|component| f64::from(*component)).collect(),
            (Value::Quat(quat), _) => quat.to_vec(),
            _ => return value(part),
        };
        let numbers: Vec<String> = numbers.into_iter().map(|number| rounded(number, 4)).collect();
        code(&format!("{}({})", if numbers.len() == 4 { "Quat" } else { "" }, numbers.join(", ")))
    };
    let [position, rotation, scale] = [&transform.position, &transform.rotation, &transform.scale].map(part);
    format!("- World position: {position}\n- World rotation: {rotation}\n- World scale: {scale}")
}

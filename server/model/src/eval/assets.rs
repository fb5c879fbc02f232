//! Recording the files that code names.

use std::sync::Arc;

use syntax::ast::{BinaryOperator, Expr, ExprKind, Name, StatementKind};

use super::Machine;
use super::arguments::{Argument, Arguments};
use super::state::Mode;
use crate::class::Class;
use crate::source::{Source, Written};
use crate::uses::assets::{Access, AssetUse, FREEBODY, FileType, Medium, join_paths};
use crate::value::Value;

/// The position of `Material`'s first map, and its maps.
const FIRST_MAP: usize = 8;
const MAPS: [&str; 5] = ["albedo_map", "normal_map", "metallic_roughness_map", "emissive_map", "ao_map"];

impl Machine<'_> {
    /// A value for a property, or for a parameter of a node's constructor.
    pub(super) fn note_asset_value(&mut self, class: &Arc<Class>, name: &str, argument: &Argument) {
        let medium = match name {
            "texture" | "normal_texture" => Medium::Image,
            "stream" => Medium::Sound,
            _ => return,
        };
        if self.run.checks && class.member(name).is_some_and(|(owner, _)| owner.is_engine()) {
            self.note_asset(Some(argument), Access::Load(medium));
        }
    }

    /// `receiver` is the value before the dot, and `name` the word before the parenthesis.
    pub(super) fn note_asset_call(&mut self, receiver: Option<&Value>, name: &str, callee: &Value, given: &Arguments) {
        match (callee, receiver) {
            _ if !self.run.checks => {}
            (Value::Class(class), _) if class.is_node() || !class.is_engine() => {}
            (Value::Class(class), _) => self.note_asset_object(&class.name, given),
            (Value::Method(method), _) if method.function.body.is_some() => {}
            (Value::Function(function), _) if function.body.is_some() => {}
            (_, Some(Value::Class(class))) => self.note_asset_factory(class, name, given),
            (_, Some(path @ Value::Path(_))) => {
                let access = match name {
                    "exists" | "is_file" | "is_dir" => Access::Probe,
                    "write_bytes" | "write_text" | "mkdir" | "touch" => Access::Write,
                    "read_bytes" | "read_text" => Access::Read,
                    "open" => opening(given.get(0, "mode")),
                    _ => return,
                };
                // The callee is the receiver, a dot and the name.
                let mut at = given.callee;
                at.span = self.in_running_row(at, |expr| Some(expr.as_attribute()?.value.span)).unwrap_or(at.span);
                let path = Argument { keyword: None, value: path.clone(), written: Some(at.into()) };
                self.note_asset(Some(&path), access);
            }
            (Value::External(dotted), _) => self.note_asset_function(dotted, given),
            _ => self.note_asset_function(name, given),
        }
    }

    fn note_asset_object(&mut self, class: &str, given: &Arguments) {
        match class {
            "Texture" => self.note_asset(given.get(0, "source"), Access::Load(Medium::Image)),
            "AudioClip" => self.note_asset(given.get(0, "source"), Access::Load(Medium::Sound)),
            "Material" => {
                for (position, map) in (FIRST_MAP..).zip(MAPS) {
                    self.note_asset(given.get(position, map), Access::Load(Medium::Image));
                }
            }
            "Resource" => {
                if let Some(package) = given.get(0, "package").and_then(Argument::text) {
                    self.note_asset(given.get(1, "name"), Access::Packaged(package));
                }
            }
            _ => {}
        }
    }

    fn note_asset_factory(&mut self, class: &Arc<Class>, method: &str, given: &Arguments) {
        let (parameter, medium) = match method {
            "load" | "from_obj" if class.extends("Mesh") => ("source", Medium::Model),
            "from_file" if class.extends("Shader") => ("path", Medium::Any),
            "from_tmx" if class.extends("TileMap") && given.get(1, "project_root").is_none() => {
                ("path", Medium::TileMap)
            }
            "from_frames" if class.extends("AnimatedSprite2D") => ("frames", Medium::Frames),
            _ => return,
        };
        let Some(first) = given.get(0, parameter) else { return };
        match self.contents(&first.value).as_sequence().filter(|_| medium == Medium::Frames) {
            Some(frames) => self.note_each(frames, first, &Access::Load(Medium::Image)),
            None => self.note_asset(Some(first), Access::Load(medium)),
        }
    }

    fn note_asset_function(&mut self, dotted: &str, given: &Arguments) {
        let (library, name) = (dotted.split('.').next(), dotted.rsplit('.').next().unwrap_or_default());
        let first = given.list.first();
        match (library.unwrap_or_default(), name) {
            ("simvx", "import_gltf") => self.note_asset(given.get(0, "file_path"), Access::Load(Medium::Model)),
            ("simvx", "load_scene") => self.note_asset(given.get(0, "path"), Access::Load(Medium::Scene)),
            ("simvx", "resolve_asset_path") if given.list.len() == 1 => {
                self.note_asset(first, Access::Load(Medium::Any))
            }
            (FREEBODY, "load_file") => self.note_virtual_load(given),
            (FREEBODY, "get_file" | "resolve_font") => self.note_asset(first, Access::VirtualOpen),
            (FREEBODY, "path_exists" | "ensure_path") => self.note_asset(first, Access::VirtualProbe),
            ("os", "exists" | "isfile" | "isdir" | "access") => self.note_asset(first, Access::Probe),
            ("os" | "contextlib", "chdir") => {
                self.record_asset(Name::default(), Access::ChangeFolder, given.call.into())
            }
            (_, "open") => self.note_asset(first, opening(given.get(1, "mode"))),
            ("shutil", _) | (_, "urlretrieve") => self.note_asset(given.get(1, "dst"), Access::Write),
            (_, "save" | "save_png" | "savefig" | "imsave" | "imwrite" | "tofile" | "extractall" | "makedirs")
            | ("os", "mkdir")
            | ("scipy" | "soundfile", "write") => {
                given.list.iter().for_each(|argument| self.note_asset(Some(argument), Access::Write));
            }
            _ => {}
        }
    }

    fn note_virtual_load(&mut self, given: &Arguments) {
        let Some(path) = given.get(0, "path") else { return };
        let file_type = match given.get(1, "file_type").map(|argument| &argument.value) {
            None if given.open_keywords || given.open_positional => FileType::Unknown,
            None | Some(Value::None) => FileType::Omitted,
            Some(Value::Str(text)) => FileType::Text(text.clone()),
            Some(Value::External(dotted)) if dotted.starts_with(FREEBODY) => {
                FileType::Constant(dotted.rsplit('.').next().unwrap_or_default().into())
            }
            Some(_) => FileType::Unknown,
        };
        match self.contents(&path.value).as_sequence() {
            Some(paths) => {
                self.note_each(paths, path, &Access::VirtualLoad { file_type, is_one_of_several: paths.len() > 1 })
            }
            None => self.note_asset(Some(path), Access::VirtualLoad { file_type, is_one_of_several: false }),
        }
    }

    fn note_each(&mut self, paths: &[Value], list: &Argument, access: &Access) {
        for (path, written) in paths.iter().filter_map(|path| path_text(path).zip(list.written)) {
            self.record_asset(path, access.clone(), written);
        }
    }

    fn note_asset(&mut self, argument: Option<&Argument>, access: Access) {
        let Some(Argument { value, written: Some(written), .. }) = argument else { return };
        if let Some(path) = path_text(value) {
            self.record_asset(path, access, *written);
        } else if value.is_opaque() {
            // Either arm of `a if test else b` may be loaded.
            let arms = self.in_running_row(written.origin, |expr| match &expr.kind {
                ExprKind::Conditional(parts) => Some(parts[1..].to_vec()),
                _ => None,
            });
            for arm in arms.iter().flatten().filter(|arm| has_no_effect(arm)) {
                let (value, written) = self.eval_written(arm);
                path_text(&value).into_iter().for_each(|path| self.record_asset(path, access.clone(), written));
            }
        }
    }

    fn record_asset(&mut self, path: Name, access: Access, written: Written) {
        let (own, argument) = (self.run.units[0].file, self.deciding_argument(written.origin, &path));
        let site = argument.into_iter().chain([written.origin, written.at]).find(|source| source.file == own);
        let is_evidence = matches!(access, Access::Probe | Access::VirtualProbe | Access::Write | Access::ChangeFolder);
        if site.is_none() && !is_evidence {
            return;
        }
        let is_guarded = self.context.mode == Mode::Dead || self.is_expected(&["OSError"]);
        let rests_on = site.and_then(|site| self.rests_on(site, true));
        let (log, step) = (&mut self.run.assets, self.run.journal.step);
        if self.run.journal.is_replaying() && !log.steps.contains_key(&step) {
            log.replayed.push(step);
        }
        let uses = log.steps.entry(step).or_insert_with(|| Vec::with_capacity(1));
        uses.push(AssetUse { path, access, written, argument, is_guarded, rests_on });
    }

    /// Where the last parameter or class constant that went into the path was given its value.
    fn deciding_argument(&mut self, source: Source, path: &str) -> Option<Source> {
        let names = self.in_running_row(source, |expr| {
            let mut names = Vec::new();
            expr.walk(&mut |part| match &part.kind {
                ExprKind::Name(name) => names.push((name.clone(), None)),
                ExprKind::Attribute(it) => {
                    names.extend(it.value.as_name().map(|base| (base.clone(), Some(it.name.name.clone()))))
                }
                _ => {}
            });
            Some(names)
        })?;
        names.into_iter().rev().find_map(|(name, attribute)| {
            let (value, origin) = match (self.lookup(&name)?, attribute) {
                (found, None) => found,
                ((base, _), Some(attribute)) => self.class_constant(&self.class_of(base.as_object()?), &attribute)?,
            };
            origin.filter(|_| path_text(&value).is_some_and(|part| path.contains(part.as_str())))
        })
    }

    fn class_constant(&mut self, class: &Arc<Class>, name: &str) -> Option<(Value, Option<Source>)> {
        let member = class.member(name)?.1;
        let source = member.source.filter(|_| path_text(&member.value).is_some())?;
        let unit = self.unit_of(source.file)?;
        let row = &self.run.units[unit as usize].document.statements()[source.statement as usize];
        let StatementKind::Assign { value, .. } = &*row.kind else { return None };
        Some((member.value.clone(), Some(Source { span: value.span, ..source })))
    }

    /// Reads an expression, if it is in the running statement.
    fn in_running_row<T>(&self, source: Source, read: impl FnOnce(&Expr) -> Option<T>) -> Option<T> {
        let document = &self.run.units[self.unit as usize].document;
        (self.at(source.span) == source).then(|| read(crate::uses::expression_at(document, source)?))?
    }
}

/// What FreeBodyEngine's functions return, where that leads to an asset.
pub(super) fn call_freebody(dotted: &str, operands: &[Value]) -> Option<Value> {
    match (dotted.strip_prefix(FREEBODY)?.rsplit('.').next()?, operands) {
        ("join_paths", _) => {
            let paths: Vec<&str> = operands.iter().map(|path| Some(path.as_str()?.as_str())).collect::<Option<_>>()?;
            Some(Value::text(join_paths(paths)))
        }
        ("get_service", [Value::Str(name)]) if name == "files" => {
            Some(Value::External(format!("{FREEBODY}.core.files").into()))
        }
        _ => None,
    }
}

fn path_text(value: &Value) -> Option<Name> {
    if let Value::Path(path) = value { path.to_str().map(Name::from) } else { value.as_str().cloned() }
}

fn opening(mode: Option<&Argument>) -> Access {
    let only_reads = |mode: &Argument| mode.value.as_str().is_some_and(|mode| mode.starts_with('r'));
    if mode.is_none_or(only_reads) { Access::Read } else { Access::Write }
}

fn has_no_effect(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Binary(BinaryOperator::Divide, pair) => pair.iter().all(has_no_effect),
        kind => matches!(kind, ExprKind::Str(_) | ExprKind::Name(_)),
    }
}

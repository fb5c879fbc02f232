//! The settings of the two project files, as observed in one version of the engine.

use files::{FileKind, near_miss};

use crate::data::{Entry, Item, Value};
use Shape::*;

/// The version of the engine that these tables, and those of the controls, describe.
pub const VERSION: &str = "0.0.0.dev3104";

/// Tables that the engine refuses by name.
pub const RETIRED_TABLES: [&str; 2] = ["autoloads", "singletons"];

pub struct Setting {
    pub key: &'static str,
    pub shape: Shape,
    /// As it is written in the file. Empty if there is none.
    pub default: &'static str,
    /// One sentence or two, in Markdown.
    pub help: &'static str,
}

#[derive(Clone, Copy)]
pub enum Shape {
    /// Any other key is refused.
    Closed(&'static [Setting]),
    /// Any other key passes.
    Open(&'static [Setting]),
    Text,
    NonEmptyText,
    Choice(&'static [&'static str]),
    Flag,
    Integer,
    IntegerFrom(i32),
    Number,
    NotNegative,
    /// From 0 to 1.
    Fraction,
    List,
    TextList,
}

impl Shape {
    /// The shape of a whole file.
    pub fn of(kind: FileKind) -> Option<Shape> {
        match kind {
            FileKind::Manifest => Some(Open(MANIFEST)),
            FileKind::AppConfig => Some(Open(APP_CONFIG)),
            _ => None,
        }
    }

    /// Empty unless it is a table.
    pub fn settings(self) -> &'static [Setting] {
        if let Closed(settings) | Open(settings) = self { settings } else { &[] }
    }

    pub fn is_table(self) -> bool {
        matches!(self, Closed(_) | Open(_))
    }

    pub fn get(self, key: &str) -> Option<&'static Setting> {
        self.settings().iter().find(|setting| setting.key == key)
    }

    pub fn at(self, path: &[impl AsRef<str>]) -> Option<Shape> {
        path.iter().try_fold(self, |table, key| Some(table.get(key.as_ref())?.shape))
    }

    /// The setting that an unknown entry of this table is a slip for. The entry may well be the game's own, so its
    /// value must fit that setting too.
    pub fn meant(self, entry: &Entry) -> Option<&'static Setting> {
        let keys = self.settings().iter().map(|setting| setting.key);
        let setting = self.get(near_miss(&entry.key, keys).filter(|_| self.get(&entry.key).is_none())?)?;
        let entries = entry.item.entries();
        let letters = |key: &str| {
            let mut letters: Vec<char> = key.to_lowercase().chars().collect();
            letters.sort_unstable();
            letters
        };
        let fits = match setting.key {
            "input" => !entries.is_empty() && entries.iter().all(|entry| entry.item.list().is_some()),
            "main" => entry.item.text().is_some_and(|path| path.ends_with(".py")),
            // Many words are one letter away from this one.
            "name" => entry.item.text().is_some() && letters(&entry.key) == letters("name"),
            _ if setting.shape.is_table() => entries.iter().any(|entry| setting.shape.get(&entry.key).is_some()),
            _ => setting.shape.accepts(&entry.item),
        };
        fits.then_some(setting)
    }

    /// Whether the engine lets the value through. A table's entries are not looked at.
    pub fn accepts(self, item: &Item) -> bool {
        let integer = item.number().filter(|_| !matches!(item.value, Value::Float(_)));
        match self {
            Closed(_) | Open(_) => item.is_table(),
            Text => item.text().is_some(),
            NonEmptyText => item.text().is_some_and(|text| !text.is_empty()),
            Choice(choices) => item.text().is_some_and(|text| choices.contains(&text)),
            Flag => matches!(item.value, Value::Flag(_)),
            Integer => integer.is_some(),
            IntegerFrom(least) => integer.is_some_and(|integer| integer >= least.into()),
            Number => item.number().is_some(),
            NotNegative => item.number().is_some_and(|number| number >= 0.0 || number.is_nan()),
            Fraction => item.number().is_some_and(|number| (0.0..=1.0).contains(&number)),
            List => item.list().is_some(),
            TextList => item.list().is_some_and(|items| items.iter().all(|item| item.text().is_some())),
        }
    }

    /// What comes after "must be", as plain text.
    pub fn description(self) -> String {
        match self {
            Closed(_) | Open(_) => "a table".into(),
            Text => "a string".into(),
            NonEmptyText => "a string that is not empty".into(),
            Choice(choices) => format!("one of \"{}\"", choices.join("\", \"")),
            Flag => "true or false".into(),
            Integer => "a whole number".into(),
            IntegerFrom(least) => format!("a whole number, {least} or more"),
            Number => "a number".into(),
            NotNegative => "a number, 0 or more".into(),
            Fraction => "a number from 0 to 1".into(),
            List => "a list".into(),
            TextList => "a list of strings".into(),
        }
    }
}

/// The entry that gives a manifest its `name` or its `main`. An older file has them under `[project]`.
pub fn effective<'a>(manifest: &'a Item, key: &str) -> Option<&'a Entry> {
    let older = if key == "main" { "default_scene" } else { "project_name" };
    let legacy = |key| manifest.get("project")?.entry(key);
    manifest.entry(key).or_else(|| legacy(key)).or_else(|| legacy(older))
}

pub(crate) const fn setting(key: &'static str, shape: Shape, default: &'static str, help: &'static str) -> Setting {
    Setting { key, shape, default, help }
}

const NOTHING: &str = "\"\"";
const OUTPUT: &str = "Where the export is written.";

pub(crate) const MANIFEST: &[Setting] = &[
    setting("name", Text, "\"Untitled\"", "The game's name, and the title of its window."),
    setting("main", Text, NOTHING, "The file that `simvx run` starts, as a path from this folder."),
    setting("display", Closed(DISPLAY), "", "The game's window."),
    setting("input", Open(&[]), "", "Actions, each with a list of bindings, such as `jump = [\"space\"]`."),
    setting("physics", Closed(PHYSICS), "", "The physics step. The backend is chosen in `.simvx/config.json`."),
    setting("audio", Closed(AUDIO), "", "Sound."),
    setting("rendering", Closed(RENDERING), "", "The renderer and its fonts."),
    setting("export", Open(EXPORT), "", "One table for each target of an export."),
    setting("editor", Closed(EDITOR), "", "How the visual editor treats this project."),
    setting("engine", Open(ENGINE), "", "The engine that the project was made with."),
];

const DISPLAY: &[Setting] = &[
    setting("width", IntegerFrom(1), "1280", "The window's width in pixels."),
    setting("height", IntegerFrom(1), "720", "The window's height in pixels."),
    setting("vsync", Flag, "true", "Whether frames wait for the display."),
    setting("fullscreen", Flag, "false", "Whether the game asks for the whole screen."),
    setting("stretch_mode", Choice(&["viewport", "canvas_items", "disabled"]), "\"viewport\"", "What is scaled."),
    setting("stretch_aspect", Choice(&["keep", "expand", "ignore"]), "\"keep\"", "What scaling does to the aspect."),
];

const PHYSICS: &[Setting] = &[
    setting("fps", IntegerFrom(1), "60", "Physics steps in a second."),
    setting("gravity", Number, "9.8", "Never applied. Give `gravity=` to a `PhysicsRoot` or `PhysicsRoot2D`."),
];

const AUDIO: &[Setting] = &[setting("master_volume", Fraction, "1.0", "The volume of all sound.")];

const RENDERING: &[Setting] = &[
    setting("backend", Choice(&["vulkan", "sdl3"]), "\"vulkan\"", "The rendering backend."),
    setting("msaa", Integer, "0", "Samples for anti-aliasing."),
    setting("prefer_system_fonts", Flag, "", "Whether the system's fonts come before the bundled ones."),
    setting("font", Text, "", "The font for text."),
    setting("mono_font", Text, "", "The font for fixed-width text."),
    setting("fallback_fonts", List, "", "Fonts for characters that the first font lacks."),
    setting("locales", List, "", "The locales that fonts are chosen for."),
    setting("shader_cache_dir", Text, "", "Where compiled shaders are kept, from this folder."),
];

const EXPORT: &[Setting] = &[
    setting("web", Closed(WEB), "", "The export to a web page."),
    setting("desktop", Closed(DESKTOP), "", "The export to a folder or a wheel."),
    setting("android", Closed(ANDROID), "", "The export to Android."),
    setting("exe", Closed(EXE), "", "The export to an executable."),
];

const WEB: &[Setting] = &[
    setting("width", IntegerFrom(1), "800", "The canvas's width in pixels."),
    setting("height", IntegerFrom(1), "600", "The canvas's height in pixels."),
    setting("responsive", Flag, "false", "Whether the canvas follows the page's size."),
    setting("title", Text, "\"SimVX\"", "The page's title."),
    setting("root_class", Text, NOTHING, "The node class that the page starts."),
    setting("extra_packages", List, "[]", "More Python packages for the page to load."),
    setting("font", Text, "", "The font that is baked into the page."),
    setting("pyodide_version", Text, "", "The version of Pyodide to load."),
    setting("max_bundle_mb", NotNegative, "", "The largest bundle allowed, in megabytes. 0 means no limit."),
    setting("output_path", Text, "\"dist/web/game.html\"", OUTPUT),
];

const DESKTOP: &[Setting] = &[
    setting("mode", Choice(&["folder", "wheel"]), "\"folder\"", "What the export makes."),
    setting("icon", Text, NOTHING, "The icon's file."),
    setting("os_label", Text, "\"linux\"", "The operating system that the export is labelled with."),
    setting("build_wheel", Flag, "false", "Whether the wheel is built as well."),
    setting("create_zip", Flag, "false", "Whether the export is zipped."),
    setting("package_name", Text, NOTHING, "The package's name."),
    setting("version", Text, "\"0.1.0\"", "The package's version."),
    setting("output_dir", Text, "\"dist/desktop\"", OUTPUT),
];

const ANDROID: &[Setting] = &[
    setting("package", Text, NOTHING, "The application's id."),
    setting("min_sdk", IntegerFrom(21), "26", "The lowest API level that the game runs on."),
    setting("mode", Choice(&["debug", "release"]), "\"debug\"", "The kind of build."),
    setting("output_dir", Text, "\"dist/android\"", OUTPUT),
];

const EXE: &[Setting] = &[
    setting("name", Text, NOTHING, "The executable's name."),
    setting("onefile", Flag, "true", "Whether everything goes into one file."),
    setting("console", Flag, "false", "Whether a console opens with the game."),
    setting("output_dir", Text, "\"dist/exe\"", OUTPUT),
];

const EDITOR: &[Setting] = &[
    setting("plugins", TextList, "[]", "The editor's plugins."),
    setting("class_files_dir", NonEmptyText, "\"src\"", "The folder for the project's node classes."),
];

const ENGINE: &[Setting] = &[setting("version", Text, NOTHING, "The engine's version, as the editor records it.")];

// The engine checks no type in this file, so these shapes only guide completion and hover.
const APP_CONFIG: &[Setting] = &[
    setting("general", Open(GENERAL), "", "Settings that the game, the visual editor and the IDE share."),
    setting("editor", Open(VISUAL_EDITOR), "", "Settings of the visual editor."),
    setting("ide", Open(IDE), "", "Settings of the engine's IDE."),
];

const GENERAL: &[Setting] = &[
    setting(
        "physics_backend",
        Choice(&crate::backends::NAMES),
        NOTHING,
        "The backend of every physics world that names none. `pymunk` is 2D, `jolt` is 3D, and each must be installed.",
    ),
    setting("theme_preset", Text, "\"dark\"", "The tools' colour theme."),
    setting("font_size", Number, "11.0", "The tools' font size."),
    setting("window_width", Integer, "1600", "The width of the tools' window."),
    setting("window_height", Integer, "900", "The height of the tools' window."),
    setting("recent_files", List, "[]", "Files opened lately."),
    setting("recent_folders", List, "[]", "Folders opened lately."),
    setting("recent_projects", List, "[]", "Projects opened lately."),
    setting("custom_shortcuts", Open(&[]), "{}", "Keyboard shortcuts that replace the usual ones."),
];

const VISUAL_EDITOR: &[Setting] = &[
    setting("dock_layout", Open(&[]), "{}", "Where the panels are."),
    setting("show_grid", Flag, "true", "Whether the viewport shows a grid."),
    setting("grid_size", Number, "1.0", "The size of the grid's cells."),
    setting("grid_subdivisions", Integer, "4", "The parts that a cell is divided into."),
    setting("snap_enabled", Flag, "false", "Whether moves snap."),
    setting("snap_size", Number, "0.5", "The step that moves snap to."),
    setting("auto_save_interval", Integer, "300", "Seconds between automatic saves."),
    setting("hot_reload_enabled", Flag, "true", "Whether changed code is reloaded."),
];

const IDE: &[Setting] = &[
    setting("tab_size", Integer, "4", "Columns in a tab."),
    setting("insert_spaces", Flag, "true", "Whether Tab writes spaces."),
    setting("show_line_numbers", Flag, "true", "Whether lines are numbered."),
    setting("show_minimap", Flag, "true", "Whether the minimap shows."),
    setting("show_code_folding", Flag, "true", "Whether folding marks show."),
    setting("show_indent_guides", Flag, "true", "Whether indentation guides show."),
    setting("auto_save", Flag, "false", "Whether files are saved automatically."),
    setting("format_on_save", Flag, "true", "Whether a save runs `format_command`."),
    setting("sidebar_width", Integer, "250", "The sidebar's width."),
    setting("bottom_panel_height", Integer, "200", "The bottom panel's height."),
    setting("sidebar_visible", Flag, "true", "Whether the sidebar shows."),
    setting("bottom_panel_visible", Flag, "true", "Whether the bottom panel shows."),
    setting("lsp_enabled", Flag, "true", "Whether a language server is started."),
    setting("lsp_command", Text, "\"pylsp\"", "The language server's command."),
    setting("lsp_args", TextList, "[]", "The language server's arguments."),
    setting("lint_enabled", Flag, "true", "Whether files are linted."),
    setting("lint_on_save", Flag, "true", "Whether a save runs `lint_command`."),
    setting("lint_command", Text, "\"ruff check --output-format=json\"", "The linter's command."),
    setting("format_command", Text, "\"ruff format\"", "The formatter's command."),
    setting("python_path", Text, NOTHING, "The interpreter."),
    setting("venv_path", Text, NOTHING, "The virtual environment."),
    setting("auto_detect_venv", Flag, "true", "Whether the project's virtual environment is looked for."),
    setting("debug_adapter", Text, "\"debugpy\"", "The debugger."),
    setting("keybindings", Open(&[]), "{}", "Keyboard shortcuts that replace the usual ones."),
];

//! The cursor cases. `fixtures/assist/README.md` gives their format.

use std::fs;
use std::path::Path;

use files::{FileId, Options, Store};
use ide::assist;
use model::{Cache, Session};
use syntax::{Edit, Span, apply_edits};

use crate::support::TempProject;

pub struct Section {
    pub project: TempProject,
    scene: String,
    /// The text for the hole, and its checks.
    cases: Vec<(String, Vec<String>)>,
}

pub fn sections() -> Vec<Section> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/assist");
    let pages = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> = pages.filter(|page| !page.ends_with("README.md")).collect();
    pages.sort();
    let texts = pages.iter().map(|page| fs::read_to_string(page).unwrap().replace("\r\n", "\n"));
    texts.flat_map(|text| text.split("\n## ").skip(1).map(Section::parse).collect::<Vec<_>>()).collect()
}

impl Section {
    fn parse(text: &str) -> Section {
        let mut section = Section { project: TempProject::new(&[]), scene: String::new(), cases: Vec::new() };
        let mut lines = text.lines();
        while let Some(fence) = lines.find_map(|line| line.strip_prefix("```")) {
            let body: String = lines.by_ref().take_while(|line| *line != "```").flat_map(|line| [line, "\n"]).collect();
            match fence.split_once(' ') {
                Some((_, path)) => section.project.write(path, body),
                None if fence == "python" => section.scene = body,
                None => {
                    for line in body.lines().map(|line| line.replace('⏎', "\n")) {
                        match line.strip_prefix("> ") {
                            Some(typed) => section.cases.push((typed.into(), Vec::new())),
                            None => section.cases.last_mut().unwrap().1.push(line),
                        }
                    }
                }
            }
        }
        section.project.write("scene.py", section.scene.replace('§', "pass"));
        section
    }

    /// Each case's whole scene, with its cursor mark.
    pub fn scenes(&self) -> impl Iterator<Item = String> {
        self.cases.iter().map(|(typed, _)| self.scene.replace('§', typed))
    }
}

#[test]
fn every_cursor_case_holds() {
    let (mut failures, mut count) = (Vec::new(), 0);
    for section in sections() {
        // One buffer and cache for all, as in an editor.
        let (mut store, cache) = (Store::new(Options::default()), Cache::default());
        let file = store.file_id(&section.project.path("scene.py"));
        store.open(file, "");
        for (newline, indent) in [("\n", "    "), ("\r\n", "\t")] {
            let spelt = |text: &str| text.replace('\n', newline).replace("    ", indent);
            for (scene, (typed, checks)) in section.scenes().map(|scene| spelt(&scene)).zip(&section.cases) {
                let (offset, text) = (scene.find('‸').unwrap() as u32, scene.replace('‸', ""));
                store.replace(file, &text);
                let files = store.snapshot();
                let asked = Asked { session: Session::new(&cache, &files), file, text: &text, offset };
                for check in checks {
                    count += 1;
                    failures.extend(
                        asked.check(&spelt(check)).map(|found| format!("{typed}\n  {check}\n  got {found:.600}")),
                    );
                }
            }
        }
    }
    assert!(count > 0 && failures.is_empty(), "{}", failures.join("\n"));
}

struct Asked<'a> {
    session: Session<'a>,
    file: FileId,
    text: &'a str,
    offset: u32,
}

impl Asked<'_> {
    /// What was found instead, if the check fails.
    fn check(&self, check: &str) -> Option<String> {
        let Asked { ref session, file, text, offset } = *self;
        let (verb, rest) = check.split_once(' ').unwrap_or((check, ""));
        let (subject, rest) = rest.split_once(" => ").unwrap_or(("", rest));
        let wanted: Vec<&str> = rest.split(" | ").filter(|item| !item.is_empty()).collect();
        let items = || assist::completions(session, file, offset).items;
        let swatches = || assist::swatches(session, file);
        let source = |span: Span| text[span.range()].to_owned();
        let found: Vec<String> = match verb {
            "offers" | "includes" | "omits" => items().into_iter().map(|item| item.label).collect(),
            "accept" => (items().into_iter().filter(|item| item.label == subject))
                .map(|item| apply_edits(text, &[item.also, vec![Edit { span: item.span, text: item.text }]].concat()))
                .collect(),
            "hover" | "hover-omits" => assist::hover(session, file, offset).into_iter().map(|it| it.markdown).collect(),
            "signature" => assist::signature(session, file, offset).into_iter().map(|it| it.label).collect(),
            "active" => (assist::signature(session, file, offset).into_iter())
                .filter_map(|it| Some(it.label[it.parameters[it.active?].clone()].to_owned()))
                .collect(),
            "hints" => (assist::hints(session, file, Span::new(0, text.len() as u32)).into_iter())
                .map(|hint| {
                    let word = text[..hint.offset as usize].rsplit(|letter: char| !letter.is_alphanumeric()).next();
                    format!("{} {}", word.unwrap(), hint.label)
                })
                .collect(),
            "swatches" => swatches().iter().map(|swatch| source(swatch.span)).collect(),
            "pick" => {
                let channels: Vec<f64> = subject.split(' ').map(|channel| channel.parse().unwrap()).collect();
                let first = swatches().first().map(|swatch| swatch.span);
                Vec::from_iter(first.and_then(|it| assist::recolour(session, file, it, channels.try_into().unwrap())))
            }
            "selects" => {
                let spans = syntax::cursor::enclosing_spans(&session.files().document(file).unwrap(), offset);
                spans.into_iter().take(wanted.len()).map(source).collect()
            }
            _ => panic!("unknown check `{check}`"),
        };
        let is_listed = |wanted: &&str| found.iter().any(|found| found == wanted);
        let is_held = |wanted: &&str| found.iter().any(|found| found.contains(wanted));
        let holds = match verb {
            "includes" => wanted.iter().all(is_listed),
            "omits" => !found.is_empty() && !wanted.iter().any(is_listed),
            "hover-omits" => !found.is_empty() && !wanted.iter().any(is_held),
            "accept" | "hover" | "signature" if !wanted.is_empty() => wanted.iter().all(is_held),
            _ => found == wanted,
        };
        (!holds).then(|| format!("{found:?}"))
    }
}

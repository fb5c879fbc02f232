//! A drawing of each world's colliders: a 2D one as it is, and a 3D one from three sides.

use std::f32::consts::TAU;
use std::fmt::Write;

use model::Scene;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body::{Body, Motion};
use crate::collider::{Collider, Form, Vec2, Vec3};
use crate::describe::{label, number};
use crate::survey::Survey;

const DEFAULT_WIDTH: f32 = 960.0;
const MIN_WIDTH: f32 = 320.0;
const MAX_WIDTH: f32 = 4096.0;
/// Of one entry of the legend.
const KEY_WIDTH: f32 = 96.0;
const MARGIN: f32 = 16.0;
/// Between a panel's edge and its drawing, where labels can go.
const PADDING: f32 = 44.0;
const MAX_PANEL_HEIGHT: f32 = 600.0;
const LINE: f32 = 14.0;
const LETTER: f32 = 6.4;
const MAX_LABELS: usize = 200;
const MAX_LABEL_LETTERS: usize = 28;
const OVERLAP: &str = "#d92626";
const COLOURS: [(Motion, &str); 5] = [
    (Motion::Static, "#5f6b7a"),
    (Motion::Kinematic, "#8250c4"),
    (Motion::Dynamic, "#1f6fd0"),
    (Motion::Character, "#c26a00"),
    (Motion::Area, "#1a8a4a"),
];

/// A title, and the world's directions to the right and down the page.
type View = (&'static str, Vec3, Vec3);
const FLAT: [View; 1] = [("x right, y down", Vec3::X, Vec3::Y)];
const SOLID: [View; 3] = [
    ("Top: x right, z down", Vec3::X, Vec3::Z),
    ("Front: x right, y up", Vec3::X, Vec3::NEG_Y),
    ("Side: z left, y up", Vec3::NEG_Z, Vec3::NEG_Y),
];

#[derive(Clone, Copy)]
struct Area {
    low: Vec2,
    high: Vec2,
}

struct Figure<'a> {
    name: &'a str,
    motion: Option<Motion>,
    is_overlapping: bool,
    collider: Collider,
}

/// A whole SVG document. Its text keeps its size at any `width`, which is in pixels.
pub fn svg(scene: &Scene, survey: &Survey, width: Option<f32>) -> String {
    let width = width.map_or(DEFAULT_WIDTH, |width| width.clamp(MIN_WIDTH, MAX_WIDTH).floor());
    let overlapping: FxHashSet<usize> = survey.overlaps().flat_map(|overlap| [overlap.node, overlap.other]).collect();
    let mut by_world: Vec<Vec<&Body>> = vec![Vec::new(); survey.worlds.len()];
    survey.bodies.iter().for_each(|body| by_world[body.world as usize].push(body));
    let (mut out, mut top) = (String::new(), MARGIN);
    for (world, bodies) in survey.worlds.iter().zip(by_world) {
        let figure = |body: &&Body| {
            let (name, motion) = (label(scene, body.node), body.filter.map(|filter| filter.motion));
            Some(Figure { name, motion, is_overlapping: overlapping.contains(&body.node), collider: body.collider? })
        };
        let figures: Vec<Figure> = bodies.iter().filter_map(figure).collect();
        let note = match bodies.len() - figures.len() {
            0 => String::new(),
            hidden => format!(" ({hidden} of {} not drawn, for want of a known shape and pose)", bodies.len()),
        };
        let title = escaped(&world.title(scene));
        _ = writeln!(
            out,
            r#"<text x="{MARGIN}" y="{}" font-size="15" font-weight="bold">{title}{note}</text>"#,
            top + LINE
        );
        top += 2.0 * LINE;
        let views: &[View] = if world.dimension == 2 { &FLAT } else { &SOLID };
        let Some(whole) = figures.iter().map(|it| it.collider.bounds()).reduce(|a, b| a.union(b)) else { continue };
        // One scale for all views, so that they can be compared.
        let fit = |(_, right, down): &View| {
            let size = (whole.high - whole.low).max(Vec3::splat(1e-3));
            let across = (width - 2.0 * (MARGIN + PADDING)) / size.dot(right.abs());
            across.min((MAX_PANEL_HEIGHT - 2.0 * PADDING) / size.dot(down.abs()))
        };
        let scale = views.iter().map(fit).fold(f32::INFINITY, f32::min);
        for view in views {
            top += panel(&mut out, &figures, view, scale, top, width) + MARGIN;
        }
    }
    if survey.worlds.is_empty() {
        _ = writeln!(out, r#"<text x="{MARGIN}" y="{}">This scene has no physics bodies.</text>"#, top + LINE);
        top += 2.0 * LINE;
    }
    let keys = COLOURS.iter().map(|(motion, colour)| (motion.to_string(), *colour));
    let mut x = MARGIN;
    for (name, colour) in keys.chain([("overlap".into(), OVERLAP)]) {
        if x + KEY_WIDTH > width - MARGIN {
            (x, top) = (MARGIN, top + LINE + 4.0);
        }
        _ = writeln!(
            out,
            r#"<rect x="{x}" y="{top}" width="12" height="12" fill="{colour}" fill-opacity="0.25" stroke="{colour}"/>"#
        );
        _ = writeln!(out, r#"<text x="{}" y="{}">{name}</text>"#, x + 18.0, top + 10.0);
        x += KEY_WIDTH;
    }
    let height = (top + LINE + MARGIN).ceil();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"sans-serif\" font-size=\"11\" fill=\"#222\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{out}</svg>\n"
    )
}

/// Gives its height. `page` is the width of the whole picture.
fn panel(out: &mut String, figures: &[Figure], (title, right, down): &View, scale: f32, top: f32, page: f32) -> f32 {
    let outlines: Vec<Vec<Vec2>> = figures.iter().map(|figure| outline(&figure.collider, *right, *down)).collect();
    let whole = Area::around(outlines.iter().flatten().copied());
    let size = (whole.high - whole.low) * scale;
    let (width, height) = (page - 2.0 * MARGIN, (size.y + 2.0 * PADDING).ceil());
    let corner = Vec2::new((page - size.x) / 2.0, top + PADDING);
    let on_page = |point: &Vec2| corner + (*point - whole.low) * scale;
    _ = writeln!(
        out,
        r##"<rect x="{MARGIN}" y="{top}" width="{width}" height="{height}" fill="#fafbfc" stroke="#d0d5dc"/>"##
    );
    _ = writeln!(out, r##"<text x="{}" y="{}" fill="#666">{title}</text>"##, MARGIN + 8.0, top + 16.0);
    let unit = 10f32.powf((page / 6.0 / scale).log10().floor());
    let (end, y) = (page - MARGIN - 8.0, top + 12.0);
    _ = writeln!(out, r##"<path d="M{end} {y}h{:.1}" stroke="#666" stroke-width="2"/>"##, -unit * scale);
    let x = end - unit * scale - 6.0;
    _ = writeln!(out, r##"<text x="{x:.1}" y="{}" text-anchor="end" fill="#666">{}</text>"##, y + 4.0, number(unit));

    let areas: Vec<Area> = outlines.iter().map(|outline| Area::around(outline.iter().map(on_page))).collect();
    let mut order: Vec<usize> = (0..figures.len()).collect();
    order.sort_by(|a, b| areas[*b].size().element_product().total_cmp(&areas[*a].size().element_product()));
    for index in &order {
        let figure = &figures[*index];
        let points: Vec<String> =
            outlines[*index].iter().map(on_page).map(|at| format!("{:.1},{:.1}", at.x, at.y)).collect();
        let dashes = if figure.motion == Some(Motion::Area) { r#" stroke-dasharray="5 3""# } else { "" };
        let (colour, stroke) = (figure.colour(), if figure.is_overlapping { 2.5 } else { 1.2 });
        _ = writeln!(
            out,
            r#"<polygon points="{}" fill="{colour}" fill-opacity="0.18" stroke="{colour}" stroke-width="{stroke}"{dashes}><title>{}</title></polygon>"#,
            points.join(" "),
            escaped(figure.name)
        );
    }
    order.sort_by_key(|index| !figures[*index].is_overlapping);
    // Namesakes share one label.
    let mut counts = FxHashMap::<(&str, &str), usize>::default();
    let key = |index: usize| (figures[index].name, figures[index].colour());
    order.retain(|index| *counts.entry(key(*index)).and_modify(|count| *count += 1).or_insert(1) == 1);
    order.truncate(MAX_LABELS);
    let frame = Area { low: Vec2::new(MARGIN + 2.0, top + 20.0), high: Vec2::new(page - MARGIN - 2.0, top + height) };
    let mut taken: Vec<Area> = Vec::new();
    for index in order {
        let (figure, own) = (&figures[index], areas[index]);
        let mut name: String = figure.name.chars().take(MAX_LABEL_LETTERS).collect();
        name.extend((name.len() < figure.name.len()).then_some('…'));
        name.extend(Some(counts[&key(index)]).filter(|count| *count > 1).map(|count| format!(" ×{count}")));
        let size = Vec2::new(name.chars().count() as f32 * LETTER + 6.0, LINE);
        // A label may lie within a shape, but not across an edge or another label.
        let is_free = |spot: &Area| {
            frame.holds(spot)
                && !taken.iter().any(|other| other.cuts(spot))
                && areas.iter().all(|other| !other.cuts(spot) || other.holds(spot))
        };
        let Some(spot) = own.spots(size).find(is_free) else { continue };
        let (middle, colour) = (spot.low.midpoint(spot.high), figure.colour());
        let from = middle.clamp(own.low, own.high);
        let to = from.clamp(spot.low, spot.high);
        if from.distance(to) > 4.0 {
            let line = format!("M{:.1} {:.1}L{:.1} {:.1}", from.x, from.y, to.x, to.y);
            _ = writeln!(out, r#"<path d="{line}" stroke="{colour}" stroke-width="0.6"/>"#);
        }
        let (x, y, name) = (middle.x, middle.y + 4.0, escaped(&name));
        _ = writeln!(out, r#"<text x="{x:.1}" y="{y:.1}" text-anchor="middle" fill="{colour}">{name}</text>"#);
        taken.push(spot);
    }
    height
}

/// Its silhouette. Every collider is convex, so its furthest points in all directions trace it.
fn outline(collider: &Collider, right: Vec3, down: Vec3) -> Vec<Vec2> {
    let steps = if matches!(collider.form, Form::Box(_)) && !collider.depends_on_rotation() { 4 } else { 64 };
    let turn = if collider.is_flat { 2.0 * collider.rotation.z.atan2(collider.rotation.w) } else { 0.0 };
    let mut points: Vec<Vec2> = (0..steps)
        .map(|step| Vec2::from_angle(turn + TAU * (step as f32 + 0.5) / steps as f32))
        .map(|direction| collider.furthest(right * direction.x + down * direction.y))
        .map(|point| Vec2::new(point.dot(right), point.dot(down)))
        .collect();
    points.dedup();
    points
}

impl Figure<'_> {
    fn colour(&self) -> &'static str {
        let own = COLOURS.iter().find(|(motion, _)| Some(*motion) == self.motion).map_or("#222", |(_, colour)| colour);
        if self.is_overlapping { OVERLAP } else { own }
    }
}

impl Area {
    fn around(points: impl Iterator<Item = Vec2>) -> Area {
        let nothing = Area { low: Vec2::INFINITY, high: Vec2::NEG_INFINITY };
        points.fold(nothing, |area, point| Area { low: area.low.min(point), high: area.high.max(point) })
    }

    fn size(&self) -> Vec2 {
        self.high - self.low
    }

    fn cuts(&self, other: &Area) -> bool {
        self.low.cmplt(other.high).all() && other.low.cmplt(self.high).all()
    }

    fn holds(&self, other: &Area) -> bool {
        self.low.cmple(other.low).all() && other.high.cmple(self.high).all()
    }

    /// Places for its label, best first: inside, beside, and then further off.
    fn spots(self, size: Vec2) -> impl Iterator<Item = Area> {
        let (middle, inner, outer) =
            (self.low.midpoint(self.high), (self.size() - size) / 2.0 - 2.0, (self.size() + size) / 2.0);
        let inside = [Vec2::ZERO, -inner].into_iter().filter(move |_| inner.min_element() > -2.0);
        let sides = [Vec2::NEG_Y, Vec2::Y, Vec2::X, Vec2::NEG_X, Vec2::new(1.0, -1.0), Vec2::NEG_ONE, Vec2::ONE];
        let outside = (0..4).flat_map(move |ring| sides.map(|side| side * (outer + 1.0 + ring as f32 * (LINE + 1.0))));
        inside
            .chain(outside)
            .map(move |offset| Area { low: middle + offset - size / 2.0, high: middle + offset + size / 2.0 })
    }
}

/// Text that stays text, without the characters that XML cannot hold.
fn escaped(text: &str) -> String {
    let text =
        text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

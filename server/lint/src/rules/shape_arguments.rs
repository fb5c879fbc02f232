use model::FaultKind;

use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::spelling::shown;

pub static RULE: Rule = Rule {
    code: "shape-arguments",
    summary: "A collision shape is given a size that it refuses",
    severity: Severity::Error,
    explanation: "
A shape checks its arguments when it is built, and raises `ValueError` or `TypeError`.

| Shape | Needs |
|---|---|
| `SphereShape3D`, `CircleShape2D` | `radius` above 0 |
| `BoxShape3D` | three `half_extents`, each above 0 |
| `RectangleShape2D` | two `half_extents`, each above 0 |
| `CapsuleShape3D`, `CapsuleShape2D`, `CylinderShape3D` | `radius` and `height` above 0 |
| `SegmentShape2D` | two different ends, and a `radius` of 0 or more |
",
    fix: None,
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import BoxShape3D

FLOOR = BoxShape3D(half_extents=(8.0, 0.0, 8.0))
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import BoxShape3D

FLOOR = BoxShape3D(half_extents=(8.0, 0.1, 8.0))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    let mut previous = None;
    for fault in &context.faults {
        let FaultKind::ShapeArgument { class, parameter, value, expected, raises } = &fault.kind else { continue };
        // A segment's two ends are one mistake.
        let cause = Some((fault.source.statement, *expected)).filter(|_| matches!(parameter.as_str(), "a" | "b"));
        if std::mem::replace(&mut previous, cause).is_some_and(|previous| Some(previous) == cause) {
            continue;
        }
        findings.report(context.span(fault.source), || {
            let (shape, given) = (&class.name, shown(value));
            Finding::new(format!("`{shape}` needs `{parameter}` to be {expected}, so it raises {raises} on {given}."))
        });
    }
}

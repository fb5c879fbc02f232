use model::{PrimaryFault, PrimaryProblem};

use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::launches::{class_name, is_named_after_file, listed, proof};
use crate::rule::{Example, Rule};
use edit::{insert, line_at};

const MAX_FIXES: usize = 4;

pub static RULE: Rule = Rule {
    code: "ambiguous-main",
    summary: "`simvx run` cannot tell which class to start",
    severity: Severity::Error,
    explanation: "
Unless the `main` of `simvx.toml` has an `if __name__ == \"__main__\":` block, `simvx run` imports it and picks among the
node classes that it defines, leaving out names that start with `_`. It takes `Main`, else the class whose name is the
file's apart from case, else the only one. Otherwise it raises `RuntimeError`. Underscores count, so `NightMarket` does
not match `night_market.py`.
",
    fix: Some("Adds `Main = TheClass` at the end of the file. Unsafe, because the class is a guess."),
    example: Example {
        bad: &[("simvx.toml", "main = \"night_market.py\""),("night_market.py", r#"
from simvx.core import Node2D


class Kiosk(Node2D):
    pass


class NightMarket(Node2D):
    def on_ready(self):
        self.add_child(Kiosk())
"#),],
        good: &[("night_market.py", r#"
from simvx.core import Node2D


class _Kiosk(Node2D):
    pass


class NightMarket(Node2D):
    def on_ready(self):
        self.add_child(_Kiosk())
"#),],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    if let Some(PrimaryFault { launch, problem: PrimaryProblem::Ambiguous(mut classes) }) =
        context.session.main_fault(context.file)
    {
        findings.report(class_name(context, classes[0].1), || {
            let message = format!(
                "`simvx run` raises RuntimeError: of {}, none is called `Main` or exactly after the file. Call the root \
                 `Main`, or start the other names with `_`. {}",
                listed(&classes),
                proof(context, &launch, true),
            );
            classes.sort_by_cached_key(|(name, row)| std::cmp::Reverse((is_named_after_file(context, name), *row)));
            Finding::new(message).with_fixes(classes.iter().take(MAX_FIXES).filter_map(|(name, _)| make_main(context, name)))
        });
    }
}

fn make_main(context: &Context, class: &str) -> Option<Fix> {
    let document = context.document;
    let end = line_at(document, document.statements().last()?.span.end).end;
    let alias = insert(end, format!("{}Main = {class}", document.line_ending().repeat(3)));
    let is_free = context.analysis.module().global("Main").is_none();
    is_free.then(|| Fix::new(format!("Add `Main = {class}`"), Safety::Unsafe, [alias]))
}

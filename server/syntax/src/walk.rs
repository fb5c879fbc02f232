//! Ways to look through a row.

use crate::ast::*;

impl Expr {
    /// Visits this expression and then everything in it, lambdas included.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.children(&mut |child| child.walk(visit));
    }

    /// Visits the expressions directly inside this one.
    pub fn children<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        use ExprKind::*;
        match &self.kind {
            None | Bool(_) | Int(_) | Float(_) | Str(_) | Name(_) => {}
            FString(parts) => fields(parts, visit),
            Attribute(attribute) => visit(&attribute.value),
            Subscript(pair) | Binary(_, pair) => pair.iter().for_each(visit),
            Slice(bounds) => bounds.iter().flatten().for_each(visit),
            Call(call) => {
                visit(&call.function);
                for argument in &call.arguments {
                    visit(&argument.value);
                }
            }
            Tuple(items) | List(items) | Set(items) | And(items) | Or(items) | Other(items) => {
                items.iter().for_each(visit);
            }
            Dict(items) => {
                for item in items {
                    item.key.iter().for_each(&mut *visit);
                    visit(&item.value);
                }
            }
            Starred(operand) | Unary(_, operand) => visit(operand),
            Compare(left, rest) => {
                visit(left);
                rest.iter().for_each(|(_, right)| visit(right));
            }
            Conditional(parts) => parts.iter().for_each(visit),
            Lambda(lambda) => {
                parameters(&lambda.parameters, visit);
                visit(&lambda.body);
            }
            Comprehension(comprehension) => {
                visit(&comprehension.element);
                for clause in &comprehension.clauses {
                    visit(&clause.target);
                    visit(&clause.iterable);
                    clause.conditions.iter().for_each(&mut *visit);
                }
            }
            Walrus(walrus) => visit(&walrus.1),
        }
    }

    pub fn as_name(&self) -> Option<&Name> {
        if let ExprKind::Name(name) = &self.kind { Some(name) } else { None }
    }

    pub fn as_call(&self) -> Option<&Call> {
        if let ExprKind::Call(call) = &self.kind { Some(call) } else { None }
    }

    pub fn as_attribute(&self) -> Option<&Attribute> {
        if let ExprKind::Attribute(attribute) = &self.kind { Some(attribute) } else { None }
    }

    pub fn as_str(&self) -> Option<&Name> {
        if let ExprKind::Str(text) = &self.kind { Some(text) } else { None }
    }

    /// `a`, or the `b` of `a.b`.
    pub fn last_name(&self) -> Option<&Name> {
        self.as_name().or_else(|| Some(&self.as_attribute()?.name.name))
    }

    fn leaf_targets<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match &self.kind {
            ExprKind::Tuple(items) | ExprKind::List(items) => items.iter().for_each(|item| item.leaf_targets(visit)),
            ExprKind::Starred(inner) => inner.leaf_targets(visit),
            _ => visit(self),
        }
    }

    fn walrus_names<'a>(&'a self, visit: &mut impl FnMut(&'a str)) {
        match &self.kind {
            // A lambda's body is a scope of its own.
            ExprKind::Lambda(lambda) => return parameters(&lambda.parameters, &mut |it| it.walrus_names(visit)),
            ExprKind::Walrus(walrus) => visit(&walrus.0.name),
            _ => {}
        }
        self.children(&mut |child| child.walrus_names(visit));
    }
}

impl StatementKind {
    /// Visits every expression of the row, targets and defaults included, each before those inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.children(&mut |expr| expr.walk(visit));
    }

    /// Visits the row's outermost expressions.
    pub fn children<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        use StatementKind::*;
        match self {
            Expression(it) | Declare(it) | Decorator(it) | If(it) | Elif(it) | While(it) | Match(it) => visit(it),
            Assign { targets, value, .. } => targets.iter().chain([value]).for_each(visit),
            AugmentedAssign { target, value, .. } | For { target, iterable: value } => {
                visit(target);
                visit(value);
            }
            Delete(items) | Raise(items) | Assert(items) => items.iter().for_each(visit),
            Return(value) | Except { kind: value, .. } => value.iter().for_each(visit),
            Function(function) => parameters(&function.parameters, visit),
            Class(class) => class.arguments.iter().for_each(|argument| visit(&argument.value)),
            With(items) => {
                items.iter().flat_map(|item| [&item.context].into_iter().chain(&item.target)).for_each(visit)
            }
            Case(case) => {
                if let Pattern::OneOf(values) = &case.pattern {
                    values.iter().for_each(&mut *visit);
                }
                case.guard.iter().for_each(visit);
            }
            Import(_) | ImportFrom(_) | Global(_) | Nonlocal(_) | TypeAlias(_) | Broken(_) => {}
            Pass | Break | Continue | Else | Try | Finally => {}
        }
    }

    /// Visits the names that the row makes local to its scope, so those of `x: int` and `del x` too, but none for a
    /// star import. For a broken row, visits all its words.
    pub fn bound_names<'a>(&'a self, visit: &mut impl FnMut(&'a str)) {
        use StatementKind::*;
        match self {
            Import(names) => names.iter().for_each(|it| visit(it.bound_name())),
            ImportFrom(import) => {
                import.names.iter().map(Alias::bound_name).filter(|&it| it != "*").for_each(&mut *visit)
            }
            Function(function) => visit(&function.name.name),
            Class(class) => visit(&class.name.name),
            TypeAlias(name) | Except { name: Some(name), .. } => visit(&name.name),
            Declare(Expr { kind: ExprKind::Name(name), .. }) => visit(name),
            Case(case) => case.captures.iter().for_each(|capture| visit(&capture.name)),
            Broken(broken) => broken.words.iter().for_each(|word| visit(word)),
            _ => self.targets(&mut |target| target.as_name().into_iter().for_each(|name| visit(name))),
        }
        self.children(&mut |expr| expr.walrus_names(visit));
    }

    /// Visits each name, attribute and subscript that the row assigns or deletes.
    pub fn targets<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        use StatementKind::*;
        match self {
            Assign { targets, .. } | Delete(targets) => targets.iter().for_each(|target| target.leaf_targets(visit)),
            AugmentedAssign { target, .. } | For { target, .. } => target.leaf_targets(visit),
            With(items) => items.iter().flat_map(|item| &item.target).for_each(|target| target.leaf_targets(visit)),
            _ => {}
        }
    }
}

impl Alias {
    /// The alias, or else the first part of the name.
    pub fn bound_name(&self) -> &str {
        let name = &self.alias.as_ref().unwrap_or(&self.name).name;
        name.split_once('.').map_or(name, |(first, _)| first)
    }
}

fn fields<'a>(parts: &'a [FStringPart], visit: &mut impl FnMut(&'a Expr)) {
    for part in parts {
        if let FStringPart::Field { value, format, .. } = part {
            visit(value);
            fields(format, visit);
        }
    }
}

fn parameters<'a>(parameters: &'a [Parameter], visit: &mut impl FnMut(&'a Expr)) {
    for parameter in parameters {
        parameter.annotation.iter().chain(&parameter.default).for_each(&mut *visit);
    }
}

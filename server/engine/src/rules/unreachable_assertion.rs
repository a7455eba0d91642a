use utf_model::Severity;

use super::{About, Group, Rule};
use crate::body::{Flaw, Scope};
use crate::form::{Kind, Node, Role};
use crate::{Finding, Language};

pub(crate) const ABOUT: About = About {
    name: "unreachable-assertion",
    group: Group::Hollow,
    severity: Severity::Error,
    blocks: true,
    summary: "An assertion is never reached.",
    reason: "It follows a return, stands under a condition that never holds or in a loop over nothing, or is in a \
        function that nothing calls. It blocks only if the test has no other assertion that can fail.",
    file: "test_cart.py",
    bad: "\
def test_total():
    def check():
        assert total([2, 3]) == 5
",
    good: "\
def test_total():
    assert total([2, 3]) == 5
",
};

/// The parts of one body that never run, each with the reason.
pub(crate) struct DeadCode<'f>(Vec<(Node<'f>, String)>);

impl<'f> DeadCode<'f> {
    pub fn find(scope: &Scope<'f>, control: &[Node<'f>]) -> Self {
        let mut dead = Vec::new();
        for &node in control {
            match node.kind() {
                Kind::Return | Kind::Jump | Kind::Throw => {
                    let keyword = node.text().split(|letter: char| !letter.is_alphabetic()).next().unwrap_or_default();
                    dead.extend(
                        statements_after(scope, node)
                            .map(|statement| (statement, format!("it comes after a `{keyword}`"))),
                    );
                }
                Kind::If => dead.extend(
                    untaken_branches(scope, node).map(|branch| (branch, "the condition never leads here".to_owned())),
                ),
                Kind::Loop => dead.extend(idle_body(scope, node).map(|body| (body, "its loop never runs".to_owned()))),
                Kind::Function => dead.extend(why_never_called(scope, node).map(|reason| (node, reason))),
                _ => {}
            }
        }
        Self(dead)
    }

    pub fn check(&self, node: Node<'f>) -> Option<Flaw> {
        let (_, reason) = self.0.iter().find(|(part, _)| part.holds(node))?;
        Some(Finding::new(Rule::UnreachableAssertion, node.span(), format!("this check never runs: {reason}")).into())
    }
}

/// Python calls an `async def` helper without running it, unless the call is awaited.
pub(crate) fn unawaited_helper(call: utf_model::Span, helper: &str) -> Finding {
    Finding::new(
        Rule::UnreachableAssertion,
        call,
        format!("this check never runs: `{helper}` is async, and the call is not awaited"),
    )
}

fn statements_after<'f>(scope: &Scope<'f>, exit: Node<'f>) -> impl Iterator<Item = Node<'f>> {
    // What a `goto` skips may be reached through any label.
    let block = exit
        .parent()
        .filter(|block| matches!(block.kind(), Kind::Block | Kind::Case) && !exit.text().starts_with("goto"));
    let later = block.into_iter().flat_map(Node::children).skip_while(move |statement| statement.id <= exit.id);
    let hoists = scope.language().is_script();
    later
        .take_while(|statement| !matches!(statement.kind(), Kind::Label | Kind::Case))
        .filter(move |statement| !(hoists && statement.is(Kind::Function)))
}

fn untaken_branches<'f>(scope: &Scope<'f>, choice: Node<'f>) -> impl Iterator<Item = Node<'f>> {
    let truth = choice.child(Role::Condition).and_then(|condition| scope.evaluator(condition).truth(condition));
    // `x != x` is how a NaN is told.
    let truth = truth.filter(|truth| !matches!(truth.reason, crate::body::Reason::Itself { .. }));
    let untaken = truth.map(|truth| if truth.holds { Role::Else } else { Role::Then });
    choice.children().filter(move |branch| Some(branch.role()) == untaken)
}

fn idle_body<'f>(scope: &Scope<'f>, repeat: Node<'f>) -> Option<Node<'f>> {
    let never_holds = repeat
        .child(Role::Condition)
        .and_then(|condition| scope.evaluator(condition).truth(condition))
        .is_some_and(|truth| !truth.holds);
    let has_no_items = repeat.child(Role::Value).is_some_and(|items| {
        let items = scope.evaluator(items).resolve(items);
        items.is(Kind::List) && items.first().is_none()
    });
    repeat.child(Role::Body).filter(|_| never_holds || has_no_items)
}

fn why_never_called<'f>(scope: &Scope<'f>, function: Node<'f>) -> Option<String> {
    let holder = function.parent().filter(|_| Some(function) != scope.function && function != scope.root)?;
    let name = match holder.kind() {
        Kind::Statement if scope.language() != Language::Cpp => {
            return Some("nothing calls the function that it is in".to_owned());
        }
        Kind::Declare => holder.binding()?.0,
        // C++ has no local functions: what looks like one is a macro with a block.
        Kind::Block if scope.language() != Language::Cpp => function.child(Role::Name)?,
        _ => return None,
    };
    // A method is called from outside, and `locals()` or a template may reach any function.
    let is_method = holder
        .ancestors()
        .take(2)
        .chain(holder.ancestors().nth(2).filter(|_| holder.is(Kind::Declare)))
        .any(|outer| outer.is(Kind::Class));
    let is_unused = scope.locals().settled(name)?.reads.iter().all(|read| function.holds(*read));
    (is_unused && !is_method && scope.locals().get("locals").is_none())
        .then(|| format!("nothing calls `{}`", name.text()))
}
